package ringfinder_test

import (
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/table"
)

// The files in testdata/cases are small enough for their answers to be worked out by hand.

func readPartition(t *testing.T, path string) *graphio.Membership {
	return testkit.Must(graphio.ReadPartition(t.Context(), path, table.Options{}))
}

func score(t *testing.T, g *graph.Graph, p graph.Partition, resolution float64) ringfinder.Scores {
	return testkit.Must(ringfinder.Score(t.Context(), p, ringfinder.ScoreOptions{Graph: g, Resolution: resolution}))
}

func TestModularityOfGivenPartitions(t *testing.T) {
	for _, c := range []struct {
		name          string
		directed      bool
		nodes, edges  int
		resolution, q float64
	}{
		{"self-loops", false, 6, 9, 1, 0.395}, {"self-loops", false, 6, 9, 0.5, 0.6475}, {"self-loops", false, 6, 9, 2, -0.11},
		{"repeated-edges", false, 6, 7, 1, 26.0 / 75},
		{"directed", true, 0, 0, 1, 15.0 / 49}, {"directed", true, 0, 0, 2, -17.0 / 98},
		{"directed", false, 0, 0, 1, 111.0 / 392}, {"directed", false, 0, 0, 2, -43.0 / 196},
		{"ring-of-cliques", false, 64, 112, 1, 89.0 / 112}, {"ring-of-cliques", false, 64, 112, 2, 41.0 / 56},
		{"weights-zero", false, 7, 6, 1, 0.5}, {"ids-lookalike", false, 12, 20, 1, 0.56625},
		{"ids-spreadsheet", false, 6, 7, 1, 5.0 / 14}, {"oscillation", false, 20, 25, 1, 0.5664},
	} {
		g := readGraph(t, testkit.Case(c.name), graphio.Options{Directed: c.directed})
		p, _ := readPartition(t, testkit.Case(c.name+".partition")).Over(g.IDs)
		testkit.Near(t, c.name, score(t, g, p, c.resolution).Modularity, c.q)
		if c.nodes > 0 && (g.Len() != c.nodes || g.EdgeCount() != c.edges) {
			t.Errorf("%s has %d nodes and %d edges", c.name, g.Len(), g.EdgeCount())
		}
	}
}

func TestOptimisersReachTheBestOnEverySeed(t *testing.T) {
	for _, name := range []string{"louvain", "leiden"} {
		for _, c := range []struct {
			name              string
			directed          bool
			resolution, least float64
			fewest, most      int
		}{
			{"self-loops", false, 1, 0.395, 2, 3}, {"repeated-edges", false, 1, 82.0 / 225, 2, 2},
			{"directed", true, 1, 15.0 / 49, 2, 2}, {"directed", false, 1, 111.0 / 392, 2, 2},
			{"ring-of-cliques", false, 2, 41.0 / 56, 16, 16}, {"ring-of-cliques", false, 1, 0.80, 8, 10},
			{"weights-tiny", false, 1, 16.0 / 33, 3, 3}, {"weights-huge", false, 1, 16.0 / 33, 3, 3}, {"weights-zero", false, 1, 0.5, 3, 3},
			{"ids-lookalike", false, 1, 0.56625, 3, 3}, {"ids-spreadsheet", false, 1, 5.0 / 14, 2, 2}, {"oscillation", false, 1, 0.5664, 4, 4},
			{"tied-gains", false, 1, map[string]float64{"leiden": 0.215}[name], 2, 3}, {"split-community", false, 1, 0.35, 4, 6},
		} {
			g, m := readGraph(t, testkit.Case(c.name), graphio.Options{Directed: c.directed}), testkit.Must(ringfinder.NewMethod(name))
			if err := method.Set(m, "resolution", map[float64]string{1: "1", 2: "2"}[c.resolution]); err != nil {
				t.Fatal(err)
			}
			for seed := range uint64(200) {
				p := testkit.Must(ringfinder.Detect(t.Context(), m, method.Input{Graph: g, Seed: seed})).Partition
				if s := score(t, g, p, c.resolution); s.Modularity < c.least-1e-9 || s.Disconnected > 0 || p.Count() < c.fewest || p.Count() > c.most {
					t.Errorf("%s on %s, seed %d: %d communities, %+v", name, c.name, seed, p.Count(), s)
					break
				}
			}
		}
	}
}

func TestBadWeightsNameFileLineAndValue(t *testing.T) {
	for name, value := range map[string]string{"negative": `"-`, "nan": `"NaN"`, "inf": `"inf`} {
		_, _, err := graphio.ReadGraph(t.Context(), testkit.Case("weights-bad-"+name), graphio.Options{})
		testkit.Fails(t, err, "weights-bad-"+name+".csv:5: ")
		testkit.Contains(t, strings.ToLower(err.Error()), strings.ToLower(value))
	}
}

func TestNodesWithoutEdgesStandAloneWithNoModularity(t *testing.T) {
	g := readGraph(t, testkit.Case("no-edges"), graphio.Options{Nodes: testkit.Case("no-edges.partition")})
	for _, m := range slices.DeleteFunc(ringfinder.Methods(), func(m method.Method) bool { return !m.Spec().Partitions() }) {
		p := testkit.Must(ringfinder.Detect(t.Context(), m, method.Input{Graph: g})).Partition
		if m.Spec().AtMostK {
			if p.Count() != 0 {
				t.Errorf("%s gave communities to nodes of which it knows nothing: %v", m.Spec().Name, p)
			}
		} else if p.Count() != 4 || !math.IsNaN(score(t, g, p, 1).Modularity) {
			t.Errorf("%s gave %v", m.Spec().Name, p)
		}
	}
}

func TestIDsSurviveBeingWrittenAndRead(t *testing.T) {
	for _, name := range []string{"ids-spreadsheet", "ids-lookalike"} {
		given, path := readPartition(t, testkit.Case(name+".partition")), filepath.Join(t.TempDir(), "p.csv")
		testkit.Must(graphio.PartitionSheet(given.Nodes, given.Partition).Save(t.Context(), path))
		if back := readPartition(t, path); string(back.Nodes.Text) != string(given.Nodes.Text) || !slices.Equal(back.Partition, given.Partition) {
			t.Errorf("%s came back as %s", name, back.Nodes.Text)
		}
	}
}

func TestAgreementOfGivenPartitions(t *testing.T) {
	for pair, want := range map[[2]string][2]float64{
		{"truth", "found"}: {0.558873038217, 5.0 / 21}, {"truth", "truth"}: {1, 1}, {"truth", "one"}: {0, 0},
		{"truth", "singletons"}: {0.684579226198, 0}, {"one", "singletons"}: {0, 0}, {"one", "one"}: {1, 1}, {"singletons", "singletons"}: {1, 1},
	} {
		first := readPartition(t, testkit.Case("compare-"+pair[0]))
		second, _ := readPartition(t, testkit.Case("compare-"+pair[1])).Over(first.Nodes)
		s := testkit.Must(ringfinder.Score(t.Context(), second, ringfinder.ScoreOptions{Truth: first.Partition}))
		testkit.Near(t, pair[0]+" and "+pair[1]+": NMI", s.NMI, want[0])
		testkit.Near(t, pair[0]+" and "+pair[1]+": ARI", s.ARI, want[1])
	}
}
