package metric

import (
	"context"
	"maps"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/work"
)

// NMI is the mutual information over the arithmetic mean of the two entropies.
func (t *Contingency) NMI() float64 {
	return t.normalised(func(a, b float64) float64 { return (a + b) / 2 })
}

// GeometricNMI is the mutual information over the geometric mean of the two entropies.
func (t *Contingency) GeometricNMI() float64 {
	return t.normalised(func(a, b float64) float64 { return math.Sqrt(a * b) })
}

// MaxNMI is the mutual information over the larger entropy.
func (t *Contingency) MaxNMI() float64 { return t.normalised(math.Max) }

func (t *Contingency) normalised(mean func(a, b float64) float64) float64 {
	nmi := 0.0
	if scale := mean(t.entropy(t.rows), t.entropy(t.cols)); scale > 0 {
		nmi = min(1, max(0, t.information()/scale))
	}
	return t.unlessTrivial(nmi)
}

func (t *Contingency) information() (information float64) {
	for _, c := range t.cells {
		information += t.term(c.count, t.rows[c.row], t.cols[c.col])
	}
	return information
}

// term is the information in a cell of k nodes, where communities of a and b nodes meet.
func (t *Contingency) term(k, a, b float64) float64 {
	if k == 0 {
		return 0
	}
	return k / t.total * math.Log(t.total*k/(a*b))
}

func (t *Contingency) entropy(sizes []float64) (h float64) {
	for _, size := range sizes {
		h += surprise(size, t.total)
	}
	return h
}

// AMI is NMI less what random partitions with the same sizes would score (Vinh, Epps and Bailey, 2010).
// That depends on the sizes alone, and n nodes allow no more than √(2n) different ones.
func (t *Contingency) AMI(ctx context.Context) (float64, error) {
	rowSizes, rowTimes := distinct(t.rows)
	colSizes, colTimes := distinct(t.cols)
	byRow := make([]float64, len(rowSizes))
	err := work.Each(ctx, len(rowSizes), func(_, i int) {
		for j, size := range colSizes {
			byRow[i] += rowTimes[i] * colTimes[j] * t.expectedTerm(rowSizes[i], size)
		}
	})
	expected := sum(byRow)
	return t.unlessTrivial((t.information() - expected) / ((t.entropy(t.rows)+t.entropy(t.cols))/2 - expected)), err
}

func distinct(all []float64) (sizes, times []float64) {
	count := map[float64]float64{}
	for _, size := range all {
		count[size]++
	}
	sizes = slices.Sorted(maps.Keys(count))
	for _, size := range sizes {
		times = append(times, count[size])
	}
	return sizes, times
}

// expectedTerm is the mean of term over the hypergeometric law of k. It walks out from the likeliest
// k by the ratio of neighbouring chances, which needs no factorials and is 0 at the ends of the range.
func (t *Contingency) expectedTerm(a, b float64) float64 {
	const negligible = 1e-17 // beside the likeliest k, below the rounding of the sum
	rest := t.total - a - b
	mode := max(-rest, math.Floor((a+1)*(b+1)/(t.total+2)))
	terms, chances := t.term(mode, a, b), 1.0
	for k, chance := mode, 1.0; ; k++ {
		if chance *= (a - k) * (b - k) / ((k + 1) * (rest + k + 1)); chance < negligible {
			break
		}
		terms, chances = terms+chance*t.term(k+1, a, b), chances+chance
	}
	for k, chance := mode, 1.0; ; k-- {
		if chance *= k * (rest + k) / ((a - k + 1) * (b - k + 1)); chance < negligible {
			break
		}
		terms, chances = terms+chance*t.term(k-1, a, b), chances+chance
	}
	return terms / chances
}
