// Package radix sorts and groups by counting, in linear time. Both are stable.
package radix

import (
	"iter"
	"math/bits"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Sort orders keys, and moves items with them unless items is nil.
func Sort(keys []uint64, items []int32) {
	if len(keys) <= 48 {
		insertionSort(keys, items)
		return
	}
	var varying uint64
	for _, key := range keys {
		varying |= key ^ keys[0]
	}
	if varying == 0 {
		return
	}
	width := min(11, bits.Len(uint(len(keys))))
	mask := uint64(1)<<width - 1
	from, to := keys, work.Large[uint64](len(keys))
	fromItems, toItems := items, work.Large[int32](len(items))
	next := make([]int, mask+1)
	for varying != 0 {
		shift := bits.TrailingZeros64(varying)
		varying &^= mask << shift
		clear(next)
		for _, key := range from {
			next[key>>shift&mask]++
		}
		total := 0
		for digit, count := range next {
			next[digit], total = total, total+count
		}
		for i, key := range from {
			at := &next[key>>shift&mask]
			to[*at] = key
			if items != nil {
				toItems[*at] = fromItems[i]
			}
			*at++
		}
		from, to, fromItems, toItems = to, from, toItems, fromItems
	}
	if &from[0] != &keys[0] {
		copy(keys, from)
		copy(items, fromItems)
	}
}

func insertionSort(keys []uint64, items []int32) {
	for i := 1; i < len(keys); i++ {
		for j := i; j > 0 && keys[j] < keys[j-1]; j-- {
			keys[j], keys[j-1] = keys[j-1], keys[j]
			if items != nil {
				items[j], items[j-1] = items[j-1], items[j]
			}
		}
	}
}

// Runs yields the bounds of each run of equal keys. The loop may overwrite the run it is given.
func Runs(keys []uint64) iter.Seq2[int, int] {
	return func(yield func(lo, hi int) bool) {
		for lo, hi := 0, 0; lo < len(keys); lo = hi {
			for hi = lo + 1; hi < len(keys) && keys[hi] == keys[lo]; hi++ {
			}
			if !yield(lo, hi) {
				return
			}
		}
	}
}

// Groups lists positions by the key found there.
type Groups struct {
	Start []int32 // group k is Items[Start[k]:Start[k+1]]
	Items []int32
}

// Group collects the positions of each key in 0..n-1. Negative keys are left out.
func Group(keys []int32, n int) Groups {
	start := work.Large[int32](n + 2)
	for _, key := range keys {
		if key >= 0 {
			start[key+2]++
		}
	}
	for k := 2; k < len(start); k++ {
		start[k] += start[k-1]
	}
	items := work.Large[int32](int(start[n+1]))
	for i, key := range keys {
		if key >= 0 {
			items[start[key+1]] = int32(i)
			start[key+1]++
		}
	}
	return Groups{start[:n+1], items}
}

// Len is the number of groups.
func (g Groups) Len() int { return len(g.Start) - 1 }

// Of returns group k, in increasing order.
func (g Groups) Of(k int) []int32 { return g.Items[g.Start[k]:g.Start[k+1]] }
