package egosplit

import (
	"context"
	"fmt"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/components"
	"github.com/ringfinder/ringfinder/method/modularity"
	"github.com/ringfinder/ringfinder/method/propagation"
	"github.com/ringfinder/ringfinder/metric"
)

func usual() *EgoSplit { return New(&propagation.LPA{Update: "async"}, propagation.NewLPA()) }

// spy is a global method that keeps the graph that it is given.
type spy struct {
	components.Components
	saw *graph.Graph
}

func (s *spy) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	s.saw = in.Graph
	return s.Components.Run(ctx, in)
}

func cliques(t *testing.T, n int, groups ...[]int32) *graph.Graph {
	var edges graph.Edges
	for _, group := range groups {
		for i, u := range group {
			edges.Sources, edges.Targets = append(edges.Sources, slices.Repeat([]int32{u}, i)...), append(edges.Targets, group[:i]...)
		}
	}
	return testkit.Must(graph.Build(t.Context(), n, false, edges))
}

func communities(t *testing.T, e *EgoSplit, g *graph.Graph) *graph.Cover {
	return testkit.Must(e.Run(t.Context(), method.Input{Graph: g, Seed: 1})).Cover
}

func TestTwoTrianglesShareANode(t *testing.T) {
	global := &spy{}
	paper := &EgoSplit{Local: components.New(), Global: global, Neighbours: 2000, Smallest: 1, Loose: "apart"}
	for _, e := range []*EgoSplit{paper, usual(), New(modularity.NewLeiden(), modularity.NewLouvain())} {
		if c := communities(t, e, cliques(t, 5, []int32{0, 1, 2}, []int32{2, 3, 4})); fmt.Sprint(c.Members) != "[0 1 2 2 3 4]" || c.Len() != 2 {
			t.Errorf("got %+v", c)
		}
	}
	if global.saw.Len() != 6 {
		t.Errorf("there are %d personas", global.saw.Len())
	}
}

func TestMergingThePersonasGivesTheGraphBack(t *testing.T) {
	random := testkit.Random(1)
	var edges graph.Edges
	for range 3000 {
		u := random.Int32N(400)
		edges.Sources, edges.Targets, edges.Weights = append(edges.Sources, u), append(edges.Targets, (u+1+random.Int32N(25))%400), append(edges.Weights, 1+random.Float64())
	}
	g := testkit.Must(graph.Build(t.Context(), 400, false, edges))
	for _, loose := range []string{"join", "apart"} {
		s := &splitter{EgoSplit: usual(), g: g}
		if s.Loose, s.Neighbours = loose, 12; s.split(t.Context()) != nil {
			t.Fatal("the split failed")
		}
		personas, owners, _ := s.personaGraph(t.Context())
		for p := range int32(personas.Len()) {
			for i, q := range personas.Neighbours(p) {
				if at := slices.Index(g.Neighbours(owners[p]), owners[q]); at < 0 || g.Weight(owners[p], at) != personas.Weight(p, i) {
					t.Fatalf("%s: an edge of the personas is not the graph's", loose)
				}
			}
		}
		if personas.EdgeCount() != g.EdgeCount() || personas.Len() <= g.Len() {
			t.Errorf("%s: %d personas with %d edges, of %d", loose, personas.Len(), personas.EdgeCount(), g.EdgeCount())
		}
	}
}

func TestAHubKeepsItsSmallRings(t *testing.T) {
	groups := [][]int32{{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11}}
	for u := int32(12); u < 212; u += 2 {
		groups = append(groups, []int32{0, u, u + 1})
	}
	c := communities(t, usual(), cliques(t, 212, groups...))
	if c.Len() != 101 || len(c.ByNode().Of(0)) != 101 || len(c.Members) != 312 {
		t.Errorf("%d communities with %d members", c.Len(), len(c.Members))
	}
}

func TestThePapersBenchmarks(t *testing.T) {
	for _, c := range []struct {
		mixing, degree, f1            float64
		least, overlapping, belongsTo int
	}{{0.01, 25, 0.9368, 20, 500, 3}, {0.1, 10, 0.7878, 5, 100, 2}, {0.3, 10, 0.6714, 5, 100, 2}} {
		model := generate.DefaultLFR()
		model.Mixing, model.MeanDegree, model.MinSize, model.MaxSize, model.Overlapping, model.Memberships = c.mixing, c.degree, c.least, 50, c.overlapping, c.belongsTo
		p := testkit.Must(model.Generate(t.Context()))
		if fromTruth, fromFound := metric.BestMatch(p.Truth, communities(t, usual(), p.Graph)); min(fromTruth, fromFound) < c.f1 {
			t.Errorf("at mixing %v, F1 is %v and %v", c.mixing, fromTruth, fromFound)
		}
	}
}

func TestPlantedGroupsWithOrWithoutTriangles(t *testing.T) {
	p := testkit.Must(generate.DefaultAGM().Generate(t.Context()))
	var across graph.Edges
	for u := range int32(p.Graph.Len()) {
		for _, v := range p.Graph.Neighbours(u) {
			if u%2 == 0 && v%2 == 1 {
				across.Sources, across.Targets = append(across.Sources, u), append(across.Targets, v)
			}
		}
	}
	for name, g := range map[string]*graph.Graph{"whole": p.Graph, "bipartite": testkit.Must(graph.Build(t.Context(), p.Graph.Len(), false, across))} {
		found := communities(t, usual(), g)
		fromTruth, fromFound := metric.BestMatch(p.Truth, found)
		if _, overlapping := found.Partition(); fromTruth+fromFound < 2*map[string]float64{"whole": 0.85, "bipartite": 0.7}[name] || 6*overlapping < g.Len() {
			t.Errorf("%s: F1 is %v and %v, with %d nodes in several", name, fromTruth, fromFound, overlapping)
		}
	}
}

func TestAHubPastTheCapWeldsNothing(t *testing.T) {
	var groups [][]int32
	for u := int32(1); u < 3000; u += 5 {
		groups = append(groups, []int32{0, u, u + 1, u + 2, u + 3, u + 4})
	}
	if c := communities(t, usual(), cliques(t, 3001, groups...)); c.Len() != 600 || len(c.Of(0)) != 6 {
		t.Errorf("%d communities, the largest of %d", c.Len(), len(c.Of(0)))
	}
}

func TestTwoAccountsOnTwoDevicesAreAGroup(t *testing.T) {
	var pairs [][]int32
	for u := int32(0); u < 800; u += 4 {
		pairs = append(pairs, []int32{u, u + 2}, []int32{u, u + 3}, []int32{u + 1, u + 2}, []int32{u + 1, u + 3})
	}
	if c := communities(t, usual(), cliques(t, 800, pairs...)); c.Len() != 200 || len(c.Members) != 800 {
		t.Errorf("%d communities with %d members", c.Len(), len(c.Members))
	}
}
