package server

import (
	"encoding/xml"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/review"
	"github.com/ringfinder/ringfinder/table"
)

// sizes tells the rings of a queue apart: a has 9 members, b 7 and c 6.
func (s *site) sizes(query string) (sizes []int) {
	s.t.Helper()
	for _, r := range ask[Queue](s, "GET /api/rings?"+query, "").Rings {
		sizes = append(sizes, r.Size)
	}
	return sizes
}

func TestTheQueueIsFilteredSortedAndSearched(t *testing.T) {
	s := newSite(t, signups(9))
	a := s.ringWith("a0")
	s.decide(Decision{Decision: "confirm", Ring: a.ID})
	for query, want := range map[string][]int{
		"": {9, 7, 6}, "reverse=true": {6, 7, 9}, "limit=2": {9, 7}, "offset=2": {6}, "offset=99": nil, "kind=none": nil, "kind=" + url.QueryEscape(a.Kind): {9},
		"verdict=open": {7, 6}, "verdict=confirmed,dismissed": {9}, "grade=strong,fair,weak&status=new": {9, 7, 6}, "status=grown": nil,
		"q=b3": {7}, "q=+FARM+": {9}, "q=" + a.ID: {9}, "q=4111-1111-1111-1111": {7}, "q=" + ownCard: {9}, "q=020+7946+0958": {6}, "q=%E5%BC%A0": {6}, "q=u17": nil, "q=b3&verdict=confirmed": nil,
	} {
		same(t, query, s.sizes("sort=size&"+query), want)
	}
	all := ask[Queue](s, "GET /api/rings", "")
	for i, r := range ask[Queue](s, "GET /api/rings?sort=score", "").Rings {
		same(t, "rank", []int{r.Rank, all.Rings[i].Rank}, []int{i + 1, i + 1})
	}
	same(t, "counts", all.Verdicts, map[string]int{"open": 2, "confirmed": 1})
	same(t, "paging", []Paged{all.Paged, ask[Queue](s, "GET /api/rings?limit=2", "").Paged}, []Paged{{3, nil}, {3, new(2)}})
	same(t, "an account in no ring", ask[Queue](s, "GET /api/rings?q=u17", "").Matches, []review.Node{{ID: "u17", Status: review.Unlisted}})
	for _, query := range []string{"limit=0", "limit=2001", "offset=-1", "sort=colour", "verdict=maybe", "typo=1"} {
		s.wants(422, "GET /api/rings?"+query, "")
	}
	risks := []review.Ring{{}, {AtRisk: "90 USD"}, {AtRisk: "5 EUR"}, {AtRisk: "100 USD"}}
	slices.SortFunc(risks, func(a, b review.Ring) int { return compareRings("at_risk", &a, &b) })
	same(t, "by money", risks, []review.Ring{{AtRisk: "5 EUR"}, {AtRisk: "100 USD"}, {AtRisk: "90 USD"}, {}})
}

func TestAccountsValuesAndSourceRows(t *testing.T) {
	s := newSite(t, signups(9))
	a, stranger := ask[Account](s, "GET /api/accounts/a1", ""), s.account("u5")
	if !a.InRing || a.RingVerdict != "open" || stranger.InRing || stranger.Ring != nil || !strings.Contains(stranger.Reason, "shares no identifier") {
		t.Errorf("%+v\n%+v", a, stranger)
	}
	same(t, "shared", a.Shared, []review.SharedValue{{Field: "device_id", Value: "farm", Others: 8, Some: a.Shared[0].Some[:3], Source: "signups.csv:416"}})
	holders := ask[Holders](s, "GET /api/value?field=device&id=farm&offset=7", "")
	same(t, "holders", fmt.Sprint(holders.Total, len(holders.Accounts), holders.Accounts[0].Ring), "9 2"+a.Ring.ID)
	same(t, "around an account", ask[review.Neighbourhood](s, "GET /api/neighbours?id=a1", "").Nodes[1], review.Node{ID: "farm", Field: "device_id", Holders: 9})
	around, inside := ask[review.Neighbourhood](s, "GET /api/neighbours?field=device_id&id=farm&limit=4", ""), ask[review.Neighbourhood](s, "GET /api/rings/"+a.Ring.ID+"/graph", "")
	same(t, "graphs", []int{len(around.Edges), around.More, len(inside.Nodes), len(inside.Edges)}, []int{4, 5, 10, 9})
	for _, path := range []string{"accounts/A1", "value?id=dev5", "neighbours?id=nobody", "neighbours?field=ip&id=farm", "rings/R0", "rings/" + a.Ring.ID + "/evidence/999/row"} {
		s.wants(404, "GET /api/"+path, "")
	}
	evidence := "GET /api/rings/" + a.Ring.ID + "/evidence"
	for i, fact := range ask[FactList](s, evidence, "").Facts {
		same(t, "the row's account", ask[SourceRow](s, fmt.Sprintf("%s/%d/row", evidence, i), "").Cells[0], review.Cell{Column: "user_id", Role: "account", Value: fact.Account})
	}
	os.WriteFile(testkit.Must(store.ReadManifest(s.run)).Tables[0].Path, []byte(signups(10)), 0o600)
	testkit.Contains(t, s.wants(404, evidence+"/0/row", ""), "no longer")
}

