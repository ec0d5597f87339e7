package graph

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Edges is a list of edges between numbered nodes.
type Edges struct {
	Sources, Targets []int32
	Weights          []float64 // nil when every edge weighs 1
}

// ValidWeight reports whether w can be an edge's weight: finite, and 0 or more.
func ValidWeight(w float64) bool { return w >= 0 && w <= math.MaxFloat64 }

// Build makes a graph of n nodes from any number of edge lists. Repeated edges
// add up and edges of weight 0 are left out. The order of the edges changes nothing.
//
// Edges are first dealt into buckets of neighbouring nodes, and each bucket is
// then sorted within a core's cache; writing straight to the rows would miss
// the cache on every edge.
func Build(ctx context.Context, n int, directed bool, lists ...Edges) (*Graph, error) {
	b := builder{Graph: &Graph{Directed: directed, Offsets: work.Large[int64](n + 1)}, pieces: cut(lists)}
	b.shift = min(16, max(0, bits.Len(uint(n))-8))
	b.buckets = n>>b.shift + 1
	for _, step := range []func(context.Context) error{b.count, b.deal, b.sortRows, b.mergeRepeats} {
		if err := step(ctx); err != nil {
			return nil, err
		}
	}
	total := 0.0
	for _, w := range b.Weights {
		total += w
	}
	if total > math.MaxFloat64/4 {
		return nil, errors.New("the weights add up to more than a number can hold; scale them down")
	}
	return b.Graph, nil
}

type builder struct {
	*Graph
	pieces         []Edges
	shift, buckets int
	cursors        [][]int64 // where each piece writes in each bucket
	bucketStart    []int64
	rowInBucket    []uint16 // beside Targets until the rows are sorted
	repeats        atomic.Bool
}

func cut(lists []Edges) (pieces []Edges) {
	const size = 1 << 17
	for _, list := range lists {
		for lo := 0; lo < len(list.Sources); lo += size {
			hi := min(lo+size, len(list.Sources))
			piece := Edges{Sources: list.Sources[lo:hi], Targets: list.Targets[lo:hi]}
			if list.Weights != nil {
				piece.Weights = list.Weights[lo:hi]
			}
			pieces = append(pieces, piece)
		}
	}
	return pieces
}

func (e *Edges) weight(i int) float64 {
	if e.Weights == nil {
		return 1
	}
	return e.Weights[i]
}

func (b *builder) count(ctx context.Context) error {
	b.cursors = make([][]int64, len(b.pieces))
	var weighted, looped atomic.Bool
	jobs := make([]func() error, len(b.pieces))
	for p, piece := range b.pieces {
		jobs[p] = func() error {
			counts, n, shift, uneven := make([]int64, b.buckets), uint32(b.Len()), b.shift&31, false
			for i, u := range piece.Sources {
				v, w := piece.Targets[i], piece.weight(i)
				if uint32(u) >= n || uint32(v) >= n || !ValidWeight(w) {
					return fmt.Errorf("an edge of weight %v joins nodes %d and %d of %d; it needs two nodes and a finite weight, 0 or more", w, u, v, n)
				}
				if w > 0 {
					uneven = uneven || w != 1
					if counts[u>>shift]++; !b.Directed && u != v {
						counts[v>>shift]++
					} else if u == v {
						looped.Store(true)
					}
				}
			}
			if b.cursors[p] = counts; uneven {
				weighted.Store(true)
			}
			return nil
		}
	}
	if err := work.All(ctx, jobs...); err != nil {
		return err
	}
	b.loopless, b.bucketStart = !looped.Load(), make([]int64, b.buckets+1)
	total := int64(0)
	for bucket := range b.buckets {
		for _, cursor := range b.cursors {
			cursor[bucket], total = total, total+cursor[bucket]
		}
		b.bucketStart[bucket+1] = total
	}
	b.Targets, b.rowInBucket = work.Large[int32](int(total)), work.Large[uint16](int(total))
	if weighted.Load() {
		b.Weights = work.Large[float64](int(total))
	}
	return nil
}

