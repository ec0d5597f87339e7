package ringfinder_test

import (
	"context"
	"encoding/csv"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/ring"
)

// town is a table of 3,000 sign-ups over a year, some of them families, into which tests plant groups.
type town struct{ strings.Builder }

type signup struct {
	opened                           time.Duration
	device, ip, card, phone, address string
}

const year = 365 * 24 * time.Hour

func newTown() *town {
	w := &town{}
	w.WriteString("user_id,signup_time,device_id,ip,card_number,phone,address\n")
	w.plant("u", 2700, func(int, *signup) {})
	w.plant("family", 300, func(i int, s *signup) {
		if s.ip, s.address = fmt.Sprint("7.7.7.", i/3), fmt.Sprint(i/3, " Home Road"); i < 90 {
			s.card = fmt.Sprint("familycard", i/3)
		}
	})
	return w
}

// plant adds accounts with identifiers of their own and unrelated ages, as changed by edit.
func (w *town) plant(name string, n int, edit func(i int, s *signup)) *town {
	r := testkit.Random(w.Len())
	for i := range n {
		own := fmt.Sprint(name, i)
		s := signup{time.Duration(r.Int64N(int64(year))), "d" + own, fmt.Sprintf("2001:db8::%x:%x", w.Len()>>12, w.Len()&4095), "c" + own, "p" + own, own + " Street"}
		edit(i, &s)
		fmt.Fprintf(w, "%s,%s,%s,%s,%s,%s,%s\n", own, time.Unix(1.7e9, 0).Add(s.opened).UTC().Format(time.DateTime), s.device, s.ip, s.card, s.phone, s.address)
	}
	return w
}

func (w *town) find(t *testing.T, options ringfinder.FindOptions) *ringfinder.Findings {
	options.Tables = append(options.Tables, event.Source{Path: testkit.File(t, "signups.csv", w.String())})
	return testkit.Must(ringfinder.Find(t.Context(), options))
}

func atOneSitting(i int) time.Duration { return year/2 + time.Duration(i)*time.Minute }

func farm(i int, s *signup) { s.opened, s.device = atOneSitting(i), fmt.Sprint("farm", i%2) }

func (w *town) withLookalikes() *town {
	w.plant("nat", 400, func(_ int, s *signup) { s.ip = "9.9.9.9" })
	w.plant("locker", 60, func(_ int, s *signup) { s.address = "1 Locker Lane" })
	w.plant("kiosk", 80, func(_ int, s *signup) { s.device, s.ip = "kiosk", "8.8.4.4" })
	w.plant("blank", 50, func(_ int, s *signup) { s.device, s.phone = "unknown", "000-000-0000" })
	w.plant("recycled", 40, func(i int, s *signup) { s.phone = fmt.Sprint("recycled", i/2) })
	return w.plant("office", 20, func(i int, s *signup) {
		s.opened, s.ip, s.address, s.card = year/3+time.Duration(i)*9*time.Hour, "5.5.5.5", "1 Works Way", "company"
	})
}

func TestPlantedRingsComeFirst(t *testing.T) {
	for name, c := range map[string]struct {
		kind, reason string
		edit         func(i int, s *signup)
	}{
		"device farm": {ring.DeviceFarm, "12 accounts opened within 11 minutes share 1 device.", func(i int, s *signup) { s.opened, s.device = atOneSitting(i), "farm" }},
		"old accounts on a card": {ring.CardSharing, "share 1 card.", func(i int, s *signup) {
			s.card = []string{"4111111111111111", "4111 1111 1111 1111"}[i%2]
		}},
		"burst": {ring.SignupBurst, "share 1 IP.", func(i int, s *signup) { s.opened, s.ip = atOneSitting(i), "6.6.6.6" }},
		"chain": {ring.Chain, "5 cards", func(i int, s *signup) { s.device, s.card = fmt.Sprint("x", i/2), fmt.Sprint("y", (i+1)/2) }},
		"sharing everything": {ring.CardSharing, "1 address", func(i int, s *signup) {
			*s = signup{atOneSitting(i), "farm", "6.6.6.6", "stolen1", "5550100", "1 Drop Close"}
		}},
	} {
		for _, methodName := range []string{ringfinder.TreeCut, "components"} {
			top := newTown().withLookalikes().plant("bad", 12, c.edit).find(t, ringfinder.FindOptions{Method: testkit.Must(ringfinder.NewMethodForFind(methodName))}).Rings[0]
			if len(top.Members) < 11 || slices.ContainsFunc(top.Members, func(m ring.Member) bool { return !strings.HasPrefix(m.ID, "bad") }) ||
				top.Kind != c.kind || !strings.Contains(top.Reason, c.reason) {
				t.Errorf("%s by %s: the first ring is a %s with %s: %s", name, methodName, top.Kind, top.Members[0].ID, top.Reason)
			}
		}
	}
}

