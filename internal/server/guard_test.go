package server

import (
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

// documented lists the operations of the OpenAPI document, as in "GET /api/runs".
func documented(s *site) (lines []string) {
	for path, methods := range ask[struct{ Paths map[string]map[string]any }](s, "GET /openapi.json", "").Paths {
		for method := range methods {
			lines = append(lines, strings.ToUpper(method)+" "+path)
		}
	}
	slices.Sort(lines)
	return lines
}

func TestOpenAPIListsEveryRoute(t *testing.T) {
	s := newSite(t, "")
	var first sync.WaitGroup
	for range 2 {
		first.Go(func() { s.wants(200, "GET /openapi.json", "") })
	}
	first.Wait()
	same(t, "operations", strings.Join(documented(s), ", "), "DELETE /api/jobs/{job}, GET /api/account, GET /api/accounts/{account}, GET /api/alerts, GET /api/export, "+
		"GET /api/jobs, GET /api/jobs/{job}, GET /api/jobs/{job}/result, GET /api/leads, GET /api/neighbours, GET /api/overview, GET /api/rings, GET /api/rings/{ring}, "+
		"GET /api/rings/{ring}/evidence, GET /api/rings/{ring}/evidence/{fact}/row, GET /api/rings/{ring}/graph, GET /api/rings/{ring}/members, GET /api/rings/{ring}/page, "+
		"GET /api/runs, GET /api/value, GET /api/verdicts, GET /healthz, GET /metrics, POST /api/check, POST /api/jobs/detect, POST /api/jobs/find, POST /api/uploads, "+
		"POST /api/uploads/{upload}/roles, POST /api/verdicts, POST /api/verdicts/{id}/undo")
	for _, line := range documented(s) { // with no run, each still answers for itself
		if w := s.send(strings.NewReplacer("{", "", "}", "").Replace(line), "{}"); w.Code >= 500 || !strings.Contains(s.said.String(), `"route":"`+line+`"`) {
			t.Errorf("%s: %d %s", line, w.Code, w.Body)
		}
	}
}

func TestAllDataNeedsTheToken(t *testing.T) {
	s := newSite(t, "")
	for _, line := range append(documented(s), "GET /openapi.json", "GET /api/runs?token="+testToken, "GET /healthz/../api/runs", "GET /elsewhere") {
		for _, given := range []string{"", "Bearer", "Bearer wrong", "Bearer " + testToken + "x", "Basic " + testToken, testToken} {
			if line != "GET /healthz" {
				s.wants(401, line, "{}", "Authorization", given)
			}
		}
	}
	for _, path := range public {
		s.wants(200, "GET "+path, "", "Authorization", "")
	}
	if strings.Contains(s.said.String(), testToken) {
		t.Error("the token was let out")
	}
	_, err := New(t.Context(), Options{})
	testkit.Fails(t, err, "token")
}

func TestHostAndOriginAreChecked(t *testing.T) {
	s := newSite(t, "", func(o *Options) { o.Hosts = []string{"fraud.example"} })
	for host, status := range map[string]int{"localhost": 200, "127.0.0.1:1": 200, "[::1]:1": 200, "Fraud.Example:443": 200,
		"other.example": 403, "localhost.other.example": 403, "127.0.0.1.other.example": 403, "192.0.2.1": 403} {
		s.wants(status, "GET /api/runs", "", "Host", host)
		s.wants(status, "GET /", "", "Host", host)
	}
	for origin, status := range map[string]int{"http://localhost:8790": 200, "https://localhost:8790": 200, "http://localhost:1": 403, "https://other.example": 403, "null": 403, "": 403} {
		s.wants(status, "GET /api/runs", "", "Origin", origin)
	}
	for _, line := range []string{"GET /", "GET /api/runs", "GET /elsewhere", "OPTIONS /api/verdicts"} {
		header := s.send(line, "").Header()
		policy := header.Get("Content-Security-Policy")
		testkit.Contains(t, policy, "default-src 'none'", "script-src 'self';", "frame-ancestors 'none'")
		if strings.Contains(policy, "unsafe") || header.Get("X-Content-Type-Options") != "nosniff" || header.Get("Cache-Control") != "no-store" || header.Get("Access-Control-Allow-Origin") != "" {
			t.Errorf("%s: %v", line, header)
		}
	}
	newSite(t, "", func(o *Options) { o.AnyIP = true }).wants(200, "GET /api/runs", "", "Host", "192.0.2.1")
}

func TestARequestCannotNameAFile(t *testing.T) {
	s, elsewhere := newSite(t, signups(9)), t.TempDir()
	secret := testkit.File(t, "secret.csv", "user_id,device_id\nconfidential,d\n")
	search(t, signups(9), "", elsewhere)
	up := s.upload("signups.csv", signups(9))
	from := filepath.Join(s.Workspace, "uploads", up.ID)
	for _, name := range []string{secret, testkit.Must(filepath.Rel(from, secret)), filepath.Dir(secret), "sqlite:" + secret, elsewhere, testkit.Must(filepath.Rel(s.root, elsewhere)),
		"*.csv", "-", ".", "signups.csv#x", "../" + up.ID + "/signups.csv"} {
		fill := strings.NewReplacer("UP", asJSON(up.ID), "NAME", asJSON(name)).Replace
		s.wants(404, "GET /api/rings?run="+url.QueryEscape(name), "")
		s.wants(404, "GET /api/export?ring="+url.QueryEscape(name), "")
		s.wants(422, "GET /api/export?table="+url.QueryEscape(name), "")
		s.wants(422, "POST /api/uploads/"+up.ID+"/roles", fill(`{"tables":[{"name":NAME}]}`))
		s.wants(404, "POST /api/jobs/find", fill(`{"upload":NAME}`))
		s.wants(404, "POST /api/jobs/find", fill(`{"upload":UP,"previous":NAME}`))
		for _, more := range []string{`"tables":[{"name":NAME}]`, `"tables":[{"name":"signups.csv","path":NAME}]`, `"tables":[{"name":"signups.csv","query":NAME}]`, `"verdicts":NAME`, `"out":NAME`} {
			s.wants(422, "POST /api/jobs/find", fill(`{"upload":UP,`+more+`}`))
		}
		for _, more := range []string{`"graph":NAME`, `"features":[NAME]`, `"method":` + asJSON("gcn:model="+name), `"format":NAME`} {
			s.wants(422, "POST /api/jobs/detect", fill(`{"upload":UP,`+more+`}`))
		}
		s.wants(200, "POST /api/uploads/"+up.ID+"/roles", fill(`{"tables":[{"name":"signups.csv","sheet":NAME}]}`))
	}
	odd := s.upload("../../up.csv", "", `C:\x\b.csv`, "", "..", "", "*.csv", "", "a.xlsx#b", "", "B.csv", "", "订单.csv", "")
	var names []string
	for _, f := range odd.Files {
		names = append(names, f.Name)
	}
	same(t, "names", names, []string{"up.csv", "b.csv", "_", "_.csv", "a.xlsx_b", "_B.csv", "订单.csv"})
	same(t, "files", namesIn(s.Workspace, "uploads", odd.ID), slices.Sorted(slices.Values(names)))
	if strings.Contains(s.said.String(), "confidential") || strings.Contains(s.said.String(), from) {
		t.Error("a file or a path of the server was let out")
	}
}

func TestNoFullCardNumberLeaves(t *testing.T) {
	s := newSite(t, signups(9))
	a, b := s.ringWith("a0").ID, s.ringWith("b0").ID
	for _, card := range []string{ringCard, ownCard} {
		for _, path := range []string{"rings?q=", "value?field=card&id=", "neighbours?field=card&id=", "verdicts?value=", "accounts/", "rings/", "rings?limit=", "rings?sort=", "rings?"} {
			s.send("GET /api/"+path+card, "")
		}
		for _, body := range []string{`{"identifiers":{"card":"N"}}`, `{"identifiers":{"card":N}}`, `{"identifiers":{"card":"N"`, `{"card":"N"}`, `{"identifiers":{"N":"x","card":"y"}}`, `{"N":1}`} {
			s.send("POST /api/check", strings.ReplaceAll(body, "N", card))
		}
		s.decide(Decision{Decision: "note", Field: "card", Value: card, Note: "the card " + card + " was stolen"})
		s.decide(Decision{Decision: "harmless", Field: "card_number", Value: card})
		same(t, "verdicts on the card", ask[VerdictList](s, "GET /api/verdicts?field=card&value="+card, "").Total, 2)
	}
	for _, path := range []string{"overview", "accounts/b0", "accounts/a0", "neighbours?id=b0", "verdicts", "export?table=evidence", "export?format=gexf"} {
		s.wants(200, "GET /api/"+path, "")
	}
	for _, part := range []string{"", "/graph", "/page", "/members", "/evidence", "/evidence/0/row"} {
		s.wants(200, "GET /api/rings/"+a+part, "")
		s.wants(200, "GET /api/rings/"+b+part, "")
	}
	up := s.upload("signups.csv", "user_id,card_number,remark\nu1,"+ringCard+","+ownCard+"\nu2,x,y,"+ringCard+"\n", "fine.csv", "user_id,card_number,remark\nu1,"+ringCard+","+ownCard+"\n")
	s.wants(200, "POST /api/uploads/"+up.ID+"/roles", "{}")
	same(t, "a job on a ragged table", s.finish("find", `{"upload":"`+up.ID+`"}`).State, "failed")
	s.wants(200, "GET /metrics", "")
	testkit.Contains(t, s.said.String(), "411111******1111")
	if found := regexp.MustCompile(`.{0,80}(4111 ?1111 ?1111 ?1111|` + ownCard + `)`).FindString(s.said.String() + contentOf(s.run, store.VerdictsFile)); found != "" {
		t.Errorf("a card number was let out: %s", found)
	}
}

func TestAccountsThatAreCardsGoByTheirFingerprints(t *testing.T) {
	cards := map[string]string{}
	r := testkit.Random(2)
	s := newSite(t, regexp.MustCompile(`(?m)^[uab]\d+`).ReplaceAllStringFunc(signups(9), func(id string) string {
		cards[id] = randomCard(r)
		return cards[id]
	}))
	a, own := s.account(cards["a0"]), s.ringWith(cards["a0"])
	same(t, "the account by its fingerprint", s.account(a.Account), a)
	s.decide(Decision{Decision: "dismiss", Account: a.Account})
	same(t, "its verdict", s.account(cards["a0"]).Verdict, "dismiss")
	same(t, "its verdicts", ask[VerdictList](s, "GET /api/verdicts?account="+url.QueryEscape(a.Account), "").Total, 1)
	for _, part := range []string{"", "/graph", "/page", "/members", "/evidence", "/evidence/0/row"} {
		s.wants(200, "GET /api/rings/"+own.ID+part, "")
	}
	for _, path := range []string{"leads", "rings?q=" + cards["a1"], "value?id=farm", "export", "export?table=leads", "export?table=evidence&format=jsonl", "export?format=graphml"} {
		s.wants(200, "GET /api/"+path, "")
	}
	if found := regexp.MustCompile(`.{0,80}400000\d{10}`).FindString(s.said.String()); found != "" {
		t.Errorf("a card number was let out: %s", found)
	}
}

func TestWhatIsWrittenIsPrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such modes")
	}
	s := newSite(t, signups(9))
	s.decide(Decision{Decision: "confirm", Account: "a0"})
	same(t, "the job", s.finish("find", `{"upload":"`+s.upload("signups.csv", signups(9)).ID+`"}`).State, "done")
	filepath.WalkDir(s.root, func(path string, entry fs.DirEntry, _ error) error {
		if mode := testkit.Must(os.Stat(path)).Mode().Perm(); path != s.root && mode != map[bool]fs.FileMode{true: 0o700, false: 0o600}[entry.IsDir()] {
			t.Errorf("%s has the mode %o", path, mode)
		}
		return nil
	})
}
