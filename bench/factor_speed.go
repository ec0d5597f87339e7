package main

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/atomicfile"
)

// factorSpeed races scikit-learn's NMF. The error is ‖A − W·Zᵀ‖.
func (s *settings) factorSpeed(ctx context.Context) error {
	pages, _ := s.public("facebook-pages")
	pubmed, _ := s.public("pubmed")
	normalised := s.scratch("facebook-pages-normalised.csv")
	if err := cmp.Or(s.ready("lfr100k.csv"), saveNormalised(ctx, pages, normalised)); err != nil {
		return err
	}
	ours := func(edges string, args ...string) side {
		return judged("scores.error", s.ours, append([]string{"detect", edges, "-o", s.scratch("communities.csv"), "--method"}, args...)...)
	}
	sklearn := func(edges string) side { return judged("error", s.peer, "nmf", "sklearn", edges, "--k", "32") }
	m, err := s.alternate(ours(pages, "nmf", "-k", "32", "--normalise=false"), sklearn(pages), ours(pages, "nmf", "-k", "32"), sklearn(normalised),
		ours(pubmed, "danmf", "-k", "3", "--hidden", "512,64"))
	if err != nil {
		return err
	}
	fmt.Println("| job | scikit-learn's matrix, k = 32 | ours, s | other, s | other / ours | ours, MB | other, MB | error, ours and other |")
	fmt.Println("| --- | --- | ---: | ---: | ---: | ---: | ---: | --- |")
	for _, race := range []struct {
		job, matrix string
		ours, other measurement
	}{
		{"nmf `--normalise=false`, facebook-pages, k = 32", "the same", m[0], m[1]},
		{"nmf, facebook-pages, k = 32", "the same, normalised", m[2], m[3]},
		{"danmf `--hidden 512,64`, pubmed, k = 3", "facebook-pages", m[4], m[1]},
	} {
		errors := ""
		if race.ours.Quality > 0 {
			errors = fmt.Sprintf("%.2f, %.2f", race.ours.Quality, race.other.Quality)
		}
		fmt.Printf("| %s | %s | %.2f | %.2f | **%.1f** | %.0f | %.0f | %s |\n", race.job, race.matrix,
			race.ours.Seconds, race.other.Seconds, race.other.Seconds/race.ours.Seconds, race.ours.Megabytes, race.other.Megabytes, errors)
	}
	return nil
}

// saveNormalised writes an unweighted graph with the weights that --normalise gives it, so that a peer can solve the same problem.
func saveNormalised(ctx context.Context, from, to string) error {
	g, _, err := graphio.ReadGraph(ctx, from, graphio.Options{})
	if err != nil {
		return err
	}
	meanDegree := float64(len(g.Targets)) / float64(g.Len())
	factor := func(u int32) float64 {
		return math.Sqrt(2 * meanDegree / (float64(len(g.Neighbours(u))) + meanDegree))
	}
	text := []byte("source,target,weight\n")
	for u := range int32(g.Len()) {
		for _, v := range g.Neighbours(u) {
			if u <= v {
				text = fmt.Appendf(text, "%d,%d,%.7g\n", u, v, factor(u)*factor(v))
			}
		}
	}
	return atomicfile.WriteBytes(to, text)
}

// factorScale runs each method once, at its defaults, on LFR graphs of 32 communities and a mean degree of 20.
func (s *settings) factorScale(context.Context) error {
	const k = 32
	sizes := []int{10_000, 100_000}
	if err := s.ready("lfr100k.csv"); err != nil {
		return err
	}
	folder := func(nodes int) string { return s.scratch(fmt.Sprint("lfr-32-of-", nodes)) }
	for _, nodes := range sizes {
		size := nodes / k
		if _, err := s.ours("generate", "lfr", "--nodes", strconv.Itoa(nodes), "--min-size", strconv.Itoa(size), "--max-size", strconv.Itoa(size+1), "--out", folder(nodes))(); err != nil {
			return err
		}
	}
	fmt.Println("| method | 10,000 nodes, s | MB | 100,000 nodes, s | MB |\n| --- | ---: | ---: | ---: | ---: |")
	for _, name := range []string{"nmf", "nsed", "mnmf", "danmf", "bigclam", "communitygan"} {
		if !strings.HasPrefix(name, s.job) {
			continue
		}
		fmt.Printf("| %s |", name)
		for _, nodes := range sizes {
			m, err := s.ours("detect", filepath.Join(folder(nodes), "edges.csv"), "--method", name, "-k", strconv.Itoa(k), "-o", s.scratch("communities.csv"))()
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			fmt.Printf(" %.2f | %.0f |", m.Seconds, m.Megabytes)
		}
		fmt.Println()
	}
	return nil
}
