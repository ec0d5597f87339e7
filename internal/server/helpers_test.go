package server

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"mime/multipart"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

const (
	testToken = "a-token-for-the-tests"
	ringCard  = "4111111111111111" // all of ring b hold it
	ownCard   = "5555555555554444" // only a0 does
)

// oddIDs are the members of ring c.
var oddIDs = []string{"<script>alert(1)</script>", "=1+1", "a/b?c#d", "..", "张三", "@x y"}

// signups has 400 strangers and three rings, each opened at one sitting: a shares a device, b a card, and c a phone and an e-mail address.
func signups(sizeOfA int) string {
	var text strings.Builder
	text.WriteString("user_id,signup_time,device_id,card_number,phone,email\n")
	r, n := testkit.Random(1), 0
	add := func(id string, minutes int, device, card, phone, email string) {
		n++
		fmt.Fprintf(&text, "%s,%s,%s,%s,%s,%s\n", id, time.Unix(1.7e9+60*int64(minutes), 0).UTC().Format(time.DateTime), cmp.Or(device, fmt.Sprint("dev", n)),
			cmp.Or(card, fmt.Sprint("tok", n)), cmp.Or(phone, fmt.Sprint(2e9+r.Int64N(7e9))), cmp.Or(email, fmt.Sprintf("%x@example.org", r.Uint64())))
	}
	for i := range 400 {
		add(fmt.Sprint("u", i), r.IntN(500_000), "", "", "", "")
	}
	for i := range 7 {
		add(fmt.Sprint("b", i), 200_000+i, "", "4111 1111 1111 1111", "", "")
	}
	for i, id := range oddIDs {
		add(id, 300_000+i, "", "", "+44 20 7946 0958", "boss@example.com")
	}
	for i := range sizeOfA {
		add(fmt.Sprint("a", i), 100_000+i, "farm", map[int]string{0: ownCard}[i], "", "")
	}
	return text.String()
}

// search writes a run of a table, heeding the verdicts on the previous run as the command line does.
func search(t *testing.T, rows, previous, out string) *ringfinder.Findings {
	t.Helper()
	options := ringfinder.FindOptions{Tables: []event.Source{{Path: testkit.File(t, "signups.csv", rows)}}, Previous: previous}
	if previous != "" {
		options.Verdicts = testkit.Must(ringfinder.VerdictsOf(previous))
	}
	found := testkit.Must(ringfinder.Find(t.Context(), options))
	testkit.Must(found.Save(t.Context(), out, ringfinder.SaveOptions{}))
	return found
}

// site is a server on a folder of runs. It keeps all that the server answers and logs.
type site struct {
	*Server
	t         *testing.T
	root, run string
	said      transcript
}

type transcript struct {
	sync.Mutex
	text strings.Builder
}

func (s *transcript) Write(text []byte) (int, error) {
	s.Lock()
	defer s.Unlock()
	return s.text.Write(text)
}

func (s *transcript) String() string {
	s.Lock()
	defer s.Unlock()
	return s.text.String()
}

// newSite serves a run of the table, or with "" none.
func newSite(t *testing.T, rows string, edits ...func(*Options)) *site {
	s := &site{t: t, root: t.TempDir()}
	if s.run = filepath.Join(s.root, "first"); rows != "" {
		search(t, rows, "", s.run)
	}
	options := Options{Runs: []string{s.root}, Workspace: filepath.Join(s.root, "workspace"), Token: testToken, MaxUpload: 1 << 20, MaxJobs: 1,
		Log: slog.New(slog.NewJSONHandler(&s.said, &slog.HandlerOptions{Level: slog.LevelDebug}))}
	for _, edit := range edits {
		edit(&options)
	}
	s.Server = testkit.Must(New(t.Context(), options))
	t.Cleanup(func() { s.Close() })
	return s
}

func (s *site) restart() {
	s.Close()
	s.Server = testkit.Must(New(s.t.Context(), s.Options))
}

// look does now what the server would within pollEvery.
func (s *site) look() { s.runs.refresh(s.t.Context(), false) }

