package ring

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method/dense"
	"github.com/ringfinder/ringfinder/table"
)

const (
	// Nearness is PageRank per known account and per edge. An account that shares
	// a private value with a known one has ten times nearUnit or so.
	nearUnit = 1e-3
	faintest = 0.1 * nearUnit // less makes no lead
	nearLift = 2
	// Known members lift a ring further, unless they are so few that they may be strays.
	memberLift   = 15
	tellingShare = 0.05
	// PageRank's work is inverse to its tolerance, so with many known accounts
	// nearness is found less finely, within these bounds on its error.
	finest, coarsest = 0.3 * faintest, 3 * faintest
	quickTolerance   = 2e-7
)

// suspicion is how near each account is to the known bad ones. A nil one means none was given.
type suspicion struct {
	known []bool
	near  []float64
}

// spreadKnown runs personalised PageRank over all accounts, values, targets and transfers.
func (q *Queue) spreadKnown(ctx context.Context, e *link.Evidence, known, confirmed []string) (*suspicion, error) {
	var missing []string
	for i, a := range event.FindAccounts(e.Accounts, slices.Concat(known, confirmed)) {
		if a != ids.None {
			q.Known = append(q.Known, a)
		} else if i < len(known) && (i > 0 || !table.IsWordy(known[i])) { // a first line that matches nothing may be a header
			missing = append(missing, known[i])
		}
	}
	if len(missing) > 0 {
		q.Warnings = append(q.Warnings, fmt.Sprintf("the tables lack %s, such as %q; ids are compared exactly",
			words.Count(len(missing), "known account"), table.MaskCards(e.Mask(missing[0]))))
	}
	if slices.Sort(q.Known); len(q.Known) == 0 {
		return nil, nil
	}
	q.Known = slices.Compact(q.Known)
	work.Report(ctx, "following the known accounts", 0, 0)
	g, err := accountValueGraph(ctx, e)
	if err != nil {
		return nil, err
	}
	seeds := float64(len(q.Known))
	rank, degree, err := dense.PersonalPageRank(ctx, g, q.Known, min(coarsest/seeds, max(finest/seeds, quickTolerance)))
	s := &suspicion{make([]bool, e.Accounts.Len()), rank[:e.Accounts.Len()]}
	for a := range s.near {
		s.near[a] *= seeds / max(1, degree[a])
	}
	for _, a := range q.Known {
		s.known[a] = true
	}
	return s, err
}

// accountValueGraph has the accounts as its first nodes, then every shared value.
func accountValueGraph(ctx context.Context, e *link.Evidence) (*graph.Graph, error) {
	lists := []graph.Edges{{}}
	for _, p := range e.Partners {
		lists[0].Sources, lists[0].Targets = append(lists[0].Sources, p.A), append(lists[0].Targets, p.B)
	}
	n := int32(e.Accounts.Len())
	for _, s := range slices.Concat(e.Exact(), e.Targets) {
		values := work.Large[int32](len(s.Accounts))
		for v := range s.Len() {
			for at := s.Start[v]; at < s.Start[v+1]; at++ {
				values[at] = n
			}
			n++
		}
		lists = append(lists, graph.Edges{Sources: s.Accounts, Targets: values})
	}
	return graph.Build(ctx, int(n), false, lists...)
}

func (s *suspicion) isKnown(account int32) bool { return s != nil && s.known[account] }

// ringBonus only ever adds, so rings with no known member keep their scores.
func (s *suspicion) ringBonus(accounts []int32) float64 {
	if s == nil {
		return 0
	}
	n, near, known := float64(len(accounts)), 0.0, 0.0
	for _, a := range accounts {
		if near += s.near[a]; s.known[a] {
			known++
		}
	}
	return nearLift*math.Log1p(near/n/nearUnit) + memberLift*math.Log1p(known)*min(1, known/n/tellingShare)
}

func (s *suspicion) leadBonus(account int32) float64 {
	if s == nil || s.near[account] < faintest {
		return 0
	}
	return nearLift * math.Log1p(s.near[account]/nearUnit)
}
