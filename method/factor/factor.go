// Package factor finds communities by writing the adjacency matrix A as a product of thin, non-negative matrices.
//
// Every factor that has a side of n has a row for each node, so some are the transposes of those in the papers.
// No product is n × n: each is taken from its thin side, and so is each loss.
package factor

import (
	"context"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/modularity"
)

// Options are the settings that the factorisations share.
type Options struct {
	Start      string  `option:"start" choices:"leiden,svd,cold" help:"start from leiden's communities, from singular vectors, or at random"`
	Normalise  bool    `option:"normalise" help:"divide each edge by the roots of its ends' degrees, so that hubs do not rule the fit"`
	Iterations int     `option:"iterations" help:"most iterations; for danmf, of fine-tuning"`
	Tolerance  float64 `option:"tolerance" max:"1" help:"a stage ends when an iteration gains under this share of its gain so far"`
	Overlap    bool    `option:"overlap" help:"let a node be in several communities"`
	Threshold  float64 `option:"threshold" max:"1" help:"with overlap, the share of a node's greatest strength that makes it a member"`
}

func defaults() Options {
	return Options{Start: "leiden", Normalise: true, Iterations: 200, Tolerance: 1e-4, Threshold: 0.5}
}

func (o Options) spec(s method.Spec) method.Spec {
	s.Needs, s.Uses = []method.Need{method.Graph}, append([]method.Need{method.Weights, method.K}, s.Uses...)
	s.Gives, s.Splits, s.AtMostK = strengths.Gives(o.Overlap), true, true
	return s
}

func (o Options) rule() strengths.Rule { return strengths.Rule{Overlap: o.Overlap, Share: o.Threshold} }

// problem is a graph made ready to be factorised.
type problem struct {
	Options
	graph   *graph.Graph // undirected
	scaling scaling
	a       *linalg.Sparse
	k       int
	seed    uint64
	remarks method.Remarks
}

// Each use of random numbers has a stream of its own.
const (
	startStream = iota
	softeningStream
	basisStream
)

func (o Options) newProblem(ctx context.Context, in method.Input) (p *problem, err error) {
	p = &problem{Options: o, k: in.K, seed: in.Seed}
	if p.graph, err = in.Graph.Undirected(ctx); err != nil {
		return nil, err
	}
	if p.k == 0 {
		if p.k, p.remarks, err = modularity.Suggest(ctx, p.graph, strengths.MostChosen, in.Seed); err != nil {
			return nil, err
		}
	}
	p.k, p.scaling = max(1, p.k), scalingOf(p.graph, o.Normalise)
	p.a = p.scaling.matrix(p.graph)
	p.remarks.Add(method.Remarks{Figures: map[string]any{"k": p.k}})
	return p, ctx.Err()
}

// fits refuses a run whose matrices, so many with a row for each node and so many square, would not fit in memory.
func (p *problem) fits(width, tall, square int) error {
	return work.Fits(float64(tall)*linalg.Bytes(p.graph.Len(), width)+float64(square)*linalg.Bytes(width, width),
		"the factors", "ask for fewer communities or dimensions, or use leiden or egosplit")
}

// descend runs a stage, and records its losses.
func (p *problem) descend(ctx context.Context, stage string, iterations int, step func() float64) error {
	loss, err := strengths.Descent{Stage: stage, Iterations: iterations, Tolerance: p.Tolerance}.Run(ctx, step)
	if len(loss.Values) > 0 {
		p.remarks.Losses = append(p.remarks.Losses, loss)
	}
	return err
}

// read gives the communities of a matrix of strengths, and the column of each.
func (p *problem) read(m *linalg.Dense) (result *method.Result, order []int32) {
	result, order = p.rule().Read(m)
	result.Remarks = p.remarks
	return result, order
}
