package factor

import (
	"math"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// The twins here are the papers' formulas on dense matrices, in 64 bits.

func plain(m *linalg.Dense) *mat.Dense {
	d := mat.NewDense(m.Rows, m.Cols, nil)
	d.Apply(func(i, j int, _ float64) float64 { return float64(m.Row(i)[j]) }, d)
	return d
}

func times(factors ...mat.Matrix) *mat.Dense {
	var d mat.Dense
	d.Product(factors...)
	return &d
}

// each applies a formula to the entries of matrices of one shape.
func each(formula func(x []float64) float64, matrices ...mat.Matrix) *mat.Dense {
	var d mat.Dense
	d.Apply(func(i, j int, _ float64) float64 {
		var x []float64
		for _, m := range matrices {
			x = append(x, m.At(i, j))
		}
		return formula(x)
	}, matrices[0])
	return &d
}

func plus(a mat.Matrix, scale float64, b mat.Matrix) *mat.Dense {
	return each(func(x []float64) float64 { return x[0] + scale*x[1] }, a, b)
}

func updated(x, above, below mat.Matrix) *mat.Dense {
	return each(func(x []float64) float64 { return x[0] * x[1] / x[2] }, x, above, below)
}

func distance(a, b mat.Matrix) float64 { return math.Pow(mat.Norm(plus(a, -1, b), 2), 2) }

func diagonal(n int, entry func(i int) float64) *mat.Dense {
	d := mat.NewDense(n, n, nil)
	for i := range n {
		d.Set(i, i, entry(i))
	}
	return d
}

func identity(n int) *mat.Dense { return diagonal(n, func(int) float64 { return 1 }) }

func degrees(a *mat.Dense) *mat.Dense {
	return diagonal(a.RawMatrix().Rows, func(i int) float64 { return mat.Sum(a.RowView(i)) })
}

func same(t *testing.T, what string, got *linalg.Dense, want mat.Matrix) {
	t.Helper()
	if off := math.Sqrt(distance(plain(got), want)) / mat.Norm(want, 2); !(off < 1e-4) {
		t.Errorf("%s is off by %g", what, off)
	}
}

func sameLoss(t *testing.T, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) < 1e-5*math.Abs(want)) {
		t.Errorf("the loss is %v, want %v", got, want)
	}
}

// small is a weighted graph with loops, and its matrix A.
func small(t *testing.T) (*problem, *mat.Dense) {
	o := defaults()
	o.Start = "cold"
	p := testkit.Must(o.newProblem(t.Context(), method.Input{Graph: planted(t, 3, 15, 1), K: 3}))
	return p, plain(p.a.Dense())
}

func random(rows, cols int) *linalg.Dense {
	return linalg.Uniform(rows, cols, 0.01, 0.3, work.Stream(uint64(rows), uint64(cols)))
}

func TestMatrixIsInUnitsOfTheMeanWeight(t *testing.T) {
	g := testkit.Must(graph.New(t.Context(), false, []graph.Edge{{Source: "a", Target: "b", Weight: 10}, {Source: "b", Target: "c", Weight: 30}}))
	a := mat.NewDense(3, 3, []float64{0, 0.5, 0, 0.5, 0, 1.5, 0, 1.5, 0})
	same(t, "A", scalingOf(g, false).matrix(g).Dense(), a)
	const meanDegree = 4.0 / 3
	factors := diagonal(3, func(i int) float64 { return math.Sqrt(2 * meanDegree / (mat.Sum(a.RowView(i)) + meanDegree)) })
	same(t, "normalised A", scalingOf(g, true).matrix(g).Dense(), times(factors, a, factors))
}

func TestNMFIsCoordinateDescent(t *testing.T) {
	p, a := small(t)
	f := newProduct(t.Context(), p.a, random(45, 5))
	w, z := plain(f.w), plain(f.z)
	for range 3 {
		for _, pair := range [][2]*mat.Dense{{w, z}, {z, w}} {
			x, other := pair[0], pair[1]
			for c := range 5 {
				slopes, column := times(plus(times(x, other.T()), -1, a), other), other.ColView(c)
				for u := range 45 {
					x.Set(u, c, max(0, x.At(u, c)-slopes.At(u, c)/mat.Dot(column, column)))
				}
			}
		}
		sameLoss(t, f.step(t.Context()), distance(a, times(w, z.T())))
		same(t, "W", f.w, w)
		same(t, "Z", f.z, z)
	}
}

