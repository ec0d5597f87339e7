package ringfinder

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/method"
)

// Detect runs a community method, after checking its options and its input.
// Given only features, a method that needs a graph runs on their similarity graph.
func Detect(ctx context.Context, m method.Method, in method.Input) (*method.Result, error) {
	return runChecked(ctx, m, in, m.Run)
}

// Embed gives a vector for each node, in the result's Vectors, by a method that is a method.Embedder.
func Embed(ctx context.Context, m method.Method, in method.Input) (*method.Result, error) {
	if err := CanEmbed(m); err != nil {
		return nil, err
	}
	return runChecked(ctx, m, in, m.(method.Embedder).Embed)
}

// CanEmbed reports why Embed would refuse m, or nil.
func CanEmbed(m method.Method) error {
	if _, ok := m.(method.Embedder); ok {
		return nil
	}
	return fmt.Errorf("%s gives no vectors; use %s", m.Spec().Name, strings.Join(namesOf[method.Embedder](), ", "))
}

func runChecked(ctx context.Context, m method.Method, in method.Input, run func(context.Context, method.Input) (*method.Result, error)) (result *method.Result, err error) {
	if in.Graph == nil {
		in.Nodes = in.IDs()
	}
	if err := checkRun(m, in); err != nil {
		return nil, err
	}
	var remarks method.Remarks
	if m.Spec().Takes(method.Graph) {
		if in, remarks, err = in.Derive(ctx); err != nil {
			return nil, err
		}
	}
	if result, err = run(ctx, in); err != nil {
		return nil, err
	}
	remarks.Add(result.Remarks)
	if result.Remarks = remarks; in.Derived && result.Graph == nil {
		result.Graph = in.Graph
	}
	return result, nil
}

func checkRun(m method.Method, in method.Input) error {
	if err := method.Check(m); err != nil {
		return err
	}
	spec := m.Spec()
	given := in.Given()
	for _, need := range spec.Needs {
		if !slices.Contains(given, need) && (need != method.Labels || in.Model == nil) { // a model has learned its labels
			return fmt.Errorf("%s needs %s", spec.Name, withArticle(need))
		}
	}
	for _, need := range given {
		// Features may be there only to be passed on, or to become the graph.
		if !spec.Takes(need) && !slices.Contains([]method.Need{method.Graph, method.Views, method.Features}, need) {
			return fmt.Errorf("%s cannot use %s", spec.Name, need)
		}
	}
	return checkInput(in)
}

func withArticle(need method.Need) string {
	if need == method.Graph {
		return "a graph"
	}
	return string(need)
}

func checkInput(in method.Input) error {
	n := in.Len()
	switch {
	case in.K < 0 || in.K > n:
		return fmt.Errorf("%d nodes cannot make %d communities", n, in.K)
	case in.Views != nil && in.Graph == nil || slices.ContainsFunc(in.Views, func(g *graph.Graph) bool { return g.Len() != n }):
		return errors.New("views must have the nodes of the graph, which graph.Fuse makes of them")
	case in.Features != nil && in.IDs() == nil:
		return errors.New("features are matched by id, and the graph has no ids")
	}
	if err := in.SimilarityOptions().Validate(); err != nil {
		return err
	}
	if k := in.Labels; k != nil {
		ok := len(k.Nodes) > 0 && len(k.Labels) == len(k.Nodes) && (k.Weights == nil || len(k.Weights) == len(k.Nodes))
		for i := 0; ok && i < len(k.Nodes); i++ {
			ok = uint(k.Nodes[i]) < uint(n) && uint(k.Labels[i]) < uint(len(k.Names)) && k.Weight(i) >= 0 && k.Weight(i) <= 1
		}
		if !ok {
			return errors.New("there must be known labels, each with a node of the graph, one of the names, and any weight from 0 to 1")
		}
	}
	if in.Initial != nil {
		return checkPartition(in.Initial, n)
	}
	return nil
}

func checkPartition(p graph.Partition, nodes int) error {
	if len(p) != nodes {
		return fmt.Errorf("a partition has %d nodes where %d were expected", len(p), nodes)
	}
	if slices.ContainsFunc(p, func(c int32) bool { return c < graph.Unassigned || int(c) > 2*nodes+1<<20 }) {
		return errors.New("a partition must number its communities from 0, without vast gaps")
	}
	return nil
}
