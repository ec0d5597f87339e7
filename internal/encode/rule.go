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
	TFIDF    = "tfidf"    // as Unit, once each column is weighed by how few rows have it
	Rows     = "rows"     // each row has mean 0 and variance 1
	None     = "none"
)

// Scales lists them.
var Scales = []string{Auto, Standard, Range, Rank, Unit, TFIDF, Rows, None}

// rule is how one column becomes dimensions: a number one, and a category one for each level.
type rule struct {
	Name   string    `json:"name"`
	Levels []string  `json:"levels,omitempty"` // of a category
	Width  int       `json:"width"`
	Mean   float64   `json:"mean"` // stands for a missing number
	Shift  float64   `json:"shift"`
	Factor float64   `json:"factor"`
	Sorted []float64 `json:"sorted,omitempty"` // for ranks: the stored values, beside which there are this many zeros
	Zeros  int       `json:"zeros"`

	first  int
	stored int     // cells that are not zero
	reach  float64 // the greatest size of a value
}

func (r *rule) of(x float64) float64 {
	if math.IsNaN(x) {
		x = r.Mean
	}
	if r.Sorted != nil {
		below, upTo := sort.SearchFloat64s(r.Sorted, x), sort.Search(len(r.Sorted), func(i int) bool { return r.Sorted[i] > x })
		rank := float64(below + upTo)
		if x >= 0 {
			rank += float64(r.Zeros)
		}
		if x > 0 {
			rank += float64(r.Zeros)
		}
		x = rank / 2
	}
	return (x - r.Shift) * r.Factor
}

// ruleFor reads a column that has the given number of rows, stored or not.
//
// Two random rows differ in a standard column by √2 on average, and so do two different categories or flags.
// A flag is not made standard, since a rare one would then outweigh all else.
func ruleFor(column *feature.Column, rows int, scale string, weight float64) rule {
	r := rule{Name: column.Name, Levels: column.Levels, Width: 1, Factor: weight, Zeros: rows - len(column.Values)}
	byColumn := scale == Standard || scale == Range || scale == Rank
	if weight == 0 {
		return rule{}
	} else if column.Kind == feature.Categorical {
		if r.Width, r.stored, r.reach = len(column.Levels), rows, weight; scale != Standard && scale != Rank {
			r.Factor /= math.Sqrt2
		}
		return r
	}
	low, high, known := math.Inf(1), math.Inf(-1), float64(r.Zeros)
	if r.Zeros > 0 {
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
			r.Mean += x / size
		}
	}
	r.Mean *= size / known
	switch {
	case !byColumn:
		if scale == TFIDF {
			r.Factor *= 1 + math.Log(float64(1+rows)/float64(1+r.stored))
		}
		r.reach = r.Factor * max(-low, high)
		return r
	case scale == Range:
		r.Shift, r.Factor = low, weight/2/(high/2-low/2)
	case column.Kind == feature.Binary:
		r.Shift, r.Factor = r.Mean, weight*math.Sqrt2
	default:
		if r.Shift = r.Mean; scale == Rank {
			r.Sorted = slices.DeleteFunc(slices.Clone(column.Values), math.IsNaN)
			slices.Sort(r.Sorted)
			r.Mean, r.Shift, size = r.Sorted[len(r.Sorted)/2], known/2, known
		}
		r.Factor = 1 / size
		squares := float64(r.Zeros) * r.of(0) * r.of(0)
		for _, x := range column.Values {
			if !math.IsNaN(x) {
				z := r.of(x)
				squares += z * z
			}
		}
		r.Factor *= weight / math.Sqrt(squares/known)
	}
	r.reach = weight
	return r
}
