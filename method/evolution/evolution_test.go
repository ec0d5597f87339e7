package evolution

import (
	"context"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/metapath"
	"github.com/ringfinder/ringfinder/metric"
	"github.com/ringfinder/ringfinder/table"
)

// relationText links nodes of the same remainder by 3, but for the noise. A tenth of the nodes sit out each step, and from step 3 on one group is busier.
func relationText(seed, nodes, steps int, noise, unit float64) string {
	r, b := testkit.Random(seed), &strings.Builder{}
	b.WriteString("source,target,weight,time\n")
	for t := range steps {
		for range 8 * nodes {
			u, v := r.IntN(nodes), r.IntN(nodes)
			if r.Float64() >= noise {
				v = v/3*3 + u%3
			}
			if weight := float64(1 + r.IntN(3)); u%10 != t && v%10 != t {
				if t >= 3 && u%3 == 0 {
					weight *= 30
				}
				fmt.Fprintf(b, "%d,%d,%g,%d\n", u, v, unit*weight, t)
			}
		}
	}
	return b.String()
}

// network takes two modes and a text for each relation.
func network(t *testing.T, parts ...string) *Network {
	var relations []metapath.Relation
	for r := range slices.Chunk(parts, 3) {
		relations = append(relations, metapath.Relation{From: r[0], To: r[1], Network: testkit.Must(graphio.Read(t.Context(), testkit.File(t, "r.csv", r[2]), graphio.Options{Timed: true}))})
	}
	return testkit.Must(Cut(t.Context(), relations, testkit.Must(table.ParseSpan("1")), ""))
}

func threeModes(t *testing.T, nodes, steps int, unit float64, edit func(string) string) *Network {
	text := func(seed int) string { return edit(relationText(seed, nodes, steps, 0.4, unit)) }
	return network(t, "a", "b", text(1), "c", "a", text(2), "b", "b", text(3))
}

func asIs(text string) string { return text }

func options(variant string) Options {
	o := Default()
	o.Variant, o.K = variant, []int{3}
	return o
}

// plainObjective works out every term from dense sums.
func plainObjective(t *testing.T, s *solver, weights []float64) (sum float64) {
	entry := func(f *frame, row, column int) float64 { return float64(f.c.Row(row)[column]) }
	for _, f := range s.frames {
		for r, ends := range s.Relations {
			lo, hi := f.bounds[ends[0]], f.bounds[ends[0]+1]
			links := f.links[r].Dense()
			for i := range 3 {
				product := make([]float64, links.Cols) // column i of C, times the relation
				for row := lo; row < hi; row++ {
					for col, x := range links.Row(row - map[bool]int{true: lo}[ends[0] == ends[1]]) {
						product[col] += entry(f, row, i) * float64(x)
					}
				}
				for row := lo; row < hi && ends[0] == ends[1]; row++ {
					sum += math.Pow((entry(f, row, i)+product[row-lo])/2, 2)
				}
				for j := 0; j < 3 && ends[0] != ends[1]; j++ {
					var dot float64
					for col, x := range product {
						dot += x * entry(f, col, j)
					}
					sum += dot * dot
				}
			}
		}
		for mode := range s.Modes {
			for ij := range 9 {
				var own, kept float64
				for row := f.bounds[mode]; row < f.bounds[mode+1]; row++ {
					if own += entry(f, row, ij/3) * entry(f, row, ij%3); f.before != nil {
						if earlier := slices.Index(f.before.Nodes, f.Nodes[row]); earlier >= 0 {
							kept += entry(f, row, ij/3) * entry(f.before, earlier, ij%3)
						}
					}
				}
				if sum += weights[mode] * kept * kept; math.Abs(own-float64(1-min(1, ij%4))) > 1e-4 {
					t.Fatalf("the columns are not orthonormal: %v", own)
				}
			}
		}
	}
	return sum
}

func TestTheObjectiveIsAsRecordedAndNeverFalls(t *testing.T) {
	s := &solver{Network: threeModes(t, 90, 4, 1, asIs), Options: options(Regularized)}
	s.K, s.Sweeps, s.TemporalWeight = []int{3, 3, 3}, 1, 2
	testkit.Must(s, s.static(t.Context()))
	weights, before, first := testkit.Must(s.online(t.Context())), 0.0, 0.0
	for sweep := range 6 {
		testkit.Must(s, s.regularize(t.Context(), weights))
		now, recorded := plainObjective(t, s, weights), 0.0
		for _, f := range s.frames {
			recorded += f.objective(pull{before: weights})
		}
		if math.Abs(now-recorded) > 1e-4*now || now < before*(1-1e-5) {
			t.Errorf("the objective went from %v to %v, and was recorded as %v", before, now, recorded)
		}
		if before = now; sweep == 0 {
			first = now
		}
	}
	if before < 1.001*first {
		t.Errorf("the sweeps gained nothing: %v to %v", first, before)
	}
}

