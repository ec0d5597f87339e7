package dense

import (
	"context"
	"maps"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

// plainCore drops the edges of nodes short of theirs until none is.
func plainCore(edges map[[2]int32]bool, a, b int) map[[2]int32]bool {
	edges = maps.Clone(edges)
	for before := -1; before != len(edges); {
		before = len(edges)
		left, right := map[int32]int{}, map[int32]int{}
		for e := range edges {
			left[e[0]]++
			right[e[1]]++
		}
		maps.DeleteFunc(edges, func(e [2]int32, _ bool) bool { return left[e[0]] < a || right[e[1]] < b })
	}
	return edges
}

func TestCoresAgreeWithTheDefinition(t *testing.T) {
	for seed := range 40 {
		r := testkit.Random(seed)
		from, to := drawColumn(r, 4*seed, 25), drawColumn(r, 4*seed, 25)
		a, b := r.IntN(5), r.IntN(5)
		rows, core := testkit.Must(BipartiteCore(t.Context(), from, to, a, b)), plainCore(edgeSet(from, to), a, b)
		wantSame(t, "edges", edgeSet(pickRows(from, rows), pickRows(to, rows)), core)
		wantSame(t, "rows", len(rows), len(core))

		both, want := edgeSet(slices.Concat(from, to), slices.Concat(to, from)), make([]int32, 25)
		maps.DeleteFunc(both, func(e [2]int32, _ bool) bool { return e[0] == e[1] })
		for k := 1; len(plainCore(both, k, k)) > 0; k++ {
			for e := range plainCore(both, k, k) {
				want[e[0]] = int32(k)
			}
		}
		g := testkit.Must(graph.Build(t.Context(), 25, seed%2 == 0, graph.Edges{Sources: from, Targets: to}))
		wantSame(t, "core numbers", testkit.Must(CoreNumbers(t.Context(), g)), want)
	}
}

func TestCoreNumbersOfACliqueWithATail(t *testing.T) {
	g := graphOf(t.Context(), 7, []int32{0, 0, 0, 1, 1, 2, 3, 4, 6}, []int32{1, 2, 3, 2, 3, 3, 4, 5, 6})
	wantSame(t, "core numbers", testkit.Must(CoreNumbers(t.Context(), g)), []int32{3, 3, 3, 3, 1, 1, 0})
	wantSame(t, "nodes", len(testkit.Must(CoreNumbers(t.Context(), graphOf(t.Context(), 0, nil, nil)))), 0)
	_, err := CoreNumbers(testkit.CancelledAfter(t, 0), g)
	wantSame(t, "error", err, context.Canceled)
}
