package pattern

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

const (
	fewestInBurst  = 4
	quietValue     = 8    // on an equal value with no more accounts, links say all there is
	commonValue    = 1000 // a value with more accounts, and with a quarter of all, is a default
	burstGap       = 0.6  // a burst ends at a gap in which this many of the value's accounts would open by chance
	leastBurst     = 12   // nats, for the whole burst
	leastNearBurst = 8    // no link stands in for a small burst of near values
	// People open accounts at an office too. A script leaves less than this share of all openings between two.
	scriptedGap   = 8e-5
	smallBuilding = 16 // with more accounts than this, an address looks ever more like a hall of residence
)

// findBursts finds accounts that were opened on one busy value, such as a carrier's
// IP, or on near values, far faster than their number explains. Each link there is
// weak; the burst as a whole is not.
func (f *Found) findBursts(ctx context.Context, e *link.Evidence) error {
	for _, field := range e.Shared {
		near, clue, least := field.Field.Near != "", link.Bursts, float64(leastBurst)
		if near {
			clue, least = link.NearValues, leastNearBurst
		}
		if !e.Clues.Has(clue) {
			continue
		}
		parts, err := work.Gather(ctx, field.Len(), 256, func(_, lo, hi int) (found []*Pattern) {
			var born []int32
			var ages []uint64
			for v := int32(lo); v < int32(hi); v++ {
				if n := len(field.Holders(v)); n < fewestInBurst || n > max(commonValue, e.Accounts.Len()/4) || near && !field.IsVaried(v) || !near && n <= quietValue {
					continue
				}
				born, ages = born[:0], ages[:0]
				for at, a := range field.Holders(v) {
					if first := field.First[int(field.Start[v])+at]; e.Opened[a] != table.NoTime && (near || first < e.Opened[a]+e.Clock.Day()/24) {
						born, ages = append(born, a), append(ages, uint64(e.Opened[a])^1<<63) // in order, though some be negative
					}
				}
				radix.Sort(ages, born)
				for accounts, surprise := range bursts(e, born, least) {
					found = append(found, burst(e, clue, field, v, accounts, surprise))
				}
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

// bursts yields the bursts among a value's accounts, which are oldest first, and their surprise.
func bursts(e *link.Evidence, born []int32, least float64) func(yield func([]int32, float64) bool) {
	n := float64(len(born))
	inARow := math.Log(float64(e.Accounts.Len()+imagined) / n) // a run cannot be odder than every opening in a row being on the value
	expected := func(run []int32) float64 { return n * e.OpenedChance(run[0], run[len(run)-1], len(run)) }
	return func(yield func([]int32, float64) bool) {
		for lo, hi := 0, 0; lo < len(born); lo = hi {
			for hi = lo + 1; hi < len(born) && expected(born[hi-1:hi+1]) <= burstGap; hi++ {
			}
			// Stragglers at either end cost more in width than they add in number.
			best, most := []int32(nil), least
			for run := born[lo:hi]; len(run) >= fewestInBurst; {
				// Poisson's surprise that the others follow the first so soon, less the choice of the first.
				if k, mean := float64(len(run)-1), expected(run); 3*mean < k {
					if surprise := min(k*math.Log(k/mean)-k+mean, k*inARow) - math.Log(n); surprise > most {
						best, most = run, surprise
					}
				}
				if middle := run[len(run)/2]; e.OpenedChance(run[0], middle, 0) > e.OpenedChance(middle, run[len(run)-1], 0) {
					run = run[1:]
				} else {
					run = run[:len(run)-1]
				}
			}
			if best != nil && !yield(best, most) {
				return
			}
		}
	}
}

func burst(e *link.Evidence, clue link.Clue, field *link.Sharing, v int32, accounts []int32, surprise float64) *Pattern {
	k := float64(len(accounts))
	speed := math.Log(scriptedGap * k / e.OpenedChance(accounts[0], accounts[len(accounts)-1], len(accounts)))
	p := &Pattern{Kind: Burst, Clue: clue, Field: field, Value: v, Pieces: k - 1, Strength: ordinary + 0.5 + 1.5*max(-1, min(2.5, speed))}
	if clue == link.NearValues {
		if p.Strength = ordinary + min(2, 0.7*surprise/k); field.Field.Kind == event.Address {
			p.Strength -= 3 * max(0, math.Log(float64(len(field.Holders(v)))/smallBuilding))
		}
	}
	for i, a := range accounts {
		p.Members = append(p.Members, Member{a, accounts[max(i-1, 1-i)], Core, p.Strength})
	}
	return p.settle()
}
