// Package dense holds searches for what lies around or within a suspicious set of nodes.
package dense

import (
	"context"
	"fmt"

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
	p := newPusher(g, weightedDegrees(g))
	err = p.push(ctx, seeds, tolerance)
	return p.rank, p.degree, err
}

func weightedDegrees(g *graph.Graph) []float64 {
	degree := work.Large[float64](g.Len())
	for u := range int32(g.Len()) {
		for i := range g.Neighbours(u) {
			degree[u] += g.Weight(u, i)
		}
	}
	return degree
}

// pusher is the scratch space of a push. It notes the nodes it writes to, so
// that clearing up costs no more than the push did.
type pusher struct {
	g                     *graph.Graph
	degree, rank, residue []float64
	state                 []pushState
	touched, queue, next  []int32
}

type pushState uint8

const (
	untouched pushState = iota
	resting
	queued
	swept // in the prefix of a sweep
)

func newPusher(g *graph.Graph, degree []float64) pusher {
	n := g.Len()
	return pusher{g: g, degree: degree, rank: work.Large[float64](n), residue: work.Large[float64](n), state: work.Large[pushState](n)}
}

// push replaces rank with that of a walk from the seeds.
func (p *pusher) push(ctx context.Context, seeds []int32, tolerance float64) error {
	g, degree, rank, residue, state := p.g, p.degree, p.rank, p.residue, p.state
	for _, u := range seeds {
		if u < 0 || int(u) >= g.Len() {
			return fmt.Errorf("seed %d is not among the %d nodes", u, g.Len())
		}
	}
	for _, u := range p.touched {
		rank[u], residue[u], state[u] = 0, 0, untouched
	}
	p.touched, p.next = p.touched[:0], p.next[:0]
	add := func(u int32, mass float64) {
		if state[u] == untouched {
			state[u], p.touched = resting, append(p.touched, u)
		}
		if residue[u] += mass; state[u] != queued && residue[u] >= tolerance*max(1, degree[u]) {
			state[u], p.next = queued, append(p.next, u)
		}
	}
	// A walk with nowhere to go restarts. That mass is pooled, so that it costs one pass over the seeds a round.
	for stuck := 1.0; len(seeds) > 0; {
		for _, u := range seeds {
			add(u, stuck/float64(len(seeds)))
		}
		if p.queue, p.next, stuck = p.next, p.queue[:0], 0; len(p.queue) == 0 || ctx.Err() != nil {
			break
		}
		for _, u := range p.queue {
			mass := residue[u]
			residue[u], state[u] = 0, resting
			if rank[u] += restart * mass; degree[u] == 0 {
				stuck += (1 - restart) * mass
			}
			for i, v := range g.Neighbours(u) {
				add(v, (1-restart)*mass*g.Weight(u, i)/degree[u])
			}
		}
	}
	return ctx.Err()
}
