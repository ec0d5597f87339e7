package linalg

import (
	"context"
	"math"
)

// Factors are the leading part of a matrix's singular value decomposition: Left·diag(Values)·Rightᵀ.
type Factors struct {
	Left, Right *Dense // orthonormal columns; where a value is 0, one of the two is all zeros
	Values      []float64
}

// SVD finds the greatest singular values of a, and their vectors, from the eigenvectors of the smaller of
// aᵀa and aaᵀ, neither of which it forms. count is at most the shorter side. Values under a thousandth of the first count as 0.
func SVD(ctx context.Context, a Matrix, count int, tolerance float64, seed uint64) (*Factors, error) {
	tall, wide := a, a.Transposed()
	rows, cols := a.Size()
	if rows < cols {
		tall, wide = wide, tall
	}
	var long, short *Dense
	pairs, err := Eigenproblem{N: min(rows, cols), Count: count, Tolerance: tolerance, Seed: seed, Apply: func(ctx context.Context, c, b *Dense, s Step) {
		if long == nil {
			long, short = NewDense(max(rows, cols), b.Cols), NewDense(b.Rows, b.Cols)
		}
		tall.Times(ctx, long, b)
		wide.Times(ctx, short, long)
		s.Finish(c, b, short)
	}}.Solve(ctx)
	if err != nil {
		return nil, err
	}
	f, inverse := &Factors{Right: pairs.Vectors, Values: make([]float64, count)}, NewDense(count, count)
	for j, squared := range pairs.Values {
		if squared > max(roundoff*pairs.Values[0], 1e-30) {
			f.Values[j] = math.Sqrt(squared)
			inverse.Row(j)[j] = float32(1 / f.Values[j])
		}
	}
	if f.Left = Mul(ctx, tall, Mul(ctx, f.Right, inverse)); rows < cols {
		f.Left, f.Right = f.Right, f.Left
	}
	return f, ctx.Err()
}
