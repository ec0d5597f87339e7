// Package components offers connected components as a method: the baseline that
// every other method should beat.
package components

import (
	"context"

	"github.com/ringfinder/ringfinder/method"
)

// Components puts two nodes together when a path of edges above weight 0 joins
// them, in either direction.
type Components struct{}

// New returns the method, which has no options.
func New() *Components { return &Components{} }

// Spec declares the method.
func (*Components) Spec() method.Spec {
	return method.Spec{
		Name:      "components",
		What:      "Connected components, ignoring direction.",
		When:      "Every edge is certain, or as a baseline. One stray edge welds two groups.",
		Cost:      "O(edges) time; O(nodes) memory",
		Needs:     []method.Need{method.Graph},
		Gives:     method.Partition,
		Connected: true,
	}
}

// Run finds the components.
func (*Components) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	p, err := in.Graph.Components(ctx, nil)
	if err != nil {
		return nil, err
	}
	return &method.Result{Partition: p.BySize()}, nil
}