func TestLookalikesAloneMakeNoStrongRing(t *testing.T) {
	for _, r := range newTown().withLookalikes().find(t, ringfinder.FindOptions{}).Rings {
		if r.Score > 5 {
			t.Errorf("%s scores %v: %s", r.Members[0].ID, r.Score, r.Reason)
		}
	}
}

func TestKnownAccountsLiftTheirRingAndHideNoOther(t *testing.T) {
	w := newTown().plant("big", 12, func(i int, s *signup) { s.device = "big" }).plant("small", 6, func(i int, s *signup) { s.device = "small" })
	w.plant("pair", 2, func(i int, s *signup) { s.ip, s.address = "7.7.8.1", "9 Home Close" })
	before, after := w.find(t, ringfinder.FindOptions{}), w.find(t, ringfinder.FindOptions{Known: []string{"small1", "pair0", "gone7"}})
	if before.Rings[0].ID != after.Rings[1].ID || before.Rings[0].Score != after.Rings[1].Score || after.Rings[0].Known != 1 {
		t.Errorf("before %+v, after %+v", before.Rings[0].Reason, after.Rings[0].Reason)
	}
	if lead := after.Leads[0]; after.Evidence.Accounts.At(lead.Account) != "pair1" || !lead.NearKnown {
		t.Errorf("the first lead is %s", after.Evidence.Accounts.At(lead.Account))
	}
	testkit.Contains(t, strings.Join(after.Warnings, " "), "gone7")
}

