package ringfinder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/metric"
)

// ScoreOptions say what to judge communities against.
type ScoreOptions struct {
	Graph      *graph.Graph    // for modularity and conductance
	Resolution float64         // of modularity
	Truth      graph.Partition // of the same nodes, for NMI and ARI
	// TrueCover stands in for Truth, and may overlap. It may have further nodes, numbered after
	// the rest, which the scores for covers count as missed and those for partitions leave out.
	TrueCover *graph.Cover
	// Exclude lists nodes that no score against the truth counts, such as those whose labels were given.
	Exclude []int32
}

// DefaultScoreOptions returns the defaults, with no graph and no truth.
func DefaultScoreOptions() ScoreOptions { return ScoreOptions{Resolution: 1} }

// Scores judge communities; docs/scores.md defines each. One that is undefined, lacks
// its input, or needs a partition where communities overlap, is NaN.
type Scores struct {
	NodeCoverage float64 // the share of nodes that are in a community

	// Against the graph. A node that is in no community counts as one of its own.
	Modularity         float64 // needs a partition
	ExtendedModularity float64 // Shen's, for covers; of a partition, the same as Modularity
	Conductance        float64 // the mean of cut / min(volume, the rest's volume)
	VolumeConductance  float64 // the mean of cut / volume
	PooledConductance  float64 // all the cuts over all the volumes
	Coverage           float64 // the share of weight inside communities
	// Disconnected is how many communities are in more than one piece.
	Disconnected int

	// Compared is how many nodes have a community in the truth.
	Compared int

	// Against the truth, if both are partitions, over the Compared nodes.
	// A node that is in no found community counts as one of its own.
	NMI                  float64 // by the arithmetic mean of the entropies
	GeometricNMI, MaxNMI float64
	AMI, ARI             float64
	ACC, MacroF1         float64 // after the best one-to-one matching
	Purity               float64
	PairwiseF1, DMoNF1   float64

	// Against the truth, for covers and partitions alike, with every community taken as it is.
	BestMatchF1              float64 // the mean of the next two
	F1FromTruth, F1FromFound float64
	LFKONMI, McDaidONMI      float64
}

func undefinedScores() Scores {
	var s Scores
	for _, score := range []*float64{&s.NodeCoverage, &s.Modularity, &s.ExtendedModularity, &s.Conductance, &s.VolumeConductance,
		&s.PooledConductance, &s.Coverage, &s.NMI, &s.GeometricNMI, &s.MaxNMI, &s.AMI, &s.ARI, &s.ACC, &s.MacroF1, &s.Purity,
		&s.PairwiseF1, &s.DMoNF1, &s.BestMatchF1, &s.F1FromTruth, &s.F1FromFound, &s.LFKONMI, &s.McDaidONMI} {
		*score = math.NaN()
	}
	return s
}

// Score judges a partition, which may leave nodes unassigned.
func Score(ctx context.Context, p graph.Partition, options ScoreOptions) (Scores, error) {
	if err := checkPartition(p, len(p)); err != nil {
		return undefinedScores(), err
	}
	return ScoreCover(ctx, p.Cover(), options)
}

// ScoreCover judges communities that may overlap.
func ScoreCover(ctx context.Context, found *graph.Cover, options ScoreOptions) (Scores, error) {
	s := undefinedScores()
	m, err := measure(ctx, found, options)
	if err != nil {
		return s, err
	}
	p, overlapping := found.Partition()
	s.NodeCoverage = float64(metric.Assigned(p)) / float64(len(p))
	if in := m.structure; in != nil {
		s.Conductance, s.VolumeConductance, s.PooledConductance = in.Whole.Conductance(), in.Whole.VolumeConductance(), in.Whole.PooledConductance()
		s.ExtendedModularity, s.Coverage, s.Disconnected = in.Split.Modularity(options.Resolution), in.Coverage, in.Disconnected()
		if overlapping == 0 {
			s.Modularity = s.ExtendedModularity
		}
	}
	if m.truth == nil {
		return s, nil
	}
	if len(m.truth.Members) > 0 {
		s.F1FromTruth, s.F1FromFound = m.overlaps.BestMatch()
		s.BestMatchF1 = (s.F1FromTruth + s.F1FromFound) / 2
		s.LFKONMI, s.McDaidONMI = m.overlaps.ONMI()
	}
	if m.judged != found {
		p, overlapping = m.judged.Partition()
	}
	truth, trueOverlapping := m.truth.Partition()
	if s.Compared = metric.Assigned(truth[:len(p)]); overlapping+trueOverlapping > 0 {
		return s, nil
	}
	err = s.comparePartitions(ctx, truth[:len(p)], p)
	return s, err
}

