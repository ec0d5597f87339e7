package graph

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Edges is EdgeList with a weight for every edge, times a factor.
func (g *Graph) Edges(factor float64) Edges {
	e := g.EdgeList()
	if e.Weights == nil {
		e.Weights = work.Filled(len(e.Sources), 1.0)
	}
	for i := range e.Weights {
		e.Weights[i] *= factor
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
