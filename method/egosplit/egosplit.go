// Package egosplit finds overlapping communities by splitting each node into personas.
package egosplit

import (
	"context"
	"errors"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// EgoSplit partitions the neighbours of each node, without the node, and gives the
// node a persona for each part. Every edge then joins two personas. Any partition
// of that graph gives communities that overlap where a node has several personas.
//
// The paper gives each neighbour that is linked to no other a persona of its own,
// so a graph without triangles falls into single edges. Here, unless Loose is "apart",
// such a neighbour joins the largest part; and if no two neighbours are linked, as
// in a bipartite graph, they are partitioned by the other neighbours that they share.
type EgoSplit struct {
	Local      method.Method `option:"local" help:"method that partitions each node's neighbours"`
	Global     method.Method `option:"global" help:"method that partitions the personas"`
	Neighbours int           `option:"neighbours" min:"2" help:"most neighbours of a node that are partitioned"`
	Smallest   int           `option:"smallest" min:"1" help:"fewest nodes in a community"`
	Loose      string        `option:"loose" choices:"join,apart" help:"a neighbour that is linked to no other joins the largest part, or is one, as in the paper"`
	Polish     bool          `option:"polish" help:"merge shards of a community, and let nodes leave and join by their edges; not in the paper"`
}

// New returns EgoSplit with the given methods and its other defaults.
func New(local, global method.Method) *EgoSplit {
	return &EgoSplit{Local: local, Global: global, Neighbours: 2000, Smallest: 3, Loose: "join", Polish: true}
}

// Spec declares the method.
func (*EgoSplit) Spec() method.Spec {
	return method.Spec{
		Name:   "egosplit",
		What:   "Overlapping communities: each node is split into a persona for each circle of its neighbours.",
		When:   "A node may be in several dense groups, such as an account that works for two rings.",
		Paper:  "Epasto, Lattanzi and Paes Leme (2017), doi:10.1145/3097983.3098054",
		Cost:   "O(edges^1.5) time at worst, plus that of its two methods; O(edges) memory",
		Needs:  []method.Need{method.Graph},
		Uses:   []method.Need{method.Weights},
		Gives:  method.Cover,
		Splits: true,
	}
}

// Run finds the communities.
func (e *EgoSplit) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	for _, m := range []method.Method{e.Local, e.Global} {
		if m == nil || !m.Spec().Partitions() {
			return nil, errors.New("egosplit's local and global methods must each need only a graph and give a partition")
		}
	}
	g, err := in.Graph.Undirected(ctx)
	if err != nil {
		return nil, err
	}
	s := &splitter{EgoSplit: e, g: g, seed: in.Seed}
	if err := s.split(ctx); err != nil {
		return nil, err
	}
	personas, owners, err := s.personaGraph(ctx)
	if err != nil {
		return nil, err
	}
	found, err := e.Global.Run(ctx, method.Input{Graph: personas, Seed: in.Seed})
	if err != nil {
		return nil, err
	}
	result := &method.Result{Remarks: method.Remarks{Warnings: found.Warnings}}
	result.Cover = graph.NewCover(g.Len(), found.Partition.Count(), owners, found.Partition).BySize(e.Smallest)
	if e.Polish {
		if result.Cover, err = polish(ctx, g, result.Cover, e.Smallest); err != nil {
			return nil, err
		}
	}
	result.Partition, _ = result.Cover.Partition()
	return result, nil
}

// personaGraph has an edge for each of the graph's, but for self-loops. It also returns the node of each persona.
func (s *splitter) personaGraph(ctx context.Context) (*graph.Graph, []int32, error) {
	g, first := s.g, make([]int32, s.g.Len())
	var owners []int32
	for u, count := range s.counts {
		first[u] = int32(len(owners))
		for range count {
			owners = append(owners, int32(u))
		}
	}
	lists, err := work.Gather(ctx, g.Len(), 4096, func(_, lo, hi int) (edges graph.Edges) {
		for u := int32(lo); u < int32(hi); u++ {
			for i, v := range g.Neighbours(u) {
				if v >= u {
					break
				}
				persona := first[v]
				if s.counts[v] > 1 {
					back, _ := slices.BinarySearch(g.Neighbours(v), u)
					persona += s.parts[g.Offsets[v]+int64(back)]
				}
				edges.Sources = append(edges.Sources, first[u]+s.parts[g.Offsets[u]+int64(i)])
				if edges.Targets = append(edges.Targets, persona); g.Weights != nil {
					edges.Weights = append(edges.Weights, g.Weight(u, i))
				}
			}
		}
		return edges
	})
	if err != nil {
		return nil, nil, err
	}
	personas, err := graph.Build(ctx, len(owners), false, lists...)
	return personas, owners, err
}
