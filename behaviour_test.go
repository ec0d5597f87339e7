package ringfinder_test

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"regexp"
	"slices"
	"strconv"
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

const (
	oneDay    = 24 * time.Hour
	midsummer = year/2 - 2*time.Hour
)

// record is a row of a table, by column.
type record map[string]string

// market is a year of orders and payments among accounts opened the year before, into which tests plant things.
// The name of a planted account tells its part: bad, mule, boss (a collector) or victim.
type market struct {
	*rand.Rand
	people, orders, payments []record
	accounts                 map[string]record
	stamp                    func(time.Duration) string
	options                  ringfinder.FindOptions
}

func stampFrom(start int, layout string) func(time.Duration) string {
	return func(at time.Duration) string {
		return time.Date(start, 1, 1, 0, 0, 0, 0, time.UTC).Add(at).Format(layout)
	}
}

func newMarket() *market { return marketOf(1500, stampFrom(2024, time.DateTime)) }

func marketOf(n int, stamp func(time.Duration) string) *market {
	m := &market{Rand: testkit.Random(1), accounts: map[string]record{}, stamp: stamp}
	for _, a := range names("u", n) {
		m.shop(a, 1+m.IntN(4))
		for range m.IntN(5) {
			m.pay(a, fmt.Sprint("u", m.IntN(n)), m.anyTime(), 40*math.Exp(m.NormFloat64()))
		}
	}
	return m
}

func names(prefix string, n int) (list []string) {
	for i := range n {
		list = append(list, fmt.Sprint(prefix, i))
	}
	return list
}

func (m *market) anyTime() time.Duration { return m.upTo(year) }

func (m *market) upTo(d time.Duration) time.Duration { return time.Duration(m.Int64N(int64(d))) }

func (m *market) word() string {
	letters := make([]byte, 9)
	for i := range letters {
		letters[i] = byte('a' + m.IntN(26))
	}
	return string(letters)
}

// account returns the account's row, first opening it with identifiers of its own.
func (m *market) account(id string) record {
	if m.accounts[id] == nil {
		m.accounts[id] = record{"account": id, "created": m.stamp(m.anyTime() - year), "device": m.word(), "card": m.word(), "email": m.word() + "@mail.com",
			"ip": fmt.Sprintf("%d.%d.%d.9", 11+m.IntN(80), m.IntN(256), m.IntN(256)), "phone": fmt.Sprint(2e9 + m.Int64N(7e9)),
			"address": fmt.Sprint(1+m.IntN(900), " ", m.word(), " Street"), "browser": fmt.Sprint("browser", m.IntN(20))}
		m.people = append(m.people, m.accounts[id])
	}
	return m.accounts[id]
}

func (m *market) buy(a, product string, at time.Duration) {
	m.orders = append(m.orders, record{"account": m.account(a)["account"], "product": product, "time": m.stamp(at)})
}

func (m *market) shop(a string, times int) {
	for range times {
		m.buy(a, fmt.Sprint("item", m.IntN(200)), m.anyTime())
	}
}

func (m *market) pay(from, to string, at time.Duration, amount float64) record {
	m.payments = append(m.payments, record{"account": m.account(from)["account"], "payee": m.account(to)["account"],
		"time": m.stamp(at), "amount": fmt.Sprintf("%.2f", amount), "currency": "USD"})
	return m.payments[len(m.payments)-1]
}

// relay passes a sum along a path, five hours and a fee of 1% apart.
func (m *market) relay(at time.Duration, amount float64, path ...string) {
	for i := range path[1:] {
		m.pay(path[i], path[i+1], at+time.Duration(i)*5*time.Hour, amount*(1-0.01*float64(i)))
	}
}

// openTogether opens eight accounts some minutes apart, with the i-th value in a column.
func (m *market) openTogether(column string, value func(i int) string) {
	for i, a := range names("bad", 8) {
		m.account(a)["created"], m.account(a)[column] = m.stamp(time.Duration(i)*7*time.Minute-year/2), value(i)
	}
}

func (m *market) with(plants ...func(*market)) *market {
	for _, plant := range plants {
		plant(m)
	}
	return m
}

// drop removes a column from some rows.
func drop(column string, rows ...[]record) {
	for _, row := range slices.Concat(rows...) {
		delete(row, column)
	}
}

