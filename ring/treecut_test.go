package ring

import (
	"math"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/link"
)

func worthOfKeeping(n int, links []link.Link, cost float64, keep func(i int) bool) (worth float64) {
	sets := graph.NewSets(n)
	for i, l := range links {
		if keep(i) {
			sets.Join(l.A, l.B)
			worth += capped(l) - cost
		}
	}
	for _, size := range sets.Partition().Sizes() {
		if size > 1 {
			worth -= groupCost
		}
	}
	return worth
}

func TestTheCutIsTheBestOfAllAndLowerCostsOnlyMerge(t *testing.T) {
	for seed := range 200 {
		r := testkit.Random(seed)
		n := 2 + r.IntN(9)
		links := make([]link.Link, n-1)
		for i := range links {
			links[i] = link.Link{A: r.Int32N(int32(i + 1)), B: int32(i + 1), Weight: float32(r.IntN(14))/2 + 2}
		}
		tree := rootTree(n, links)
		var finer []int32
		for _, round := range rounds {
			best, group := math.Inf(-1), tree.cut(round.cost)
			for subset := range 1 << len(links) {
				best = max(best, worthOfKeeping(n, links, round.cost, func(i int) bool { return subset>>i&1 == 1 }))
			}
			testkit.Near(t, "the cut", worthOfKeeping(n, links, round.cost, func(i int) bool { return group[links[i].A] == group[links[i].B] }), best)
			for u, top := range finer {
				if group[u] != group[top] {
					t.Fatalf("seed %d: cost %v splits a group", seed, round.cost)
				}
			}
			finer = group
		}
	}
}
