// Package ring turns weighted links into a ranked queue of explained rings.
//
// A score says how unusual a group's ties are in the data at hand. It is not a
// probability of fraud.
package ring

import (
	"cmp"
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/table"
)

// Smallest is the fewest accounts in a ring.
const Smallest = 3

// Options steer Find. The zero value is the default.
type Options struct {
	Method method.Method // groups the accounts; nil is the tree cut
	Known  []string      // confirmed bad accounts
	Seed   uint64
}

// Queue is the result of a search.
type Queue struct {
	Rings    []Ring // most suspicious first
	Leads    []Lead // suspicious accounts in no ring, most suspicious first
	Known    []int32
	Warnings []string
	// Thin says why the evidence was too thin to rank any ring, if it was.
	Thin string
}

// Ring is a group of accounts with the evidence against it.
type Ring struct {
	ID     string // from its oldest member, so it outlasts changes of rank
	Rank   int    // from 1
	Score  float64
	Kind   string
	Reason string // one sentence, in counts
	Honest string // the likeliest innocent reading
	Known  int    // members that were given as bad

	Members  []Member // oldest first
	Values   []Value  // those that hold it together first
	Payments []Payment
	Money    []Money // by currency, the most used first
	Weakest  Weakest
}

// LastOpened is when the newest member with a known time was opened.
func (r *Ring) LastOpened() table.Time {
	for _, m := range slices.Backward(r.Members) {
		if m.Opened != table.NoTime {
			return m.Opened
		}
	}
	return table.NoTime
}

// Member is an account in a ring.
type Member struct {
	Account  int32 // its number in the events
	ID       string
	Label    string // the id as people may see it
	Role     string // Core or Fringe
	Known    bool
	Opened   table.Time
	OpenedAt Row // no row, if the time is only its first event
	Reason   string
	LinkedTo int     // the member at the other end of its strongest link, or -1
	Strength float64 // of that link
	Activity []table.Time
}

// Roles of members.
const (
	Core   = "core"
	Fringe = "fringe" // tied in weakly, or only by a value that mostly the ring holds
)

// Row points at a row of the input.
type Row struct {
	File string
	Line int
}

// Value is an identifier that two or more members hold.
type Value struct {
	Field   string
	Kind    event.Kind
	Text    string // card numbers are masked
	Outside int    // holders that are not members
	Links   int    // how many of the links that hold the ring together it made
	Uses    []Use  // one for each member that holds it
	// Expected is how many of all its holders would have been opened in the same
	// stretch as these members by chance; NaN without times.
	Expected float64
}

// Use is a member's rows with one value.
type Use struct {
	Member int
	Rows
}

// Rows sums up some rows of the input, and cites the earliest.
type Rows struct {
	Count       int
	First, Last table.Time
	Source      Row
}

// Payment is the transfers from one member to another in one currency.
type Payment struct {
	From, To int
	Amount   float64 // NaN without amounts
	Currency string
	Rows
}

// Money is what a ring moved in one currency. Each row counts once.
type Money struct {
	Currency string
	Spent    float64 // on rows with no counterparty
	Out      float64 // to other accounts
	Inside   float64 // between members
	In       float64 // from other accounts
	rows     int
}

// Paid is all that the members paid.
func (m Money) Paid() float64 { return tidy(m.Spent + m.Out + m.Inside) }

// Weakest is the weakest of the links that hold a ring together.
type Weakest struct {
	A, B     int // members
	Strength float64
	Splits   int // how many members would hang loose without it
}

// Find groups, ranks and explains.
func Find(ctx context.Context, e *link.Evidence, options Options) (*Queue, error) {
	q := &Queue{}
	suspicion, err := q.spreadKnown(ctx, e, options.Known)
	if err != nil {
		return nil, err
	}
	work.Report(ctx, "grouping accounts", 0, 0)
	groups, err := propose(ctx, e, options)
	if err != nil {
		return nil, err
	}
	candidates, err := judge(ctx, e, groups, suspicion)
	if err != nil {
		return nil, err
	}
	candidates = slices.DeleteFunc(candidates, func(c *candidate) bool { return c.score < LeastScore })
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(b.score, a.score) })
	ringOf := gatherMembers(e, candidates)
	work.Report(ctx, "writing up the evidence", 0, 0)
	if q.Rings, err = explain(ctx, e, candidates, ringOf, suspicion); err != nil {
		return nil, err
	}
	q.Leads = findLeads(e, ringOf, suspicion)
	q.assessEvidence(e)
	return q, ctx.Err()
}

// gatherMembers numbers the rings' accounts by rank. Where a ring holds three or
// more of a value's accounts, and at least half, it takes in the rest.
func gatherMembers(e *link.Evidence, rings []*candidate) graph.Partition {
	ringOf := work.Filled(e.Accounts.Len(), graph.Unassigned)
	for r, c := range rings {
		for _, a := range c.accounts {
			ringOf[a] = int32(r)
		}
	}
	for r, c := range rings {
		for _, o := range c.overlaps {
			holders := e.Shared[o.field].Holders(o.value)
			if o.inside < Smallest || 2*o.inside < len(holders) {
				continue
			}
			for _, a := range holders {
				if ringOf[a] == graph.Unassigned {
					ringOf[a] = int32(r)
				}
			}
		}
	}
	return ringOf
}
