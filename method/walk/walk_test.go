package walk

import (
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
)

// groups is count groups of size nodes. Each node draws four edges, and a share of them leave its group.
func groups(t *testing.T, count, size int, leaving float64) *graph.Graph {
	var edges graph.Edges
	r, n := testkit.Random(size), count*size
	for i := range 4 * n {
		u, v := i%n, r.IntN(n)
		if r.Float64() >= leaving {
			v = u/size*size + v%size
		}
		if u != v {
			edges.Sources, edges.Targets, edges.Weights = append(edges.Sources, int32(u)), append(edges.Targets, int32(v)), append(edges.Weights, 1+3*r.Float64())
		}
	}
	return testkit.Must(graph.Build(t.Context(), n, false, edges))
}

func TestAliasTablesHoldTheirWeights(t *testing.T) {
	for seed := range 300 {
		r := testkit.Random(seed)
		weights, total := []float64{1}, 1.0
		for range r.IntN(12) {
			w := float64(r.IntN(3)) * math.Pow(r.Float64(), float64(seed%4))
			weights, total = append(weights, w), total+w
		}
		table, chances := make([]slot, len(weights)), make([]float64, len(weights))
		fillAlias(table, slices.Clone(weights))
		for i, s := range table {
			keep := float64(s.keep) / (1 << 32)
			chances[i] += keep / float64(len(table))
			chances[s.other] += (1 - keep) / float64(len(table))
		}
		for i, w := range weights {
			testkit.Near(t, "chance", chances[i], w/total)
		}
	}
}

func TestStepsFollowTheWeightsAndTheBias(t *testing.T) {
	const length = 60_000
	g := groups(t, 1, 7, 0)
	for _, bias := range []Bias{{1, 1}, {0.2, 3}, {4, 0.05}} {
		nodes, random := make([]int32, length), work.Stream(1)
		testkit.Must(newWalker(t.Context(), g, bias)).walk(nodes, make([]int64, length), []int32{0}, length, &random)
		counts, pairs := map[[3]int32]float64{}, map[[2]int32]float64{}
		for at := range length - 2 {
			counts[[3]int32(nodes[at:])]++
			pairs[[2]int32(nodes[at:])]++
		}
		for pair, count := range pairs {
			from, u := pair[0], pair[1]
			weights, total := map[int32]float64{}, 0.0
			for i, x := range g.Neighbours(u) {
				if weights[x] = g.Weight(u, i); x == from {
					weights[x] /= bias.P
				} else if !slices.Contains(g.Neighbours(from), x) {
					weights[x] /= bias.Q
				}
				total += weights[x]
			}
			for x := range int32(g.Len()) {
				if want := count * weights[x] / total; math.Abs(counts[[3]int32{from, u, x}]-want) > 5*math.Sqrt(want) {
					t.Errorf("%v: from %d by %d to %d %v times, want %.0f", bias, from, u, x, counts[[3]int32{from, u, x}], want)
				}
			}
		}
	}
}

func TestTheTreeGivesProbabilitiesAndShortPathsToCommonNodes(t *testing.T) {
	visits := []float64{8, 0, 1, 4, 1, 2}
	leaves := []int32{0, 2, 3, 4, 5}
	tree, depth := huffman(leaves, visits, 1)
	scores, total, depths := linalg.Uniform(1, len(tree), -2, 2, 1).Row(0), 0.0, []int{}
	for _, u := range leaves {
		chance, steps := 1.0, 0
		for b := tree[u]; b.up != noRow; b, steps = tree[b.up], steps+1 {
			chance /= 1 + math.Exp(float64((1-2*b.side)*scores[b.up]))
		}
		total, depths = total+chance, append(depths, steps)
	}
	if testkit.Near(t, "total", total, 1); !slices.Equal(depths, []int{1, 4, 2, 4, 3}) || depth != 4 {
		t.Errorf("depths %v, at most %d", depths, depth)
	}
}

