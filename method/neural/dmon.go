package neural

import (
	"context"
	"fmt"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/method"
)

// DMoN learns soft communities of high modularity, with a penalty on their collapse into few.
//
// Its layers are those of the authors' code, with one skip weight for each channel. Its loss is the paper's.
// Its start from k-means, its hiding of features and its decay are not.
type DMoN struct {
	Options
	Start        string  `option:"start" choices:"kmeans,cold" help:"start from k-means of the untrained network, or at random, as in the paper"`
	Dropout      float64 `option:"dropout" max:"0.95" help:"share of the values that each epoch hides"`
	MaskFeatures float64 `option:"mask-features" max:"0.95" help:"share of the features that each epoch hides"`
	Resolution   float64 `option:"resolution" max:"1e6" help:"higher gives smaller communities"`
	Collapse     float64 `option:"collapse" max:"1e6" help:"higher gives communities of more equal size"`
}

// NewDMoN returns DMoN with its defaults.
func NewDMoN() *DMoN {
	return &DMoN{Options: Options{Hidden: "64", Epochs: 400, Rate: 0.01, Decay: 0.003}, Start: "kmeans", Dropout: 0.5, MaskFeatures: 0.3, Resolution: 1, Collapse: 0.5}
}

// Spec declares the method.
func (*DMoN) Spec() method.Spec {
	return clusterer(method.Spec{
		Name:  "dmon",
		What:  "A graph network that turns features into soft communities of high modularity.",
		When:  "You want a model that places new nodes, and the communities are of like size.",
		Paper: "Tsitsulin, Palowitch, Perozzi and Müller (2023), Graph clustering with graph neural networks",
		Cost:  layerCost,
		Uses:  []method.Need{method.Saved},
	})
}

const layerCost = "O((edges + stored features) × h + nodes × h²) time an epoch, for layers of h; O(edges + nodes × h) memory"

// Run finds the communities.
func (m *DMoN) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	return partition(learn(ctx, new(*m), in))
}

// Embed gives the last hidden layer.
func (m *DMoN) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

func layerName(i int) string { return fmt.Sprint("layer ", i+1) }

func (m *DMoN) forward(p *problem) (h, soft *nn.Value) {
	for i, width := range m.widths() {
		var y *nn.Value
		if i == 0 {
			y = p.masked(layerName(0), width, m.MaskFeatures)
		} else {
			y = p.Project(layerName(i), h, width)
		}
		h = p.SELU(p.Bias(layerName(i), p.Skip(layerName(i), p.Apply(p.smooth, y), y)))
	}
	return h, p.Softmax(p.Dropout(p.Bias("output", p.Project("output", h, p.k)), m.Dropout))
}

func (m *DMoN) objective(p *problem) func(_, _ int) float64 {
	degrees := degreesOf(p.a)
	return func(_, _ int) float64 {
		_, soft := m.forward(p)
		return p.Modularity(soft, p.a, degrees, m.Resolution, -1) + p.Collapse(soft, m.Collapse)
	}
}

// fit decays the weights in proportion to the modularity gained so far, and less for a large k. At zero weights modularity
// has no slope, so under a steady decay they could fall there and stay.
func (m *DMoN) fit(ctx context.Context, p *problem) error {
	if m.Start != "cold" {
		if err := m.startFromClusters(ctx, p); err != nil {
			return err
		}
	}
	s := m.schedule()
	s.Cools, s.DecayFactor = true, func(loss float64) float64 { return max(0, -loss) * min(1, 8/float64(p.k)) }
	return p.train(s, m.objective(p))
}

// startFromClusters aims each output at one k-means cluster of the untrained last layer. From a
// random start, two outputs often go after the same community, and training cannot part them again.
func (m *DMoN) startFromClusters(ctx context.Context, p *problem) error {
	layer, _ := m.forward(p)
	h := layer.Pick(p.sample())
	clusters, err := p.kMeans(ctx, h)
	if err != nil {
		return err
	}
	// The logits are then −‖h − μ‖², but for a constant, in units of the whole spread.
	centres, means, spread := clusters.Centres, h.Means(), spreadOf(h, make(graph.Partition, h.Rows))
	weights, bias, gain := p.Matrix("output", h.Cols, p.k), p.Row("output bias", p.k, 0), float32(4/(spread+1e-20))
	for c := range p.k {
		towards := centres.Row(c)
		kernel.Axpy(towards, -1, means)
		bias.Data[c] = -gain * (kernel.Dot(towards, means) + kernel.Dot(towards, towards)/2)
		for d, x := range towards {
			weights.Row(d)[c] = gain * x
		}
	}
	return nil
}

func (m *DMoN) infer(p *problem) (vectors, soft *linalg.Dense) {
	h, c := m.forward(p)
	return h.Dense, c.Dense
}
