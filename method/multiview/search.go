package multiview

import (
	"context"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/spectral"
)

// search looks for the λ at which U has k components that count.
type search struct {
	*learner
	k         int
	onlyLarge bool // a small component that breaks off does not count
	seed      uint64
	start     *graph.Graph
	nodes     []int32         // those that have not been set aside
	place     []int32         // of each node among them
	aside     graph.Partition // the small component that each other node was in
	pieces    int32           // how many those are
	f         *linalg.Dense
}

// run gives a partition in which the nodes that nothing ties to any of the k are Unassigned.
func (s *search) run(ctx context.Context, rounds int, remarks *method.Remarks) (graph.Partition, error) {
	n, k := s.start.Len(), s.k
	s.nodes, s.place, s.aside = work.Sequence(n), work.Sequence(n), work.Filled(n, graph.Unassigned)
	var tooMany graph.Partition
	for round, lambda := 0, 0.5; round <= rounds && (round == 0 || 2*k <= len(s.nodes)); round++ { // a node keeps a neighbour, so it is never alone
		work.Report(ctx, "learning the graph", int64(round), 0)
		if round > 0 {
			s.step(ctx, s.f, s.place, lambda)
		}
		u, err := s.graph(ctx)
		if err != nil {
			return nil, err
		}
		pieces, err := s.among(u).Components(ctx, nil)
		if err != nil {
			return nil, err
		}
		pieces = pieces.BySize()
		count := s.counted(pieces.Sizes(), round == 0)
		if count == k || round == 0 && count > k {
			remarks.Add(method.Remarks{Figures: map[string]any{"rounds": round}})
			return s.finish(ctx, s.whole(pieces))
		} else if count > k {
			lambda, tooMany = lambda/2, s.whole(pieces)
			continue
		}
		s.setAside(pieces, count)
		problem := spectral.Laplacian(linalg.Adjacency(s.among(u)))
		problem.Count, problem.Tolerance, problem.Start, problem.Seed = k, spectral.Tolerance, s.f, s.seed
		pairs, err := problem.Solve(ctx)
		if err != nil {
			return nil, err
		}
		s.f, lambda = pairs.Vectors, 2*lambda
	}
	const missed = "the learned graph never had exactly %d components, so "
	if tooMany != nil {
		remarks.Warnings = append(remarks.Warnings, fmt.Sprintf(missed+"some were merged", k))
		return s.finish(ctx, tooMany)
	}
	remarks.Warnings = append(remarks.Warnings, fmt.Sprintf(missed+"its eigenvectors were clustered by k-means", k))
	clusters, err := nearest.KMeans{K: k, Seed: s.seed}.Run(ctx, s.f)
	if err != nil {
		return nil, err
	}
	return s.finish(ctx, s.whole(clusters.Partition))
}

// counted is how many components, the largest first, count towards k. Nodes with no neighbour never do, nor small components of a start that has too many.
func (s *search) counted(sizes []int32, atStart bool) (count int) {
	for held := 0; count < len(sizes); count++ {
		size, large := int(sizes[count]), spectral.IsLarge(int(sizes[count]), s.start.Len(), s.k)
		if held >= s.k && !large && (s.onlyLarge || atStart && (size == 1 || len(sizes) > s.k)) {
			break
		}
		held += size
	}
	return count
}

func (s *search) among(u *graph.Graph) *graph.Graph {
	if len(s.nodes) == u.Len() {
		return u
	}
	return u.Induced(s.nodes, func(v int32) int32 { return s.place[v] })
}

// setAside keeps only the nodes of the first pieces.
func (s *search) setAside(pieces graph.Partition, count int) {
	var kept []int32
	for at, u := range s.nodes {
		if int(pieces[at]) < count {
			s.place[u], s.nodes[len(kept)], kept = int32(len(kept)), u, append(kept, int32(at))
		} else {
			s.place[u], s.aside[u] = graph.Unassigned, s.pieces+pieces[at]-int32(count)
		}
	}
	if s.nodes, s.pieces = s.nodes[:len(kept)], s.pieces+int32(pieces.Count()-count); s.f != nil && len(kept) < s.f.Rows {
		s.f = s.f.Pick(kept)
	}
}

// whole adds the pieces that were set aside to those of the other nodes.
func (s *search) whole(pieces graph.Partition) graph.Partition {
	p := slices.Clone(s.aside)
	for at, u := range s.nodes {
		p[u] = s.pieces + pieces[at]
	}
	return p
}

// finish keeps the k largest pieces. Each other joins the one that the first U ties it to most, directly or by way of others, if any.
func (s *search) finish(ctx context.Context, pieces graph.Partition) (graph.Partition, error) {
	pieces = pieces.BySize()
	members, into, ties := pieces.Cover(), work.Filled(pieces.Count(), graph.Unassigned), make([]float64, s.k)
	queue, queued := work.Sequence(min(s.k, len(into))), make([]bool, len(into))
	for _, c := range queue {
		into[c], queued[c] = c, true
	}
	for next := 0; next < len(queue); next++ {
		c, best := queue[next], graph.Unassigned
		var tied []int32
		for _, u := range members.Of(c) {
			for i, v := range s.start.Neighbours(u) {
				if other := pieces[v]; !queued[other] {
					queued[other], queue = true, append(queue, other)
				} else if home := into[other]; home != graph.Unassigned && into[c] == graph.Unassigned {
					if ties[home], tied = ties[home]+s.start.Weight(u, i), append(tied, home); best == graph.Unassigned || ties[home] > ties[best] {
						best = home
					}
				}
			}
		}
		for _, home := range tied {
			into[c], ties[home] = best, 0
		}
	}
	for u, c := range pieces {
		pieces[u] = into[c]
	}
	return pieces, ctx.Err()
}
