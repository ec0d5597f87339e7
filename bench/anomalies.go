package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/plots"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/anomaly"
	"github.com/ringfinder/ringfinder/metric"
)

const anomalySeeds = 20

// suspects is a graph in which some communities were made anomalous.
type suspects struct {
	*generate.Attributed
	odd []int32
}

func inputOf(a *generate.Attributed, seed uint64) method.Input {
	return method.Input{Graph: a.Graph, Features: []*feature.Table{a.Features}, Seed: seed}
}

// ranker is a column of a table of anomalies: a method, and what to take from its result, if not the score.
type ranker struct {
	name, method, strategy string
	direction              anomaly.Direction
	take                   func(anomaly.Community) float64
}

var (
	bySBAM        = ranker{name: "**sbam**"}
	byCombined    = ranker{name: "**combined**", method: "combined"}
	byAMEN        = ranker{name: "amen", method: "amen"}
	bySize        = ranker{name: "size", take: func(c anomaly.Community) float64 { return -float64(c.Size) }}
	byConductance = ranker{name: "conductance", take: func(c anomaly.Community) float64 { return c.Conductance }}
	bySameness    = ranker{name: "sameness", take: func(c anomaly.Community) float64 { return -c.Sameness }}
)

// areas is the area under the ROC curve of each ranker, over the communities of all the graphs together.
func areas(ctx context.Context, graphs []suspects, rankers []ranker, seed uint64) (aucs []float64, err error) {
	for _, by := range rankers {
		var scores []float64
		var odd []bool
		options := anomaly.Options{Method: by.method, Direction: by.direction, SBAM: ringfinder.NewSBAM()}
		if by.strategy != "" {
			options.SBAM.Strategy = by.strategy
		}
		for _, g := range graphs {
			ranking, err := ringfinder.Anomalies(ctx, inputOf(g.Attributed, seed), g.Communities, options)
			if err != nil {
				return nil, err
			}
			for _, c := range ranking.Communities {
				if by.take != nil {
					c.Score = by.take(c)
				}
				scores, odd = append(scores, c.Score), append(odd, sorted.Has(g.odd, c.Number))
			}
		}
		aucs = append(aucs, metric.RankByScore(scores, odd).AUC())
	}
	return aucs, nil
}

// overSeeds is the mean of each figure over the seeds from 1.
func overSeeds(seeds int, measure func(seed uint64) ([]float64, error)) (means []float64, err error) {
	for seed := 1; seed <= seeds; seed++ {
		figures, err := measure(uint64(seed))
		if err != nil {
			return nil, err
		}
		means = append(means, make([]float64, len(figures)-len(means))...)
		for i, x := range figures {
			means[i] += x / float64(seeds)
		}
	}
	return means, nil
}

// source makes the graphs of one seed.
type source func(ctx context.Context, seed uint64) ([]suspects, error)

func (graphs source) meanAreas(ctx context.Context, seeds int, rankers ...ranker) ([]float64, error) {
	return overSeeds(seeds, func(seed uint64) ([]float64, error) {
		made, err := graphs(ctx, seed)
		if err != nil {
			return nil, err
		}
		return areas(ctx, made, rankers, seed)
	})
}

func perturbedLFR(model generate.AttributedLFR, kind string, strength float64) source {
	return func(ctx context.Context, seed uint64) ([]suspects, error) {
		model.Seed = seed
		a, _, err := model.Generate(ctx)
		if err != nil {
			return nil, err
		}
		p := generate.Perturbation{Kind: kind, Share: 0.1, Strength: strength, Seed: seed}
		odd := p.Choose(a.Communities)
		a, err = p.Apply(ctx, a, odd)
		return []suspects{{a, odd}}, err
	}
}

func lfrOf(kind string) generate.AttributedLFR {
	model := generate.DefaultAttributedLFR()
	model.Type = kind
	return model
}

// circles are the four Facebook ego networks, with their circles of five members to half of the nodes.
func (s *settings) circles(ctx context.Context) (egos []*generate.Attributed, err error) {
	for _, ego := range []string{"0", "107", "348", "686"} {
		set, err := s.load(ctx, "facebook-ego-"+ego, "edges features")
		if err != nil {
			return nil, err
		}
		kept := slices.DeleteFunc(set.truth.Lists(), func(members []int32) bool { return len(members) < 5 || 2*len(members) > set.Len() })
		egos = append(egos, &generate.Attributed{Graph: set.Graph, Features: set.Features[0].Over(set.Graph.IDs), Communities: graph.CoverOf(set.Len(), kept)})
	}
	return egos, nil
}

// perturbedCircles perturbs five circles in all.
func perturbedCircles(egos []*generate.Attributed, kind string) source {
	return func(ctx context.Context, seed uint64) (graphs []suspects, err error) {
		var odd []int32
		for _, ego := range egos {
			odd = append(odd, make([]int32, ego.Communities.Len())...)
		}
		copy(odd, []int32{1, 1, 1, 1, 1})
		random := work.Stream(seed)
		random.Shuffle(odd)
		for _, ego := range egos {
			own := slices.DeleteFunc(work.Sequence(ego.Communities.Len()), func(k int32) bool { return odd[k] == 0 })
			a, err := generate.Perturbation{Kind: kind, Strength: 0.5, Seed: seed}.Apply(ctx, ego, own)
			if err != nil {
				return nil, err
			}
			graphs, odd = append(graphs, suspects{a, own}), odd[ego.Communities.Len():]
		}
		return graphs, nil
	}
}