// send takes a line such as "GET /path", and headers as names and values in turn.
func (s *site) send(line, body string, headers ...string) *httptest.ResponseRecorder {
	method, path, _ := strings.Cut(line, " ")
	r, w := httptest.NewRequest(method, "http://localhost:8790"+path, strings.NewReader(body)), httptest.NewRecorder()
	r.Header = http.Header{"Authorization": {"Bearer " + testToken}, "Content-Type": {"application/json"}}
	for i := 0; i < len(headers); i += 2 {
		r.Header.Set(headers[i], headers[i+1])
	}
	if r.Host = cmp.Or(r.Header.Get("Host"), r.Host); r.Header.Get("Transfer-Encoding") != "" {
		r.ContentLength = -1
	}
	s.ServeHTTP(w, r)
	s.said.Write(w.Body.Bytes())
	return w
}

// wants checks the status, and returns the body.
func (s *site) wants(status int, line, body string, headers ...string) string {
	s.t.Helper()
	w := s.send(line, body, headers...)
	if w.Code != status {
		s.t.Errorf("%s %.200s %q: got %d, want %d: %.300s", line, body, headers, w.Code, status, w.Body)
	}
	return w.Body.String()
}

// ask needs the request to succeed.
func ask[T any](s *site, line, body string, headers ...string) (answer T) {
	s.t.Helper()
	w := s.send(line, body, headers...)
	if err := json.Unmarshal(w.Body.Bytes(), &answer); err != nil || w.Code >= 300 {
		s.t.Fatalf("%s %.200s: %d, %v: %.300s", line, body, w.Code, err, w.Body)
	}
	return answer
}

func (s *site) account(id string) Account {
	s.t.Helper()
	return ask[Account](s, "GET /api/account?id="+url.QueryEscape(id), "")
}

// ringWith is the ring of a member.
func (s *site) ringWith(member string) RingDetail {
	s.t.Helper()
	a := s.account(member)
	if a.Status != "member" {
		s.t.Fatalf("%s is %s: %s", member, a.Status, a.Reason)
	}
	return ask[RingDetail](s, "GET /api/rings/"+a.Ring.ID, "")
}

func (s *site) decide(d Decision) Verdict {
	s.t.Helper()
	d.By = "Ann"
	return ask[Verdict](s, "POST /api/verdicts", asJSON(d))
}

func (s *site) checks(field, value string) Check {
	s.t.Helper()
	return ask[Check](s, "POST /api/check", asJSON(SignUp{map[string]string{field: value}}))
}

func asJSON(value any) string { return string(testkit.Must(json.Marshal(value))) }

// form takes names and contents in turn.
func form(files ...string) (body, contentType string) {
	var text bytes.Buffer
	w := multipart.NewWriter(&text)
	for i := 0; i < len(files); i += 2 {
		testkit.Must(w.CreateFormFile("files", files[i])).Write([]byte(files[i+1]))
	}
	w.Close()
	return text.String(), w.FormDataContentType()
}

func (s *site) upload(files ...string) Upload {
	s.t.Helper()
	body, contentType := form(files...)
	return ask[Upload](s, "POST /api/uploads", body, "Content-Type", contentType)
}

// finish starts a job, and waits for its end.
func (s *site) finish(kind, request string) Job {
	s.t.Helper()
	return s.await(ask[Job](s, "POST /api/jobs/"+kind, request))
}

func (s *site) await(j Job) Job {
	s.t.Helper()
	soon(s.t, "the job ends", func() bool { j = ask[Job](s, "GET /api/jobs/"+j.ID, ""); return j.State != running })
	return j
}

func soon(t *testing.T, what string, holds func() bool) {
	t.Helper()
	for start := time.Now(); !holds(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			t.Fatalf("waited in vain until %s", what)
		}
	}
}

func same[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s: got %+v, want %+v", what, got, want)
	}
}

func contentOf(path ...string) string {
	return string(testkit.Must(os.ReadFile(filepath.Join(path...))))
}

func namesIn(path ...string) (names []string) {
	entries, _ := os.ReadDir(filepath.Join(path...))
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func randomCard(r *rand.Rand) string {
	for {
		if number := fmt.Sprint(400000e10 + r.Int64N(1e10)); table.IsCard(number) {
			return number
		}
	}
}
