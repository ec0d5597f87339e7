package neural

import (
	"context"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// blend replaces the graph by one that the features have had a say in, in two ways.
//
// Each view weighs by how much nearer its edges' ends are in features than two random nodes. And edges cannot tell which
// of many small components belong together, so each node is joined to those nearest in features, with a total weight,
// beside that of the given edges, equal to the share of the nodes that lie in such components.
func (p *problem) blend(ctx context.Context) error {
	const bridges = 20
	views, err := p.views(ctx)
	if err != nil {
		return err
	}
	weights, scattered := p.viewWeights(views), 0.0
	var lists []graph.Edges
	for v, a := range views {
		share, err := p.shareScattered(ctx, a)
		if err != nil {
			return err
		}
		scattered, lists = scattered+weights[v]*share, append(lists, edgesOf(a, weights[v]))
	}
	if p.remarks.Figures["bridges"] = scattered; len(views) > 1 {
		p.remarks.Figures[method.ViewWeights] = weights
	}
	if scattered >= leastShare {
		near, err := p.nearestEdges(ctx, bridges, scattered)
		if err != nil {
			return err
		}
		lists = append(lists, near)
	} else if len(views) == 1 {
		return nil
	}
	g, err := graph.Build(ctx, p.n, false, lists...)
	if err != nil {
		return err
	}
	// Against a node's self-loop, its given edges weigh on average what they did in the views.
	total := 0.0
	for v, a := range views {
		total += weights[v] * math.Log(float64(max(p.n, len(a.Index))))
	}
	p.a = adjacency(g)
	p.a.Rescale(work.Filled(p.n, math.Exp(total)*(1+scattered)/float64(max(1, len(p.a.Index)))), nil)
	p.smooth = nn.Symmetric(smoother(p.a, nil))
	return nil
}

// Under this share of the weight, bridges are not worth their search.
const leastShare = 0.1

// views is the adjacency matrix of each view.
func (p *problem) views(ctx context.Context) (views []*linalg.Sparse, err error) {
	if len(p.in.Views) < 2 {
		return []*linalg.Sparse{p.a}, nil
	}
	for _, g := range p.in.Views {
		if g, err = g.Undirected(ctx); err != nil {
			return nil, err
		}
		views = append(views, adjacency(g))
	}
	return views, nil
}

// viewWeights add up to 1. They come from samples of the pairs.
func (p *problem) viewWeights(views []*linalg.Sparse) []float64 {
	const samples = 20_000
	weights, random := make([]float64, len(views)), work.Stream(p.in.Seed, viewStream)
	for v, a := range views {
		for i := 0; i < samples && len(views) > 1; i++ {
			u := random.Below(p.n)
			if neighbours, _ := a.Row(u); len(neighbours) > 0 {
				weights[v] += float64(p.points.Squared(int32(u), int32(random.Below(p.n))) - p.points.Squared(int32(u), neighbours[random.Below(len(neighbours))]))
			}
		}
		weights[v] = max(0, weights[v])
	}
	if floats.Sum(weights) == 0 {
		floats.AddConst(1, weights)
	}
	floats.Scale(1/floats.Sum(weights), weights)
	return weights
}

// shareScattered is the share of the nodes whose component has under half the nodes of an average community.
func (p *problem) shareScattered(ctx context.Context, a *linalg.Sparse) (share float64, err error) {
	components, err := (&graph.Graph{Offsets: a.Offsets, Targets: a.Index}).Components(ctx, nil)
	for _, size := range components.Sizes() {
		if 2*p.k*int(size) < p.n {
			share += float64(size) / float64(p.n)
		}
	}
	return share, err
}

// edgesOf lists the edges of a symmetric matrix, with a given total weight.
func edgesOf(a *linalg.Sparse, total float64) (edges graph.Edges) {
	unit := 2 * total / floats.Sum(a.RowSums())
	for u := range int32(a.Cols) {
		index, values := a.Row(int(u))
		for at, v := range index {
			if u < v {
				edges.Sources, edges.Targets, edges.Weights = append(edges.Sources, u), append(edges.Targets, v), append(edges.Weights, unit*float64(values[at]))
			}
		}
	}
	return edges
}

// nearestEdges joins each node that has features to its nearest.
func (p *problem) nearestEdges(ctx context.Context, count int, total float64) (edges graph.Edges, err error) {
	nodes := slices.DeleteFunc(work.Sequence(p.n), func(u int32) bool { return p.bare[u] })
	lists, err := nearest.Search(ctx, p.points.Pick(nodes), min(count, max(1, len(nodes)/p.k/2)), false, p.in.Seed)
	if err != nil {
		return edges, err
	}
	for i, u := range nodes {
		for _, near := range lists.Of(int32(i)) {
			edges.Sources, edges.Targets = append(edges.Sources, u), append(edges.Targets, nodes[near.Point()])
		}
	}
	edges.Weights = work.Filled(len(edges.Sources), total/float64(max(1, len(edges.Sources))))
	return edges, nil
}
