package linalg

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"testing"

	"gonum.org/v1/gonum/mat"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
)

func plain(m *Dense) *mat.Dense {
	wide := mat.NewDense(m.Rows, m.Cols, nil)
	wide.Apply(func(i, j int, _ float64) float64 { return float64(m.Row(i)[j]) }, wide)
	return wide
}

func product(a, b mat.Matrix) *mat.Dense {
	var c mat.Dense
	c.Mul(a, b)
	return &c
}

func same(t *testing.T, what string, got *Dense, want mat.Matrix, tolerance float64) {
	t.Helper()
	if !mat.EqualApprox(plain(got), want, tolerance) {
		t.Errorf("%s differs", what)
	}
	for i := range got.Rows {
		if slices.ContainsFunc(got.Row(i)[got.Cols:got.Stride], func(x float32) bool { return x != 0 }) {
			t.Fatalf("%s spoils the padding", what)
		}
	}
}

func randomSparse(rows, cols, perRow, seed int) *Sparse {
	m, r := NewSparse(cols), testkit.Random(seed)
	for range rows {
		for range r.IntN(2*perRow + 1) {
			m.Add(r.Int32N(int32(cols)), float32(r.NormFloat64()))
		}
		m.EndRow()
	}
	return m
}

func TestProductsMatchPlainOnesOnAnyThreads(t *testing.T) {
	for seed, size := range [][3]int{{1, 1, 1}, {7, 5, 3}, {401, 130, 150}, {9000, 33, 20}, {50, 700, 17}} {
		rows, depth, cols := size[0], size[1], size[2]
		a, b, c := Uniform(rows, depth, -1, 1, 1), Uniform(depth, cols, -1, 1, 2), Uniform(rows, cols, -1, 1, 3)
		s := randomSparse(rows, depth, 4, seed)
		all := func(ctx context.Context) []*Dense {
			return []*Dense{Mul(ctx, a, b), Inner(ctx, a, c), Mul(ctx, s, b), Mul(ctx, s.Transposed(), c), a.T()}
		}
		one, many := all(testkit.Threads(t, 1)), all(testkit.Threads(t, 5))
		for i, want := range []mat.Matrix{product(plain(a), plain(b)), product(plain(a).T(), plain(c)), product(plain(s.Dense()), plain(b)), product(plain(s.Dense()).T(), plain(c)), plain(a).T()} {
			if same(t, fmt.Sprint("product ", i, size), one[i], want, 2e-4); !slices.Equal(one[i].Data, many[i].Data) {
				t.Errorf("product %d of %v depends on the threads", i, size)
			}
		}
	}
}

func adjacencyOf(t *testing.T, n int, edge func(add func(u, v int))) *Sparse {
	var edges graph.Edges
	edge(func(u, v int) {
		edges.Sources, edges.Targets = append(edges.Sources, int32(u)), append(edges.Targets, int32(v))
	})
	return Adjacency(testkit.Must(graph.Build(t.Context(), n, false, edges)))
}

func TestEigenpairsMatchADirectSolution(t *testing.T) {
	const n = 240
	r := testkit.Random(1)
	each := func(other func(u int) int) func(func(u, v int)) {
		return func(add func(u, v int)) {
			for u := range 3 * n {
				add(u%n, other(u%n))
			}
		}
	}
	for name, edges := range map[string]func(func(u, v int)){
		"random":      each(func(int) int { return r.IntN(n) }),
		"cycle":       each(func(u int) int { return (u + 1) % n }),
		"star":        each(func(int) int { return 0 }),
		"equal parts": each(func(u int) int { return u/6*6 + (u+1)%6 }),
		"nothing":     func(func(u, v int)) {},
	} {
		a := adjacencyOf(t, n, edges)
		var direct mat.EigenSym
		direct.Factorize(mat.NewSymDense(n, plain(a.Dense()).RawMatrix().Data), false)
		want := direct.Values(nil)
		slices.Reverse(want)
		for _, count := range []int{1, 9, 45, 200} {
			got := testkit.Must(Eigenproblem{Apply: a.Apply, N: n, Count: count, Floor: -want[0], Tolerance: 1e-4}.Solve(t.Context()))
			if !got.Settled || !mat.EqualApprox(mat.NewVecDense(count, got.Values), mat.NewVecDense(count, want[:count]), 1e-4) {
				t.Errorf("%s: %v, want %v", name, got.Values, want[:count])
			}
			same(t, name+": A·x", Mul(t.Context(), a, got.Vectors), product(plain(got.Vectors), mat.NewDiagDense(count, got.Values)), 1e-3)
			same(t, name+": xᵀx", Inner(t.Context(), got.Vectors, got.Vectors), mat.NewDiagDense(count, work.Filled(count, 1.0)), 1e-4)
		}
	}
}

func TestThePathHasItsKnownSpectrum(t *testing.T) {
	const n = 1500
	negative := NewSparse(n) // of the Laplacian
	for u := range int32(n) {
		for _, v := range []int32{u - 1, u + 1} {
			if v >= 0 && v < n {
				negative.Add(v, 1)
				negative.Add(u, -1)
			}
		}
		negative.EndRow()
	}
	got := testkit.Must(Eigenproblem{Apply: negative.Apply, N: n, Count: 6, Floor: -4, Tolerance: 1e-2}.Solve(t.Context()))
	for j, value := range got.Values {
		if want := 2 - 2*math.Cos(math.Pi*float64(j)/n); !(math.Abs(value+want) < 3e-7) {
			t.Errorf("eigenvalue %d is %v, want %v", j, -value, want)
		}
	}
}

func TestSVDMatchesADirectOne(t *testing.T) {
	lowRank := Mul(t.Context(), Uniform(200, 3, -1, 1, 1), Uniform(3, 90, -1, 1, 2))
	for name, a := range map[string]Matrix{"tall": randomSparse(300, 120, 5, 1), "wide": randomSparse(110, 250, 5, 2), "positive": Uniform(150, 100, 0, 1, 3), "rank 3": lowRank, "small": Uniform(9, 8, 0, 1, 4)} {
		full, ok := a.(*Dense)
		if !ok {
			full = a.(*Sparse).Dense()
		}
		var direct mat.SVD
		direct.Factorize(plain(full), mat.SVDNone)
		got, want := testkit.Must(SVD(t.Context(), a, 6, 1e-4, 1)), direct.Values(nil)[:6]
		if !mat.EqualApprox(mat.NewVecDense(6, got.Values), mat.NewVecDense(6, want), 1e-3) {
			t.Errorf("%s: %v, want %v", name, got.Values, want)
		}
		same(t, name, Mul(t.Context(), a, got.Right), product(plain(got.Left), mat.NewDiagDense(6, got.Values)), 2e-3)
	}
}

func TestSolversStopAndRefuse(t *testing.T) {
	_, err := SVD(testkit.CancelledAfter(t, 20), randomSparse(300, 120, 5, 1), 6, 1e-4, 1)
	if !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
	_, err = Eigenproblem{N: 1 << 30, Count: 1 << 20}.Solve(t.Context())
	testkit.Fails(t, err, "memory", "fewer")
}

func BenchmarkProduct(b *testing.B) {
	x, y, c := Uniform(2708, 1433, 0, 1, 1), Uniform(1433, 512, 0, 1, 2), NewDense(2708, 512)
	for b.Loop() {
		x.Times(b.Context(), c, y)
	}
	b.ReportMetric(2*2708*1433*512*float64(b.N)/float64(b.Elapsed().Nanoseconds()), "GFLOPS")
}
