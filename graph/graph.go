// Package graph holds the immutable graph that every method reads, and the
// partitions that methods give.
package graph

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Graph is a weighted graph in compressed sparse rows. Its nodes are 0..Len()-1.
// Treat every field as read-only.
//
// Each row is sorted and names a neighbour once. An undirected edge is in the
// rows of both its ends, a directed one in its source's, and a self-loop in its
// node's row once. Every weight is above zero.
type Graph struct {
	IDs      *ids.List // nil when the nodes have only numbers
	Directed bool
	Offsets  []int64 // node u's row is Offsets[u] to Offsets[u+1]
	Targets  []int32
	Weights  []float64 // nil when every weight is 1

	loopless bool // Build saw no self-loop, which spares a search for them
}

// Len is the number of nodes.
func (g *Graph) Len() int { return len(g.Offsets) - 1 }

// Neighbours returns the row of u.
func (g *Graph) Neighbours(u int32) []int32 { return g.Targets[g.Offsets[u]:g.Offsets[u+1]] }

// Weight is the weight of the i-th edge in the row of u.
func (g *Graph) Weight(u int32, i int) float64 {
	if g.Weights == nil {
		return 1
	}
	return g.Weights[g.Offsets[u]+int64(i)]
}

// Loops is the number of self-loops.
func (g *Graph) Loops() int {
	if g.loopless {
		return 0
	}
	loops := 0
	for u := range int32(g.Len()) {
		if slices.Contains(g.Neighbours(u), u) {
			loops++
		}
	}
	return loops
}

// EdgeCount is the number of distinct edges.
func (g *Graph) EdgeCount() int {
	if g.Directed {
		return len(g.Targets)
	}
	return (len(g.Targets) + g.Loops()) / 2
}

// EdgeList has each edge once, in order of node.
func (g *Graph) EdgeList() Edges {
	count := g.EdgeCount()
	edges := Edges{Sources: work.Large[int32](count)[:0], Targets: work.Large[int32](count)[:0]}
	if g.Weights != nil {
		edges.Weights = work.Large[float64](count)[:0]
	}
	for u := range int32(g.Len()) {
		for i, v := range g.Neighbours(u) {
			if v >= u || g.Directed {
				if edges.Sources, edges.Targets = append(edges.Sources, u), append(edges.Targets, v); g.Weights != nil {
					edges.Weights = append(edges.Weights, g.Weight(u, i))
				}
			}
		}
	}
	return edges
}

// Undirected returns g without direction: the weights of the two ways add up.
func (g *Graph) Undirected(ctx context.Context) (*Graph, error) {
	if !g.Directed {
		return g, nil
	}
	sources := work.Large[int32](len(g.Targets))
	for u := range g.Len() {
		for at := g.Offsets[u]; at < g.Offsets[u+1]; at++ {
			sources[at] = int32(u)
		}
	}
	plain, err := Build(ctx, g.Len(), false, Edges{sources, g.Targets, g.Weights})
	if err != nil {
		return nil, err
	}
	plain.IDs = g.IDs
	return plain, nil
}

// Edge is an edge between named nodes.
type Edge struct {
	Source, Target string
	Weight         float64
}

// New builds a graph from named edges, and any further nodes that have none.
func New(ctx context.Context, directed bool, edges []Edge, nodes ...string) (*Graph, error) {
	m := len(edges)
	codes, weights := make([]int32, 2*m+len(nodes)), make([]float64, m)
	names := make([]string, 2*m, len(codes))
	for i, e := range edges {
		names[i], names[m+i], weights[i] = e.Source, e.Target, e.Weight
	}
	names = append(names, nodes...)
	interner := ids.NewInterner()
	interner.Add(codes, func(i int) []byte { return []byte(names[i]) })
	list, err := interner.Number(ctx, ids.Natural, codes)
	if err != nil {
		return nil, err
	}
	g, err := Build(ctx, list.Len(), directed, Edges{codes[:m], codes[m : 2*m], weights})
	if err != nil {
		return nil, err
	}
	g.IDs = list
	return g, nil
}
