// Package dense holds searches for what lies around or within a suspicious set of nodes.
package dense

import (
	"context"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// restart is the chance that the walk jumps back to a seed at each step.
const restart = 0.15

// PersonalPageRank is the share of its time that a random walk from the seeds
// spends at each node. On an undirected graph a node's figure is short of the
// exact one by at most tolerance times its degree.
//
// Paper: Andersen, Chung and Lang (2006), doi:10.1109/FOCS.2006.44.
// Cost: at most 1/(restart·tolerance) edge visits, whatever the size of the graph.
func PersonalPageRank(ctx context.Context, g *graph.Graph, seeds []int32, tolerance float64) (rank, degree []float64, err error) {
	n := g.Len()
	rank, degree = work.Large[float64](n), work.Large[float64](n)
	for u := range int32(n) {
		for i := range g.Neighbours(u) {
			degree[u] += g.Weight(u, i)
		}
	}
	residue, queued := work.Large[float64](n), work.Large[bool](n)
	var queue, next []int32
	add := func(u int32, mass float64) {
		if residue[u] += mass; !queued[u] && residue[u] >= tolerance*max(1, degree[u]) {
			queued[u], next = true, append(next, u)
		}
	}
	// A walk with nowhere to go restarts. That mass is pooled, so that it costs one pass over the seeds a round.
	for stuck := 1.0; len(seeds) > 0; {
		for _, u := range seeds {
			add(u, stuck/float64(len(seeds)))
		}
		if queue, next, stuck = next, queue[:0], 0; len(queue) == 0 || ctx.Err() != nil {
			break
		}
		for _, u := range queue {
			mass := residue[u]
			residue[u], queued[u] = 0, false
			if rank[u] += restart * mass; degree[u] == 0 {
				stuck += (1 - restart) * mass
			}
			for i, v := range g.Neighbours(u) {
				add(v, (1-restart)*mass*g.Weight(u, i)/degree[u])
			}
		}
	}
	return rank, degree, ctx.Err()
}
