package generate

import (
	"context"
	"errors"
	"reflect"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

// sound generates a graph, and checks that it is simple and has the figures asked for.
func sound(t *testing.T, model Model) *Planted {
	t.Helper()
	p, err := model.Generate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	if p.Graph.Loops() > 0 || p.Graph.Weights != nil || p.Graph.Directed {
		t.Error("the graph is not simple")
	}
	for _, f := range testkit.Must(p.Figures(t.Context())) {
		if f.Off() {
			t.Errorf("off: %+v", f)
		}
	}
	return p
}

func modelsWith(seed uint64) map[string]Model {
	return map[string]Model{
		"lfr":                lfrWith(func(o *LFR) { o.Nodes, o.Seed = 10_000, seed }),
		"overlapping lfr":    lfrWith(func(o *LFR) { o.Overlapping, o.Seed = 300, seed }),
		"sbm":                SBM{Nodes: 5003, Blocks: 40, MeanDegree: 12, Mixing: 0.2, DegreeSpread: 1, Seed: seed},
		"corrected sbm":      SBM{Nodes: 5000, Blocks: 10, MeanDegree: 12, Mixing: 0.4, DegreeSpread: 10, DegreeExponent: 2, Seed: seed},
		"agm":                agmWith(func(o *AGM) { o.Nodes, o.Overlapping, o.Seed = 3000, 1000, seed }),
		"agm with outsiders": agmWith(func(o *AGM) { o.Nodes, o.Communities, o.MaxSize, o.Seed = 5000, 30, 90, seed }),
	}
}

func TestEveryModel(t *testing.T) {
	for name, model := range modelsWith(1) {
		t.Run(name, func(t *testing.T) {
			p := sound(t, model)
			for _, threads := range []int{1, 5} {
				if !reflect.DeepEqual(p, testkit.Must(model.Generate(testkit.Threads(t, threads)))) {
					t.Errorf("%d threads give another graph", threads)
				}
			}
			if slices.Equal(p.Graph.Targets, sound(t, modelsWith(2)[name]).Graph.Targets) {
				t.Error("another seed gives the same graph")
			}
			byNode, together := p.Truth.ByNode(), 0
			for u := range int32(p.Graph.Len() - 1) {
				if meet(byNode.Of(u), byNode.Of(u+1)) {
					together++
				}
			}
			if together > p.Graph.Len()/4 {
				t.Errorf("%d nodes share a community with the next number", together)
			}
			for _, checks := range []int64{0, 3, 12, 30} {
				if _, err := model.Generate(testkit.CancelledAfter(t, checks)); !errors.Is(err, context.Canceled) {
					t.Errorf("cancelled after %d checks: %v", checks, err)
				}
			}
		})
	}
}
