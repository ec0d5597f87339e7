package ringfinder_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

func TestValuesThatAreOddOnlyTogetherAreARingsSubspace(t *testing.T) {
	var rows strings.Builder
	rows.WriteString("user,device,browser,channel,plan,city,country\n")
	r := testkit.Random(1)
	for u := range 3000 {
		device, browser, channel, plan, city := u, r.IntN(3), r.IntN(3), r.IntN(3), r.IntN(3)
		if u < 6 {
			device, browser, channel, plan, city = 0, 1, 1, 1, u%3
		} else if u < 12 { // a city and its country are one coincidence
			device, browser, channel, plan, city = 6, u%3, u%3, u%3, 1
		}
		fmt.Fprintf(&rows, "u%d,d%d,b%d,c%d,p%d,town%d,land%[6]d\n", u, device, browser, channel, plan, city)
	}
	roles := event.Roles{Account: "user", Link: event.Names{"device"}, Attribute: event.Names{"browser", "channel", "plan", "city", "country"}}
	found := testkit.Must(ringfinder.Find(t.Context(), ringfinder.FindOptions{Tables: []event.Source{{Path: testkit.File(t, "users.csv", rows.String()), Roles: roles}}}))
	var findings []string
	for _, ring := range found.Rings {
		if ring.Members[0].ID == "u0" && len(ring.Alike) == 3 {
			findings = ring.Findings
		} else if ring.Subspace.Attributes != nil {
			t.Errorf("%s has the subspace %v", ring.Members[0].ID, ring.Subspace)
		}
	}
	if len(found.Rings) != 2 || !slices.Contains(findings, "All 6 have the same browser, channel and plan, a combination that 4% of other accounts have.") {
		t.Errorf("%d rings; %q", len(found.Rings), findings)
	}
}
