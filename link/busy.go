package link

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/internal/work"
)

// busyValueLinks orders the holders of each busy value by when they were opened,
// and again by when they first used it, and links only neighbours. A carrier's IP
// thus costs as much as its rows and says nothing, except where accounts crowd
// onto it faster than its size explains.
func (e *Evidence) busyValueLinks(ctx context.Context, fields []*fieldSummary) (parts [][]Link, _ error) {
	for _, f := range fields[:e.exact] {
		found, err := e.runLinks(ctx, f, func(v int32) (float64, bool) {
			n := len(f.Holders(v))
			if n <= smallValue {
				return 0, false
			}
			return taper(max(f.leastRarity(n), rarity(f.crowded, min(n, publicSize), max(f.accounts, len(f.Accounts)+f.Lone))), n), true
		})
		if err != nil {
			return nil, err
		}
		parts = append(parts, found...)
	}
	return parts, nil
}

// taper lowers the rarity of a value as its n holders make it look ever more public.
func taper(rarity float64, n int) float64 {
	return max(0, rarity-max(0, publicSlope*math.Log(float64(n)/publicSize)))
}

// runLinks links neighbours in time on each value to which rarityOf gives a rarity.
func (e *Evidence) runLinks(ctx context.Context, f *fieldSummary, rarityOf func(v int32) (float64, bool)) ([][]Link, error) {
	scratch := work.NewPerWorker[sorter](ctx, nil)
	return work.Gather(ctx, f.Len(), 256, func(worker, lo, hi int) (links []Link) {
		var opened []moment
		for v := int32(lo); v < int32(hi); v++ {
			if base, ok := rarityOf(v); ok {
				opened = opened[:0]
				for _, a := range f.Holders(v) {
					opened = append(opened, e.opened.moments[a])
				}
				links = f.appendRuns(links, v, base, e.opened, opened, OpenedTogether, scratch.Get(worker))
				links = f.appendRuns(links, v, base, f.used, f.used.moments[f.Start[v]:f.Start[v+1]], UsedTogether, scratch.Get(worker))
			}
		}
		return links
	})
}

// appendRuns links each holder to the next in time, by the tightest run that holds both.
func (f *fieldSummary) appendRuns(links []Link, v int32, base float64, line Timeline, moments []moment, timing Timing, scratch *sorter) []Link {
	holders := f.Holders(v)
	n := len(holders)
	length := min(n, run)
	gaps := float64(length - 1)
	// Most runs are too loose to matter, and need no logarithm.
	loosest := math.Inf(1)
	if untimed, _ := f.timed(0, timing); base+untimed <= Weakest {
		loosest = math.Exp(base - Weakest - luckyRun)
	}
	if float64(n-1)/line.total/gaps >= loosest {
		return links // so many hold the value that no run on it could be a surprise
	}
	order := scratch.sort(n, func(i int) uint64 { return uint64(uint32(moments[i].before)) })
	recent := make([]float64, length-1, run-1) // the chances of the runs that hold the pair at hand
	for i := range n - 1 {
		if recent[i%len(recent)] = 0.5; i+length <= n {
			recent[i%len(recent)] = line.between(moments[order[i]], moments[order[i+length-1]], int32(length))
		}
		tightest := recent[0]
		for _, chance := range recent[:min(i+1, len(recent))] {
			tightest = min(tightest, chance)
		}
		if expected := float64(n-1) * tightest / gaps; expected < loosest {
			if weight, timed := f.timed(-math.Log(expected)-luckyRun, timing); base+weight > Weakest {
				links = append(links, newLink(holders[order[i]], holders[order[i+1]], base+weight, f.index, v, timed))
			}
		}
	}
	return links
}
