// Package walk learns a vector for each node from random walks, and reads communities from the vectors.
//
// All three methods lower −Σ log Pr(u | v) over the pairs that lie near each other in a walk, by stochastic gradient descent.
// They depart from word2vec, on which the papers rest, in three ways: the pairs of a window take their steps together and
// share their noise nodes, as in Ji, Satish, Li and Dubey (2016); visits are worked out from the degrees, not counted; and
// threads merge their changes in a fixed order. Direction is ignored.
package walk

import (
	"context"
	"fmt"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/modularity"
)

// Options are the settings that the methods share.
type Options struct {
	Dimensions int     `option:"dimensions" min:"1" max:"4096" help:"numbers in a node's vector"`
	Walks      int     `option:"walks" min:"1" max:"100000" help:"walks from each node"`
	Length     int     `option:"walk-length" min:"2" max:"10000" help:"nodes in a walk"`
	Window     int     `option:"window" min:"1" max:"10000" help:"most steps between two nodes that are learned as a pair"`
	Negative   int     `option:"negative" max:"1000" help:"noise nodes for each pair; 0 is hierarchical softmax"`
	Epochs     int     `option:"epochs" min:"1" max:"10000" help:"passes over all the walks"`
	Rate       float64 `option:"rate" min:"1e-6" max:"1" help:"learning rate at the start, which then falls linearly"`
	Polish     bool    `option:"polish" help:"afterwards, move single nodes among the communities while that raises modularity"`
}

// Bias makes walks second order, unless both are 1.
type Bias struct {
	P float64 `option:"p" min:"0.001" max:"1000" help:"higher makes a walk less likely to step straight back"`
	Q float64 `option:"q" min:"0.001" max:"1000" help:"higher keeps a walk near where it was; lower sends it outwards"`
}

func spec(name, what, when, paper string) method.Spec {
	return method.Spec{
		Name: name, What: what, When: when, Paper: paper,
		Cost:   "O(nodes × walks × walk-length × window × dimensions) time, times log(nodes) or negative; O(edges + nodes × dimensions) memory",
		Needs:  []method.Need{method.Graph},
		Uses:   []method.Need{method.Weights, method.K},
		Gives:  method.Partition,
		Splits: true,
	}
}

// DeepWalk learns from first-order walks. Its communities are k-means on the vectors, scaled to length 1.
type DeepWalk struct{ Options }

// NewDeepWalk returns DeepWalk with its defaults.
func NewDeepWalk() *DeepWalk {
	return &DeepWalk{Options{Dimensions: 128, Walks: 10, Length: 40, Window: 10, Epochs: 1, Rate: 0.025}}
}

// Spec declares the method.
func (*DeepWalk) Spec() method.Spec {
	return spec("deepwalk", "Vectors from random walks, clustered by k-means.",
		"You want a vector for each node, to feed a model or to find look-alikes.", "Perozzi, Al-Rfou and Skiena (2014), DeepWalk: online learning of social representations")
}

// Embed learns the vectors.
func (d *DeepWalk) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return (&Node2Vec{d.Options, Bias{1, 1}}).Embed(ctx, in)
}

// Run finds the communities.
func (d *DeepWalk) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	return (&Node2Vec{d.Options, Bias{1, 1}}).Run(ctx, in)
}

// Node2Vec is DeepWalk with second-order walks and negative sampling.
type Node2Vec struct {
	Options
	Bias
}

// NewNode2Vec returns Node2Vec with its defaults.
func NewNode2Vec() *Node2Vec {
	m := &Node2Vec{NewDeepWalk().Options, Bias{P: 1, Q: 1}}
	m.Negative = 5
	return m
}

// Spec declares the method.
func (*Node2Vec) Spec() method.Spec {
	return spec("node2vec", "Vectors from walks that can be kept near or sent outwards, clustered by k-means.",
		"As deepwalk, but quicker on a large graph, and with --p and --q to tune for your model.", "Grover and Leskovec (2016), node2vec: scalable feature learning for networks")
}

func (m *Node2Vec) train(ctx context.Context, g *graph.Graph, seed uint64) (*trainer, *method.Result, error) {
	t, err := newTrainer(ctx, g, m.Options, m.Bias, 0, seed)
	for pass := 0; err == nil && pass < t.passes(); pass++ {
		err = t.pass(ctx, pass)
	}
	if err != nil {
		return nil, nil, err
	}
	result, err := t.result()
	return t, result, err
}

// Embed learns the vectors. That of a node with no edge is zero.
func (m *Node2Vec) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	_, result, err := m.train(ctx, in.Graph, in.Seed)
	return result, err
}

// Run finds the communities.
func (m *Node2Vec) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	k, remarks, err := communityCount(ctx, in)
	if err != nil {
		return nil, err
	}
	t, result, err := m.train(ctx, in.Graph, in.Seed)
	if err != nil {
		return nil, err
	}
	var found graph.Partition
	if len(t.linked) > 0 {
		points := t.model.Pick(t.linked)
		points.UnitRows()
		clusters, err := nearest.KMeans{K: min(k, points.Rows), Seed: in.Seed}.Run(ctx, points)
		if err != nil {
			return nil, err
		}
		found = clusters.Partition
	}
	result.Add(remarks)
	return result, t.finish(ctx, in, found, result)
}

func communityCount(ctx context.Context, in method.Input) (int, method.Remarks, error) {
	const most = 200
	if in.K > 0 || in.Graph.Len() == 0 {
		return in.K, method.Remarks{}, nil
	}
	return modularity.Suggest(ctx, in.Graph, most, in.Seed)
}

// result holds the vectors, unless the rate has made them blow up.
func (t *trainer) result() (*method.Result, error) {
	nodes := t.model.Slice(0, t.Cols)
	if squares := float64(kernel.Dot(nodes.Data, nodes.Data)); !(squares <= 1e4*float64(t.Cols)) {
		return nil, fmt.Errorf("the vectors grew without bound; lower --rate, which is %v", t.Rate)
	}
	return &method.Result{Vectors: &method.Vectors{Dimensions: nodes.Cols, Values: nodes.Packed()}}, nil
}

// finish takes the communities of the linked nodes.
func (t *trainer) finish(ctx context.Context, in method.Input, found graph.Partition, result *method.Result) (err error) {
	p := work.Filled(t.Cols, graph.Unassigned)
	for at, u := range t.linked {
		p[u] = found[at]
	}
	if result.SetPartition(p, in.K); t.Polish {
		result.Partition, err = modularity.Polish(ctx, in.Graph, result.Partition, in.Seed)
	}
	return err
}
