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

// RankByScore orders items by score, highest first. Those that have none, NaN, tie for last.
func RankByScore(scores []float64, bad []bool) *Ranking {
	place := make([]uint64, len(scores))
	for i, x := range scores {
		switch bits := math.Float64bits(math.Abs(x)); { // which sort as the magnitudes do
		case math.IsNaN(x):
			place[i] = math.MaxUint64
		case x < 0:
			place[i] = 1<<63 + bits
		default:
			place[i] = 1<<63 - bits
		}
	}
	return Rank(place, bad)
}

// AUC is the area under the ROC curve: the chance that a bad item is above a good one, with a tie as a half.
func (r *Ranking) AUC() float64 {
	var wins, good, badAbove float64
	for _, t := range r.ties {
		wins += (t.items - t.bad) * (badAbove + t.bad/2)
		good, badAbove = good+t.items-t.bad, badAbove+t.bad
	}
	return wins / (good * r.bad)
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
