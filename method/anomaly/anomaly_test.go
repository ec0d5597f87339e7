package anomaly

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
)

func withColumns(t *testing.T, n int, edges graph.Edges, columns ...feature.Column) method.Input {
	g := testkit.Must(graph.Build(t.Context(), n, false, edges))
	g.IDs = ids.Numbers(n)
	return method.Input{Graph: g, Features: []*feature.Table{{Nodes: g.IDs, Columns: columns}}, Seed: 1}
}

func numbers(name string, values ...float64) feature.Column {
	return feature.Column{Name: name, Kind: feature.KindOf(values), Values: values}
}

var twoTriangles = graph.Edges{Sources: []int32{0, 0, 1, 3, 3, 4, 2}, Targets: []int32{1, 2, 2, 4, 5, 5, 3}}

func TestTwoTriangles(t *testing.T) {
	in, own := withColumns(t, 6, twoTriangles, numbers("x", 0, .1, .2, 1, .6, .8), numbers("y", 0, 1, .5, .5, 0, 1)), []int32{0, 1, 2}
	for strategy, want := range map[string]float64{"distance": 1, "entropy": 0.997402, "fusion": 0.998493} {
		settings := NewSBAM(nil)
		settings.Strategy = strategy
		near(t, strategy, rank(t, in, Options{SBAM: settings}, own).Communities[0].Traits[0].Weight, want, 1e-6)
	}
	c, normality := rank(t, in, Options{}, own).Communities[0], -rank(t, in, Options{Method: "amen"}, own).Communities[0].Score
	for i, got := range []float64{c.Inside, c.Boundary, c.Quality, -c.Score, c.Sameness, c.Breadth, normality, c.Density, c.Conductance} {
		near(t, fmt.Sprint("figure ", i), got, []float64{2.286885, 0.052743, 0.319163, 0.319163, 0.937973, 0.427793, 0.329953, 1, 1.0 / 7}[i], 1e-6)
	}
	testkit.Contains(t, c.Reason(), "100% of pairs are linked, and 14% of their links lead outside", "x from 0 to 0.2 (100% inside, 0% outside).")
}

func TestWithNoAttributesInsideIsTheTermOfModularity(t *testing.T) {
	r := rank(t, withColumns(t, 6, twoTriangles, numbers("same", 2, 2, 2, 2, 2, 2)), Options{Direction: High}, []int32{0, 1, 2}, everyone(6), []int32{0, 1})
	near(t, "inside", r.Communities[0].Inside/14, 3.0/7-0.25, 1e-12)
	near(t, "the boundary of the whole graph", r.Communities[1].Boundary, 0, 0)
	testkit.Contains(t, strings.Join(r.Warnings, " "), "1 community with fewer than 3", "no attribute varies")
}

