package neural

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// AGC smooths the features along the edges, X ← (X + Â·X)/2, and runs k-means on their leading singular vectors.
// It smooths for as long as that makes the clusters tighter. It trains nothing.
//
// Unlike the paper's, it takes the spread within clusters as a share of that of all nodes: smoothing shrinks centred features
// for ever, so the plain spread never rises. And it first cuts wide features down to their leading singular
// directions, so that sparse ones are never held in full.
type AGC struct {
	Iterations int `option:"iterations" min:"1" max:"10000" help:"most rounds of smoothing"`
	Dimensions int `option:"dimensions" min:"1" help:"most dimensions that the features are cut down to; k if that is more"`
}

// NewAGC returns AGC with its defaults.
func NewAGC() *AGC { return &AGC{Iterations: 60, Dimensions: 128} }

// Spec declares the method.
func (*AGC) Spec() method.Spec {
	return clusterer(method.Spec{
		Name:  "agc",
		What:  "k-means on features that have been smoothed along the edges.",
		When:  "The nodes have features as well as edges, and training would take too long.",
		Paper: "Zhang, Liu, Li and Wu (2019), Attributed graph clustering via adaptive graph convolution",
		Cost:  "O(edges × d + nodes × d²) time a round, for d dimensions; O(edges + nodes × d) memory",
	})
}

// Embed gives the singular vectors that Run clusters.
func (m *AGC) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

const (
	patience = 1.05 // k-means alone makes the spread rise by less than this
	settled  = 1e-4 // a spread that can fall no further but by rounding
)

// Run finds the communities.
func (m *AGC) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	p, err := newProblem(ctx, in, diet{length: 1})
	if err != nil {
		return nil, err
	} else if p.n == 0 {
		return partition(&outcome{p, m, linalg.NewDense(0, 1), linalg.NewDense(0, 1)}, nil)
	}
	width := min(p.x.Cols, max(m.Dimensions, p.k))
	if err := work.Fits(4*linalg.Bytes(p.n, max(width, p.k)), "smoothing the features", "lower --dimensions"); err != nil {
		return nil, err
	}
	x, err := p.narrowed(ctx, width)
	if err != nil {
		return nil, err
	}
	var vectors, centres *linalg.Dense
	next, least, spreads, sample := linalg.NewDense(x.Rows, x.Cols), math.Inf(1), method.Loss{Stage: "smoothing"}, p.sample()
	for round := 1; round <= m.Iterations; round++ {
		work.Report(ctx, "smoothing", int64(round), int64(m.Iterations))
		p.smooth.Times(ctx, next, x)
		kernel.Axpy(x.Data, 1, next.Data)
		kernel.Scale(x.Data, 0.5)
		some := x.Pick(sample)
		toLeading, err := leadingMap(ctx, some, min(p.k, x.Cols), in.Seed)
		if err != nil {
			return nil, err
		}
		clusters, err := p.kMeans(ctx, linalg.Mul(ctx, some, toLeading))
		if err != nil {
			return nil, err
		}
		spread := spreadOf(some, clusters.Partition) / (spreadOf(some, make(graph.Partition, some.Rows)) + 1e-30)
		if spreads.Values = append(spreads.Values, spread); spread < least {
			vectors, centres, least, p.remarks.Figures["rounds"] = linalg.Mul(ctx, x, toLeading), clusters.Centres, spread, round
		}
		if spread > patience*least || spread < settled {
			break
		}
	}
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	p.remarks.Losses = append(p.remarks.Losses, spreads)
	return partition(&outcome{p, m, vectors, memberships(vectors, centres)}, nil)
}

// narrowed is a dense copy of the features, with no more columns than the width.
func (p *problem) narrowed(ctx context.Context, width int) (*linalg.Dense, error) {
	const tolerance = 0.05
	if p.x.Cols > width && p.n > width {
		f, err := linalg.SVD(ctx, matrixOf(p.points), width, tolerance, p.in.Seed)
		if err != nil {
			return nil, err
		}
		return linalg.Mul(ctx, matrixOf(p.points), f.Right), nil
	} else if p.points.Sparse != nil {
		return p.points.Sparse.Dense(), nil
	}
	return p.points.Dense.FirstCols(p.x.Cols), nil
}

// leadingMap turns x into its left singular vectors. It comes cheaply from the small xᵀx.
func leadingMap(ctx context.Context, x *linalg.Dense, count int, seed uint64) (*linalg.Dense, error) {
	const tolerance = 1e-4
	f, err := linalg.SVD(ctx, linalg.Inner(ctx, x, x), count, tolerance, seed)
	if err != nil {
		return nil, err
	}
	for c, squared := range f.Values {
		factor := float32(0)
		if squared > 0 {
			factor = float32(1 / math.Sqrt(squared))
		}
		for d := range f.Right.Rows {
			f.Right.Row(d)[c] *= factor
		}
	}
	return f.Right, nil
}

// spreadOf is the mean, over the clusters, of the mean squared distance between two members.
func spreadOf(x *linalg.Dense, clusters graph.Partition) float64 {
	total, count := 0.0, 0
	for _, members := range clusters.Groups() {
		if len(members) < 2 {
			continue
		}
		own, squares := x.Pick(members), 0.0
		means := own.Means()
		for i := range members {
			d := float64(kernel.Distance(own.Row(i), means))
			squares += d * d
		}
		total, count = total+2*squares/float64(len(members)-1), count+1
	}
	return total / float64(max(1, count))
}
