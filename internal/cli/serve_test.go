//go:build unix

package cli

import (
	"bufio"
	"bytes"
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/ringfinder/ringfinder/internal/server"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/verdict"
)

// desk is a folder with a table of one ring, a0 to a7, and its run.
type desk struct {
	t   *testing.T
	dir string
}

func newDesk(t *testing.T) desk {
	d, rows, r := desk{t, t.TempDir()}, "user_id,signup_time,device_id\n", testkit.Random(1)
	for i := range 308 {
		id, minutes, device := fmt.Sprint("u", i), r.IntN(500_000), fmt.Sprint("dev", i)
		if i < 8 {
			id, minutes, device = fmt.Sprint("a", i), i, "farm"
		}
		rows += fmt.Sprintf("%s,%s,%s\n", id, time.Unix(1.7e9+60*int64(minutes), 0).UTC().Format(time.DateTime), device)
	}
	os.WriteFile(filepath.Join(d.dir, "signups.csv"), []byte(rows), 0o600)
	d.exits(0, "find signups.csv --out run")
	return d
}

func (d desk) command(line string) *exec.Cmd {
	command := exec.CommandContext(d.t.Context(), "ringfinder", strings.Fields(line)...)
	command.Dir, command.Env = d.dir, append(os.Environ(), tokenVariable+"=")
	return command
}

func (d desk) exits(status int, line string) string {
	d.t.Helper()
	command := d.command(line)
	output, _ := command.CombinedOutput()
	if command.ProcessState.ExitCode() != status {
		d.t.Fatalf("%s: %v: %s", line, command.ProcessState, output)
	}
	return string(output)
}

func (d desk) read(path string) string {
	return string(testkit.Must(os.ReadFile(filepath.Join(d.dir, path))))
}

// process is a server that has printed its address.
type process struct {
	*exec.Cmd
	address, token string
	client         http.Client
	log            bytes.Buffer
}

func (d desk) serve(line string) *process {
	p := &process{Cmd: d.command("serve --listen 127.0.0.1:0 " + line), client: http.Client{Transport: &http.Transport{}}}
	p.Stderr = &p.log
	printed := testkit.Must(p.StdoutPipe())
	if err := p.Start(); err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() { p.Wait() })
	first, _ := bufio.NewReader(printed).ReadString('\n')
	if p.address, p.token, _ = strings.Cut(strings.TrimSpace(strings.TrimPrefix(first, "Open ")), "/#token="); p.token == "" {
		d.t.Fatalf("the server printed %q: %v: %s", first, p.Wait(), &p.log)
	}
	return p
}

// refusal is an answer, but not the one that was wanted.
type refusal struct{ error }

func (p *process) ask(line string, body io.Reader, answer any) error {
	method, path, _ := strings.Cut(line, " ")
	request := testkit.Must(http.NewRequest(method, p.address+path, body))
	request.Header = http.Header{"Authorization": {"Bearer " + p.token}, "Content-Type": {"application/json"}}
	response, err := p.client.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= 300 {
		return refusal{fmt.Errorf("%s: %s", line, response.Status)}
	}
	return json.NewDecoder(response.Body).Decode(answer)
}

func (p *process) firstRing() server.QueuedRing {
	var q server.Queue
	return testkit.Must(&q, p.ask("GET /api/rings", nil, &q)).Rings[0]
}

func decision(kind, ring, note string) io.Reader {
	return bytes.NewReader(testkit.Must(json.Marshal(server.Decision{Decision: kind, Ring: ring, Note: note, By: "Ann"})))
}

