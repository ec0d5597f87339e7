package metric

import (
	"math"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Ranking is an order of items, some of them bad, with ties. Its scores are exact
// means over all orders of each tie, so that no accident of numbering can help.
type Ranking struct {
	ties []tie
	bad  float64
}

type tie struct{ items, bad float64 }

// Rank orders items by place, lowest first. Items with the same place tie.
func Rank(place []uint64, bad []bool) *Ranking {
	keys, items := append([]uint64(nil), place...), work.Sequence(len(place))
	radix.Sort(keys, items)
	r := &Ranking{}
	for lo, hi := range radix.Runs(keys) {
		t := tie{items: float64(hi - lo)}
		for _, i := range items[lo:hi] {
			if bad[i] {
				t.bad++
			}
		}
		r.ties, r.bad = append(r.ties, t), r.bad+t.bad
	}
	return r
}

// AveragePrecision is the mean, over bad items, of the share of bad items at or above it.
func (r *Ranking) AveragePrecision() float64 {
	var sum, above, badAbove float64
	for _, t := range r.ties {
		// Given a bad item at position i of its tie, each earlier one is bad with this chance.
		others := (t.bad - 1) / max(1, t.items-1)
		for i := 1.0; i <= t.items && t.bad > 0; i++ {
			sum += t.bad / t.items * (badAbove + 1 + (i-1)*others) / (above + i)
		}
		above, badAbove = above+t.items, badAbove+t.bad
	}
	return sum / r.bad
}

// PrecisionAt is the share of bad items among the first k, or among all if there are fewer.
func (r *Ranking) PrecisionAt(k int) float64 {
	var taken, bad float64
	for _, t := range r.ties {
		n := math.Min(t.items, float64(k)-taken)
		taken, bad = taken+n, bad+n*t.bad/t.items
	}
	return bad / taken
}
