package modularity

import (
	"maps"
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// blocks has loose groups of 25, self-loops and uneven weights.
func blocks(t *testing.T, seed, n int, directed bool) *graph.Graph {
	r := testkit.Random(seed)
	var e graph.Edges
	for range 5 * n {
		u, v := r.IntN(n), r.IntN(n)
		if r.IntN(10) < 7 {
			v = min(n-1, u/25*25+v%25)
		}
		e.Sources, e.Targets, e.Weights = append(e.Sources, int32(u)), append(e.Targets, int32(v)), append(e.Weights, 0.2+r.Float64())
	}
	return testkit.Must(graph.Build(t.Context(), n, directed, e))
}

// objective is written from the definitions, in units of weight.
func objective(g *graph.Graph, p graph.Partition, o Options) float64 {
	out, in, size := make([]float64, 2*len(p)), make([]float64, 2*len(p)), make([]float64, 2*len(p))
	var inside, total, penalty float64
	for u := range int32(g.Len()) {
		size[p[u]]++
		for i, v := range g.Neighbours(u) {
			w := g.Weight(u, i)
			if !g.Directed && u != v {
				w /= 2
			}
			if out[p[u]], in[p[v]], total = out[p[u]]+w, in[p[v]]+w, total+w; p[u] == p[v] {
				inside += w
			}
		}
	}
	for c := range size {
		if o.Objective == "cpm" {
			penalty += size[c] * (size[c] - 1) / 2
		} else {
			penalty += out[c] * in[c] / total
		}
	}
	return inside - o.Resolution*penalty
}

func settings(seed int) Options {
	return []Options{{Objective: "modularity", Resolution: 1}, {Objective: "modularity", Resolution: 2.5}, {Objective: "cpm", Resolution: 0.05}}[seed%3]
}

func run(t *testing.T, o Options, in method.Input) *method.Result {
	return testkit.Must((&Leiden{o}).Run(t.Context(), in))
}

// This covers moving, on one thread and in batches, and merging, which must preserve the objective.
func TestPredictedGainsAreTheTrueOnes(t *testing.T) {
	for seed := range 12 {
		g, options := blocks(t, seed, []int{200, 6000}[seed/6], seed%2 == 0), settings(seed)
		o, first, err := newOptimiser(testkit.Threads(t, 3), method.Input{Graph: g, Seed: uint64(seed)}, options, seed%4 != 0)
		if err != nil {
			t.Fatal(err)
		}
		p, unit := graph.Partition(work.Sequence(g.Len())), slices.Max(g.Weights)
		for range 2 {
			before := objective(g, p, options)
			var gain float64
			if p, _, gain, err = o.iterate(first, p); err != nil {
				t.Fatal(err)
			}
			// Splitting a community that came apart gains too, and is not counted.
			if real := (objective(g, p, options) - before) / unit; gain < 0 || real < gain-1e-5*o.total || o.refines && real > gain+1e-3*o.total {
				t.Errorf("seed %d: predicted %v, but gained %v", seed, gain, real)
			}
		}
	}
}

func TestNoMoveOrMergeHelpsLeidensResult(t *testing.T) {
	for seed := range 12 {
		g, o := blocks(t, seed, 100, seed%2 == 0), settings(seed)
		o.Iterations = 30
		p := run(t, o, method.Input{Graph: g, Seed: 1}).Partition
		best, k := objective(g, p, o)+1e-4, int32(p.Count())
		for u, own := range p {
			for p[u] = 0; p[u] <= k; p[u]++ {
				if objective(g, p, o) > best {
					t.Fatalf("seed %d: moving node %d helps", seed, u)
				}
			}
			p[u] = own
		}
		for pair := range k * k {
			merged := slices.Clone(p)
			for u, c := range p {
				if c == pair/k {
					merged[u] = pair % k
				}
			}
			if objective(g, merged, o) > best {
				t.Fatalf("seed %d: a merge helps", seed)
			}
		}
	}
}

func TestOnlyCPMKeepsThirtyCliquesApart(t *testing.T) {
	var e graph.Edges
	for u := range int32(150) {
		for v := u + 1; v < u/5*5+5 || u%5 == 4 && v == u+1; v++ {
			e.Sources, e.Targets = append(e.Sources, u), append(e.Targets, v%150)
		}
	}
	in := method.Input{Graph: testkit.Must(graph.Build(t.Context(), 150, false, e))}
	if k := run(t, Options{Objective: "cpm", Resolution: 0.5}, in).Partition.Count(); k != 30 {
		t.Errorf("cpm found %d", k)
	}
	if k := run(t, NewLeiden().Options, in).Partition.Count(); k > 20 {
		t.Errorf("modularity found %d", k)
	}
	if result := run(t, Options{Objective: "cpm", Resolution: 1}, in); len(result.Warnings) != 1 {
		t.Error("no warning that every node is alone")
	}
}

func TestMaxSizeHoldsEvenFromALargerStart(t *testing.T) {
	g, o := blocks(t, 1, 6000, false), NewLeiden().Options
	o.MaxSize = 12
	for _, initial := range []graph.Partition{nil, make(graph.Partition, g.Len())} {
		if largest := run(t, o, method.Input{Graph: g, Initial: initial}).Partition.Sizes()[0]; largest != 12 {
			t.Errorf("the largest community has %d nodes", largest)
		}
	}
}

func TestAStartIsKeptOrBettered(t *testing.T) {
	g, o := blocks(t, 2, 1500, false), NewLeiden().Options
	good := run(t, o, method.Input{Graph: g}).Partition
	o.Iterations = 1
	kept := slices.Clone(good)
	warm, cold := run(t, o, method.Input{Graph: g, Initial: good, Seed: 9}), run(t, o, method.Input{Graph: g, Seed: 9})
	if q := objective(g, warm.Partition, o); q < objective(g, good, o)-1e-6 || q <= objective(g, cold.Partition, o) || !slices.Equal(good, kept) {
		t.Error("the start was ignored, worsened or overwritten")
	}
}

func TestLevelsNest(t *testing.T) {
	g, louvain := blocks(t, 3, 3000, false), NewLouvain()
	louvain.Hierarchy = true
	result := testkit.Must(louvain.Run(t.Context(), method.Input{Graph: g}))
	levels, last := append(result.Levels, result.Partition), math.MaxInt
	for i, level := range levels {
		parent := map[int32]int32{}
		for u := 0; i > 0 && u < len(level); u++ {
			if c, ok := parent[levels[i-1][u]]; ok && c != level[u] {
				t.Fatalf("level %d is not inside level %d", i, i+1)
			}
			parent[levels[i-1][u]] = level[u]
		}
		if level.Count() >= last {
			t.Errorf("level %d merges nothing", i+1)
		}
		last = level.Count()
	}
	louvain.Levels = 1
	if first := testkit.Must(louvain.Run(t.Context(), method.Input{Graph: g})); len(levels) < 3 || !slices.Equal(first.Partition, levels[0]) {
		t.Errorf("one level is not the first of %d", len(levels))
	}
}

func TestTheShortlistSumsAsTheDenseTallyDoes(t *testing.T) {
	random, label := testkit.Random(1), work.Sequence(1<<20)
	for _, weighted := range []bool{false, true} {
		tally, nodes := newTally(len(label)), make([]int32, 200)
		var want []map[int32]float64
		for i := range nodes {
			nodes[i], want = int32(i)<<10, append(want, map[int32]float64{int32(i) << 10: 0})
			for range random.IntN(1 + i*i/10) { // some rows outgrow the table
				c, w := random.Int32N(1000)<<10, float32(1)
				if tally.labels = append(tally.labels, c); weighted {
					w = float32(1 + random.IntN(4))
					tally.weights = append(tally.weights, w)
				}
				want[i][c] += float64(w)
			}
			tally.ends = append(tally.ends, len(tally.labels))
		}
		tally.list.fill(tally, nodes, label)
		read := 0
		for i, end := range tally.ends {
			got, rivals := map[int32]float64{}, tally.list.rivals[read:end]
			for k, r := range rivals {
				if got[r.label] = r.weight; k > 1 && r.weight > rivals[1].weight {
					t.Fatalf("node %d: the heaviest is not first", i)
				}
			}
			if read = end; !maps.Equal(got, want[i]) || len(rivals) != len(got) || rivals[0].label != nodes[i] {
				t.Fatalf("node %d: got %v, want %v", i, rivals, want[i])
			}
		}
	}
}