func TestSourceRowsAreFoundInEveryKindOfInput(t *testing.T) {
	s, lines := newSite(t, ""), strings.SplitAfter(signups(9), "\n")
	columns := strings.Split(strings.TrimSpace(lines[0]), ",")
	rows := testkit.Must(table.ReadColumns(t.Context(), testkit.File(t, "all.csv", signups(9)), columns...))
	sheet := table.Sheet{Name: "signups", Rows: len(rows), Raw: true}
	for c, name := range columns {
		sheet.Columns = append(sheet.Columns, table.Text(name, func(row int) string { return rows[row].Cells[c] }))
	}
	elsewhere := t.TempDir()
	for _, input := range []string{"signups.xlsx", "signups.parquet", "signups.jsonl", "signups.csv.gz", "parts"} {
		if t.Chdir(s.root); input == "parts" {
			os.Mkdir(input, 0o700)
			for i, part := range [][]string{lines[1:200], lines[200:400], lines[400:]} {
				os.WriteFile(fmt.Sprintf("parts/%d.csv", i), []byte(lines[0]+strings.Join(part, "")), 0o600)
			}
		} else {
			testkit.Must(sheet.Save(t.Context(), input))
		}
		found := testkit.Must(ringfinder.Find(t.Context(), ringfinder.FindOptions{Tables: []event.Source{{Path: input}}}))
		testkit.Must(found.Save(t.Context(), s.run, ringfinder.SaveOptions{}))
		os.Remove("parts/0.csv") // the oldest day is dropped
		t.Chdir(elsewhere)       // the server need not start where the search did
		s.look()
		evidence := "GET /api/rings/" + s.ringWith("a0").ID + "/evidence"
		same(t, input, ask[SourceRow](s, evidence+"/1/row", "").Cells[0].Value, ask[FactList](s, evidence, "").Facts[1].Account)
	}
}

func TestPartnersAreNeighbours(t *testing.T) {
	s := newSite(t, "")
	up := s.upload("signups.csv", signups(9), "transfers.csv", "payer,payee,amount\na0,a1,5\nu1,a0,7\na0,u2,9\nu3,u4,1\n")
	same(t, "the job", s.finish("find", `{"upload":"`+up.ID+`"}`).Error, "")
	same(t, "partners", s.account("a0").Partners, []string{"a1", "u1", "u2"})
	around := ask[review.Neighbourhood](s, "GET /api/neighbours?id=a0&limit=2", "")
	same(t, "edges and more", []int{len(around.Edges), around.More}, []int{2, 2})
}

func TestASignUpIsCheckedHoweverItIsSpelled(t *testing.T) {
	s := newSite(t, signups(9))
	for given, size := range map[string]int{
		"device=farm": 9, "Device_ID= farm ": 9, "device=FARM": 0, "device=dev5": 0, "device=": 0, "phone=farm": 0, "phone=": 0,
		"card=" + ringCard: 7, "card_number=4111-1111-1111-1111": 7, "card=" + ownCard: 9, "card=4111110000091111": 0,
		"phone=+44 (0)20 7946 0958": 6, "phone=020 7946 0958": 6, "mobile=00442079460958": 6, "phone=+44 21 7946 0958": 0, "email= Boss@Example.COM": 6, "email=boss@example.org": 0,
	} {
		field, value, _ := strings.Cut(given, "=")
		if c := s.checks(field, value); c.Match != (size > 0) || len(c.Hits) != min(1, size) || size > 0 && (c.Hits[0].Ring.Size != size || c.Hits[0].Exact == strings.HasPrefix(field, "card")) {
			t.Errorf("%s: %+v", given, c)
		}
	}
	c := ask[Check](s, "POST /api/check", `{"identifiers":{"device":"farm","email":"boss@example.com","shoe":"9"}}`)
	same(t, "several", fmt.Sprint(len(c.Hits), c.Unknown), "2 [shoe]")
	s.wants(422, "POST /api/check", `{"identifiers":{"shoe":"9"}}`)
	s.wants(422, "POST /api/check", `{"identifiers":{}}`)
}

