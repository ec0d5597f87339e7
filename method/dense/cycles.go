package dense

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// CycleOptions tunes Cycles. A root is a payment taken as the first of a cycle.
type CycleOptions struct {
	Window            table.Time // the longest time from the first payment to the last
	Shortest, Longest int        // payments in a cycle
	Tolerance         float64    // each amount is within this share of the one before; 0 compares none, and NaN passes
	SameTime          bool       // equal times may chain, for clocks of whole days or steps
	StepsPerRoot      int        // the most payments to look at from one root
	CyclesPerRoot     int        // the most cycles to keep from one root
}

// DefaultCycles looks for cycles that close within 30 days, whatever their amounts.
func DefaultCycles() CycleOptions {
	return CycleOptions{Window: 30 * 24 * 3600 * 1000, Shortest: 3, Longest: 8, StepsPerRoot: usualSteps, CyclesPerRoot: 100}
}

// CycleResult holds every cycle there is, unless OutOfSteps or OutOfCycles is above zero.
type CycleResult struct {
	Cycles      [][]int32 // rows in the order paid; sorted by their roots' time, payer, payee and amount
	TooLong     int       // roots seen to begin a cycle longer than Longest
	OutOfSteps  int       // roots whose search was left unfinished
	OutOfCycles int       // roots with more cycles than were kept
}

const (
	usualSteps   = 20_000
	mostCycles   = 1 << 20 // kept in all
	longestCycle = 1000    // bounds the depth of the recursion
	rootsAtOnce  = 256
)

// Cycles finds money that comes back: chains of payments, in time order and
// within a window, that return to the first payer and repeat no other account.
// Payments with no time are ignored.
//
// All roots share a budget, worth a thousand full searches and one more for each
// thousand payments. If it cannot cover StepsPerRoot for every root that needs
// it, they get equal shares. Beyond mostCycles, roots with fewer cycles are kept first.
//
// Paper: Kumar and Calders, 2SCENT (PVLDB 2018), for the problem.
// Cost: O(log payments) per step; O(accounts + payments) memory.
// Unlike the paper, whose closing times are unsound once a cap cuts the search,
// a path grows from both ends; see cycleSearch.
func Cycles(ctx context.Context, p Payments, o CycleOptions) (CycleResult, error) {
	n, err := p.accounts()
	if err == nil && len(p.Time) != len(p.From) {
		err = fmt.Errorf("there are %d times for %d payments", len(p.Time), len(p.From))
	}
	if err := cmp.Or(err, inRange("Window", o.Window, 0, table.NoTime), inRange("Tolerance", o.Tolerance, 0, mostMass),
		inRange("Shortest", o.Shortest, 2, longestCycle), inRange("Longest", o.Longest, o.Shortest, longestCycle),
		inRange("StepsPerRoot", o.StepsPerRoot, 1, math.MaxInt), inRange("CyclesPerRoot", o.CyclesPerRoot, 1, math.MaxInt)); err != nil {
		return CycleResult{}, err
	}
	o.StepsPerRoot, o.CyclesPerRoot = min(o.StepsPerRoot, math.MaxInt32), min(o.CyclesPerRoot, mostCycles)
	l, err := newLedger(ctx, p, n, o.Tolerance > 0)
	if err != nil {
		return CycleResult{}, err
	}
	searches := work.NewPerWorker(ctx, func() *cycleSearch {
		return &cycleSearch{ledger: l, CycleOptions: o, onPath: make([]bool, n)}
	})
	// Cycles are counted first and listed later, so that those to be dropped never take memory.
	outcomes, err := surveyRoots(ctx, searches, len(l.rows), o.StepsPerRoot)
	if err != nil {
		return CycleResult{}, err
	}
	roots := rootsToKeep(outcomes, mostCycles)
	parts, err := work.Gather(ctx, len(roots), rootsAtOnce, func(worker, lo, hi int) (cycles [][]int32) {
		for _, root := range roots[lo:hi] {
			cycles = searches.Get(worker).list(ctx, root, int(outcomes[root].allowance), cycles)
		}
		return cycles
	})
	if err != nil {
		return CycleResult{}, err
	}
	result := CycleResult{Cycles: slices.Concat(parts...)}
	for _, outcome := range outcomes {
		if outcome.tooLong {
			result.TooLong++
		}
		if outcome.outOfSteps {
			result.OutOfSteps++
		}
		if outcome.outOfCycles {
			result.OutOfCycles++
		}
	}
	return result, nil
}

// rootOutcome is what came of searching from a root with an allowance of steps.
type rootOutcome struct {
	allowance, cycles                int32
	tooLong, outOfSteps, outOfCycles bool
	wantsSteps                       bool // more of them could change the outcome
}

// surveyRoots shares the budget out in rounds: what the easy roots leave goes to
// the others. Shares depend on counts alone, never on which thread came first.
func surveyRoots(ctx context.Context, searches *work.PerWorker[cycleSearch], n, stepsPerRoot int) ([]rootOutcome, error) {
	outcomes, open := work.Large[rootOutcome](n), work.Sequence(n)
	budget := int64(max(stepsPerRoot, usualSteps)) * int64(1000+n/1000)
	for last := 0; len(open) > 0 && last < stepsPerRoot; {
		allowance := int(min(int64(stepsPerRoot), budget/int64(len(open))))
		if allowance < min(2*last, stepsPerRoot) { // too little gain for starting again
			break
		}
		spent, err := work.Gather(ctx, len(open), rootsAtOnce, func(worker, lo, hi int) (steps int64) {
			s := searches.Get(worker)
			for _, root := range open[lo:hi] {
				outcomes[root] = s.survey(ctx, root, allowance)
				steps += int64(allowance - s.steps)
			}
			return steps
		})
		if err != nil {
			return nil, err
		}
		for _, steps := range spent {
			budget -= steps
		}
		last, open = allowance, slices.DeleteFunc(open, func(root int32) bool { return !outcomes[root].wantsSteps })
	}
	return outcomes, nil
}

// rootsToKeep lists, in order, the roots whose cycles there is room for, and marks
// the others. Finished searches come first: a tangle must not crowd out a lone ring.
func rootsToKeep(outcomes []rootOutcome, room int) (roots []int32) {
	var keys []uint64
	for root, outcome := range outcomes {
		if key := uint64(outcome.cycles); key > 0 {
			if outcome.outOfSteps {
				key += mostCycles
			}
			keys, roots = append(keys, key), append(roots, int32(root))
		}
	}
	radix.Sort(keys, roots)
	roots = slices.DeleteFunc(roots, func(root int32) bool {
		if room -= int(outcomes[root].cycles); room < 0 {
			outcomes[root].outOfCycles = true
		}
		return room < 0
	})
	slices.Sort(roots)
	return roots
}
