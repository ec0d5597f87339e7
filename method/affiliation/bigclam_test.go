package affiliation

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
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
)

// planted has groups of 40, and a third of its nodes in two.
func planted(t *testing.T, groups int) *generate.Planted {
	model := generate.DefaultAGM()
	model.Nodes, model.Overlapping = 30*groups, 10*groups
	return testkit.Must(model.Generate(t.Context()))
}

// linked is the graph of n nodes whose edges are the pairs u < v that are chosen.
func linked(t *testing.T, n int, chosen func(u, v int) bool) *graph.Graph {
	var edges graph.Edges
	for v := range n {
		for u := range v {
			if chosen(u, v) {
				edges.Sources, edges.Targets = append(edges.Sources, int32(u)), append(edges.Targets, int32(v))
			}
		}
	}
	return testkit.Must(graph.Build(t.Context(), n, false, edges))
}

func forEach(t *testing.T, test func(t *testing.T, m method.Method), starts ...string) {
	for _, start := range starts {
		clam, gan := NewBigCLAM(), NewCommunityGAN()
		clam.Start, gan.Start, gan.Epochs = start, start, 3
		for _, m := range []method.Method{clam, gan} {
			t.Run(m.Spec().Name+" from "+start, func(t *testing.T) {
				t.Parallel()
				test(t, m)
			})
		}
	}
}

func run(t *testing.T, m method.Method, g *graph.Graph, k int) *method.Result {
	t.Helper()
	result, err := m.Run(t.Context(), method.Input{Graph: g, K: k, Seed: 1})
	if err != nil {
		t.Fatal(err)
	}
	if slices.ContainsFunc(result.Vectors.Values, func(x float32) bool { return !(x >= 0 && x <= mostStrength) }) {
		t.Error("a strength is negative or not finite")
	}
	if len(result.Partition) != g.Len() || k > 0 && result.Communities().Len() > k {
		t.Errorf("%d nodes in %d communities, for k = %d", len(result.Partition), result.Communities().Len(), k)
	}
	return result
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance*max(1, math.Abs(want))) {
		t.Errorf("%s is %v, want %v", what, got, want)
	}
}

// plainLoss is minus the log-likelihood of the chosen pairs, one by one, but for the constant that ε adds to a non-edge.
func plainLoss(g *graph.Graph, f *linalg.Dense, chosen func(u, v int) bool) (loss float64) {
	for v := range g.Len() {
		for u := range v {
			shared := 0.0
			for c, x := range f.Row(u) {
				shared += float64(x) * float64(f.Row(v)[c])
			}
			if !chosen(u, v) {
				continue
			} else if slices.Contains(g.Neighbours(int32(u)), int32(v)) {
				loss -= math.Log(1 - (1-1/float64(g.Len()))*math.Exp(-shared))
			} else {
				loss += shared
			}
		}
	}
	return loss
}

func TestLossIsThatOfAllPairs(t *testing.T) {
	g := planted(t, 4).Graph
	start := func() *linalg.Dense { return linalg.Uniform(g.Len(), 5, 0.01, 1, work.Stream(1)) }
	h := newHoldOut(g, 1)
	whole, part := newLikelihood(t.Context(), g, nil, start()), newLikelihood(t.Context(), h.seen, h.class, start())
	for range 4 {
		near(t, "the loss", whole.step(t.Context()), plainLoss(g, whole.f, func(_, _ int) bool { return true }), 1e-5)
		near(t, "the loss of the seen pairs", part.step(t.Context()), plainLoss(g, part.f, func(u, v int) bool { return h.class[u] != h.class[v] }), 1e-5)
		near(t, "the loss of the held pairs", h.loss(part), plainLoss(g, part.f, func(u, v int) bool { return h.class[u] == h.class[v] }), 1e-5)
		for c, mean := range whole.f.Means() {
			near(t, "a column's total", whole.totals.all[c], float64(mean)*float64(g.Len()), 1e-5)
		}
	}
}

func TestTheFitEndsAtAMaximum(t *testing.T) {
	g, all := planted(t, 3).Graph, func(_, _ int) bool { return true }
	l, loss, err := Options{Iterations: 500}.maximise(t.Context(), g, nil, 3, 1)
	if err != nil {
		t.Fatal(err)
	}
	for u := 0; u < g.Len(); u += 9 {
		for c, x := range l.f.Row(u) {
			for _, nudge := range []float32{-0.03, 0.03} {
				if l.f.Row(u)[c] = max(0, x+nudge); plainLoss(g, l.f, all) < slices.Min(loss.Values)-0.01 {
					t.Errorf("node %d gains by %v in community %d", u, nudge, c)
				}
			}
			l.f.Row(u)[c] = x
		}
	}
}

