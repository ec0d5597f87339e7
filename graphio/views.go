package graphio

import (
	"context"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Fuse makes one network of several views of the same nodes, and uses them up. Each view's
// weights are scaled to the mean of their totals, so that none wins by its unit or its size.
func Fuse(ctx context.Context, views ...*Network) (*Network, error) {
	fused := views[0]
	if len(views) == 1 {
		return fused, nil
	}
	for _, view := range views[1:] {
		if err := fused.AddNodes(ctx, view.Nodes); err != nil {
			return nil, err
		}
	}
	var edges []graph.Edges
	totals, mean, directed := make([]float64, len(views)), 0.0, true
	for i, view := range views {
		_, _, totals[i], _ = view.Totals()
		mean, directed = mean+totals[i]/float64(len(views)), directed && view.Directed
	}
	for i, view := range views {
		if view.negative != nil {
			return nil, view.negative
		} else if err := view.AddNodes(ctx, fused.Nodes); err != nil {
			return nil, err
		}
		for _, list := range view.Edges {
			if list.Weights == nil {
				list.Weights = work.Filled(len(list.Sources), 1.0)
			}
			for e, w := range list.Weights {
				if w > 0 {
					list.Weights[e] = w / totals[i] * mean
				}
			}
			edges = append(edges, list)
		}
	}
	fused.Edges, fused.Directed = edges, directed
	return fused, nil
}
