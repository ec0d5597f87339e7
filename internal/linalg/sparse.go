package linalg

import (
	"context"
	"math"
	"slices"
	"sort"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Sparse is a matrix in compressed rows. Offsets never falls and every Index is below Cols; products trust both.
type Sparse kernel.Entries

// NewSparse returns a matrix with no rows yet; see Add and EndRow.
func NewSparse(cols int) *Sparse { return &Sparse{Offsets: []int64{0}, Cols: cols} }

// Add appends an entry to the row being built.
func (m *Sparse) Add(col int32, x float32) {
	mustFit(uint(col) < uint(m.Cols))
	m.Index, m.Values = append(m.Index, col), append(m.Values, x)
}

// EndRow ends the row being built.
func (m *Sparse) EndRow() { m.Offsets = append(m.Offsets, int64(len(m.Index))) }

// Adjacency is the matrix of an undirected graph, in units of its heaviest edge. A self-loop
// counts twice, so that a row adds up to its node's degree. Only the Values are its own.
func Adjacency(g *graph.Graph) *Sparse {
	m := &Sparse{Offsets: g.Offsets, Index: g.Targets, Values: g.RelativeWeights(), Cols: g.Len()}
	if m.Values == nil {
		m.Values = work.Filled(len(m.Index), float32(1))
	}
	if g.Loops() > 0 {
		for u := range g.Len() {
			index, values := m.Row(u)
			for i, v := range index {
				if int(v) == u {
					values[i] *= 2
				}
			}
		}
	}
	return m
}

// Size is the numbers of rows and columns.
func (m *Sparse) Size() (rows, cols int) { return len(m.Offsets) - 1, m.Cols }

// Row is the entries of row i.
func (m *Sparse) Row(i int) (index []int32, values []float32) {
	lo, hi := m.Offsets[i], m.Offsets[i+1]
	return m.Index[lo:hi], m.Values[lo:hi]
}

// Slice is the rows from lo up to hi, in the same memory.
func (m *Sparse) Slice(lo, hi int) *Sparse {
	return &Sparse{m.Offsets[lo : hi+1], m.Index, m.Values, m.Cols}
}

// RowSums adds up each row.
func (m *Sparse) RowSums() []float64 {
	sums := make([]float64, len(m.Offsets)-1)
	for i := range sums {
		_, values := m.Row(i)
		for _, x := range values {
			sums[i] += float64(x)
		}
	}
	return sums
}

// Rescale multiplies each entry by the factor of its row and that of its column. Nil factors are 1.
func (m *Sparse) Rescale(byRow, byCol []float64) {
	for i := range len(m.Offsets) - 1 {
		index, values := m.Row(i)
		for at, j := range index {
			factor := 1.0
			if byRow != nil {
				factor = byRow[i]
			}
			if byCol != nil {
				factor *= byCol[j]
			}
			values[at] = float32(factor * float64(values[at]))
		}
	}
}

// WithUnitRows is m with each row scaled to length 1. No stored row may be all zeros. Only the Values are its own.
func (m *Sparse) WithUnitRows() *Sparse {
	unit, inverseLengths := &Sparse{m.Offsets, m.Index, slices.Clone(m.Values), m.Cols}, make([]float64, len(m.Offsets)-1)
	for i := range inverseLengths {
		_, values := m.Row(i)
		square := 0.0
		for _, x := range values {
			square += float64(x) * float64(x)
		}
		inverseLengths[i] = 1 / math.Sqrt(square)
	}
	unit.Rescale(inverseLengths, nil)
	return unit
}

// T is a copy, turned over. Its rows are sorted.
func (m *Sparse) T() *Sparse {
	rows := len(m.Offsets) - 1
	stored := m.Index[m.Offsets[0]:m.Offsets[rows]]
	t := &Sparse{make([]int64, m.Cols+2), work.Large[int32](len(stored)), work.Large[float32](len(stored)), rows}
	for _, j := range stored {
		t.Offsets[j+2]++
	}
	for j := range m.Cols {
		t.Offsets[j+2] += t.Offsets[j+1]
	}
	for i := range rows {
		index, values := m.Row(i)
		for at, j := range index {
			t.Index[t.Offsets[j+1]], t.Values[t.Offsets[j+1]] = int32(i), values[at]
			t.Offsets[j+1]++
		}
	}
	t.Offsets = t.Offsets[:m.Cols+1]
	return t
}

// Transposed is T.
func (m *Sparse) Transposed() Matrix { return m.T() }

// Dense is a copy with every zero stored.
func (m *Sparse) Dense() *Dense {
	d := NewDense(m.Size())
	for i := range d.Rows {
		index, values := m.Row(i)
		for at, j := range index {
			d.Data[i*d.Stride+int(j)] += values[at]
		}
	}
	return d
}

// Times sets c, which must not be b, to m·b.
func (m *Sparse) Times(ctx context.Context, c, b *Dense) { m.Apply(ctx, c, b, Step{Scale: 1}) }

// Apply sets c, which must not be b, to Scale·m·b + Shift·b + Keep·c.
func (m *Sparse) Apply(ctx context.Context, c, b *Dense, s Step) {
	rows := len(m.Offsets) - 1
	mustFit(m.Cols == b.Rows && c.Rows == rows && c.Cols == b.Cols)
	// Pieces have equal work, not equal rows. An entry costs about what eight dense ones do.
	cost := func(i int) int { return int(m.Offsets[i]-m.Offsets[0]) + 2*i }
	work.Ranges(ctx, cost(rows), max(1, grain(ctx)/8/max(1, b.Stride)), func(_, from, to int) {
		lo := sort.Search(rows, func(i int) bool { return cost(i) >= from })
		hi := sort.Search(rows, func(i int) bool { return cost(i) >= to })
		kernel.Gather(c.from(lo, 0), kernel.Entries(*m.Slice(lo, hi)), b.from(0, 0), b.Stride, s.Scale, s.Keep)
		if s.Shift != 0 {
			kernel.Axpy(c.Slice(lo, hi).Data, s.Shift, b.Slice(lo, hi).Data)
		}
	})
}
