package dense

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// CoreNumbers gives each node the largest k such that it lies in a subgraph
// whose every node has k neighbours or more. Direction, weights and self-loops
// are ignored.
//
// Paper: Batagelj and Zaversnik (2003), arXiv:cs/0310049.
// Cost: O(nodes + edges).
func CoreNumbers(ctx context.Context, g *graph.Graph) ([]int32, error) {
	g, err := g.Undirected(ctx)
	if err != nil {
		return nil, err
	}
	degree, highest := work.Large[int32](g.Len()), int32(0)
	for u := range int32(g.Len()) {
		if degree[u] = int32(len(g.Neighbours(u))); slices.Contains(g.Neighbours(u), u) {
			degree[u]--
		}
		highest = max(highest, degree[u])
	}
	buckets, place := radix.Group(degree, int(highest)+1), work.Large[int32](g.Len())
	order := buckets.Items
	for i, u := range order {
		place[u] = int32(i)
	}
	for i, u := range order {
		if i%checkEvery == 0 && ctx.Err() != nil {
			break
		}
		for _, v := range g.Neighbours(u) {
			if degree[v] > degree[u] {
				// v swaps to the front of its bucket, and that place joins the bucket below.
				front := &buckets.Start[degree[v]]
				w := order[*front]
				order[place[v]], order[*front] = w, v
				place[w], place[v] = place[v], *front
				*front++
				degree[v]--
			}
		}
	}
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	return degree, nil
}

// BipartiteCore finds the largest subgraph in which every account has at least
// a objects and every object at least b accounts. It returns the first row of
// each of its edges, in increasing order.
//
// Cost: O(nodes + edges), once the rows are sorted.
func BipartiteCore(ctx context.Context, accounts, objects []int32, a, b int) (rows []int32, err error) {
	if err := cmp.Or(inRange("a", a, 0, math.MaxInt32), inRange("b", b, 0, math.MaxInt32)); err != nil {
		return nil, err
	}
	g, first, err := bipartite(ctx, accounts, objects)
	if err != nil {
		return nil, err
	}
	spare := work.Large[int32](g.Len()) // edges that a node can lose; below 0 it is out
	var out []int32
	for u := range int32(g.Len()) {
		need := a
		if u >= first {
			need = b
		}
		if spare[u] = int32(len(g.Neighbours(u)) - need); spare[u] < 0 {
			out = append(out, u)
		}
	}
	for i := 0; i < len(out); i++ {
		if i%checkEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		for _, v := range g.Neighbours(out[i]) {
			if spare[v]--; spare[v] == -1 {
				out = append(out, v)
			}
		}
	}
	taken := work.Large[bool](int(g.Offsets[first]))
	for row, u := range accounts {
		if row%checkEvery == 0 && ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if v := first + objects[row]; spare[u] >= 0 && spare[v] >= 0 {
			i, _ := slices.BinarySearch(g.Neighbours(u), v)
			if edge := &taken[g.Offsets[u]+int64(i)]; !*edge {
				*edge, rows = true, append(rows, int32(row))
			}
		}
	}
	return rows, nil
}