func TestMoneyCountsOnceAndKeepsCurrenciesApart(t *testing.T) {
	everyday := ""
	for i := range 1000 {
		everyday += fmt.Sprintf("u%d,u%d,1,USD\n", i, i+1000)
	}
	pay := testkit.File(t, "pay.csv", "payer,payee,amount,currency\nbad0,bad1,0.1,usd\nbad0,bad1,0.2,USD\nbad1,u1,5,USD\nu2,bad2,7,USD\nbad3,,11,USD\nbad3,,100,EUR\nu1,u2,999,USD\n"+everyday)
	r := newTown().plant("bad", 6, func(i int, s *signup) { s.opened, s.device = atOneSitting(i), "farm" }).find(t, ringfinder.FindOptions{Tables: []event.Source{{Path: pay}}}).Rings[0]
	var sums []string
	for _, m := range r.Money {
		sums = append(sums, fmt.Sprint("{", m.Currency, " ", m.Spent, m.Out, m.Inside, m.In, m.AtRisk, "}"))
	}
	if got, want := fmt.Sprint(sums, r.Money[0].Paid(), r.Payments[0].Amount, r.Payments[0].Source), "[{USD 11 5 0.3 7 16} {EUR 100 0 0 0 100}] 16.3 0.3 {pay.csv 2}"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func readRun(t *testing.T, dir string) map[string]string {
	files := map[string]string{}
	for _, entry := range testkit.Must(os.ReadDir(dir)) {
		files[entry.Name()] = string(testkit.Must(os.ReadFile(filepath.Join(dir, entry.Name()))))
	}
	return files
}

func save(t *testing.T, found *ringfinder.Findings) map[string]string {
	dir := t.TempDir()
	testkit.Must(found.Save(t.Context(), dir, ringfinder.SaveOptions{}))
	return readRun(t, dir)
}

func TestNoFileHoldsAFullCardNumber(t *testing.T) {
	w := newTown().plant("bad", 8, func(i int, s *signup) {
		s.card, s.address = "VISA 4111-1111-1111-1111", "5555555555554444 1 Oak St"
		farm(i, s)
	})
	files := save(t, w.find(t, ringfinder.FindOptions{Known: []string{"4012888888881881"}}))
	for name, text := range files {
		if found := regexp.MustCompile(`4111.?1111.?1111|555555555555|401288888888`).FindString(text); found != "" {
			t.Errorf("%s holds %s", name, found)
		}
	}
	testkit.Contains(t, files[store.EvidenceFile], "411111******1111")
}

// generated writes 6,000 accounts, with the rows shuffled unless the seed is 0.
func generated(t *testing.T, shuffle int, extension string) (sources []event.Source) {
	dir := t.TempDir()
	for _, file := range testkit.Must(generate.Rings{Accounts: 6000, FraudShare: 0.05, Seed: 2}.Tables(t.Context())) {
		path := filepath.Join(dir, strings.TrimSuffix(file.Name, ".csv")+extension)
		if testkit.Must(file.Save(t.Context(), path)); shuffle > 0 {
			os.WriteFile(path, []byte(testkit.ShuffleRows(string(testkit.Must(os.ReadFile(path))), shuffle)), 0o666)
		}
		if !file.Truth {
			sources = append(sources, event.Source{Path: path})
		}
	}
	return sources
}

func TestRowOrderThreadsAndFormatChangeNothing(t *testing.T) {
	t.Parallel()
	plain, shuffled, parquet := generated(t, 0, ".csv"), generated(t, 1, ".csv"), generated(t, 0, ".parquet")
	slices.Reverse(parquet)
	sourceRows := regexp.MustCompile(`(?m)\w+\.(csv|parquet),\d+$`)
	for _, options := range []ringfinder.FindOptions{{}, {Known: []string{"u0000001", "u0000777"}, Method: testkit.Must(ringfinder.NewMethodForFind("leiden"))}} {
		run := func(threads int, tables []event.Source) map[string]string {
			options.Tables = tables
			return save(t, testkit.Must(ringfinder.Find(testkit.Threads(t, threads), options)))
		}
		want := run(1, plain)
		for name, text := range run(8, plain) {
			if text != want[name] {
				t.Errorf("%s differs on 8 threads", name)
			}
		}
		for _, got := range []map[string]string{run(2, shuffled), run(2, parquet)} {
			for _, name := range []string{store.RingsFile, store.MembersFile, store.LeadsFile, store.EvidenceFile, store.IndexFile} {
				if sourceRows.ReplaceAllString(got[name], "") != sourceRows.ReplaceAllString(want[name], "") || len(want[name]) < 1000 {
					t.Errorf("%s depends on the order or the format of the rows", name)
				}
			}
		}
	}
}

func TestEveryFactIsOnTheLineItCites(t *testing.T) {
	t.Parallel()
	sources, lines := generated(t, 3, ".csv"), map[string][]string{}
	for _, s := range sources {
		lines[filepath.Base(s.Path)] = strings.Split(string(testkit.Must(os.ReadFile(s.Path))), "\n")
	}
	evidence := save(t, testkit.Must(ringfinder.Find(t.Context(), ringfinder.FindOptions{Tables: sources})))[store.EvidenceFile]
	facts, kinds := testkit.Must(csv.NewReader(strings.NewReader(evidence)).ReadAll()), map[string]bool{}
	for _, fact := range facts[1:] {
		cell := func(name string) string { return fact[slices.Index(facts[0], name)] }
		line := lines[cell("file")][testkit.Must(strconv.Atoi(cell("line")))-1]
		testkit.Contains(t, line, cell("account"), cell("counterparty"), strings.NewReplacer("T", " ", "Z", "").Replace(cell("first")))
		if kinds[cell("fact")] = true; cell("field") != "address" && cell("field") != "phone" && cell("fact") != "resembles" && cell("fact") != "signal" {
			testkit.Contains(t, line, cell("value"))
		}
	}
	if len(kinds) != 8 {
		t.Errorf("only these facts were checked: %v", kinds)
	}
}

func TestACancelledRunLeavesTheEarlierOneWhole(t *testing.T) {
	t.Parallel()
	dir, w := t.TempDir(), newTown().plant("bad", 12, farm)
	testkit.Must(newTown().find(t, ringfinder.FindOptions{}).Save(t.Context(), dir, ringfinder.SaveOptions{}))
	earlier, options := fmt.Sprint(readRun(t, dir)), ringfinder.FindOptions{Tables: []event.Source{{Path: testkit.File(t, "t.csv", w.String())}}, Known: []string{"bad1"}}
	for n := int64(0); ; n += 1 + n/16 {
		ctx := testkit.CancelledAfter(t, n)
		found, err := ringfinder.Find(ctx, options)
		if err == nil {
			if _, err = found.Save(ctx, dir, ringfinder.SaveOptions{}); err == nil {
				break
			}
		}
		if !errors.Is(err, context.Canceled) || fmt.Sprint(readRun(t, dir)) != earlier {
			t.Fatalf("cancelled at check %d: %v", n, err)
		}
	}
	testkit.Contains(t, readRun(t, dir)[store.MembersFile], "bad11")
}
