package affiliation

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/method"
)

// BigCLAM finds the strengths F under which the graph is likeliest, if u and v are linked with the probability
//
//	p = 1 − (1 − ε)·exp(−F_u·F_v),   ε = 1/n
//
// The paper climbs the gradient of one row at a time, with a line search. Here all rows
// take a step of expectation-maximisation at once, which needs no search and suits threads.
type BigCLAM struct{ Options }

// NewBigCLAM returns BigCLAM with its defaults.
func NewBigCLAM() *BigCLAM { return &BigCLAM{defaults()} }

// Spec declares the method.
func (m *BigCLAM) Spec() method.Spec {
	return m.spec(method.Spec{
		Name:  "bigclam",
		What:  "Overlapping communities with strengths, as the likeliest affiliation graph model.",
		When:  "Nodes may be in several groups, which need not be rich in triangles; or k should come from the data.",
		Paper: "Yang and Leskovec (2013), doi:10.1145/2433396.2433471",
		Cost:  "O(edges × k) time an iteration, and about ten fits to choose k; O(edges + nodes × k) memory",
	})
}

// Embed gives each node's strengths.
func (m *BigCLAM) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

// Run finds the communities.
func (m *BigCLAM) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	f, err := m.fit(ctx, in, likelihoodMatrices)
	if err != nil {
		return nil, err
	}
	return m.read(f), nil
}
