package factor

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/method"
)

// DANMF is NSED with a basis that is a product of layers, and a term that draws the strengths of
// neighbours together. It pre-trains each layer as an NSED of the codes before it, and then tunes them all.
//
// Unlike the paper's, λ is divided by the mean degree, and the default fit is short: on a sparse graph,
// a long one gives whole communities over to small dense cores, which lower the loss most.
type DANMF struct {
	Options
	Hidden      string  `option:"hidden" help:"sizes of the layers between the nodes and the communities, from the widest down, or none"`
	Pretraining int     `option:"pretraining" help:"most iterations of pre-training for each layer; 0 is 10, or 100 from a cold start"`
	Lambda      float64 `option:"lambda" max:"1e6" help:"higher draws the strengths of neighbours closer together"`
}

// NewDANMF returns DANMF with its defaults.
func NewDANMF() *DANMF {
	m := &DANMF{Options: defaults(), Hidden: "256,64", Lambda: 4}
	m.Iterations = 30
	return m
}

// Spec declares the method.
func (m *DANMF) Spec() method.Spec {
	return m.spec(method.Spec{
		Name:  "danmf",
		What:  "Strengths from a deep non-negative autoencoder, whose layers go from fine groups to k communities.",
		When:  "You want strengths on a sparse graph, and can spare more time than nmf takes.",
		Paper: "Ye, Chen and Zheng (2018), doi:10.1145/3269206.3271697",
		Cost:  "O(edges × h + nodes × h²) time an iteration, for a first layer of h; O(nodes × h) memory",
	})
}

// Validate checks the sizes of the layers.
func (m *DANMF) Validate() error {
	_, err := m.hiddenSizes()
	return err
}

func (m *DANMF) hiddenSizes() (sizes []int, err error) {
	if m.Hidden == "none" {
		return nil, nil
	}
	if sizes, err = method.Widths(m.Hidden); err != nil || !slices.IsSortedFunc(sizes, func(a, b int) int { return b - a }) {
		return nil, fmt.Errorf("%q is not a value for hidden; use whole numbers from the greatest down, as in 256,64, or none", m.Hidden)
	}
	return sizes, nil
}

// Embed gives each node's strengths.
func (m *DANMF) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

// Run finds the communities.
func (m *DANMF) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	sizes, err := m.hiddenSizes()
	if err != nil {
		return nil, err
	}
	p, err := m.newProblem(ctx, in)
	if err != nil {
		return nil, err
	}
	// A layer narrower than k could not tell k communities apart, and one as wide as the graph has nothing to learn.
	sizes = append(slices.DeleteFunc(sizes, func(size int) bool { return size < p.k || size >= p.graph.Len() }), p.k)
	p.remarks.Figures["layers"] = sizes
	if err := p.fits(sizes[0], 8, 3+3*len(sizes)); err != nil {
		return nil, err
	}
	layers, code, err := m.pretrain(ctx, p, sizes)
	if err != nil {
		return nil, err
	}
	var s *smoothing
	if m.Lambda > 0 {
		s = newSmoothing(p.a, m.Lambda, code)
	}
	e := newAutoencoder(ctx, adjacency{p.a}, layers, code, s)
	if err := p.descend(ctx, "fine-tuning", m.Iterations, func() float64 { return e.step(ctx) }); err != nil {
		return nil, err
	}
	result, _ := p.read(code)
	return result, nil
}

func (m *DANMF) pretrain(ctx context.Context, p *problem, sizes []int) (layers []*linalg.Dense, code *linalg.Dense, err error) {
	iterations := cmp.Or(m.Pretraining, 10)
	if m.Start == "cold" {
		iterations = cmp.Or(m.Pretraining, 100)
	}
	var x data = adjacency{p.a}
	for i, size := range sizes {
		e, err := p.fitLayer(ctx, x, size, fmt.Sprint("pre-training layer ", i+1), iterations)
		if err != nil {
			return nil, nil, err
		}
		layers, code, x = append(layers, e.basis), e.code, codes{e.code}
	}
	return layers, code, nil
}
