package neural

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/propagation"
)

// GCN is a graph convolutional network that learns known labels, and gives them to the other nodes.
//
// Unlike the paper's it holds out no labels to stop by, and its first dropout hides whole features. Given one
// label only, it sets those nodes against all the others, and the two sides weigh the same.
type GCN struct {
	Options
	Dropout float64 `option:"dropout" max:"0.95" help:"share of the values that each epoch hides"`
}

// NewGCN returns GCN with its defaults.
func NewGCN() *GCN {
	return &GCN{Options{Hidden: "64", Epochs: 200, Rate: 0.01, Decay: 5e-4}, 0.5}
}

// Spec declares the method.
func (*GCN) Spec() method.Spec {
	return method.Spec{
		Name:   "gcn",
		What:   "Known labels learned from the features of nodes and their neighbours, as probabilities.",
		When:   "Some nodes are labelled, and the nodes have features.",
		Paper:  "Kipf and Welling (2017), Semi-supervised classification with graph convolutional networks",
		Cost:   layerCost,
		Needs:  []method.Need{method.Graph, method.Labels},
		Uses:   []method.Need{method.Features, method.Weights, method.Saved},
		Gives:  method.Classes,
		Splits: true,
	}
}

// Run gives each node its likeliest label. A labelled node keeps its own.
func (m *GCN) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	if in.Model != nil && in.Labels != nil {
		return nil, errors.New("a saved model learns no further labels; give one or the other")
	} else if in.Model == nil {
		if err := propagation.CheckLabels(in.Labels); err != nil {
			return nil, err
		}
	}
	o, err := learn(ctx, new(*m), in)
	if err != nil {
		return nil, err
	} else if in.Model == nil {
		o.Labels, o.Order = slices.Clone(in.Labels.Names), work.Sequence(o.k)
		if err := o.keepKnown(ctx); err != nil {
			return nil, err
		}
	} else if len(o.Labels) != o.k && (len(o.Labels) != 1 || o.k != 2) {
		return nil, damaged(fmt.Errorf("it names %d of %d labels", len(o.Labels), o.k))
	}
	result, names := strengths.Rule{}.ReadInPlace(o.soft), slices.Clone(o.Labels)
	if addProbabilities(result, names); len(names) == 1 {
		names, result.Scores = append(names, propagation.Other), result.Scores[1:] // the score is no probability of being right
	}
	result.Names = append(names, propagation.Unknown)
	for u, label := range result.Partition {
		if label == graph.Unassigned {
			result.Partition[u] = int32(len(names))
		}
	}
	o.complete(result)
	return result, nil
}

// keepKnown gives the labelled nodes their own labels. With no features, nothing can be said of a component that has none.
func (o *outcome) keepKnown(ctx context.Context) error {
	components, err := o.in.Graph.Components(ctx, nil)
	if err != nil {
		return err
	}
	known, reached := o.in.Labels, make([]bool, components.Count())
	for _, u := range known.Nodes {
		reached[components[u]] = true
	}
	target := knownTarget(known, o.n, o.k)
	for u, c := range components {
		row, own := o.soft.Row(u), target.Row(u)
		if sure := sum(own); sure > 0 {
			for label := range row {
				row[label] = own[label] + (1-sure)*row[label]
			}
		} else if o.isBlank(int32(u)) || o.Features == nil && !reached[c] {
			clear(row)
		}
	}
	return nil
}

func sum(row []float32) (total float32) {
	for _, x := range row {
		total += x
	}
	return total
}

// knownTarget has the weights of each node's labels, which add up to 1 at most.
func knownTarget(known *method.KnownLabels, n, k int) *linalg.Dense {
	target := linalg.NewDense(n, k)
	for i, u := range known.Nodes {
		target.Row(int(u))[known.Labels[i]] += float32(known.Weight(i))
	}
	for _, u := range known.Nodes {
		row := target.Row(int(u))
		for label, total := 0, sum(row); total > 1 && label < k; label++ {
			row[label] /= total
		}
	}
	return target
}

// Embed gives the last hidden layer.
func (m *GCN) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

func (m *GCN) forward(p *problem) (h, logits *nn.Value) {
	for i, width := range m.widths() {
		if i == 0 {
			h = p.masked(layerName(0), width, m.Dropout)
		} else {
			h = p.Project(layerName(i), p.Dropout(h, m.Dropout), width)
		}
		h = p.ReLU(p.Bias(layerName(i), p.Apply(p.smooth, h)))
	}
	return h, p.Bias("output", p.Apply(p.smooth, p.Project("output", p.Dropout(h, m.Dropout), p.k)))
}

func (m *GCN) objective(p *problem) func(_, _ int) float64 {
	target := knownTarget(p.in.Labels, p.n, p.k)
	total := float64(sum(target.Data))
	if len(p.in.Labels.Names) == 1 && total < float64(p.n) {
		for u := range p.n {
			target.Row(u)[1] = (1 - target.Row(u)[0]) * float32(total/(float64(p.n)-total))
		}
		total *= 2
	}
	return func(_, _ int) float64 {
		_, logits := m.forward(p)
		return p.Divergence(logits, target, 1/max(total, 1e-30))
	}
}

func (m *GCN) fit(_ context.Context, p *problem) error { return p.train(m.schedule(), m.objective(p)) }

func (m *GCN) infer(p *problem) (vectors, soft *linalg.Dense) {
	h, logits := m.forward(p)
	return h.Dense, p.Softmax(logits).Dense
}
