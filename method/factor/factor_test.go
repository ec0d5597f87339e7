package factor

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
)

// plantedEdges puts node u in group u/size, with a tenth of the edges astray.
func plantedEdges(groups, size int, unit float64) (edges []graph.Edge) {
	r, n := testkit.Random(groups), groups*size
	for i := range 8 * n {
		u, v := i%n, r.IntN(n)
		if r.IntN(10) > 0 {
			v = u/size*size + v%size
		}
		edges = append(edges, graph.Edge{Source: fmt.Sprint(u), Target: fmt.Sprint(v), Weight: unit * float64(1+r.IntN(3))})
	}
	return edges
}

func planted(t *testing.T, groups, size int, unit float64) *graph.Graph {
	return testkit.Must(graph.New(t.Context(), false, plantedEdges(groups, size, unit)))
}

// forEach runs a test on small versions of the four methods, from each of the starts.
func forEach(t *testing.T, test func(t *testing.T, m method.Method), starts ...string) {
	for _, start := range starts {
		deep, modular := NewDANMF(), NewMNMF()
		deep.Hidden, modular.Dimensions = "32,16", 16
		for _, m := range []method.Method{NewNMF(), NewNSED(), modular, deep} {
			t.Run(m.Spec().Name+" from "+start, func(t *testing.T) {
				t.Parallel()
				set(t, m, "start", start)
				test(t, m)
			})
		}
	}
}

var allStarts = []string{"leiden", "svd", "cold"}

func set(t *testing.T, m method.Method, name, value string) {
	if err := method.Set(m, name, value); err != nil {
		t.Fatal(err)
	}
}

