package metric

import (
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/radix"
)

// Contingency is the Overlaps of two partitions, which allow further scores.
// They are all NaN if no node was compared.
type Contingency struct{ Overlaps }

// Cross compares two partitions of the same nodes, over those that both assign.
func Cross(truth, found graph.Partition) *Contingency {
	t := &Contingency{Overlaps{rows: make([]float64, truth.Count()), cols: make([]float64, found.Count())}}
	var pairs []uint64
	for u, row := range truth {
		if col := found[u]; row != graph.Unassigned && col != graph.Unassigned {
			pairs = append(pairs, uint64(row)<<32|uint64(col))
			t.rows[row]++
			t.cols[col]++
		}
	}
	radix.Sort(pairs, nil)
	for lo, hi := range radix.Runs(pairs) {
		t.cells = append(t.cells, cell{row: int32(pairs[lo] >> 32), col: int32(pairs[lo]), count: float64(hi - lo)})
	}
	t.total = float64(len(pairs))
	return t
}

// unlessTrivial is 1 for two partitions that are the same, for which many scores can be 0/0.
func (t *Contingency) unlessTrivial(score float64) float64 {
	switch cells := float64(len(t.cells)); {
	case cells == 0:
		return math.NaN()
	case cells == occupied(t.rows) && cells == occupied(t.cols):
		return 1
	}
	return score
}

// pairs counts the pairs of nodes that are together in both partitions, in the truth, and in the found one.
func (t *Contingency) pairs() (both, truth, found float64) {
	for _, c := range t.cells {
		both += pairsAmong(c.count)
	}
	return both, pairsAmong(t.rows...), pairsAmong(t.cols...)
}

func pairsAmong(sizes ...float64) (pairs float64) {
	for _, size := range sizes {
		pairs += size * (size - 1) / 2
	}
	return pairs
}

// ARI is the adjusted Rand index (Hubert and Arabie, 1985).
func (t *Contingency) ARI() float64 {
	both, truth, found := t.pairs()
	expected := truth * found / pairsAmong(t.total)
	return t.unlessTrivial((both - expected) / ((truth+found)/2 - expected))
}

// PairwiseF1 is the F1 of the claim that two nodes are together.
func (t *Contingency) PairwiseF1() float64 {
	both, truth, found := t.pairs()
	return t.unlessTrivial(2 * both / (truth + found))
}

// DMoNF1 is what Tsitsulin, Palowitch, Perozzi and Müller (2023) report as pairwise F1.
// It counts only the pairs with a node in the largest cell of a row or a column.
func (t *Contingency) DMoNF1() float64 {
	ofRow, ofCol := t.largestCells()
	right, wrong := 2*pairsAmong(ofRow...), 0.0
	for row, largest := range ofRow {
		wrong += largest * (t.rows[row] - largest)
	}
	for col, largest := range ofCol {
		wrong += largest * (t.cols[col] - largest)
	}
	return t.unlessTrivial(right / (right + wrong))
}

// Purity is the share of nodes that are of the commonest true class of their community.
func (t *Contingency) Purity() float64 {
	_, ofCol := t.largestCells()
	return sum(ofCol) / t.total
}

func (t *Contingency) largestCells() (ofRow, ofCol []float64) {
	return t.highest(func(c cell) float64 { return c.count })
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

// Assigned counts the nodes that are in a community.
func Assigned(p graph.Partition) (count int) {
	for _, c := range p {
		if c != graph.Unassigned {
			count++
		}
	}
	return count
}
