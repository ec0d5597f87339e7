package encode

import (
	"math"
	"slices"
	"sort"

	"github.com/ringfinder/ringfinder/feature"
)

// The scales.
const (
	Auto     = "auto"     // Unit for a table that IsBag, and otherwise Standard
	Standard = "standard" // each column has mean 0 and variance 1
	Range    = "range"    // each column runs from 0 to 1
	Rank     = "rank"     // each value is replaced by its rank, and the ranks are made standard
	Unit     = "unit"     // each row has length 1
	Rows     = "rows"     // each row has mean 0 and variance 1
	None     = "none"
)

// Scales lists them.
var Scales = []string{Auto, Standard, Range, Rank, Unit, Rows, None}

// rule is how one column becomes dimensions: a number one, and a category one for each level.
type rule struct {
	first, width  int
	stored        int     // cells that are not zero
	mean          float64 // stands for a missing number
	shift, factor float64
	reach         float64 // the greatest size of a value

	sorted []float64 // for ranks: the stored values, beside which there are this many zeros
	zeros  int
}

func (r *rule) of(x float64) float64 {
	if math.IsNaN(x) {
		x = r.mean
	}
	if r.sorted != nil {
		below, upTo := sort.SearchFloat64s(r.sorted, x), sort.Search(len(r.sorted), func(i int) bool { return r.sorted[i] > x })
		rank := float64(below + upTo)
		if x >= 0 {
			rank += float64(r.zeros)
		}
		if x > 0 {
			rank += float64(r.zeros)
		}
		x = rank / 2
	}
	return (x - r.shift) * r.factor
}

// ruleFor reads a column that has the given number of rows, stored or not.
//
// Two random rows differ in a standard column by √2 on average, and so do two different categories or flags.
// A flag is not made standard, since a rare one would then outweigh all else.
func ruleFor(column *feature.Column, rows int, scale string, weight float64) rule {
	r := rule{width: 1, factor: weight, zeros: rows - len(column.Values)}
	byColumn := scale == Standard || scale == Range || scale == Rank
	if weight == 0 {
		return rule{}
	} else if column.Kind == feature.Categorical {
		if r.width, r.stored, r.reach = len(column.Levels), rows, weight; scale != Standard && scale != Rank {
			r.factor /= math.Sqrt2
		}
		return r
	}
	low, high, known := math.Inf(1), math.Inf(-1), float64(r.zeros)
	if r.zeros > 0 {
		low, high = 0, 0
	}
	for _, x := range column.Values {
		if x < low {
			low = x
		}
		if x > high {
			high = x
		}
		if !math.IsNaN(x) {
			if known++; x != 0 {
				r.stored++
			}
		}
	}
	if !(low < high) && (byColumn || known == 0 || high == 0 && scale != Rows) {
		return rule{}
	}
	size := max(-low, high, 1e-300) // sums are in this unit, so that none overflows
	for _, x := range column.Values {
		if !math.IsNaN(x) {
			r.mean += x / size
		}
	}
	r.mean *= size / known
	switch {
	case !byColumn:
		r.reach = weight * max(-low, high)
		return r
	case scale == Range:
		r.shift, r.factor = low, weight/2/(high/2-low/2)
	case column.Kind == feature.Binary:
		r.shift, r.factor = r.mean, weight*math.Sqrt2
	default:
		if r.shift = r.mean; scale == Rank {
			r.sorted = slices.DeleteFunc(slices.Clone(column.Values), math.IsNaN)
			slices.Sort(r.sorted)
			r.mean, r.shift, size = r.sorted[len(r.sorted)/2], known/2, known
		}
		r.factor = 1 / size
		squares := float64(r.zeros) * r.of(0) * r.of(0)
		for _, x := range column.Values {
			if !math.IsNaN(x) {
				z := r.of(x)
				squares += z * z
			}
		}
		r.factor *= weight / math.Sqrt(squares/known)
	}
	r.reach = weight
	return r
}
