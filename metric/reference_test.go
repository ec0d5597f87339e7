package metric

import (
	"bytes"
	"encoding/json"
	"os"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/work"
)

// testdata/expected.py writes the cases.
func TestScoresAgreeWithScikitLearnAndSciPy(t *testing.T) {
	checked := 0
	for line := range bytes.Lines(testkit.Must(os.ReadFile("testdata/expected.jsonl"))) {
		var c struct {
			Truth, Found graph.Partition
			Vectors      [][]float64
			Labels       [][]int32
			Want         map[string]float64
		}
		if err := json.Unmarshal(line, &c); err != nil {
			t.Fatal(err)
		}
		var got map[string]float64
		if c.Vectors == nil {
			got = agreementScores(t, c.Truth, c.Found)
		} else {
			got = scoresOfHalves(t, c.Vectors, c.Labels)
		}
		for name, want := range c.Want {
			testkit.Near(t, name, got[name], want)
			checked++
		}
	}
	if checked < 50 {
		t.Errorf("only %d figures were checked", checked)
	}
}

func agreementScores(t *testing.T, truth, found graph.Partition) map[string]float64 {
	table, scores := Cross(truth, found), make([]float64, len(found))
	for u, c := range found {
		scores[u] = float64(3 - c)
	}
	acc, _ := oneToOne(t, table)
	return map[string]float64{"arithmetic": table.NMI(), "geometric": table.GeometricNMI(), "max": table.MaxNMI(),
		"ami": testkit.Must(table.AMI(t.Context())), "ari": table.ARI(), "acc": acc, "auc": ClassAUC(truth.Cover(), 0, scores)}
}

func scoresOfHalves(t *testing.T, vectors [][]float64, labels [][]int32) map[string]float64 {
	nodes := work.Sequence(len(vectors))
	halves := split{nodes[:len(nodes)/2], nodes[len(nodes)/2:]}
	micro, macro, err := newClassifier(vectors, nodes, coverOf(4, labels...)).test(t.Context(), []split{halves})
	if err != nil {
		t.Fatal(err)
	}
	return map[string]float64{"micro": micro[0], "macro": macro[0]}
}

func oneToOne(t *testing.T, table *Contingency) (acc, macroF1 float64) {
	acc, macroF1, err := table.OneToOne(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return acc, macroF1
}

func coverOf(nodes int, communities ...[]int32) *graph.Cover {
	c := &graph.Cover{Nodes: nodes, Start: []int32{0}}
	for _, members := range communities {
		c.Members = append(c.Members, members...)
		c.Start = append(c.Start, int32(len(c.Members)))
	}
	return c
}
