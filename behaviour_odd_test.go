package ringfinder_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

var oddSchemes = []string{"lockstep", "cycle", "fan-in", "fan-out", "pass-through", "split"}

func TestARingIsFoundWithLittleBackground(t *testing.T) {
	for _, n := range []int{0, 30} {
		for _, name := range oddSchemes {
			t.Run(fmt.Sprint(name, " among ", n), func(t *testing.T) {
				// Where nearly everyone is in step, being so is no surprise; the run must say that.
				if found := marketOf(n, stampFrom(2024, time.DateTime)).with(schemes[name].plant).find(t); name == "lockstep" && len(found.Rings) == 0 {
					testkit.Contains(t, found.Thin, "give the whole population")
				} else {
					wantScheme(t, found, name)
				}
			})
		}
	}
}

func editPayments(edit func(i int, row record)) func(*market) {
	return func(m *market) {
		for i, row := range m.payments {
			edit(i, row)
		}
	}
}

// blankSome empties a column in every tenth row of the ordinary accounts.
func blankSome(column string) func(*market) {
	return func(m *market) {
		for i, row := range slices.Concat(m.people, m.orders, m.payments) {
			if i%10 == 5 && row["account"][0] == 'u' && row[column] != "" {
				row[column] = ""
			}
		}
	}
}

func TestOddInputsKeepTheirRingsAndMakeNoOthers(t *testing.T) {
	usual, unchanged := stampFrom(2024, time.DateTime), func(*market) {}
	for oddity, c := range map[string]struct {
		stamp func(time.Duration) string
		edit  func(*market)
	}{
		"dates":              {stampFrom(2024, time.DateOnly), unchanged},
		"steps":              {func(at time.Duration) string { return fmt.Sprint(int((at + year) / oneDay)) }, unchanged},
		"before 1970":        {stampFrom(1965, time.DateTime), unchanged},
		"some times blank":   {usual, blankSome("time")},
		"some amounts blank": {usual, blankSome("amount")},
		"no openings":        {usual, func(m *market) { drop("created", m.people) }},
		"debits negative":    {usual, editPayments(func(_ int, row record) { row["amount"] = "-" + row["amount"] })},
		"huge amounts":       {usual, editPayments(func(_ int, row record) { row["amount"] += "e200" })},
		"every row twice":    {usual, func(m *market) { m.orders, m.payments = slices.Repeat(m.orders, 2), slices.Repeat(m.payments, 2) }},
		"some rows twice":    {usual, func(m *market) { m.payments = append(m.payments, m.payments[:60]...) }},
		"self-payments": {usual, func(m *market) {
			for _, row := range m.people {
				m.pay(row["account"], row["account"], midsummer+time.Hour, 1000)
			}
		}},
		"a rare currency": {usual, editPayments(func(_ int, row record) {
			if row["account"][0] != 'u' {
				row["currency"] = "EUR"
			}
		})},
	} {
		for _, name := range []string{"lockstep", "cycle", "fan-in"} {
			t.Run(oddity+"/"+name, func(t *testing.T) {
				t.Parallel()
				m := marketOf(500, c.stamp).with(schemes[name].plant, c.edit)
				found := m.find(t)
				wantScheme(t, found, name)
				files := save(t, found)
				m.checkCitations(t, files)
				if bad := regexp.MustCompile(`.{0,40}(NaN|\bInf\b|%!)`).FindString(files[store.RingsFile] + files[store.MembersFile]); bad != "" {
					t.Error(bad)
				}
				found.Rings = found.Rings[1:]
				wantQuiet(t, found)
			})
		}
	}
}

func TestCardNumbersAsAccountsAndTargetsAreMasked(t *testing.T) {
	t.Run("every account", func(t *testing.T) { masksCards(t, "") })
	t.Run("only the rings' accounts", func(t *testing.T) { masksCards(t, "u") })
}

// masksCards makes a card number of every id that does not start with a letter in spared.
func masksCards(t *testing.T, spared string) {
	m, cards := marketOf(300, stampFrom(2024, time.DateTime)).with(plantLockstep, plantFanIn), map[string]string{}
	for _, row := range slices.Concat(m.people, m.orders, m.payments) {
		for _, column := range []string{"account", "payee", "product"} {
			if id := row[column]; id != "" && cards[id] == "" && !strings.Contains(spared, id[:1]) {
				cards[id] = withCheckDigit(fmt.Sprint(411111e9 + m.Int64N(1e9)))
			}
			if cards[row[column]] != "" {
				row[column] = cards[row[column]]
			}
		}
	}
	files := save(t, m.find(t))
	for _, name := range []string{store.MembersFile, store.VictimsFile, store.LeadsFile} {
		rows := records(files[name])
		drop("account", rows) // the keys that other programs join on
		drop("linked_to", rows)
		files[name] = fmt.Sprint(rows)
	}
	delete(files, store.IndexFile)
	delete(files, store.HistoryFile) // the next run joins on its members
	for name, text := range files {
		if found := regexp.MustCompile(`.{0,30}411111\d{10}`).FindString(text); found != "" {
			t.Errorf("%s holds %s", name, found)
		}
	}
	for _, masked := range []string{"in step,411111*", "product,411111*", "trail,411111*", "member:411111*"} {
		if !strings.Contains(files[store.EvidenceFile]+files[store.VictimsFile], masked) {
			t.Errorf("no row has %q", masked)
		}
	}
}

func withCheckDigit(digits string) string {
	sum := 0
	for i := range digits {
		d := int(digits[len(digits)-1-i]-'0') * (2 - i%2)
		sum += d/10 + d%10
	}
	return fmt.Sprint(digits, (10-sum%10)%10)
}

// A missing time is the largest there is, so its distance from a negative one overflows.
func TestBlankTimesAmongTimesBefore1970(t *testing.T) {
	wantScheme(t, marketOf(500, stampFrom(1965, time.DateTime)).with(plantLockstep, blankSome("time")).find(t), "lockstep")
}