func (b *builder) deal(ctx context.Context) error {
	targets, rows, weights, shift := b.Targets, b.rowInBucket, b.Weights, b.shift&31
	return work.Each(ctx, len(b.pieces), func(_, p int) {
		piece, cursor := b.pieces[p], b.cursors[p]
		put := func(u, v int32, w float64) {
			at := cursor[u>>shift]
			cursor[u>>shift]++
			if targets[at], rows[at] = v, uint16(u&(1<<shift-1)); weights != nil {
				weights[at] = w
			}
		}
		for i, u := range piece.Sources {
			if v, w := piece.Targets[i], piece.weight(i); w > 0 {
				if put(u, v, w); !b.Directed && u != v {
					put(v, u, w)
				}
			}
		}
	})
}

type arc struct {
	target int32
	weight float64
}

type sortScratch struct {
	targets []int32
	weights []float64
	next    []int64
	arcs    []arc
}

func (b *builder) sortRows(ctx context.Context) error {
	b.Offsets[b.Len()] = int64(len(b.Targets))
	scratch := work.NewPerWorker[sortScratch](ctx, nil)
	return work.Each(ctx, b.buckets, func(worker, bucket int) {
		s, lo, hi := scratch.Get(worker), b.bucketStart[bucket], b.bucketStart[bucket+1]
		first := bucket << b.shift
		offsets := b.Offsets[first:min(first+1<<b.shift, b.Len())]
		s.next = append(s.next[:0], make([]int64, len(offsets))...)
		for _, row := range b.rowInBucket[lo:hi] {
			s.next[row]++
		}
		at := lo
		for row, count := range s.next {
			offsets[row], s.next[row], at = at, at, at+count
		}
		if s.targets = append(s.targets[:0], b.Targets[lo:hi]...); b.Weights != nil {
			s.weights = append(s.weights[:0], b.Weights[lo:hi]...)
		}
		for i, row := range b.rowInBucket[lo:hi] {
			if b.Targets[s.next[row]] = s.targets[i]; b.Weights != nil {
				b.Weights[s.next[row]] = s.weights[i]
			}
			s.next[row]++
		}
		for row, start := range offsets {
			b.sortRow(start, s.next[row], s)
		}
	})
}

func (b *builder) sortRow(lo, hi int64, s *sortScratch) {
	row := b.Targets[lo:hi]
	if increasing(row) {
		return
	}
	if b.Weights == nil {
		slices.Sort(row)
	} else {
		s.arcs = s.arcs[:0]
		for i, target := range row {
			s.arcs = append(s.arcs, arc{target, b.Weights[lo+int64(i)]})
		}
		// By weight too: the sum of a repeated edge must not depend on the order of the rows.
		slices.SortFunc(s.arcs, func(x, y arc) int {
			if x.target != y.target {
				return int(x.target - y.target)
			}
			return cmp.Compare(x.weight, y.weight)
		})
		for i, a := range s.arcs {
			row[i], b.Weights[lo+int64(i)] = a.target, a.weight
		}
	}
	if !b.repeats.Load() && !increasing(row) {
		b.repeats.Store(true)
	}
}

func increasing(row []int32) bool {
	for i := 1; i < len(row); i++ {
		if row[i] <= row[i-1] {
			return false
		}
	}
	return true
}

func (b *builder) mergeRepeats(context.Context) error {
	if !b.repeats.Load() {
		return nil
	}
	if b.Weights == nil {
		b.Weights = work.Filled(len(b.Targets), 1.0)
	}
	kept := int64(0)
	for u := range b.Len() {
		lo, hi := b.Offsets[u], b.Offsets[u+1]
		b.Offsets[u] = kept
		for at := lo; at < hi; at++ {
			if at > lo && b.Targets[at] == b.Targets[kept-1] {
				b.Weights[kept-1] += b.Weights[at]
			} else {
				b.Targets[kept], b.Weights[kept] = b.Targets[at], b.Weights[at]
				kept++
			}
		}
	}
	b.Offsets[b.Len()], b.Targets, b.Weights = kept, b.Targets[:kept], b.Weights[:kept]
	return nil
}
