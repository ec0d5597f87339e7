package walk

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// walker takes random steps on an undirected graph, in proportion to the weights. A second-order
// walk also weighs a step back by 1/p, and one that leaves the last node's neighbours by 1/q.
type walker struct {
	*linalg.Sparse
	alias      []slot // beside the arcs; nil if all weigh the same
	back, away float64
}

func newWalker(ctx context.Context, g *graph.Graph, bias Bias) (*walker, error) {
	w := &walker{Sparse: linalg.Adjacency(g), back: 1 / bias.P, away: 1 / bias.Q}
	if !slices.ContainsFunc(w.Values, func(x float32) bool { return x != w.Values[0] }) {
		return w, nil
	}
	w.alias = work.Large[slot](len(w.Index))
	return w, work.Ranges(ctx, w.Cols, 4096, func(_, lo, hi int) {
		var weights []float64
		for u := lo; u < hi; u++ {
			_, values := w.Row(u)
			weights = weights[:0]
			for _, x := range values {
				weights = append(weights, float64(x))
			}
			fillAlias(w.alias[w.Offsets[u]:], weights)
		}
	})
}

// step returns an arc from u, which must have one.
func (w *walker) step(u int32, random *work.Random) int64 {
	lo, hi := w.Offsets[u], w.Offsets[u+1]
	if w.alias == nil {
		return lo + int64(random.Below(int(hi-lo)))
	}
	return lo + int64(drawAlias(w.alias[lo:hi], random))
}

// stepAfter is a second-order step from u, reached from t. It proposes plain steps and rejects some, so that no
// table is needed for each pair of arcs; if that takes as long as weighing all of u's arcs, it does so instead.
func (w *walker) stepAfter(t, u int32, random *work.Random) int64 {
	around, _ := w.Row(int(t))
	bias := func(arc int64) float64 {
		if x := w.Index[arc]; x == t {
			return w.back
		} else if w.away == 1 {
			return 1
		} else if _, near := slices.BinarySearch(around, x); near {
			return 1
		}
		return w.away
	}
	lo, hi, most := w.Offsets[u], w.Offsets[u+1], max(1, w.back, w.away)
	for range hi - lo - 1 {
		if arc := w.step(u, random); most*random.Float() < bias(arc) {
			return arc
		}
	}
	chosen, total := lo, 0.0
	for arc := lo; arc < hi; arc++ {
		weight := float64(w.Values[arc]) * bias(arc)
		if total += weight; total*random.Float() < weight {
			chosen = arc
		}
	}
	return chosen
}

// walk fills nodes with a walk of the given length from each start, and arcs with the arc that led to each node.
// The walks advance together, so that their cache misses overlap.
func (w *walker) walk(nodes []int32, arcs []int64, starts []int32, length int, random *work.Random) {
	for i, start := range starts {
		nodes[i*length] = start
	}
	plain := w.back == 1 && w.away == 1
	for step := 1; step < length; step++ {
		for at := step; at < len(starts)*length; at += length {
			if plain || step == 1 {
				arcs[at] = w.step(nodes[at-1], random)
			} else {
				arcs[at] = w.stepAfter(nodes[at-2], nodes[at-1], random)
			}
			nodes[at] = w.Index[arcs[at]]
		}
	}
}

// visits is how often long walks from every node pass each: in proportion to its degree within its component.
func (w *walker) visits(components graph.Partition) []float64 {
	visits, sizes := w.RowSums(), components.Sizes()
	volumes := make([]float64, len(sizes))
	for u, c := range components {
		volumes[c] += visits[u]
	}
	for u, c := range components {
		if visits[u] > 0 {
			visits[u] *= float64(sizes[c]) / volumes[c]
		}
	}
	return visits
}
