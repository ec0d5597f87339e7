package factor

import (
	"context"

	"gonum.org/v1/gonum/floats"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
)

// smoothing is the term λ·tr(Vᵀ·L·V), which draws the codes of neighbours together.
type smoothing struct {
	lambda  float32
	a       *linalg.Sparse
	degrees []float64
	scratch *linalg.Dense
}

// newSmoothing divides lambda by the mean degree, so that one value suits sparse and dense graphs.
func newSmoothing(a *linalg.Sparse, lambda float64, code *linalg.Dense) *smoothing {
	degrees := a.RowSums()
	if total := floats.Sum(degrees); total > 0 {
		lambda *= float64(len(degrees)) / total
	}
	return &smoothing{float32(lambda), a, degrees, like(code)}
}

// join returns the numerator of the code's update, halved, with λ·A·V; and adds λ·D·V to the denominator.
func (s *smoothing) join(ctx context.Context, code, above, below *linalg.Dense) *linalg.Dense {
	s.a.Apply(ctx, s.scratch, code, linalg.Step{Scale: s.lambda / 2})
	add(ctx, s.scratch, 1, above)
	s.addDegrees(ctx, below, code)
	return s.scratch
}

func (s *smoothing) addDegrees(ctx context.Context, sum, code *linalg.Dense) {
	eachPiece(ctx, sum, func(lo, hi int) {
		for u := lo; u < hi; u++ {
			kernel.Axpy(sum.Row(u), s.lambda*float32(s.degrees[u]), code.Row(u))
		}
	})
}

func (s *smoothing) loss(ctx context.Context, code *linalg.Dense) float64 {
	s.a.Apply(ctx, s.scratch, code, linalg.Step{Scale: -s.lambda})
	s.addDegrees(ctx, s.scratch, code)
	return linalg.Dot(ctx, s.scratch.Data, code.Data)
}
