package ringfinder_test

import (
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
	"github.com/ringfinder/ringfinder/review"
	"github.com/ringfinder/ringfinder/ring"
)

func TestEachSchemeIsFoundUnaskedAndByItsClueAlone(t *testing.T) {
	for name, s := range schemes {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			m := newMarket().with(s.plant)
			for way, only := range map[string]link.Clues{"unasked": nil, "alone": {s.clue}} {
				t.Run(way, func(t *testing.T) {
					found := m.find(t, only...)
					if r := wantScheme(t, found, name); !slices.Contains(r.Clues, s.clue) || only != nil && len(r.Clues) > 1 {
						t.Errorf("its clues are %s", r.Clues)
					}
					if only == nil && len(m.checkCitations(t, save(t, found))) < 2 {
						t.Error("there is no evidence but the openings")
					}
				})
			}
		})
	}
}

func TestASweepFindsTheCircleOfAKnownAccount(t *testing.T) {
	m := newMarket()
	for i := range 120 {
		m.people[i]["device"] = fmt.Sprint("home", i/2)
	}
	for i, a := range names("bad", 6) { // a chain of links that are each ordinary
		m.account(a)["device"], m.account(a)["phone"] = fmt.Sprint("tablet", i/2), fmt.Sprint(4155550100+1000*((i+1)/2))
	}
	for i := range 120 {
		m.people[700+i]["phone"] = m.people[700+i/2*2]["phone"]
	}
	if rings := plantedRings(m.find(t)); len(rings) > 0 {
		t.Fatalf("it needs no sweep: %s", rings[0].Reason)
	}
	m.options.Known = []string{"bad2"}
	for _, only := range []link.Clues{nil, {link.Sweep}} {
		if r := theRing(t, m.find(t, only...)); !regexp.MustCompile(`^(bad \w+:\d ?)+$`).MatchString(castOf(r)) || r.Known != 1 || !slices.Contains(r.Clues, link.Sweep) {
			t.Errorf("got [%s] by %s", castOf(r), r.Clues)
		}
	}
}

func TestTheCapOnCyclesIsReported(t *testing.T) {
	for length, want := range map[int]bool{8: false, 9: true, 12: true} {
		found := newMarket().with(plantCycle(length)).find(t, link.Cycles)
		if got := strings.Contains(save(t, found)[store.ManifestFile], "cycle length"); got != want || !want && len(theRing(t, found).Members) != length {
			t.Errorf("a cycle of %d gives the caps %v", length, found.Caps)
		}
	}
}

func TestPaymentsOutOfTimeOrderAreNoCycle(t *testing.T) {
	m := newMarket()
	for i := range 5 {
		m.pay(fmt.Sprint("bad", i), fmt.Sprint("bad", (i+1)%5), midsummer-time.Duration(i)*5*time.Hour, 5000)
	}
	for _, r := range plantedRings(m.find(t)) {
		if r.Kind == string(pattern.Cycle) || slices.Contains(r.Clues, link.Cycles) {
			t.Error(r.Reason)
		}
	}
}

func TestVictimsAreListedApart(t *testing.T) {
	found, dir := newMarket().with(plantFanIn).find(t), t.TempDir()
	testkit.Must(found.Save(t.Context(), dir, ringfinder.SaveOptions{}))
	files := readRun(t, dir)
	for _, victim := range names("victim", 12) {
		x := testkit.Must(review.Explain(t.Context(), dir, victim))
		if x.Status != review.Victim || x.Ring.ID != theRing(t, found).ID || leadOf(found, victim) != "" {
			t.Errorf("%s is explained as %+v", victim, x)
		}
	}
	if x := testkit.Must(review.Explain(t.Context(), dir, "mule1")); x.Status != review.Member || x.Role != ring.Mule {
		t.Errorf("a mule is explained as %+v", x)
	}
	if members, victims := records(files[store.MembersFile]), records(files[store.VictimsFile]); len(members) != found.Members() || len(victims) != 12 || victims[0]["amount"] != "1000" {
		t.Errorf("victims.csv is %s", files[store.VictimsFile])
	}
}