func (s *Scores) comparePartitions(ctx context.Context, truth, found graph.Partition) error {
	// Numbering both by their first nodes keeps names from breaking the ties of the matching.
	renumbered := truth.Compact()
	for u, c := range truth {
		if c == graph.Unassigned {
			renumbered[u] = c
		}
	}
	t := metric.Cross(renumbered, found.Compact())
	s.NMI, s.GeometricNMI, s.MaxNMI, s.ARI = t.NMI(), t.GeometricNMI(), t.MaxNMI(), t.ARI()
	s.Purity, s.PairwiseF1, s.DMoNF1 = t.Purity(), t.PairwiseF1(), t.DMoNF1()
	var amiErr, matchErr error
	s.AMI, amiErr = t.AMI(ctx)
	s.ACC, s.MacroF1, matchErr = t.OneToOne(ctx)
	return cmp.Or(amiErr, matchErr)
}

// CommunityScores judge one community. The Shape is zero without a graph, and the Match without a truth.
type CommunityScores struct {
	Size int
	metric.Shape
	metric.Match
}

// ScoreCommunities judges each of the communities, in their order.
func ScoreCommunities(ctx context.Context, found *graph.Cover, options ScoreOptions) ([]CommunityScores, error) {
	m, err := measure(ctx, found, options)
	if err != nil {
		return nil, err
	}
	each := make([]CommunityScores, found.Len())
	for c := range each {
		if each[c].Size = len(found.Of(int32(c))); m.structure != nil {
			each[c].Shape = m.structure.Shape(c, options.Resolution)
		}
	}
	if m.truth != nil {
		for c, match := range m.overlaps.Matches() {
			each[c].Match = match
		}
	}
	return each, nil
}

// measures are what scores are read from. Each is nil if its input is.
type measures struct {
	structure     *metric.Structure
	truth, judged *graph.Cover // the true and the found communities, without the excluded nodes
	overlaps      *metric.Overlaps
}

func measure(ctx context.Context, found *graph.Cover, options ScoreOptions) (m measures, err error) {
	if m.truth, err = options.truthOver(found.Nodes); err == nil && m.truth != nil {
		if m.truth, m.judged, err = without(options.Exclude, m.truth, found); err == nil {
			m.overlaps, err = metric.Intersect(ctx, m.truth, m.judged)
		}
	}
	if g := options.Graph; err == nil && g != nil {
		if found.Nodes != g.Len() {
			return m, fmt.Errorf("the communities are of %d nodes where %d were expected", found.Nodes, g.Len())
		}
		m.structure, err = metric.MeasureCover(ctx, g, found)
	}
	return m, err
}

// without takes the nodes out of both covers. Nodes and communities keep their numbers.
func without(nodes []int32, truth, found *graph.Cover) (_, _ *graph.Cover, err error) {
	if len(nodes) == 0 {
		return truth, found, nil
	}
	number := work.Sequence(truth.Nodes)
	for _, u := range nodes {
		if uint(u) >= uint(found.Nodes) {
			return nil, nil, fmt.Errorf("the excluded node %d is not one of the %d", u, found.Nodes)
		}
		number[u] = graph.Unassigned
	}
	return truth.Renumbered(truth.Nodes, number), found.Renumbered(found.Nodes, number), nil
}

// truthOver returns the truth in whichever form it was given, or nil.
func (o ScoreOptions) truthOver(nodes int) (*graph.Cover, error) {
	switch {
	case o.Truth != nil && o.TrueCover != nil:
		return nil, errors.New("give one of Truth and TrueCover")
	case o.TrueCover != nil && o.TrueCover.Nodes < nodes:
		return nil, fmt.Errorf("the truth has %d nodes where %d were expected", o.TrueCover.Nodes, nodes)
	case o.Truth == nil:
		return o.TrueCover, nil
	}
	if err := checkPartition(o.Truth, nodes); err != nil {
		return nil, err
	}
	return o.Truth.Cover(), nil
}
