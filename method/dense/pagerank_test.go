package dense

import (
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestPushIsWithinItsBoundOfPowerIteration(t *testing.T) {
	const n, tolerance = 300, 1e-5
	r := testkit.Random(1)
	var edges graph.Edges
	for range 700 {
		edges.Sources, edges.Targets = append(edges.Sources, r.Int32N(n)), append(edges.Targets, r.Int32N(n))
	}
	g, seeds := testkit.Must(graph.Build(t.Context(), n, false, edges)), edges.Sources[:3]
	got, degree, _ := PersonalPageRank(t.Context(), g, seeds, tolerance)
	exact := make([]float64, n)
	for range 200 {
		next := make([]float64, n)
		for _, u := range seeds {
			next[u] += restart / 3
		}
		for u := range int32(n) {
			for i, v := range g.Neighbours(u) {
				next[v] += (1 - restart) * exact[u] * g.Weight(u, i) / degree[u]
			}
		}
		exact = next
	}
	for u := range n {
		if short := exact[u] - got[u]; short < -1e-12 || short > tolerance*degree[u] {
			t.Errorf("node %d: %v, exactly %v", u, got[u], exact[u])
		}
	}
}

func TestALoneSeedKeepsItsMass(t *testing.T) {
	g := testkit.Must(graph.Build(t.Context(), 2, false))
	if got, _, _ := PersonalPageRank(t.Context(), g, []int32{1}, 1e-6); got[0] != 0 || got[1] < 0.99999 {
		t.Errorf("got %v", got)
	}
}
