package plots

import (
	"cmp"
	"context"
	"math/bits"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	mostListed = 60 // communities in the table and on the map; at most 64, as each takes a bit of a word
	mostBest   = 3  // best-connected members named for each
)

// tally is how one community is tied.
type tally struct {
	inside, leaving float64
	overlapping     int
	best            []member
	towards         [mostListed]float64 // an edge counts for the largest community of each end that the other end is not in
}

type member struct {
	node   int32
	inside float64
}

// consider keeps m if it is among the best connected. Of equals, the earlier stays.
func (t *tally) consider(m member) {
	if m.inside > 0 && (len(t.best) < mostBest || m.inside > t.best[mostBest-1].inside) {
		t.best = append(t.best, m)
		slices.SortStableFunc(t.best, func(a, b member) int { return cmp.Compare(b.inside, a.inside) })
		t.best = t.best[:min(len(t.best), mostBest)]
	}
}

func (t *tally) add(part *tally) {
	t.inside += part.inside
	t.leaving += part.leaving
	t.overlapping += part.overlapping
	for _, m := range part.best {
		t.consider(m)
	}
	for k, weight := range part.towards {
		t.towards[k] += weight
	}
}

// survey tallies the largest communities in one pass over the edges, however they overlap.
func (s *scene) survey(ctx context.Context) ([]tally, error) {
	listed, in := min(s.cover.Len(), mostListed), work.Large[uint64](s.g.Len())
	for k := range int32(listed) {
		for _, u := range s.cover.Of(k) {
			in[u] |= 1 << k
		}
	}
	parts, err := work.Gather(ctx, s.g.Len(), max(1024, s.g.Len()/64), func(_, lo, hi int) []tally {
		part := make([]tally, listed)
		for u := int32(lo); u < int32(hi); u++ {
			if in[u] != 0 {
				tallyNode(part, s.g, in, u, len(s.byNode.Of(u)) > 1)
			}
		}
		return part
	})
	if err != nil {
		return nil, err
	}
	tallies := make([]tally, listed)
	for _, part := range parts {
		for k := range part {
			tallies[k].add(&part[k])
		}
	}
	return tallies, nil
}

// tallyNode adds the edges of u, where bit k of in[v] says that v is in community k.
func tallyNode(tallies []tally, g *graph.Graph, in []uint64, u int32, overlaps bool) {
	for own := in[u]; own != 0; own &= own - 1 {
		k := bits.TrailingZeros64(own)
		t, inside := &tallies[k], 0.0
		for i, v := range g.Neighbours(u) {
			weight := g.Weight(u, i)
			if in[v]>>k&1 == 0 {
				t.leaving += weight
				if theirs := in[v] &^ in[u]; theirs != 0 && bits.TrailingZeros64(in[u]&^in[v]) == k {
					t.towards[bits.TrailingZeros64(theirs)] += weight
				}
			} else if v == u {
				t.inside += weight
			} else {
				inside += weight
			}
		}
		t.inside += inside / 2 // the other end adds the other half
		t.consider(member{u, inside})
		if overlaps {
			t.overlapping++
		}
	}
}
