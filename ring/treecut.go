package ring

import (
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/link"
)

const (
	groupCost = 1.5
	// A looser group may replace the rings it holds only if they are this much of
	// it. So pieces of one ring join up, but weak links weld no bystanders on.
	joinShare = 0.8
)

// rounds cut the tree at ever lower costs per link. The last one finds rings of
// old accounts, whose links have no timing to show; it never alters a ring.
var rounds = []struct {
	cost  float64
	joins bool
}{{6, true}, {5, true}, {ordinary, false}}

// cutTree groups the accounts of one component by cutting its maximum spanning
// tree. Each account is given some member of its group, or graph.Unassigned.
func cutTree(c link.Component) graph.Partition {
	n := len(c.Accounts)
	t := rootTree(n, c.Forest())
	ring := slices.Repeat(graph.Partition{graph.Unassigned}, n)
	size, taken := make([]int32, n), make([]int32, n)
	for _, round := range rounds {
		// Lowering the cost only ever merges groups, so an earlier ring lies wholly in one.
		group := t.cut(round.cost)
		clear(size)
		clear(taken)
		for u, g := range group {
			if size[g]++; ring[u] != graph.Unassigned {
				taken[g]++
			}
		}
		for u, g := range group {
			if size[g] >= Smallest && (taken[g] == 0 || round.joins && float64(taken[g]) >= joinShare*float64(size[g])) {
				ring[u] = g
			}
		}
	}
	return ring
}

// tree is a spanning tree hung from node 0.
type tree struct {
	order  []int32 // parents before children
	parent []int32
	weight []float64 // of the link to the parent
}

func rootTree(n int, links []link.Link) tree {
	ends := make([]int32, 0, 2*len(links))
	for _, l := range links {
		ends = append(ends, l.A, l.B)
	}
	around := radix.Group(ends, n)
	t := tree{make([]int32, 1, n), make([]int32, n), make([]float64, n)}
	for next := 0; next < len(t.order); next++ {
		u := t.order[next]
		for _, end := range around.Of(int(u)) {
			if v := ends[end^1]; v != t.parent[u] {
				t.order, t.parent[v], t.weight[v] = append(t.order, v), u, capped(links[end/2])
			}
		}
	}
	return t
}

// cut keeps the links that maximise Σ (weight − cost), less groupCost for each
// group. It is exact, and names each node's group after its topmost node.
func (t tree) cut(cost float64) []int32 {
	n := len(t.order)
	// The best that a node's subtree can do with the node alone, and in a group already paid for.
	alone, grouped := make([]float64, n), make([]float64, n)
	apart := func(u int32) float64 { return max(alone[u], grouped[u]-groupCost) }
	attached := func(u int32) float64 { return grouped[u] + t.weight[u] - cost }
	for i := n - 1; i > 0; i-- {
		u := t.order[i]
		alone[t.parent[u]] += apart(u)
		grouped[t.parent[u]] += max(apart(u), attached(u))
	}
	group, inGroup := make([]int32, n), make([]bool, n)
	for i, u := range t.order {
		if p := t.parent[u]; i > 0 && inGroup[p] && attached(u) > apart(u) {
			group[u], inGroup[u] = group[p], true
		} else {
			group[u], inGroup[u] = u, grouped[u]-groupCost > alone[u]
		}
	}
	return group
}
