package affiliation

import (
	"context"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"
	"gonum.org/v1/gonum/floats"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

const (
	likelihoodMatrices = 5 // like F, at the most
	pieceRows          = 512
	// In a clique the likelihood rises for ever with the strengths; beyond this it no longer shows.
	mostStrength = 1000
)

// likelihood raises
//
//	Σ_edges log p − Σ_non-edges F_u·F_v  =  Σ_edges (log p + F_u·F_v) − Σ_pairs F_u·F_v
//
// whose last sum follows from the column totals. Its gradient at F_u is pull_u − rest_u, where pull_u = Σ F_v / p
// over the neighbours, and rest_u = Σ F_v over the nodes that make a pair with u.
type likelihood struct {
	g *graph.Graph
	// class is nil, or a number for each node. Pairs within a class are held out: neither edges nor non-edges.
	class   []uint8
	f, pull *linalg.Dense
	before  *linalg.Dense // F before the last step
	totals  totals
	loss    float64 // minus the log-likelihood
}

// maximise fits k communities.
func (o Options) maximise(ctx context.Context, g *graph.Graph, class []uint8, k int, seed uint64) (*likelihood, method.Loss, error) {
	f, err := o.start(ctx, g, k, seed)
	if err != nil {
		return nil, method.Loss{}, err
	}
	l := newLikelihood(ctx, g, class, f)
	loss, err := strengths.Descent{Stage: "fitting affiliations", Iterations: o.Iterations, Tolerance: o.Tolerance}.Run(ctx, func() float64 { return l.step(ctx) })
	return l, loss, err
}

func newLikelihood(ctx context.Context, g *graph.Graph, class []uint8, f *linalg.Dense) *likelihood {
	l := &likelihood{g: g, class: class, f: f, pull: linalg.NewDense(f.Rows, f.Cols), before: linalg.NewDense(f.Rows, f.Cols)}
	l.measure(ctx)
	return l
}

// unlinked is the chance that a pair which shares no community has no edge.
func unlinked(n int) float64 { return 1 - 1/float64(max(2, n)) }

// measure works out the totals, the pull and the loss of F.
func (l *likelihood) measure(ctx context.Context) {
	l.totals = totalsOf(ctx, l.f, l.class)
	sums, _ := work.Gather(ctx, l.f.Rows, pieceRows, func(_, lo, hi int) (sum float64) {
		var shared []float32
		offsets, background, product := []int64{0, 0}, unlinked(l.f.Rows), 1.0
		for u := lo; u < hi; u++ {
			neighbours := l.g.Neighbours(int32(u))
			shared = slices.Grow(shared[:0], len(neighbours))[:len(neighbours)]
			l.f.Dots(shared, u, l.f, neighbours)
			for i, x := range shared {
				p := 1 - background*math.Exp(-float64(x))
				shared[i], sum = float32(1/p), sum+float64(x)
				if product *= p; product < 1e-280 { // one logarithm serves many edges
					sum, product = sum+math.Log(product), 1
				}
			}
			// The neighbours' rows are still in the cache.
			offsets[1] = int64(len(neighbours))
			kernel.Gather(kernel.Rows{Data: l.pull.Data[u*l.f.Stride:], Stride: l.f.Stride}, kernel.Entries{Offsets: offsets, Index: neighbours, Values: shared, Cols: l.f.Rows},
				kernel.Rows{Data: l.f.Data, Stride: l.f.Stride}, l.f.Stride, 1, 0)
		}
		return sum + math.Log(product)
	})
	l.loss = floats.Sum(l.totals.pairs()) - floats.Sum(sums)/2
}

// step improves F, and returns the loss.
//
// F·pull is how many of a node's edges each community is expected to have made. Were the other rows to stay, the best
// row would be F·pull/rest. As they move too, each column is then scaled to make as many edges as expected of it.
// That nearly always gains. If not, the geometric mean of the old row and the best is taken, which cannot lose.
func (l *likelihood) step(ctx context.Context) float64 {
	last := l.loss
	l.f, l.before = l.before, l.f
	expected := l.bestRows(ctx)
	factors := make([]float32, l.f.Cols)
	for c, pairs := range totalsOf(ctx, l.f, l.class).pairs() {
		factors[c] = float32(math.Sqrt(expected[c] / 2 / max(pairs, strengths.Floor)))
	}
	if l.settle(ctx, func(row, _ []float32) { f32.Mul(row, row, factors) }); l.loss <= last {
		return l.loss
	}
	copy(l.f.Data, l.before.Data)
	l.measure(ctx)
	l.bestRows(ctx)
	l.settle(ctx, func(row, old []float32) {
		f32.Mul(row, row, old)
		f32.Sqrt(row, row)
	})
	return l.loss
}

// bestRows sets F to before·pull/rest, and returns the column totals of before·pull.
func (l *likelihood) bestRows(ctx context.Context) []float64 {
	k := l.f.Cols
	parts, _ := work.Gather(ctx, l.f.Rows, pieceRows, func(_, lo, hi int) []float32 {
		rest, expected := make([]float32, k), make([]float32, k)
		for u := lo; u < hi; u++ {
			row, old := l.f.Row(u), l.before.Row(u)
			f32.Mul(row, old, l.pull.Row(u))
			f32.Add(expected, expected, row)
			if l.class == nil {
				l.totals.without(rest, old)
			} else {
				l.totals.without(rest, l.totals.byClass.Row(int(l.class[u])))
			}
			f32.Div(row, row, rest)
			f32.Clamp(row, row, strengths.Floor, mostStrength)
		}
		return expected
	})
	return addUp(k, parts)
}

// settle adjusts each row of F, given what it was before, and measures the result.
func (l *likelihood) settle(ctx context.Context, adjust func(row, old []float32)) {
	work.Ranges(ctx, l.f.Rows, pieceRows, func(_, lo, hi int) {
		for u := lo; u < hi; u++ {
			row := l.f.Row(u)
			adjust(row, l.before.Row(u))
			f32.Clamp(row, row, strengths.Floor, mostStrength)
		}
	})
	l.measure(ctx)
}
