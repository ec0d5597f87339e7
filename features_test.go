package ringfinder_test

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/method"
)

func featuresOf(t *testing.T, text string) []*feature.Table {
	return []*feature.Table{testkit.Must(graphio.ReadFeatures(t.Context(), testkit.File(t, "features.csv", text), graphio.FeatureOptions{}))}
}

// concentric is two noisy rings, with each point written several times and a column that never changes. Even nodes are on the inner one.
func concentric(points, copies int, noise float64) string {
	var b strings.Builder
	b.WriteString("node,x,y,always\n")
	r := testkit.Random(points)
	for i := range points {
		radius, angle := 1+float64(i%2)+noise*r.NormFloat64(), 2*math.Pi*(float64(i)+4*r.Float64())/float64(points)
		for again := range copies {
			fmt.Fprintf(&b, "%d,%.4f,%.4f,7\n", i+again*points, radius*math.Cos(angle), radius*math.Sin(angle))
		}
	}
	return b.String()
}

func TestTwoConcentricRingsComeOutExactly(t *testing.T) {
	for _, name := range []string{"spectral", "spectral:variant=shi-malik", "spectral:variant=unnormalised", "multiview", "gmc"} {
		for _, c := range []struct {
			points, copies, k int
			noise             float64
		}{{600, 1, 2, 0.05}, {600, 1, 0, 0.05}, {300, 20, 2, 0.05}, {1000, 1, 2, 0.125}} {
			result := testkit.Must(ringfinder.Detect(t.Context(), testkit.Must(ringfinder.NewMethod(name)), method.Input{Features: featuresOf(t, concentric(c.points, c.copies, c.noise)), K: c.k}))
			if touch := testkit.Must(result.Graph.Components(t.Context(), nil)).Count() == 1; touch != (c.noise > 0.1) {
				t.Errorf("%s, %+v: whether the rings touch is %v", name, c, touch)
			}
			if name == "spectral" && c.k > 0 && c.copies == 1 { // as if the graph came from a file
				if again := testkit.Must(ringfinder.Detect(t.Context(), testkit.Must(ringfinder.NewMethod(name)), method.Input{Graph: result.Graph, K: c.k})); !slices.Equal(again.Partition, result.Partition) {
					t.Errorf("%+v: the graph alone gives another result", c)
				}
			}
			for u, community := range result.Partition.Compact() {
				if int(community) != u%2 {
					t.Errorf("%s, %+v: node %d is in %d", name, c, u, community)
					break
				}
			}
		}
	}
}

func TestIdenticalRowsStayTogether(t *testing.T) {
	text := "node,city,fee\n"
	for u := range 120 {
		text += fmt.Sprintf("%d,%s,3\n", u, []string{"Oslo", "Bern", "Riga"}[u%3])
	}
	for _, name := range []string{"kmeans", "spectral", "multiview", "gmc", "leiden"} {
		m, in := testkit.Must(ringfinder.NewMethod(name)), method.Input{Features: featuresOf(t, text), K: 3}
		if p := testkit.Must(ringfinder.Detect(t.Context(), m, in)).Partition.Compact(); !slices.Equal(p, slices.Repeat(graph.Partition{0, 1, 2}, 40)) {
			t.Errorf("%s: %v", name, p)
		}
		in.K = 4
		_, err := ringfinder.Detect(t.Context(), m, in)
		testkit.Fails(t, err, "3 different rows", "4 communities")
	}
}

func TestLabelsSpreadOverFeatures(t *testing.T) {
	known := &method.KnownLabels{Names: []string{"inner", "outer"}, Nodes: []int32{0, 1}, Labels: []int32{0, 1}}
	result := testkit.Must(ringfinder.Detect(t.Context(), testkit.Must(ringfinder.NewMethod("lpa-seeded")), method.Input{Features: featuresOf(t, concentric(400, 2, 0.05)), Labels: known}))
	if !slices.Equal(result.Partition, slices.Repeat(graph.Partition{0, 1}, 400)) {
		t.Error(result.Partition)
	}
}
