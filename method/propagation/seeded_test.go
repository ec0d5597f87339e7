package propagation

import (
	"fmt"
	"math"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/table"
)

var updates = []string{"solve", "async", "sync"}

func spread(t *testing.T, s Seeded, g *graph.Graph, known method.KnownLabels) *method.Result {
	t.Helper()
	s.Iterations = 100_000
	result := testkit.Must(s.Run(t.Context(), method.Input{Graph: g, Labels: &known}))
	if len(result.Warnings) > 0 {
		t.Fatal(result.Warnings)
	}
	return result
}

func TestProbabilityIsLinearAlongAPath(t *testing.T) {
	// Nodes 0 to 10 are a path, and 11 and 12 a pair with no label.
	g := testkit.Must(graph.Build(t.Context(), 13, false, graph.Edges{Sources: append(work.Sequence(10), 11), Targets: append(work.Sequence(11)[1:], 12)}))
	for _, update := range updates {
		r := spread(t, Seeded{Update: update, Balance: true}, g, method.KnownLabels{Names: []string{"a", "b"}, Nodes: []int32{0, 10}, Labels: []int32{0, 1}})
		for u := range 11 {
			if b := float64(r.Scores[2].Values[u]); math.Abs(b-float64(u)/10) > 1e-6 || u != 5 && r.Names[r.Partition[u]] != r.Names[u/6] {
				t.Errorf("%s: node %d is %s with p_b = %v", update, u, r.Names[r.Partition[u]], b)
			}
		}
		if p := r.Scores[0].Values[11]; r.Names[r.Partition[11]] != Unknown || !math.IsNaN(float64(p)) {
			t.Errorf("%s: a node that no label reaches is %s, with %v", update, r.Names[r.Partition[11]], p)
		}
	}
}

func TestEachNodeIsTheMeanOfItsNeighbours(t *testing.T) {
	g, known := randomGraph(t, 2, 200, 900, true), method.KnownLabels{}
	for label := range int32(11) { // more than fit in one solve; each node has a second label at a quarter
		known.Names = append(known.Names, fmt.Sprint(label))
		known.Nodes, known.Labels = append(known.Nodes, 18*label, 18*label), append(known.Labels, label, (label+1)%11)
		known.Weights = append(known.Weights, 0.75, 0.25)
	}
	for _, update := range updates {
		r := spread(t, Seeded{Update: update}, g, known)
		for u := range int32(200) {
			total := 0.0
			for label, column := range r.Scores[1:] {
				sum, degree := 0.0, 0.0
				for i, v := range g.Neighbours(u) {
					sum, degree = sum+g.Weight(u, i)*float64(column.Values[v]), degree+g.Weight(u, i)
				}
				want := sum / degree
				if u%18 == 0 && u < 198 {
					want = map[int]float64{int(u / 18): 0.75, int(u/18+1) % 11: 0.25}[label]
				}
				if total += float64(column.Values[u]); !(math.Abs(float64(column.Values[u])-want) < 1e-5) {
					t.Fatalf("%s: node %d has %s = %v, want %v", update, u, column.Name, column.Values[u], want)
				}
			}
			if math.Abs(total-1) > 1e-5 {
				t.Fatalf("%s: node %d adds up to %v", update, u, total)
			}
		}
	}
}

func TestFraudAloneMarksItsRingsAndNotEveryone(t *testing.T) {
	p := planted(t, 5000, 0.3)
	truth, _ := p.Truth.Partition()
	known := method.KnownLabels{Names: []string{"fraud"}}
	for ring := range int32(3) {
		members := p.Truth.Of(ring)
		known.Nodes = append(known.Nodes, members[:len(members)/5]...)
	}
	known.Labels = make([]int32, len(known.Nodes))
	for _, update := range updates {
		r, counts := spread(t, Seeded{Update: update}, p.Graph, known), map[[2]bool]float64{}
		for u, c := range r.Partition {
			counts[[2]bool{truth[u] < 3, r.Names[c] == "fraud"}]++
		}
		if right := counts[[2]bool{true, true}]; counts[[2]bool{true, false}] > 0.15*right || counts[[2]bool{false, true}] > 0.15*right {
			t.Errorf("%s: by truth and verdict, %v", update, counts)
		}
	}
	_, err := (&Seeded{Damping: 1}).Run(t.Context(), method.Input{Graph: p.Graph, Labels: &known})
	testkit.Fails(t, err, "--damping")
}

func TestCoraWithTwentyLabelsAClass(t *testing.T) {
	g, _, _ := graphio.ReadGraph(t.Context(), testkit.Shared(t, "data/cora/edges.csv"), graphio.Options{})
	truth, _ := testkit.Must(graphio.ReadPartition(t.Context(), testkit.Shared(t, "data/cora/truth.csv"), table.Options{})).Over(g.IDs)
	known, random := method.KnownLabels{}, work.Stream(1)
	for class, members := range truth.Groups() {
		random.Shuffle(members)
		known.Names, known.Nodes, known.Labels = append(known.Names, fmt.Sprint(class)), append(known.Nodes, members[:20]...), append(known.Labels, work.Filled(20, int32(class))...)
	}
	right := -len(known.Nodes)
	for u, c := range spread(t, *NewSeeded(), g, known).Partition {
		if c == truth[u] {
			right++
		}
	}
	if accuracy := float64(right) / float64(g.Len()-len(known.Nodes)); accuracy < 0.66 {
		t.Errorf("the accuracy is %v", accuracy)
	}
}

func TestManyFraudLabelsDoNotTakeAnHonestCrowd(t *testing.T) {
	edges, known := graph.Edges{Sources: []int32{0}, Targets: []int32{10}}, method.KnownLabels{Names: []string{"fraud", "ok"}}
	for u := range int32(110) { // a ring of 10, all labelled, and a crowd of 100 with 4
		for v := min(u/10, 1) * 10; v < u; v++ {
			edges.Sources, edges.Targets = append(edges.Sources, u), append(edges.Targets, v)
		}
		if u < 10 || u > 105 {
			known.Nodes, known.Labels = append(known.Nodes, u), append(known.Labels, min(u/10, 1))
		}
	}
	if sizes := spread(t, *NewSeeded(), testkit.Must(graph.Build(t.Context(), 110, false, edges)), known).Partition.Sizes(); fmt.Sprint(sizes) != "[10 100]" {
		t.Errorf("fraud and ok have %v", sizes)
	}
}

func TestHeavyEdgesAndSoftLabelsCount(t *testing.T) {
	g := testkit.Must(graph.Build(t.Context(), 4, false, graph.Edges{Sources: []int32{0, 1, 2}, Targets: []int32{1, 2, 3}, Weights: []float64{1, 1e10, 1}}))
	r := spread(t, Seeded{Update: "solve"}, g, method.KnownLabels{Names: []string{"a", "b"}, Nodes: []int32{0, 3}, Labels: []int32{0, 1}, Weights: []float64{0.25, 1}})
	if a := r.Scores[1].Values; math.Abs(float64(a[1])-0.2) > 1e-4 || math.Abs(float64(a[2])-0.2) > 1e-4 {
		t.Errorf("p_a is %v", a)
	}
}
