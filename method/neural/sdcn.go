package neural

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// SDCN trains an autoencoder of the features and a graph network side by side. Each layer of the first is
// mixed into the second, and both learn the autoencoder's own clusters, sharpened. The graph network gives the result.
//
// Its default layers are far narrower than the paper's 500,500,2000,10. Its error of reconstruction is a
// share of the features' own squares, so that their scale does not matter, and its last layer has no bias.
type SDCN struct {
	Options
	Pretraining int     `option:"pretraining" max:"1e7" help:"epochs of the autoencoder alone"`
	Alpha       float64 `option:"alpha" max:"1e6" help:"weight of the autoencoder's self-training"`
	Beta        float64 `option:"beta" max:"1e6" help:"weight of the graph network's"`
}

// NewSDCN returns SDCN with its defaults.
func NewSDCN() *SDCN {
	return &SDCN{Options: Options{Hidden: "32,10", Epochs: 100, Rate: 0.005, Decay: 1e-4}, Pretraining: 100, Alpha: 1, Beta: 0.1}
}

// Spec declares the method.
func (*SDCN) Spec() method.Spec {
	return clusterer(method.Spec{
		Name:  "sdcn",
		What:  "An autoencoder of the features and a graph network, which teach themselves one set of clusters.",
		When:  "The features say more than the edges, or there are no edges.",
		Paper: "Bo, Wang, Shi, Zhu, Lu and Cui (2020), Structural deep clustering network",
		Cost:  layerCost,
		Uses:  []method.Need{method.Saved},
	})
}

// Run finds the communities.
func (m *SDCN) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	return partition(learn(ctx, new(*m), in))
}

// Embed gives the last hidden layer of the graph network.
func (m *SDCN) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

func (*SDCN) diet() diet { return diet{length: longRows} }

// encode gives each layer of the encoder. The last is the code.
func (m *SDCN) encode(p *problem, x nn.Operator) (layers []*nn.Value) {
	widths := m.widths()
	for i, width := range widths {
		name, h := "encoder "+layerName(i), (*nn.Value)(nil)
		if i == 0 {
			h = p.Apply(x, p.Matrix(name, x.Cols, width))
		} else {
			h = p.Project(name, layers[i-1], width)
		}
		if h = p.Bias(name, h); i < len(widths)-1 {
			h = p.ReLU(h)
		}
		layers = append(layers, h)
	}
	return layers
}

func (m *SDCN) reconstruction(p *problem, x nn.Operator, squares float64, h *nn.Value) float64 {
	widths := m.widths()
	for i, width := range slices.Backward(widths[:len(widths)-1]) {
		h = p.ReLU(p.Bias("decoder "+layerName(i), p.Project("decoder "+layerName(i), h, width)))
	}
	return p.Reconstruction(x, squares, h, p.Matrix("decoder output", x.Cols, h.Cols), 1/max(squares, 1e-30))
}

// convolve is the graph network.
func (m *SDCN) convolve(p *problem, means nn.Operator, layers []*nn.Value) (mixed, logits *nn.Value) {
	for i, h := range layers {
		z := p.ReLU(p.Apply(means, p.project(layerName(i), mixed, h.Cols)))
		mixed = p.Add(p.Scaled(0.5, z), 0.5, h)
	}
	return mixed, p.Apply(means, p.Project("output", mixed, p.k))
}

// neighbourMeans is E⁻¹·(A + I), which is the smoother with its factors moved to one side.
func neighbourMeans(a *linalg.Sparse) nn.Operator {
	m, roots, inverses := smoother(a, nil), a.RowSums(), make([]float64, a.Cols)
	for u, degree := range roots {
		roots[u], inverses[u] = math.Sqrt(degree+1), 1/math.Sqrt(degree+1)
	}
	m.Rescale(inverses, roots)
	return nn.Fixed(m)
}

func (m *SDCN) pretrain(p *problem) error {
	// An epoch of a small input is several passes over it, and of a large one a sample.
	const batch, fewestSteps, mostSteps = 256, 12, 64
	s, order := m.schedule(), work.Sequence(p.n)
	batches := work.Pieces(p.n, batch)
	s.Stage, s.Epochs, s.Steps = "pre-training", m.Pretraining, min(max(batches, fewestSteps), mostSteps)
	s.Rate /= 5 // small batches are noisy
	return p.train(s, func(epoch, step int) float64 {
		if step = (epoch*s.Steps + step) % batches; step == 0 {
			p.Random.Shuffle(order)
		}
		points := p.points.Pick(order[step*p.n/batches : (step+1)*p.n/batches])
		x := operatorOf(points)
		layers := m.encode(p, x)
		return m.reconstruction(p, x, squaresOf(points), layers[len(layers)-1])
	})
}

// objective takes the target of self-training from a function, so that a test can hold it still.
func (m *SDCN) objective(p *problem, sharpened func(*nn.Value) *linalg.Dense) func(_, _ int) float64 {
	means, squares, n := neighbourMeans(p.a), squaresOf(p.points), float64(p.n)
	return func(_, _ int) float64 {
		layers := m.encode(p, p.x)
		code := layers[len(layers)-1]
		nearness := p.Nearness(code, p.centres(code.Cols))
		_, logits := m.convolve(p, means, layers)
		target := sharpened(nearness)
		return m.reconstruction(p, p.x, squares, code) + p.Divergence(nearness, target, m.Alpha/n) + p.Divergence(logits, target, m.Beta/n)
	}
}

func (m *SDCN) fit(ctx context.Context, p *problem) error {
	if err := m.pretrain(p); err != nil {
		return err
	}
	layers := m.encode(p, p.x)
	if err := p.cluster(ctx, layers[len(layers)-1].Dense); err != nil {
		return err
	}
	return p.train(m.schedule(), m.objective(p, p.Sharpened))
}

func (m *SDCN) infer(p *problem) (vectors, soft *linalg.Dense) {
	h, logits := m.convolve(p, neighbourMeans(p.a), m.encode(p, p.x))
	return h.Dense, p.Softmax(logits).Dense
}
