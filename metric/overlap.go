package metric

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Overlaps counts the nodes that each community of one cover, a row, has in common
// with each of another, a column. It holds only the pairs that have any, row by row.
type Overlaps struct {
	cells      []cell
	rows, cols []float64 // the sizes; an empty community counts for nothing
	total      float64
}

type cell struct {
	row, col int32
	count    float64
}

const mostPairs = 100_000_000

// Intersect compares two covers, over the nodes that are in a community of either.
// A node costs the product of its memberships in the two, however large the communities.
func Intersect(ctx context.Context, truth, found *graph.Cover) (*Overlaps, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	n := max(truth.Nodes, found.Nodes)
	byNode := (&graph.Cover{Nodes: n, Start: found.Start, Members: found.Members}).ByNode()
	products := 0
	for _, u := range truth.Members {
		products += len(byNode.Of(u))
	}
	if min(products, truth.Len()*found.Len()) > mostPairs {
		return nil, fmt.Errorf("over %d million pairs of communities may share a node, as when a hub is in thousands; leave the hubs out", mostPairs/1_000_000)
	}
	tallies := work.NewPerWorker(ctx, func() *[]int32 { return new(make([]int32, found.Len())) })
	parts, err := work.Gather(ctx, truth.Len(), 64, func(worker, lo, hi int) (cells []cell) {
		tally := *tallies.Get(worker)
		for row := int32(lo); row < int32(hi) && ctx.Err() == nil; row++ {
			first := len(cells)
			for _, u := range truth.Of(row) {
				for _, col := range byNode.Of(u) {
					if tally[col]++; tally[col] == 1 {
						cells = append(cells, cell{row: row, col: col})
					}
				}
			}
			for i := first; i < len(cells); i++ {
				cells[i].count, tally[cells[i].col] = float64(tally[cells[i].col]), 0
			}
		}
		return cells
	})
	if err != nil {
		return nil, err
	}
	t, named := &Overlaps{cells: work.Join(parts), rows: sizesOf(truth), cols: sizesOf(found)}, make([]bool, n)
	for _, u := range slices.Concat(truth.Members, found.Members) {
		if !named[u] {
			named[u], t.total = true, t.total+1
		}
	}
	return t, nil
}

func sizesOf(c *graph.Cover) []float64 {
	sizes := make([]float64, c.Len())
	for k := range sizes {
		sizes[k] = float64(len(c.Of(int32(k))))
	}
	return sizes
}

// Nodes is how many nodes were compared.
func (t *Overlaps) Nodes() int { return int(t.total) }

func (t *Overlaps) f1(c cell) float64 { return 2 * c.count / (t.rows[c.row] + t.cols[c.col]) }

// BestMatch is [Overlaps.BestMatch] of two covers.
func BestMatch(truth, found *graph.Cover) (fromTruth, fromFound float64) {
	t, err := Intersect(context.Background(), truth, found)
	if err != nil {
		return math.NaN(), math.NaN()
	}
	return t.BestMatch()
}

// BestMatch gives each community its best F1, 2·|X∩Y| / (|X|+|Y|), with any of the other
// cover, and returns the plain mean on each side. A side with no community scores 0.
func (t *Overlaps) BestMatch() (fromTruth, fromFound float64) {
	ofRow, ofCol := t.highest(t.f1)
	return sum(ofRow) / max(1, occupied(t.rows)), sum(ofCol) / max(1, occupied(t.cols))
}

// Match is the true community that is most like a found one.
type Match struct {
	Truth                 int32 // Unassigned if none shares a node with it
	Precision, Recall, F1 float64
}

// Matches returns the match of highest F1 for each found community; of equals, the first.
func (t *Overlaps) Matches() []Match {
	matches := work.Filled(len(t.cols), Match{Truth: graph.Unassigned})
	for _, c := range t.cells {
		if f1 := t.f1(c); f1 > matches[c.col].F1 {
			matches[c.col] = Match{c.row, c.count / t.cols[c.col], c.count / t.rows[c.row], f1}
		}
	}
	return matches
}

// ONMI is the overlapping NMI of Lancichinetti, Fortunato and Kertész (2009), and that of McDaid,
// Greene and Hurley (2011), normalised by the larger entropy. As in the latter's program, only pairs
// that share a node are tried, and in lfk a community of all the nodes is wholly unexplained.
func (t *Overlaps) ONMI() (lfk, mcDaid float64) {
	if len(t.cells) == 0 {
		return 0, 0
	}
	h := func(x float64) float64 { return surprise(x, t.total) }
	entropy := func(size float64) float64 { return h(size) + h(t.total-size) }
	// What the best community of the other cover tells of each: H(X) − H(X|cover).
	ofRow, ofCol := t.highest(func(c cell) float64 {
		x, y := t.rows[c.row], t.cols[c.col]
		agree, differ := h(c.count)+h(t.total-x-y+c.count), h(x-c.count)+h(y-c.count)
		if agree <= differ { // the two are more like complements than alike
			return 0
		}
		return entropy(x) + entropy(y) - agree - differ
	})
	side := func(sizes, known []float64) (meanShare, entropies float64) {
		for k, size := range sizes {
			if own := entropy(size); own > 0 {
				meanShare, entropies = meanShare+known[k]/own, entropies+own
			}
		}
		return meanShare / occupied(sizes), entropies
	}
	rowShare, rowEntropy := side(t.rows, ofRow)
	colShare, colEntropy := side(t.cols, ofCol)
	return min(1, (rowShare+colShare)/2), min(1, ratioOrOne(sum(ofRow)+sum(ofCol), 2*max(rowEntropy, colEntropy)))
}

// highest finds the highest value in each row and in each column, or 0.
func (t *Overlaps) highest(value func(cell) float64) (ofRow, ofCol []float64) {
	ofRow, ofCol = make([]float64, len(t.rows)), make([]float64, len(t.cols))
	for _, c := range t.cells {
		x := value(c)
		ofRow[c.row], ofCol[c.col] = max(ofRow[c.row], x), max(ofCol[c.col], x)
	}
	return ofRow, ofCol
}

// surprise is one term of an entropy.
func surprise(part, whole float64) float64 {
	if part == 0 {
		return 0
	}
	return part / whole * math.Log(whole/part)
}

// ratioOrOne is for scores whose denominator is 0 only when the two sides are the same.
func ratioOrOne(a, b float64) float64 {
	if b == 0 {
		return 1
	}
	return a / b
}

func occupied(sizes []float64) (count float64) {
	for _, size := range sizes {
		count += min(1, size)
	}
	return count
}

func sum(values []float64) (total float64) {
	for _, x := range values {
		total += x
	}
	return total
}