func risksOf(r ring.Ring) string {
	risks := map[string]float64{}
	for _, money := range r.Money {
		risks[money.Currency] = money.AtRisk
	}
	return strings.Trim(fmt.Sprint(risks)[len("map"):], "[]")
}

func inEuros(rows []record) {
	for _, row := range rows {
		row["currency"] = "EUR"
	}
}

func TestMoneyAtRiskCountsEachSumOnce(t *testing.T) {
	for name, c := range map[string]struct {
		plant func(*market)
		want  string
	}{
		"cycle":        {plantCycle(5), "USD:5000"},
		"pass-through": {plantChain, "USD:8000"},
		"fan-in":       {plantFanIn, "USD:12000"},
		"fan-out":      {plantFanOut, "USD:16500"},
		"cashed out":   {func(m *market) { plantChain(m); m.pay("boss0", "u1", year-oneDay, 7000) }, "USD:8000"},
		"to oneself":   {func(m *market) { plantChain(m); m.pay("mule1", "mule1", oneDay, 50000) }, "USD:8000"},
		"reversed": {func(m *market) {
			plantChain(m)
			m.pay("mule1", "u3", oneDay, 50000)
			m.pay("mule1", "u3", oneDay+time.Minute, -50000)
		}, "USD:8000"},
		"a hop with no amount": {func(m *market) { plantCycle(5)(m); m.payments[len(m.payments)-3]["amount"] = "" }, "USD:5000"},
		"two currencies": {func(m *market) {
			inEuros(m.payments[:1000])
			plantFanIn(m)
			inEuros(m.payments[len(m.payments)-8:])
		}, "EUR:4000 USD:8000"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := risksOf(theRing(t, newMarket().with(c.plant).find(t))); got != c.want {
				t.Errorf("at risk: %s, want %s", got, c.want)
			}
		})
	}
}

func TestByMoneyReordersTheSameRings(t *testing.T) {
	m := newMarket().with(plantFanIn)
	m.relay(year/4, 90000, "rich0", "rich1", "rich2", "rich0")
	byScore := plantedRings(m.find(t))
	m.options.ByMoney = true
	found := m.find(t)
	if got := plantedRings(found); len(got) != 2 || len(byScore) != 2 || got[0].ID != byScore[1].ID || got[0].Score != byScore[1].Score || got[0].Rank != 1 || got[1].Rank != 2 {
		t.Fatalf("by money, the first is: %s", found.Rings[0].Reason)
	}
	m.checkCitations(t, save(t, found))
}

func TestSmallChangeInAnotherCurrencyHidesNoMoney(t *testing.T) {
	m := newMarket().with(plantChain, plantCycle(3))
	for _, a := range names("u", 8) {
		m.pay("mule1", a, m.upTo(year/4), 3)["currency"] = "EUR"
	}
	m.options.ByMoney = true
	if first := records(save(t, m.find(t))[store.RingsFile])[0]; first["at_risk"] != "8000" || first["currency"] != "USD" {
		t.Errorf("first by money is a %s with %s %s", first["kind"], first["at_risk"], first["currency"])
	}
}

func TestAPayerToALoneMuleIsNoMember(t *testing.T) {
	m := newMarket()
	for _, victim := range names("victim", 15) {
		m.pay(victim, "mule0", midsummer+m.upTo(2*oneDay), 1000+100*m.Float64())
	}
	m.pay("mule0", "boss0", midsummer+50*time.Hour, 15200)
	found := m.find(t)
	if rings := plantedRings(found); len(rings) == 0 && leadOf(found, "mule0") == "" {
		t.Error("the mule is not listed")
	} else if len(rings) > 0 && strings.Contains(castOf(rings[0]), "victim core") {
		t.Errorf("got [%s]", castOf(rings[0]))
	}
}

