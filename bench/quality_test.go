package main

import (
	"testing"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

// These tests keep the floors under the quality figures. Speed is never tested.

func TestRankingOnPublicData(t *testing.T) {
	s := &settings{shared: testkit.Shared(t, "."), work: t.TempDir()}
	for _, c := range []struct {
		set   fraudSet
		known bool
		least float64
	}{{testkit.Must(s.airdrop(t.Context())), false, 0.77}, {s.ecommerce(), false, 0.60}, {s.yelp(), true, 0.23}} {
		if got := testkit.Must(s.backtest(t.Context(), c.set, "", c.known)).Run.AveragePrecision; got < c.least {
			t.Errorf("%s: average precision %.3f, below %v", c.set.name, got, c.least)
		}
	}
	found := testkit.Must(ringfinder.Find(t.Context(), ringfinder.FindOptions{Tables: s.yelp().tables}))
	if testkit.Contains(t, found.Thin, "too thin", "no times", "only targets"); len(found.Rings)+len(found.Leads) > 0 {
		t.Error("yelpchi was ranked on no evidence")
	}
}

func TestRankingOnGeneratedData(t *testing.T) {
	s := &settings{work: t.TempDir()}
	set := testkit.Must(s.generated(t.Context(), generate.Rings{Accounts: 50_000, FraudShare: 0.02, Seed: 5}))
	card := testkit.Must(s.backtest(t.Context(), set, "", false))
	if got := card.Run.AveragePrecision; got < 0.75 || got < 2*bestComponents(card) {
		t.Errorf("average precision %.3f, against %.3f for components", got, bestComponents(card))
	}
}

func TestLeidenOnPublicData(t *testing.T) {
	for file, least := range map[string]float64{"com-dblp/edges.csv.gz": 0.833, "cora/edges.csv": 0.82} {
		q, disconnected, err := modularities(t.Context(), testkit.Shared(t, "data/"+file), "leiden", 1)
		if err != nil || q[0] < least || disconnected > 0 {
			t.Errorf("%s: modularity %v, %d disconnected, %v", file, q, disconnected, err)
		}
	}
}
