package metric

import (
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/radix"
)

// Contingency counts the nodes that each pair of communities from two partitions
// has in common. It holds only the pairs that have any.
type Contingency struct {
	cells      []cell
	rows, cols []float64
	total      float64
}

type cell struct {
	row, col int32
	count    float64
}

// Cross compares two partitions of the same nodes, over those that both assign.
func Cross(a, b graph.Partition) *Contingency {
	t := &Contingency{rows: make([]float64, a.Count()), cols: make([]float64, b.Count())}
	var pairs []uint64
	for u := range a {
		if a[u] != graph.Unassigned && b[u] != graph.Unassigned {
			pairs = append(pairs, uint64(a[u])<<32|uint64(b[u]))
			t.rows[a[u]]++
			t.cols[b[u]]++
		}
	}
	radix.Sort(pairs, nil)
	for lo, hi := range radix.Runs(pairs) {
		t.cells = append(t.cells, cell{row: int32(pairs[lo] >> 32), col: int32(pairs[lo]), count: float64(hi - lo)})
	}
	t.total = float64(len(pairs))
	return t
}

// Nodes is how many nodes were compared.
func (t *Contingency) Nodes() int { return int(t.total) }

// NMI is 2·I / (H₁ + H₂), and 1 when both partitions are a single community.
func (t *Contingency) NMI() float64 {
	if t.total == 0 {
		return math.NaN()
	}
	information, entropies := 0.0, t.entropy(t.rows)+t.entropy(t.cols)
	if entropies == 0 {
		return 1
	}
	for _, c := range t.cells {
		information += c.count / t.total * math.Log(t.total*c.count/(t.rows[c.row]*t.cols[c.col]))
	}
	return min(1, max(0, 2*information/entropies))
}

func (t *Contingency) entropy(sizes []float64) (h float64) {
	for _, size := range sizes {
		if size > 0 {
			h += size / t.total * math.Log(t.total/size)
		}
	}
	return h
}

// ARI is the adjusted Rand index (Hubert and Arabie, 1985), and 1 where that is 0/0.
func (t *Contingency) ARI() float64 {
	if t.total == 0 {
		return math.NaN()
	}
	pairs := func(sizes ...float64) (sum float64) {
		for _, size := range sizes {
			sum += size * (size - 1) / 2
		}
		return sum
	}
	both, first, second := 0.0, pairs(t.rows...), pairs(t.cols...)
	for _, c := range t.cells {
		both += pairs(c.count)
	}
	if both == first && both == second {
		return 1
	}
	expected := first * second / pairs(t.total)
	return (both - expected) / ((first+second)/2 - expected)
}

// Recovered counts the communities of truth that some community of found matches
// with a Jaccard index of at least one half. Unassigned nodes count against a match.
func Recovered(truth, found graph.Partition) (recovered int) {
	trueSizes, foundSizes := truth.Sizes(), found.Sizes()
	last := graph.Unassigned
	for _, c := range Cross(truth, found).cells {
		if union := float64(trueSizes[c.row]+foundSizes[c.col]) - c.count; 2*c.count >= union && c.row != last {
			recovered, last = recovered+1, c.row
		}
	}
	return recovered
}
