package recipe

import (
	"math"
	"slices"
)

const (
	groupCost    = 1.5
	mostSurprise = 8 // that one link counts for
	parSurprise  = 4 // a ring whose links average this scores 0
)

type ring struct {
	members  []int32
	sum      float64 // of the capped surprises of its tree's links
	score    float64
	absorbed bool
}

// findRings cuts the forest at falling costs. A looser group replaces the rings that it
// holds only if it is at most twice the largest, so that weak links weld no blob.
func findRings(accounts int, links []link) (rings []*ring) {
	ringOf := make([]*ring, accounts)
	for _, cost := range []float64{6, 5, 4, 3} {
		for _, group := range cut(spanningForest(accounts, links, cost-groupCost), cost) {
			size, largest := len(group.members), 0
			if size < 3 {
				continue
			}
			group.score = (group.sum/float64(size-1) - parSurprise) * math.Log(float64(size))
			for _, a := range group.members {
				if held := ringOf[a]; held != nil {
					largest, group.score = max(largest, len(held.members)), max(group.score, held.score)
				}
			}
			if largest > 0 && size > 2*largest {
				continue
			}
			for _, a := range group.members {
				if held := ringOf[a]; held != nil {
					held.absorbed = true
				}
				ringOf[a] = group
			}
			rings = append(rings, group)
		}
	}
	return slices.DeleteFunc(rings, func(r *ring) bool { return r.absorbed })
}

// branch leads to a neighbour in the forest.
type branch struct {
	to int32
	w  float64 // capped
}

// spanningForest is Kruskal's, over the links above a floor. They come strongest first.
func spanningForest(accounts int, links []link, floor float64) [][]branch {
	forest, leader := make([][]branch, accounts), make([]int32, accounts)
	for a := range leader {
		leader[a] = int32(a)
	}
	find := func(a int32) int32 {
		for leader[a] != a {
			leader[a] = leader[leader[a]]
			a = leader[a]
		}
		return a
	}
	for _, l := range links {
		if l.w <= floor {
			break
		}
		if x, y, w := find(l.a), find(l.b), min(l.w, mostSurprise); x != y {
			leader[x] = y
			forest[l.a], forest[l.b] = append(forest[l.a], branch{l.b, w}), append(forest[l.b], branch{l.a, w})
		}
	}
	return forest
}

// cut finds the groups with the greatest sum of w - cost over kept links, less groupCost a group.
func cut(forest [][]branch, cost float64) (groups []*ring) {
	const root = -1
	var order []int32 // parents before children
	up, seen := make([]branch, len(forest)), make([]bool, len(forest))
	for a := range forest {
		if seen[a] || forest[a] == nil {
			continue
		}
		seen[a], up[a].to, order = true, root, append(order, int32(a))
		for i := len(order) - 1; i < len(order); i++ {
			for _, b := range forest[order[i]] {
				if !seen[b.to] {
					seen[b.to], up[b.to], order = true, branch{order[i], b.w}, append(order, b.to)
				}
			}
		}
	}
	// in and out are the best sums below a node, when it is in a group and when it is not.
	in, out := make([]float64, len(forest)), make([]float64, len(forest))
	apart := func(u int32) float64 { return max(out[u], in[u]-groupCost) }
	joined := func(u int32) float64 { return in[u] + up[u].w - cost }
	for _, u := range slices.Backward(order) {
		if v := up[u].to; v != root {
			out[v] += apart(u)
			in[v] += max(apart(u), joined(u))
		}
	}
	groupOf := make([]*ring, len(forest))
	for _, u := range order {
		if v := up[u].to; v != root && groupOf[v] != nil && joined(u) > apart(u) {
			groupOf[u] = groupOf[v]
			groupOf[u].members, groupOf[u].sum = append(groupOf[u].members, u), groupOf[u].sum+up[u].w
		} else if in[u]-groupCost > out[u] {
			groupOf[u] = &ring{members: []int32{u}}
			groups = append(groups, groupOf[u])
		}
	}
	return groups
}
