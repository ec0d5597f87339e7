package neural

import (
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// O2MAC learns vectors from one view of the graph, from which it must rebuild all the views, and then teaches itself their
// clusters. The one view is that whose own autoencoder finds communities of the highest modularity.
//
// It runs the choice of the view and the self-training, which the authors' code leaves out. Unlike the paper's it samples
// the pairs, and its self-training loss is a mean over the nodes, so that gamma suits graphs of any size.
type O2MAC struct {
	Options
	Pretraining int     `option:"pretraining" min:"1" max:"1e7" help:"epochs of the autoencoder alone"`
	Gamma       float64 `option:"gamma" max:"1e6" help:"weight of self-training"`
	View        int     `option:"view" help:"which graph, counting from 1, the encoder reads; 0 chooses by modularity"`
}

// NewO2MAC returns O2MAC with its defaults.
func NewO2MAC() *O2MAC {
	return &O2MAC{Options: Options{Hidden: "32,32", Epochs: 200, Rate: 0.003, Decay: 0.01}, Pretraining: 250, Gamma: 1}
}

// Spec declares the method.
func (*O2MAC) Spec() method.Spec {
	return clusterer(method.Spec{
		Name:  "o2mac",
		What:  "Vectors from the clearest of several graphs that can rebuild them all, with self-trained clusters.",
		When:  "The same nodes have features and several kinds of edge.",
		Paper: "Fan, Wang, Shi, Lu, Lin and Wang (2020), One2Multi graph autoencoder for multi-view graph clustering",
		Cost:  layerCost,
		Uses:  []method.Need{method.Views},
	})
}

// Run finds the communities.
func (m *O2MAC) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	return partition(learn(ctx, m, in))
}

// Embed gives the vectors.
func (m *O2MAC) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

func (*O2MAC) diet() diet { return diet{length: longRows} }

func (m *O2MAC) encode(p *problem) (h *nn.Value) {
	for i, width := range m.widths() {
		if i > 0 {
			h = p.ReLU(h)
		}
		h = p.Apply(p.smooth, p.project(layerName(i), h, width))
	}
	return h
}

func (m *O2MAC) reconstruction(p *problem, z *nn.Value, views []nn.Links) (loss float64) {
	for v, links := range views {
		loss += p.Contrast(p.Project(fmt.Sprint("decoder ", v+1), z, z.Cols), z, links, nn.Softplus(-1), nn.Softplus(1), 1-links.Density())
	}
	return loss
}

// pretrain ends with the centres of the vectors' clusters.
func (m *O2MAC) pretrain(ctx context.Context, p *problem, stage string, views []nn.Links) error {
	s := m.schedule()
	s.Stage, s.Epochs = stage, m.Pretraining
	if err := p.train(s, func(_, _ int) float64 { return m.reconstruction(p, m.encode(p), views) }); err != nil {
		return err
	}
	return p.cluster(ctx, m.encode(p).Dense)
}

// modularityOf trains on one view alone.
func (m *O2MAC) modularityOf(ctx context.Context, whole *problem, v int, a *linalg.Sparse) (float64, error) {
	p := *whole
	p.Tape, p.smooth, p.remarks = nn.NewTape(ctx, nn.NewWeights(p.in.Seed)), nn.Symmetric(smoother(a, nil)), method.Remarks{}
	if err := m.pretrain(ctx, &p, fmt.Sprint("trying view ", v+1), []nn.Links{nn.NewLinks(a)}); err != nil {
		return 0, err
	}
	whole.remarks.Add(p.remarks)
	z, members := m.encode(&p), linalg.NewDense(p.n, p.k)
	for u, c := range nearest.Assign(ctx, z.Dense, p.centres(z.Cols).Dense) {
		members.Row(u)[max(0, c)] = 1
	}
	return p.Modularity(p.Constant(members), a, degreesOf(a), 1, 1), ctx.Err()
}

// chooseView makes the encoder read one view, and returns them all.
func (m *O2MAC) chooseView(ctx context.Context, p *problem) (links []nn.Links, err error) {
	views, err := p.views(ctx)
	if err != nil {
		return nil, err
	}
	chosen, modularities := max(0, m.View-1), make([]float64, len(views))
	if chosen >= len(views) {
		return nil, fmt.Errorf("there is no view %d among %d", m.View, len(views))
	}
	for v, a := range views {
		if links = append(links, nn.NewLinks(a)); m.View == 0 && len(views) > 1 {
			if modularities[v], err = m.modularityOf(ctx, p, v, a); err != nil {
				return nil, err
			}
			chosen, p.remarks.Figures["view_modularities"] = slices.Index(modularities, slices.Max(modularities[:v+1])), modularities
		}
	}
	p.smooth, p.remarks.Figures["view"] = nn.Symmetric(smoother(views[chosen], nil)), chosen+1
	return links, nil
}

func (m *O2MAC) objective(p *problem, views []nn.Links, target **linalg.Dense) func(_, _ int) float64 {
	return func(_, _ int) float64 {
		z := m.encode(p)
		return m.reconstruction(p, z, views) + p.Divergence(p.Nearness(z, p.centres(z.Cols)), *target, m.Gamma/float64(p.n))
	}
}

func (m *O2MAC) fit(ctx context.Context, p *problem) error {
	const renewEvery, settled = 20, 0.001
	views, err := m.chooseView(ctx, p)
	if err != nil {
		return err
	} else if err := m.pretrain(ctx, p, "pre-training", views); err != nil {
		return err
	}
	var target *linalg.Dense
	s, labels := m.schedule(), work.Filled(p.n, math.MaxInt)
	s.Stage, s.Done = "self-training", func(epoch int) bool {
		if epoch%renewEvery != 0 {
			return false
		}
		z, changed := m.encode(p), 0
		nearness := p.Nearness(z, p.centres(z.Cols))
		target = p.Sharpened(nearness)
		for u, last := range labels {
			if labels[u] = f32.MaxIdx(nearness.Row(u)); labels[u] != last {
				changed++
			}
		}
		return float64(changed) < settled*float64(p.n)
	}
	return p.train(s, m.objective(p, views, &target))
}

func (m *O2MAC) infer(p *problem) (vectors, soft *linalg.Dense) {
	z := m.encode(p)
	return z.Dense, p.Softmax(p.Nearness(z, p.centres(z.Cols))).Dense
}
