package graph

import (
	"slices"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Partition gives each node the number of its community, or Unassigned.
type Partition []int32

// Unassigned marks a node that a partition says nothing about.
const Unassigned int32 = -1

// Count is one more than the highest community number.
func (p Partition) Count() int {
	if len(p) == 0 {
		return 0
	}
	return int(slices.Max(p)) + 1
}

// Sizes counts the nodes of each community.
func (p Partition) Sizes() []int32 {
	sizes := make([]int32, p.Count())
	for _, c := range p {
		if c != Unassigned {
			sizes[c]++
		}
	}
	return sizes
}

// Groups lists the nodes of each community, in increasing order.
func (p Partition) Groups() [][]int32 {
	grouped := radix.Group(p, p.Count())
	groups := make([][]int32, grouped.Len())
	for c := range groups {
		groups[c] = slices.Clip(grouped.Of(c))
	}
	return groups
}

// Compact returns p numbered from 0 without gaps, in the order of each
// community's first node. Each unassigned node becomes a community of its own.
func (p Partition) Compact() Partition {
	compact, number := Partition(work.Large[int32](len(p))), work.Filled(p.Count(), Unassigned)
	next := int32(0)
	for u, c := range p {
		if c != Unassigned && number[c] != Unassigned {
			compact[u] = number[c]
			continue
		}
		if compact[u] = next; c != Unassigned {
			number[c] = next
		}
		next++
	}
	return compact
}

// BySize is Compact with the largest community first.
func (p Partition) BySize() Partition {
	p = p.Compact()
	sizes := p.Sizes()
	keys, order := make([]uint64, len(sizes)), work.Sequence(len(sizes))
	for c, size := range sizes {
		keys[c] = uint64(len(p) - int(size))
	}
	radix.Sort(keys, order)
	number := sizes
	for place, c := range order {
		number[c] = int32(place)
	}
	for u, c := range p {
		p[u] = number[c]
	}
	return p
}

// Prune unassigns, in place, the nodes of communities with fewer than least
// nodes, and closes the gaps in the numbering.
func (p Partition) Prune(least int) Partition {
	number, count := p.Sizes(), int32(0)
	for c, size := range number {
		if number[c] = Unassigned; int(size) >= least {
			number[c] = count
			count++
		}
	}
	for u, c := range p {
		if c != Unassigned {
			p[u] = number[c]
		}
	}
	return p
}

// Complete gives, in place, every unassigned node a community, and returns p BySize. They start new
// ones until there are k, and the rest, which it counts, join the largest. If k is 0, each is alone.
func (p Partition) Complete(k int) (_ Partition, joined int) {
	if k > 0 {
		sizes := p.Prune(1).Sizes()
		for u, c := range p {
			if c == Unassigned && len(sizes) < k {
				p[u], sizes = int32(len(sizes)), append(sizes, 1)
			}
		}
		largest := int32(slices.Index(sizes, slices.Max(sizes)))
		for u, c := range p {
			if c == Unassigned {
				p[u], joined = largest, joined+1
			}
		}
	}
	return p.BySize(), joined
}
