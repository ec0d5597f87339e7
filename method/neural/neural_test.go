package neural

import (
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"
	"testing"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
)

func blocks(t *testing.T, nodes, k int, degree, mixing float64, seed uint64) *generate.Planted {
	m := generate.DefaultSBM()
	m.Nodes, m.Blocks, m.MeanDegree, m.Mixing, m.Seed = nodes, k, degree, mixing, seed
	p := testkit.Must(m.Generate(t.Context()))
	p.Graph.IDs = &ids.List{}
	for u := range nodes {
		p.Graph.IDs.Append([]byte(strconv.Itoa(u)))
	}
	return p
}

// attributed has three classes, of which its edges and its features each say something. One feature is in large units, and one is a category.
func attributed(t *testing.T, nodes int, seed uint64) (method.Input, graph.Partition) {
	p := blocks(t, nodes, 3, 8, 0.3, seed)
	truth, _ := p.Truth.Partition()
	table, r := &feature.Table{Nodes: p.Graph.IDs}, testkit.Random(int(seed))
	for d := range 7 {
		column := feature.Column{Name: fmt.Sprint("f", d), Kind: feature.Numeric}
		for _, class := range truth {
			x := r.NormFloat64()
			if int(class) == d%3 {
				x += 1.2
			}
			column.Values = append(column.Values, map[int]float64{0: 1e6*x + 1e9, 6: float64((int(class) + r.IntN(5)/3*r.IntN(3)) % 3)}[d]+float64(min(1, d%6))*x)
		}
		table.Columns = append(table.Columns, column)
	}
	table.Columns[6].Kind, table.Columns[6].Levels = feature.Categorical, []string{"app", "shop", "web"}
	return method.Input{Graph: p.Graph, Features: []*feature.Table{table}, K: 3, Seed: 1}, truth
}

func labelled(in method.Input, truth graph.Partition) method.Input {
	in.K, in.Labels = 0, &method.KnownLabels{Names: []string{"a", "b", "c"}}
	for u := 0; u < len(truth); u += 5 {
		in.Labels.Nodes, in.Labels.Labels = append(in.Labels.Nodes, int32(u)), append(in.Labels.Labels, truth[u])
	}
	return in
}

func accuracy(t *testing.T, truth, found graph.Partition) float64 {
	share, _, err := metric.Cross(truth, found).OneToOne(t.Context())
	return testkit.Must(share, err)
}