func TestKillingTheServerLosesNoVerdict(t *testing.T) {
	t.Parallel()
	d, r := newDesk(t), testkit.Random(1)
	path := filepath.Join(d.dir, "run", store.VerdictsFile)
	var acknowledged sync.Map // by note
	halfWritten := 0
	for round := range 100 {
		p := d.serve("run") // it alone has to recover from the last kill
		ring := p.firstRing().ID
		var clients sync.WaitGroup
		for client := range 4 {
			clients.Go(func() {
				for i := 0; ; i++ {
					var v server.Verdict
					err := p.ask("POST /api/verdicts", decision([]string{"confirm", "dismiss", "note"}[i%3], ring, fmt.Sprint(round, client, i)), &v)
					if err == nil {
						if acknowledged.Store(v.Note, v); client == 0 {
							if err = p.ask(fmt.Sprintf("POST /api/verdicts/%d/undo", v.ID), strings.NewReader(`{"by":"Bo"}`), &v); err == nil {
								acknowledged.Store(v.Note, v)
							}
						}
					}
					if _, refused := err.(refusal); refused {
						t.Error(err)
					}
					if err != nil {
						return
					}
				}
			})
		}
		time.Sleep(time.Duration(r.Int64N(int64(100 * time.Millisecond))))
		p.Process.Kill()
		p.Wait()
		clients.Wait()
		if _, err := os.Stat(path + "-journal"); err == nil {
			halfWritten++
		}
	}
	stored, count := map[int64]verdict.Verdict{}, 0
	for _, v := range testkit.Must(verdict.Read(t.Context(), path)) {
		stored[v.ID] = v
	}
	for _, value := range acknowledged.Range {
		v := value.(server.Verdict)
		kept := stored[v.ID]
		if count++; kept.Note != v.Note || kept.Decision != v.Decision.Decision || !kept.At.Equal(v.At) || v.UndoneBy != "" && kept.UndoneBy != v.UndoneBy {
			t.Errorf("%+v was acknowledged, but the file has %+v", v, kept)
		}
	}
	if t.Logf("%d verdicts were acknowledged, and %d kills cut a write short", count, halfWritten); count == 0 || halfWritten == 0 {
		t.Error("that tests nothing")
	}
}

func TestFindHeedsTheVerdictsOfServe(t *testing.T) {
	d := newDesk(t)
	p := d.serve("run")
	if err := p.ask("POST /api/verdicts", decision("dismiss", p.firstRing().ID, ""), new(any)); err != nil {
		t.Fatal(err)
	}
	before := d.read("run/verdicts.db")
	d.exits(0, "find signups.csv --out unreviewed")
	for _, c := range [][3]string{
		{"run", "", "dismissed"}, {"run", "--verdicts none", "open"}, {"next", "--previous run", "dismissed"}, {"last", "--previous next", "dismissed"},
		{"other", "--verdicts run/verdicts.db", "dismissed"}, {"run", "--previous unreviewed", "dismissed"}, {"run", "--previous run", "dismissed"},
	} {
		said := d.exits(0, "find signups.csv --out "+c[0]+" "+c[1])
		if rings := d.read(c[0] + "/rings.csv"); !strings.HasSuffix(rings, ","+c[2]+"\n") || strings.Contains(said, "Heeding") != (c[2] != "open") || strings.Contains(said, "are kept") {
			t.Errorf("%q: %s%s", c, said, rings)
		}
	}
	testkit.Contains(t, d.exits(1, "find signups.csv --out other --verdicts typo.db"), "no file of verdicts typo.db")
	testkit.Contains(t, d.exits(2, "find signups.csv --out next --previous run --summary run/verdicts.db"), "overwritten")
	os.WriteFile(filepath.Join(d.dir, "copy.db"), []byte(before), 0o600)
	testkit.Contains(t, d.exits(0, "find signups.csv --previous run --out run --verdicts copy.db"), "run/verdicts.db are kept")
	if d.read("run/verdicts.db") != before {
		t.Error("find changed the verdicts")
	}
	os.Remove(filepath.Join(d.dir, "run", "verdicts.db"))
	testkit.Contains(t, d.exits(1, "find signups.csv --previous last --out last"), "--verdicts FILE")
}

