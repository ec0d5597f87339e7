package graph

import (
	"slices"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Cover is a set of communities that may overlap, and may leave nodes out.
// Treat every field as read-only.
type Cover struct {
	Nodes   int     // how many there are, in a community or not
	Start   []int32 // community c is Members[Start[c]:Start[c+1]], in increasing order
	Members []int32
	// Strengths is nil, or beside Members how strongly each belongs. ByNode and BySize keep it.
	Strengths []float32
}

// NewCover puts nodes[i] in communities[i], one of count. Repeats count once, and a negative community not at all.
func NewCover(n, count int, nodes, communities []int32) *Cover {
	grouped := radix.Group(communities, count)
	c := &Cover{Nodes: n, Start: make([]int32, count+1), Members: grouped.Items[:0]}
	for k := range count {
		members := grouped.Of(k)
		for i, at := range members {
			members[i] = nodes[at]
		}
		slices.Sort(members)
		c.Members = append(c.Members, slices.Compact(members)...)
		c.Start[k+1] = int32(len(c.Members))
	}
	return c
}

// Cover lists the communities of p under the same numbers.
func (p Partition) Cover() *Cover {
	grouped := radix.Group(p, p.Count())
	return &Cover{Nodes: len(p), Start: grouped.Start, Members: grouped.Items}
}

// Len is the number of communities.
func (c *Cover) Len() int { return len(c.Start) - 1 }

// Of returns the members of community k.
func (c *Cover) Of(k int32) []int32 { return c.Members[c.Start[k]:c.Start[k+1]] }

// ByNode is the cover turned round: its Of(u) lists the communities of node u.
func (c *Cover) ByNode() *Cover {
	communities := work.Large[int32](len(c.Members))
	for k := range int32(c.Len()) {
		for at := c.Start[k]; at < c.Start[k+1]; at++ {
			communities[at] = k
		}
	}
	grouped := radix.Group(c.Members, c.Nodes)
	turned := &Cover{Nodes: c.Len(), Start: grouped.Start, Members: grouped.Items}
	for i, at := range grouped.Items {
		if turned.Members[i] = communities[at]; c.Strengths != nil {
			turned.Strengths = append(turned.Strengths, c.Strengths[at])
		}
	}
	return turned
}

// Partition puts each node in the first of its communities. It also counts the nodes that have more than one.
func (c *Cover) Partition() (p Partition, overlapping int) {
	p, again := work.Filled(c.Nodes, Unassigned), make([]bool, c.Nodes)
	for k := range int32(c.Len()) {
		for _, u := range c.Of(k) {
			if p[u] == Unassigned {
				p[u] = k
			} else if !again[u] {
				again[u] = true
				overlapping++
			}
		}
	}
	return p, overlapping
}

// BySize returns the distinct communities of at least the given size, the largest first.
func (c *Cover) BySize(least int) *Cover {
	order := slices.DeleteFunc(work.Sequence(c.Len()), func(k int32) bool { return len(c.Of(k)) < max(1, least) })
	slices.SortFunc(order, func(a, b int32) int {
		if longer := len(c.Of(b)) - len(c.Of(a)); longer != 0 {
			return longer
		}
		return slices.Compare(c.Of(a), c.Of(b))
	})
	sorted := &Cover{Nodes: c.Nodes, Start: []int32{0}}
	for _, k := range slices.CompactFunc(order, func(a, b int32) bool { return slices.Equal(c.Of(a), c.Of(b)) }) {
		if sorted.Members = append(sorted.Members, c.Of(k)...); c.Strengths != nil {
			sorted.Strengths = append(sorted.Strengths, c.Strengths[c.Start[k]:c.Start[k+1]]...)
		}
		sorted.Start = append(sorted.Start, int32(len(sorted.Members)))
	}
	return sorted
}

// Renumbered is the cover over n other nodes, among which node u is number[u], or is Unassigned if they lack it.
func (c *Cover) Renumbered(n int, number []int32) *Cover {
	nodes, communities := make([]int32, 0, len(c.Members)), make([]int32, 0, len(c.Members))
	for k := range int32(c.Len()) {
		for _, u := range c.Of(k) {
			if number[u] != Unassigned {
				nodes, communities = append(nodes, number[u]), append(communities, k)
			}
		}
	}
	return NewCover(n, c.Len(), nodes, communities)
}

// CoverOf joins lists of members, each in increasing order, of n nodes.
func CoverOf(n int, lists [][]int32) *Cover {
	c := &Cover{Nodes: n, Start: make([]int32, 1, len(lists)+1), Members: work.Join(lists)}
	for k, members := range lists {
		c.Start = append(c.Start, c.Start[k]+int32(len(members)))
	}
	return c
}

// Lists is the opposite of CoverOf. The lists are not copies.
func (c *Cover) Lists() [][]int32 {
	lists := make([][]int32, c.Len())
	for k := range lists {
		lists[k] = slices.Clip(c.Of(int32(k)))
	}
	return lists
}
