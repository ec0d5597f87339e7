package graph

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Edges lists the distinct edges of g, with their weights times a factor.
func (g *Graph) Edges(factor float64) Edges {
	count := g.EdgeCount()
	e := Edges{work.Large[int32](count)[:0], work.Large[int32](count)[:0], work.Large[float64](count)[:0]}
	for u := range int32(g.Len()) {
		for i, v := range g.Neighbours(u) {
			if g.Directed || u <= v {
				e.Sources, e.Targets, e.Weights = append(e.Sources, u), append(e.Targets, v), append(e.Weights, factor*g.Weight(u, i))
			}
		}
	}
	return e
}

// Fuse adds up views of the same nodes, which are all directed or all not. Each
// is scaled to the mean of their total weights, so that none wins by its unit or its size.
func Fuse(ctx context.Context, views ...*Graph) (*Graph, error) {
	if len(views) == 1 {
		return views[0], nil
	}
	lists, totals, mean := make([]Edges, len(views)), make([]float64, len(views)), 0.0
	for i, view := range views {
		lists[i] = view.Edges(1)
		for _, w := range lists[i].Weights {
			totals[i] += w
		}
		mean += totals[i] / float64(len(views))
	}
	for i, list := range lists {
		for e, w := range list.Weights {
			list.Weights[e] = w / totals[i] * mean
		}
	}
	fused, err := Build(ctx, views[0].Len(), views[0].Directed, lists...)
	if err == nil {
		fused.IDs = views[0].IDs
	}
	return fused, err
}
