package neural

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// NS4GC learns vectors on which two damaged copies of the graph agree, that are alike
// for neighbours, and that are alike for few other pairs. Its communities are k-means of those.
//
// Unlike the paper's it samples the pairs, so that nothing is n × n, and it smooths the vectors at the end. Blend is no part of the paper.
type NS4GC struct {
	Options
	MaskFeatures float64 `option:"mask-features" max:"0.95" help:"share of the features that each epoch hides"`
	DropEdges    float64 `option:"drop-edges" max:"1" help:"share of the edges that each copy lacks"`
	Split        float64 `option:"split" max:"1" help:"cosine above which a pair without an edge is pushed apart"`
	Neighbours   float64 `option:"alpha" max:"1e6" help:"weight of the likeness of neighbours"`
	Sparsity     float64 `option:"gamma" min:"1e-6" max:"1e6" help:"weight of the other pairs"`
	Smoothing    int     `option:"smoothing" max:"1000" help:"times that each vector is averaged with its neighbours' at the end"`
	Blend        bool    `option:"blend" help:"weigh the views by the features, and join small components to their nearest in features"`
}

// NewNS4GC returns NS4GC with its defaults.
func NewNS4GC() *NS4GC {
	return &NS4GC{Options: Options{Hidden: "64", Epochs: 200, Rate: 0.001, Decay: 0.002}, MaskFeatures: 0.2, DropEdges: 0.3, Split: 0.6, Neighbours: 1, Sparsity: 1, Smoothing: 3}
}

// Spec declares the method.
func (m *NS4GC) Spec() method.Spec {
	uses := []method.Need{method.Saved}
	if m.Blend {
		uses = append(uses, method.Views)
	}
	return clusterer(method.Spec{
		Name:  "ns4gc",
		What:  "Vectors on which damaged copies of the graph and its features agree, clustered by k-means.",
		When:  "The nodes have features as well as edges; the first to try.",
		Paper: "Liu and others (2024), Reliable node similarity matrix guided contrastive graph clustering",
		Cost:  layerCost,
		Uses:  uses,
	})
}

// Run finds the communities.
func (m *NS4GC) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	return partition(learn(ctx, new(*m), in))
}

// Embed gives the vectors, which have length 1.
func (m *NS4GC) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

// forward works, in training, on a damaged copy.
func (m *NS4GC) forward(p *problem, smooth nn.Operator) (h *nn.Value) {
	for i, width := range m.widths() {
		if i == 0 {
			h = p.masked(layerName(0), width, m.MaskFeatures)
		} else {
			h = p.Project(layerName(i), p.ReLU(h), width)
		}
		h = p.Bias(layerName(i), p.Apply(smooth, h))
	}
	return p.UnitRows(h)
}

// vectors are those of the whole graph, smoothed.
func (m *NS4GC) vectors(p *problem) *linalg.Dense {
	z := m.forward(p, p.smooth)
	for range m.Smoothing {
		z = p.UnitRows(p.Apply(p.smooth, z))
		p.Reset(z)
	}
	return z.Dense
}

func (m *NS4GC) objective(ctx context.Context, p *problem) func(_, _ int) float64 {
	const softness = 0.1
	links := nn.NewLinks(p.a)
	return func(_, _ int) float64 {
		var copies [2]nn.Operator
		seed := p.Random.Uint64()
		work.Each(ctx, len(copies), func(_, i int) { copies[i] = nn.Symmetric(thinned(p.a, m.DropEdges, seed+uint64(i))) })
		if ctx.Err() != nil {
			return 0
		}
		a, b := m.forward(p, copies[0]), m.forward(p, copies[1])
		return p.Agreement(a, b, -1/float64(p.n)) + p.Contrast(a, b, links, nn.Proportional(float32(-m.Neighbours/m.Sparsity)), nn.Above(float32(m.Split), softness), m.Sparsity)
	}
}

// thinned is the smoother of a graph that has lost each edge by the given chance.
func thinned(a *linalg.Sparse, chance float64, seed uint64) *linalg.Sparse {
	base := work.Stream(seed)
	return smoother(a, func(u, v int32) bool {
		random := base ^ work.Random(min(u, v))<<32 ^ work.Random(max(u, v))
		return random.Float() >= chance
	})
}

func (m *NS4GC) prepare(ctx context.Context, p *problem) error {
	if !m.Blend || p.Features == nil || p.in.Derived {
		return nil
	}
	return p.blend(ctx)
}

func (m *NS4GC) fit(ctx context.Context, p *problem) error {
	if err := p.train(m.schedule(), m.objective(ctx, p)); err != nil {
		return err
	}
	return p.cluster(ctx, m.vectors(p))
}

func (m *NS4GC) infer(p *problem) (vectors, soft *linalg.Dense) {
	z := m.vectors(p)
	return z, memberships(z, p.centres(z.Cols).Dense)
}
