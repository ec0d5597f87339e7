package generate

import (
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
)

func agmWith(change func(*AGM)) AGM {
	o := DefaultAGM()
	change(&o)
	return o
}

// linksAsLikelyAs visits every pair, and compares the share that is linked among those of each probability.
func linksAsLikelyAs(t *testing.T, p *Planted, classes int, chance func(a, b []int32) float64) {
	t.Helper()
	byNode, all, linked := p.Truth.ByNode(), map[float64]float64{}, map[float64]float64{}
	for u := range int32(p.Graph.Len()) {
		for v := range u {
			q := chance(byNode.Of(u), byNode.Of(v))
			if all[q]++; slices.Contains(p.Graph.Neighbours(u), v) {
				linked[q]++
			}
		}
	}
	if len(all) != classes {
		t.Errorf("the probabilities are %v", all)
	}
	for q, n := range all {
		if math.Abs(linked[q]-q*n) > 4*math.Sqrt(n*q*(1-q)) {
			t.Errorf("%v of %v pairs of probability %v are linked", linked[q], n, q)
		}
	}
}

func TestSBMLinksPairsWithItsProbabilities(t *testing.T) {
	for _, p := range [][2]float64{{0.3, 0.02}, {0.01, 0.2}, {1, 0}, {0, 1}} {
		o := SBM{Sizes: []int{50, 300, 1, 120, 80}, PIn: p[0], POut: p[1], DegreeSpread: 1}
		linksAsLikelyAs(t, sound(t, o), 2, func(a, b []int32) float64 {
			if a[0] == b[0] {
				return o.PIn
			}
			return o.POut
		})
	}
}

func TestAGMLinksPairsWithItsProbabilities(t *testing.T) {
	o := agmWith(func(o *AGM) {
		o.Nodes, o.Overlapping, o.Sizes, o.PIn, o.Epsilon = 500, 150, []int{150, 200, 220}, []float64{0.5, 0.3, 0.1}, 0.05
	})
	linksAsLikelyAs(t, sound(t, o), 7, func(a, b []int32) float64 {
		unlinked := 1 - o.Epsilon
		for _, c := range a {
			if slices.Contains(b, c) {
				unlinked *= 1 - o.PIn[c]
			}
		}
		return 1 - unlinked
	})
}

func TestWeightsMultiplyTheProbability(t *testing.T) {
	const rows = 20_000
	weight, nodes := []float64{2, 9, 3, 3, 1, 0.2, 0.01}, work.Sequence(7)
	linked := make([]float64, len(nodes))
	set := pairs{rows: rows, weight: weight, row: func(int) (int32, []int32, float64) { return 0, nodes[1:], 0.1 }}
	for _, edges := range testkit.Must(drawPairs(t.Context(), 1, set)) {
		for _, v := range edges.Targets {
			linked[v]++
		}
	}
	for _, v := range nodes[1:] {
		if q := min(1, 0.2*weight[v]); math.Abs(linked[v]-q*rows) > 4*math.Sqrt(rows*q*(1-q)) {
			t.Errorf("a pair of probability %v was linked %v times in %d", q, linked[v], rows)
		}
	}
}

func TestDegreeCorrectionSpreadsTheDegrees(t *testing.T) {
	o := SBM{Nodes: 4000, Blocks: 4, MeanDegree: 20, Mixing: 0.5, DegreeSpread: 10, DegreeExponent: 2}
	g, squares := sound(t, o).Graph, 0.0
	for u := range int32(o.Nodes) {
		squares += math.Pow(float64(len(g.Neighbours(u))), 2) / 4000
	}
	// The density x^-2 on 1..10 has the mean ln(10)/0.9 and the mean square 10; a Poisson draw adds its mean.
	if want := 400*10/math.Pow(math.Ln10/0.9, 2) + 20; math.Abs(squares/want-1) > 0.05 {
		t.Errorf("the mean square of the degrees is %v, not %v", squares, want)
	}
}

func TestImpossibleSBMAndAGMNameTheFlag(t *testing.T) {
	for want, model := range map[string]Model{
		"--blocks must be":      SBM{Nodes: 10, DegreeSpread: 1},
		"--sizes add up":        SBM{Sizes: []int{MaxNodes, 1}, DegreeSpread: 1},
		"raise --mixing":        SBM{Nodes: 100, Blocks: 100, MeanDegree: 2, DegreeSpread: 1},
		"raise --blocks":        SBM{Nodes: 100, Blocks: 1, MeanDegree: 2, Mixing: 0.1, DegreeSpread: 1},
		"--mean-degree of 0":    SBM{Nodes: 100, Blocks: 2, MeanDegree: 2, PIn: 0.1, DegreeSpread: 1},
		"the limit is":          SBM{Nodes: MaxNodes, Blocks: 2, PIn: 1, DegreeSpread: 1},
		"lower --epsilon":       agmWith(func(o *AGM) { o.Nodes, o.Overlapping = 4_000_000, 0 }),
		"--p-in has 2":          agmWith(func(o *AGM) { o.PIn = []float64{0.1, 0.2} }),
		"--p-in has 0":          agmWith(func(o *AGM) { o.PIn = nil }),
		"raise --nodes":         agmWith(func(o *AGM) { o.Communities = 31 }),
		"cannot hold 300 nodes": agmWith(func(o *AGM) { o.Communities = 5 }),
		"too few communities":   agmWith(func(o *AGM) { o.Sizes = []int{800, 10} }),
	} {
		_, err := model.Generate(t.Context())
		testkit.Fails(t, err, want)
	}
}