func planted(t *testing.T, kind string, change func(*generate.AttributedLFR)) (*generate.Attributed, method.Input) {
	model := generate.DefaultAttributedLFR()
	if model.Nodes, model.Type = 2000, kind; change != nil {
		change(&model)
	}
	a, _, err := model.Generate(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return a, method.Input{Graph: a.Graph, Features: []*feature.Table{a.Features}, Seed: 1}
}

func scoresOf(r *Ranking) []float64 {
	scores := make([]float64, r.Cover.Len())
	for _, c := range r.Communities {
		scores[c.Number] = c.Score
	}
	return scores
}

func TestUnitsNamesLayoutAndThreadsChangeNothing(t *testing.T) {
	a, in := planted(t, "mixed", func(m *generate.AttributedLFR) { m.Nodes, m.Attributes = 1200, 8 })
	rare, random := make([]float64, 1200), testkit.Random(1)
	for range 100 {
		rare[random.IntN(len(rare))] = math.Exp(3 * random.NormFloat64())
	}
	a.Features.Columns = append(a.Features.Columns, numbers("rare", rare...))
	other, sparse := in, &feature.Table{Nodes: a.Graph.IDs, Sparse: true}
	other.Features = []*feature.Table{sparse, {Nodes: a.Graph.IDs, Columns: []feature.Column{numbers("constant", make([]float64, 1200)...)}}}
	for _, column := range slices.Backward(a.Features.Columns) {
		changed := feature.Column{Name: column.Name, Kind: column.Kind, Levels: column.Levels}
		for u, x := range column.Values {
			if column.Kind == feature.Categorical {
				changed.Values = append(changed.Values, 9-x)
			} else if x != 0 {
				changed.Nodes, changed.Values = append(changed.Nodes, int32(u)), append(changed.Values, x*map[bool]float64{true: 1e200, false: 1}[column.Kind == feature.Numeric])
			}
		}
		into := other.Features[min(1, len(changed.Levels))]
		into.Columns = append(into.Columns, changed)
	}
	edges := a.Graph.Edges(1e-100)
	edges.Sources, edges.Targets, edges.Weights = append(edges.Targets, 5), append(edges.Sources, 5), append(edges.Weights, 7)
	other.Graph = testkit.Must(graph.Build(t.Context(), 1200, true, edges))
	other.Graph.IDs = a.Graph.IDs
	for _, spec := range Specs() {
		options := Options{Method: spec.Name, SBAM: NewSBAM(nil), Refine: true}
		want := testkit.Must(Rank(testkit.Threads(t, 1), in, a.Communities, options))
		if again := testkit.Must(Rank(testkit.Threads(t, 5), in, a.Communities, options)); !reflect.DeepEqual(again.Communities, want.Communities) {
			t.Errorf("%s depends on the threads", spec.Name)
		}
		for k, got := range scoresOf(testkit.Must(Rank(t.Context(), other, a.Communities, options))) {
			near(t, spec.Name, got, scoresOf(want)[k], 1e-4)
		}
	}
}

func TestOneVastValueDoesNotFlattenItsColumn(t *testing.T) {
	a, in := planted(t, "numeric", func(m *generate.AttributedLFR) { m.Attributes, m.Subspace = 2, 1 })
	a.Features.Columns[0].Values[0], a.Features.Columns[1].Values[1] = 1e9, -1e9
	for _, c := range rank(t, in, Options{}, a.Communities.Lists()...).Communities {
		if want := a.Features.Columns[a.Subspaces[c.Number][0]].Name; c.Traits[0].Attribute != want || c.Traits[0].Outside > 0.6 {
			t.Errorf("community %d agrees on %s, but got %v", c.Number, want, c.Traits)
		}
	}
}

func TestWhatATraitSaysCanBeCounted(t *testing.T) {
	a, in := planted(t, "mixed", func(m *generate.AttributedLFR) { m.Missing = 0.1 })
	for _, column := range a.Features.Columns {
		for u := 0; u < len(column.Values) && column.Kind == feature.Numeric; u++ {
			column.Values[u] = math.Round(18 + 70*column.Values[u])
		}
	}
	r := rank(t, in, Options{}, a.Communities.Lists()...)
	for _, c := range r.Communities {
		for _, trait := range c.Traits {
			column := a.Features.Columns[testkit.Must(strconv.Atoi(trait.Attribute[1:]))-1]
			ends := strings.Split(strings.TrimPrefix(trait.Value, "c"), " to ")
			low, high := testkit.Must(strconv.ParseFloat(ends[0], 64)), testkit.Must(strconv.ParseFloat(ends[len(ends)-1], 64))
			have, stated := map[bool]float64{}, map[bool]float64{}
			for u, x := range column.Values {
				member := slices.Contains(r.Cover.Of(c.Number), int32(u))
				if !math.IsNaN(x) {
					stated[member]++
				}
				if x >= low && x <= high {
					have[member]++
				}
			}
			near(t, trait.String(), trait.Inside, have[true]/stated[true], 1e-12)
			near(t, trait.String(), trait.Outside, have[false]/stated[false], 1e-12)
			bars, _ := r.Histogram(&c, trait)
			var whole Bar
			for _, bar := range bars {
				whole.Inside, whole.Outside = whole.Inside+bar.Inside, whole.Outside+bar.Outside
			}
			near(t, "the bars", whole.Inside+2*whole.Outside, 3, 1e-9)
		}
	}
}

// Two halves with an attribute each: a pair is alike or not, so the sum over all pairs is known.
func TestAVastCommunityIsSampledClosely(t *testing.T) {
	const n, size = 200_000, 100_000
	var ring graph.Edges
	half := make([]float64, n)
	for u := range int32(n) {
		ring.Sources, ring.Targets, half[u] = append(ring.Sources, u), append(ring.Targets, (u+1)%n), float64(u/(size/2)%2)
	}
	in, unlike := withColumns(t, n, ring, numbers("half", half...)), math.Exp(-2)
	c := rank(t, in, Options{Refine: true}, everyone(size)).Communities[0]
	near(t, "quality", c.Quality, 1-0.5*(1+unlike)/2, 0.01)
	near(t, "size", float64(c.Size), size, 2)
}

func TestAHubInManyCommunitiesIsSampledClosely(t *testing.T) {
	const blades = 6000
	var edges graph.Edges
	var lists [][]int32
	values, random := []float64{0.5}, testkit.Random(1)
	for u := int32(1); u < 2*blades; u += 2 {
		edges.Sources, edges.Targets = append(edges.Sources, 0, 0, u), append(edges.Targets, u, u+1, u+1)
		lists, values = append(lists, []int32{0, u, u + 1}), append(values, random.Float64(), random.Float64())
	}
	in := withColumns(t, 2*blades+1, edges, numbers("x", values...))
	all, alone := rank(t, in, Options{}, lists...), rank(t, in, Options{}, lists[0])
	if testkit.Contains(t, strings.Join(all.Warnings, " "), "sampled"); alone.Warnings != nil {
		t.Error(alone.Warnings)
	}
	near(t, "the score", scoresOf(all)[0], scoresOf(alone)[0], 0.02)
}

func TestOddBallSeesACliqueAndAStar(t *testing.T) {
	a, in := planted(t, "numeric", func(m *generate.AttributedLFR) { m.Mixing, m.MixingSpread = 0.5, 0 })
	edges, clique, star := a.Graph.EdgeList(), everyone(2030)[2000:], everyone(2400)[2030:]
	for i, u := range clique {
		for _, v := range clique[:i] {
			edges.Sources, edges.Targets = append(edges.Sources, u), append(edges.Targets, v)
		}
	}
	edges.Sources, edges.Targets = append(edges.Sources, slices.Repeat(star[:1], len(star)-1)...), append(edges.Targets, star[1:]...)
	in.Graph = withColumns(t, 2400, edges).Graph
	lists := append([][]int32{clique, star}, a.Communities.Lists()...)
	either, dense := rank(t, in, Options{Method: "oddball"}, lists...).Communities, rank(t, in, Options{Method: "oddball", Direction: Ring}, lists...).Communities
	if either[0].Number+either[1].Number != 1 || dense[0].Number != 0 || dense[len(dense)-1].Number != 1 {
		t.Errorf("the first are %d and %d, and towards cliques %d", either[0].Number, either[1].Number, dense[0].Number)
	}
}

func TestATrendIgnoresTheOddAndSurvivesTies(t *testing.T) {
	var points []sized
	for i := range 1000 {
		points = append(points, sized{float64(i % 50), 3 - 0.5*float64(i%50) + 40*float64(i%7/6)})
	}
	got := fitTrend(points, 1)
	near(t, "the line", got.level+10*got.slope, -2, 1e-9)
	near(t, "the deviation", got.deviation, 1.2533*40/7, 0.1)
}

func TestEveryMethodStopsWhenCancelled(t *testing.T) {
	a, in := planted(t, "mixed", func(m *generate.AttributedLFR) { m.Nodes = 500 })
	for _, spec := range Specs() {
		for n := int64(0); ; n += 1 + n/4 {
			if _, err := Rank(testkit.CancelledAfter(t, n), in, a.Communities, Options{Method: spec.Name, SBAM: NewSBAM(nil), Refine: true}); err == nil && n > 0 {
				break
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("%s: %v", spec.Name, err)
			}
		}
	}
}

func TestOddInputsGetFiniteScores(t *testing.T) {
	gaps := numbers("gaps", math.NaN(), math.NaN(), math.NaN(), -1e308, 1e308, 5)
	for _, in := range []method.Input{withColumns(t, 6, graph.Edges{}, gaps), withColumns(t, 6, twoTriangles), withColumns(t, 6, twoTriangles, gaps),
		withColumns(t, 6, twoTriangles, numbers("tiny", 0, 5e-324, 0, 0, 0, 5e-324), numbers("once", 0, 0, 0, 0, 0, 1))} {
		for _, spec := range Specs() {
			for _, d := range []Direction{Low, High, Ring} {
				for _, c := range rank(t, in, Options{Method: spec.Name, Direction: d, Refine: d == High}, slices.Repeat([][]int32{{0, 1, 2}, everyone(6), {3, 4, 5}, nil}, 7)...).Communities {
					if c.Score-c.Score != 0 || strings.Contains(c.Reason(), "NaN") {
						t.Fatalf("%s, %s: %v: %s", spec.Name, d, c.Score, c.Reason())
					}
				}
			}
		}
	}
}
