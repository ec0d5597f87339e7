package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
)

const factorSeeds = 3

// plantedMaker makes a graph with its truth.
type plantedMaker func(ctx context.Context, seed uint64) (*generate.Planted, error)

// publicMaker has only the nodes that have edges.
func (s *settings) publicMaker(name string) plantedMaker {
	return func(ctx context.Context, _ uint64) (*generate.Planted, error) {
		edges, truth := s.public(name)
		return labelled(ctx, edges, truth, false)
	}
}

// resultScorer scores a result against the truth.
type resultScorer func(ctx context.Context, truth *graph.Cover, found *method.Result) ([]float64, error)

// meanOfSeeds is the mean of each score of a method, named as for runOrStart, with k the number of true communities.
func (maker plantedMaker) meanOfSeeds(ctx context.Context, name string, score resultScorer) (means []float64, err error) {
	for seed := uint64(1); seed <= factorSeeds; seed++ {
		p, err := maker(ctx, seed)
		if err != nil {
			return nil, err
		}
		found, err := runOrStart(ctx, name, method.Input{Graph: p.Graph, K: p.Truth.Len(), Seed: seed})
		if err != nil {
			return nil, err
		}
		scores, err := score(ctx, p.Truth, found)
		if err != nil {
			return nil, err
		}
		means = append(means, make([]float64, len(scores)-len(means))...)
		for i, x := range scores {
			means[i] += x / factorSeeds
		}
	}
	return means, nil
}

// runOrStart runs a method, which is not told k if its name ends in " without k". "leiden start" and "svd start" are those starts alone.
func runOrStart(ctx context.Context, name string, in method.Input) (*method.Result, error) {
	if start, ok := strings.CutSuffix(name, " start"); ok {
		return detect(ctx, "nmf:iterations=0:start="+start, in)
	} else if name, ok := strings.CutSuffix(name, " without k"); ok {
		in.K = 0
		return detect(ctx, name, in)
	}
	return detect(ctx, name, in)
}

// nmiAndAccuracy counts a node in no community as in the largest, so that leaving out hard nodes gains nothing.
func nmiAndAccuracy(ctx context.Context, truth *graph.Cover, found *method.Result) ([]float64, error) {
	classes, _ := truth.Partition()
	complete := slices.Clone(found.Partition)
	for u, c := range complete {
		complete[u] = max(0, c)
	}
	crossed := metric.Cross(classes, complete)
	accuracy, _, err := crossed.OneToOne(ctx)
	return []float64{crossed.NMI(), accuracy}, err
}

// f1AndONMI is best-match F1, as the mean of its two sides, and McDaid's overlapping NMI.
func f1AndONMI(ctx context.Context, truth *graph.Cover, found *method.Result) ([]float64, error) {
	overlaps, err := metric.Intersect(ctx, truth, found.Communities())
	if err != nil {
		return nil, err
	}
	fromTruth, fromFound := overlaps.BestMatch()
	_, onmi := overlaps.ONMI()
	return []float64{(fromTruth + fromFound) / 2, onmi}, nil
}

type factorColumn struct {
	heading string
	maker   plantedMaker
}

// factorRow is a method as for runOrStart. With no method, the label goes on with cells from a paper.
type factorRow struct{ label, method string }

func printFactorTable(ctx context.Context, columns []factorColumn, rows []factorRow, score resultScorer) error {
	fmt.Print("| method |")
	for _, c := range columns {
		fmt.Printf(" %s |", c.heading)
	}
	fmt.Println("\n| --- |" + strings.Repeat(" ---: |", len(columns)))
	for _, row := range rows {
		fmt.Printf("| %s |", row.label)
		for i := 0; row.method != "" && i < len(columns); i++ {
			means, err := columns[i].maker.meanOfSeeds(ctx, row.method, score)
			if err != nil {
				return fmt.Errorf("%s on %s: %w", row.method, columns[i].heading, err)
			}
			fmt.Printf(" %.3f, %.3f |", means[0], means[1])
		}
		fmt.Println()
	}
	return nil
}

func (s *settings) publicColumns(names ...string) (columns []factorColumn) {
	for _, name := range names {
		columns = append(columns, factorColumn{name, s.publicMaker(name)})
	}
	return columns
}

