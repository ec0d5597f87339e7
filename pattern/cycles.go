package pattern

import (
	"context"
	"fmt"
	"math"

	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method/dense"
	"github.com/ringfinder/ringfinder/table"
)

const (
	cycleDays      = 45
	cycleTolerance = 0.25
	closure        = 1.5 // added to each hop, for coming back to the start
)

// findCycles finds money that goes round in time order, and joins cycles with an account in common.
func (p *payments) findCycles(ctx context.Context, f *Found) error {
	var chosen []int32
	coarse := true
	// Routine payments count here: a cycle may go round every week, and wages never come back.
	for i := range p.all {
		if x := &p.all[i]; p.payers[x.from] > 0 && p.payees[x.to] > 0 && x.time != table.NoTime {
			chosen, coarse = append(chosen, int32(i)), coarse && p.e.Clock.IsCoarse(x.time)
		}
	}
	options := dense.DefaultCycles()
	options.Window, options.Tolerance, options.SameTime = cycleDays*p.day, cycleTolerance, coarse
	result, err := dense.Cycles(ctx, p.columns(chosen), options)
	if err != nil {
		return err
	}
	f.capped(link.Cycles, "cycle length", result.TooLong, fmt.Sprintf("the search for cycles from %s stopped at %d accounts", words.Count(result.TooLong, "payment"), options.Longest))
	f.capped(link.Cycles, "cycle steps", result.OutOfSteps, fmt.Sprintf("the search for cycles from %s stopped after %s", words.Count(result.OutOfSteps, "payment"), words.Count(options.StepsPerRoot, "step")))
	f.capped(link.Cycles, "cycle count", result.OutOfCycles, fmt.Sprintf("%s began more cycles than were kept", words.Count(result.OutOfCycles, "payment")))

	var cycles [][]int32
	var strengths []float64
	for _, cycle := range result.Cycles {
		for hop, row := range cycle {
			cycle[hop] = chosen[row]
		}
		if strength := p.weighCycle(cycle); strength >= ordinary {
			cycles, strengths = append(cycles, cycle), append(strengths, strength)
		}
	}
	for _, joined := range joinByAccounts(len(cycles), func(c int, visit func(int32)) {
		for _, i := range cycles[c] {
			visit(p.all[i].from)
		}
	}) {
		pattern := &Pattern{Kind: Cycle, Clue: link.Cycles}
		var moved []int32
		for _, c := range joined {
			for _, i := range cycles[c] {
				pattern.Members, moved = append(pattern.Members, Member{p.all[i].from, p.all[i].to, Core, strengths[c]}), append(moved, i)
			}
		}
		pattern.settle()
		moved = sorted.Distinct(moved)
		pattern.Strength, pattern.Pieces, pattern.Payments = meanStrength(pattern.Members)-p.amongFriends(moved), float64(len(pattern.Members)-1), p.export(moved)
		f.Patterns = append(f.Patterns, pattern)
	}
	return nil
}

// weighCycle is the mean surprise of each payment following the one before so soon, and so alike.
func (p *payments) weighCycle(cycle []int32) (strength float64) {
	for hop := 1; hop < len(cycle); hop++ {
		in, out := p.all[cycle[hop-1]], p.all[cycle[hop]]
		choices := float64(max(int(p.payers[out.from]), len(p.received.Of(int(out.from)))) * max(int(p.payees[out.from]), len(p.made.Of(int(out.from)))))
		surprise := closure - math.Log(choices*p.chance(cycle[hop-1], cycle[hop]))
		if in.currency == out.currency && in.amount > 0 && out.amount > 0 {
			surprise += p.alikeness(in.currency, in.amount, out.amount)
		}
		strength += min(strongest, surprise) / float64(len(cycle)-1)
	}
	return strength
}
