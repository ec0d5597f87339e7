// Package scope runs any method on some of a graph's connected components.
package scope

import (
	"context"
	"errors"
	"fmt"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// Scope says where a method runs, and which of its communities are kept. The zero value changes nothing.
type Scope struct {
	Largest bool // only on the largest of the components in range
	Each    bool // on each component as a graph of its own, and not on all as one
	// Components of fewer or more nodes are left out. A Most of 0 is no limit.
	Fewest, Most int
	MinSize      int // the nodes of smaller communities get none
}

// Scoped is a method within a Scope.
type Scoped struct {
	method.Method
	Scope
}

// Apply returns m within the scope.
func (s Scope) Apply(m method.Method) method.Method {
	if s == (Scope{}) {
		return m
	}
	return &Scoped{m, s}
}

// Unwrap is the method itself, which holds the options.
func (s *Scoped) Unwrap() method.Method { return s.Method }

// Run leaves the nodes outside the scope Unassigned.
func (s *Scoped) Run(ctx context.Context, in method.Input) (result *method.Result, err error) {
	if s.Fewest < 0 || s.MinSize < 0 || s.Most < 0 || s.Most > 0 && s.Most < s.Fewest {
		return nil, errors.New("the sizes of a scope must be 0 or more, and the least no more than the most")
	}
	if (s.Scope == Scope{MinSize: s.MinSize}) {
		result, err = s.Method.Run(ctx, in)
	} else {
		result, err = s.runOnPieces(ctx, in)
	}
	if err != nil {
		return nil, err
	}
	s.tidy(result)
	return result, nil
}

// choose numbers the pieces to run on, and leaves all other nodes Unassigned.
func (s *Scoped) choose(ctx context.Context, in method.Input) (graph.Partition, error) {
	components, err := in.Graph.Components(ctx, nil)
	if err != nil {
		return nil, err
	}
	components = components.BySize()
	sizes, next := components.Sizes(), int32(0)
	pieceOf := make([]int32, len(sizes))
	for c, size := range sizes {
		if int(size) < max(s.Fewest, s.MinSize) || s.Most > 0 && int(size) > s.Most || s.Largest && next > 0 {
			pieceOf[c] = graph.Unassigned
		} else if next++; s.Each && !s.namesCommunities(in) {
			pieceOf[c] = next - 1
		}
	}
	if next == 0 && len(sizes) > 0 {
		return nil, fmt.Errorf("no component is in scope; their sizes run from %d to %d", sizes[len(sizes)-1], sizes[0])
	}
	for u, c := range components {
		components[u] = pieceOf[c]
	}
	return components, nil
}

// namesCommunities reports whether the communities are given, by labels or by a model that was fitted to these. They then hold across components.
func (s *Scoped) namesCommunities(in method.Input) bool {
	_, learnsFromOthers := s.Method.(method.Trainer)
	return in.Labels != nil || in.Model != nil && !learnsFromOthers
}

func (s *Scoped) runOnPieces(ctx context.Context, in method.Input) (*method.Result, error) {
	in, remarks, err := in.Derive(ctx)
	if err != nil {
		return nil, err
	}
	pieceOf, err := s.choose(ctx, in)
	if err != nil {
		return nil, err
	}
	pieces, place := pieceOf.Cover(), work.Filled(len(pieceOf), graph.Unassigned)
	for piece := range int32(pieces.Len()) {
		for at, u := range pieces.Of(piece) {
			place[u] = int32(at)
		}
	}
	const large = 20_000
	results, withIDs := make([]*method.Result, pieces.Len()), in.Features != nil || s.Spec().Takes(method.Saved)
	err = work.Uneven(ctx, len(results), func(piece int) bool { return len(pieces.Of(int32(piece))) >= large }, func(ctx context.Context, piece int) (err error) {
		results[piece], err = s.Method.Run(ctx, within(in, pieces.Of(int32(piece)), place, withIDs))
		return err
	})
	if err != nil {
		return nil, err
	}
	all := join(pieces, results)
	if all.Add(remarks); in.Derived {
		all.Graph = in.Graph
	}
	return all, nil
}

// within is the input as it concerns some whole components.
func within(in method.Input, nodes, place []int32, withIDs bool) method.Input {
	own := in
	placeOf := func(u int32) int32 { return place[u] }
	own.Graph, own.Views, own.K = in.Graph.Induced(nodes, placeOf), nil, min(in.K, len(nodes))
	if withIDs && in.Graph.IDs != nil {
		own.Graph.IDs = in.Graph.IDs.Pick(nodes)
	}
	for _, view := range in.Views {
		own.Views = append(own.Views, view.Induced(nodes, placeOf))
	}
	if in.Initial != nil {
		own.Initial = make(graph.Partition, len(nodes))
		numbers := map[int32]int32{graph.Unassigned: graph.Unassigned}
		for at, u := range nodes {
			if _, seen := numbers[in.Initial[u]]; !seen {
				numbers[in.Initial[u]] = int32(len(numbers) - 1)
			}
			own.Initial[at] = numbers[in.Initial[u]]
		}
	}
	if in.Labels != nil {
		own.Labels = in.Labels.Renumbered(place)
	}
	return own
}

// tidy drops the small communities, and numbers the rest by size unless they have names.
func (s *Scoped) tidy(r *method.Result) {
	if r.Names != nil {
		sizes := r.Partition.Sizes()
		for u, c := range r.Partition {
			if c != graph.Unassigned && int(sizes[c]) < s.MinSize {
				r.Partition[u] = graph.Unassigned
			}
		}
		return
	}
	cover := r.Communities().BySize(s.MinSize)
	if r.Partition, _ = cover.Partition(); r.Cover != nil {
		r.Cover = cover
	}
}
