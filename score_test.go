package ringfinder_test

import (
	"context"
	"errors"
	"math"
	"testing"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func against(t *testing.T, truth, found graph.Partition) ringfinder.Scores {
	return testkit.Must(ringfinder.Score(t.Context(), found, ringfinder.ScoreOptions{Truth: truth}))
}

func symmetricScores(s ringfinder.Scores) []float64 {
	return []float64{s.NMI, s.GeometricNMI, s.MaxNMI, s.ARI, s.ACC, s.PairwiseF1, s.LFKONMI, s.McDaidONMI, s.AMI, s.BestMatchF1}
}

func truthScores(s ringfinder.Scores) []float64 {
	return append([]float64{s.MacroF1, s.DMoNF1, s.Purity}, symmetricScores(s)...)
}

func agreeTo(t *testing.T, within float64, what string, got []float64, want ...float64) {
	t.Helper()
	for i := range want {
		if !(math.Abs(got[i]-want[i]) <= within) {
			t.Errorf("%s: score %d is %v, want %v", what, i, got[i], want[i])
		}
	}
}

func TestScoresOfWorkedExamples(t *testing.T) {
	s := against(t, graph.Partition{0, 0, 0, 0, 1, 1, 1, 2, 2, 2}, graph.Partition{0, 0, 0, 1, 1, 1, 1, 1, 2, 2})
	agreeTo(t, 1e-6, "partitions", truthScores(s), 0.802381, 0.56, 0.8, 0.579419, 0.579646, 0.563656, 0.352518, 0.8, 0.538462, 0.529189, 0.511805)

	truth := &graph.Cover{Nodes: 10, Start: []int32{0, 6, 12}, Members: []int32{0, 1, 2, 3, 4, 5, 4, 5, 6, 7, 8, 9}}
	found := &graph.Cover{Nodes: 10, Start: []int32{0, 5, 9, 11}, Members: []int32{0, 1, 2, 3, 4, 4, 5, 6, 7, 8, 9}}
	s = testkit.Must(ringfinder.ScoreCover(t.Context(), found, ringfinder.ScoreOptions{TrueCover: truth}))
	agreeTo(t, 1e-6, "covers", []float64{s.LFKONMI, s.McDaidONMI, s.F1FromTruth, s.F1FromFound, s.BestMatchF1}, 0.478414, 0.414217, 0.854545, 0.736364, 0.795455)
	if !math.IsNaN(s.NMI) || !math.IsNaN(s.ACC) {
		t.Errorf("covers have NMI %v and ACC %v", s.NMI, s.ACC)
	}
}

func TestScoresIgnoreNamesAndOrderOfTheTwo(t *testing.T) {
	for seed := range 100 {
		r := testkit.Random(seed)
		var a, b, renamedA, renamedB graph.Partition
		names := r.Perm(20)
		for range 60 {
			x, y := r.IntN(7), r.IntN(9)
			a, b, renamedA, renamedB = append(a, int32(x)), append(b, int32(y)), append(renamedA, int32(names[x])), append(renamedB, int32(names[y+7]))
		}
		s := against(t, a, b)
		agreeTo(t, 1e-12, "renamed", truthScores(against(t, renamedA, renamedB)), truthScores(s)...)
		agreeTo(t, 1e-12, "swapped", symmetricScores(against(t, b, a)), symmetricScores(s)...)
		agreeTo(t, 1e-12, "the same", truthScores(against(t, a, renamedA)), 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1)
	}
}

func TestUnassignedNodesStandAloneOrAreMissed(t *testing.T) {
	s := against(t, graph.Partition{0, 0, 1, 1, -1}, graph.Partition{0, 0, -1, -1, 0})
	agreeTo(t, 1e-12, "unassigned", []float64{float64(s.Compared), s.NodeCoverage, s.ACC, s.Purity, s.F1FromTruth, s.F1FromFound}, 4, 0.6, 0.75, 1, 0.4, 0.8)

	s = testkit.Must(ringfinder.Score(t.Context(), graph.Partition{0, 0, 1}, ringfinder.ScoreOptions{TrueCover: graph.Partition{0, 0, 1, 2}.Cover()}))
	agreeTo(t, 1e-12, "a larger truth", []float64{float64(s.Compared), s.NMI, s.F1FromTruth}, 3, 1, 2.0/3)
}

func TestScoreRefusesAndStops(t *testing.T) {
	p := graph.Partition{0, 0, 1}
	_, err := ringfinder.Score(t.Context(), p, ringfinder.ScoreOptions{Truth: p, TrueCover: p.Cover()})
	testkit.Fails(t, err, "one of Truth and TrueCover")
	_, err = ringfinder.Score(t.Context(), p, ringfinder.ScoreOptions{TrueCover: p[:2].Cover()})
	testkit.Fails(t, err, "2 nodes where 3")
	if _, err = ringfinder.Score(testkit.CancelledAfter(t, 8), p, ringfinder.ScoreOptions{Truth: p}); !errors.Is(err, context.Canceled) {
		t.Errorf("cancelled, it returned %v", err)
	}
}

func TestExcludedNodesCountInNoScoreAgainstTheTruth(t *testing.T) {
	found := graph.Partition{0, 0, 0, 1, 1}.Cover()
	options := ringfinder.ScoreOptions{Truth: graph.Partition{0, 0, 1, 1, 1}, Exclude: []int32{2}}
	if s := testkit.Must(ringfinder.ScoreCover(t.Context(), found, options)); s.Compared != 4 || s.ACC != 1 || s.BestMatchF1 != 1 || s.NodeCoverage != 1 {
		t.Errorf("overall: %+v", s)
	}
	if each := testkit.Must(ringfinder.ScoreCommunities(t.Context(), found, options)); each[0].Size != 3 || each[0].F1 != 1 || each[1].F1 != 1 {
		t.Errorf("by community: %+v", each)
	}
}
