package ringfinder_test

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/scope"
)

// quickly runs a check that does not look at quality with settings that shorten a run, where the method has them.
func quickly(check func(*testing.T, method.Method)) func(*testing.T, method.Method) {
	return func(t *testing.T, m method.Method) {
		m = testkit.Must(ringfinder.NewMethod(m.Spec().Name))
		for name, value := range map[string]string{"dimensions": "16", "walks": "2", "walk-length": "8", "window": "3", "max-k": "12", "pretraining": "2"} {
			if _, has := method.Values(m)[name]; has {
				testkit.Must(m, ringfinder.SetOption(m, name, value))
			}
		}
		for sign, name := range map[string]string{"decay": "epochs", "tolerance": "iterations", "samples": "epochs"} {
			if _, has := method.Values(m)[sign]; has {
				testkit.Must(m, ringfinder.SetOption(m, name, "3"))
			}
		}
		check(t, m)
	}
}

// What a method that learns from other graphs finds depends on those, so its own package tests that.
var ofQuality = []string{"embeds if it says so", "takes features for a graph", "finds planted groups", "keeps to a scope"}

// anyModel is of a short training.
var anyModel = sync.OnceValue(func() *method.Model {
	p, m := testkit.Must(generate.DefaultSBM().Generate(context.Background())), testkit.Must(ringfinder.NewMethod("lgnn:layers=2:epochs=2"))
	return testkit.Must(ringfinder.Train(context.Background(), m, []method.Example{{Graph: p.Graph, Truth: p.Truth}}, 1)).Model
})

// A method is tested by being listed. What it declares decides which checks apply.
func TestConformance(t *testing.T) {
	for _, m := range ringfinder.Methods() {
		t.Run(m.Spec().Name, func(t *testing.T) {
			t.Parallel()
			for name, check := range map[string]func(*testing.T, method.Method){
				"declares itself":                   declaresItself,
				"embeds if it says so":              embedsIfItSaysSo,
				"takes features for a graph":        takesFeaturesForAGraph,
				"ignores row order and threads":     quickly(ignoresRowOrderAndThreads),
				"ignores the unit of weight":        quickly(ignoresTheUnitOfWeight),
				"survives odd graphs":               quickly(survivesOddGraphs),
				"finds planted groups":              findsPlantedGroups,
				"stops when cancelled":              quickly(stopsWhenCancelled),
				"uses a start only if it says so":   usesAStartOnlyIfItSaysSo,
				"keeps to a scope":                  keepsToAScope,
				"gives k communities if it says so": quickly(givesKOnlyIfItSaysSo),
			} {
				if ringfinder.CanTrain(m) != nil || !slices.Contains(ofQuality, name) {
					t.Run(name, func(t *testing.T) { check(t, m) })
				}
			}
		})
	}
}

func readGraph(t *testing.T, path string, options graphio.Options) *graph.Graph {
	t.Helper()
	g, _, err := graphio.ReadGraph(t.Context(), path, options)
	if err != nil {
		t.Fatal(err)
	}
	return g
}

// plantedEdges is groups of 50 with some noise between them; n12 is in group 0.
func plantedEdges(nodes, noise int, unit float64) string {
	r := testkit.Random(nodes)
	var b strings.Builder
	b.WriteString("source,target,weight\n")
	for i := range 8 * nodes {
		u, v := i%nodes, r.IntN(nodes)
		if r.IntN(100) >= noise {
			v = u/50*50 + v%50
		}
		fmt.Fprintf(&b, "n%d,n%d,%g\n", u, v, unit*float64(1+r.IntN(3)))
	}
	return b.String()
}

// plantedFeatures puts each group of 50 near a point of its own.
func plantedFeatures(nodes *ids.List) *feature.Table {
	t, r := &feature.Table{Nodes: nodes}, testkit.Random(1)
	for range 8 {
		column, centre := feature.Column{Kind: feature.Numeric}, 0.0
		for u := range nodes.Len() {
			if u%50 == 0 {
				centre = 10 * r.NormFloat64()
			}
			column.Values = append(column.Values, centre+r.NormFloat64())
		}
		t.Columns = append(t.Columns, column)
	}
	return t
}

