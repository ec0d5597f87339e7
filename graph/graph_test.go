package graph

import (
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func randomEdges(seed int) (n int, e Edges) {
	r := testkit.Random(seed)
	n = 1 + r.IntN(1500)
	for range r.IntN(2 * n) {
		e.Sources, e.Targets = append(e.Sources, r.Int32N(int32(n))), append(e.Targets, r.Int32N(int32(min(n, 1+seed*seed))))
		if seed%2 == 0 {
			e.Weights = append(e.Weights, float64(r.IntN(4)))
		}
	}
	return n, e
}

func TestBuildAgreesWithAMapOfPairs(t *testing.T) {
	for seed := range 80 {
		n, edges := randomEdges(seed)
		directed, want, got := seed%3 == 0, map[[2]int32]float64{}, map[[2]int32]float64{}
		for i, u := range edges.Sources {
			if v, w := edges.Targets[i], edges.weight(i); w > 0 {
				if want[[2]int32{u, v}] += w; !directed && u != v {
					want[[2]int32{v, u}] += w
				}
			}
		}
		g := testkit.Must(Build(testkit.Threads(t, 3), n, directed, edges))
		for u := range int32(n) {
			if !increasing(g.Neighbours(u)) {
				t.Fatalf("seed %d: row %d is not sorted", seed, u)
			}
			for i, v := range g.Neighbours(u) {
				got[[2]int32{u, v}] = g.Weight(u, i)
			}
		}
		if !reflect.DeepEqual(got, want) {
			t.Fatalf("seed %d: wrong edges", seed)
		}
	}
}

func TestComponentsAgreeWithAFloodFill(t *testing.T) {
	for seed := range 80 {
		n, edges := randomEdges(seed)
		plain := testkit.Must(Build(t.Context(), n, false, edges))
		want, count := slices.Repeat(Partition{Unassigned}, n), int32(0)
		var flood func(u int32)
		flood = func(u int32) {
			if want[u] == Unassigned {
				want[u] = count
				for _, v := range plain.Neighbours(u) {
					flood(v)
				}
			}
		}
		for u := range int32(n) {
			if want[u] == Unassigned {
				flood(u)
				count++
			}
		}
		g := testkit.Must(Build(t.Context(), n, seed%3 == 0, edges))
		if got := testkit.Must(g.Components(testkit.Threads(t, 4), nil)); !slices.Equal(got, want) {
			t.Fatalf("seed %d: wrong components", seed)
		}
	}
}

func TestBadEdgesAreRefused(t *testing.T) {
	for _, e := range []Edge{{"a", "b", -1}, {"a", "b", math.NaN()}, {"a", "b", math.Inf(1)}, {"a", "", 1}, {"a", "b", math.MaxFloat64}} {
		if _, err := New(t.Context(), false, []Edge{e}); err == nil {
			t.Errorf("%v was accepted", e)
		}
	}
}

func TestPartitionNumbering(t *testing.T) {
	p := Partition{7, Unassigned, 2, 2, Unassigned}
	for name, pair := range map[string][2]Partition{
		"Compact": {p.Compact(), {0, 1, 2, 2, 3}},
		"BySize":  {p.BySize(), {1, 2, 0, 0, 3}},
		"Prune":   {slices.Clone(p).Prune(2), {Unassigned, Unassigned, 0, 0, Unassigned}},
	} {
		if !slices.Equal(pair[0], pair[1]) {
			t.Errorf("%s = %v, want %v", name, pair[0], pair[1])
		}
	}
}

func TestACoverTurnsRoundAndSorts(t *testing.T) {
	c := NewCover(5, 5, []int32{3, 1, 1, 0, 2, 1, 3, 1, 4, 4}, []int32{0, 0, 0, 2, 2, 2, 3, 3, Unassigned, 4})
	p, overlapping := c.Partition()
	if got := fmt.Sprint(*c.BySize(2), *c.ByNode(), p, overlapping); got != "{5 [0 3 5] [0 1 2 1 3] []} {5 [0 1 4 5 7 8] [2 0 2 3 2 0 3 4] []} [2 0 2 0 4] 2" {
		t.Error(got)
	}
}

// Dense graphs take the way that skips most edges.
func TestPiecesOfDenseGraphsMatchAFloodFill(t *testing.T) {
	for seed := range 30 {
		random, edges, within := testkit.Random(seed), Edges{}, make(Partition, 600)
		for i := range 3000 {
			u := int32(i % 600)
			edges.Sources, edges.Targets = append(edges.Sources, u), append(edges.Targets, u/20*20+random.Int32N(20))
			if within[u] = random.Int32N(int32(1+seed%4)) - 1; i%200 == 0 {
				edges.Targets[i] = random.Int32N(600)
			}
		}
		g, want, count := testkit.Must(Build(t.Context(), 600, false, edges)), Partition(slices.Repeat([]int32{Unassigned}, 600)), int32(0)
		var fill func(u int32)
		fill = func(u int32) {
			want[u] = count
			for _, v := range g.Neighbours(u) {
				if want[v] == Unassigned && within[u] == within[v] {
					fill(v)
				}
			}
		}
		for u := range int32(600) {
			if want[u] == Unassigned {
				fill(u)
				count++
			}
		}
		if seed%4 == 0 {
			within = nil
		}
		if !slices.Equal(testkit.Must(g.Components(t.Context(), within)), want) {
			t.Fatalf("seed %d: the pieces differ", seed)
		}
	}
}
