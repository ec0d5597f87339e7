package ringfinder_test

import (
	"cmp"
	"encoding/csv"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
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
			ok = ok && row["payee"] == cmp.Or(f["counterparty"], f["member"]) && (row["amount"] == "" || row["currency"] == f["currency"]) &&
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
