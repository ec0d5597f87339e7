package spectral

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
)

var variants = []string{njw, shiMalik, unnormalised}

func run(t *testing.T, variant string, g *graph.Graph, k int) graph.Partition {
	m := New()
	m.Variant = variant
	return testkit.Must(m.Run(t.Context(), method.Input{Graph: g, K: k, Seed: 1})).Partition
}

// cliques joins the first few cliques in a chain.
func cliques(t *testing.T, joined int, sizes ...int) *graph.Graph {
	var edges graph.Edges
	first := 0
	for c, size := range sizes {
		for pair := range size * size {
			if u, v := first+pair/size, first+pair%size; u < v {
				edges.Sources, edges.Targets = append(edges.Sources, int32(u)), append(edges.Targets, int32(v))
			}
		}
		if c > 0 && c < joined {
			edges.Sources, edges.Targets = append(edges.Sources, int32(first-1)), append(edges.Targets, int32(first))
		}
		first += size
	}
	return testkit.Must(graph.Build(t.Context(), first, false, edges))
}

func TestCommunitiesAreDealtAmongComponents(t *testing.T) {
	for _, c := range []struct {
		joined int
		sizes  []int
		k      int
		want   string
	}{
		{2, []int{30, 29, 1, 2, 2}, 2, "[35 29]"},      // scraps do not use up k
		{1, []int{200, 5}, 2, "[200 5]"},               // nor is a clique split to spare a small one
		{3, []int{20, 19, 18, 17}, 4, "[20 19 18 17]"}, // each component gets what it needs
		{3, []int{20, 19, 18, 17, 1}, 0, "[20 19 18 17 1]"},
		{1, []int{9, 8, 7, 6}, 2, "[22 8]"},
		{1, []int{1, 1, 1}, 2, "[2 1]"},
		{1, []int{12}, 0, "[12]"},
	} {
		for _, variant := range variants {
			if got := fmt.Sprint(run(t, variant, cliques(t, c.joined, c.sizes...), c.k).Sizes()); got != c.want {
				t.Errorf("%s, %+v: %s", variant, c, got)
			}
		}
	}
}

func TestTheOscillationCaseFallsIntoItsComponents(t *testing.T) {
	g, _, err := graphio.ReadGraph(t.Context(), testkit.Case("oscillation"), graphio.Options{})
	for _, variant := range variants {
		if got := run(t, variant, testkit.Must(g, err), 4); !slices.Equal(got, testkit.Must(g.Components(t.Context(), nil)).BySize()) {
			t.Errorf("%s: %v", variant, got)
		}
	}
}

// Each variant's vectors must solve its own equation, here worked out edge by edge.
func TestVectorsSolveTheirEquations(t *testing.T) {
	g := cliques(t, 5, 30, 25, 20, 15, 3)
	for _, variant := range variants {
		s := testkit.Must(Options{Variant: variant, Regularize: 0.5}.Solve(t.Context(), g, 4, false, 1))
		if variant == shiMalik {
			s.normalise()
		}
		vectors, mean := s.Vectors(), float64(len(g.Targets))/float64(g.Len())
		degree := func(u int32) float64 { return float64(len(g.Neighbours(u))) + 0.5*mean }
		for j, value := range s.components[0].values {
			x := func(u int32) float64 { return float64(vectors.Row(int(u))[j]) }
			for u := range int32(g.Len()) {
				sum := 0.0
				for _, v := range g.Neighbours(u) {
					sum += map[string]float64{njw: x(v) / math.Sqrt(degree(u)*degree(v)), shiMalik: x(v) / degree(u), unnormalised: (x(v) - x(u)) / mean}[variant]
				}
				if variant == unnormalised {
					sum += x(u)
				}
				if !(math.Abs(sum-value*x(u)) < 2e-3) {
					t.Fatalf("%s: vector %d at node %d gives %v, want %v", variant, j, u, sum, value*x(u))
				}
			}
		}
	}
}
