package anomaly

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
)

// plainWorld works everything out pair by pair, from the definitions.
type plainWorld struct {
	a       [][]float64
	columns []feature.Column // numbers run from 0 to 1 already
	marks   []bool
	degrees []float64
	total   float64
	spread  []float64
}

// randomWorld has numbers, flags, rare flags and categories, some with gaps.
func randomWorld(t *testing.T, r *rand.Rand, weighted bool) (*plainWorld, method.Input) {
	n := 24 + r.IntN(16)
	w, edges := &plainWorld{degrees: make([]float64, n)}, graph.Edges{Sources: []int32{0}, Targets: []int32{1}, Weights: []float64{1}}
	for range n {
		w.a = append(w.a, make([]float64, n))
	}
	for u := range int32(n) {
		for v := int32(2); v < u; v++ {
			if weight := 1.0; r.IntN(4) == 0 {
				if weighted {
					weight = float64(1+r.IntN(8)) / 8
				}
				edges.Sources, edges.Targets, edges.Weights = append(edges.Sources, u), append(edges.Targets, v), append(edges.Weights, weight)
			}
		}
	}
	for i, weight := range edges.Weights {
		u, v := edges.Sources[i], edges.Targets[i]
		w.a[u][v], w.a[v][u], w.total = weight, weight, w.total+2*weight
		w.degrees[u] += weight
		w.degrees[v] += weight
	}
	for c := range 1 + r.IntN(24) {
		kind := r.IntN(4)
		column := feature.Column{Name: fmt.Sprint("f", c), Kind: []feature.Kind{feature.Numeric, feature.Binary, feature.Binary, feature.Categorical}[kind]}
		for range n {
			x := []float64{r.Float64(), float64(r.IntN(2)), float64(r.IntN(16) / 15), float64(r.IntN(3))}[kind]
			if column.Values = append(column.Values, x); c%3 == 2 && r.IntN(5) == 0 {
				column.Values[len(column.Values)-1] = math.NaN()
			}
		}
		if column.Values[c], column.Values[(c+1)%n] = 0, 1; kind == 3 {
			column.Levels = []string{"a", "b", "c"}
		}
		w.columns, w.marks = append(w.columns, column), append(w.marks, column.Kind == feature.Binary)
		known := slices.DeleteFunc(everyone(n), func(u int32) bool { return math.IsNaN(column.Values[u]) })
		w.spread = append(w.spread, w.meanDistance(c, known))
	}
	g := testkit.Must(graph.Build(t.Context(), n, false, edges))
	g.IDs = ids.Numbers(n)
	return w, method.Input{Graph: g, Features: []*feature.Table{{Nodes: g.IDs, Columns: w.columns}}, Seed: 1}
}

func everyone(n int) (all []int32) {
	for u := range int32(n) {
		all = append(all, u)
	}
	return all
}

func someOf(r *rand.Rand, n int) []int32 {
	all := everyone(n)
	r.Shuffle(n, func(i, j int) { all[i], all[j] = all[j], all[i] })
	return slices.Sorted(slices.Values(all[:3+r.IntN(12)]))
}

func (w *plainWorld) distance(t int, u, v int32) float64 {
	x, y := w.columns[t].Values[u], w.columns[t].Values[v]
	switch {
	case u == v || x == y:
		return 0
	case math.IsNaN(x + y):
		return w.spread[t]
	case w.columns[t].Kind == feature.Categorical:
		return 1
	}
	return (x - y) * (x - y)
}

func (w *plainWorld) meanDistance(t int, nodes []int32) (mean float64) {
	for _, u := range nodes {
		for _, v := range nodes {
			mean += w.distance(t, u, v) / float64(len(nodes)*(len(nodes)-1))
		}
	}
	return mean
}

func (w *plainWorld) weights(members []int32, alpha, gamma float64) []float64 {
	r := len(w.columns)
	eligible, first, second := make([]float64, r), make([]float64, r), make([]float64, r)
	for t, column := range w.columns {
		ones := 0
		for _, u := range members {
			if column.Values[u] == 1 {
				ones++
			}
		}
		if g := w.meanDistance(t, members); !w.marks[t] || ones >= 2 {
			if eligible[t], second[t] = 1, math.Exp(-g/w.spread[t]/gamma); g < w.spread[t]-1e-9 {
				first[t] = w.spread[t] / (g + 2/float64(len(members)*(len(members)-1)))
			}
		}
	}
	if sum(eligible) == 0 {
		return slices.Repeat([]float64{1 / float64(r)}, r)
	} else if sum(first) == 0 {
		first = eligible
	}
	weights := make([]float64, r)
	for t := range weights {
		weights[t] = alpha*first[t]/sum(first) + (1-alpha)*second[t]/sum(second)
	}
	return weights
}

