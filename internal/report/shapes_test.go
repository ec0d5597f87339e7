package report_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/report"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

// These tests write rings down directly, to reach shapes and sizes that a small table does not give.

func pageOf(t *testing.T, manifest store.Manifest, rings ...ring.Ring) string {
	manifest.Counts.Rings, manifest.Clock, manifest.Warnings = len(rings), table.Steps, []string{}
	manifest.Fields = []link.FieldSurvey{}
	for i := range rings {
		rings[i].Rank, rings[i].ID = i+1, fmt.Sprint("R", i)
	}
	var page strings.Builder
	pages, err := report.NewPages(t.Context(), manifest, &link.Evidence{Events: &event.Events{}}, &ring.Queue{Rings: rings})
	if err != nil {
		t.Fatal(err)
	} else if err := pages.WriteReport(&page); err != nil {
		t.Fatal(err)
	}
	return page.String()
}

func ringOf(kind pattern.Kind, size int) ring.Ring {
	r := ring.Ring{Kind: string(kind), Grade: ring.Strong}
	for m := range size {
		r.Members = append(r.Members, ring.Member{Label: fmt.Sprint("m", m), Role: ring.Mule, Opened: table.NoTime})
	}
	return r
}

// trailOf has a payment of 100 euros for each hop.
func trailOf(size, hops int, hop func(i int) (from, to int)) ring.Ring {
	r := ringOf(pattern.PassThrough, size)
	party := func(m int) ring.Party { return ring.Party{Label: r.Members[m].Label, Member: m, Role: ring.Mule} }
	for i := range hops {
		from, to := hop(i)
		r.Trail = append(r.Trail, ring.Step{From: party(from), To: party(to), Amount: 100, Currency: "EUR", Time: table.Time(1000 * i)})
	}
	return r
}

func wavesOf(kind pattern.Kind, size, waves int) ring.Ring {
	r := ringOf(kind, size)
	for w := range waves {
		wave := ring.Wave{Field: "shop", Target: fmt.Sprint("shop", w), Timed: kind == pattern.Lockstep}
		for m := range size {
			if (m+w)%5 > 0 {
				wave.Members, wave.Acts = wave.Members+1, append(wave.Acts, ring.Act{Member: m, Time: table.Time(9000 * w)})
			}
		}
		r.Waves = append(r.Waves, wave)
	}
	return r
}

func TestEveryShapeIsDrawn(t *testing.T) {
	twoCurrencies := trailOf(3, 9, func(i int) (int, int) { return i % 3, (i + 1) % 3 })
	twoCurrencies.Trail[0].Currency = "USD"
	random := testkit.Random(1)
	for name, c := range map[string]struct {
		ring ring.Ring
		want []string
	}{
		"chain":      {trailOf(41, 40, func(i int) (int, int) { return i, i + 1 }), []string{"A pale box repeats", "m39 → m40"}},
		"currencies": {twoCurrencies, []string{"clockwise", ">100 USD<", ">200 EUR (2)<", ">300 EUR (3)<"}},
		"refund":     {trailOf(2, 2, func(i int) (int, int) { return i, 1 - i }), []string{"money going back"}},
		"crowd":      {trailOf(2501, 2500, func(i int) (int, int) { return i + 1, 0 }), []string{">1,975 mules<", "The first 2,000 of 2,500 payments"}},
		"tangle":     {trailOf(300, 2000, func(int) (int, int) { return random.IntN(300), random.IntN(300) }), []string{"Left out for want of room"}},
		"block":      {wavesOf(pattern.DenseBlock, 12, 20), []string{"The same targets", "m1\nshop shop0\n1 action"}},
		"waves":      {wavesOf(pattern.Lockstep, 40, 250), []string{"The first 200 of 250 waves", "not every action", ">at once<", ">step 9<"}},
	} {
		t.Run(name, func(t *testing.T) {
			shown := render(t, pageOf(t, store.Manifest{}, c.ring))
			testkit.Contains(t, shown, c.want...)
			lacks(t, shown, "Weakest link", "How the accounts connect")
		})
	}
}

func TestMoneyIsNeverComparedAcrossCurrencies(t *testing.T) {
	var rings []ring.Ring
	for _, m := range []ring.Money{{Currency: "EUR", AtRisk: 10}, {Currency: "JPY", AtRisk: 20}, {Currency: "EUR", AtRisk: 30}} {
		r := trailOf(3, 2, func(i int) (int, int) { return i, i + 1 })
		r.Money = []ring.Money{m}
		rings = append(rings, r)
	}
	rings[1].Grade, rings[2].Grade, rings[1].Victims = ring.Weak, ring.Weak, []ring.Victim{{Label: "granny", Reason: "Had the card to itself."}}
	shown := drive(t, pageOf(t, store.Manifest{Options: store.Options{ByMoney: true}}, rings...), "money.js")
	testkit.Contains(t, shown, "<title>3 1 2; 1 3 2; 3 2; 2; granny</title>", "by money at risk within each currency")
	lacks(t, shown, "worst first")
}

func TestLimitsOfTheSearchAreShown(t *testing.T) {
	manifest := store.Manifest{Options: store.Options{Only: link.Clues{link.Cycles}}, Caps: []pattern.Cap{{Clue: link.Cycles, Cut: 7, Text: "Some paths were not followed."}}}
	testkit.Contains(t, render(t, pageOf(t, manifest)), "Clues used", "money that comes back", "Searches cut short", "Some paths were not followed.")
}
