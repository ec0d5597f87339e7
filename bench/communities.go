package main

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
	"github.com/ringfinder/ringfinder/table"
)

// labelled reads a graph and its true communities. With all, nodes that have no edge are in it too.
func labelled(ctx context.Context, edges, truth string, all bool) (*generate.Planted, error) {
	var options graphio.Options
	if all {
		options.Nodes = truth
	}
	g, _, err := graphio.ReadGraph(ctx, edges, options)
	m, err2 := graphio.ReadPartition(ctx, truth, table.Options{})
	if err := cmp.Or(err, err2); err != nil {
		return nil, err
	}
	return &generate.Planted{Graph: g, Truth: m.Cover.Renumbered(g.Len(), g.IDs.Match(m.Nodes))}, nil
}

// public gives the files of a data set, which may be packed.
func (s *settings) public(name string) (edges, truth string) {
	return table.Files(s.data(name + "/edges.csv*"))[0], table.Files(s.data(name + "/truth.csv*"))[0]
}

// detect runs a method that is named as on the command line, after any further settings.
func detect(ctx context.Context, name string, in method.Input, settings ...[2]string) (*method.Result, error) {
	m, _, err := ringfinder.Choose(name, in, false)
	for _, setting := range settings {
		if err == nil {
			err = ringfinder.SetOption(m, setting[0], setting[1])
		}
	}
	if err != nil {
		return nil, err
	}
	return ringfinder.Detect(ctx, m, in)
}

func mean(xs []float64) (mean float64) {
	for _, x := range xs {
		mean += x / float64(len(xs))
	}
	return mean
}

func (s *settings) modularityTable(ctx context.Context) error {
	fmt.Println("| graph | method | modularity, seed 1 | seeds 1 to 10 | disconnected |\n| --- | --- | ---: | ---: | ---: |")
	for _, set := range []string{"com-dblp", "cora"} {
		edges, _ := s.public(set)
		for _, name := range []string{"leiden", "louvain"} {
			q, disconnected, err := modularities(ctx, edges, name, 10)
			if err != nil {
				return err
			}
			fmt.Printf("| %s | %s | %.4f | %.4f to %.4f | %d |\n", set, name, q[0], slices.Min(q), slices.Max(q), disconnected)
		}
	}
	return nil
}

func modularities(ctx context.Context, path, name string, seeds uint64) (q []float64, disconnected int, err error) {
	g, _, err := graphio.ReadGraph(ctx, path, graphio.Options{})
	if err != nil {
		return nil, 0, err
	}
	for seed := range seeds {
		result, err := detect(ctx, name, method.Input{Graph: g, Seed: seed + 1})
		if err != nil {
			return nil, 0, err
		}
		scores, err := ringfinder.Score(ctx, result.Partition, ringfinder.ScoreOptions{Graph: g, Resolution: 1})
		if err != nil {
			return nil, 0, err
		}
		q, disconnected = append(q, scores.Modularity), disconnected+scores.Disconnected
	}
	return q, disconnected, nil
}

// recoveryTable is NMI with the truth, as the mean of three seeds.
func (s *settings) recoveryTable(ctx context.Context) error {
	if err := s.peers("generate", "lfr", "--nodes", "100000", "--seed", "1", s.scratch("lfr100k.csv")).Run(); err != nil {
		return err
	}
	fmt.Println("| graph | **lpa** | NetworKit | igraph | **leiden** | NetworKit | igraph |\n| --- | ---: | ---: | ---: | ---: | ---: | ---: |")
	for _, set := range []string{"LFR 100k", "football", "email-eu-core", "wiki", "cora", "amazon-photo"} {
		edges, truthPath := s.scratch("lfr100k.csv"), s.scratch("lfr100k.truth.csv")
		if set != "LFR 100k" {
			edges, truthPath = s.public(set)
		}
		p, err := labelled(ctx, edges, truthPath, false)
		if err != nil {
			return err
		}
		truth, _ := p.Truth.Partition()
		fmt.Printf("| %s |", set)
		for _, name := range []string{"lpa", "leiden"} {
			var scores [3][]float64
			for seed := 1; seed <= 3; seed++ {
				result, err := detect(ctx, name, method.Input{Graph: p.Graph, Seed: uint64(seed)})
				if err != nil {
					return err
				}
				scores[0] = append(scores[0], metric.Cross(truth, result.Partition).NMI())
				for i, peer := range []string{"networkit", "igraph"} {
					var report struct{ NMI float64 }
					output, err := s.peers("run", name, peer, edges, "--truth", truthPath, "--iterations", "3", "--seed", strconv.Itoa(seed), "--threads", strconv.Itoa(s.threads)).Output()
					if err := cmp.Or(err, json.Unmarshal(output, &report)); err != nil {
						return err
					}
					scores[1+i] = append(scores[1+i], report.NMI)
				}
			}
			fmt.Printf(" **%.3f** | %.3f | %.3f |", mean(scores[0]), mean(scores[1]), mean(scores[2]))
		}
		fmt.Println()
	}
	return nil
}

