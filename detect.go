package ringfinder

import (
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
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

// ScoreOptions say what to judge a partition against.
type ScoreOptions struct {
	Graph      *graph.Graph    // for modularity and conductance
	Resolution float64         // of modularity
	Truth      graph.Partition // of the same nodes, for NMI and ARI
}

// DefaultScoreOptions returns the defaults, with no graph and no truth.
func DefaultScoreOptions() ScoreOptions { return ScoreOptions{Resolution: 1} }

// Scores judge a partition. One that is undefined, or lacks its input, is NaN.
type Scores struct {
	Modularity  float64
	Conductance float64 // the mean of cut / min(volume, the rest's volume)
	NMI         float64 // by the arithmetic mean of the entropies
	ARI         float64
	// Disconnected is how many communities are in more than one piece.
	Disconnected int
	// Compared is how many nodes have a community in the truth.
	Compared int
}

// Score judges p. A node that p leaves unassigned counts as a community of its
// own; one that the truth leaves unassigned is not compared.
func Score(ctx context.Context, p graph.Partition, options ScoreOptions) (Scores, error) {
	s := Scores{Modularity: math.NaN(), Conductance: math.NaN(), NMI: math.NaN(), ARI: math.NaN()}
	if err := checkPartition(p, len(p)); err != nil {
		return s, err
	}
	p = p.Compact()
	if options.Truth != nil {
		if err := checkPartition(options.Truth, len(p)); err != nil {
			return s, err
		}
		table := metric.Cross(options.Truth, p)
		s.NMI, s.ARI, s.Compared = table.NMI(), table.ARI(), table.Nodes()
	}
	g := options.Graph
	if g == nil {
		return s, nil
	}
	if err := checkPartition(p, g.Len()); err != nil {
		return s, err
	}
	flows, err := metric.MeasureFlows(ctx, g, p)
	if err != nil {
		return s, err
	}
	s.Modularity, s.Conductance = flows.Modularity(options.Resolution), flows.Conductance()
	s.Disconnected, err = metric.Disconnected(ctx, g, p)
	return s, err
}
