package metric

import (
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestModularityAndConductanceAgreeWithPairwiseSums(t *testing.T) {
	for seed := range 100 {
		r, directed := testkit.Random(seed), seed%2 == 0
		const n, k = 12, 3
		var a [n][n]float64
		var edges graph.Edges
		for range 30 {
			u, v, w := r.Int32N(n), r.Int32N(n), r.Float64()
			edges.Sources, edges.Targets, edges.Weights = append(edges.Sources, u), append(edges.Targets, v), append(edges.Weights, w)
			if a[u][v] += w; !directed {
				a[v][u] += w
			}
		}
		p := make(graph.Partition, n)
		for u, place := range r.Perm(n) {
			p[u] = int32(place % k)
		}
		var out, in [n]float64
		var volume, cut [k]float64
		var total, q, conductance float64
		for u := range n {
			for v, w := range a[u] {
				out[u], in[v], total = out[u]+w, in[v]+w, total+w
				for _, c := range []int32{p[u], p[v]} {
					if volume[c] += w; p[u] != p[v] {
						cut[c] += w
					}
				}
			}
		}
		for u := range n {
			for v, w := range a[u] {
				if p[u] == p[v] {
					q += (w - 1.5*out[u]*in[v]/total) / total
				}
			}
		}
		for c := range k {
			conductance += cut[c] / min(volume[c], 2*total-volume[c]) / k
		}
		flows := testkit.Must(MeasureFlows(t.Context(), testkit.Must(graph.Build(t.Context(), n, directed, edges)), p))
		testkit.Near(t, "modularity", flows.Modularity(1.5), q)
		testkit.Near(t, "conductance", flows.Conductance(), conductance)
	}
}

// The expected figures are scikit-learn's.
func TestAgreement(t *testing.T) {
	table := Cross(graph.Partition{0, 0, 0, 0, 1, 1, 1, 2, 2, 2, graph.Unassigned}, graph.Partition{0, 0, 0, 1, 1, 1, 1, 1, 2, 2, 0})
	if math.Abs(table.NMI()-0.579419) > 1e-6 || math.Abs(table.ARI()-0.352518) > 1e-6 || table.Nodes() != 10 {
		t.Errorf("NMI %v, ARI %v over %d nodes", table.NMI(), table.ARI(), table.Nodes())
	}
}

func TestRecovered(t *testing.T) {
	truth, found := graph.Partition{0, 0, 0, 0, 1, 1, -1, -1, -1}, graph.Partition{0, 0, 1, 1, 2, 2, 2, 2, 2}
	if got := Recovered(truth, found); got != 1 {
		t.Errorf("%d recovered, want the first ring, once", got)
	}
}

func TestDisconnected(t *testing.T) {
	path := testkit.Must(graph.Build(t.Context(), 5, false, graph.Edges{Sources: []int32{0, 1, 2, 3}, Targets: []int32{1, 2, 3, 4}}))
	if got := testkit.Must(Disconnected(t.Context(), path, graph.Partition{0, 1, 0, 2, 0})); got != 1 {
		t.Errorf("%d disconnected, want 1", got)
	}
}

func TestAveragePrecisionIsTheMeanOverAllOrdersOfTies(t *testing.T) {
	place, bad := []uint64{5, 1, 1, 1, 5, 5, 3}, []bool{true, true, false, true, false, false, true}
	var sum, orders float64
	var extend func(order []int)
	extend = func(order []int) {
		if len(order) == len(place) {
			hits := 0.0
			for at, i := range order {
				if bad[i] {
					hits++
					sum += hits / float64(at+1) / 4
				}
			}
			orders++
		}
		for i := range place {
			if !slices.Contains(order, i) && (len(order) == 0 || place[i] >= place[order[len(order)-1]]) {
				extend(append(slices.Clip(order), i))
			}
		}
	}
	extend(nil)
	ranking := Rank(place, bad)
	testkit.Near(t, "average precision", ranking.AveragePrecision(), sum/orders)
	testkit.Near(t, "precision at 2", ranking.PrecisionAt(2), 2.0/3)
	testkit.Near(t, "precision at 100", ranking.PrecisionAt(100), 4.0/7)
}
