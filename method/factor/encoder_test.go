package factor

import (
	"math"
	"reflect"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
)

func TestASavedModelPlacesNodes(t *testing.T) {
	const unit = 1e50
	edges := plantedEdges(4, 20, unit)
	fitted := run(t, NewNSED(), planted(t, 4, 20, unit), 4)
	place := func(edges []graph.Edge) (*method.Result, func(id string) int) {
		g := testkit.Must(graph.New(t.Context(), false, edges))
		return testkit.Must(NewNSED().Run(t.Context(), method.Input{Graph: g, Model: fitted.Model})), func(id string) int { return int(g.IDs.Find(id)[0]) }
	}
	if again, _ := place(edges); !slices.Equal(again.Partition, fitted.Partition) || !reflect.DeepEqual(again.Vectors, fitted.Vectors) || again.Losses != nil {
		t.Error("the fitted graph is placed otherwise")
	}

	arrivals := []graph.Edge{{Source: "new", Target: "61", Weight: unit}, {Source: "new", Target: "62", Weight: unit}, {Source: "new", Target: "far", Weight: unit}}
	whole, inWhole := place(append(edges, arrivals...))
	alone, inAlone := place(arrivals)
	if c := fitted.Partition[61]; whole.Partition[inWhole("new")] != c || alone.Partition[inAlone("new")] != c || alone.Partition[inAlone("far")] != graph.Unassigned {
		t.Errorf("in place of %d: %v", c, alone.Partition)
	}
	if a, b := whole.Vectors.Of(inWhole("new")), alone.Vectors.Of(inAlone("new")); math.Abs(float64(slices.Max(a)/slices.Max(b)-1)) > 1e-5 {
		t.Errorf("a new node has %v beside the old edges, and %v without", a, b)
	}
	if whole.Figures["new_nodes"] != 2 || len(alone.Names) != 4 {
		t.Errorf("figures %v, names %v", whole.Figures, alone.Names)
	}
}

func TestAMismatchedModelIsRefused(t *testing.T) {
	strangers := testkit.Must(graph.New(t.Context(), false, []graph.Edge{{Source: "a", Target: "b", Weight: 1}}))
	for _, c := range []struct {
		message string
		spoil   func(in *method.Input)
	}{
		{`of "lgnn"`, func(in *method.Input) { in.Model.Method = "lgnn" }},
		{"no ids", func(in *method.Input) { in.Model.Nodes = nil }},
		{"no ids", func(in *method.Input) { in.Graph.IDs = nil }},
		{"damaged", func(in *method.Input) { in.Model.Arrays = nil }},
		{"damaged", func(in *method.Input) { in.Model.Arrays[encoderArray].Dimensions = 1 }},
		{"damaged", func(in *method.Input) { in.Model.Arrays[encoderArray].Values[0] = -1 }},
		{"damaged", func(in *method.Input) { in.Model.Settings[unitSetting] = "NaN" }},
		{"k = 2, not 3", func(in *method.Input) { in.K = 3 }},
		{"knows none", func(in *method.Input) { in.Graph = strangers }},
		{"same unit", func(in *method.Input) { in.Graph = planted(t, 2, 10, 1e100) }},
	} {
		in := method.Input{Graph: planted(t, 2, 10, 1)}
		in.Model = run(t, NewNSED(), in.Graph, 2).Model
		c.spoil(&in)
		_, err := NewNSED().Run(t.Context(), in)
		testkit.Fails(t, err, c.message)
	}
}