// seededTable is accuracy on the other nodes, over ten draws of 20 labels a class.
func (s *settings) seededTable(ctx context.Context) error {
	const draws = 10
	fmt.Println("| graph | **lpa-seeded** | worst draw | `--balance=false` | nodes that no label reaches |\n| --- | ---: | ---: | ---: | ---: |")
	for _, set := range []string{"cora", "citeseer", "pubmed", "amazon-photo"} {
		edges, truthPath := s.public(set)
		p, err := labelled(ctx, edges, truthPath, true)
		if err != nil {
			return err
		}
		truth, _ := p.Truth.Partition()
		var accuracy [2][]float64
		var unknown []float64
		for draw := range uint64(draws) {
			known := drawLabels(truth, draw)
			for i, name := range []string{"lpa-seeded", "lpa-seeded:balance=false"} {
				result, err := detect(ctx, name, method.Input{Graph: p.Graph, Labels: known})
				if err != nil {
					return err
				}
				right, unreached := judgeLabels(truth, result.Partition, known)
				accuracy[i], unknown = append(accuracy[i], right), append(unknown, unreached)
			}
		}
		fmt.Printf("| %s | **%.3f** | %.3f | %.3f | %.0f%% |\n", set, mean(accuracy[0]), slices.Min(accuracy[0]), mean(accuracy[1]), 100*mean(unknown))
	}
	return nil
}

// drawLabels takes 20 nodes of each class.
func drawLabels(truth graph.Partition, draw uint64) *method.KnownLabels {
	const perClass = 20
	known, random := &method.KnownLabels{}, work.Stream(100, draw)
	for class, members := range truth.Groups() {
		random.Shuffle(members)
		known.Names, known.Nodes = append(known.Names, strconv.Itoa(class)), append(known.Nodes, members[:perClass]...)
		known.Labels = append(known.Labels, work.Filled(perClass, int32(class))...)
	}
	return known
}

// judgeLabels gives shares of the nodes that have a class but were not known.
func judgeLabels(truth, found graph.Partition, known *method.KnownLabels) (right, unreached float64) {
	tested := float64(metric.Assigned(truth) - len(known.Nodes))
	for u, c := range found {
		if c == truth[u] {
			right++
		} else if int(c) == len(known.Names) && truth[u] != graph.Unassigned {
			unreached++
		}
	}
	return (right - float64(len(known.Nodes))) / tested, unreached / tested
}

// overlapTable is best-match F1 from the found communities' side, as the paper has it, and then from the truth's.
func (s *settings) overlapTable(ctx context.Context) error {
	type maker func(seed uint64) (*generate.Planted, error)
	lfr := func(mixing, degree float64, least, overlapping, memberships int) maker {
		return func(seed uint64) (*generate.Planted, error) {
			m := generate.DefaultLFR()
			m.Seed, m.Mixing, m.MeanDegree, m.MinSize, m.MaxSize, m.Overlapping, m.Memberships = seed, mixing, degree, least, 50, overlapping, memberships
			return m.Generate(ctx)
		}
	}
	groups := func(inside float64) maker {
		return func(seed uint64) (*generate.Planted, error) {
			m := generate.DefaultAGM()
			m.Seed, m.PIn = seed, []float64{inside}
			return m.Generate(ctx)
		}
	}
	public := func(name string) maker {
		return func(uint64) (*generate.Planted, error) {
			edges, truth := s.public(name)
			return labelled(ctx, edges, truth, false)
		}
	}
	variants := [][][2]string{nil, {{"polish", "false"}},
		{{"polish", "false"}, {"loose", "apart"}, {"smallest", "5"}, {"local", "lpa:potts=0.1"}, {"global", "lpa:potts=0.1"}}, {{"global", "leiden"}}}
	fmt.Println("| graph | **egosplit** | `--polish=false` | the paper's settings | `--global leiden` | the paper |\n| --- | ---: | ---: | ---: | ---: | ---: |")
	for _, set := range []struct {
		name, paper string
		make        maker
	}{
		{"LFR, mixing 0.01", "0.937", lfr(0.01, 25, 20, 500, 3)}, {"LFR, mixing 0.1", "0.788", lfr(0.1, 10, 5, 100, 2)}, {"LFR, mixing 0.3", "0.671", lfr(0.3, 10, 5, 100, 2)},
		{"groups of 40, density 0.5", "", groups(0.5)}, {"groups of 40, density 0.3", "", groups(0.3)}, {"groups of 40, density 0.2", "", groups(0.2)},
		{"amazon-sampled", "", public("amazon-sampled")}, {"dblp-sampled", "", public("dblp-sampled")}, {"youtube-sampled", "", public("youtube-sampled")},
	} {
		sides := make([][2][]float64, len(variants))
		for seed := uint64(1); seed <= 10; seed++ {
			p, err := set.make(seed)
			if err != nil {
				return err
			}
			for v, settings := range variants {
				result, err := detect(ctx, "egosplit", method.Input{Graph: p.Graph, Seed: seed}, settings...)
				if err != nil {
					return err
				}
				fromTruth, fromFound := metric.BestMatch(p.Truth, result.Cover)
				sides[v] = [2][]float64{append(sides[v][0], fromFound), append(sides[v][1], fromTruth)}
			}
		}
		fmt.Printf("| %s |", set.name)
		for _, side := range sides {
			fmt.Printf(" %.3f, %.3f |", mean(side[0]), mean(side[1]))
		}
		fmt.Printf(" %s |\n", set.paper)
	}
	return nil
}
