package main

import (
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

// These floors are for three seeds, so they lie under the means in the manual.
func TestAnomaliesAreFoundAndCommunitiesRefined(t *testing.T) {
	for kind, floors := range map[string][]float64{"structure": {0.7, 0.78}, "attribute": {0.7, 0.97}, "both": {0.9, 0.98}} {
		if got := testkit.Must(perturbedLFR(lfrOf("numeric"), kind, 0.3).meanAreas(t.Context(), 3, bySBAM, byCombined)); got[0] < floors[0] || got[1] < floors[1] {
			t.Errorf("%s: sbam and combined reach %.3f", kind, got)
		}
	}
	for _, sealed := range []bool{true, false} {
		if got := testkit.Must(ringsInLFR(sealed).meanAreas(t.Context(), 1, ranker{direction: "ring"})); got[0] < 0.95 {
			t.Errorf("rings reach %.3f", got)
		}
	}
	if got := testkit.Must(refinement(t.Context(), lfrOf("numeric"), 1)); got[0] > 0.73 || got[1] < 0.95 || min(got[3], got[4]) < 0.95 {
		t.Errorf("refinement gives %.3f", got)
	}
}
