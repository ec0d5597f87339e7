package evolution

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/encode"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// frame is a snapshot as the clustering sees it, with its embedding.
type frame struct {
	*Snapshot
	links    []*linalg.Sparse    // by relation; one within a mode has only that mode's rows and columns
	features [][2]*linalg.Sparse // by mode: nil, or the matrix and its transpose
	c        *linalg.Dense       // by row; a mode's columns are orthonormal over its rows, and any beyond its k are 0

	before, after         *frame
	rowsBefore, rowsAfter []int32
	lastEigenvalue        []float64 // by mode, at the static solution: the scale of the temporal weight

	// The terms of the objective, each as the latest update of either of its sides left it.
	byRelation []float64
	byMode     []float64 // its links within, and its features
	kept       []float64 // by mode: |CᵀC before|²
}

func (s *solver) newFrame(ctx context.Context, t int) (_ *frame, err error) {
	snapshot, modes := s.Snapshots[t], len(s.Modes)
	f := &frame{Snapshot: snapshot, links: make([]*linalg.Sparse, len(s.Relations)), features: make([][2]*linalg.Sparse, modes),
		c: linalg.NewDense(len(snapshot.Nodes), slices.Max(s.K)), lastEigenvalue: make([]float64, modes),
		byRelation: make([]float64, len(s.Relations)), byMode: make([]float64, modes), kept: make([]float64, modes)}
	err = work.Each(ctx, len(s.Relations), func(_, r int) { f.links[r] = f.scaled(f.Graphs[r], s.Relations[r], s.Raw) })
	random := work.Stream(s.Seed, uint64(t))
	for i := 0; i < modes && err == nil; i++ {
		own := f.of(i)
		for row, reach := 0, math.Sqrt(12/float64(own.Rows)); row < own.Rows; row++ {
			for j := range s.K[i] {
				own.Row(row)[j] = float32(reach * (random.Float() - 0.5))
			}
		}
		if s.Modes[i].Features != nil && s.FeatureWeight > 0 && own.Rows > 0 {
			f.features[i], err = s.scaledFeatures(ctx, snapshot, i)
		}
	}
	return f, err
}

func (f *frame) of(mode int) *linalg.Dense { return f.c.Slice(f.bounds[mode], f.bounds[mode+1]) }

// scaled takes ln(1 + weight), in units of the lightest edge, and divides it by √((degree + mean)·(degree + mean)).
// So neither a busy pair nor a hub takes a column for itself.
func (f *frame) scaled(g *graph.Graph, ends [2]int, raw bool) *linalg.Sparse {
	m := &linalg.Sparse{Offsets: g.Offsets, Index: g.Targets, Values: work.Filled(len(g.Targets), float32(math.Ln2)), Cols: g.Len()}
	if raw {
		for at := range m.Values {
			m.Values[at] = float32(g.Weight(0, at))
		}
		if ends[0] != ends[1] { // links within a mode are still divided by the degrees, for their shift to mean anything
			return m
		}
	} else if len(g.Weights) > 0 {
		unit := slices.Min(g.Weights)
		for at, w := range g.Weights {
			if w != unit {
				m.Values[at] = float32(math.Log(unit+w) - math.Log(unit))
			}
		}
	}
	factors := m.RowSums()
	for _, mode := range distinct(ends) {
		invertDegrees(factors[f.bounds[mode]:f.bounds[mode+1]])
	}
	if m.Rescale(factors, factors); ends[0] != ends[1] {
		return m
	}
	lo, hi := f.bounds[ends[0]], f.bounds[ends[0]+1]
	if m = m.Slice(lo, hi); lo > 0 {
		m.Index = slices.Clone(m.Index)
		for at := range m.Index {
			m.Index[at] -= int32(lo)
		}
	}
	m.Cols = hi - lo
	return m
}

// invertDegrees replaces each by 1/√(degree + mean). Degrees that vary by under 40% have no hubs among them, and
// their differences are then what tells groups apart, so they are drawn towards the mean and hardly divided out.
func invertDegrees(degrees []float64) {
	const wide = 0.4
	var linked, mean, squares float64
	for _, d := range degrees {
		if d > 0 {
			linked, mean, squares = linked+1, mean+d, squares+d*d
		}
	}
	mean /= linked
	heeded := min(1, (squares/linked/mean/mean-1)/(wide*wide))
	for i, d := range degrees {
		degrees[i] = 1 / math.Sqrt(2*mean+heeded*(d-mean))
	}
}

// scaledFeatures has a greatest singular value of ½·√FeatureWeight; ½ is about that of a scaled relation.
func (s *solver) scaledFeatures(ctx context.Context, snapshot *Snapshot, mode int) (pair [2]*linalg.Sparse, err error) {
	nodes := s.activeIDs(snapshot, mode)
	encoded, err := encode.Table(ctx, s.Modes[mode].Features, nodes, encode.Options{Scale: encode.Auto, Anchored: true})
	if err != nil {
		return pair, err
	}
	_, dimensions := encoded.Size()
	x, point := linalg.NewSparse(dimensions), 0
	for row := range int32(nodes.Len()) {
		if point < len(encoded.Nodes) && encoded.Nodes[point] == row {
			var index []int32
			if encoded.Sparse != nil {
				index, _ = encoded.Sparse.Row(point)
			}
			for j, value := range encoded.Stored(point) {
				if index != nil {
					j = int(index[j])
				}
				if value != 0 {
					x.Add(int32(j), value)
				}
			}
			point++
		}
		x.EndRow()
	}
	if len(x.Values) == 0 {
		return pair, nil
	}
	top, err := linalg.SVD(ctx, x, 1, 0.05, s.Seed)
	if err != nil {
		return pair, err
	}
	x.Rescale(work.Filled(nodes.Len(), math.Sqrt(s.FeatureWeight)/2/top.Values[0]), nil)
	return [2]*linalg.Sparse{x, x.T()}, nil
}