func pick(xs []float64, nodes []int32) (picked []float64) {
	for _, u := range nodes {
		picked = append(picked, xs[u])
	}
	return picked
}

func sum(xs []float64) (total float64) {
	for _, x := range xs {
		total += x
	}
	return total
}

func (w *plainWorld) terms(members []int32, weights []float64) (inside, boundary float64) {
	for _, u := range members {
		for _, v := range everyone(len(w.a)) {
			var far, usual float64
			for t, weight := range weights {
				far, usual = far+weight*w.distance(t, u, v), usual+weight*w.spread[t]
			}
			if term := (w.a[u][v] - w.degrees[u]*w.degrees[v]/w.total) * math.Exp(-far/usual); slices.Contains(members, v) {
				inside += term
			} else if term > 0 {
				boundary += term
			}
		}
	}
	return inside, boundary
}

func (w *plainWorld) normality(members []int32) float64 {
	var flags [][]float64
	for _, column := range w.columns {
		known := slices.DeleteFunc(slices.Clone(column.Values), math.IsNaN)
		for level := range max(1, len(column.Levels)) {
			x := slices.Clone(column.Values)
			for u := range x {
				if column.Levels != nil {
					x[u] = map[bool]float64{true: 1}[x[u] == float64(level)]
				} else if math.IsNaN(x[u]) {
					x[u] = sum(known) / float64(len(known))
				}
			}
			flags = append(flags, x)
		}
	}
	best, squares := -1.0, 0.0
	for _, x := range flags {
		var inner, least, surprise, outer, held float64
		for _, u := range members {
			held += x[u]
			for _, v := range everyone(len(w.a)) {
				chance := w.degrees[u] * w.degrees[v] / w.total
				if e := w.a[u][v] * (1 - min(1, chance)); slices.Contains(members, v) {
					inner, least, surprise = inner+(w.a[u][v]-chance)*x[u]*x[v], least-chance, surprise+e
				} else {
					outer += e * (1 - math.Abs(x[u]-x[v]))
				}
			}
		}
		if y := (inner-least)/(float64(len(members)*len(members))-least) - outer/max(1e-300, surprise+outer); held > 0 {
			best, squares = max(best, y), squares+math.Pow(max(0, y), 2)
		}
	}
	if squares > 0 {
		return math.Sqrt(squares)
	}
	return best
}

func near(t *testing.T, what string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Fatalf("%s is %v, want %v", what, got, want)
	}
}

func rank(t *testing.T, in method.Input, options Options, lists ...[]int32) *Ranking {
	t.Helper()
	if options.SBAM == nil {
		options.SBAM = NewSBAM(nil)
	}
	return testkit.Must(Rank(t.Context(), in, graph.CoverOf(in.Graph.Len(), lists), options))
}

func TestQualityAgreesWithItsDefinition(t *testing.T) {
	for seed := range 150 {
		r := testkit.Random(seed)
		w, in := randomWorld(t, r, seed%2 == 0)
		members, settings := someOf(r, len(w.a)), NewSBAM(nil)
		settings.Strategy, settings.Gamma = []string{"fusion", "distance", "entropy"}[seed%3], []float64{0.2, 1e9}[seed%5/4]
		weights := w.weights(members, []float64{0.42, 1, 0}[seed%3], settings.Gamma)
		inside, boundary := w.terms(members, weights)
		got := rank(t, in, Options{SBAM: settings}, members).Communities[0]
		near(t, fmt.Sprint("seed ", seed, ": inside"), got.Inside, inside, 1e-5)
		near(t, "boundary", got.Boundary, boundary, 1e-4)
		var own, usual, broad float64
		for c, weight := range weights {
			g := w.meanDistance(c, members)
			own, usual, broad = own+weight*g, usual+weight*w.spread[c], broad+max(0, w.spread[c]-g)/sum(w.spread)
		}
		near(t, "sameness", got.Sameness, 1-own/usual, 1e-5)
		near(t, "breadth", got.Breadth, broad, 1e-5)
		for _, trait := range got.Traits {
			near(t, "a weight", trait.Weight, weights[slices.IndexFunc(w.columns, func(c feature.Column) bool { return c.Name == trait.Attribute })], 1e-5)
		}
	}
}

