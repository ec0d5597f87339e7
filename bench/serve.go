package main

import (
	"bufio"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	serveConnections = 8
	// In a run the kinds of request take so many turns of this length, so that all meet the same noise.
	serveTurns = 10
	serveTurn  = 200 * time.Millisecond
)

// load is a kind of request. Each is about one of the subjects, drawn at random.
type load struct {
	name     string
	subjects []string
	request  func(subject string) (path, body string)
}

// serveTable times the real server over loopback, started afresh for each run.
func (s *settings) serveTable(context.Context) error {
	loads, err := s.prepareServe()
	if err != nil {
		return err
	}
	var figures [][]float64
	for range s.runs {
		one, err := s.serveOnce(loads)
		if err != nil {
			return err
		}
		figures = append(figures, one)
	}
	median := func(i int) float64 {
		slices.SortFunc(figures, func(a, b []float64) int { return cmp.Compare(a[i], b[i]) })
		return figures[len(figures)/2][i]
	}
	fmt.Println("| job | a second | 99th percentile, ms | /healthz / this | ms | MB |\n| --- | ---: | ---: | ---: | ---: | ---: |")
	for i, l := range loads {
		fmt.Printf("| %s | %s | %.1f | %.2f | | |\n", l.name, words.Number(100*int(median(4+2*i)/100)), median(5+2*i), median(4)/median(4+2*i))
	}
	for i, wait := range []string{"from the start to the first answer", "then the first page of the queue", "then the first look-up"} {
		fmt.Printf("| %s | | | | %.0f | |\n", wait, median(i))
	}
	fmt.Printf("| peak memory | | | | | %.0f |\n", median(3))
	return nil
}

// prepareServe leaves the work to other processes: a child's peak memory starts at its parent's.
func (s *settings) prepareServe() ([]load, error) {
	program, data, run := s.scratch("ringfinder"), s.scratch("serve-data"), s.scratch("serve-run")
	err := s.build()
	if _, missing := os.Stat(filepath.Join(data, "ringfinder.yaml")); err == nil && missing != nil {
		err = runAloud(exec.Command(program, "generate", "rings", "--accounts", "1000000", "--seed", "14", "--out", data))
	}
	if err != nil {
		return nil, err
	} else if output, err := exec.Command(program, "find", "--config", filepath.Join(data, "ringfinder.yaml"), "--out", run).CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%w: %s", err, output)
	}
	const every = 10 // of the sign-ups, so many apart are checked
	var accounts, members, signUps []string
	err = eachRow(filepath.Join(data, "signups.csv"), func(cell func(string) string) {
		if accounts = append(accounts, strings.Clone(cell("account_id"))); len(accounts)%every == 0 {
			body, _ := json.Marshal(map[string]any{"identifiers": map[string]string{"email": cell("email"), "phone": cell("phone"), "device": cell("device_id"), "ip": cell("ip")}})
			signUps = append(signUps, string(body))
		}
	})
	err = cmp.Or(err, eachRow(filepath.Join(run, "members.csv"), func(cell func(string) string) { members = append(members, strings.Clone(cell("account"))) }))
	lookUp := func(id string) (string, string) { return "/api/accounts/" + url.PathEscape(id), "" }
	return []load{
		{"`/healthz`", []string{""}, func(string) (string, string) { return "/healthz", "" }},
		{"look up any account", accounts, lookUp},
		{"look up a ring's member", members, lookUp},
		{"check a sign-up's four identifiers", signUps, func(body string) (string, string) { return "/api/check", body }},
	}, err
}

