// Package ids turns text ids into dense numbers and back. An id is kept exactly
// as read, and the numbering depends on the set of ids alone, never on the order
// in which they arrived.
package ids

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"slices"
	"strconv"

	"github.com/cespare/xxhash/v2"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// List is a numbered set of ids, stored end to end. The zero List is empty.
type List struct {
	Text []byte
	Ends []int64 // id i ends at Ends[i] and starts where id i-1 ends
}

// Len is the number of ids.
func (l *List) Len() int { return len(l.Ends) }

// Bytes returns id i without copying it.
func (l *List) Bytes(i int32) []byte {
	if i == 0 {
		return l.Text[:l.Ends[0]]
	}
	return l.Text[l.Ends[i-1]:l.Ends[i]]
}

// At returns id i.
func (l *List) At(i int32) string { return string(l.Bytes(i)) }

// Append gives id the next number.
func (l *List) Append(id []byte) {
	l.Text = append(l.Text, id...)
	l.Ends = append(l.Ends, int64(len(l.Text)))
}

// Pick returns the list of the given ids, in the order given.
func (l *List) Pick(numbers []int32) *List {
	picked := &List{Ends: work.Large[int64](len(numbers))}
	size := int64(0)
	for at, i := range numbers {
		size += int64(len(l.Bytes(i)))
		picked.Ends[at] = size
	}
	picked.Text = work.Large[byte](int(size))[:0]
	for _, i := range numbers {
		picked.Text = append(picked.Text, l.Bytes(i)...)
	}
	return picked
}

// Find returns the number of each wanted id, or -1, in one pass over the list.
func (l *List) Find(wanted ...string) []int32 {
	numbers := make(map[string]int32, len(wanted))
	for _, id := range wanted {
		numbers[id] = -1
	}
	for i := int32(0); len(wanted) > 0 && int(i) < l.Len(); i++ {
		if _, ok := numbers[string(l.Bytes(i))]; ok {
			numbers[l.At(i)] = i
		}
	}
	found := make([]int32, len(wanted))
	for at, id := range wanted {
		found[at] = numbers[id]
	}
	return found
}

// Match returns, for each id of other, its number in l, or None. Both lists must be in Natural order.
func (l *List) Match(other *List) []int32 {
	numbers := work.Filled(other.Len(), None)
	for i, j := int32(0), int32(0); int(i) < l.Len() && int(j) < other.Len(); {
		switch order := Compare(l.Bytes(i), other.Bytes(j)); {
		case order < 0:
			i++
		case order > 0:
			j++
		default:
			numbers[j], i, j = i, i+1, j+1
		}
	}
	return numbers
}

// Compare orders two ids naturally.
func Compare(a, b []byte) int {
	if order := cmp.Compare(naturalKey(a), naturalKey(b)); order != 0 {
		return order
	}
	return bytes.Compare(a, b)
}

func naturalKey(id []byte) uint64 {
	if n, ok := smallNumber(id); ok {
		return uint64(n)
	}
	return numberLimit + uint64(len(id))
}

// Order is a way to number ids.
type Order int

const (
	// Natural puts plain numbers below 10^8 first, by value, then the other
	// ids by length and text, so that n2 comes before n10.
	Natural Order = iota
	// Scrambled orders ids by a fixed hash. Ids often carry the outcome (fraud
	// arrives late, in a block), so no tie may be broken by their natural order.
	Scrambled
)

// Sort puts numbers, which name ids of the list, in the given order.
func (l *List) Sort(numbers []int32, order Order) {
	keys := work.Large[uint64](len(numbers))
	for at, i := range numbers {
		id := l.Bytes(i)
		if order == Scrambled {
			keys[at] = xxhash.Sum64(id) >> 31 // three counting passes; the text settles the few ties
		} else {
			keys[at] = naturalKey(id)
		}
	}
	l.sortByKeys(keys, numbers, 0)
}

// sortByKeys sorts by keys and then, within each tie, by the text from depth on.
func (l *List) sortByKeys(keys []uint64, numbers []int32, depth int) {
	const fewTies, deepest = 16, 256
	radix.Sort(keys, numbers)
	for lo, hi := range radix.Runs(keys) {
		tied := numbers[lo:hi]
		if len(tied) <= fewTies || depth >= deepest {
			slices.SortFunc(tied, func(a, b int32) int { return bytes.Compare(l.Bytes(a), l.Bytes(b)) })
			continue
		}
		for at, i := range tied {
			var word [8]byte
			id := l.Bytes(i)
			copy(word[:], id[min(depth, len(id)):])
			keys[lo+at] = binary.BigEndian.Uint64(word[:])
		}
		l.sortByKeys(keys[lo:hi], tied, depth+8)
	}
}

// Union lists the ids of both lists, which must be in Natural order, in that order.
func (l *List) Union(other *List) *List {
	if l.Len() == 0 {
		return other
	} else if !slices.Contains(l.Match(other), None) {
		return l
	}
	all, j := &List{}, int32(0)
	for i := range int32(l.Len()) {
		for ; int(j) < other.Len() && Compare(other.Bytes(j), l.Bytes(i)) <= 0; j++ {
			if !bytes.Equal(other.Bytes(j), l.Bytes(i)) {
				all.Append(other.Bytes(j))
			}
		}
		all.Append(l.Bytes(i))
	}
	for ; int(j) < other.Len(); j++ {
		all.Append(other.Bytes(j))
	}
	return all
}

// Numbers lists the ids 0 to n-1, which is their natural order.
func Numbers(n int) *List {
	l := &List{Ends: make([]int64, n)}
	for i := range l.Ends {
		l.Text = strconv.AppendInt(l.Text, int64(i), 10)
		l.Ends[i] = int64(len(l.Text))
	}
	return l
}
