package nn

import (
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
)

const rows, cols = 150, 7 // several chunks and blocks, and padding

// randomGraph has weights, and degrees on both sides of mostLinks.
func randomGraph(n int) *linalg.Sparse {
	m := linalg.NewSparse(n)
	for u := range n {
		for v := range n {
			if random := work.Stream(7, uint64(min(u, v)), uint64(max(u, v))); u != v && random.Float() < 0.4*float64(u*v)/float64(n*n) {
				m.Add(int32(v), float32(0.5+random.Float()))
			}
		}
		m.EndRow()
	}
	return m
}

func degreesOf(m *linalg.Sparse) (degrees []float32) {
	for _, sum := range m.RowSums() {
		degrees = append(degrees, float32(sum))
	}
	return degrees
}

func TestEveryGradientMatchesDifferences(t *testing.T) {
	a, dense, target := randomGraph(rows), linalg.Uniform(40, rows, -1, 1, 2), linalg.Uniform(rows, cols, 0, 0.3, 3)
	clear(target.Row(5))
	other := func(t *Tape) *Value { return t.Matrix("other", rows, cols) }
	steps := map[string]func(t *Tape, x *Value) *Value{
		"sparse":     func(t *Tape, x *Value) *Value { return t.Apply(Fixed(a.Slice(0, 90)), x) },
		"dense":      func(t *Tape, x *Value) *Value { return t.Apply(Fixed(dense), x) },
		"project":    func(t *Tape, x *Value) *Value { return t.Bias("w", t.Project("w", x, 20)) },
		"add":        func(t *Tape, x *Value) *Value { return t.Add(t.Add(x, -2, other(t)), 0.5, other(t)) },
		"skip":       func(t *Tape, x *Value) *Value { return t.Skip("s", t.Apply(Symmetric(a), x), x) },
		"relu":       (*Tape).ReLU,
		"half relu":  (*Tape).HalfReLU,
		"selu":       (*Tape).SELU,
		"softmax":    (*Tape).Softmax,
		"unit rows":  (*Tape).UnitRows,
		"dropout":    func(t *Tape, x *Value) *Value { return t.DropRows(t.Dropout(x, 0.3), 0.3) },
		"batch norm": func(t *Tape, x *Value) *Value { return t.BatchNorm("n", x) },
		"nearness":   func(t *Tape, x *Value) *Value { return t.Nearness(x, t.Matrix("centres", 3, cols)) },
	}
	contrast := func(linked, unlinked PairLoss) func(t *Tape, x *Value) float64 {
		return func(t *Tape, x *Value) float64 {
			return t.Contrast(t.Softmax(x), t.Softmax(t.Scaled(9, other(t))), NewLinks(a), linked, unlinked, 3)
		}
	}
	losses := map[string]func(t *Tape, x *Value) float64{
		"divergence": func(t *Tape, x *Value) float64 { return t.Divergence(x, target, 0.1) },
		"modularity": func(t *Tape, x *Value) float64 { return t.Modularity(t.Softmax(x), a, degreesOf(a), 0.7, -30) },
		"collapse":   func(t *Tape, x *Value) float64 { return t.Collapse(t.Softmax(t.Bias("b", x)), 30) },
		"reconstruction": func(t *Tape, x *Value) float64 {
			return t.Reconstruction(Symmetric(a), 0, x, other(t), 0.01)
		},
		"softplus": contrast(Softplus(-1), Softplus(1)), "above": contrast(Proportional(-1), Above(0.3, 0.1)), "unexplained": contrast(Unexplained(0.01), Proportional(1)),
	}
	for name, step := range steps {
		losses[name] = func(t *Tape, x *Value) float64 {
			y := step(t, x)
			if kernel.Distance(y.Data, y.FirstCols(y.Cols).Data) != 0 {
				return math.NaN()
			}
			return t.Agreement(y, t.Constant(linalg.Uniform(y.Rows, y.Cols, -1, 1, 4)), 0.1)
		}
	}
	for name, loss := range losses {
		tape := NewTape(t.Context(), NewWeights(1))
		if err := tape.CheckGradients(func() float64 { return loss(tape, tape.Scaled(8, tape.Matrix("x", rows, cols))) }); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
	tape := NewTape(t.Context(), NewWeights(1))
	testkit.Fails(t, tape.CheckGradients(func() float64 { return 1.05 * losses["divergence"](tape, tape.Matrix("x", rows, cols)) }), "differences give")
}

func near(t *testing.T, name string, got, want, tolerance float64) {
	t.Helper()
	if !(math.Abs(got-want) <= tolerance) {
		t.Errorf("%s is %v, want %v", name, got, want)
	}
}

func TestSampledContrastAveragesToEveryPair(t *testing.T) {
	tape, m := NewTape(t.Context(), NewWeights(1)), randomGraph(300)
	a, b, full := linalg.Uniform(300, 5, -1, 2, 1), linalg.Uniform(300, 5, -1, 1, 2), m.Dense()
	var sums, counts [2]float64
	for u := range 300 {
		for v := range 300 {
			score := float64(kernel.Dot(a.Row(u), b.Row(v)))
			if w := float64(full.Row(u)[v]); w > 0 {
				sums[0], counts[0] = sums[0]+w*math.Log1p(math.Exp(-score)), counts[0]+w
			} else if u != v {
				sums[1], counts[1] = sums[1]+math.Log1p(math.Exp(score)), counts[1]+1
			}
		}
	}
	mean := 0.0
	for range 100 {
		mean += tape.Contrast(tape.Constant(a), tape.Constant(b), NewLinks(m), Softplus(-1), Softplus(1), 1) / 100
		tape.Reset()
	}
	near(t, "the mean", mean, sums[0]/counts[0]+sums[1]/counts[1], 0.003)
	zeros := tape.Constant(linalg.NewDense(300, 5))
	near(t, "the loss of zeros", tape.Contrast(zeros, zeros, NewLinks(m), Softplus(-1), Softplus(1), 1), 2*math.Ln2, 0.01)
}

func TestReconstructionIsTheSquaredError(t *testing.T) {
	tape, x := NewTape(t.Context(), NewWeights(1)), randomGraph(rows)
	h, v := tape.Matrix("h", rows, cols), tape.Matrix("v", rows, cols)
	want := float64(kernel.Distance(x.Dense().Data, linalg.Mul(t.Context(), h.Dense, v.T()).Data))
	near(t, "the error", tape.Reconstruction(Fixed(x), float64(kernel.Dot(x.Values, x.Values)), h, v, 1), want*want, 0.1)
}

func TestSoftCommunitiesAtTheirExtremes(t *testing.T) {
	// Two triangles and an edge between them.
	a := linalg.Unpack(6, 6, []float32{0, 1, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1, 1, 0, 1, 0, 0, 0, 0, 1, 0, 1, 1, 0, 0, 0, 1, 0, 1, 0, 0, 0, 1, 1, 0})
	sparse := linalg.NewSparse(6)
	for u := range 6 {
		for v, x := range a.Row(u) {
			sparse.Add(int32(v), x)
		}
		sparse.EndRow()
	}
	tape := NewTape(t.Context(), NewWeights(1))
	for name, c := range map[string]struct {
		soft                 []float32
		modularity, collapse float64
	}{
		"apart":    {[]float32{1, 0, 1, 0, 1, 0, 0, 1, 0, 1, 0, 1}, 6.0/7 - 0.5, 0},
		"uniform":  {slices.Repeat([]float32{0.5}, 12), 0, 0},
		"together": {slices.Repeat([]float32{1, 0}, 6), 0, math.Sqrt2 - 1},
	} {
		soft := tape.Constant(linalg.Unpack(6, 2, c.soft))
		near(t, name+" modularity", tape.Modularity(soft, sparse, degreesOf(sparse), 1, 1), c.modularity, 1e-6)
		near(t, name+" collapse", tape.Collapse(soft, 1), c.collapse, 1e-6)
	}
}

func TestSelfTrainingTargets(t *testing.T) {
	tape := NewTape(t.Context(), NewWeights(1))
	// The squared distances are 0 and 1, 1 and 0, and 1 and 4, so q is 2:1, 1:2 and 5:2.
	logits := tape.Nearness(tape.Constant(linalg.Unpack(3, 1, []float32{0, 1, -1})), tape.Constant(linalg.Unpack(2, 1, []float32{0, 1})))
	near(t, "q", float64(tape.Softmax(logits).Row(2)[0]), 5.0/7, 1e-5)
	first, second := 25/(1+5.0/7), 4/(1+2.0/7)
	near(t, "p", float64(tape.Sharpened(logits).Row(2)[0]), first/(first+second), 1e-5)
	near(t, "the divergence from itself", tape.Divergence(logits, tape.Softmax(logits).Dense, 1), 0, 1e-5)
	near(t, "the cross-entropy", tape.Divergence(logits, linalg.Unpack(3, 2, []float32{0, 1, 0, 0, 0, 0}), 1), math.Log(3), 1e-5)
}

func TestDropoutHidesItsShareAndKeepsTheMean(t *testing.T) {
	tape := NewTape(t.Context(), NewWeights(1))
	ones := linalg.Uniform(2000, 32, 1, 1, 0)
	if x := tape.Constant(ones); tape.Dropout(x, 0.3) != x {
		t.Error("dropout acts outside training")
	}
	tape.Training = true
	y := tape.Dropout(tape.Constant(ones), 0.3)
	near(t, "the mean", float64(kernel.Dot(y.Data, ones.Data))/64000, 1, 0.01)
	near(t, "the share hidden", 1-float64(len(slices.DeleteFunc(y.Data, func(x float32) bool { return x == 0 })))/64000, 0.3, 0.01)
}

func TestTrainingFollowsAdam(t *testing.T) {
	const rate, decay, steps = 0.1, 0.5, 40
	tape := NewTape(t.Context(), NewWeights(1))
	x := float64(tape.Matrix("x", 1, 1).Data[0])
	losses := testkit.Must(tape.Train(Schedule{Epochs: steps, Rate: rate, Decay: decay}, func(_, _ int) float64 {
		return tape.Agreement(tape.Matrix("x", 1, 1), tape.Constant(linalg.Unpack(1, 1, []float32{3})), 1)
	}))
	var mean, square float64
	for step := 1.0; step < steps; step++ {
		g := 3 + decay*x
		mean, square = 0.9*mean+0.1*g, 0.999*square+0.001*g*g
		x -= rate * mean / (1 - math.Pow(0.9, step)) / (math.Sqrt(square/(1-math.Pow(0.999, step))) + 1e-8)
	}
	near(t, "the last loss", losses[steps-1], 3*x, 1e-3)
	_, err := tape.Train(Schedule{Stage: "a stage", Epochs: 1}, func(_, _ int) float64 { return math.NaN() })
	testkit.Fails(t, err, "overflowed in a stage")
}
