package factor

import (
	"context"
	"errors"
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// MNMF learns vectors U that keep both the similarity S of nodes and communities H of high modularity. It lowers
//
//	‖S − M·Uᵀ‖² + α‖H − U·Cᵀ‖² − β·tr(Hᵀ·B·H) + λ‖HᵀH − I‖²
//
// over non-negative factors, where B is the modularity matrix. The losses that it
// reports leave out ‖S‖², a constant that would take n × n work, and so are below zero.
//
// The authors' λ of 10⁹ keeps H from seeing the graph, and they cluster U by k-means.
// Here λ is 10, and unless the start is cold, the strengths are U·Cᵀ.
type MNMF struct {
	Options
	Dimensions int     `option:"dimensions" min:"1" help:"length of a node's vector"`
	Eta        float64 `option:"eta" max:"1e6" help:"weight of shared neighbours in the similarity, beside that of an edge"`
	Alpha      float64 `option:"alpha" max:"1e6" help:"higher ties the vectors and the communities closer together"`
	Beta       float64 `option:"beta" max:"1e6" help:"weight of modularity"`
	Lambda     float64 `option:"lambda" max:"1e9" help:"higher keeps the communities further apart; at least half of alpha"`
}

// NewMNMF returns M-NMF with its defaults.
func NewMNMF() *MNMF {
	return &MNMF{Options: defaults(), Dimensions: 64, Eta: 5, Alpha: 1, Beta: 1, Lambda: 10}
}

// Spec declares the method.
func (m *MNMF) Spec() method.Spec {
	return m.spec(method.Spec{
		Name:  "mnmf",
		What:  "Vectors that keep edges and shared neighbours, fitted together with communities of high modularity.",
		When:  "You want vectors longer than k that agree with the communities.",
		Paper: "Wang, Cui, Wang, Pei, Zhu and Yang (2017), Community preserving network embedding",
		Cost:  "O(edges × r + nodes × r²) time an iteration, where r is dimensions + k; O(nodes × r) memory",
	})
}

// Validate checks that U gets fitted, and that the update of H stays above zero.
func (m *MNMF) Validate() error {
	if m.Iterations == 0 {
		return errors.New("mnmf's vectors start at random, so iterations must be 1 or more")
	} else if m.Lambda <= 0 || m.Lambda < m.Alpha/2 {
		return fmt.Errorf("lambda is %v, and must be above 0 and at least half of alpha, which is %v", m.Lambda, m.Alpha)
	}
	return nil
}

// Embed gives each node's row of U.
func (m *MNMF) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

// Run finds the communities.
func (m *MNMF) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	if err := m.Validate(); err != nil {
		return nil, err
	}
	p, err := m.newProblem(ctx, in)
	if err != nil {
		return nil, err
	} else if err := p.fits(max(p.k, m.Dimensions), 13, 6); err != nil {
		return nil, err
	}
	f, err := m.newFit(ctx, p)
	if err != nil {
		return nil, err
	} else if err := p.descend(ctx, "factorising", m.Iterations, func() float64 { return f.step(ctx) }); err != nil {
		return nil, err
	}
	for u := range int32(p.graph.Len()) {
		if len(p.graph.Neighbours(u)) == 0 { // all that it has is what is left of the start
			clear(f.u.Row(int(u)))
		}
	}
	preferences, err := f.preferences(ctx, p)
	if err != nil {
		return nil, err
	}
	result, _ := p.read(preferences)
	result.Vectors = strengths.Vectors(f.u)
	return result, nil
}

// modularised is the factors of M-NMF.
type modularised struct {
	*MNMF
	a          *linalg.Sparse
	degrees    *linalg.Dense // one column, over the root of its sum, so that B = A − degrees·degreesᵀ
	similarity *similarity
	m, u, c, h *linalg.Dense
	gramU      *linalg.Dense

	above, below, tied       *linalg.Dense // scratch like u
	reward, penalty, overlap *linalg.Dense // scratch like h
}

func (m *MNMF) newFit(ctx context.Context, p *problem) (*modularised, error) {
	h, err := p.softStart(ctx, p.k)
	if err != nil {
		return nil, err
	}
	random := func(rows int, key uint64) *linalg.Dense {
		x := linalg.Uniform(rows, m.Dimensions, 0, 1, work.Stream(p.seed, basisStream, key))
		unitColumns(x)
		return x
	}
	u := random(h.Rows, 0)
	f := &modularised{MNMF: m, a: p.a, degrees: linalg.NewDense(h.Rows, 1), similarity: newSimilarity(p.a, m.Eta, u),
		m: random(h.Rows, 1), u: u, c: random(p.k, 2), h: h, gramU: linalg.Inner(ctx, u, u),
		above: like(u), below: like(u), tied: like(u), reward: like(h), penalty: like(h), overlap: like(h)}
	degrees := p.a.RowSums()
	root := math.Sqrt(max(leastEntry, floats.Sum(degrees)))
	for node, degree := range degrees {
		f.degrees.Row(node)[0] = float32(degree / root)
	}
	return f, nil
}

