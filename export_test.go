package ringfinder_test

import (
	"bytes"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/review"
)

func savedRun(t *testing.T, tables ...event.Source) (*ringfinder.Findings, string) {
	found, dir := testkit.Must(ringfinder.Find(t.Context(), ringfinder.FindOptions{Tables: tables})), t.TempDir()
	testkit.Must(found.Save(t.Context(), dir, ringfinder.SaveOptions{}))
	return found, dir
}

func TestARunsGraphHoldsItsEvidence(t *testing.T) {
	found, dir := savedRun(t, testkit.Must(event.LoadConfig(filepath.Join("examples", "shop", "ringfinder.yaml"))).Tables...)
	g := testkit.Must(review.Graph(t.Context(), dir, review.ExportOptions{}))
	amounts := map[string]string{}
	for row := range g.Edges.Rows {
		cell := func(c int) string { return string(g.Edges.Columns[c].Append(nil, row)) }
		amounts[cell(0)+" "+cell(2)+" "+cell(1)] = cell(4)
	}
	checked := 0
	for _, r := range found.Rings {
		for _, p := range r.Payments {
			edge := r.Members[p.From].ID + " PAYS " + r.Members[p.To].ID
			if checked++; !math.IsNaN(p.Amount) && amounts[edge] != fmt.Sprint(p.Amount) {
				t.Errorf("%s has the amount %q, want %v", edge, amounts[edge], p.Amount)
			}
		}
		for _, v := range r.Values {
			for _, use := range v.Uses {
				edge := r.Members[use.Member].ID + map[bool]string{true: " USES ", false: " RESEMBLES "}[v.Near == ""] + v.Field + ": " + v.Text
				if _, ok := amounts[edge]; !ok {
					t.Errorf("there is no edge %s", edge)
				}
			}
		}
	}
	if checked == 0 {
		t.Error("the example has no payments to check")
	}
}

// sharedSignups is eight accounts that sign up on one value within minutes, among others that share nothing.
func sharedSignups(t *testing.T, account, value func(i int) string) event.Source {
	text := "account,identity,signup_time\n"
	for i := range 400 {
		shared, seconds := i, i*50_000
		if i < 8 {
			shared, seconds = 0, 9_000_000+i*60
		}
		text += fmt.Sprintf("%s,%s,%d\n", account(i), value(shared), 1_700_000_000+seconds)
	}
	return event.Source{Path: testkit.File(t, "signups.csv", text), Roles: event.Roles{Account: "account", Link: event.Names{"identity"}, Created: "signup_time"}}
}

func TestExportsForPeopleMaskCards(t *testing.T) {
	source := sharedSignups(t, func(i int) string { return fmt.Sprintf("411111111111%04d", i) }, func(i int) string { return fmt.Sprintf("device%05dx", i) })
	source.Path = testkit.File(t, "cards.csv", strings.Replace(string(testkit.Must(os.ReadFile(source.Path))), "account", "card_number", 1))
	source.Account = "card_number"
	_, dir := savedRun(t, source)
	written := func(options review.ExportOptions) string {
		var b bytes.Buffer
		for _, sheet := range testkit.Must(review.Tables(t.Context(), dir, options, review.TableNames()...)) {
			testkit.Must(sheet.Write(t.Context(), &b, "jsonl"))
		}
		return b.String()
	}
	testkit.Contains(t, written(review.ExportOptions{}), "4111111111110003")
	var graph bytes.Buffer
	testkit.Must(review.Graph(t.Context(), dir, review.ExportOptions{})).Write(t.Context(), &graph, "gexf")
	for _, text := range []string{written(review.ExportOptions{ForPeople: true}), graph.String()} {
		if testkit.Contains(t, text, "411111******0003"); strings.Contains(text, "411111111111") {
			t.Errorf("a card is in: %.3000s", text)
		}
	}
	if accounts := strings.Count(graph.String(), `value="Account"`); accounts != 8 {
		t.Errorf("eight cards are %d nodes", accounts)
	}
}

func TestRoundedIDsLinkNobody(t *testing.T) {
	account := func(i int) string { return fmt.Sprint("u", i) }
	for form, rings := range map[string]int{"1101011990%05d123": 1, "1101011990%05d000": 0, "1.1%05dE+17": 0} {
		found, _ := savedRun(t, sharedSignups(t, account, func(i int) string { return fmt.Sprintf(form, 7*i+1) }))
		if told := strings.Contains(fmt.Sprint(found.Warnings), "a spreadsheet has rounded"); len(found.Rings) != rings || told != (rings == 0) {
			t.Errorf("%s: %d rings, with %q", form, len(found.Rings), found.Warnings)
		}
	}
}
