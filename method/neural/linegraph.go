package neural

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/work"
)

// family is the operators of one level of LGNN: the nodes, or the directed edges.
// They are divided by the mean degree or its root, so that all the terms of a layer start at about one size.
type family struct {
	degrees *linalg.Dense // one column
	degree  nn.Operator
	step    nn.Operator // A on the nodes; on the edges, the non-backtracking B
}

// lineGraph is a graph with its directed edges, which are numbered as the entries of its adjacency matrix.
type lineGraph struct {
	nodes, edges      family
	leaving, entering nn.Operator // nodes × edges
}

func newLineGraph(g *graph.Graph) *lineGraph {
	a := adjacency(g)
	n, m := a.Cols, len(a.Index)
	mean := max(1, float64(m)/float64(max(1, n)))
	root := float32(1 / math.Sqrt(mean))
	roots := work.Filled(m, root)
	a.Values = roots
	leaving := &linalg.Sparse{Offsets: a.Offsets, Index: work.Sequence(m), Values: roots, Cols: m}
	target := onePerRow(a.Index, work.Filled(m, float32(1)), n)
	source, entering := leaving.T(), target.T()
	// The edges that enter a node come in the order of its own row, so each stands where its reverse does.
	reverse := onePerRow(entering.Index, roots, m)
	nodeDegrees, edgeDegrees := make([]float32, n), make([]float32, m)
	for u := range nodeDegrees {
		nodeDegrees[u] = float32(float64(a.Offsets[u+1]-a.Offsets[u]) / mean)
	}
	for e, v := range a.Index {
		edgeDegrees[e] = float32(float64(a.Offsets[v+1]-a.Offsets[v]-1) / mean)
	}
	// (B·y) at i→j is the sum of y over the edges that leave j, less y at j→i. So B takes O(edges), however many entries it has.
	through := func(gather, spread *linalg.Sparse) func(context.Context, *linalg.Dense, *linalg.Dense) {
		return func(ctx context.Context, c, b *linalg.Dense) {
			spread.Times(ctx, c, linalg.Mul(ctx, gather, b))
			reverse.Apply(ctx, c, b, linalg.Step{Scale: -1, Keep: 1})
		}
	}
	arriving := &linalg.Sparse{Offsets: entering.Offsets, Index: entering.Index, Values: roots, Cols: m}
	return &lineGraph{
		nodes:    newFamily(nodeDegrees, nn.Symmetric(a)),
		edges:    newFamily(edgeDegrees, nn.Operator{Rows: m, Cols: m, Times: through(leaving, target), TransposedTimes: through(entering, source)}),
		leaving:  nn.Operator{Rows: n, Cols: m, Times: leaving.Times, TransposedTimes: source.Times},
		entering: nn.Operator{Rows: n, Cols: m, Times: arriving.Times, TransposedTimes: onePerRow(a.Index, roots, n).Times},
	}
}

func newFamily(degrees []float32, step nn.Operator) family {
	return family{linalg.Unpack(len(degrees), 1, degrees), nn.Symmetric(onePerRow(work.Sequence(len(degrees)), degrees, len(degrees))), step}
}

func onePerRow(index []int32, values []float32, cols int) *linalg.Sparse {
	offsets := make([]int64, len(index)+1)
	for i := range offsets {
		offsets[i] = int64(i)
	}
	return &linalg.Sparse{Offsets: offsets, Index: index, Values: values, Cols: cols}
}
