package factor

import (
	"context"
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/method"
)

// NMF lowers ‖A − W·Zᵀ‖² over non-negative W and Z. The strengths are Z, once the columns of W have length 1.
//
// In the place of the paper's multiplicative updates it solves for one entry at a time
// (Cichocki and Phan, 2009), which takes far fewer iterations of the same cost.
type NMF struct{ Options }

// NewNMF returns NMF with its defaults.
func NewNMF() *NMF {
	m := &NMF{defaults()}
	m.Start, m.Tolerance = "svd", 1e-5
	return m
}

// Spec declares the method.
func (m *NMF) Spec() method.Spec {
	return m.spec(method.Spec{
		Name:  "nmf",
		What:  "Each node's strength in k communities, by non-negative factorisation of the adjacency matrix.",
		When:  "You want strengths or short vectors quickly, and the communities are dense.",
		Paper: "Lee and Seung (1999), doi:10.1038/44565",
		Cost:  "O(edges × k + nodes × k²) time an iteration; O(nodes × k) memory",
	})
}

// Embed gives each node's strengths.
func (m *NMF) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

// Run finds the communities.
func (m *NMF) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	p, err := m.newProblem(ctx, in)
	if err != nil {
		return nil, err
	} else if err := p.fits(p.k, 6, 3); err != nil {
		return nil, err
	}
	z, err := p.start(ctx, p.k)
	if err != nil {
		return nil, err
	}
	f, loss := newProduct(ctx, p.a, z), 0.0
	if err := p.descend(ctx, "factorising", m.Iterations, func() float64 { loss = f.step(ctx); return loss }); err != nil {
		return nil, err
	}
	if m.Iterations > 0 {
		p.remarks.Figures["error"] = math.Sqrt(loss)
		scaleColumns(z, columnLengths(f.w))
	}
	result, _ := p.read(z)
	return result, nil
}

// product is W·Zᵀ on its way to A.
type product struct {
	a              *linalg.Sparse
	squaredNorm    float64 // of A
	w, z           *linalg.Dense
	gramZ          *linalg.Dense // ZᵀZ
	target, fitted *linalg.Dense // scratch
}

func newProduct(ctx context.Context, a *linalg.Sparse, z *linalg.Dense) *product {
	return &product{a: a, squaredNorm: linalg.Dot(ctx, a.Values, a.Values), w: like(z), z: z, gramZ: linalg.Inner(ctx, z, z), target: like(z), fitted: like(z)}
}

// step improves W and then Z, and returns the loss.
func (f *product) step(ctx context.Context) float64 {
	f.improve(ctx, f.w, f.z, f.gramZ)
	gramW := linalg.Inner(ctx, f.w, f.w)
	f.improve(ctx, f.z, f.w, gramW)
	f.gramZ = linalg.Inner(ctx, f.z, f.z)
	return max(0, f.squaredNorm-2*linalg.Dot(ctx, f.target.Data, f.z.Data)+linalg.Dot(ctx, gramW.Data, f.gramZ.Data))
}

// improve gives each entry of x in turn its best value, with the other factor fixed. It leaves A·other in target.
func (f *product) improve(ctx context.Context, x, other, gram *linalg.Dense) {
	f.a.Times(ctx, f.target, other)
	x.Times(ctx, f.fitted, gram)
	inverses := make([]float32, x.Cols)
	for c := range inverses {
		if square := gram.Row(c)[c]; square > strengths.Floor {
			inverses[c] = 1 / square
		}
	}
	eachPiece(ctx, x, func(lo, hi int) {
		slopes := f.fitted.Slice(lo, hi)
		f32.Sub(slopes.Data, slopes.Data, f.target.Slice(lo, hi).Data)
		// Going down a column, no step waits for the one before it.
		const band = 32
		for first := 0; first < slopes.Rows; first += band {
			for c, inverse := range inverses {
				pull := gram.Data[c*gram.Stride:][:gram.Stride]
				for i := first; i < min(slopes.Rows, first+band); i++ {
					slope, entry := slopes.Data[i*x.Stride:][:x.Stride], &x.Data[(lo+i)*x.Stride+c]
					best := *entry - slope[c]*inverse
					if best < strengths.Floor {
						best = 0
					}
					if best != *entry {
						kernel.Axpy(slope, best-*entry, pull)
						*entry = best
					}
				}
			}
		}
	})
}
