package main

import (
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestThePastHelps(t *testing.T) {
	nmis, _, err := multimodeNMIs(t.Context(), multimodeOf(0.3, true), 4, eachVariant(false, 0.3, variants...)...)
	if err != nil || !slices.IsSorted(nmis) || nmis[0] < 0.55 || nmis[2] < nmis[0]+0.05 {
		t.Errorf("static, online and regularized reach %.3f; %v", nmis, err)
	}
	s := &settings{shared: testkit.Shared(t, ".")}
	if nmis = testkit.Must(s.dynamicNMIs(t.Context(), primarySchool, 1, eachVariant(false, 0.3, variants...)...)); nmis[0] < 0.84 || nmis[1] < 0.88 || nmis[2] < 0.90 {
		t.Errorf("on primary-school they reach %.3f", nmis)
	}
}

func TestPlantedEventsAreFound(t *testing.T) {
	const seeds = 10
	if tally := testkit.Must(plantedEvents(t.Context(), "louvain:resolution=2", nil, seeds)); mean(tally.found) < 0.95*seeds || 1000*tally.falseAlerts > tally.communities {
		t.Errorf("got %+v", tally)
	}
}
