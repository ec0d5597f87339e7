package anomaly

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// attributes holds every node's scaled values. The first of the list are the columns of dense, with NaN for
// a missing value. The rest are marks that few nodes have, and are kept by node.
type attributes struct {
	list    []attribute
	dense   kernel.Rows
	width   int       // how many are dense
	unknown []float32 // by dense column: the distance that stands for a missing value, which is that of two random nodes
	starts  []int64   // by node, into sparse
	sparse  []mark
	slots   int32   // the bins of all categories
	spread  float64 // summed over the list
}

type mark struct {
	attribute int32
	value     float32
}

func (a *attributes) row(u int32) []float32 { return a.dense.Data[int(u)*a.dense.Stride:][:a.width] }

func (a *attributes) marksOf(u int32) []mark {
	if a.sparse == nil {
		return nil
	}
	return a.sparse[a.starts[u]:a.starts[u+1]]
}

// value is that of attribute t for node u.
func (a *attributes) value(u int32, t int32) float32 {
	if int(t) < a.width {
		return a.row(u)[t]
	}
	own := a.marksOf(u)
	if at, has := slices.BinarySearchFunc(own, t, func(m mark, t int32) int { return int(m.attribute - t) }); has {
		return own[at].value
	}
	return 0
}

// newAttributes puts the columns of all tables side by side. A node that a table lacks has missing values, or zeros if it is sparse.
func newAttributes(ctx context.Context, tables []*feature.Table, nodes *ids.List, n int) (*attributes, error) {
	var columns []*column
	names := map[string]bool{}
	for i, t := range tables {
		own, err := columnsOf(ctx, t.Over(nodes))
		if err != nil {
			return nil, err
		}
		for _, c := range own {
			if names[c.name] {
				c.name += fmt.Sprintf(" (table %d)", i+1)
			}
		}
		for _, c := range own {
			names[c.name], columns = true, append(columns, c)
		}
	}
	a := &attributes{}
	slices.SortStableFunc(columns, func(x, y *column) int {
		place := func(c *column) int { return map[bool]int{true: 1}[c.isSparse(n)] }
		return cmp.Or(place(x)-place(y), ids.Compare([]byte(x.name), []byte(y.name)))
	})
	for _, c := range columns {
		if c.firstSlot = a.slots; c.isCategory() {
			a.slots += int32(len(c.levels))
		}
		if a.list, a.spread = append(a.list, c.attribute), a.spread+c.spread; !c.isSparse(n) {
			a.width, a.unknown = a.width+1, append(a.unknown, float32(c.spread))
		}
	}
	a.unknown = append(a.unknown, make([]float32, kernel.Padded(a.width)-a.width)...)
	a.fillSparse(columns[a.width:], n)
	return a, a.fillDense(ctx, columns[:a.width], n)
}

func columnsOf(ctx context.Context, t *feature.Table) ([]*column, error) {
	n, columns := t.Nodes.Len(), make([]*column, len(t.Columns))
	err := work.Each(ctx, len(columns), func(_, c int) {
		switch from := &t.Columns[c]; {
		case !t.Sparse:
			columns[c] = newColumn(from, nil, from.Values, 0)
		case 2*len(from.Nodes) < n && from.Missing() == 0:
			columns[c] = newColumn(from, from.Nodes, from.Values, n-len(from.Nodes))
		default:
			all := make([]float64, n)
			for i, u := range from.Nodes {
				all[u] = from.Values[i]
			}
			columns[c] = newColumn(from, nil, all, 0)
		}
	})
	return slices.DeleteFunc(columns, func(c *column) bool { return c == nil }), err
}

func (a *attributes) fillDense(ctx context.Context, columns []*column, n int) error {
	if err := work.Fits(linalg.Bytes(n, a.width), fmt.Sprintf("%d attributes of each node", a.width), "give fewer"); err != nil {
		return err
	}
	stride := kernel.Padded(a.width)
	a.dense = kernel.Rows{Data: work.Large[float32](n * stride), Stride: stride}
	for t, c := range columns {
		for i, u := range c.nodes {
			a.row(u)[t] = c.values[i]
		}
	}
	return work.Ranges(ctx, n, 256, func(_, lo, hi int) {
		for t, c := range columns {
			for u := lo; u < hi && c.nodes == nil; u++ {
				a.dense.Data[u*stride+t] = c.values[u]
			}
		}
	})
}

func (a *attributes) fillSparse(columns []*column, n int) {
	if len(columns) == 0 {
		return
	}
	each := func(visit func(u int32, m mark)) {
		for t, c := range columns {
			for i, x := range c.values {
				if u := int32(i); x != 0 {
					if c.nodes != nil {
						u = c.nodes[i]
					}
					visit(u, mark{int32(a.width + t), x})
				}
			}
		}
	}
	next := make([]int64, n+2)
	each(func(u int32, _ mark) { next[u+2]++ })
	for u := 2; u < len(next); u++ {
		next[u] += next[u-1]
	}
	a.sparse = make([]mark, next[n+1])
	each(func(u int32, m mark) { a.sparse[next[u+1]], next[u+1] = m, next[u+1]+1 })
	a.starts = next[:n+1]
}