// outcome is all that a user sees of some steps, but for the last digits of weights.
func outcome(steps []Step) (seen []any) {
	for _, step := range steps {
		seen = append(seen, step.IDs, step.Cover.Members, step.Cover.Start, step.Events, fmt.Sprintf("%.4v", step.Alerts))
	}
	return seen
}

func TestLaterSnapshotsChangeNoOnlineIdAndNoWarning(t *testing.T) {
	run := func(variant string, steps int) []Step {
		return testkit.Must(Run(t.Context(), threeModes(t, 90, steps, 1, asIs), options(variant))).Steps
	}
	short, hindsight := run(Online, 4), run(Regularized, 7)
	if !reflect.DeepEqual(outcome(short), outcome(run(Online, 7)[:4])) {
		t.Error("later snapshots changed the online result")
	}
	if len(short[3].Alerts) == 0 || len(short[3].Alerts) != len(hindsight[3].Alerts) {
		t.Fatalf("the warnings are %v, and in hindsight %v", short[3].Alerts, hindsight[3].Alerts)
	}
	for i, alert := range hindsight[3].Alerts {
		if want := short[3].Alerts[i]; alert.Value != want.Value || alert.Usual != want.Usual || alert.Kind != "tightening" {
			t.Errorf("in hindsight %v, and online %v", alert, want)
		}
	}
}

func TestRowOrderThreadsAndTheUnitOfWeightChangeNothing(t *testing.T) {
	want := outcome(testkit.Must(Run(testkit.Threads(t, 1), threeModes(t, 1200, 4, 1, asIs), options(Regularized))).Steps)
	shuffled := threeModes(t, 1200, 4, 0x1p-80, func(text string) string { return testkit.ShuffleRows(text, 1) })
	if !reflect.DeepEqual(outcome(testkit.Must(Run(testkit.Threads(t, 5), shuffled, options(Regularized))).Steps), want) {
		t.Error("the result differs")
	}
}

func lastNMI(h *History, mode int) float64 {
	last := len(h.Steps) - 1
	s := h.Snapshots[last]
	found, _ := h.Steps[last].Cover.Partition()
	var truth graph.Partition
	for _, u := range s.Nodes[s.bounds[mode]:s.bounds[mode+1]] {
		var id int32
		fmt.Sscan(h.Modes[mode].Nodes.At(u-h.Modes[mode].First), &id)
		truth = append(truth, id%3)
	}
	return metric.Cross(truth, found[s.bounds[mode]:s.bounds[mode+1]].Compact()).NMI()
}

func TestGroupsKeepTheirIdsAndTheirPartners(t *testing.T) {
	h := testkit.Must(Run(t.Context(), threeModes(t, 300, 3, 1, asIs), options(Regularized)))
	if nmi := min(lastNMI(h, 0), lastNMI(h, 1), lastNMI(h, 2)); nmi < 0.75 || len(h.ModeNames()) != 9 {
		t.Errorf("NMI %v, with %d ids", nmi, len(h.ModeNames()))
	}
	partners, shares := 0, 0.0
	for _, x := range h.Steps[0].Interactions {
		if shares += x.Share; x.Lift > 1.9 && x.Lift < 2.5 { // 0.6 + 0.4/3 of the weight, against a third
			partners++
		} else if x.Lift > 0.6 {
			t.Errorf("%+v is neither a partner nor a stranger", x)
		}
	}
	if testkit.Near(t, "the shares", shares, 9); partners != 9 {
		t.Errorf("there are %d partners", partners)
	}
}

func TestFeaturesTellWhatLinksCannot(t *testing.T) {
	n := network(t, "a", "b", relationText(1, 300, 2, 1, 1))
	without := lastNMI(testkit.Must(Run(t.Context(), n, options(Online))), 0)
	n.Modes[0].Features = &feature.Table{Nodes: n.Modes[0].Nodes, Columns: []feature.Column{{Name: "kind", Kind: feature.Categorical, Levels: []string{"x", "y", "z"}}}}
	for u := range 300 {
		n.Modes[0].Features.Columns[0].Values = append(n.Modes[0].Features.Columns[0].Values, float64(u%3))
	}
	if with := lastNMI(testkit.Must(Run(t.Context(), n, options(Online))), 0); with < 0.9 || without > 0.1 {
		t.Errorf("NMI is %v with features, and %v without", with, without)
	}
}

func TestTinyAndGappyNetworksAndCancellation(t *testing.T) {
	for _, k := range [][]int{nil, {1}, {5, 1, 70}} {
		n, o := network(t, "a", "b", "source,target,time\n1,1,1\n1,2,9\n2,2,9\n", "c", "c", "source,target,time\n1,1,4\n1,2,9\n2,3,12\n"), Default()
		o.K = k
		for calls := int64(0); ; calls += 1 + calls/4 {
			if h, err := Run(testkit.CancelledAfter(t, calls), n, o); err == nil && calls > 0 && len(h.Steps) == 4 {
				break
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("k %v: %v", k, err)
			}
		}
	}
}
