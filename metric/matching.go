package metric

import (
	"cmp"
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/internal/work"
)

// OneToOne pairs true classes with found communities so that the most nodes agree. It returns the share
// that do, and the mean over classes of each one's F1 with its partner, which is 0 if it has none.
// Where several pairings are best, the macro F1 depends on how the communities are numbered.
func (t *Contingency) OneToOne(ctx context.Context) (acc, macroF1 float64, err error) {
	m := newMatching(&t.Overlaps)
	if err := m.maximise(ctx); err != nil {
		return 0, 0, err
	}
	for _, c := range t.cells {
		if m.colOf[c.row] == c.col {
			acc, macroF1 = acc+c.count, macroF1+t.f1(c)
		}
	}
	return acc / t.total, macroF1 / occupied(t.rows), nil
}

const unmatched = -1

// matching is the Hungarian method for whole weights on a sparse table. Rows and columns have prices, whose
// sum is never below their cell; only cells where it is equal, the tight ones, are matched. The price of
// the free rows, the level, falls by 1 at a time. No cell lighter than the level can be tight, so a cell
// is looked at in no more levels than it has nodes, and all the levels together cost about as much as one.
type matching struct {
	cells              [][]cell // by row, heaviest first
	colOf, rowOf       []int32
	rowPrice, colPrice []float64

	// The forest of the last search.
	rows, cols []int32
	root       []int32 // by row
	parent     []int32 // by column: the row it was reached from
}

func newMatching(t *Overlaps) *matching {
	m := &matching{cells: make([][]cell, len(t.rows)), root: make([]int32, len(t.rows)),
		colOf: work.Filled[int32](len(t.rows), unmatched), rowOf: work.Filled[int32](len(t.cols), unmatched),
		rowPrice: make([]float64, len(t.rows)), colPrice: make([]float64, len(t.cols)), parent: work.Filled[int32](len(t.cols), unmatched)}
	for rest := slices.Clone(t.cells); len(rest) > 0; {
		row, n := rest[0].row, 1
		for n < len(rest) && rest[n].row == row {
			n++
		}
		slices.SortFunc(rest[:n], func(a, b cell) int { return cmp.Or(cmp.Compare(b.count, a.count), cmp.Compare(a.col, b.col)) })
		m.cells[row], m.rowPrice[row], rest = rest[:n], rest[0].count, rest[n:]
	}
	return m
}

func (m *matching) maximise(ctx context.Context) error {
	waiting, free := work.Sequence(len(m.cells)), []int32{}
	slices.SortStableFunc(waiting, func(a, b int32) int { return cmp.Compare(m.rowPrice[b], m.rowPrice[a]) })
	for level := slices.Max(append(m.rowPrice, 0)); level > 0; level-- {
		for len(waiting) > 0 && m.rowPrice[waiting[0]] == level {
			free, waiting = append(free, waiting[0]), waiting[1:]
		}
		for before := -1; len(free) != before; {
			if err := ctx.Err(); err != nil {
				return err
			}
			before = len(free)
			m.search(free, level)
			free = slices.DeleteFunc(free, func(row int32) bool { return m.colOf[row] != unmatched })
		}
		// The last forest reached no free column. This keeps its cells tight, and brings others closer.
		for _, row := range m.rows {
			m.rowPrice[row]--
		}
		for _, col := range m.cols {
			m.colPrice[col]++
		}
	}
	return nil
}

// search grows disjoint trees of tight cells from all the free rows at once.
// A tree that reaches a free column matches its root, and stops.
func (m *matching) search(free []int32, level float64) {
	for _, col := range m.cols {
		m.parent[col] = unmatched
	}
	m.rows, m.cols = append(m.rows[:0], free...), m.cols[:0]
	for _, row := range free {
		m.root[row] = row
	}
	for next := 0; next < len(m.rows); next++ {
		row := m.rows[next]
		for _, c := range m.cells[row] {
			if c.count < level || m.colOf[m.root[row]] != unmatched {
				break
			}
			if m.parent[c.col] != unmatched || m.rowPrice[row]+m.colPrice[c.col] != c.count {
				continue
			}
			m.parent[c.col], m.cols = row, append(m.cols, c.col)
			if holder := m.rowOf[c.col]; holder != unmatched {
				m.root[holder], m.rows = m.root[row], append(m.rows, holder)
			} else {
				m.flipPathTo(c.col)
			}
		}
	}
}

func (m *matching) flipPathTo(col int32) {
	for col != unmatched {
		row := m.parent[col]
		m.rowOf[col] = row
		m.colOf[row], col = col, m.colOf[row]
	}
}
