package graph

import (
	"context"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Sets is a union-find structure that many goroutines may use at once. The root
// of a set is always its lowest node, so the order of the unions leaves no trace.
type Sets []int32

// NewSets puts each of n nodes in a set of its own.
func NewSets(n int) Sets { return work.Sequence(n) }

// Root returns the lowest node of u's set.
func (s Sets) Root(u int32) int32 {
	for {
		parent := atomic.LoadInt32(&s[u])
		above := atomic.LoadInt32(&s[parent])
		if parent == above {
			return parent
		}
		atomic.CompareAndSwapInt32(&s[u], parent, above)
		u = above
	}
}

// Join merges the sets of u and v, and reports whether they were apart.
func (s Sets) Join(u, v int32) bool {
	for {
		if u, v = s.Root(u), s.Root(v); u == v {
			return false
		}
		if low, high := min(u, v), max(u, v); atomic.CompareAndSwapInt32(&s[high], high, low) {
			return true
		}
	}
}

// Partition numbers the sets in the order of their lowest nodes. No Join may be running.
func (s Sets) Partition() Partition {
	p, next := Partition(work.Large[int32](len(s))), int32(0)
	for u, parent := range s {
		if int(parent) == u {
			p[u] = next
			next++
		} else {
			p[u] = p[parent]
		}
	}
	return p
}

// Components finds the connected components of g, ignoring direction. Given a
// partition, it finds the connected pieces of that partition's communities.
//
// After Sutton, Ben-Nun and Barak (2018): two edges of each node join most of a
// community, and the nodes of that main piece can then skip the rest of theirs,
// since any edge that leaves the piece is seen from its other end.
func (g *Graph) Components(ctx context.Context, within Partition) (Partition, error) {
	sets := NewSets(g.Len())
	joinSome := func(skip func(u int32) bool, most int) error {
		return work.Ranges(ctx, g.Len(), 4096, func(_, lo, hi int) {
			for u := int32(lo); u < int32(hi); u++ {
				if skip(u) {
					continue
				}
				left := most
				for _, v := range g.Neighbours(u) {
					if within == nil || within[u] == within[v] {
						if sets.Join(u, v); left == 1 {
							break
						}
						left--
					}
				}
			}
		})
	}
	none := func(int32) bool { return false }
	if g.Directed || len(g.Targets) < 6*g.Len() {
		err := joinSome(none, -1)
		return sets.Partition(), err
	}
	if err := joinSome(none, 2); err != nil {
		return nil, err
	}
	err := joinSome(inMainPiece(sets.Partition(), within), -1)
	return sets.Partition(), err
}

// inMainPiece chooses one piece of each community: the one with most of its nodes, if there is one.
func inMainPiece(pieces, within Partition) func(u int32) bool {
	type vote struct{ piece, lead int32 }
	votes := make([]vote, within.Count()+1)
	of := func(u int32) *vote {
		if within == nil {
			return &votes[0]
		}
		return &votes[within[u]+1]
	}
	for u, piece := range pieces {
		if v := of(int32(u)); v.lead == 0 || v.piece == piece {
			v.piece, v.lead = piece, v.lead+1
		} else {
			v.lead--
		}
	}
	return func(u int32) bool { return of(u).piece == pieces[u] }
}