func TestAMENAgreesWithItsDefinition(t *testing.T) {
	for seed := range 150 {
		r := testkit.Random(seed)
		w, in := randomWorld(t, r, false)
		lists := [][]int32{someOf(r, len(w.a)), someOf(r, len(w.a)), everyone(len(w.a))[3:]}
		for _, c := range rank(t, in, Options{Method: "amen", Direction: High}, lists...).Communities {
			near(t, fmt.Sprint("seed ", seed, ": normality"), c.Score, w.normality(lists[c.Number]), 1e-5)
		}
	}
}

// The twin tries each candidate by working out the whole sum with and without it.
func TestARoundOfRefinementMakesExactlyTheMovesThatGain(t *testing.T) {
	moved := 0
	for seed := range 40 {
		r := testkit.Random(seed)
		w, in := randomWorld(t, r, seed%2 == 0)
		start, settings := someOf(r, len(w.a)), NewSBAM(nil)
		settings.Iterations = 1
		if volume := sum(pick(w.degrees, start)); volume > 0.6*w.total {
			continue
		}
		members, weights := start, w.weights(start, 0.42, 0.2)
		worth := func(members []int32) float64 {
			inside, boundary := w.terms(members, weights)
			return inside - boundary
		}
		for _, v := range everyone(len(w.a)) {
			links, flipped := 0, slices.DeleteFunc(slices.Clone(members), func(u int32) bool { return u == v })
			for _, u := range start {
				links += int(math.Ceil(w.a[u][v]))
			}
			if len(flipped) == len(members) {
				flipped = append(flipped, v)
			}
			if (links >= 2 || slices.Contains(start, v)) && len(flipped) >= 3 && len(flipped) <= 2*len(start) && worth(flipped) > worth(members)+1e-6*w.degrees[v] {
				members, moved = flipped, moved+1
			}
		}
		if got := rank(t, in, Options{SBAM: settings, Refine: true}, start).Cover.Of(0); !slices.Equal(got, slices.Sorted(slices.Values(members))) {
			t.Errorf("seed %d: %v became %v, want %v", seed, start, got, members)
		}
	}
	if moved < 100 {
		t.Errorf("only %d moves were tried", moved)
	}
}

func TestTrianglesAgreeWithAllTriples(t *testing.T) {
	for seed := range 20 {
		w, in := randomWorld(t, testkit.Random(seed), false)
		for u, got := range testkit.Must(countTriangles(t.Context(), in.Graph)) {
			want := 0.0
			for v := range w.a {
				for x := range v {
					want += w.a[u][v] * w.a[u][x] * w.a[v][x]
				}
			}
			near(t, "a count of triangles", float64(got), want, 0)
		}
	}
}

// The margin comes from the dual, so it is at least that of any weights. If its own weights reach it, it is the best.
func TestTheWeightsOfTheWidestMarginReachIt(t *testing.T) {
	for seed := range 300 {
		r := testkit.Random(seed)
		linked, apart, distances := 1+r.IntN(60), 1+r.IntN(60), make([][]float64, 1+r.IntN(30))
		for a := range distances {
			for i := range linked + apart {
				d := r.Float64() * (0.5 + 0.5*float64(min(1, i/linked)))
				if seed%2 == 0 { // flags tie often, which is where the simplex method could cycle
					d = math.Round(d + 0.1)
				}
				distances[a] = append(distances[a], d)
			}
		}
		marginOf := func(weights []float64) float64 {
			d := make([]float64, linked+apart)
			for a, weight := range weights {
				for i := range d {
					d[i] += weight * distances[a][i]
				}
			}
			best := func(own []float64, sign float64) float64 {
				most := math.Inf(-1)
				for _, bar := range own {
					value := sign * bar
					for _, x := range own {
						value -= 5 * max(0, sign*(bar-x)) / float64(len(own))
					}
					most = max(most, value)
				}
				return most
			}
			return best(d[:linked], -1) + best(d[linked:], 1)
		}
		margin, weights := widestMargin(distances, linked, 5)
		near(t, "the sum of the weights", sum(weights), 1, 1e-7)
		near(t, fmt.Sprint("seed ", seed, ": the margin"), margin, marginOf(weights), 1e-7)
		if even := slices.Repeat([]float64{1 / float64(len(weights))}, len(weights)); slices.Min(weights) < -1e-7 || marginOf(even) > margin+1e-7 {
			t.Fatalf("seed %d: a weight is negative, or even weights do better", seed)
		}
	}
}
