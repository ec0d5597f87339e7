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
	if in.Graph == nil {
		return nil, fmt.Errorf("%s needs a graph", spec.Name)
	}
	if in.Initial != nil {
		if !slices.Contains(spec.Uses, method.Initial) {
			return nil, fmt.Errorf("%s cannot use a starting partition", spec.Name)
		}
		if err := checkPartition(in.Initial, in.Graph.Len()); err != nil {
			return nil, err
		}
	}
	return m.Run(ctx, in)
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