// preferences is the strength of each node in each community. H itself leaves out nodes of low degree.
func (f *modularised) preferences(ctx context.Context, p *problem) (*linalg.Dense, error) {
	if f.Start != "cold" || f.u.Rows == 0 {
		return linalg.Mul(ctx, f.u, f.c.T()), ctx.Err()
	}
	// From a random start H settles long before U does, so it is U that holds the communities.
	directions := linalg.Unpack(f.u.Rows, f.u.Cols, strengths.Vectors(f.u).Values)
	directions.UnitRows()
	clusters, err := nearest.KMeans{K: p.k, Seed: p.seed}.Run(ctx, directions)
	if err != nil {
		return nil, err
	}
	clusters.Centres.UnitRows()
	return linalg.Mul(ctx, directions, clusters.Centres.T()), ctx.Err()
}

// step improves each factor in turn, and returns the loss.
func (f *modularised) step(ctx context.Context) float64 {
	return f.improveVectors(ctx) + f.improveCommunities(ctx)
}

// improveVectors updates M, U and C, and returns the first term of the loss.
func (f *modularised) improveVectors(ctx context.Context) float64 {
	alpha := float32(f.Alpha)
	f.similarity.times(ctx, f.above, f.u)
	f.m.Times(ctx, f.below, f.gramU)
	update(ctx, f.m, 1, f.above, f.below)

	gramM, both := linalg.Inner(ctx, f.m, f.m), linalg.Inner(ctx, f.c, f.c)
	kernel.Scale(both.Data, alpha)
	kernel.Axpy(both.Data, 1, gramM.Data)
	f.similarity.times(ctx, f.above, f.m)
	f.h.Times(ctx, f.below, f.c)
	copy(f.tied.Data, f.above.Data)
	add(ctx, f.tied, alpha, f.below)
	f.u.Times(ctx, f.below, both)
	update(ctx, f.u, 1, f.tied, f.below)
	f.gramU = linalg.Inner(ctx, f.u, f.u)

	update(ctx, f.c, 1, linalg.Inner(ctx, f.h, f.u), linalg.Mul(ctx, f.c, f.gramU))
	return linalg.Dot(ctx, gramM.Data, f.gramU.Data) - 2*linalg.Dot(ctx, f.above.Data, f.u.Data)
}

// improveCommunities is H ← H·√(2R / (P + √(P² + 8λ·G·R))), where G = H·HᵀH, P = β·d·dᵀ·H / 2m
// and R = β·A·H + α·U·Cᵀ + (2λ − α)·H. It returns the terms of the loss that hold H.
func (f *modularised) improveCommunities(ctx context.Context) float64 {
	h := f.h
	f.u.Times(ctx, f.reward, f.c.T())
	f.a.Apply(ctx, f.reward, h, linalg.Step{Scale: float32(f.Beta), Shift: float32(2*f.Lambda - f.Alpha), Keep: float32(f.Alpha)})
	f.degrees.Times(ctx, f.penalty, linalg.Inner(ctx, f.degrees, h))
	h.Times(ctx, f.overlap, linalg.Inner(ctx, h, h))
	eachPiece(ctx, h, func(lo, hi int) {
		for u := lo; u < hi; u++ {
			row, reward, penalty, overlap := h.Row(u), f.reward.Row(u), f.penalty.Row(u), f.overlap.Row(u)
			for c, x := range row {
				r, p := float64(reward[c]), f.Beta*float64(penalty[c])
				ratio := 2 * r / (p + math.Sqrt(p*p+8*f.Lambda*float64(overlap[c])*r) + math.SmallestNonzeroFloat32)
				row[c] = max(strengths.Floor, x*float32(math.Sqrt(ratio)))
			}
		}
	})
	return f.communityLoss(ctx)
}

func (f *modularised) communityLoss(ctx context.Context) float64 {
	h, square := f.h, func(m *linalg.Dense) float64 { return linalg.Dot(ctx, m.Data, m.Data) }
	f.u.Times(ctx, f.reward, f.c.T())
	add(ctx, f.reward, -1, h)
	f.a.Times(ctx, f.overlap, h)
	modularity := linalg.Dot(ctx, f.overlap.Data, h.Data) - square(linalg.Inner(ctx, f.degrees, h))
	gram := linalg.Inner(ctx, h, h)
	for c := range gram.Rows {
		gram.Row(c)[c]--
	}
	return f.Alpha*square(f.reward) - f.Beta*modularity + f.Lambda*square(gram)
}
