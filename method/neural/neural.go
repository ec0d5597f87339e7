// Package neural finds communities with graph neural networks, which learn from edges and features together.
//
// Every method gives the weights of its last epoch, or stops by a rule that sees no label. All ignore direction.
// Given no features they derive some from the graph, and given no graph they join the nodes whose features are nearest.
package neural

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/method"
)

// Options are the settings of every method that trains.
type Options struct {
	Hidden string  `option:"hidden" help:"widths of the layers, as in 256,64"`
	Epochs int     `option:"epochs" min:"1" max:"1e7" help:"passes of training"`
	Rate   float64 `option:"rate" min:"1e-9" max:"1" help:"learning rate"`
	Decay  float64 `option:"decay" max:"1000" help:"higher keeps the weights smaller"`
}

// Validate checks the widths of the layers.
func (o Options) Validate() error {
	_, err := method.Widths(o.Hidden)
	return err
}

// widths follows Validate.
func (o Options) widths() []int {
	widths, _ := method.Widths(o.Hidden)
	return widths
}

func (Options) diet() diet { return diet{length: 1} }

func (Options) prepare(context.Context, *problem) error { return nil }

func (o Options) schedule() nn.Schedule {
	return nn.Schedule{Stage: "training", Epochs: o.Epochs, Rate: o.Rate, Decay: o.Decay}
}

// clusterer completes the Spec of a method that needs no labels.
func clusterer(s method.Spec) method.Spec {
	s.Needs, s.Uses = []method.Need{method.Graph}, append([]method.Need{method.Features, method.Weights, method.K}, s.Uses...)
	if s.Splits, s.AtMostK = true, true; s.Gives == "" {
		s.Gives = method.Partition
	}
	return s
}

// network is a method that learns from one graph.
type network interface {
	method.Method
	widths() []int
	diet() diet
	// prepare may change the problem's graph.
	prepare(ctx context.Context, p *problem) error
	// fit trains the problem's weights.
	fit(ctx context.Context, p *problem) error
	// infer gives each node a strength in each of the k communities, and a vector unless that is the same.
	infer(p *problem) (vectors, soft *linalg.Dense)
}

// learn fits a network, unless the input has its weights, and applies it.
func learn(ctx context.Context, m network, in method.Input) (*outcome, error) {
	if in.Model != nil {
		if err := restoreOptions(m, in.Model); err != nil {
			return nil, err
		}
	}
	if err := method.Check(m); err != nil {
		return nil, err
	}
	p, err := newProblem(ctx, in, m.diet())
	if err != nil {
		return nil, err
	} else if err := p.fits(m.widths()); err != nil {
		return nil, err
	} else if p.n == 0 {
		return &outcome{p, m, linalg.NewDense(0, 1), linalg.NewDense(0, 1)}, nil
	} else if err := m.prepare(ctx, p); err != nil {
		return nil, err
	} else if in.Model == nil {
		if err := m.fit(ctx, p); err != nil {
			return nil, err
		}
	}
	p.Reset()
	vectors, soft := m.infer(p)
	if err := p.Misfit(); err != nil {
		return nil, damaged(err)
	}
	return &outcome{p, m, vectors, soft}, ctx.Err()
}
