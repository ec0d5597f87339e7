// Package link weighs what ties accounts together.
//
// Sharing shows that accounts are related, not that they are bad. So a link's
// weight is its surprise, in nats: how rare this kind of tie is in the data at
// hand, plus how oddly close in time the two accounts are. No label is read, and
// no popular value is ever expanded into all its pairs.
package link

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	// Weakest is the least weight that a link can have.
	Weakest = 2.5
	// Ordinary is a weight, or a pattern's strength, that counts for nothing.
	Ordinary = 4
)

// Link is the strongest tie between two accounts; A is below B.
type Link struct {
	A, B   int32
	Weight float32
	Value  int32 // the shared value, or for a transfer the pair of accounts
	Field  int8  // the place of the value's field in Evidence.Shared, or Transfer
	Timing Timing
}

// Transfer is the Field of a link made by one account paying or referring the other.
const Transfer = -1

// Timing says which closeness in time, if any, made a link stronger.
type Timing uint8

// The timings.
const (
	Untimed        Timing = iota
	OpenedTogether        // the accounts were opened oddly close together
	UsedTogether          // they began to use the value oddly close together
)

// Other returns the end of the link that is not account.
func (l Link) Other(account int32) int32 { return l.A ^ l.B ^ account }

// Evidence is the weighted graph of accounts, with the facts behind it.
type Evidence struct {
	*event.Events
	Shared   []*Sharing // one for each link field, then for each field of near values
	Targets  []*Sharing // one for each target field
	Partners []Pair     // accounts that paid or referred one another, sorted
	Links    []Link     // sorted by A and B, each pair once
	Allowed  []bool     // by account: it links nobody; nil when none is
	Clues    Clues
	Warnings []string

	exact      int // how many of Shared are not near
	allow      *allowList
	opened     Timeline
	households []Pair // sorted pairs that share a small address; the transfer clue reads what the small-value clue found
}

// Build weighs the links among the accounts of events, by the given clues or else by all.
func Build(ctx context.Context, events *event.Events, allowed []event.Allowed, clues ...Clue) (*Evidence, error) {
	e, err := Share(ctx, events, allowed)
	if err != nil {
		return nil, err
	}
	if e.Clues = clues; e.Clues.Has(NearValues) {
		if err := e.shareNear(ctx); err != nil {
			return nil, err
		}
	}
	work.Report(ctx, "weighing links", 0, 0)
	fields, err := e.summarise(ctx)
	if err != nil {
		return nil, err
	}
	var parts [][]Link
	for _, step := range []struct {
		clue  Clue
		weigh func(context.Context, []*fieldSummary) ([][]Link, error)
	}{{SharedValues, e.smallValueLinks}, {SharedValues, e.busyValueLinks}, {NearValues, e.nearValueLinks}, {Dealings, e.transferLinks}} {
		// A sweep alone has nothing to walk on, so it brings every link.
		if !e.Clues.Has(step.clue) && !slices.Equal(e.Clues, Clues{Sweep}) {
			continue
		}
		links, err := step.weigh(ctx, fields)
		if err != nil {
			return nil, err
		}
		parts = append(parts, links...)
	}
	e.Links = strongestOfEachPair(work.Join(parts))
	return e, ctx.Err()
}

// Share is the first half of Build: who holds what and who paid whom, unweighed.
func Share(ctx context.Context, events *event.Events, allowed []event.Allowed) (*Evidence, error) {
	work.Report(ctx, "finding shared values", 0, 0)
	allow := newAllowList(events, allowed)
	e := &Evidence{Events: events, Allowed: allow.accounts, allow: allow}
	all := make([]*Sharing, len(events.Fields))
	var jobs []func() error
	for i, f := range events.Fields {
		jobs = append(jobs, func() (err error) {
			all[i], err = share(ctx, f, events, allow)
			return err
		})
	}
	jobs = append(jobs, func() error {
		e.Partners = partners(events, allow)
		return nil
	})
	if err := work.All(ctx, jobs...); err != nil {
		return nil, err
	}
	for _, s := range all {
		if s.Field.Target {
			e.Targets = append(e.Targets, s)
		} else {
			e.Shared = append(e.Shared, s)
		}
	}
	e.exact, e.Warnings = len(e.Shared), allow.warnings()
	return e, nil
}

// IsAllowed reports whether the account links nobody.
func (e *Evidence) IsAllowed(account int32) bool { return e.Allowed != nil && e.Allowed[account] }

// OpenedShare is the share of all accounts that were opened from a's opening to b's.
func (e *Evidence) OpenedShare(a, b int32) float64 {
	return float64(span(e.opened.moments[a], e.opened.moments[b])) / e.opened.total
}

// OpenedChance is the chance that an account, other than n being judged, was
// opened from a's opening to b's. It is at most a half, and that without times.
func (e *Evidence) OpenedChance(a, b int32, n int) float64 {
	return e.opened.between(e.opened.moments[a], e.opened.moments[b], int32(n))
}

// OpenedInARow reports whether n accounts, from a to b, were opened with next to
// nobody else in between, as by one person or a script at one sitting.
func (e *Evidence) OpenedInARow(a, b int32, n int) bool {
	const sitting = 1e-4 // of all openings: under two hours in two years
	chance := e.OpenedChance(a, b, n)
	return chance < 0.01 && chance <= max(sitting, 2.5/e.opened.total)
}

// newLink puts the accounts in order.
func newLink(a, b int32, weight float64, field int, value int32, timing Timing) Link {
	return Link{min(a, b), max(a, b), float32(weight), value, int8(field), timing}
}

func strongestOfEachPair(links []Link) []Link {
	keys, order := work.Large[uint64](len(links)), work.Sequence(len(links))
	for i, l := range links {
		keys[i] = uint64(l.A)<<32 | uint64(l.B)
	}
	radix.Sort(keys, order)
	kept := work.Large[Link](len(links))[:0]
	for lo, hi := range radix.Runs(keys) {
		best := order[lo]
		for _, i := range order[lo+1 : hi] {
			if links[i].Weight > links[best].Weight {
				best = i
			}
		}
		kept = append(kept, links[best])
	}
	return kept
}