func (m *market) sources(t *testing.T) (sources []event.Source) {
	for _, table := range []struct {
		name  string
		rows  []record
		roles event.Roles
	}{
		{"people.csv", m.people, event.Roles{Account: "account", Created: "created", Link: event.Names{"device", "card", "email", "ip", "phone", "address"}, Attribute: event.Names{"browser"}}},
		{"orders.csv", m.orders, event.Roles{Account: "account", Time: "time", Target: event.Names{"product"}}},
		{"payments.csv", m.payments, event.Roles{Account: "account", Counterparty: "payee", Time: "time", Amount: "amount", Currency: "currency"}},
	} {
		if len(table.rows) == 0 {
			continue
		}
		header := slices.Sorted(maps.Keys(table.rows[0]))
		for _, slot := range table.roles.Slots() {
			if slot.One != nil && !slices.Contains(header, *slot.One) {
				*slot.One = ""
			}
		}
		lines, cells := []string{strings.Join(header, ",")}, make([]string, len(header))
		for _, row := range table.rows {
			for i, column := range header {
				cells[i] = row[column]
			}
			lines = append(lines, strings.Join(cells, ","))
		}
		sources = append(sources, event.Source{Path: testkit.File(t, table.name, strings.Join(lines, "\n")+"\n"), Roles: table.roles})
	}
	return sources
}