func TestVectorsIgnoreTheThreads(t *testing.T) {
	g := groups(t, 22, 50, 0.2)
	quick := Options{Dimensions: 20, Walks: 2, Length: 12, Window: 4, Epochs: 2, Rate: 0.025}
	sampled := quick
	sampled.Negative = 3
	for _, m := range []method.Embedder{&DeepWalk{quick}, &Node2Vec{sampled, Bias{2, 0.5}}, &GEMSEC{sampled, Bias{1, 2}, 0.1, 1, 1}} {
		vectors := func(threads int, seed uint64) []float32 {
			return testkit.Must(m.Embed(testkit.Threads(t, threads), method.Input{Graph: g, K: 5, Seed: seed})).Vectors.Values
		}
		if want := vectors(1, 1); !slices.Equal(vectors(3, 1), want) || slices.Equal(vectors(1, 2), want) {
			t.Errorf("%s depends on the threads, or not on the seed", m.Spec().Name)
		}
	}
}

func TestOverlapsAreJaccardIndices(t *testing.T) {
	g := groups(t, 3, 12, 0.2)
	shares := overlaps(t.Context(), linalg.Adjacency(g))
	for u := range int32(g.Len()) {
		for i, v := range g.Neighbours(u) {
			both := slices.Concat(g.Neighbours(u), g.Neighbours(v))
			either := len(slices.Compact(slices.Sorted(slices.Values(both))))
			if got, want := shares[g.Offsets[u]+int64(i)], float32(len(both)-either)/float32(either); got != want {
				t.Fatalf("%d and %d: %v, want %v", u, v, got, want)
			}
		}
	}
}

func TestAttractionIsAGradientStepThatNeverOvershoots(t *testing.T) {
	a, b := []float32{0, 0}, []float32{3, 4}
	if attract(a, b, 1.25, 1); !slices.Equal(slices.Concat(a, b), []float32{0.75, 1, 2.25, 3}) {
		t.Error(a, b)
	}
	for range 2 { // the second time, there is no direction
		if attract(a, b, 100, 1); !slices.Equal(slices.Concat(a, b), []float32{1.5, 2, 1.5, 2}) {
			t.Error(a, b)
		}
	}
}

func TestGEMSECsTermsAct(t *testing.T) {
	g := groups(t, 4, 40, 0.45)
	run := func(change func(m *GEMSEC)) (*method.Result, float64) {
		m := NewGEMSEC()
		m.Length = 30
		change(m)
		result := testkit.Must(m.Run(t.Context(), method.Input{Graph: g, K: 4, Seed: 1}))
		spread := 0.0
		for _, members := range result.Partition.Groups() {
			for i, u := range members[1:] {
				spread += float64(kernel.Distance(result.Vectors.Of(int(u)), result.Vectors.Of(int(members[i]))))
			}
		}
		return result, spread
	}
	plain, loose := run(func(m *GEMSEC) { m.Gamma, m.FinalGamma, m.Smoothness = 0, 0, 0 })
	m := NewGEMSEC()
	m.Length = 30
	if skipGram := testkit.Must((&Node2Vec{m.Options, m.Bias}).Embed(t.Context(), method.Input{Graph: g, Seed: 1})); !slices.Equal(plain.Vectors.Values, skipGram.Vectors.Values) {
		t.Error("without its two terms, it is not skip-gram")
	}
	_, clustered := run(func(m *GEMSEC) { m.Smoothness = 0 })
	_, smooth := run(func(m *GEMSEC) { m.Gamma, m.FinalGamma = 0, 0 })
	if clustered > 0.8*loose || smooth > 0.9*loose {
		t.Errorf("the spread is %v alone, %v with centres and %v with smoothing", loose, clustered, smooth)
	}
	polished, _ := run(func(m *GEMSEC) { m.Gamma, m.FinalGamma, m.Smoothness, m.Polish = 0, 0, 0, true })
	modularity := func(r *method.Result) float64 {
		return testkit.Must(metric.MeasureFlows(t.Context(), g, r.Partition)).Modularity(1)
	}
	if polished.Partition.Count() != 4 || modularity(polished) <= modularity(plain) {
		t.Errorf("polishing gives %d communities, and takes modularity from %v to %v", polished.Partition.Count(), modularity(plain), modularity(polished))
	}
	testkit.Near(t, "the last gamma", (&clustering{GEMSEC: m}).gamma(1), m.FinalGamma)
}

func TestARateTooHighIsRefused(t *testing.T) {
	m := NewDeepWalk()
	m.Rate = 1
	_, err := m.Embed(t.Context(), method.Input{Graph: groups(t, 2, 20, 0.1)})
	testkit.Fails(t, err, "--rate")
}