// inputFor gives a method what it needs. Every fifth node is labelled with its planted group.
func inputFor(m method.Method, g *graph.Graph) method.Input {
	in := method.Input{Graph: g, Seed: 3}
	if slices.Contains(m.Spec().Needs, method.K) {
		in.K = min(20, g.Len())
	}
	if slices.Contains(m.Spec().Needs, method.Features) {
		in.Features = []*feature.Table{plantedFeatures(g.IDs)}
	}
	if slices.Contains(m.Spec().Needs, method.Saved) {
		in.Model = anyModel()
	}
	if m.Spec().Takes(method.Labels) {
		in.Labels = &method.KnownLabels{}
		for u := int32(0); int(u) < min(g.Len(), 1000); u += 5 {
			if in.Labels.Nodes, in.Labels.Labels = append(in.Labels.Nodes, u), append(in.Labels.Labels, u/50); u%50 == 0 {
				in.Labels.Names = append(in.Labels.Names, fmt.Sprint("group ", u/50))
			}
		}
	}
	return in
}

func detectText(ctx context.Context, t *testing.T, m method.Method, edges string) graph.Partition {
	g := readGraph(t, testkit.File(t, "edges.csv", edges), graphio.Options{})
	return testkit.Must(ringfinder.Detect(ctx, m, inputFor(m, g))).Partition
}

func declaresItself(t *testing.T, m method.Method) {
	if s := m.Spec(); s.What == "" || s.When == "" || s.Cost == "" || s.Gives == "" || len(s.Needs) == 0 {
		t.Errorf("incomplete: %+v", s)
	}
	fresh := testkit.Must(ringfinder.NewMethod(m.Spec().Name))
	for _, o := range method.Options(fresh) {
		if err := ringfinder.SetOption(fresh, o.Name, fmt.Sprint(o.Value())); err != nil || o.Help == "" {
			t.Errorf("%s has no help, or refuses its default: %v", o.Name, err)
		}
		for _, bad := range []string{"-1", "NaN", "Inf", "lots"} {
			testkit.Fails(t, ringfinder.SetOption(fresh, o.Name, bad), o.Name)
		}
	}
	testkit.Fails(t, ringfinder.SetOption(fresh, "colour", "red"), "colour")
}

// enough is a number of nodes at which a method shares its work among threads.
func enough(m method.Method) int {
	if m.Spec().Connected || m.Spec().Gives != method.Partition && !m.Spec().AtMostK {
		return 8000
	}
	return 1500
}

func ignoresRowOrderAndThreads(t *testing.T, m method.Method) {
	edges := plantedEdges(enough(m), 45, 0.1)
	want := detectText(testkit.Threads(t, 1), t, m, edges)
	for _, threads := range []int{2, 8} {
		if !slices.Equal(detectText(testkit.Threads(t, threads), t, m, testkit.ShuffleRows(edges, threads)), want) {
			t.Errorf("shuffled rows on %d threads give another result", threads)
		}
	}
}

func ignoresTheUnitOfWeight(t *testing.T, m method.Method) {
	want := detectText(t.Context(), t, m, plantedEdges(1000, 45, 1))
	for _, unit := range []float64{1e-200, 1e-12, 1e200} {
		if !slices.Equal(detectText(t.Context(), t, m, plantedEdges(1000, 45, unit)), want) {
			t.Errorf("weights in units of %g give another result", unit)
		}
	}
}

