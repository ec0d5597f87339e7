package neural

import (
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/stat/combin"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
)

func TestLineGraphOperatorsMatchTheirMatrices(t *testing.T) {
	g := blocks(t, 30, 2, 4, 0.3, 1).Graph
	n, m, l := g.Len(), len(g.Targets), newLineGraph(g)
	unit := float32(1 / math.Sqrt(float64(m)/float64(n)))
	b, leaving, entering := linalg.NewDense(m, m), linalg.NewDense(n, m), linalg.NewDense(n, m)
	for i := range int32(n) {
		for e := g.Offsets[i]; e < g.Offsets[i+1]; e++ {
			j := g.Targets[e]
			leaving.Row(int(i))[e], entering.Row(int(j))[e] = unit, unit
			for next := g.Offsets[j]; next < g.Offsets[j+1]; next++ {
				if g.Targets[next] != i {
					b.Row(int(e))[next] = unit
				}
			}
		}
	}
	mustMatch(t, "B", l.edges.step, b)
	mustMatch(t, "leaving", l.leaving, leaving)
	mustMatch(t, "entering", l.entering, entering)
}

func TestAssignmentIsTheCheapestPermutation(t *testing.T) {
	r := testkit.Random(1)
	for trial := range 200 {
		cost := make([][]float64, 1+trial%5)
		for i := range cost {
			for range cost {
				cost[i] = append(cost[i], float64(r.IntN(9)))
			}
		}
		total := func(colOf []int) (sum float64) {
			for row, col := range colOf {
				sum += cost[row][col]
			}
			return sum
		}
		all, got := combin.Permutations(len(cost), len(cost)), cheapestAssignment(cost)
		if !slices.ContainsFunc(all, func(p []int) bool { return slices.Equal(p, got) }) || slices.ContainsFunc(all, func(p []int) bool { return total(p) < total(got) }) {
			t.Fatalf("%v gives %v", cost, got)
		}
	}
}

func TestRenamingClassesLeavesTheLoss(t *testing.T) {
	p, m, tape := blocks(t, 60, 3, 6, 0.2, 1), NewLGNN(), nn.NewTape(t.Context(), nn.NewWeights(1))
	classes, _ := p.Truth.Partition()
	before := m.loss(tape, lesson{p.Graph, classes}, 3, 3)
	for u := range classes {
		classes[u] = (classes[u] + 1) % 3
	}
	if after := m.loss(tape, lesson{p.Graph, classes}, 3, 3); after != before {
		t.Errorf("the loss went from %v to %v", before, after)
	}
}

func trained(t *testing.T, examples []method.Example) method.Input {
	m := &LGNN{Layers: 5, Channels: 8, Powers: 2, LineGraph: true, Epochs: 4, Rate: 0.01}
	return method.Input{Model: testkit.Must(m.Train(t.Context(), examples, 1)).Model}
}

func TestLGNNLearnsGroupsThatShunEachOther(t *testing.T) {
	var examples []method.Example
	for seed := range uint64(60) {
		p := blocks(t, 50, 2, 6, 0.97, seed)
		examples = append(examples, method.Example{Graph: p.Graph, Truth: p.Truth})
	}
	in, mean := trained(t, examples[:50]), 0.0
	for _, e := range examples[50:] {
		truth, _ := e.Truth.Partition()
		in.Graph = e.Graph
		mean += accuracy(t, truth, testkit.Must(NewLGNN().Run(t.Context(), in)).Partition) / 10
	}
	if mean < 0.85 {
		t.Errorf("accuracy on unseen graphs is %.3f", mean)
	}
}

// twoCliques share the nodes a-2 and a-1.
func twoCliques(t *testing.T, a, b int32) method.Example {
	var edges graph.Edges
	var nodes, communities []int32
	for c, span := range [][2]int32{{0, a}, {a - 2, a - 2 + b}} {
		for u := span[0]; u < span[1]; u++ {
			nodes, communities = append(nodes, u), append(communities, int32(c))
			for v := span[0]; v < u; v++ {
				edges.Sources, edges.Targets = append(edges.Sources, u), append(edges.Targets, v)
			}
		}
	}
	n := int(a + b - 2)
	return method.Example{Graph: testkit.Must(graph.Build(t.Context(), n, false, edges)), Truth: graph.NewCover(n, 2, nodes, communities)}
}

func TestLGNNLearnsOverlap(t *testing.T) {
	var examples []method.Example
	for i := range int32(36) {
		examples = append(examples, twoCliques(t, 8+i/6, 4+i%3))
	}
	in, unseen := trained(t, examples), twoCliques(t, 14, 7)
	in.Graph = unseen.Graph
	if found := testkit.Must(NewLGNN().Run(t.Context(), in)).Cover; !slices.Equal(found.Members, unseen.Truth.Members) {
		t.Errorf("got %v", found.Members)
	}
	_, err := NewLGNN().Train(t.Context(), nil, 1)
	testkit.Fails(t, err, "nothing to learn")
}