func TestALargeGroupInLockstepIsFound(t *testing.T) {
	t.Parallel()
	m := marketOf(0, stampFrom(2024, time.DateTime))
	for range 60_000 {
		m.orders = append(m.orders, record{"account": fmt.Sprint("u", m.IntN(25_000)), "product": fmt.Sprint("item", m.IntN(500)), "time": m.stamp(m.anyTime())})
	}
	for _, product := range names("item", 5) {
		at := m.anyTime()
		for _, a := range names("bad", 2500) {
			m.orders = append(m.orders, record{"account": a, "product": product, "time": m.stamp(at + m.upTo(time.Hour))})
		}
	}
	if r := theRing(t, m.find(t)); len(r.Members) < 2400 {
		t.Errorf("got [%s]", castOf(r))
	}
}

func TestARingFoundSeveralWaysAppearsOnceWithAllItsEvidence(t *testing.T) {
	m := newMarket().with(plantLockstep, plantCycle(6), plantNear("email", "jo.doe+%d@gmail.com"))
	for i, a := range names("bad", 10) {
		if m.account(a)["browser"] = "headless"; i >= 6 {
			m.account(a)["device"] = "farm"
		}
	}
	m.with(manyCards("bad0"))
	found := m.find(t)
	r, facts := theRing(t, found), m.checkCitations(t, save(t, found))
	if len(r.Members) != 10 {
		t.Errorf("got [%s]", castOf(r))
	}
	testkit.Contains(t, r.Clues.String(), "shared", "near", "lockstep", "cycles", "signals", "attributes")
	testkit.Contains(t, fmt.Sprint(facts), "shares:4", "resembles:8", "in step:50", "trail:6", "transfer:6", "attribute:10", "signal:1", "opened:10")
}

func TestAllowedAccountsTakeNoPart(t *testing.T) {
	for name, id := range map[string]string{"lockstep": "bad3", "cycle": "bad3", "fan-in": "boss0", "pass-through": "victim0", "bulk": "mule3", "block": "bad3", "clique": "bad3", "series": "bad3"} {
		m := newMarket().with(schemes[name].plant)
		m.options.Allow = []event.Allowed{{Field: "account", Value: id}}
		files := save(t, m.find(t))
		for _, file := range []string{store.RingsFile, store.MembersFile, store.VictimsFile, store.LeadsFile, store.EvidenceFile} {
			if strings.Contains(files[file], id) {
				t.Errorf("%s: %s names %s", name, file, id)
			}
		}
	}
}

func TestAKnownMuleLiftsItsRingAndHidesNoOther(t *testing.T) {
	m := newMarket().with(plantLockstep, plantChain)
	scores := func() map[string]float64 {
		byKind := map[string]float64{}
		for _, r := range plantedRings(m.find(t)) {
			byKind[r.Kind+" "+castOf(r)] = r.Score
		}
		return byKind
	}
	before := scores()
	m.options.Known = []string{"mule2"}
	after := scores()
	for name, score := range before {
		if lifted := after[name] > score+1; len(before) != 2 || after[name] < score || lifted != strings.Contains(name, "mule") {
			t.Errorf("before %v, after %v", before, after)
		}
	}
}

func TestHonestTwinsAreAtMostWeak(t *testing.T) {
	for name, plant := range honestTwins {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			wantQuiet(t, newMarket().with(plant).find(t))
		})
	}
}

func manyCards(id string) func(*market) {
	return func(m *market) {
		for range 8 {
			again := maps.Clone(m.account(id))
			again["card"] = m.word()
			m.people = append(m.people, again)
		}
	}
}

func TestSignalsMakeALoneAccountALead(t *testing.T) {
	m := newMarket().with(manyCards("tester"))
	m.account("hasty")["created"] = m.stamp(midsummer)
	m.buy("hasty", "item1", midsummer+5*time.Second)
	for _, only := range []link.Clues{nil, {link.Signals}} {
		found := m.find(t, only...)
		testkit.Contains(t, leadOf(found, "tester"), "9 cards")
		testkit.Contains(t, leadOf(found, "hasty"), "of opening")
	}
	if found := m.find(t, link.SharedValues); leadOf(found, "tester")+leadOf(found, "hasty") != "" {
		t.Error("signals were used though not chosen")
	}
}

