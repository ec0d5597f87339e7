package factor

import (
	"context"
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
)

// A piece of this many entries of each of a few matrices stays in the second cache.
const pieceEntries = 48 << 10

// eachPiece calls do for pieces of the rows of m, on several threads.
func eachPiece(ctx context.Context, m *linalg.Dense, do func(lo, hi int)) {
	work.Ranges(ctx, m.Rows, max(1, pieceEntries/m.Stride), func(_, lo, hi int) { do(lo, hi) })
}

// update is the multiplicative step x ← x·gain·above/below, entry by entry. It spoils below.
func update(ctx context.Context, x *linalg.Dense, gain float32, above, below *linalg.Dense) {
	const leastBelow = 1e-25
	eachPiece(ctx, x, func(lo, hi int) {
		piece, ratio := x.Slice(lo, hi), below.Slice(lo, hi).Data
		f32.Affine(ratio, ratio, 1/gain, leastBelow)
		f32.Div(ratio, above.Slice(lo, hi).Data, ratio)
		f32.Mul(piece.Data, piece.Data, ratio)
		raiseToFloor(piece)
	})
}

func raiseToFloor(m *linalg.Dense) {
	f32.Clamp(m.Data, m.Data, strengths.Floor, math.MaxFloat32)
	for i := 0; m.Cols < m.Stride && i < m.Rows; i++ {
		clear(m.Data[i*m.Stride+m.Cols : (i+1)*m.Stride])
	}
}

// add adds scale·x to sum.
func add(ctx context.Context, sum *linalg.Dense, scale float32, x *linalg.Dense) {
	eachPiece(ctx, sum, func(lo, hi int) { kernel.Axpy(sum.Slice(lo, hi).Data, scale, x.Slice(lo, hi).Data) })
}

// columnLengths is the Euclidean length of each column.
func columnLengths(m *linalg.Dense) []float32 {
	squares, lengths := make([]float64, m.Cols), make([]float32, m.Cols)
	for i := range m.Rows {
		for c, x := range m.Row(i) {
			squares[c] += float64(x) * float64(x)
		}
	}
	for c, square := range squares {
		lengths[c] = float32(math.Sqrt(square))
	}
	return lengths
}

// unitColumns scales each column that is more than a trace to length 1.
func unitColumns(m *linalg.Dense) {
	factors := columnLengths(m)
	for c, length := range factors {
		if factors[c] = 1; length > strengths.Trace {
			factors[c] /= length
		}
	}
	scaleColumns(m, factors)
}

func scaleColumns(m *linalg.Dense, factors []float32) {
	for i := range m.Rows {
		f32.Mul(m.Row(i), m.Row(i), factors)
	}
}

func like(m *linalg.Dense) *linalg.Dense { return linalg.NewDense(m.Rows, m.Cols) }
