package multiview

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

const nodes = 240

// table puts node u near the point that centre names, in the given unit.
func table(seed int, unit float64, centre func(u int) int) *feature.Table {
	t, r := &feature.Table{Nodes: &ids.List{}, Columns: make([]feature.Column, 4)}, testkit.Random(seed)
	for u := range nodes {
		t.Nodes.Append(fmt.Append(nil, u))
		for c := range t.Columns {
			x := r.NormFloat64()
			if c == centre(u) {
				x += 6
			}
			t.Columns[c].Values = append(t.Columns[c].Values, unit*x)
		}
	}
	return t
}

func third(u int) int { return 3 * u / nodes }

func run(t *testing.T, m method.Method, views ...*feature.Table) (graph.Partition, []float64) {
	result := testkit.Must(m.Run(t.Context(), method.Input{Features: views, K: 3, Seed: 1}))
	return result.Partition.Compact(), result.Figures[method.ViewWeights].([]float64)
}

func wrong(p graph.Partition) (count int) {
	for u, c := range p {
		if int(c) != third(u) {
			count++
		}
	}
	return count
}

func TestNoiseWeighsLeastAndOrderAndUnitsLeaveNoTrace(t *testing.T) {
	noise := table(9, 1, func(int) int { return 0 })
	for _, m := range []method.Method{NewFusion(), NewGMC()} {
		name := m.Spec().Name
		first, second := table(1, 1, third), table(2, 1, third)
		p, weights := run(t, m, first, second, noise)
		if wrong(p) > 3 || weights[2] >= min(weights[0], weights[1]) {
			t.Errorf("%s: %d wrong, with weights %v", name, wrong(p), weights)
		}
		if other, reversed := run(t, m, noise, table(2, 1e9, third), first); !slices.Equal(other, p) || math.Abs(reversed[2]-weights[0]) > 1e-3 {
			t.Errorf("%s: the order or the unit of the views matters: %v and %v", name, weights, reversed)
		}
		alone, _ := run(t, m, first)
		if twice, weights := run(t, m, first, first); !slices.Equal(twice, alone) || weights[0] != 0.5 {
			t.Errorf("%s: identical views differ from one, with weights %v", name, weights)
		}
	}
}

func TestFixedWeightsAreKept(t *testing.T) {
	m := NewFusion()
	m.Fusion, m.Weights = "fixed", "1, 99"
	p, weights := run(t, m, table(1, 1, func(u int) int { return u % 3 }), table(2, 1, third))
	if wrong(p) > 3 || !slices.Equal(weights, []float64{0.01, 0.99}) {
		t.Errorf("%d wrong, with weights %v", wrong(p), weights)
	}
	_, err := m.Run(t.Context(), method.Input{Features: []*feature.Table{table(1, 1, third)}})
	testkit.Fails(t, err, "2 numbers for 1")
}

func TestULiesOnTheSimplexAndEndsWithKComponents(t *testing.T) {
	in := method.Input{Features: []*feature.Table{table(1, 1, third), table(2, 1, func(int) int { return 0 })}}
	l := testkit.Must(newLearner(t.Context(), in, 15, &method.Remarks{}))
	start, remarks := testkit.Must(l.graph(t.Context())), &method.Remarks{}
	p := testkit.Must((&search{learner: l, k: 3, start: start}).run(t.Context(), 40, remarks))
	pieces := testkit.Must(testkit.Must(l.graph(t.Context())).Components(t.Context(), nil))
	if testkit.Must(start.Components(t.Context(), nil)).Count() != 1 || pieces.Count() != 3 || !slices.Equal(p.Compact(), pieces) || remarks.Warnings != nil {
		t.Errorf("U has %d components; %v", pieces.Count(), remarks.Warnings)
	}
	for i, sum := range l.u.RowSums() {
		if _, row := l.u.Row(i); math.Abs(sum-1) > 1e-5 || slices.Min(row) < 0 {
			t.Fatalf("row %d is %v", i, row)
		}
	}
}

func TestSimplexLevel(t *testing.T) {
	testkit.Near(t, "level", simplexLevel([]float64{0.9, -2, 0.5, 0.1}), 0.2)
	testkit.Near(t, "level", simplexLevel(work.Filled(4, 0.0)), -0.25)
}
