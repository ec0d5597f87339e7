package strengths

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

// example has an empty column, and a node with only traces.
func example() *linalg.Dense {
	return linalg.Unpack(5, 3, []float32{
		0, 4, 1,
		0, 2, 3,
		0, 0, 5,
		Floor, Floor, 0,
		0, 0.1, 0.5,
	})
}

func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: got %v, want %s", what, got, want)
	}
}

func TestDisjointCommunitiesGoBySize(t *testing.T) {
	result, order := Rule{Smallest: 3}.Read(example())
	expect(t, "partition", result.Partition, "[1 0 0 -1 0]")
	expect(t, "order", order, "[2 1 0]")
	expect(t, "scores", result.Scores, "[{strength [4 3 5 NaN 0.5]}]")
	expect(t, "vectors", result.Vectors.Values, "[1 4 0 3 2 0 5 0 0 0 0 0 0.5 0.1 0]")
	expect(t, "in place", Rule{}.ReadInPlace(example()).Partition, "[1 2 2 -1 2]")

	tied, _ := Rule{}.Read(linalg.Unpack(1, 2, []float32{1, 1}))
	expect(t, "a tie", tied.Communities().Members, "[0]")
}

func TestOverlappingCommunitiesKeepTheirStrengths(t *testing.T) {
	for rule, want := range map[Rule]string{
		{Overlap: true, Share: 0.5}:              "{5 [0 3 5] [1 2 4 0 1] [3 5 0.5 4 2]}",
		{Overlap: true, Least: 1}:                "{5 [0 3 5] [0 1 2 0 1] [1 3 5 4 2]}",
		{Overlap: true, Share: 0.5, Smallest: 3}: "{5 [0 3] [1 2 4] [3 5 0.5]}",
	} {
		result, _ := rule.Read(example())
		expect(t, fmt.Sprintf("%+v", rule), *result.Cover, want)
	}
	twins, order := Rule{Overlap: true}.Read(linalg.Unpack(2, 2, []float32{1, 2, 3, 4}))
	expect(t, "columns with the same members", []any{*twins.Cover, order}, "[{2 [0 2] [0 1] [1 3]} [0 1]]")
}

func TestLeidenSpendsNoCommunityOnALoneNode(t *testing.T) {
	var edges []graph.Edge
	for _, pair := range []string{"ab", "bc", "ac", "cd", "de", "ef", "df"} {
		edges = append(edges, graph.Edge{Source: pair[:1], Target: pair[1:], Weight: 1})
	}
	g := testkit.Must(graph.New(t.Context(), false, edges, "y", "z"))
	for k, want := range map[int]string{1: "[0 0 0 0 0 0 -1 -1]", 2: "[0 0 0 1 1 1 -1 -1]", 8: "[0 1 2 3 4 5 -1 -1]"} {
		result, _ := Rule{}.Read(testkit.Must(FromLeiden(t.Context(), g, k, 1)))
		expect(t, fmt.Sprint("k = ", k), result.Partition, want)
	}
}

func TestDescentStops(t *testing.T) {
	run := func(iterations int, losses ...float64) ([]float64, error) {
		loss, err := Descent{"fitting", iterations, 0.01}.Run(t.Context(), func() (next float64) {
			next, losses = losses[0], losses[1:]
			return next
		})
		return loss.Values, err
	}
	losses := []float64{1e6 + 10, 1e6 + 2, 1e6 + 1, 1e6 + 0.95, 0}
	if got := testkit.Must(run(9, losses...)); !slices.Equal(got, losses[:4]) {
		t.Errorf("on a small gain: %v", got)
	}
	if got := testkit.Must(run(2, losses...)); len(got) != 2 {
		t.Errorf("at the limit: %v", got)
	}
	_, err := run(9, 1, math.NaN())
	testkit.Fails(t, err, "overflowed in fitting")
}
