package main

import (
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestVectorMethodsOnPublicData(t *testing.T) {
	s := &settings{shared: testkit.Shared(t, ".")}
	for _, c := range []struct {
		method, set, what    string
		nmi, acc, modularity float64
	}{
		{"spectral", "football", "edges", 0.90, 0, 0}, {"spectral", "pubmed", "edges", 0.26, 0, 0},
		{"gmc", "3sources", "features", 0, 0.68, 0}, {"gmc", "bbc", "features", 0, 0.68, 0}, {"gmc", "ngs", "features", 0, 0.97, 0},
		{"gmc", "webkb-views", "features", 0, 0.75, 0}, {"gmc", "100leaves", "features", 0, 0.81, 0}, {"gmc", "handwritten", "features", 0, 0.87, 0},
		{"multiview", "handwritten", "features", 0.80, 0, 0}, {"deepwalk", "cora", "edges", 0.42, 0, 0}, {"gemsec", "facebook-tvshow", "edges", 0, 0, 0.83},
	} {
		set := testkit.Must(s.load(t.Context(), c.set, c.what))
		if set.truth == nil {
			set.K = 20
		}
		if got := testkit.Must(set.meanScores(t.Context(), c.method, 1)); c.nmi > 0 && !(got.NMI >= c.nmi) || c.acc > 0 && !(got.ACC >= c.acc) || c.modularity > 0 && !(got.Modularity >= c.modularity) {
			t.Errorf("%s on %s: NMI %.3f, accuracy %.3f, modularity %.3f", c.method, c.set, got.NMI, got.ACC, got.Modularity)
		}
	}
}
