package ringfinder_test

import (
	"context"
	"errors"
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
)

// scripted is a method that does as a test tells it.
type scripted struct {
	run func(method.Input) (*method.Result, error)
}

func (*scripted) Spec() method.Spec {
	return method.Spec{Name: "scripted", Needs: []method.Need{method.Graph}}
}

func (s *scripted) Run(_ context.Context, in method.Input) (*method.Result, error) { return s.run(in) }

func joinedTriangles(t *testing.T) *graph.Graph {
	return testkit.Must(graph.Build(t.Context(), 6, false, graph.Edges{Sources: []int32{0, 0, 1, 2, 3, 3, 4}, Targets: []int32{1, 2, 2, 3, 4, 5, 5}}))
}

func TestCompareGoesOnPastAFailureAndTakesAnyKindOfResult(t *testing.T) {
	truth, partial := graph.Partition{0, 0, 0, 1, 1, 1}, graph.Partition{0, 0, 1, 1, 1, -1}
	var held []byte
	methods := []method.Method{
		&scripted{func(method.Input) (*method.Result, error) { return nil, errors.New("no luck") }},
		testkit.Must(ringfinder.NewMethod("leiden")),
		&scripted{func(in method.Input) (*method.Result, error) {
			if held = make([]byte, 20e6); in.Labels != nil || in.K != 0 {
				t.Error("a method was given what it does not declare")
			}
			return &method.Result{Partition: []graph.Partition{truth, partial}[in.Seed%2]}, nil
		}},
		&scripted{func(method.Input) (*method.Result, error) {
			return &method.Result{Partition: truth, Cover: &graph.Cover{Nodes: 6, Start: []int32{0, 4, 7}, Members: []int32{0, 1, 2, 3, 3, 4, 5}}}, nil
		}},
	}
	options := ringfinder.CompareOptions{Names: []string{"fails", "leiden", "wavers", "overlaps"}, Seeds: 3, Resolution: 1, Truth: truth.Cover()}
	c := testkit.Must(ringfinder.Compare(t.Context(), methods, method.Input{Graph: joinedTriangles(t), Seed: 4, K: 2, Labels: &method.KnownLabels{}}, options))
	fails, leiden, wavers, overlaps := c.Methods[0], c.Methods[1], c.Methods[2], c.Methods[3]

	if testkit.Fails(t, fails.Err, "no luck"); fails.Runs != nil || !math.IsNaN(c.Agreement[1][0]) {
		t.Errorf("the failure has runs %v and agreement %v", fails.Runs, c.Agreement[1][0])
	}
	onmi, modularity := against(t, truth, partial).McDaidONMI, leiden.Spread(func(r *ringfinder.MethodRun) float64 { return r.Scores.Modularity })
	agreeTo(t, 1e-12, "leiden", []float64{modularity.Mean, modularity.SD, leiden.Stability, leiden.Runs[2].Scores.NMI, c.Agreement[1][1]}, 5.0/14, 0, 1, 1, 1)
	agreeTo(t, 1e-12, "wavers", []float64{wavers.Stability, c.Agreement[1][2], c.Agreement[2][1]}, (1+2*onmi)/3, (2+onmi)/3, (2+onmi)/3)
	if run := wavers.Runs[1]; wavers.Name != "wavers" || run.Seed != 5 || !slices.Equal(run.Sizes, []int32{3, 2}) || math.Abs(float64(run.Bytes)/float64(len(held))-1) > 0.05 {
		t.Errorf("%s ran as %+v", wavers.Name, run)
	}
	if run := overlaps.Runs[0]; run.Overlapping != 1 || !math.IsNaN(run.Scores.Modularity) || run.Scores.Coverage != 1 || !(run.Scores.ExtendedModularity > 0) {
		t.Errorf("the cover ran as %+v", run)
	}
}

func TestCompareStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	runs := 0
	m := &scripted{func(method.Input) (*method.Result, error) {
		runs++
		cancel()
		return nil, ctx.Err()
	}}
	_, err := ringfinder.Compare(ctx, []method.Method{m, m}, method.Input{Graph: joinedTriangles(t)}, ringfinder.DefaultCompareOptions())
	if !errors.Is(err, context.Canceled) || runs != 1 {
		t.Errorf("%v after %d runs", err, runs)
	}
}
