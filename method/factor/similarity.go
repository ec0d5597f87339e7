package factor

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/linalg"
)

// similarity is S = A + η·N·Nᵀ, where N is A with rows of length 1, so that N·Nᵀ holds the cosines of the rows.
type similarity struct {
	a, unit, unitT *linalg.Sparse
	eta            float32
	scratch        *linalg.Dense
}

// newSimilarity prepares for products with matrices like x.
func newSimilarity(a *linalg.Sparse, eta float64, x *linalg.Dense) *similarity {
	unit := a.WithUnitRows()
	return &similarity{a, unit, unit.T(), float32(eta), like(x)}
}

// times sets c to S·b.
func (s *similarity) times(ctx context.Context, c, b *linalg.Dense) {
	s.unitT.Times(ctx, s.scratch, b)
	s.a.Times(ctx, c, b)
	s.unit.Apply(ctx, c, s.scratch, linalg.Step{Scale: s.eta, Keep: 1})
}
