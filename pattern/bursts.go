package pattern

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

const (
	fewestInBurst = 5
	quietValue    = 8    // on a value with no more accounts, links say all there is
	burstGap      = 0.15 // a burst ends at a gap in which this many of the value's accounts would open by chance
	leastBurst    = 12   // nats, for the whole burst
)

// findBursts finds accounts that were opened on one busy value, such as a carrier's
// IP, far faster than its size explains. Each link there is weak; the burst as a whole is not.
func (f *Found) findBursts(ctx context.Context, e *link.Evidence) error {
	if !e.Clues.Has(link.Bursts) {
		return nil
	}
	for _, field := range e.Exact() {
		parts, err := work.Gather(ctx, field.Len(), 256, func(_, lo, hi int) (found []*Pattern) {
			var born []int32
			for v := int32(lo); v < int32(hi); v++ {
				if len(field.Holders(v)) <= quietValue {
					continue
				}
				born = born[:0]
				for at, a := range field.Holders(v) {
					if first := field.First[int(field.Start[v])+at]; first != table.NoTime && first-e.Opened[a] < e.Clock.Day()/24 {
						born = append(born, a)
					}
				}
				slices.SortFunc(born, func(a, b int32) int { return cmp.Or(cmp.Compare(e.Opened[a], e.Opened[b]), int(a-b)) })
				found = appendBursts(found, e, field, v, born)
			}
			return found
		})
		if err != nil {
			return err
		}
		f.Patterns = append(f.Patterns, work.Join(parts)...)
	}
	return nil
}

// appendBursts looks at the accounts that were opened on a value, oldest first.
func appendBursts(found []*Pattern, e *link.Evidence, field *link.Sharing, v int32, born []int32) []*Pattern {
	n := float64(len(born))
	for lo, hi := 0, 0; lo < len(born); lo = hi {
		for hi = lo + 1; hi < len(born) && n*e.OpenedChance(born[hi-1], born[hi], 2) <= 4*burstGap; hi++ {
		}
		run := born[lo:hi]
		surprise := func(run []int32) float64 { // Poisson, for the others to fall within the first one's stretch
			k := float64(len(run) - 1)
			expected := n * e.OpenedChance(run[0], run[len(run)-1], len(run))
			return k*math.Log(k/expected) - k + expected - math.Log(n)
		}
		// Stragglers at either end cost more in width than they add in number.
		for best := run; len(run) >= fewestInBurst; {
			if surprise(run) > surprise(best) {
				best = run
			}
			middle := run[len(run)/2]
			if e.OpenedChance(run[0], middle, 0) > e.OpenedChance(middle, run[len(run)-1], 0) {
				run = run[1:]
			} else {
				run = run[:len(run)-1]
			}
			if len(run) < fewestInBurst && surprise(best) >= leastBurst && n*e.OpenedChance(best[0], best[len(best)-1], len(best)) < float64(len(best))/3 {
				found = append(found, burst(e, field, v, best, surprise(best)))
			}
		}
	}
	return found
}

func burst(e *link.Evidence, field *link.Sharing, v int32, accounts []int32, surprise float64) *Pattern {
	k := float64(len(accounts))
	gap := e.OpenedShare(accounts[0], accounts[len(accounts)-1]) / k
	p := &Pattern{Kind: Burst, Clue: link.Bursts, Field: field, Value: v, Pieces: k - 1, Strength: 4.5 + max(-1, min(2.5, math.Log(1e-4/gap)))*1.5}
	for i, a := range accounts {
		p.Members = append(p.Members, Member{a, accounts[max(i-1, 1-i)], Core, p.Strength})
	}
	return p.settle()
}