func namesOf(rankers []ranker) (names []string) {
	for _, by := range rankers {
		names = append(names, by.name)
	}
	return names
}

func (s *settings) anomalyTable(ctx context.Context) error {
	egos, err := s.circles(ctx)
	if err != nil {
		return err
	}
	type row struct {
		data, kind string
		source
	}
	var rows []row
	kinds, even := generate.PerturbationKinds[:3], lfrOf("numeric")
	for _, data := range generate.AttributeTypes[:3] {
		for _, kind := range kinds {
			rows = append(rows, row{data, kind, perturbedLFR(lfrOf(data), kind, 0.3)})
		}
	}
	gappy := lfrOf("mixed")
	gappy.Missing, even.Mixing, even.MixingSpread = 0.2, 0.2, 0
	rows = append(rows, row{"mixed, a fifth missing", "attribute", perturbedLFR(gappy, "attribute", 0.3)},
		row{"numeric, strength 0.1", "both", perturbedLFR(lfrOf("numeric"), "both", 0.1)}, row{"numeric, all mixing 0.2", "structure", perturbedLFR(even, "structure", 0.3)})
	for _, kind := range kinds {
		rows = append(rows, row{"Facebook", kind, perturbedCircles(egos, kind)})
	}
	rankers := []ranker{{name: "distance", strategy: "distance"}, {name: "entropy", strategy: "entropy"}, bySBAM, byCombined,
		byAMEN, {name: "oddball", method: "oddball"}, {name: "soda", method: "soda"}, bySize, byConductance, bySameness}
	printHead([]string{"data", "perturbed"}, namesOf(rankers)...)
	for _, r := range rows {
		aucs, err := r.meanAreas(ctx, anomalySeeds, rankers...)
		if err != nil {
			return err
		}
		printRow([]string{r.data, r.kind}, aucs...)
	}
	return nil
}

func (s *settings) strengthCharts(ctx context.Context) error {
	rankers := []ranker{bySBAM, byCombined, byAMEN, byConductance, bySameness, bySize}
	var charts []plots.Chart
	for _, kind := range generate.PerturbationKinds[:3] {
		chart, err := sweep(plots.Chart{Title: "Perturbed: " + kind, X: "strength", Y: "AUC", Xs: []float64{0.05, 0.1, 0.2, 0.3, 0.5}}, namesOf(rankers),
			func(x float64) ([]float64, error) {
				return perturbedLFR(lfrOf("numeric"), kind, x).meanAreas(ctx, anomalySeeds, rankers...)
			})
		if charts = append(charts, chart); err != nil {
			return err
		}
	}
	return s.plot("anomaly-strength", charts...)
}

func (s *settings) anomalySpeed(context.Context) error {
	if err := s.build(); err != nil {
		return err
	}
	printHead([]string{"graph", "job"}, "seconds", "MB", "over Leiden's")
	for _, set := range []struct {
		name    string
		options []string
	}{
		{"1M nodes, 20,000 communities", []string{"--nodes", "1000000"}},
		{"1M nodes, 10 communities", []string{"--nodes", "1000000", "--min-size", "100000", "--max-size", "100000"}},
	} {
		folder := s.scratch("attributed-lfr")
		if _, err := s.ours(append([]string{"generate", "attributed-lfr", "--seed", "7", "--out", folder}, set.options...)...)(); err != nil {
			return err
		}
		file := func(name string) string { return filepath.Join(folder, name+".csv") }
		anomalies := func(args ...string) side {
			return s.ours(append([]string{"anomalies", file("edges"), "--features", file("features"), "-o", s.scratch("anomalies.csv")}, args...)...)
		}
		jobs, sides := []string{"`detect --method leiden`"}, []side{s.ours("detect", file("edges"), "--method", "leiden", "-o", s.scratch("communities.csv"))}
		for _, spec := range anomaly.Specs() {
			if len(set.options) == 2 || spec.Name == "sbam" {
				jobs, sides = append(jobs, spec.Name), append(sides, anomalies("--communities", file("truth"), "--method", spec.Name))
			}
		}
		jobs, sides = append(jobs, "sbam `--refine`"), append(sides, anomalies("--communities", file("truth"), "--refine"))
		if len(set.options) == 2 {
			jobs, sides = append(jobs, "sbam, none given", "sbam, none given, `--detector lpa`"), append(sides, anomalies(), anomalies("--detector", "lpa"))
		}
		m, err := s.alternate(sides...)
		if err != nil {
			return err
		}
		for i, job := range jobs {
			fmt.Printf("| %s | %s | %.1f | %.0f | %.1f |\n", set.name, job, m[i].Seconds, m[i].Megabytes, m[i].Seconds/m[0].Seconds)
		}
	}
	return nil
}
