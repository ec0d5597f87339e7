package factor

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
)

// start is a first guess at each node's strength in so many communities. Its columns have length 1.
func (p *problem) start(ctx context.Context, width int) (m *linalg.Dense, err error) {
	n, random := p.graph.Len(), work.Stream(p.seed, startStream, uint64(width))
	switch {
	case p.Start == "cold" || n < width:
		m = linalg.Uniform(n, width, 0, 1, random)
	case p.Start == "svd":
		m, err = p.singularStart(ctx, width)
	default:
		m, err = strengths.FromLeiden(ctx, p.graph, width, p.seed)
	}
	if err != nil {
		return nil, err
	}
	unitColumns(m)
	return m, ctx.Err()
}

// softStart is start with no zeros, for multiplicative updates.
func (p *problem) softStart(ctx context.Context, width int) (*linalg.Dense, error) {
	m, err := p.start(ctx, width)
	if err != nil {
		return nil, err
	}
	typical := math.Sqrt(float64(width) / float64(max(1, m.Rows))) // a member's entry, in even communities
	strengths.Soften(m, typical/10, work.Stream(p.seed, softeningStream, uint64(width)))
	unitColumns(m)
	return m, nil
}

// basisFor is a first guess at the factor that turns a start into x. Its columns have length 1.
func (p *problem) basisFor(ctx context.Context, x data, start *linalg.Dense) (basis *linalg.Dense) {
	if p.Start == "cold" { // the product would make the random columns nearly alike
		basis = linalg.Uniform(x.rows(), start.Cols, 0, 1, work.Stream(p.seed, basisStream, uint64(start.Cols)))
	} else {
		basis = linalg.NewDense(x.rows(), start.Cols)
		x.times(ctx, basis, start)
	}
	unitColumns(basis)
	raiseToFloor(basis)
	return basis
}

// singularStart keeps the greater part, positive or negative, of each singular vector (Boutsidis and Gallopoulos, 2008).
func (p *problem) singularStart(ctx context.Context, width int) (*linalg.Dense, error) {
	const tolerance = 0.05 // enough for a start
	f, err := linalg.SVD(ctx, p.a, width, tolerance, p.seed)
	if err != nil {
		return nil, err
	}
	parts := func(vectors *linalg.Dense) (positive, negative *linalg.Dense) {
		positive, negative = like(vectors), like(vectors)
		for at, x := range vectors.Data {
			positive.Data[at], negative.Data[at] = max(0, x), max(0, -x)
		}
		return positive, negative
	}
	leftUp, leftDown := parts(f.Left)
	up, down := parts(f.Right)
	lengths := [4][]float32{columnLengths(leftUp), columnLengths(up), columnLengths(leftDown), columnLengths(down)}
	for c := range width {
		if lengths[2][c]*lengths[3][c] > lengths[0][c]*lengths[1][c] {
			for u := range up.Rows {
				up.Row(u)[c] = down.Row(u)[c]
			}
		}
	}
	return up, nil
}
