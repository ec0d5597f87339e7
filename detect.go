package ringfinder

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/method"
)

// Detect runs a community method, after checking its options and its input.
func Detect(ctx context.Context, m method.Method, in method.Input) (*method.Result, error) {
	if err := method.Check(m); err != nil {
		return nil, err
	}
	spec := m.Spec()
	given := in.Given()
	for _, need := range spec.Needs {
		if !slices.Contains(given, need) {
			return nil, fmt.Errorf("%s needs %s", spec.Name, withArticle(need))
		}
	}
	for _, need := range given {
		if !spec.Takes(need) && need != method.Features { // these may be there only to be passed on
			return nil, fmt.Errorf("%s cannot use %s", spec.Name, need)
		}
	}
	if err := checkInput(in); err != nil {
		return nil, err
	}
	return m.Run(ctx, in)
}

func withArticle(need method.Need) string {
	if need == method.Graph {
		return "a graph"
	}
	return string(need)
}

func checkInput(in method.Input) error {
	n := in.Graph.Len()
	if in.K < 0 || in.K > n {
		return fmt.Errorf("%d nodes cannot make %d communities", n, in.K)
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
