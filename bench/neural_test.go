package main

import (
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

// These floors are for one seed, so some lie a little under the means in the manual.
func TestNetworksAndFactorisationsOnPublicData(t *testing.T) {
	s := &settings{shared: testkit.Shared(t, ".")}
	for _, c := range []struct {
		method, set string
		nmi, acc    float64
	}{
		{"auto", "cora", 0.57, 0}, {"auto", "acm", 0, 0.90}, {"dmon", "cora", 0.44, 0}, {"agc", "cora", 0.52, 0}, {"sdcn", "dblp", 0, 0.66},
		{"nmf", "cora", 0.29, 0}, {"nsed", "cora", 0.29, 0}, {"danmf", "cora", 0.41, 0}, {"mnmf", "polblogs", 0, 0.82},
	} {
		set := testkit.Must(s.load(t.Context(), c.set, "edges features"))
		if got := testkit.Must(set.meanScores(t.Context(), c.method, 1)); !(got.NMI >= c.nmi && got.ACC >= c.acc) {
			t.Errorf("%s on %s: NMI %.3f, accuracy %.3f", c.method, c.set, got.NMI, got.ACC)
		}
	}
	if got := testkit.Must(testkit.Must(s.load(t.Context(), "cora", "edges features")).labelAccuracy(t.Context(), "gcn", 1)); !(got >= 0.76) {
		t.Errorf("gcn on cora: accuracy %.3f", got)
	}
}