func eachRow(path string, visit func(cell func(column string) string)) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	reader := csv.NewReader(file)
	header, err := reader.Read()
	for err == nil {
		var row []string
		if row, err = reader.Read(); err == nil {
			visit(func(column string) string { return row[slices.Index(header, column)] })
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

// serveOnce returns the milliseconds to the first answer, page and look-up in turn, the peak memory, and each load's rate and 99th percentile.
func (s *settings) serveOnce(loads []load) (figures []float64, err error) {
	c, command := caller{token: rand.Text()}, exec.Command(s.scratch("ringfinder"), "serve", s.scratch("serve-run"), "--listen", "127.0.0.1:0")
	command.Env = append(os.Environ(), "RINGFINDER_TOKEN="+c.token)
	var log strings.Builder
	command.Stderr = &log
	printed, err := command.StdoutPipe()
	start := time.Now()
	if err = cmp.Or(err, command.Start()); err != nil {
		return nil, err
	}
	defer func() {
		command.Process.Kill()
		if command.Wait(); err == nil {
			figures[3] = peakMegabytes(command.ProcessState)
		} else {
			err = fmt.Errorf("%w; the server said: %.500s", err, log.String())
		}
	}()
	line, _ := bufio.NewReader(printed).ReadString('\n')
	c.address = strings.TrimSuffix(strings.TrimPrefix(line, "Open http://"), "/\n")
	if c, err = c.dialled(); err != nil {
		return nil, err
	}
	defer c.Close()
	if err := c.call(io.Discard, "/healthz", ""); err != nil {
		return nil, err
	}
	answered := time.Now()
	if err := c.firstPage(); err != nil {
		return nil, err
	}
	shown := time.Now()
	path, body := loads[1].request(loads[1].subjects[0]) // the first look-up waits until the index is turned round
	if err := c.call(io.Discard, path, body); err != nil {
		return nil, err
	}
	figures = []float64{milliseconds(answered.Sub(start)), milliseconds(shown.Sub(answered)), milliseconds(time.Since(shown)), 0}
	taken, seconds := make([][]time.Duration, len(loads)), make([]float64, len(loads))
	for turn := range serveTurns * len(loads) {
		i, start := turn%len(loads), time.Now()
		times, err := c.press(loads[i], uint64(turn))
		if err != nil {
			return nil, err
		}
		seconds[i] += time.Since(start).Seconds()
		taken[i] = append(taken[i], times...)
	}
	for i, times := range taken {
		slices.Sort(times)
		figures = append(figures, float64(len(times))/seconds[i], milliseconds(times[len(times)*99/100]))
	}
	return figures, nil
}

func milliseconds(d time.Duration) float64 { return 1000 * d.Seconds() }

// caller is one connection. It shares the cores with the server, so it does without http.Client and its goroutines.
type caller struct {
	address, token string
	net.Conn
	answers *bufio.Reader
}

func (c caller) dialled() (_ caller, err error) {
	c.Conn, err = net.Dial("tcp", c.address)
	c.answers = bufio.NewReaderSize(c.Conn, 64<<10)
	return c, err
}

// call posts if there is a body. Any answer but 200 is an error.
func (c caller) call(answer io.Writer, path, body string) error {
	method, more := http.MethodGet, ""
	if body != "" {
		method, more = http.MethodPost, fmt.Sprintf("Content-Type: application/json\r\nContent-Length: %d\r\n", len(body))
	}
	if _, err := fmt.Fprintf(c.Conn, "%s %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n%s\r\n%s", method, path, c.address, c.token, more, body); err != nil {
		return err
	}
	response, err := http.ReadResponse(c.answers, nil)
	if err != nil {
		return err
	} else if response.StatusCode != http.StatusOK {
		return fmt.Errorf("%s: %s", path, response.Status)
	}
	_, err = io.Copy(answer, response.Body)
	return err
}

// firstPage asks for what the workbench does when it opens.
func (c caller) firstPage() error {
	var text strings.Builder
	var queue struct{ Rings []struct{ Ring string } }
	if err := cmp.Or(c.call(io.Discard, "/api/overview", ""), c.call(&text, "/api/rings", ""), json.Unmarshal([]byte(text.String()), &queue)); err != nil {
		return err
	}
	return c.call(io.Discard, "/api/rings/"+queue.Rings[0].Ring+"/page", "")
}

// press keeps several connections busy for a turn, each asking again as soon as it has its answer. It returns how long each answer took.
func (c caller) press(l load, seed uint64) ([]time.Duration, error) {
	times, errs := make([][]time.Duration, serveConnections), make([]error, serveConnections)
	var all sync.WaitGroup
	start := time.Now()
	for i := range times {
		all.Go(func() {
			own, err := c.dialled()
			if errs[i] = err; err != nil {
				return
			}
			defer own.Close()
			for draw := work.Stream(seed, uint64(i)); errs[i] == nil && time.Since(start) < serveTurn; {
				path, body := l.request(l.subjects[draw.Below(len(l.subjects))])
				asked := time.Now()
				errs[i] = own.call(io.Discard, path, body)
				times[i] = append(times[i], time.Since(asked))
			}
		})
	}
	all.Wait()
	return slices.Concat(times...), cmp.Or(errs...)
}
