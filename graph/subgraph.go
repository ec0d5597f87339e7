package graph

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Induced returns the graph among the given nodes, which must be in increasing
// order, numbered as they are listed. place gives a node's position in that list,
// or Unassigned. The result has no IDs.
func (g *Graph) Induced(nodes []int32, place func(u int32) int32) *Graph {
	sub := &Graph{Directed: g.Directed, Offsets: make([]int64, 1, len(nodes)+1)}
	for _, u := range nodes {
		for i, v := range g.Neighbours(u) {
			if at := place(v); at != Unassigned {
				if sub.Targets = append(sub.Targets, at); g.Weights != nil {
					sub.Weights = append(sub.Weights, g.Weight(u, i))
				}
			}
		}
		sub.Offsets = append(sub.Offsets, int64(len(sub.Targets)))
	}
	return sub
}

// RelativeWeights are the weights in units of the heaviest, to seven digits, so that
// their own unit leaves no trace. None is 0. They are nil when every weight is 1.
func (g *Graph) RelativeWeights() []float32 {
	if len(g.Weights) == 0 {
		return nil
	}
	unit, relative := slices.Max(g.Weights), work.Large[float32](len(g.Weights))
	for at, w := range g.Weights {
		relative[at] = float32(max(w/unit, math.SmallestNonzeroFloat32))
	}
	return relative
}

// WithoutLoops is g, or if it has self-loops a copy that lacks them.
func (g *Graph) WithoutLoops() *Graph {
	if g.Loops() == 0 {
		return g
	}
	plain := &Graph{IDs: g.IDs, Directed: g.Directed, Offsets: make([]int64, 1, len(g.Offsets)), loopless: true}
	for u := range int32(g.Len()) {
		for i, v := range g.Neighbours(u) {
			if v != u {
				if plain.Targets = append(plain.Targets, v); g.Weights != nil {
					plain.Weights = append(plain.Weights, g.Weight(u, i))
				}
			}
		}
		plain.Offsets = append(plain.Offsets, int64(len(plain.Targets)))
	}
	return plain
}