func survivesOddGraphs(t *testing.T, m method.Method) {
	edge := func(u, v string, w float64) graph.Edge { return graph.Edge{Source: u, Target: v, Weight: w} }
	var hub []graph.Edge
	for i := range 30_000 {
		hub = append(hub, edge("hub", fmt.Sprint(i), 1))
	}
	for name, edges := range map[string][]graph.Edge{
		"empty": nil, "one edge": {edge("a", "b", 1)}, "only loops": {edge("a", "a", 1), edge("b", "b", 2)}, "only zeros": {edge("a", "b", 0)},
		"vast range": {edge("a", "b", 1e-300), edge("b", "c", 1e300), edge("d", "e", 1)}, "hub": hub,
	} {
		for _, directed := range []bool{false, true} {
			g := testkit.Must(graph.New(t.Context(), directed, edges))
			if g.Len() == 0 && (m.Spec().Takes(method.Labels) || slices.Contains(m.Spec().Needs, method.K)) {
				continue
			}
			result := testkit.Must(ringfinder.Detect(t.Context(), m, inputFor(m, g)))
			p, communities := result.Partition, result.Communities()
			if len(p) != g.Len() || communities.Nodes != g.Len() || result.Names == nil && !slices.Equal(communities.Members, communities.BySize(1).Members) {
				t.Errorf("%s: a node is lost, or the numbering is off", name)
			}
			if spec := m.Spec(); spec.Gives == method.Partition && !spec.AtMostK && slices.Contains(p, graph.Unassigned) ||
				spec.Connected && testkit.Must(ringfinder.Score(t.Context(), p, ringfinder.ScoreOptions{Graph: g})).Disconnected > 0 {
				t.Errorf("%s: a node has no community, or a community is in pieces", name)
			}
			if result.Vectors != nil && !areFinite(result.Vectors, g.Len()) {
				t.Errorf("%s: a vector is missing or not finite", name)
			}
		}
	}
}

func findsPlantedGroups(t *testing.T, m method.Method) {
	noise := 0
	if m.Spec().Splits {
		noise = 20
	}
	found, truth := detectText(t.Context(), t, m, plantedEdges(1000, noise, 1)), make(graph.Partition, 1000)
	for u := range truth {
		truth[u] = int32(u / 50)
	}
	least := map[method.Output]float64{method.Partition: 0.99, method.Cover: 0.9, method.Classes: 0.95}[m.Spec().Gives]
	if nmi := testkit.Must(ringfinder.Score(t.Context(), found, ringfinder.ScoreOptions{Truth: truth})).NMI; nmi < least {
		t.Errorf("NMI is %v", nmi)
	}
}

func stopsWhenCancelled(t *testing.T, m method.Method) {
	g := readGraph(t, testkit.File(t, "edges.csv", plantedEdges(enough(m)/100*50, 20, 1)), graphio.Options{})
	// The context ends at its n-th reading, so every stage gets its turn to be cut short.
	for n := int64(0); ; n += 1 + n/3 {
		_, err := ringfinder.Detect(testkit.CancelledAfter(t, n), m, inputFor(m, g))
		if err == nil && n > 0 {
			return
		} else if !errors.Is(err, context.Canceled) {
			t.Fatalf("got %v", err)
		}
	}
}

func usesAStartOnlyIfItSaysSo(t *testing.T, m method.Method) {
	g := readGraph(t, testkit.Case("self-loops"), graphio.Options{})
	in := inputFor(m, g)
	in.Initial = make(graph.Partition, g.Len())
	_, err := ringfinder.Detect(t.Context(), m, in)
	if (err == nil) != slices.Contains(m.Spec().Uses, method.Initial) {
		t.Errorf("got %v", err)
	}
	in.Initial = graph.Partition{0}
	_, err = ringfinder.Detect(t.Context(), m, in)
	testkit.Fails(t, err, "partition")
}