func TestLossNeverRises(t *testing.T) {
	// Single edges and stars are where rows that move together overshoot.
	for _, g := range []*graph.Graph{planted(t, 4).Graph, linked(t, 12, func(u, v int) bool { return u/2 == v/2 }), linked(t, 20, func(u, _ int) bool { return u < 2 })} {
		for seed := range uint64(5) {
			l := newLikelihood(t.Context(), g, nil, linalg.Uniform(g.Len(), 6, 0.01, 1, work.Stream(seed)))
			for range 60 {
				if before, after := l.loss, l.step(t.Context()); after > before+1e-4*max(1, before) {
					t.Fatalf("with %d nodes, the loss rises from %v to %v", g.Len(), before, after)
				}
			}
		}
	}
}

func TestConductanceOfNeighbourhoods(t *testing.T) {
	g := planted(t, 4).Graph
	for u, got := range testkit.Must(neighbourhoodConductances(t.Context(), g)) {
		members, cut, volume, want := append([]int32{int32(u)}, g.Neighbours(int32(u))...), 0, 0, 1.0
		for _, v := range members {
			for _, w := range g.Neighbours(v) {
				if volume++; !slices.Contains(members, w) {
					cut++
				}
			}
		}
		if len(members) > 5 {
			want = float64(cut) / float64(min(volume, 2*g.EdgeCount()-volume))
		}
		testkit.Near(t, "conductance", got, want)
	}
}

func TestNodesInTwoCliquesGetBoth(t *testing.T) {
	g := linked(t, 18, func(u, v int) bool { return v < 10 || u >= 7 && v < 17 })
	forEach(t, func(t *testing.T, m method.Method) {
		cover := run(t, m, g, 2).Cover
		if got := fmt.Sprint(cover.Start, cover.Members); got != "[0 10 20] [0 1 2 3 4 5 6 7 8 9 7 8 9 10 11 12 13 14 15 16]" {
			t.Errorf("got %s", got)
		}
		if err := method.Set(m, "overlap", "false"); err != nil {
			t.Fatal(err)
		}
		if result := run(t, m, g, 2); result.Cover != nil || result.Partition[0] == result.Partition[16] || result.Partition[17] != graph.Unassigned {
			t.Errorf("without overlap: %v", result.Partition)
		}
	}, "leiden", "cold")
}

func TestPlantedGroupsAreFoundWithoutK(t *testing.T) {
	p := planted(t, 12)
	forEach(t, func(t *testing.T, m method.Method) {
		result := run(t, m, p.Graph, 0)
		k := result.Figures["k"].(int)
		if fromTruth, fromFound := metric.BestMatch(p.Truth, result.Cover); min(fromTruth, fromFound) < 0.9 || k < 12 || k > 14 {
			t.Errorf("F1 is %v and %v, with %v", fromTruth, fromFound, result.Figures)
		}
	}, "leiden")
}

func TestThreadsChangeNothing(t *testing.T) {
	in := method.Input{Graph: planted(t, 20).Graph, K: 20}
	forEach(t, func(t *testing.T, m method.Method) {
		if gan, ok := m.(*CommunityGAN); ok {
			gan.Epochs, gan.Samples = 1, 2
		}
		if !reflect.DeepEqual(testkit.Must(m.Run(testkit.Threads(t, 1), in)), testkit.Must(m.Run(testkit.Threads(t, 4), in))) {
			t.Error("the results differ")
		}
	}, "cold")
}

func TestOddGraphs(t *testing.T) {
	none := func(_, _ int) bool { return false }
	loops := testkit.Must(graph.New(t.Context(), true, []graph.Edge{{Source: "a", Target: "a", Weight: 1e300}, {Source: "b", Target: "b", Weight: 1e-300}}))
	forEach(t, func(t *testing.T, m method.Method) {
		for g, placed := range map[*graph.Graph]int{linked(t, 0, none): 0, linked(t, 1, none): 0, linked(t, 4, none): 0, loops: 0,
			linked(t, 2, func(_, _ int) bool { return true }): 0, linked(t, 12, func(_, _ int) bool { return true }): 12} {
			for _, k := range []int{0, min(1, g.Len()), g.Len()} {
				if got := metric.Assigned(run(t, m, g, k).Partition); got != placed && k < 2 {
					t.Errorf("%d of %d nodes are placed, for k = %d", got, g.Len(), k)
				}
			}
		}
	}, "leiden", "cold")
}

func TestCancellation(t *testing.T) {
	in := method.Input{Graph: planted(t, 2).Graph}
	forEach(t, func(t *testing.T, m method.Method) {
		want := testkit.Must(m.Run(t.Context(), in))
		for n := int64(0); ; n += 1 + n/3 {
			if got, err := m.Run(testkit.CancelledAfter(t, n), in); err == nil && reflect.DeepEqual(got, want) {
				return
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("after %d checks: %v", n, err)
			}
		}
	}, "leiden", "cold")
}