func TestGradientsOfEveryNetwork(t *testing.T) {
	in, truth := attributed(t, 60, 1)
	small, target := Options{Hidden: "6,4"}, linalg.Uniform(60, 3, 0, 0.6, 1)
	dmon, gcn, ns4gc, nocd, sdcn, o2mac := NewDMoN(), NewGCN(), NewNS4GC(), NewNOCD(), NewSDCN(), NewO2MAC()
	dmon.Options, gcn.Options, ns4gc.Options, nocd.Options, sdcn.Options, o2mac.Options, sdcn.Beta = small, small, small, small, small, small, 1
	for name, objective := range map[string]func(p *problem) func(_, _ int) float64{
		"dmon": dmon.objective, "gcn": gcn.objective,
		"nocd": func(p *problem) func(_, _ int) float64 {
			p.Row("output bias", 3, 1) // its loss is too steep near strengths of zero for differences to follow
			return nocd.objective(p)
		},
		"ns4gc": func(p *problem) func(_, _ int) float64 { return ns4gc.objective(t.Context(), p) },
		"sdcn": func(p *problem) func(_, _ int) float64 {
			return sdcn.objective(p, func(*nn.Value) *linalg.Dense { return target })
		},
		"o2mac": func(p *problem) func(_, _ int) float64 {
			return o2mac.objective(p, []nn.Links{nn.NewLinks(p.a), nn.NewLinks(adjacency(blocks(t, 60, 2, 30, 0.5, 2).Graph))}, &target)
		},
		"lgnn": func(p *problem) func(_, _ int) float64 {
			m, classes := &LGNN{Layers: 2, Channels: 4, Powers: 2, LineGraph: true}, slices.Clone(truth)
			classes[0], classes[1] = inSeveral, graph.Unassigned
			return func(_, _ int) float64 { return m.loss(p.Tape, lesson{in.Graph, classes}, 3, 4) }
		},
	} {
		p := testkit.Must(newProblem(t.Context(), labelled(in, truth), diet{length: 3}))
		p.Tape = nn.NewTape(t.Context(), nn.NewWeights(1)) // without the features' fixed figures
		loss := objective(p)
		// Biases of zero would put whole rows on the kink of a ReLU.
		testkit.Must(p.Train(nn.Schedule{Epochs: 2, Rate: 0.02}, loss))
		if err := p.CheckGradients(func() float64 { return loss(0, 0) }); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestFlagsMultiplyAsTheirMatrixDoes(t *testing.T) {
	x, units, r := linalg.NewDense(1100, 131), linalg.Uniform(1, 131, 1, 3, 1).Row(0), testkit.Random(1)
	for i := range x.Rows {
		factor := 0.5 + r.Float32()
		for d, unit := range units {
			x.Row(i)[d] = factor * unit * float32(r.IntN(2))
		}
	}
	means := x.Means()
	quick, ok := centredFlags(x, units, means)
	x.Row(1099)[130] += 0.01
	if _, wrongly := centredFlags(x, units, means); !ok || wrongly {
		t.Fatalf("flags were recognised: %v; and a third value: %v", ok, wrongly)
	}
	x.Row(1099)[130] -= 0.01
	for i := range x.Rows {
		kernel.Axpy(x.Row(i), -1, means)
	}
	mustMatch(t, "the flags", quick, x)
}

// mustMatch compares both products of an operator with those of a matrix.
func mustMatch(t *testing.T, name string, quick nn.Operator, plain *linalg.Dense) {
	t.Helper()
	for range 2 {
		b, got := linalg.Uniform(quick.Cols, 5, -1, 1, 3), linalg.NewDense(quick.Rows, 5)
		quick.Times(t.Context(), got, b)
		if want := linalg.Mul(t.Context(), plain, b); !(kernel.Distance(got.Data, want.Data) <= 1e-4*kernel.Distance(want.Data, make([]float32, len(want.Data)))) {
			t.Errorf("%s: a product differs", name)
		}
		quick, plain = quick.T(), plain.T()
	}
}

func TestEachMethodJoinsEdgesAndFeatures(t *testing.T) {
	in, truth := attributed(t, 450, 2)
	disjoint := NewNOCD()
	disjoint.Overlap = false
	for _, m := range []method.Method{NewDMoN(), NewSDCN(), NewO2MAC(), NewAGC(), NewNS4GC(), disjoint} {
		result := testkit.Must(m.Run(t.Context(), in))
		if got := accuracy(t, truth, result.Partition); got < 0.85 {
			t.Errorf("%s: accuracy is %.3f", m.Spec().Name, got)
		}
		if losses := result.Losses[0].Values; len(losses) < 2 || slices.Min(losses) == losses[0] {
			t.Errorf("%s: the loss does not fall", m.Spec().Name)
		}
		for u, c := range result.Partition {
			own, all := result.Scores[0].Values[u], result.Scores[1:]
			if m != disjoint && (all[c].Values[u] != own || math.Abs(float64(all[0].Values[u]+all[1].Values[u]+all[2].Values[u]-1)) > 1e-4 || own < 1.0/3) {
				t.Fatalf("%s: the probabilities of node %d do not fit its community", m.Spec().Name, u)
			}
		}
	}
}

func TestSavedModelsPlaceOtherNodes(t *testing.T) {
	in, truth := attributed(t, 300, 3)
	later, laterTruth := attributed(t, 150, 4)
	later.K = 0
	slices.Reverse(later.Features[0].Columns)
	fresh := map[string]func() method.Method{
		"gcn": func() method.Method { return NewGCN() }, "dmon": func() method.Method { return NewDMoN() }, "sdcn": func() method.Method { return NewSDCN() },
		"ns4gc": func() method.Method { return NewNS4GC() }, "nocd": func() method.Method { return NewNOCD() },
	}
	for name, newMethod := range fresh {
		m, own := newMethod(), in
		if testkit.Must(m, method.Set(m, "hidden", "24,12")); name == "gcn" {
			own = labelled(in, truth)
		}
		fitted, path := testkit.Must(m.Run(t.Context(), own)), filepath.Join(t.TempDir(), "model.json")
		own.Labels, own.Model = nil, testkit.Must(method.LoadModel(testkit.Must(path, fitted.Model.Save(path))))
		if again := testkit.Must(newMethod().Run(t.Context(), own)); !slices.Equal(again.Vectors.Values, fitted.Vectors.Values) || name != "gcn" && !slices.Equal(again.Partition, fitted.Partition) {
			t.Errorf("%s: the saved model gives its own input another result", name)
		}
		later.Model = own.Model
		placed := testkit.Must(newMethod().Run(t.Context(), later)).Partition
		// One matching must serve both, since the communities keep their numbers.
		if got := accuracy(t, slices.Concat(truth, laterTruth), slices.Concat(fitted.Partition, placed)); got < 0.8 {
			t.Errorf("%s: accuracy over old and new nodes is %.3f", name, got)
		}
	}
}

func TestAModelRefusesWhatItCannotRead(t *testing.T) {
	in, _ := attributed(t, 60, 5)
	quick := NewDMoN()
	quick.Epochs = 1
	for want, spoil := range map[string]func(in *method.Input, columns []feature.Column){
		`no column "f2"`:             func(_ *method.Input, c []feature.Column) { c[2].Name = "other" },
		`categories in the column`:   func(_ *method.Input, c []feature.Column) { c[6].Kind, c[6].Levels = feature.Numeric, nil },
		"1 table of features, not 0": func(in *method.Input, _ []feature.Column) { in.Features = nil },
		"in the same unit":           func(_ *method.Input, c []feature.Column) { c[1].Values[0] = 1e300 },
		"k = 3, not 4":               func(in *method.Input, _ []feature.Column) { in.K = 4 },
		`no weights "output"`:        func(in *method.Input, _ []feature.Column) { delete(in.Model.Arrays, "output") },
		"damaged":                    func(in *method.Input, _ []feature.Column) { in.Model.Settings["hidden"] = "63" },
		`of "gcn"`:                   func(in *method.Input, _ []feature.Column) { in.Model.Method = "gcn" },
	} {
		other, _ := attributed(t, 60, 6)
		other.Model = testkit.Must(quick.Run(t.Context(), in)).Model
		spoil(&other, other.Features[0].Columns)
		_, err := NewDMoN().Run(t.Context(), other)
		testkit.Fails(t, err, want)
	}
}

func TestFeaturesThatNeverVaryLeaveTheEdgesToDecide(t *testing.T) {
	p := blocks(t, 300, 3, 10, 0.1, 1)
	truth, _ := p.Truth.Partition()
	same := &feature.Table{Nodes: p.Graph.IDs, Columns: []feature.Column{{Kind: feature.Numeric, Values: slices.Repeat([]float64{5}, 300)}}}
	result := testkit.Must(NewDMoN().Run(t.Context(), method.Input{Graph: p.Graph, Features: []*feature.Table{same}, K: 3}))
	if got := accuracy(t, truth, result.Partition); got < 0.95 || len(result.Warnings) != 1 {
		t.Errorf("accuracy is %.3f, with the notes %q", got, result.Warnings)
	}
}

func TestTheOrderOfColumnsChangesNothing(t *testing.T) {
	in, _ := attributed(t, 60, 1)
	want := testkit.Must(NewDMoN().Run(t.Context(), in)).Vectors.Values
	if slices.Reverse(in.Features[0].Columns); !slices.Equal(testkit.Must(NewDMoN().Run(t.Context(), in)).Vectors.Values, want) {
		t.Error("the vectors differ")
	}
}

func TestThePlantedViewIsChosen(t *testing.T) {
	in, truth := attributed(t, 300, 7)
	in.Views = []*graph.Graph{blocks(t, 300, 3, 8, 2.0/3, 8).Graph, in.Graph}
	in.Graph = testkit.Must(graph.Fuse(t.Context(), in.Views...))
	in.Graph.IDs = in.Views[1].IDs
	result := testkit.Must(NewO2MAC().Run(t.Context(), in))
	if last := result.Losses[len(result.Losses)-1]; result.Figures["view"] != 2 || accuracy(t, truth, result.Partition) < 0.8 || last.Stage != "self-training" || len(last.Values) < 20 {
		t.Errorf("o2mac read view %v, and ended with %d epochs of %s", result.Figures["view"], len(last.Values), last.Stage)
	}
	blending := NewNS4GC()
	blending.Blend, blending.Epochs = true, 1
	if weights := testkit.Must(blending.Run(t.Context(), in)).Figures[method.ViewWeights].([]float64); weights[1] < 0.8 {
		t.Errorf("the views weigh %v", weights)
	}
}

func TestOneLabelIsSetAgainstTheRest(t *testing.T) {
	in, truth := attributed(t, 450, 9)
	in.K, in.Labels = 0, &method.KnownLabels{Names: []string{"fraud"}, Nodes: truth.Groups()[0][:25], Labels: make([]int32, 25)}
	result, right := testkit.Must(NewGCN().Run(t.Context(), in)), 0
	for u, c := range result.Partition {
		if (result.Names[c] == "fraud") == (truth[u] == 0) {
			right++
		}
	}
	if right < 380 || len(result.Scores) != 1 || result.Scores[0].Name != "p_fraud" {
		t.Errorf("%d of 450 are right, with the scores %v", right, result.Scores[0].Name)
	}
}
