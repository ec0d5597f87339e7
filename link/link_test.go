package link

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

// build links n accounts, opened a step apart, whose device and IP come from cells.
func build(t *testing.T, n int, cells func(i int) string, allowed ...event.Allowed) *Evidence {
	var b strings.Builder
	b.WriteString("account,step,device,ip\n")
	for i := range n {
		fmt.Fprintf(&b, "u%d,%d,%s\n", i, i, cells(i))
	}
	roles := event.Roles{Account: "account", Created: "step", Link: event.Names{"device", "ip"}}
	return testkit.Must(Build(t.Context(), testkit.Must(event.Read(t.Context(), event.Source{Path: testkit.File(t, "t.csv", b.String()), Roles: roles})), allowed))
}

func weightOf(e *Evidence, i, j int) float64 {
	ends := e.Accounts.Find(fmt.Sprint("u", i), fmt.Sprint("u", j))
	if at := slices.IndexFunc(e.Links, func(l Link) bool { return l.A == slices.Min(ends) && l.B == slices.Max(ends) }); at >= 0 {
		return float64(e.Links[at].Weight)
	}
	return 0
}

func TestWeightsFollowTheFormula(t *testing.T) {
	// Twenty pairs share a device: 0 with 11, and the others far apart.
	e := build(t, 1000, func(i int) string {
		switch {
		case i == 0 || i == 11:
			return "near,"
		case i >= 100 && i < 119 || i >= 900 && i < 919:
			return fmt.Sprint("far", i%100, ",")
		}
		return ","
	})
	// The first pair is closest by opening (among 1,000), the second by first use (among 40).
	rarity := -math.Log((40 - 2 + 1) / 1000.0)
	for pair, want := range map[[2]int]float64{{0, 11}: rarity - math.Log(2*11/1000.0), {100, 900}: rarity - math.Log(2*19/40.0)} {
		if got := weightOf(e, pair[0], pair[1]); math.Abs(got-want) > 1e-5 {
			t.Errorf("the link of %v weighs %v, want %v", pair, got, want)
		}
	}
}

func TestAHubLinksOnlyItsBurst(t *testing.T) {
	e := build(t, 100_000, func(i int) string {
		if i%400 == 0 || i > 50_000 && i < 50_020 {
			return ",9.9.9.9"
		}
		return fmt.Sprintf(",1.1.1.%d", i%97)
	})
	if len(e.Links) != 19 || weightOf(e, 50_005, 50_006) < 4 {
		t.Errorf("%d links, and %v within the burst", len(e.Links), weightOf(e, 50_005, 50_006))
	}
	if f := e.Survey().Fields[1]; f.HubCount != 98 || f.Hubs[0].Accounts < 1000 {
		t.Errorf("reported %+v", f)
	}
}

func TestAValueThatEveryoneHoldsLinksNobody(t *testing.T) {
	if e := build(t, 100_000, func(int) string { return "sdk-default," }); len(e.Links) != 0 {
		t.Errorf("%d links", len(e.Links))
	}
}

func TestPlaceholdersAndAllowedValuesLinkNobody(t *testing.T) {
	cells := func(i int) string {
		return append([]string{"unknown,", "1.23E+18,", "kiosk,", ",10.1.2.3", "kept,"}, ",")[min(5, i/3)]
	}
	e := build(t, 1000, cells, event.Allowed{Value: "kiosk"}, event.Allowed{Field: "ip", Value: "10.1.0.0/16"},
		event.Allowed{Field: "ip", Value: "kept"}, event.Allowed{Value: "u14"})
	if len(e.Links) != 1 || weightOf(e, 12, 13) == 0 {
		t.Errorf("links: %v", e.Links)
	}
	testkit.Contains(t, fmt.Sprintf("%+v", e.Survey()), "Value:unknown Accounts:3 Why:"+Placeholder, "Value:1.23E+18 Accounts:3 Why:"+Ruined,
		"Value:10.1.2.3 Accounts:3 Why:"+Allowed, `such as "kept"`)
}

func TestTimelineAgreesWithCounting(t *testing.T) {
	r := testkit.Random(1)
	times := make([]table.Time, 300)
	for i := range times {
		times[i] = table.Time(r.IntN(200)-50) * 1000
	}
	line := NewTimeline(append(times, table.NoTime))
	for range 500 {
		i, j, within := r.IntN(300), r.IntN(300), 0
		for _, t := range times {
			if min(times[i], times[j]) <= t && t <= max(times[i], times[j]) {
				within++
			}
		}
		testkit.Near(t, "between", line.between(line.moments[i], line.moments[j], 1), min(0.5, float64(within)/300))
	}
	testkit.Near(t, "with a missing time", line.between(line.moments[0], line.moments[300], 2), 0.5)
}