func (m *market) find(t *testing.T, only ...link.Clue) *ringfinder.Findings {
	t.Helper()
	options := m.options
	options.Tables, options.Only = m.sources(t), only
	found, err := ringfinder.Find(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return found
}

func plantLockstep(m *market) {
	for wave := range 5 {
		for _, a := range names("bad", 10) {
			m.buy(a, fmt.Sprint("item", wave), midsummer+time.Duration(wave)*9*oneDay+m.upTo(20*time.Minute))
			m.shop(a, wave%2)
		}
	}
}

func plantCycle(n int) func(*market) {
	return func(m *market) { m.relay(midsummer, 5000, append(names("bad", n), "bad0")...) }
}

// plantFanIn has twelve victims pay 1,000 each to four mules, who pass it to one collector.
func plantFanIn(m *market) {
	for i, victim := range names("victim", 12) {
		m.relay(midsummer+time.Duration(i)*31*time.Hour, 1000, victim, fmt.Sprint("mule", i%4), "boss0")
	}
}

func plantFanOut(m *market) {
	for i, mule := range names("mule", 6) {
		m.relay(midsummer+time.Duration(i)*time.Hour, 2000+300*float64(i), "bad0", mule, fmt.Sprint("boss", i))
	}
}

func plantChain(m *market) {
	m.relay(midsummer, 8000, slices.Concat([]string{"victim0"}, names("mule", 5), []string{"boss0"})...)
}

// plantBulk has mules that take in for ten days and pay out two weeks later, in other sums.
func plantBulk(m *market) {
	for i, mule := range names("mule", 5) {
		for j := range 6 {
			m.pay(fmt.Sprint("bad", j%2), mule, midsummer+m.upTo(10*oneDay), 1000+float64(400*j+10*i))
		}
		for j := range 4 {
			m.pay(mule, fmt.Sprint("boss", j%2), midsummer+23*oneDay+m.upTo(3*oneDay), 2200+500*float64(j))
		}
	}
}

func plantSplit(m *market) {
	for i, a := range names("bad", 5) {
		for range 6 {
			m.pay(a, "boss0", midsummer+time.Duration(i)*20*oneDay+m.upTo(8*time.Hour), 950+49*m.Float64())
		}
	}
}

func plantBlock(m *market) {
	for _, a := range names("bad", 15) {
		for _, product := range names("fake", 10) {
			m.buy(a, product, m.anyTime())
		}
	}
}

func plantCube(m *market) {
	for _, a := range names("bad", 15) {
		for _, product := range names("item", 6) {
			m.buy(a, product, midsummer+m.upTo(10*time.Hour))
		}
	}
}

func plantClique(m *market) {
	for i, a := range names("bad", 10) {
		for _, b := range names("bad", i) {
			m.pay(a, b, m.anyTime(), 40*math.Exp(m.NormFloat64()))
		}
	}
}

func plantNear(column, format string) func(*market) {
	return func(m *market) { m.openTogether(column, func(i int) string { return fmt.Sprintf(format, 11+i) }) }
}

func plantAddresses(m *market) {
	spellings := []string{"12 North Maple Street", "12 N Maple St", "12 N. Maple St Apt 4", "12 N Maple St #9", "12 N Mapel St", "Unit 7 12 N Maple St", "12 North Maple St Apt 2", "12 N Mapple Street"}
	m.openTogether("address", func(i int) string { return spellings[i] })
}

// schemes gives each scheme's clue, its kind, and its members by name and role.
var schemes = map[string]struct {
	plant func(*market)
	clue  link.Clue
	kind  pattern.Kind
	cast  string
}{
	"lockstep":     {plantLockstep, link.Lockstep, pattern.Lockstep, "bad core:10"},
	"cycle":        {plantCycle(5), link.Cycles, pattern.Cycle, "bad core:5"},
	"long cycle":   {plantCycle(12), link.Mules, pattern.Cycle, "bad core:12"},
	"fan-in":       {plantFanIn, link.Mules, pattern.FanIn, "boss collector:1 mule mule:4 victim victim:12"},
	"fan-out":      {plantFanOut, link.Mules, pattern.FanOut, "bad core:1 boss collector:6 mule mule:6"},
	"pass-through": {plantChain, link.Mules, pattern.PassThrough, "boss collector:1 mule mule:5 victim victim:1"},
	"bulk":         {plantBulk, link.FlowScope, pattern.FanOut, "bad core:2 boss collector:2 mule mule:5"},
	"split":        {plantSplit, link.Split, pattern.Split, "bad core:5 boss collector:1"},
	"block":        {func(m *market) { plantBlock(m); drop("time", m.orders) }, link.Fraudar, pattern.DenseBlock, "bad core:15"},
	"cube":         {plantCube, link.DCube, pattern.Lockstep, "bad core:15"},
	"clique":       {plantClique, link.KCore, pattern.PaymentCore, "bad core:10"},
	"aliases":      {plantNear("email", "jo.doe+%d@gmail.com"), link.NearValues, ring.NearValues, "bad core:8"},
	"series":       {plantNear("email", "shopper%d@mail.com"), link.NearValues, ring.NearValues, "bad core:8"},
	"subnet":       {plantNear("ip", "203.0.113.%d"), link.NearValues, ring.NearValues, "bad core:8"},
	"phones":       {plantNear("phone", "41555501%d"), link.NearValues, ring.NearValues, "bad core:8"},
	"addresses":    {plantAddresses, link.NearValues, ring.NearValues, "bad core:8"},
	"weekly cycle": {func(m *market) {
		for week := range time.Duration(6) {
			m.relay(midsummer+week*7*oneDay, 5000, append(names("bad", 5), "bad0")...)
		}
	}, link.Cycles, pattern.Cycle, "bad core:5"},
	"plain fan-in": {func(m *market) {
		for _, a := range names("bad", 10) {
			m.pay(a, "boss0", midsummer+m.upTo(2*oneDay), 3000+2000*m.Float64())
		}
	}, link.Fans, pattern.FanIn, "bad core:10 boss collector:1"},
}

func castOf(r ring.Ring) string {
	counts := map[string]int{}
	for _, m := range r.Members {
		counts[strings.TrimRight(m.ID, "0123456789")+" "+m.Role]++
	}
	for _, v := range r.Victims {
		counts[strings.TrimRight(v.ID, "0123456789")+" victim"]++
	}
	return strings.Trim(fmt.Sprint(counts)[len("map"):], "[]")
}

func plantedRings(found *ringfinder.Findings) []ring.Ring {
	return slices.DeleteFunc(slices.Clone(found.Rings), func(r ring.Ring) bool {
		return !slices.ContainsFunc(r.Members, func(m ring.Member) bool { return m.ID[0] != 'u' })
	})
}

// theRing returns the one ring with planted accounts, which must come first.
func theRing(t *testing.T, found *ringfinder.Findings) ring.Ring {
	t.Helper()
	rings := plantedRings(found)
	if len(rings) != 1 {
		t.Fatalf("%d of %d rings have planted accounts, want 1. %s", len(rings), len(found.Rings), found.Thin)
	}
	if rings[0].Rank != 1 {
		t.Errorf("the ring scores %v, below %v for: %s", rings[0].Score, found.Rings[0].Score, found.Rings[0].Reason)
	}
	return rings[0]
}

func wantScheme(t *testing.T, found *ringfinder.Findings, name string) ring.Ring {
	t.Helper()
	r, s := theRing(t, found), schemes[name]
	if r.Kind != string(s.kind) || castOf(r) != s.cast {
		t.Errorf("got %s [%s], want %s [%s]: %s", r.Kind, castOf(r), s.kind, s.cast, r.Reason)
	}
	return r
}

func wantQuiet(t *testing.T, found *ringfinder.Findings) {
	t.Helper()
	for _, r := range found.Rings {
		if r.Grade != ring.Weak {
			t.Fatalf("a %s %s scores %v [%s]: %s", r.Grade, r.Kind, r.Score, castOf(r), r.Reason)
		}
	}
}

func leadOf(found *ringfinder.Findings, id string) (reason string) {
	for _, l := range found.Leads {
		if found.Evidence.Accounts.At(l.Account) == id {
			return found.LeadReason(found.Evidence, l)
		}
	}
	return ""
}

func records(text string) (list []record) {
	rows := testkit.Must(csv.NewReader(strings.NewReader(text)).ReadAll())
	for _, row := range rows[1:] {
		list = append(list, record{})
		for i, column := range rows[0] {
			list[len(list)-1][column] = row[i]
		}
	}
	return list
}

// checkCitations compares each row of evidence.csv and victims.csv with the line that it cites, and counts them by fact.
func (m *market) checkCitations(t *testing.T, files map[string]string) map[string]int {
	t.Helper()
	tables, counts := map[string][]record{"people.csv": m.people, "orders.csv": m.orders, "payments.csv": m.payments}, map[string]int{}
	number := func(cell string) float64 { x, _ := strconv.ParseFloat(cell, 64); return math.Abs(x) }
	for _, f := range slices.Concat(records(files[store.EvidenceFile]), records(files[store.VictimsFile])) {
		fact, line := cmp.Or(f["fact"], "victim"), int(number(f["line"]))
		if counts[fact]++; line < 2 {
			t.Fatalf("%v cites no line", f)
		}
		row := tables[f["file"]][line-2]
		ok := row["account"] == f["account"] && strings.HasPrefix(strings.Replace(f["first"], "T", " ", 1), cmp.Or(row["time"], row["created"]))
		switch fact {
		case "trail", "transfer", "victim":
			ok = ok && row["payee"] == cmp.Or(f["counterparty"], f["paid_to"]) && (row["amount"] == "" || row["currency"] == f["currency"]) &&
				(f["times"] != "1" || number(row["amount"]) == number(f["amount"]))
		case "shares", "in step", "same target", "attribute":
			ok = ok && strings.EqualFold(row[f["field"]], f["value"])
		case "resembles":
			ok = ok && row[strings.Fields(f["field"])[0]] != ""
		}
		if !ok {
			t.Fatalf("%v cites %v", f, row)
		}
	}
	return counts
}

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

var honestTwins = map[string]func(*market){
	"nothing": func(*market) {},
	"payroll and rent": func(m *market) {
		for month := range time.Duration(12) {
			m.pay("client", "firm", month*30*oneDay, 62000)
			for i, a := range names("u", 25) {
				m.pay("firm", a, (month*30+1)*oneDay, 2000+40*float64(i))
				m.pay(a, fmt.Sprint("landlord", i%3), (month*30+2)*oneDay+m.upTo(oneDay), 1600+35*float64(i))
			}
		}
	},
	"a single payday": func(m *market) {
		for i, a := range names("u", 25) {
			m.pay("firm", a, midsummer, 2000+40*float64(i))
		}
	},
	"a large payday": func(m *market) {
		for i, a := range names("u", 200) {
			m.pay("firm", a, midsummer, 2000+10*float64(i))
		}
	},
	"refunds": func(m *market) {
		for _, a := range names("u", 60) {
			m.relay(m.anyTime(), 300+900*m.Float64(), a, "shop", a)
		}
	},
	"loans repaid": func(m *market) {
		for i, a := range names("u", 5) {
			m.pay("lender", a, midsummer+time.Duration(i)*6*oneDay, 3000)
			m.pay(a, "lender", midsummer+time.Duration(i+1)*6*oneDay-time.Hour, 3000)
		}
	},
	"a gift collection": func(m *market) {
		for _, a := range names("u", 15) {
			m.pay(a, "organiser", midsummer+m.upTo(3*oneDay), 25)
		}
		m.pay("organiser", "u99", midsummer+3*oneDay+time.Hour, 375)
	},
	"flash sales": func(m *market) {
		for _, product := range names("sale", 3) {
			at := m.anyTime()
			for _, a := range m.Perm(1500)[:200] {
				m.buy(fmt.Sprint("u", a), product, at+m.upTo(10*time.Minute))
			}
		}
	},
	"a subscription": func(m *market) {
		for month := range time.Duration(12) {
			for i, a := range names("u", 100) {
				at := month*30*oneDay + time.Duration(i)*time.Second
				m.buy(a, "plan", at)
				m.pay(a, "service", at, 9.99)
			}
		}
	},
	"two subscriptions billed on the first": func(m *market) {
		for month := range time.Duration(12) {
			for i, a := range m.people[:300] {
				if i < 200 {
					m.buy(a["account"], "music", month*30*oneDay+time.Duration(i)*time.Second)
				}
				if i%2 == 0 {
					m.buy(a["account"], "films", month*30*oneDay+time.Duration(i)*time.Second)
				}
			}
		}
	},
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
