package metric

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

// Each test here works a score out slowly, from its definition.

func randomPartition(r *rand.Rand, n int, k int32) graph.Partition {
	p := make(graph.Partition, n)
	for u := range p {
		p[u] = min(r.Int32N(k), r.Int32N(k+2))
	}
	return p
}

// randomSets are communities of 1 to n−1 nodes.
func randomSets(r *rand.Rand, n, k int) [][]int32 {
	sets := make([][]int32, k)
	for c := range sets {
		for _, u := range r.Perm(n)[:1+r.IntN(1+r.IntN(n-1))] {
			sets[c] = append(sets[c], int32(u))
		}
		slices.Sort(sets[c])
	}
	return sets
}

func indicator(holds bool) float64 {
	if holds {
		return 1
	}
	return 0
}

func heaviestMatching(rows [][6]float64, taken int) (best float64) {
	if len(rows) == 0 {
		return 0
	}
	for col, count := range rows[0] {
		if taken>>col&1 == 0 {
			best = max(best, count+heaviestMatching(rows[1:], taken|1<<col))
		}
	}
	return best
}

func TestPartitionScoresAgreeWithCounting(t *testing.T) {
	for seed := range 1000 {
		r := testkit.Random(seed)
		n := 8 + r.IntN(80)
		truth, found := randomPartition(r, n, 1+r.Int32N(6)), randomPartition(r, n, 1+r.Int32N(6))
		var byClass, byCommunity [6][6]float64
		var both, either, pure, hits, misses float64
		for u := range n {
			byClass[truth[u]][found[u]]++
			byCommunity[found[u]][truth[u]]++
			for v := range u {
				a, b := indicator(truth[u] == truth[v]), indicator(found[u] == found[v])
				both, either = both+a*b, either+a+b
			}
		}
		for k := range 6 {
			row, col := slices.Max(byClass[k][:]), slices.Max(byCommunity[k][:])
			pure, hits = pure+col, hits+row*(row-1)
			misses += 2*row*(sum(byClass[k][:])-row) + 2*col*(sum(byCommunity[k][:])-col)
		}
		table := Cross(truth, found)
		acc, _ := oneToOne(t, table)
		testkit.Near(t, "ACC", acc, heaviestMatching(byClass[:], 0)/float64(n))
		testkit.Near(t, "purity", table.Purity(), pure/float64(n))
		testkit.Near(t, "pairwise F1", table.PairwiseF1(), 2*both/either)
		testkit.Near(t, "DMoN's F1", table.DMoNF1(), 2*hits/(2*hits+misses))
	}
}

func TestAMIIsNMILessItsMeanOverAllShuffles(t *testing.T) {
	truth, found := graph.Partition{0, 0, 0, 0, 0, 1, 2}, graph.Partition{0, 0, 0, 1, 0, 1, 1}
	var all []float64
	var shuffle func(from int)
	shuffle = func(from int) {
		if from == len(found) {
			all = append(all, Cross(truth, found).NMI())
		}
		for u := from; u < len(found); u++ {
			found[from], found[u] = found[u], found[from]
			shuffle(from + 1)
			found[from], found[u] = found[u], found[from]
		}
	}
	shuffle(0)
	chance := sum(all) / float64(len(all))
	testkit.Near(t, "AMI", testkit.Must(Cross(truth, found).AMI(t.Context())), (all[0]-chance)/(1-chance))
}

// plainSide judges the communities xs by their best among ys.
func plainSide(xs, ys [][]int32) (f1, unexplainedShare, explained, entropy float64) {
	n := float64(len(slices.Compact(slices.Sorted(slices.Values(slices.Concat(slices.Concat(xs, ys)...))))))
	h := func(x float64) float64 { return -x / n * math.Log2(max(x, 1e-300)/n) }
	for _, x := range xs {
		sizeX := float64(len(x))
		own := h(sizeX) + h(n-sizeX)
		bestF1, least := 0.0, own
		for _, y := range ys {
			sizeY, e := float64(len(y)), 0.0
			for _, u := range x {
				e += indicator(slices.Contains(y, u))
			}
			a, b, c := n-sizeX-sizeY+e, sizeY-e, sizeX-e
			if bestF1 = max(bestF1, 2*e/(sizeX+sizeY)); e > 0 && h(a)+h(e) > h(b)+h(c)+1e-12 {
				least = min(least, h(a)+h(b)+h(c)+h(e)-h(sizeY)-h(n-sizeY))
			}
		}
		share := 1.0
		if own > 0 {
			share = least / own
		}
		f1, unexplainedShare, explained, entropy = f1+bestF1, unexplainedShare+share, explained+own-least, entropy+own
	}
	return f1 / float64(len(xs)), unexplainedShare / float64(len(xs)), explained, entropy
}

func TestCoverScoresAgreeWithAllPairs(t *testing.T) {
	for seed := range 300 {
		r := testkit.Random(seed)
		xs, ys := randomSets(r, 23, 2+r.IntN(5)), randomSets(r, 20, 2+r.IntN(5))
		truth, found := coverOf(23, append(xs, nil)...), coverOf(20, ys...)
		f1X, shareX, explainedX, entropyX := plainSide(xs, ys)
		f1Y, shareY, explainedY, entropyY := plainSide(ys, xs)
		fromTruth, fromFound := BestMatch(truth, found)
		lfk, mcDaid := testkit.Must(Intersect(t.Context(), truth, found)).ONMI()
		testkit.Near(t, "F1 from the truth", fromTruth, f1X)
		testkit.Near(t, "F1 from the found side", fromFound, f1Y)
		testkit.Near(t, "LFK", lfk, 1-(shareX+shareY)/2)
		testkit.Near(t, "McDaid", mcDaid, (explainedX+explainedY)/(2*max(entropyX, entropyY)))
	}
}

