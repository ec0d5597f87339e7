package linalg

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"gonum.org/v1/gonum/mat"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Step is one step of a three-term recurrence: c = Scale·A·b + Shift·b + Keep·c. If Keep is 0, c is not read.
type Step struct{ Scale, Shift, Keep float32 }

// Finish takes the step, given the product A·b.
func (s Step) Finish(c, b, product *Dense) {
	if s.Keep == 0 {
		clear(c.Data)
	}
	kernel.Scale(c.Data, s.Keep)
	kernel.Axpy(c.Data, s.Scale, product.Data)
	kernel.Axpy(c.Data, s.Shift, b.Data)
}

// Operator is a symmetric matrix A, known only by what it does to columns.
type Operator func(ctx context.Context, c, b *Dense, s Step)

// Eigenproblem asks for the greatest eigenvalues of a symmetric matrix, and their vectors.
type Eigenproblem struct {
	Apply     Operator
	N, Count  int
	Floor     float64 // no eigenvalue is lower; the nearer it is to the least, the quicker
	Tolerance float64 // about the greatest sine of the angle by which a vector may leave the true ones' span
	Start     *Dense  // nil, or guesses at some of the vectors
	Products  int     // the most to take; 0 is 4,000
	Seed      uint64
}

// Eigenpairs are eigenvalues from the greatest down, and their vectors as columns of length 1.
type Eigenpairs struct {
	Values  []float64
	Vectors *Dense
	Settled bool // false if the limit on products came first
}

const (
	// Up to this many rows, a direct solution is quicker.
	directRows   = 48
	mostProducts = 4000
	// Residuals end at about this share of the matrix's norm, in 32 bits.
	roundoff = 1e-6
)

var errNotFinite = errors.New("the numbers are too far apart in size to work with; rescale them")

// Solve is Chebyshev-filtered subspace iteration (Zhou, Saad, Tiago and Chelikowsky, 2006). It works on a block of
// columns, so it finds every copy of a repeated eigenvalue, and one pass over a sparse matrix serves all the columns.
func (p Eigenproblem) Solve(ctx context.Context) (*Eigenpairs, error) {
	width := kernel.Padded(p.Count + max(4, p.Count/8))
	if err := work.Fits(Bytes(p.N, min(width, p.N))*4+math.Pow(float64(min(2*width, p.N)), 2)*8, "finding the eigenvectors", "ask for fewer communities or dimensions"); err != nil {
		return nil, err
	} else if p.N <= max(directRows, 2*width) {
		return p.solveDirectly(ctx)
	}
	b := &block{Eigenproblem: p, random: work.Stream(p.Seed, 1), x: Uniform(p.N, width, -1, 1, work.Stream(p.Seed)), y: NewDense(p.N, width), z: NewDense(p.N, width)}
	for i := 0; p.Start != nil && i < p.N; i++ {
		copy(b.x.Row(i), p.Start.Row(i))
	}
	for products, before := 0, math.Inf(1); ; {
		if err := b.project(ctx); err != nil {
			return nil, err
		}
		excess := b.excess()
		stalled := excess > 0.9*before && math.Sqrt(slices.Max(b.residuals)) < 20*roundoff*b.norm() // only rounding is left
		if before = excess; excess <= 1 || stalled || products >= cmp.Or(p.Products, mostProducts) {
			return &Eigenpairs{b.values[:p.Count], b.x.FirstCols(p.Count), excess <= 1 || stalled}, nil
		}
		work.Report(ctx, "finding eigenvectors", int64(products), 0)
		products += b.filter(ctx, excess, 8+2*products)
	}
}

func (p Eigenproblem) solveDirectly(ctx context.Context) (*Eigenpairs, error) {
	identity, a := NewDense(p.N, p.N), NewDense(p.N, p.N)
	for i := range p.N {
		identity.Row(i)[i] = 1
	}
	p.Apply(ctx, a, identity, Step{Scale: 1})
	values, vectors, err := Eigen(ctx, a)
	if err != nil {
		return nil, err
	}
	return &Eigenpairs{values[:p.Count], vectors.FirstCols(p.Count), true}, nil
}