// factorTable is NMI and accuracy. The paper's figures are from Ye, Chen and Zheng (2018).
func (s *settings) factorTable(ctx context.Context) error {
	return printFactorTable(ctx, s.publicColumns("email-eu-core", "wiki", "cora", "citeseer", "pubmed", "polblogs"), []factorRow{
		{"**nmf**", "nmf"}, {"its start alone", "svd start"}, {"`--start cold`", "nmf:start=cold"},
		{"the paper | 0.675, 0.585 | 0.267, 0.303 | 0.285, 0.410 | 0.132, 0.307 | 0.161, 0.513 |", ""},
		{"the leiden start of all below, alone", "leiden start"},
		{"**nsed**", "nsed"}, {"`--start cold`", "nsed:start=cold"},
		{"the paper | 0.685, 0.618 | 0.266, 0.298 | 0.293, 0.423 | 0.149, 0.345 | 0.173, 0.520 |", ""},
		{"**danmf**", "danmf"}, {"`--pretraining 50 --iterations 200`", "danmf:pretraining=50:iterations=200"}, {"`--start cold`", "danmf:start=cold"},
		{"the paper | 0.694, 0.636 | 0.341, 0.411 | 0.411, 0.550 | 0.183, 0.424 | 0.222, 0.639 |", ""},
		{"**mnmf**", "mnmf"}, {"`--start cold`", "mnmf:start=cold"},
		{"**bigclam** `--overlap=false`", "bigclam:overlap=false"}, {"`--start cold`", "bigclam:overlap=false:start=cold"},
		{"the paper | 0.580, 0.477 | 0.272, 0.255 | 0.186, 0.378 | 0.074, 0.305 | 0.029, 0.398 |", ""},
	}, nmiAndAccuracy)
}

// affiliationTable is F1 and overlapping NMI on planted graphs. The last is the LFR setting of DANMF's paper.
func (s *settings) affiliationTable(ctx context.Context) error {
	groups := func(inside float64) plantedMaker {
		return func(ctx context.Context, seed uint64) (*generate.Planted, error) {
			m := generate.DefaultAGM()
			m.Seed, m.PIn = seed, []float64{inside}
			return m.Generate(ctx)
		}
	}
	lfr := func(nodes, least, most, overlapping int, mixing float64) plantedMaker {
		return func(ctx context.Context, seed uint64) (*generate.Planted, error) {
			m := generate.DefaultLFR()
			m.Seed, m.Nodes, m.MinSize, m.MaxSize, m.Overlapping, m.Mixing = seed, nodes, least, most, overlapping, mixing
			return m.Generate(ctx)
		}
	}
	return printFactorTable(ctx, []factorColumn{
		{"groups of 40, density 0.3", groups(0.3)}, {"density 0.15", groups(0.15)},
		{"LFR 1,000, mixing 0.3", lfr(1000, 20, 100, 333, 0.3)}, {"LFR 5,000, mixing 0.1, 60% in two", lfr(5000, 100, 250, 3000, 0.1)},
	}, []factorRow{
		{"the leiden start alone", "leiden start"},
		{"**bigclam**", "bigclam"}, {"without `-k`", "bigclam without k"}, {"`--start cold`", "bigclam:start=cold"},
		{"**communitygan**", "communitygan"}, {"without `-k`", "communitygan without k"}, {"`--start cold`", "communitygan:start=cold"},
		{"**danmf** `--overlap`", "danmf:overlap=true"}, {"`--hidden 512,128`", "danmf:overlap=true:hidden=512,128"}, {"`--start cold`", "danmf:overlap=true:start=cold"},
		{"**nocd**", "nocd"},
		{"**nmf** `--overlap`", "nmf:overlap=true"}, {"**nsed** `--overlap`", "nsed:overlap=true"}, {"**mnmf** `--overlap`", "mnmf:overlap=true"},
	}, f1AndONMI)
}

// sampledTable is F1 and overlapping NMI on the samples of CommunityGAN's paper.
func (s *settings) sampledTable(ctx context.Context) error {
	return printFactorTable(ctx, s.publicColumns("amazon-sampled", "youtube-sampled", "dblp-sampled"), []factorRow{
		{"**communitygan**", "communitygan"}, {"its starting fit, which is bigclam", "communitygan:epochs=0"}, {"the leiden start of that", "leiden start"},
		{"`--start cold`", "communitygan:start=cold"}, {"its starting fit", "communitygan:start=cold:epochs=0"},
		{"components", "components without k"},
	}, f1AndONMI)
}