func TestOneLayerIsNSED(t *testing.T) {
	p, a := small(t)
	earlier := random(45, 20)
	for x, dense := range map[data]mat.Matrix{adjacency{p.a}: a, codes{earlier}: plain(earlier).T()} {
		e := newAutoencoder(t.Context(), x, []*linalg.Dense{random(x.rows(), 4)}, random(45, 4), nil)
		w, z := plain(e.basis), mat.DenseCopyOf(plain(e.code).T())
		for range 3 {
			twice := plus(dense, 1, dense)
			w = updated(w, times(twice, z.T()), plus(times(w, z, z.T()), 1, times(dense, dense.T(), w)))
			z = updated(z, times(w.T(), twice), plus(times(w.T(), w, z), 1, z))
			sameLoss(t, e.step(t.Context()), distance(dense, times(w, z))+distance(z, times(w.T(), dense)))
			same(t, "W", e.basis, w)
			same(t, "Z", e.code, z.T())
		}
	}
}

func TestFineTuningIsThePapers(t *testing.T) {
	p, a := small(t)
	layers, code := []*linalg.Dense{random(45, 18), random(18, 7), random(7, 3)}, random(45, 3)
	e := newAutoencoder(t.Context(), adjacency{p.a}, layers, code, newSmoothing(p.a, 4, code))
	u, v := []mat.Matrix{identity(45), plain(layers[0]), plain(layers[1]), plain(layers[2]), identity(3)}, mat.DenseCopyOf(plain(code).T())
	lambda, twice := 4/(mat.Sum(a)/45), plus(a, 1, a)
	for range 3 {
		for i := 1; i <= 3; i++ {
			before, after, psi := times(u[:i]...), times(u[i+1:]...), times(u...)
			u[i] = updated(u[i], times(before.T(), twice, v.T(), after.T()), times(before.T(), plus(times(psi, v, v.T()), 1, times(a, a, psi)), after.T()))
		}
		psi := times(u...)
		v = updated(v, plus(times(psi.T(), twice), lambda, times(v, a)), plus(plus(times(psi.T(), psi, v), 1, v), lambda, times(v, degrees(a))))
		sameLoss(t, e.step(t.Context()), distance(a, times(psi, v))+distance(v, times(psi.T(), a))+lambda*mat.Trace(times(v, plus(degrees(a), -1, a), v.T())))
		same(t, "Ψ", e.basis, psi)
		same(t, "V", code, v.T())
	}
}

func TestMNMFIsThePapers(t *testing.T) {
	p, a := small(t)
	const eta, alpha, beta, lambda = 5, 0.7, 1.3, 2
	f := testkit.Must((&MNMF{Dimensions: 6, Eta: eta, Alpha: alpha, Beta: beta, Lambda: lambda}).newFit(t.Context(), p))
	unit := times(diagonal(45, func(i int) float64 { return 1 / mat.Norm(a.RowView(i), 2) }), a)
	s := plus(a, eta, times(unit, unit.T()))
	chance := times(degrees(a), each(func([]float64) float64 { return 1 / mat.Sum(a) }, a), degrees(a))
	m, u, c, h := plain(f.m), plain(f.u), plain(f.c), plain(f.h)
	for range 3 {
		m = updated(m, times(s, u), times(m, u.T(), u))
		u = updated(u, plus(times(s.T(), m), alpha, times(h, c)), times(u, plus(times(m.T(), m), alpha, times(c.T(), c))))
		c = updated(c, times(h.T(), u), times(c, u.T(), u))
		h = each(func(x []float64) float64 {
			g, p, r := x[1], 2*beta*x[2], 2*beta*x[3]+2*alpha*x[4]+(4*lambda-2*alpha)*x[0]
			return x[0] * math.Sqrt((-p+math.Sqrt(p*p+16*lambda*g*r))/(8*lambda*g))
		}, h, times(h, h.T(), h), times(chance, h), times(a, h), times(u, c.T()))
		sameLoss(t, f.step(t.Context())+math.Pow(mat.Norm(s, 2), 2), distance(s, times(m, u.T()))+alpha*distance(h, times(u, c.T()))-
			beta*mat.Trace(times(h.T(), plus(a, -1, chance), h))+lambda*distance(times(h.T(), h), identity(3)))
		same(t, "U", f.u, u)
		same(t, "H", f.h, h)
	}
}

func TestNSEDsBasisIsNearlyOrthonormal(t *testing.T) {
	p, _ := small(t)
	w := plain(testkit.Must(p.fitLayer(t.Context(), adjacency{p.a}, 3, "", 300)).basis)
	if gram := times(w.T(), w); !mat.EqualApprox(gram, identity(3), 0.2) {
		t.Errorf("WᵀW is\n%.2f", mat.Formatted(gram))
	}
}