func TestOddIdsStayText(t *testing.T) {
	s := newSite(t, signups(9))
	own := s.ringWith(oddIDs[0]).ID
	for _, id := range oddIDs {
		if same(t, "by query", s.account(id).Account, id); id != ".." {
			same(t, "by path", ask[Account](s, "GET /api/accounts/"+url.PathEscape(id), "").Account, id)
		}
	}
	for _, format := range []string{"csv", "jsonl", "parquet", "xlsx", "graphml", "gexf"} {
		w := s.send("GET /api/export?ring="+own+"&format="+format, "")
		same(t, format, w.Header().Get("Content-Type")+w.Header().Get("Content-Disposition"), `application/octet-streamattachment; filename="rings.`+format+`"`)
		path, want := testkit.File(t, "rings."+format, w.Body.String()), oddIDs
		var got []string
		switch format {
		case "graphml", "gexf":
			got = nodeIDs(t, w.Body)[:len(oddIDs)]
		case "xlsx":
			book := testkit.Must(excelize.OpenFile(path))
			for i := range oddIDs {
				got = append(got, testkit.Must(book.GetCellValue("members", fmt.Sprint("C", i+2)))+testkit.Must(book.GetCellFormula("members", fmt.Sprint("C", i+2))))
			}
			book.Close()
		default:
			for _, row := range testkit.Must(table.ReadColumns(t.Context(), path, "account")) {
				got = append(got, row.Cells[0])
			}
		}
		if format == "csv" {
			want = []string{oddIDs[0], "'=1+1", oddIDs[2], "..", "张三", "'@x y"}
		}
		same(t, format, got, want)
	}
	for _, name := range review.TableNames() {
		s.wants(200, "GET /api/export?format=parquet&table="+name, "")
	}
}

func nodeIDs(t *testing.T, file io.Reader) (found []string) {
	for decoder := xml.NewDecoder(file); ; {
		token, err := decoder.Token()
		if err == io.EOF {
			return found
		} else if element, is := testkit.Must(token, err).(xml.StartElement); is && element.Name.Local == "node" {
			found = append(found, element.Attr[0].Value)
		} else if is && element.Name.Local == "script" {
			t.Error("an id became an element")
		}
	}
}

func TestMetricsCountByRoute(t *testing.T) {
	s := newSite(t, signups(9))
	s.wants(200, "GET /api/accounts/a1", "")
	s.wants(401, "GET /api/accounts/a1", "", "Authorization", "")
	s.decide(Decision{Decision: "confirm", Account: "a1"})
	testkit.Contains(t, s.wants(200, "GET /metrics", ""), `_count{code="200",route="GET /api/accounts/{account}"} 1`, `_count{code="401",route="none"} 1`,
		"ringfinder_rings 3\n", "ringfinder_verdicts 1\n", "ringfinder_runs 1\n", "ringfinder_jobs_running 0\n")
}

func TestNewRunsArePickedUp(t *testing.T) {
	s := newSite(t, "")
	s.wants(404, "GET /api/rings", "")
	search(t, signups(9), "", s.run)
	soon(t, "the run is served", func() bool { return s.send("GET /api/rings", "").Code == 200 })
	search(t, signups(10), s.run, s.run)
	s.look()
	same(t, "a run in the same folder", s.sizes("status=grown"), []int{10})
	os.WriteFile(filepath.Join(s.run, store.IndexFile), nil, 0o600)
	s.look()
	same(t, "what was read outlives damage", s.sizes("status=grown"), []int{10})

	whole, copied := t.TempDir(), filepath.Join(s.root, "copied")
	search(t, signups(11), "", whole)
	os.Mkdir(copied, 0o700)
	for _, name := range store.Files { // the manifest comes first
		os.WriteFile(filepath.Join(copied, name), []byte(contentOf(whole, name)), 0o600)
		s.look()
		s.wants(200, "GET /api/rings", "")
	}
	same(t, "a run that was copied in", s.sizes("q=farm"), []int{11})
	for i := range mostLoaded {
		search(t, signups(12+i), "", filepath.Join(s.root, fmt.Sprint("day", i)))
		s.look()
	}
	same(t, "the newest", s.sizes("q=farm"), []int{11 + mostLoaded})
	same(t, "one that had left memory", s.sizes("q=farm&run=copied"), []int{11})
	os.RemoveAll(copied)
	s.look()
	s.wants(404, "GET /api/rings?run=copied", "")
}

func TestTheEarliestRunsAreServed(t *testing.T) {
	s := newSite(t, "", func(o *Options) { o.Runs = []string{filepath.Join(testkit.Root(), "review", "testdata", "run-v1")} })
	first := ask[RingDetail](s, "GET /api/rings/"+ask[Queue](s, "GET /api/rings", "").Rings[0].ID, "")
	shared := s.account(first.Members[0].Account).Shared[0]
	same(t, "a value", s.checks(shared.Field, shared.Value).Match, true)
	testkit.Contains(t, s.wants(404, "GET /api/overview", ""), "repeat it")
}
