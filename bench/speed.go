package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"time"
)

// measurement is one run, under the names that the peers' driver prints.
type measurement struct {
	Seconds    float64 `json:"total_s"`
	Load       float64 `json:"load_s"`
	Megabytes  float64 `json:"peak_rss_mb"`
	Modularity float64 `json:"modularity"`
	Compute    float64 `json:"compute_s"`
	Quality    float64 `json:"-"` // see judged
	report     []byte  // the summary, or what the driver printed
}

type side func() (measurement, error)

// ready builds the program, and makes the inputs whose names are given, or all.
func (s *settings) ready(inputs ...string) error {
	// Inputs are made by another process: a child's peak memory starts at its parent's.
	return cmp.Or(runAloud(exec.Command(os.Args[0], slices.Concat([]string{"prepare"}, os.Args[2:], inputs)...)), s.build())
}

func (s *settings) build() error {
	return runAloud(exec.Command("go", "build", "-o", s.scratch("ringfinder"), "./cmd/ringfinder"))
}

func runAloud(command *exec.Cmd) error {
	command.Stderr = os.Stderr
	return command.Run()
}

func (s *settings) speed(context.Context) error {
	if err := s.ready(); err != nil {
		return err
	}
	byMethod := func(name, file string) side {
		return s.ours("detect", s.scratch(file), "--method", name, "-o", s.scratch("communities.csv"))
	}
	networkit := func(name, file string) side { return s.peer(name, "networkit", s.scratch(file), "--iterations", "3") }
	find := func(args ...string) side {
		return s.ours(append([]string{"find", "--out", s.scratch("run")}, args...)...)
	}
	fmt.Println("| job | other side | ours, s | other, s | other / ours | ours, MB | other, MB | modularity, ours and other |")
	fmt.Println("| --- | --- | ---: | ---: | ---: | ---: | ---: | --- |")
	for _, race := range []struct {
		job, rival  string
		ours, other side
	}{
		{"load, com-dblp with text ids", "Arrow and NetworKit", loading(byMethod("components", "com-dblp-text.csv")), loading(networkit("components", "com-dblp-text.csv"))},
		{"load, LFR 1M with text ids", "Arrow and NetworKit", loading(byMethod("components", "lfr-text.csv")), loading(networkit("components", "lfr-text.csv"))},
		{"leiden, com-dblp", "NetworKit", byMethod("leiden", "com-dblp.csv"), networkit("leiden", "com-dblp.csv")},
		{"leiden, LFR 1M", "NetworKit", byMethod("leiden", "lfr.csv"), networkit("leiden", "lfr.csv")},
		{"leiden, R-MAT", "NetworKit", byMethod("leiden", "rmat.csv"), networkit("leiden", "rmat.csv")},
		{"louvain, com-dblp", "NetworKit", byMethod("louvain", "com-dblp.csv"), networkit("louvain", "com-dblp.csv")},
		{"louvain, LFR 1M", "NetworKit", byMethod("louvain", "lfr.csv"), networkit("louvain", "lfr.csv")},
		{"components, LFR 1M", "NetworKit", byMethod("components", "lfr.csv"), networkit("components", "lfr.csv")},
		{"lpa, LFR 1M", "NetworKit", byMethod("lpa", "lfr.csv"), networkit("lpa", "lfr.csv")},
		{"egosplit, com-dblp", "ours, leiden", byMethod("egosplit", "com-dblp.csv"), byMethod("leiden", "com-dblp.csv")},
		{"score, 1M nodes in 100,000 communities", "ours, unrelated partitions", s.ours("score", s.scratch("alike.csv"), "--truth", s.scratch("partition.csv")),
			s.ours("score", s.scratch("unrelated.csv"), "--truth", s.scratch("partition.csv"))},
		{"find, 1M accounts", "DuckDB pairs, text", find("--config", s.scratch("million.yaml")), s.peer("link", "duckdb", s.scratch("identifiers.csv"))},
		{"find, 1M accounts", "DuckDB pairs, integers", find("--config", s.scratch("million.yaml")), s.peer("link", "duckdb", s.scratch("identifier-numbers.csv"))},
		{"find, 100,000 accounts", "ours, 1M accounts", find("--config", s.scratch("tenth.yaml")), find("--config", s.scratch("million.yaml"))},
		{"find, 1M customers of one merchant", "ours, 5,000 merchants", find(s.scratch("one-merchant.csv")), find(s.scratch("many-merchants.csv"))},
		{"find, 1,000 accounts that all pay each other", "ours, as many payments among 250,000", find(s.scratch("complete.csv")), find(s.scratch("sparse.csv"))},
		{"find, 1M accounts on one device", "ours, a device each", find(s.scratch("one-device.csv")), find(s.scratch("own-devices.csv"))},
	} {
		if !strings.HasPrefix(race.job, s.job) {
			continue
		}
		m, err := s.alternate(race.ours, race.other)
		if err != nil {
			return fmt.Errorf("%s: %w", race.job, err)
		}
		quality := ""
		if min(m[0].Modularity, m[1].Modularity) > 0.01 {
			quality = fmt.Sprintf("%.4f, %.4f", m[0].Modularity, m[1].Modularity)
		}
		fmt.Printf("| %s | %s | %.2f | %.2f | **%.1f** | %.0f | %.0f | %s |\n", race.job, race.rival,
			m[0].Seconds, m[1].Seconds, m[1].Seconds/m[0].Seconds, m[0].Megabytes, m[1].Megabytes, quality)
	}
	return nil
}

