// Package ring turns weighted links into a ranked queue of explained rings.
//
// A score says how unusual a group's ties are in the data at hand. It is not a
// probability of fraud.
package ring

import (
	"cmp"
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/pattern"
)

// Smallest is the fewest accounts in a ring.
const Smallest = 3

// Options steer Find. The zero value is the default.
type Options struct {
	Method    method.Method // groups the linked accounts; nil is the tree cut
	Known     []string      // confirmed bad accounts
	Confirmed []string      // more of them, which the tables need not have
	Seed      uint64
	ByMoney   bool      // rank the rings by money at risk, not by score
	Previous  *Previous // nil, or the run whose ids the rings are to keep
	Verdicts  *Verdicts // nil, or those on earlier rings; the dismissed go last
}

// Find groups, ranks and explains, by the clues that e was built with.
func Find(ctx context.Context, e *link.Evidence, options Options) (*Queue, error) {
	q := &Queue{}
	known, err := q.spreadKnown(ctx, e, options.Known, options.Confirmed)
	if err != nil {
		return nil, err
	}
	if q.found, err = pattern.Find(ctx, e); err != nil {
		return nil, err
	}
	work.Report(ctx, "grouping accounts", 0, 0)
	j, err := newJudge(ctx, e, q.found, known)
	if err != nil {
		return nil, err
	}
	g, candidates, err := j.group(ctx, options)
	if err != nil {
		return nil, err
	}
	q.Caps = slices.Concat(q.found.Caps, g.caps)
	slices.SortStableFunc(candidates, func(a, b *candidate) int { return cmp.Compare(b.score, a.score) })
	ringOf, listed := graph.Partition(work.Filled(e.Accounts.Len(), graph.Unassigned)), 0
	for ; listed < len(candidates) && candidates[listed].score >= LeastScore; listed++ {
		for _, a := range candidates[listed].accounts {
			ringOf[a] = int32(listed)
		}
	}
	work.Report(ctx, "writing up the evidence", 0, 0)
	if q.Rings, err = j.explain(ctx, candidates[:listed], ringOf, g); err != nil {
		return nil, err
	}
	if options.ByMoney {
		if q.orderByMoney(); len(q.Rings) > 0 && q.Rings[0].Money == nil {
			q.Warnings = append(q.Warnings, "no ring has an amount, so they are ranked by score; give --amount to rank by money")
		}
	}
	q.follow(e, options.Previous, options.Verdicts)
	q.putInOrder(ringOf)
	q.Leads = j.findLeads(q.Rings, ringOf, candidates[listed:])
	q.assessEvidence(e)
	return q, ctx.Err()
}

// group makes one set of scored groups from all that the searches propose.
func (j *judge) group(ctx context.Context, options Options) (*grouping, []*candidate, error) {
	linked, err := propose(ctx, j.Evidence, options)
	if err != nil {
		return nil, nil, err
	}
	candidates, err := j.scoreGroups(ctx, linked, false)
	if err != nil {
		return nil, nil, err
	}
	g := merge(j.Evidence, j.proposals(candidates))
	if err := g.join(ctx); err != nil {
		return nil, nil, err
	}
	if err := g.sweep(ctx, j.known); err != nil {
		return nil, nil, err
	}
	g.keepWeak()
	if candidates, err = j.scoreGroups(ctx, g.pieceOf, true); err != nil {
		return nil, nil, err
	}
	changed, err := g.setApart(ctx, candidates, j.known)
	if changed && err == nil {
		candidates, err = j.scoreGroups(ctx, g.pieceOf, true)
	}
	return g, candidates, err
}
