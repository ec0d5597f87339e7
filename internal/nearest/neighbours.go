package nearest

import (
	"context"
	"hash/maphash"
	"math"
	"slices"
	"unsafe"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Neighbour is a point and its squared distance. Neighbours compare by distance, and then by number.
type Neighbour uint64

// None fills a list that has too few neighbours.
const None = Neighbour(0x7f800000_ffffffff)

func neighbour(point int32, squared float32) Neighbour {
	return Neighbour(math.Float32bits(squared))<<32 | Neighbour(uint32(point))
}

// Point is the neighbour's number.
func (n Neighbour) Point() int32 { return int32(n) }

// Squared is its squared distance.
func (n Neighbour) Squared() float32 { return math.Float32frombits(uint32(n >> 32)) }

// Lists holds the nearest others of each point.
type Lists struct {
	// Recall is the share of the true neighbours that were found, on a sample. It is 1 for an exact search.
	Recall float64
	First  []int32 // each point's first copy, which is usually itself
	k      int
	all    []Neighbour
}

func newLists(n, k int) *Lists { return &Lists{Recall: 1, k: k, all: work.Filled(n*k, None)} }

func (l *Lists) places(i int32) []Neighbour { return l.all[int(i)*l.k:][:l.k] }

// Of lists the neighbours of a point, the nearest first.
func (l *Lists) Of(i int32) []Neighbour {
	own := l.places(i)
	for len(own) > 0 && own[len(own)-1] == None {
		own = own[:len(own)-1]
	}
	return own
}

// Distinct is the number of different points.
func (l *Lists) Distinct() (count int) {
	for i, first := range l.First {
		if int(first) == i {
			count++
		}
	}
	return count
}

// MeanDistance is the mean over all the points' neighbours.
func (l *Lists) MeanDistance() float64 {
	sum, count := 0.0, 0
	for _, n := range l.all {
		if n != None {
			sum, count = sum+math.Sqrt(float64(n.Squared())), count+1
		}
	}
	return sum / float64(max(1, count))
}

// offer puts a neighbour in its place, if it has one, and returns the point's new bar.
func (l *Lists) offer(i int32, n Neighbour) float32 {
	own := l.places(i)
	if at := len(own) - 1; n < own[at] {
		for ; at > 0 && n < own[at-1]; at-- {
			own[at] = own[at-1]
		}
		own[at] = n
	}
	return own[len(own)-1].Squared() / 2
}

// ExactUpTo is the number of distinct points beyond which the search among dense ones is approximate, unless it is told not to be.
const ExactUpTo = 100_000

// Search finds the k nearest others of each point.
//
// Identical points count as one neighbour, for which the first stands; the later ones have that first as their nearest.
// Otherwise a row that is repeated k times would be cut off from all the rest.
func Search(ctx context.Context, points Points, k int, exact bool, seed uint64) (*Lists, error) {
	first, distinct, err := copies(ctx, points)
	if err != nil {
		return nil, err
	}
	k = max(1, min(k, len(distinct)))
	if err := work.Fits(48*float64(len(first))*float64(k), "listing the neighbours", "ask for fewer"); err != nil {
		return nil, err
	} else if len(distinct) < len(first) {
		points = points.Pick(distinct)
	}
	search := searchExactly
	if !exact && points.Dense != nil && len(distinct) > ExactUpTo {
		search = func(ctx context.Context, points Points, k int) (*Lists, error) {
			return searchCells(ctx, points, k, seed)
		}
	}
	found, err := search(ctx, points, k)
	if err != nil {
		return nil, err
	} else if len(distinct) < len(first) {
		found = found.renumbered(len(first), distinct)
		for i, original := range first {
			if own := found.places(int32(i)); int(original) != i {
				own[0] = neighbour(original, 0)
				copy(own[1:], found.places(original))
			}
		}
	}
	found.First = first
	return found, nil
}

func searchExactly(ctx context.Context, points Points, k int) (*Lists, error) {
	s := newSweep(ctx, points, float32(math.Inf(1)))
	lists := newLists(s.n, k)
	s.visit = func(_ int, i, j int32) {
		squared := points.Squared(i, j)
		if squared <= 2*s.bars[i] {
			s.bars[i] = lists.offer(i, neighbour(j, squared))
		}
		if squared <= 2*s.bars[j] {
			s.bars[j] = lists.offer(j, neighbour(i, squared))
		}
	}
	return lists, s.allPairs(ctx)
}

// renumbered is the lists among n points, of which point i of l is number[i].
func (l *Lists) renumbered(n int, number []int32) *Lists {
	other := newLists(n, l.k)
	other.Recall = l.Recall
	for i, own := range number {
		for at, found := range l.Of(int32(i)) {
			other.places(own)[at] = neighbour(number[found.Point()], found.Squared())
		}
		slices.Sort(other.places(own))
	}
	return other
}

// copies gives each point the first that is identical to it, and lists those firsts.
func copies(ctx context.Context, points Points) (first, distinct []int32, err error) {
	n, _ := points.Size()
	first = work.Sequence(n)
	hashes, order, seed := make([]uint64, n), work.Sequence(n), maphash.MakeSeed()
	err = work.Ranges(ctx, n, 4096, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			if hashes[i] = hashOf(seed, points.Stored(i)); points.Sparse != nil {
				index, _ := points.Sparse.Row(i)
				hashes[i] = 3*hashes[i] + hashOf(seed, index)
			}
		}
	})
	if err != nil {
		return nil, nil, err
	}
	radix.Sort(hashes, order)
	for at := 1; at < n; at++ {
		if i, before := order[at], order[at-1]; hashes[at] == hashes[at-1] && points.Squared(i, before) == 0 {
			first[i] = first[before]
		}
	}
	return first, slices.DeleteFunc(work.Sequence(n), func(i int32) bool { return first[i] != i }), nil
}

func hashOf[T int32 | float32](seed maphash.Seed, values []T) uint64 {
	return maphash.Bytes(seed, unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(values))), 4*len(values)))
}
