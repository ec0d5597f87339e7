package dense

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
)

// SweepOptions tunes Sweep.
type SweepOptions struct {
	Tolerance float64 // lower looks further from the seeds, and costs more
	Largest   int     // the most nodes in a group
}

// DefaultSweep suits groups of up to some hundreds of edges.
func DefaultSweep() SweepOptions { return SweepOptions{Tolerance: 1e-4, Largest: 200} }

// Sweeper finds the group around some seeds in an undirected graph. It ranks
// nodes by personalised PageRank over degree, and takes the prefix of least
// conductance: the weight that leaves it, over its volume or that of the rest,
// whichever is smaller. One Sweeper serves one goroutine at a time.
//
// Paper: Andersen, Chung and Lang (2006), doi:10.1109/FOCS.2006.44.
// Cost: O(1/Tolerance) edge visits per sweep whatever the size of the graph, if
// no weight is below 1; 17 bytes a node for each Sweeper.
// Unlike the paper, the walk is not lazy.
type Sweeper struct {
	pusher
	volume float64
	order  []heapEntry
}

// NewSweeper reads the whole graph once; use Fork to get more.
func NewSweeper(g *graph.Graph) *Sweeper {
	s := &Sweeper{pusher: newPusher(g, weightedDegrees(g))}
	for _, degree := range s.degree {
		s.volume += degree
	}
	return s
}

// Fork returns a Sweeper for another goroutine. It may be called while s is at work.
func (s *Sweeper) Fork() *Sweeper {
	return &Sweeper{pusher: newPusher(s.g, s.degree), volume: s.volume}
}

// Sweep returns the group, sorted, which need not hold every seed. If the walk
// gets nowhere, because the seeds have no edges or too many for the tolerance,
// there are no nodes and the conductance is 1.
func (s *Sweeper) Sweep(ctx context.Context, seeds []int32, o SweepOptions) (nodes []int32, conductance float64, err error) {
	if s.g.Directed {
		return nil, 0, errors.New("conductance needs an undirected graph")
	}
	if err := cmp.Or(inRange("Tolerance", o.Tolerance, 1e-15, 1), inRange("Largest", o.Largest, 1, math.MaxInt)); err != nil {
		return nil, 0, err
	}
	if err := s.push(ctx, slices.Compact(slices.Sorted(slices.Values(seeds))), o.Tolerance); err != nil {
		return nil, 0, err
	}
	s.order = s.order[:0]
	for _, u := range s.touched {
		if s.rank[u] > 0 && s.degree[u] > 0 {
			s.order = append(s.order, heapEntry{-s.rank[u] / s.degree[u], u})
		}
	}
	slices.SortFunc(s.order, func(a, b heapEntry) int { return cmp.Or(cmp.Compare(a.key, b.key), cmp.Compare(a.node, b.node)) })
	size, conductance := s.bestPrefix(s.order[:min(len(s.order), o.Largest)])
	for _, e := range s.order[:size] {
		nodes = append(nodes, e.node)
	}
	slices.Sort(nodes)
	return nodes, conductance, nil
}

func (s *Sweeper) bestPrefix(order []heapEntry) (size int, least float64) {
	var cut, volume float64
	least = 1
	for taken, e := range order {
		u := e.node
		for i, v := range s.g.Neighbours(u) {
			if s.state[v] == swept {
				cut -= s.g.Weight(u, i)
			} else if v != u {
				cut += s.g.Weight(u, i)
			}
		}
		s.state[u], volume = swept, volume+s.degree[u]
		rest := s.volume - volume
		if rest <= 1e-9*s.volume { // the whole graph, but for rounding
			break
		}
		if c := max(0, cut) / min(volume, rest); c < least || size == 0 {
			size, least = taken+1, c
		}
	}
	return size, least
}