func TestStructureAgreesWithPairwiseSums(t *testing.T) {
	const n = 12
	for seed := range 200 {
		r, directed := testkit.Random(seed), seed%2 == 0
		var a [n][n]float64
		var edges graph.Edges
		for i := range int32(20) {
			u, v, w := i%n, r.Int32N(n), 0.1+r.Float64()
			edges.Sources, edges.Targets, edges.Weights = append(edges.Sources, u), append(edges.Targets, v), append(edges.Weights, w)
			if a[u][v] += w; !directed {
				a[v][u] += w
			}
		}
		g, given := testkit.Must(graph.Build(t.Context(), n, directed, edges)), randomSets(r, n, 3)
		s, sets := testkit.Must(MeasureCover(t.Context(), g, coverOf(n, given...))), given
		var out, in, among [n]float64
		for u := range int32(n) {
			for _, set := range given {
				among[u] += indicator(slices.Contains(set, u))
			}
			if among[u] == 0 {
				among[u], sets = 1, append(sets, []int32{u})
			}
			for v, w := range a[u] {
				out[u], in[v] = out[u]+w, in[v]+w
			}
		}
		var q, conductance, byVolume, cuts, volumes, coverage float64
		total, k := sum(out[:]), float64(len(sets))
		for c, set := range sets {
			var inside, between, cut, volume, term float64
			within := slices.Repeat(graph.Partition{1}, n)
			for _, u := range set {
				volume, within[u] = volume+out[u]+in[u], 0
				for v := range int32(n) {
					if slices.Contains(set, v) {
						inside, between = inside+a[u][v], between+a[u][v]*indicator(u != v)
						term += (a[u][v] - 1.5*out[u]*in[v]/total) / total / among[u] / among[v]
					} else {
						cut += a[u][v] + a[v][u]
					}
				}
			}
			q, cuts, volumes = q+term, cuts+cut, volumes+volume
			conductance, byVolume = conductance+cut/min(volume, 2*total-volume)/k, byVolume+cut/volume/k
			if c < len(given) && len(set) > 1 {
				shape, ways, components, pieces := s.Shape(c, 1.5), 2-indicator(directed), testkit.Must(g.Components(t.Context(), within)), map[int32]bool{}
				for _, u := range set {
					pieces[components[u]] = true
				}
				testkit.Near(t, "inside", shape.Inside, inside/ways)
				testkit.Near(t, "cut", shape.Cut, cut/ways)
				testkit.Near(t, "density", shape.Density, between/float64(len(set)*(len(set)-1)))
				testkit.Near(t, "term of modularity", shape.Modularity, term)
				testkit.Near(t, "pieces", float64(shape.Pieces), float64(len(pieces)))
			}
		}
		for u := range int32(n) {
			for v := range int32(n) {
				coverage += a[u][v] / total * indicator(slices.ContainsFunc(sets, func(set []int32) bool { return slices.Contains(set, u) && slices.Contains(set, v) }))
			}
		}
		testkit.Near(t, "extended modularity", s.Split.Modularity(1.5), q)
		testkit.Near(t, "conductance", s.Whole.Conductance(), conductance)
		testkit.Near(t, "conductance by volume", s.Whole.VolumeConductance(), byVolume)
		testkit.Near(t, "pooled conductance", s.Whole.PooledConductance(), cuts/volumes)
		testkit.Near(t, "coverage", s.Coverage, coverage)
	}
}

func TestAUCIsTheShareOfPairsInOrder(t *testing.T) {
	ordered := []float64{math.NaN(), math.Inf(-1), -2, -1e-300, 0, 0.5, 3, math.Inf(1)}
	for seed := range 50 {
		r := testkit.Random(seed)
		places, scores, bad := make([]int, 20), make([]float64, 20), make([]bool, 20)
		for i := range places {
			places[i], bad[i] = r.IntN(len(ordered)), i < 7
			if scores[i] = ordered[places[i]]; scores[i] == 0 && bad[i] {
				scores[i] = math.Copysign(0, -1)
			}
		}
		wins := 0.0
		for _, high := range places[:7] {
			for _, low := range places[7:] {
				wins += indicator(high > low) + indicator(high == low)/2
			}
		}
		testkit.Near(t, "AUC", RankByScore(scores, bad).AUC(), wins/(7*13))
	}
}

func TestClassifyRepeatsOnAnyThreadsAndStops(t *testing.T) {
	r := testkit.Random(1)
	truth, vectors := randomPartition(r, 300, 3), make([][]float64, 300)
	for u, c := range truth {
		vectors[u] = []float64{3*indicator(c == 0) + r.NormFloat64(), 3*indicator(c == 1) + r.NormFloat64()}
	}
	truth[0], truth[1] = graph.Unassigned, 3 // a label that half the splits never see
	classify := func(ctx context.Context) (Classification, error) {
		return Classify(ctx, vectors, truth.Cover(), DefaultClassifyOptions())
	}
	one, many := testkit.Must(classify(testkit.Threads(t, 1))), testkit.Must(classify(testkit.Threads(t, 5)))
	if one != many || one.Train+one.Test != 299 || !(one.MicroF1.Mean > 0.8 && one.MicroF1.SD > 0) {
		t.Errorf("%+v on one thread, %+v on five", one, many)
	}
	if _, err := classify(testkit.CancelledAfter(t, 20)); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled, it returned %v", err)
	}
}
