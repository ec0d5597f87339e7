package ring

import (
	"context"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method"
)

// Suits reports why m cannot group accounts, or nil if it can.
func Suits(m method.Method) error {
	spec := m.Spec()
	if !spec.Partitions() {
		return fmt.Errorf("%s cannot group accounts: that takes a method that needs only a graph and gives a partition", spec.Name)
	}
	return method.Check(m)
}

// propose returns candidate groups, numbered without gaps. Most accounts are in none.
func propose(ctx context.Context, e *link.Evidence, options Options) (graph.Partition, error) {
	if !slices.ContainsFunc([]link.Clue{link.SharedValues, link.NearValues, link.Dealings}, e.Clues.Has) {
		return work.Filled(e.Accounts.Len(), graph.Unassigned), nil
	}
	if options.Method != nil {
		return proposeByMethod(ctx, e, options)
	}
	components, err := e.Scope(ctx, Smallest)
	if err != nil {
		return nil, err
	}
	groups := graph.Partition(work.Filled(e.Accounts.Len(), graph.Unassigned))
	err = work.Ranges(ctx, len(components), 64, func(_, lo, hi int) {
		for _, c := range components[lo:hi] {
			for u, top := range cutTree(c) {
				if top != graph.Unassigned {
					groups[c.Accounts[u]] = c.Accounts[top]
				}
			}
		}
	})
	return groups.Prune(Smallest), err
}

// proposeByMethod runs a community method on the links that count in a ring's favour.
func proposeByMethod(ctx context.Context, e *link.Evidence, options Options) (graph.Partition, error) {
	if err := Suits(options.Method); err != nil {
		return nil, err
	}
	g, accounts, err := linkGraph(ctx, e, ordinary)
	if err != nil {
		return nil, err
	}
	in := method.Input{Graph: g, Seed: options.Seed}
	if options.Method.Spec().Takes(method.Features) {
		if features := attributeFeatures(e, accounts); features != nil {
			in.Features, g.IDs = append(in.Features, features), features.Nodes
		}
	}
	found, err := options.Method.Run(ctx, in)
	if err != nil {
		return nil, err
	}
	pieces, err := g.Components(ctx, found.Partition) // a ring's explanation is a tree, so it must be connected
	if err != nil {
		return nil, err
	}
	node := work.Filled(e.Accounts.Len(), graph.Unassigned)
	for u, a := range accounts {
		node[a] = pieces[u]
	}
	return graph.Partition(node).Prune(Smallest), nil
}

// linkGraph is the graph of the links above a weight, and the account of each of its nodes.
func linkGraph(ctx context.Context, e *link.Evidence, above float32) (g *graph.Graph, accounts []int32, err error) {
	node := work.Filled(e.Accounts.Len(), graph.Unassigned)
	number := func(a int32) int32 {
		if node[a] == graph.Unassigned {
			node[a], accounts = int32(len(accounts)), append(accounts, a)
		}
		return node[a]
	}
	var edges graph.Edges
	for _, l := range e.Links {
		if l.Weight > above {
			edges.Sources, edges.Targets = append(edges.Sources, number(l.A)), append(edges.Targets, number(l.B))
			edges.Weights = append(edges.Weights, capped(l))
		}
	}
	g, err = graph.Build(ctx, len(accounts), false, edges)
	return g, accounts, err
}