func keepsToAScope(t *testing.T, m method.Method) {
	var edges []graph.Edge
	first := 0
	for _, size := range []int{12, 3, 8, 20} { // cliques, each a component
		for pair := range size * size {
			edges = append(edges, graph.Edge{Source: fmt.Sprint(first + pair/size), Target: fmt.Sprint(first + pair%size), Weight: float64(min(1, pair%(size+1)))})
		}
		first += size
	}
	g := testkit.Must(graph.New(t.Context(), false, edges))
	for s, want := range map[scope.Scope]string{{Largest: true}: "[23]", {Each: true, Fewest: 4}: "[0 15 23]", {Most: 12, Fewest: 8}: "[0 15]", {Largest: true, Most: 12}: "[0]", {Each: true, MinSize: 9}: "[0 23]"} {
		in := inputFor(m, g)
		if !m.Spec().Connected && m.Spec().Takes(method.K) { // it would split a clique if it had to guess k
			if in.K = 1; s.Most > 0 && !s.Largest {
				continue
			}
		}
		p := testkit.Must(ringfinder.Detect(t.Context(), s.Apply(m), in)).Partition
		placed := slices.DeleteFunc([]int{0, 12, 15, 23}, func(u int) bool { return p[u] == graph.Unassigned })
		if fmt.Sprint(placed) != want || !m.Spec().Takes(method.Labels) && (p.Count() != len(placed) || !slices.IsSortedFunc(p.Sizes(), func(a, b int32) int { return int(b - a) })) {
			t.Errorf("%+v gives %v", s, p)
		}
	}
	_, err := ringfinder.Detect(t.Context(), scope.Scope{Fewest: 21}.Apply(m), inputFor(m, g))
	testkit.Fails(t, err, "from 3 to 20")
}

func givesKOnlyIfItSaysSo(t *testing.T, m method.Method) {
	g := readGraph(t, testkit.File(t, "edges.csv", plantedEdges(200, 10, 1)+"x,y,1\nz,z,0\n"), graphio.Options{})
	for _, k := range []int{1, 4, 12, 40, g.Len()} {
		in := inputFor(m, g)
		in.K = k
		if result, err := ringfinder.Detect(t.Context(), m, in); (err == nil) != m.Spec().Takes(method.K) || err == nil && (result.Communities().Len() > k || !m.Spec().AtMostK && result.Communities().Len() < k) {
			t.Errorf("asked for %d: %v", k, err)
		}
	}
	in := inputFor(m, g)
	in.K = g.Len() + 1
	_, err := ringfinder.Detect(t.Context(), m, in)
	testkit.Fails(t, err, "cannot")
}

func areFinite(v *method.Vectors, nodes int) bool {
	return len(v.Values) == nodes*v.Dimensions && !slices.ContainsFunc(v.Values, func(x float32) bool { return x-x != 0 })
}

func embedsIfItSaysSo(t *testing.T, m method.Method) {
	g := readGraph(t, testkit.File(t, "edges.csv", plantedEdges(300, 10, 1)+"z,z,0\n"), graphio.Options{})
	result, err := ringfinder.Embed(t.Context(), m, inputFor(m, g))
	if _, embeds := m.(method.Embedder); !embeds {
		testkit.Fails(t, err, "no vectors", "deepwalk")
		return
	} else if err != nil || !areFinite(result.Vectors, g.Len()) {
		t.Fatalf("a vector is missing or not finite: %v", err)
	}
	nearer := 0
	for u := range 250 {
		own, mate, stranger := result.Vectors.Of(u), result.Vectors.Of(u/50*50+(u+1)%50), result.Vectors.Of(u+50)
		if kernel.Distance(own, mate) < kernel.Distance(own, stranger) {
			nearer++
		}
	}
	if nearer < 210 {
		t.Errorf("only %d of 250 vectors are nearer to one of their own group", nearer)
	}
}

func takesFeaturesForAGraph(t *testing.T, m method.Method) {
	g := readGraph(t, testkit.File(t, "edges.csv", plantedEdges(300, 0, 1)), graphio.Options{})
	in := inputFor(m, g)
	if in.Graph, in.Features = nil, []*feature.Table{plantedFeatures(g.IDs)}; m.Spec().Takes(method.K) {
		in.K = 6
	}
	for c, members := range testkit.Must(ringfinder.Detect(t.Context(), m, in)).Partition.Groups() {
		if len(members) > 0 && members[0]/50 != members[len(members)-1]/50 {
			t.Errorf("community %d joins groups that lie far apart", c)
		}
	}
}
