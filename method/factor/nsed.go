package factor

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/method"
)

// NSED lowers ‖A − W·Zᵀ‖² + ‖Z − A·W‖² over non-negative W and Z, so that W both encodes and decodes.
//
// The paper reads strengths from W. Here they are the encoding A·W, which a node that the
// fit never saw has too, so that old and new nodes are on one scale.
type NSED struct{ Options }

// NewNSED returns NSED with its defaults.
func NewNSED() *NSED { return &NSED{defaults()} }

// Spec declares the method.
func (m *NSED) Spec() method.Spec {
	return m.spec(method.Spec{
		Name:  "nsed",
		What:  "Strengths from a non-negative encoder and decoder that share one matrix.",
		When:  "New nodes must be placed in saved communities, without another fit.",
		Paper: "Sun, Shen, Gao, Ouyang and Cheng (2017), A non-negative symmetric encoder-decoder approach for community detection",
		Cost:  "O(edges × k + nodes × k²) time an iteration; O(nodes × k) memory",
		Uses:  []method.Need{method.Saved},
	})
}

// Embed gives each node's strengths.
func (m *NSED) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

// Run finds the communities, or places the nodes in those of a saved model.
func (m *NSED) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	if in.Model != nil {
		return m.place(ctx, in)
	}
	p, err := m.newProblem(ctx, in)
	if err != nil {
		return nil, err
	} else if err := p.fits(p.k, 11, 3); err != nil {
		return nil, err
	}
	fitted, err := p.fitLayer(ctx, adjacency{p.a}, p.k, "factorising", m.Iterations)
	if err != nil {
		return nil, err
	}
	e := newEncoder(p.scaling, p.graph, fitted.basis)
	result, order := p.read(e.encode(ctx, p.graph))
	e.rows = strengths.Reordered(e.rows, order)
	result.Model = e.model(p.graph.IDs)
	return result, ctx.Err()
}