// loading counts only the time until the graph is in memory.
func loading(whole side) side {
	return func() (measurement, error) {
		m, err := whole()
		return measurement{Seconds: m.Load, Megabytes: m.Megabytes}, err
	}
}

// alternate runs the sides in turn, so that both meet the same noise, and returns the medians, or for Quality the mean.
func (s *settings) alternate(sides ...side) ([]measurement, error) {
	figures := make([][5][]float64, len(sides))
	for range s.runs {
		for i, run := range sides {
			m, err := run()
			if err != nil {
				return nil, err
			}
			for k, x := range []float64{m.Seconds, m.Megabytes, m.Modularity, m.Compute, m.Quality} {
				figures[i][k] = append(figures[i][k], x)
			}
		}
	}
	median := func(xs []float64) float64 { return slices.Sorted(slices.Values(xs))[len(xs)/2] }
	var medians []measurement
	for _, f := range figures {
		medians = append(medians, measurement{Seconds: median(f[0]), Megabytes: median(f[1]), Modularity: median(f[2]), Compute: median(f[3]), Quality: mean(f[4])})
	}
	return medians, nil
}

// ours times the whole process, from its start to its last file.
func (s *settings) ours(args ...string) side {
	return func() (m measurement, err error) {
		summaryPath := s.scratch("summary.json")
		command := exec.Command(s.scratch("ringfinder"), append(args, "--threads", strconv.Itoa(s.threads), "--summary", summaryPath)...)
		start := time.Now()
		if output, err := command.CombinedOutput(); err != nil {
			return m, fmt.Errorf("%w: %s", err, output)
		}
		summary := struct {
			Scores  *measurement
			Seconds struct{ Read, Compute float64 }
		}{Scores: &m}
		m.Seconds, m.Megabytes = time.Since(start).Seconds(), peakMegabytes(command.ProcessState)
		text, err := os.ReadFile(summaryPath)
		if err == nil {
			err = json.Unmarshal(text, &summary)
			m.Load, m.Compute, m.report = summary.Seconds.Read, summary.Seconds.Compute, text
		}
		return m, err
	}
}

// peer takes the driver's own clock, which leaves out starting Python and writing a result.
func (s *settings) peer(args ...string) side {
	return func() (m measurement, err error) {
		output, err := s.peers(slices.Concat([]string{"run"}, args, []string{"--threads", strconv.Itoa(s.threads)})...).Output()
		if m.report = output; err == nil {
			err = json.Unmarshal(output, &m)
		}
		return m, err
	}
}