func TestServeChecksItsFlagsBeforeItListens(t *testing.T) {
	for address, allowed := range map[string]bool{"127.0.0.1:0": true, "localhost:0": true, "[::1]:0": true, ":0": false, "0.0.0.0:0": false, "[::]:0": false, "fraud.example:0": false} {
		f := serveFlags{listen: address, uploadMegabytes: 1, Options: server.Options{MaxJobs: 1}}
		if err := f.prepare(nil); (err == nil) != allowed {
			t.Errorf("%s: %v", address, err)
		} else if !allowed {
			testkit.Fails(t, err, "in the clear", "--tls-cert")
		}
		if f.behindProxy = true; f.prepare(nil) != nil {
			t.Errorf("%s is refused behind a proxy", address)
		}
	}
	d := newDesk(t)
	for line, want := range map[string]string{"--listen 8790": "HOST:PORT", "--tls-key key.pem": "both", "--max-jobs 0": "1 or more"} {
		testkit.Contains(t, d.exits(2, "serve run "+line), want)
	}
	for line, want := range map[string]string{"missing": "not a ringfinder run", "run --verdicts signups.csv": "cannot be read as verdicts", "run --verdicts no/v.db": "no folder",
		"run --tls-cert signups.csv --tls-key signups.csv": "certificate"} {
		testkit.Contains(t, d.exits(1, "serve --listen 127.0.0.1:0 "+line), want)
	}
}

func TestServeSpeaksTLS(t *testing.T) {
	key := testkit.Must(ecdsa.GenerateKey(elliptic.P256(), rand.Reader))
	template := &x509.Certificate{NotAfter: time.Now().Add(time.Hour), IPAddresses: []net.IP{net.IPv4(127, 0, 0, 1)}}
	both := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: testkit.Must(x509.CreateCertificate(rand.Reader, template, template, key.Public(), key))}),
		pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: testkit.Must(x509.MarshalPKCS8PrivateKey(key))})...)
	d, trusted := newDesk(t), x509.NewCertPool()
	os.WriteFile(filepath.Join(d.dir, "both.pem"), both, 0o600)
	trusted.AppendCertsFromPEM(both)
	p := d.serve("run --tls-cert both.pem --tls-key both.pem")
	p.client.Transport = &http.Transport{TLSClientConfig: &tls.Config{RootCAs: trusted}, ForceAttemptHTTP2: true}
	if !strings.HasPrefix(p.address, "https://") || p.firstRing().Size != 8 {
		t.Errorf("%s has %+v", p.address, p.firstRing())
	}
	if p.address = strings.Replace(p.address, "https", "http", 1); p.ask("GET /api/rings", nil, new(any)) == nil {
		t.Error("it also answers in the clear")
	}
}

func TestAStoppedServerFinishesItsRequests(t *testing.T) {
	d := newDesk(t)
	p := d.serve("run")
	host, body := strings.TrimPrefix(p.address, "http://"), `{"decision":"confirm","account":"a0","by":"Ann"}`
	connection := testkit.Must(net.Dial("tcp", host))
	defer connection.Close()
	answers := bufio.NewReader(connection)
	fmt.Fprintf(connection, "POST /api/verdicts HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\nExpect: 100-continue\r\n\r\n", host, p.token, len(body))
	testkit.Must(http.ReadResponse(answers, nil)) // it is waiting for the body
	for p.Process.Signal(syscall.SIGTERM); p.ask("GET /healthz", nil, new(any)) == nil; {
		time.Sleep(5 * time.Millisecond)
	}
	io.WriteString(connection, body)
	if status, err := testkit.Must(http.ReadResponse(answers, nil)).StatusCode, p.Wait(); status != http.StatusCreated || err != nil {
		t.Errorf("the answer is %d, and the server ended with %v", status, err)
	}
	for line := range strings.Lines(p.log.String()) {
		if !json.Valid([]byte(line)) || strings.Contains(line, p.token) {
			t.Errorf("the log has %s", line)
		}
	}
	testkit.Contains(t, p.log.String(), `"msg":"stopping"`, `"route":"POST /api/verdicts","status":201`)
}
