package pattern

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/radix"
)

// sizes counts the amounts of payments that are not routine, by currency, on a
// fixed grid of 64 cells to each doubling. The counts of parts of the data would merge exactly.
type sizes struct {
	cells  []uint64 // sorted
	before []int    // how many amounts are below each cell, then the total
}

func cell(currency int32, amount float64) uint64 {
	return uint64(currency+1)<<18 | math.Float64bits(amount)>>46
}

func newSizes(all []payment) (s sizes) {
	keys := make([]uint64, 0, len(all))
	for _, x := range all {
		if !x.routine && x.amount > 0 {
			keys = append(keys, cell(x.currency, x.amount))
		}
	}
	radix.Sort(keys, nil)
	for lo := range radix.Runs(keys) {
		s.cells, s.before = append(s.cells, keys[lo]), append(s.before, lo)
	}
	s.before = append(s.before, len(keys))
	return s
}

func (s sizes) count(currency int32, low, high float64) float64 {
	from, _ := slices.BinarySearch(s.cells, cell(currency, low))
	to, _ := slices.BinarySearch(s.cells, cell(currency, high)+1)
	return float64(s.before[to] - s.before[from])
}

// share is the chance of an amount from low to high, leaving out the own payments being judged.
func (s sizes) share(currency int32, low, high float64, own int) float64 {
	const logRange = 7 // imagined amounts run over three powers of ten
	return (max(0, s.count(currency, low, high)-float64(own)) + 1 + imagined*min(1, math.Log(high/low)/logRange)) / (s.count(currency, 0, math.MaxFloat64) + 1 + imagined)
}

// largeness is the surprise of an amount this large or larger, at most 5; 0 if it is not known.
func (s sizes) largeness(currency int32, amount float64, own int) float64 {
	if !(amount > 0) {
		return 0
	}
	return min(5, -math.Log((max(0, s.count(currency, amount, math.MaxFloat64)-float64(own))+1)/(s.count(currency, 0, math.MaxFloat64)+1)))
}
