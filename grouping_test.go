package ringfinder_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/ring"
)

// use records a later use of a value: an account is as old as its earliest row.
func (m *market) use(a, column, value string, at time.Duration) {
	m.people = append(m.people, record{"account": m.account(a)["account"], "created": m.stamp(at), column: value})
}

func TestTheOwnerOfAStolenCardIsAVictim(t *testing.T) {
	m := newMarket()
	m.account("victim0")["card"] = "stolen"
	for _, a := range names("bad", 6) {
		m.use(a, "card", "stolen", midsummer+m.upTo(oneDay))
	}
	found := m.find(t)
	r := theRing(t, found)
	if castOf(r) != "bad core:6 victim victim:1" || leadOf(found, "victim0") != "" {
		t.Fatalf("got [%s]", castOf(r))
	}
	testkit.Contains(t, r.Victims[0].Reason, "Had card stolen to itself, until 6 members took it up.")
}

func TestAMembersFamilyIsSetApart(t *testing.T) {
	m := newMarket()
	for _, a := range names("bad", 12) {
		m.use(a, "device", "farm", midsummer+m.upTo(oneDay))
	}
	for _, a := range append(names("u", 4), "bad0") {
		m.use(a, "phone", "5550001111", oneDay+m.upTo(time.Hour))
		m.use(a, "ip", "8.1.1.1", m.upTo(oneDay))
		m.use(a, "ip", "8.1.1.1", year-m.upTo(oneDay))
	}
	if r := theRing(t, m.find(t)); castOf(r) != "bad core:12" {
		t.Errorf("got [%s]", castOf(r))
	}
}

func TestPiecesJoinByATieThatIsOrdinaryBetweenStrangers(t *testing.T) {
	plant := func(m *market) {
		for i, a := range names("u", 600) { // pairs of strangers on one IP are common here
			m.account(a)["ip"] = m.account(fmt.Sprint("u", i^1))["ip"]
		}
		for i, a := range names("bad", 12) {
			m.account(a)["created"] = m.stamp(m.upTo(4*oneDay) - year/2)
			m.use(a, "device", fmt.Sprint("farm", i/6), midsummer+m.upTo(time.Hour))
		}
		// The two that will meet are far apart in age, so that no link joins them.
		m.account("bad0")["created"], m.account("bad11")["created"] = m.stamp(-year), m.stamp(0)
	}
	if rings := plantedRings(newMarket().with(plant).find(t)); len(rings) != 2 {
		t.Fatalf("with no tie, there are %d rings", len(rings))
	}
	m := newMarket().with(plant)
	m.use("bad0", "ip", "8.1.1.1", -year)
	m.use("bad11", "ip", "8.1.1.1", year)
	if r := theRing(t, m.find(t)); len(r.Members) != 12 || r.Weakest.Splits != 6 {
		t.Errorf("got %d members; %s", len(r.Members), r.DescribeWeakest())
	}
}

func TestABurstBehindACarriersIPIsFound(t *testing.T) {
	m := marketOf(6000, stampFrom(2024, time.DateTime))
	for _, a := range names("u", 300) {
		m.account(a)["ip"] = "8.1.1.1"
	}
	for _, a := range names("bad", 14) {
		m.account(a)["created"], m.account(a)["ip"] = m.stamp(m.upTo(time.Hour)-year/2), "8.1.1.1"
	}
	for _, only := range []link.Clues{nil, {link.Bursts}} {
		r := theRing(t, m.find(t, only...))
		if castOf(r) != "bad core:14" || r.Kind != ring.SignupBurst || r.Grade == ring.Strong || !slices.Contains(r.Clues, link.Bursts) {
			t.Errorf("by %v: a %s %s of [%s]", only, r.Grade, r.Kind, castOf(r))
		}
	}
}

func TestAValueThatManyHoldMakesNoBurstByChance(t *testing.T) {
	m := marketOf(20_000, stampFrom(2024, time.DateTime))
	for _, person := range m.people {
		if m.IntN(2) == 0 {
			person["device"] = "sdk-default"
		}
		if m.IntN(5) == 0 {
			person["ip"] = "8.1.1.1"
		}
	}
	if found := m.find(t, link.Bursts); len(found.Rings) > 0 {
		t.Errorf("%d rings: %s", len(found.Rings), found.Rings[0].Reason)
	}
}