// Eigen solves a small symmetric matrix in 64 bits. The greatest value is first, and the vectors are columns.
func Eigen(ctx context.Context, a *Dense) (values []float64, vectors *Dense, err error) {
	n, total := a.Rows, 0.0
	symmetric := mat.NewSymDense(n, nil)
	for i := range n {
		for j := range i + 1 {
			x := (float64(a.Row(i)[j]) + float64(a.Row(j)[i])) / 2
			symmetric.SetSym(i, j, x)
			total += 0 * x
		}
	}
	var solved mat.EigenSym
	if err := ctx.Err(); err != nil {
		return nil, nil, err
	} else if total != 0 || !solved.Factorize(symmetric, true) {
		return nil, nil, errNotFinite
	}
	var rising mat.Dense
	solved.VectorsTo(&rising)
	values, vectors = make([]float64, n), NewDense(n, n)
	for j, value := range solved.Values(nil) {
		values[n-1-j] = value
		for i := range n {
			vectors.Row(i)[n-1-j] = float32(rising.At(i, j))
		}
	}
	return values, vectors, nil
}

// block is the columns being improved.
type block struct {
	Eigenproblem
	x, y, z           *Dense // after project, x is the Ritz vectors and y is A·x
	values, residuals []float64
	random            work.Random
}

// project is the Rayleigh-Ritz step: the best eigenvectors that the span of x holds.
func (b *block) project(ctx context.Context) (err error) {
	if b.x, b.y, err = orthonormalise(ctx, b.x, b.y, &b.random); err != nil {
		return err
	}
	b.Apply(ctx, b.y, b.x, Step{Scale: 1})
	var turn *Dense
	if b.values, turn, err = Eigen(ctx, Inner(ctx, b.x, b.y)); err != nil {
		return err
	}
	b.x.Times(ctx, b.z, turn)
	b.y.Times(ctx, b.x, turn)
	b.x, b.y, b.z = b.z, b.x, b.y
	parts, err := work.Gather(ctx, b.N, 4096, func(_, lo, hi int) []float64 {
		sums := make([]float64, b.Count)
		for i := lo; i < hi; i++ {
			x, y := b.x.Row(i)[:len(sums)], b.y.Row(i)[:len(sums)]
			for j, value := range b.values[:len(sums)] {
				r := float64(y[j]) - value*float64(x[j])
				sums[j] += r * r
			}
		}
		return sums
	})
	b.residuals = make([]float64, b.Count)
	for _, sums := range parts {
		for j, sum := range sums {
			b.residuals[j] += sum
		}
	}
	return err
}

func (b *block) norm() float64 { return max(math.Abs(b.values[0]), math.Abs(b.Floor), 1e-30) }

// excess is the factor by which the worst residual must still shrink. A residual
// over the gap to the end of the block bounds the part of its vector that lies outside.
func (b *block) excess() (worst float64) {
	for j, squared := range b.residuals {
		worst = max(worst, math.Sqrt(squared)/max(roundoff*b.norm(), b.Tolerance*(b.values[j]-b.values[len(b.values)-1])))
	}
	return worst
}

// filter multiplies x by a Chebyshev polynomial in A that is small from Floor to the end of
// the block and grows quickly above it. It returns the degree.
func (b *block) filter(ctx context.Context, excess float64, most int) int {
	top, wanted := b.values[0]+math.Sqrt(b.residuals[0]), b.values[b.Count-1]
	low := min(b.Floor, wanted) - 1e-2*b.norm()
	cut := b.values[len(b.values)-1]
	growth := func(value float64) float64 { return math.Acosh(max(1+1e-9, (2*value-cut-low)/(cut-low))) }
	// If the first vector outgrew the others by much more than e¹², they would be lost in its rounding.
	degree := int(max(2, min(float64(min(most, 300)), 12/growth(top), 2+math.Log(4*excess)/growth(wanted))))
	cut = min(cut, wanted-(wanted-low)/float64(2*degree*degree)) // the last wanted value may be repeated beyond the block
	centre, half := (cut+low)/2, (cut-low)/2
	// Each term is divided by its value at the top, so that none overflows.
	first := half / (top - centre)
	kernel.Scale(b.y.Data, float32(first/half))
	kernel.Axpy(b.y.Data, float32(-centre*first/half), b.x.Data)
	for term, ratio := 1, first; term < degree && ctx.Err() == nil; term++ {
		next := 1 / (2/first - ratio)
		b.Apply(ctx, b.x, b.y, Step{float32(2 * next / half), float32(-2 * next * centre / half), float32(-ratio * next)})
		b.x, b.y, ratio = b.y, b.x, next
	}
	b.x, b.y = b.y, b.x
	return degree
}
