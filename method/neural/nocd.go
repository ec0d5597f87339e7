package neural

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/method"
)

// NOCD is the affiliation model of BigCLAM, with strengths that a graph network gives and
// a loss in which edges and non-edges weigh the same. Without features, it takes the rows of the adjacency matrix.
//
// Unlike the paper's it keeps the last epoch, having lowered the rate, and it has no dropout on its input.
type NOCD struct {
	Options
	Dropout   float64 `option:"dropout" max:"0.95" help:"share of the values that each epoch hides"`
	Overlap   bool    `option:"overlap" help:"let a node be in several communities"`
	Threshold float64 `option:"threshold" help:"with overlap, the strength that makes a node a member"`
}

// NewNOCD returns NOCD with its defaults.
func NewNOCD() *NOCD {
	return &NOCD{Options: Options{Hidden: "128", Epochs: 300, Rate: 0.005, Decay: 0.01}, Dropout: 0.5, Overlap: true, Threshold: 0.5}
}

// Spec declares the method.
func (m *NOCD) Spec() method.Spec {
	return clusterer(method.Spec{
		Name:  "nocd",
		What:  "Overlapping communities with strengths, from a graph network under the affiliation model.",
		When:  "Nodes may be in several groups, and have features.",
		Paper: "Shchur and Günnemann (2019), Overlapping community detection with graph neural networks",
		Cost:  layerCost,
		Uses:  []method.Need{method.Saved},
		Gives: strengths.Gives(m.Overlap),
	})
}

// Run finds the communities.
func (m *NOCD) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	o, err := learn(ctx, new(*m), in)
	if err != nil {
		return nil, err
	}
	return o.read(strengths.Rule{Overlap: m.Overlap, Least: m.Threshold, Smallest: 1}), nil
}

// Embed gives each node's strengths.
func (m *NOCD) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

func (*NOCD) diet() diet { return diet{length: 1, adjacency: true} }

func (m *NOCD) forward(p *problem) (h *nn.Value) {
	for i, width := range m.widths() {
		h = p.ReLU(p.Bias(layerName(i), p.Apply(p.smooth, p.project(layerName(i), h, width))))
		h = p.Dropout(p.BatchNorm(layerName(i)+" norm", h), m.Dropout)
	}
	return p.ReLU(p.Bias("output", p.Apply(p.smooth, p.Project("output", h, p.k))))
}

func (m *NOCD) objective(p *problem) func(_, _ int) float64 {
	links := nn.NewLinks(p.a)
	background := float32(max(links.Density(), 1e-9))
	return func(_, _ int) float64 {
		f := m.forward(p)
		return p.Contrast(f, f, links, nn.Unexplained(background), nn.Proportional(1), 0.5)
	}
}

func (m *NOCD) fit(_ context.Context, p *problem) error {
	s := m.schedule()
	s.Cools = true
	return p.train(s, m.objective(p))
}

func (m *NOCD) infer(p *problem) (vectors, soft *linalg.Dense) {
	return nil, m.forward(p).Dense
}
