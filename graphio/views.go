package graphio

import (
	"cmp"
	"context"
	"fmt"

	"github.com/ringfinder/ringfinder/graph"
)

// Join makes one network of several views of the same nodes, and uses them up. It is directed only if all are.
func Join(ctx context.Context, views ...*Network) (*Network, error) {
	all := views[0]
	for _, view := range views[1:] {
		if err := all.AddNodes(ctx, view.Nodes); err != nil {
			return nil, err
		}
	}
	for _, view := range views[1:] {
		if err := view.AddNodes(ctx, all.Nodes); err != nil {
			return nil, err
		}
		all.viewStarts, all.Edges = append(all.viewStarts, len(all.Edges)), append(all.Edges, view.Edges...)
		all.Directed, all.negative = all.Directed && view.Directed, cmp.Or(all.negative, view.negative)
	}
	return all, nil
}

// Views gives a graph for each network that was joined, in which repeated edges add up. It fails if a weight is negative.
func (n *Network) Views(ctx context.Context) (views []*graph.Graph, err error) {
	if n.negative != nil {
		return nil, n.negative
	}
	start := 0
	for _, end := range append(n.viewStarts, len(n.Edges)) {
		g, err := graph.Build(ctx, n.Nodes.Len(), n.Directed, n.Edges[start:end]...)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", n.Path, err)
		}
		g.IDs, start, views = n.Nodes, end, append(views, g)
	}
	return views, nil
}

// Graph is the network's one view, or several as graph.Fuse adds them up.
func (n *Network) Graph(ctx context.Context) (*graph.Graph, error) {
	views, err := n.Views(ctx)
	if err != nil {
		return nil, err
	}
	return graph.Fuse(ctx, views...)
}