func run(t *testing.T, m method.Method, g *graph.Graph, k int) *method.Result {
	t.Helper()
	result, err := m.Run(t.Context(), method.Input{Graph: g, K: k, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(result.Vectors.Values, func(x float32) bool { return !(x >= 0 && x <= math.MaxFloat32) }) {
		t.Error("a strength is negative or not finite")
	}
	if len(result.Partition) != g.Len() || k > 0 && result.Communities().Len() > k {
		t.Errorf("%d nodes in %d communities, for k = %d", len(result.Partition), result.Communities().Len(), k)
	}
	return result
}

func TestLossNeverRises(t *testing.T) {
	forEach(t, func(t *testing.T, m method.Method) {
		set(t, m, "tolerance", "0")
		set(t, m, "iterations", "40")
		losses := run(t, m, planted(t, 8, 25, 1), 5).Losses
		if want := map[bool]int{false: 1, true: 4}[m.Spec().Name == "danmf"]; len(losses) != want {
			t.Errorf("%d stages, want %d", len(losses), want)
		}
		for _, loss := range losses {
			for i, value := range loss.Values[1:] {
				if value > loss.Values[i]+1e-6*math.Abs(value) {
					t.Errorf("%s rises from %v to %v", loss.Stage, loss.Values[i], value)
				}
			}
			if len(loss.Values) < 5 {
				t.Errorf("%s stops at %v", loss.Stage, loss.Values)
			}
		}
	}, allStarts...)
}

func TestCliquesAreFoundByTheBestOfAFewStarts(t *testing.T) {
	var edges []graph.Edge
	for u := range 32 {
		for v := u / 8 * 8; v < u; v++ {
			edges = append(edges, graph.Edge{Source: fmt.Sprint(u), Target: fmt.Sprint(v), Weight: 1})
		}
	}
	g := testkit.Must(graph.New(t.Context(), false, edges, "alone"))
	forEach(t, func(t *testing.T, m method.Method) {
		var best graph.Partition
		least := math.Inf(1)
		for seed := range uint64(4) {
			result := testkit.Must(m.Run(t.Context(), method.Input{Graph: g, K: 4, Seed: seed}))
			if loss := slices.Min(result.Losses[len(result.Losses)-1].Values); loss < least {
				best, least = result.Partition, loss
			}
		}
		for u, c := range best {
			if u < 32 && int(c) != u/8 || u == 32 && c != graph.Unassigned {
				t.Fatalf("got %v", best)
			}
		}
	}, allStarts...)
}

func TestOverlapIsFound(t *testing.T) {
	model := generate.DefaultAGM()
	model.Nodes, model.Overlapping, model.PIn = 240, 80, []float64{0.4}
	p := testkit.Must(model.Generate(t.Context()))
	forEach(t, func(t *testing.T, m method.Method) {
		set(t, m, "overlap", "true")
		result := run(t, m, p.Graph, p.Truth.Len())
		if fromTruth, fromFound := metric.BestMatch(p.Truth, result.Cover); min(fromTruth, fromFound) < 0.95 || m.Spec().Gives != method.Cover {
			t.Errorf("F1 is %v and %v", fromTruth, fromFound)
		}
	}, "leiden")
}

func TestThreadsAndTheUnitOfWeightChangeNothing(t *testing.T) {
	light, heavy := planted(t, 20, 80, 1e-200), planted(t, 20, 80, 1)
	forEach(t, func(t *testing.T, m method.Method) {
		if set(t, m, "iterations", "3"); m.Spec().Name == "danmf" {
			set(t, m, "pretraining", "2")
		}
		want := testkit.Must(m.Run(testkit.Threads(t, 1), method.Input{Graph: heavy, K: 20}))
		got := testkit.Must(m.Run(testkit.Threads(t, 4), method.Input{Graph: light, K: 20}))
		if !reflect.DeepEqual(got.Vectors, want.Vectors) || !reflect.DeepEqual(got.Losses, want.Losses) {
			t.Error("the results differ")
		}
	}, "cold")
}

func TestOddGraphs(t *testing.T) {
	edge := func(u, v string, w float64) graph.Edge { return graph.Edge{Source: u, Target: v, Weight: w} }
	var star []graph.Edge
	for leaf := range 20 {
		star = append(star, edge("hub", fmt.Sprint(leaf), 1))
	}
	forEach(t, func(t *testing.T, m method.Method) {
		for _, edges := range [][]graph.Edge{nil, {edge("a", "b", 1)}, {edge("a", "b", 0)}, {edge("a", "a", 1), edge("b", "b", 2)}, star,
			{edge("a", "b", 1e-300), edge("b", "c", 1e300), edge("d", "e", 1)}} {
			g := testkit.Must(graph.New(t.Context(), true, edges))
			for _, k := range []int{0, min(1, g.Len()), g.Len()} {
				if placed := metric.Assigned(run(t, m, g, k).Partition); (placed > 0) != (g.EdgeCount() > 0) {
					t.Errorf("%d of %d nodes are placed, with %d edges and k = %d", placed, g.Len(), g.EdgeCount(), k)
				}
			}
		}
	}, allStarts...)
}

func TestCancellation(t *testing.T) {
	g := planted(t, 4, 20, 1)
	forEach(t, func(t *testing.T, m method.Method) {
		set(t, m, "iterations", "3")
		want := testkit.Must(m.Run(t.Context(), method.Input{Graph: g}))
		for n := int64(0); ; n += 1 + n/3 {
			if got, err := m.Run(testkit.CancelledAfter(t, n), method.Input{Graph: g}); err == nil && reflect.DeepEqual(got.Vectors, want.Vectors) {
				return
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("after %d checks: %v", n, err)
			}
		}
	}, allStarts...)
}

func TestLayers(t *testing.T) {
	m, g := NewDANMF(), planted(t, 4, 20, 1)
	for hidden, want := range map[string]string{"none": "[4]", "500,30, 10,2": "[30 10 4]"} {
		m.Hidden = hidden
		if got := fmt.Sprint(run(t, m, g, 4).Figures["layers"]); got != want {
			t.Errorf("%s gives the layers %s", hidden, got)
		}
	}
	for _, m.Hidden = range []string{"", "0", "8,16", "8;4"} {
		testkit.Fails(t, method.Check(m), "hidden", "256,64")
	}
}

func TestMNMFRefusesWhatItCannotRun(t *testing.T) {
	m := NewMNMF()
	m.Dimensions = math.MaxInt32
	_, err := m.Run(t.Context(), method.Input{Graph: planted(t, 2, 5, 1)})
	testkit.Fails(t, err, "GB of memory")
	m.Alpha = 3 * m.Lambda
	testkit.Fails(t, method.Check(m), "half of alpha")
}
