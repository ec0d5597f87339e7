package linalg

import (
	"context"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ringfinder/ringfinder/internal/work"
)

// orthonormalise is Gram-Schmidt by way of Cholesky factors, repeated until the columns start out nearly
// orthogonal. It returns x and spare in some order, with the result first.
func orthonormalise(ctx context.Context, x, spare *Dense, random *work.Random) (result, other *Dense, err error) {
	const mostPasses = 12
	for range mostPasses {
		gram := Inner(ctx, x, x)
		if err := ctx.Err(); err != nil {
			return nil, nil, err
		}
		turn, lost, least := whitening(gram)
		x.Times(ctx, spare, turn)
		x, spare = spare, x
		for _, j := range lost {
			for i := range x.Rows {
				x.Row(i)[j] = float32(random.Float() - 0.5)
			}
		}
		if least > 0.5 {
			return x, spare, nil
		}
	}
	return nil, nil, errNotFinite
}

// whitening inverts the Cholesky factor of a Gram matrix. A column that rounding cannot tell from the
// earlier ones is only reduced by them, which leaves its remainder for the next pass; a column of zeros
// is lost. least is the least share of its squared length that any column has of its own.
func whitening(gram *Dense) (turn *Dense, lost []int, least float64) {
	const leastShare = 1e-4
	n := gram.Rows
	turn, least = NewDense(n, n), 1
	basis := make([][]float64, n) // the coefficients of each new column; nil where they are not to be trusted
	for j := range n {
		own, products := make([]float64, j+1), make([]float64, j+1)
		for i := range products {
			products[i] = float64(gram.Row(j)[i])
		}
		length := products[j]
		if !(length > 1e-30) {
			lost, least = append(lost, j), 0
			continue
		}
		left := length
		for i, earlier := range basis[:j] {
			if earlier != nil {
				along := floats.Dot(earlier, products[:i+1])
				floats.AddScaled(own[:i+1], -along, earlier)
				left -= along * along
			}
		}
		own[j], least = 1, min(least, left/length)
		if floats.Scale(1/math.Sqrt(max(left, leastShare*length)), own); left >= leastShare*length {
			basis[j] = own
		}
		for i, x := range own {
			turn.Row(i)[j] = float32(x)
		}
	}
	return turn, lost, least
}