func TestSamenessRaisesAScore(t *testing.T) {
	m := newMarket().with(plantLockstep)
	before := theRing(t, m.find(t))
	for _, a := range names("bad", 10) {
		m.account(a)["browser"] = "browser3"
	}
	if after := theRing(t, m.find(t)); after.Score <= before.Score || before.Alike != nil || len(after.Alike) != 1 {
		t.Errorf("the score went from %v to %v: %v", before.Score, after.Score, after.Findings)
	}
}

func TestEveryFileIgnoresRowOrderAndThreadsOnAnyClock(t *testing.T) {
	t.Parallel()
	hours, cited := regexp.MustCompile(` \d\d:\d\d:\d\d`), regexp.MustCompile(`(?m)\.csv,\d+$`)
	for _, dates := range []bool{false, true} {
		tables := generated(t, 0, ".csv")
		run := func(threads int, edit func(string) string) map[string]string {
			for _, s := range tables {
				if err := os.WriteFile(s.Path, []byte(edit(string(testkit.Must(os.ReadFile(s.Path))))), 0o666); err != nil {
					t.Fatal(err)
				}
			}
			return save(t, testkit.Must(ringfinder.Find(testkit.Threads(t, threads), ringfinder.FindOptions{Tables: tables, ByMoney: true})))
		}
		want := run(1, func(text string) string {
			if dates {
				return hours.ReplaceAllString(text, "")
			}
			return text
		})
		if got := run(2, strings.Clone); !maps.Equal(got, want) || strings.Count(want[store.VictimsFile], "\n") < 2 {
			t.Errorf("dates %v: the run differs on 2 threads, or has no victim", dates)
		}
		got := run(8, func(text string) string { return testkit.ShuffleRows(text, 5) })
		for _, name := range []string{store.RingsFile, store.MembersFile, store.VictimsFile, store.LeadsFile, store.EvidenceFile, store.IndexFile} {
			if cited.ReplaceAllString(got[name], "") != cited.ReplaceAllString(want[name], "") {
				t.Errorf("dates %v: %s depends on the order of the rows", dates, name)
			}
		}
	}
}

func TestAFarmThatSendsAFewAccountsToEachJobIsFound(t *testing.T) {
	m, pool := newMarket(), names("bad", 80)
	for job := range 50 {
		at := m.anyTime()
		for _, i := range m.Perm(len(pool))[:12] {
			m.buy(pool[i], fmt.Sprint("job", job), at+m.upTo(10*time.Minute))
		}
	}
	if r := theRing(t, m.find(t)); r.Kind != string(pattern.Lockstep) || len(r.Members) < 70 {
		t.Errorf("got a %s of %d, by %s", r.Kind, len(r.Members), r.Clues)
	}
}

func TestBusyMulesAreNotTakenForRoutine(t *testing.T) {
	m := newMarket()
	for i, victim := range names("victim", 60) {
		m.relay(m.upTo(year/4), 1800+400*m.Float64(), victim, fmt.Sprint("mule", i%4), "boss0")
	}
	if r := theRing(t, m.find(t)); castOf(r) != "boss collector:1 mule mule:4 victim victim:60" {
		t.Errorf("got [%s]", castOf(r))
	}
}

func TestOneBasketIsOneChoice(t *testing.T) {
	m := newMarket()
	for _, student := range names("bad", 60) {
		at := midsummer + m.upTo(5*oneDay)
		for _, book := range names("book", 5) {
			m.buy(student, book, at)
		}
	}
	wantQuiet(t, m.find(t))
}

func TestOtherCurrenciesHideNoMoney(t *testing.T) {
	m := newMarket().with(plantChain)
	inEuros(m.payments[len(m.payments)-5:])
	m.pay("mule1", "u1", 0, 3)
	if r := theRing(t, m.find(t)); r.Money[0].Currency != "EUR" {
		t.Errorf("at risk: %s", risksOf(r))
	}
}
