package ringfinder

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/metric"
)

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
