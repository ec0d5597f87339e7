package propagation

import (
	"fmt"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
)

func randomGraph(t *testing.T, seed, nodes, edges int, weighted bool) *graph.Graph {
	random := testkit.Random(seed)
	var list graph.Edges
	for range edges {
		u := random.IntN(nodes)
		list.Sources, list.Targets = append(list.Sources, int32(u)), append(list.Targets, int32((u+random.IntN(1+random.IntN(30)))%nodes))
		if weighted {
			list.Weights = append(list.Weights, float64(int(1)<<random.IntN(3)))
		}
	}
	return testkit.Must(graph.Build(t.Context(), nodes, false, list))
}

func planted(t *testing.T, nodes int, mixing float64) *generate.Planted {
	model := generate.DefaultLFR()
	model.Nodes, model.Mixing = nodes, mixing
	return testkit.Must(model.Generate(t.Context()))
}

// The scores are written from the definition, pair by pair.
func TestEveryNodeEndsWithOneOfItsBestLabels(t *testing.T) {
	for seed := range 40 {
		g, potts := randomGraph(t, seed, 80, 300, seed%2 == 0), []float64{0, 0, 0.1, 0.4}[seed/2%4]
		s := newSpreader(t.Context(), g, work.Sequence(80), potts, uint64(seed))
		if s.roundsLeft = mostRounds; !s.inTurn() {
			t.Fatal("the labels did not settle")
		}
		mean := 0.0
		for u := range int32(80) {
			for i := range g.Neighbours(u) {
				mean += g.Weight(u, i) / float64(len(g.Targets))
			}
		}
		for u := range int32(80) {
			scores := map[int32]float64{}
			for v := range int32(80) {
				if w := 0.0; v != u {
					if i := slices.Index(g.Neighbours(u), v); i >= 0 {
						w = g.Weight(u, i)
					}
					scores[s.labels[v]] += w - potts*(mean-w)
				}
			}
			for _, v := range g.Neighbours(u) {
				if scores[s.labels[v]] > scores[s.labels[u]]+1e-5 {
					t.Fatalf("seed %d: node %d has %v, and could have %v", seed, u, scores[s.labels[u]], scores[s.labels[v]])
				}
			}
		}
	}
}

func TestBatchesGiveWhatOneByOneGives(t *testing.T) {
	for _, g := range []*graph.Graph{planted(t, 30_000, 0.4).Graph, randomGraph(t, 1, 30_000, 200_000, true)} {
		batched, plain := newSpreader(testkit.Threads(t, 4), g, work.Sequence(g.Len()), 0, 1), newSpreader(t.Context(), g, work.Sequence(g.Len()), 0, 1)
		order, random := work.Sequence(g.Len()), work.Stream(1)
		for range 3 {
			random.Shuffle(order)
			changed := slices.DeleteFunc(slices.Clone(order), func(u int32) bool { return !plain.visit(u, plain.tallies.Get(0)) })
			if !slices.Equal(batched.visitInBatches(order, nil), changed) || !slices.Equal(batched.labels, plain.labels) {
				t.Fatal("the labels differ")
			}
		}
	}
}

func TestOscillationIsNoticedAndEnded(t *testing.T) {
	g, _, _ := graphio.ReadGraph(t.Context(), testkit.Case("oscillation"), graphio.Options{})
	want := testkit.Must(g.Components(t.Context(), nil)).BySize()
	for seed := range uint64(200) {
		for _, update := range []string{"async", "sync"} {
			result := testkit.Must((&LPA{Update: update}).Run(t.Context(), method.Input{Graph: g, Seed: seed}))
			if !slices.Equal(result.Partition, want) || len(result.Warnings) != map[string]int{"sync": 1}[update] {
				t.Fatalf("%s, seed %d: %v, %q", update, seed, result.Partition, result.Warnings)
			}
		}
	}
	cut := testkit.Must((&LPA{Update: "async", Iterations: 1}).Run(t.Context(), method.Input{Graph: g}))
	testkit.Contains(t, fmt.Sprint(cut.Warnings), "still changing after 1 rounds")
}

func TestBothUpdatesFindClearGroups(t *testing.T) {
	p := planted(t, 25_000, 0.3)
	truth, _ := p.Truth.Partition()
	for _, update := range []string{"async", "sync"} {
		found := testkit.Must((&LPA{Update: update}).Run(t.Context(), method.Input{Graph: p.Graph}))
		if nmi := metric.Cross(truth, found.Partition).NMI(); nmi < 0.99 {
			t.Errorf("%s: NMI is %v", update, nmi)
		}
	}
}

func TestTheGuardStopsAFlood(t *testing.T) {
	p := planted(t, 1000, 0.62)
	truth, _ := p.Truth.Partition()
	if flood := testkit.Must((&LPA{Update: "async"}).Run(t.Context(), method.Input{Graph: p.Graph})); flood.Partition.Count() != 1 {
		t.Fatal("this graph was meant to flood")
	}
	guarded := testkit.Must(NewLPA().Run(t.Context(), method.Input{Graph: p.Graph}))
	if nmi := metric.Cross(truth, guarded.Partition).NMI(); nmi < 0.7 {
		t.Errorf("NMI is %v", nmi)
	}
	testkit.Contains(t, fmt.Sprint(guarded.Warnings), "flooded 1000 of 1000 nodes", "--potts")
}
