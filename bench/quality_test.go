package main

import (
	"testing"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/ring"
)

// These tests keep the floors under the quality figures. Speed is never tested.

func TestRankingOnPublicData(t *testing.T) {
	s := &settings{shared: testkit.Shared(t, "."), work: t.TempDir()}
	for _, c := range []struct {
		set   fraudSet
		known bool
		least float64
		rings int
	}{{testkit.Must(s.airdrop(t.Context())), false, 0.80, 300}, {s.ecommerce(), false, 0.60, 0}, {s.amlsim(), false, 0.45, 0}, {s.yelp(), true, 0.23, 0}} {
		got := testkit.Must(s.try(t.Context(), c.set, ringfinder.FindOptions{}, c.known)).Run
		if got.AveragePrecision < c.least || c.rings > 0 && *got.RingsRecovered < c.rings {
			t.Errorf("%s: average precision %.3f, or fewer than %d rings recovered", c.set.name, got.AveragePrecision, c.rings)
		}
	}
	found := testkit.Must(ringfinder.Find(t.Context(), ringfinder.FindOptions{Tables: s.yelp().tables}))
	if testkit.Contains(t, found.Thin, "too thin", "no times", "only targets"); len(found.Rings)+len(found.Leads) > 0 {
		t.Error("yelpchi was ranked on no evidence")
	}
}

func TestRankingOnGeneratedData(t *testing.T) {
	s := &settings{work: t.TempDir()}
	set := testkit.Must(s.generated(t.Context(), generate.Rings{Accounts: 100_000, FraudShare: 0.02, Seed: 5}))
	got, kinds := testkit.Must(s.try(t.Context(), set, ringfinder.FindOptions{}, false)), kindTally{}
	if err := kinds.add(t.Context(), got, set.truth); err != nil {
		t.Fatal(err)
	}
	kind, share := kinds.weakest()
	if precision := got.Run.AveragePrecision; precision < 0.85 || precision < 2*got.bestComponents() || 100**got.Run.RingsRecovered < 85*got.TrueRings ||
		share < 0.6 || len(kinds) != 9 || got.trueInFirst() < 40 {
		t.Errorf("average precision %.3f (components %.3f); %d of %d rings; %.2f of %s; %d true in the first 50",
			precision, got.bestComponents(), *got.Run.RingsRecovered, got.TrueRings, share, kind, got.trueInFirst())
	}
}

func TestDataWithNoRingHasNoStrongOne(t *testing.T) {
	s := &settings{work: t.TempDir()}
	counts, _, err := grades(t.Context(), testkit.Must(s.generated(t.Context(), generate.Rings{Accounts: 50_000, Seed: 6})))
	if err != nil || counts[ring.Strong] > 0 || counts[ring.Fair] > 10 || counts[ring.Weak] > 100 {
		t.Errorf("listed %v, %v", counts, err)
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
