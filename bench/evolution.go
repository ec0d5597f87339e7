package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/plots"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/metapath"
	"github.com/ringfinder/ringfinder/method/evolution"
	"github.com/ringfinder/ringfinder/metric"
	"github.com/ringfinder/ringfinder/table"
)

const evolutionSeeds = 30

var variants = []string{evolution.Static, evolution.Online, evolution.Regularized}

// inSteps is a relation among so many numbered nodes, with one list of edges for each step.
func inSteps(from, to string, nodes int, edges []graph.Edges) metapath.Relation {
	n := &graphio.Network{Nodes: ids.Numbers(nodes), Edges: edges, Clock: table.Steps}
	for t, list := range edges {
		n.Times = append(n.Times, work.Filled(len(list.Sources), table.Time(t)*table.Steps.Day()))
	}
	return metapath.Relation{From: from, To: to, Network: n}
}

func cut(ctx context.Context, every, from string, relations ...metapath.Relation) (*evolution.Network, error) {
	span, err := table.ParseSpan(every)
	if err != nil {
		return nil, err
	}
	return evolution.Cut(ctx, relations, span, from)
}

// meanNMI is over the snapshots and the first modes, among the active nodes that have a true class.
func meanNMI(h *ringfinder.Evolution, modes int, class func(t, mode int, id string) int32) float64 {
	var nmis []float64
	for t, step := range h.Steps {
		place, _ := step.Cover.Partition()
		truth, found := make([]graph.Partition, modes), make([]graph.Partition, modes)
		for row, u := range h.Snapshots[t].Nodes {
			if mode := h.ModeOf(u); mode < modes {
				if c := class(t, mode, h.Modes[mode].Nodes.At(u-h.Modes[mode].First)); c != graph.Unassigned {
					truth[mode], found[mode] = append(truth[mode], c), append(found[mode], place[row])
				}
			}
		}
		for mode := range truth {
			if truth[mode] != nil {
				nmis = append(nmis, metric.Cross(truth[mode], found[mode].Compact()).NMI())
			}
		}
	}
	return mean(nmis)
}

// multimodeNMIs runs each of the options on the same graphs.
func multimodeNMIs(ctx context.Context, model generate.Multimode, seeds int, all ...evolution.Options) (means []float64, bySeed [][]float64, err error) {
	bySeed = make([][]float64, seeds)
	jobs := make([]func() error, seeds)
	for i := range jobs {
		jobs[i] = func() error {
			ctx, model := work.Alone(ctx), model
			model.Seed = uint64(i + 1)
			made, err := model.Generate(ctx)
			if err != nil {
				return err
			}
			var relations []metapath.Relation
			for r, pair := range generate.ModePairs {
				relations = append(relations, inSteps(generate.ModeNames[pair[0]], generate.ModeNames[pair[1]], slices.Max(model.Sizes), made.Edges[r]))
			}
			n, err := cut(ctx, "1", "", relations...)
			for _, options := range all {
				var h *ringfinder.Evolution
				if options.K, options.Seed = model.Groups, model.Seed; err == nil {
					h, err = ringfinder.Evolve(ctx, n, nil, options)
				}
				if err != nil {
					return err
				}
				bySeed[i] = append(bySeed[i], meanNMI(h, 3, func(t, mode int, id string) int32 {
					u, _ := strconv.Atoi(id)
					return made.Truth[mode][t][u]
				}))
			}
			return nil
		}
	}
	if err := work.All(ctx, jobs...); err != nil {
		return nil, nil, err
	}
	means, err = overSeeds(seeds, func(seed uint64) ([]float64, error) { return bySeed[seed-1], nil })
	return means, bySeed, err
}

func eachVariant(raw bool, weight float64, names ...string) (all []evolution.Options) {
	for _, name := range names {
		o := evolution.Default()
		o.Variant, o.Raw, o.TemporalWeight = name, raw, weight
		all = append(all, o)
	}
	return all
}

func multimodeOf(noise float64, slow bool) generate.Multimode {
	model := generate.DefaultMultimode()
	if model.Noise = noise; slow {
		model.Moving = []float64{0.05}
	}
	return model
}

func (s *settings) multimodeTable(ctx context.Context) error {
	printHead([]string{"moving", "noise", "seeds on which regularized beats static"}, "static", "online", "**regularized**", "raw: static", "online", "regularized")
	for _, moving := range []string{"20% to 50%", "5%"} {
		for _, noise := range []float64{0, 0.2, 0.3, 0.4, 0.5, 0.55} {
			options := append(eachVariant(false, evolution.Default().TemporalWeight, variants...), eachVariant(true, 30, variants...)...)
			means, bySeed, err := multimodeNMIs(ctx, multimodeOf(noise, moving == "5%"), evolutionSeeds, options...)
			if err != nil {
				return err
			}
			wins := len(slices.DeleteFunc(bySeed, func(nmis []float64) bool { return nmis[2] <= nmis[0] }))
			printRow([]string{moving, fmt.Sprint(noise), fmt.Sprint(wins)}, means...)
		}
	}
	return nil
}

func (s *settings) temporalWeightCharts(ctx context.Context) error {
	var charts []plots.Chart
	for _, chart := range []plots.Chart{
		{Title: "Raw", X: "temporal weight, in the data's units", Xs: []float64{0.01, 1, 10, 30, 100, 300, 1000}},
		{Title: "Scaled, the default", X: "temporal weight, relative", Xs: []float64{0.01, 0.1, 0.3, 1, 3, 10, 1000}},
	} {
		chart.Y, chart.LogX = "NMI", true
		chart, err := sweep(chart, []string{"online", "regularized", "5% moving: online", "5% moving: regularized"}, func(weight float64) (nmis []float64, err error) {
			for _, slow := range []bool{false, true} {
				means, _, err := multimodeNMIs(ctx, multimodeOf(0.4, slow), evolutionSeeds, eachVariant(chart.Title == "Raw", weight, variants[1:]...)...)
				if nmis = append(nmis, means...); err != nil {
					return nil, err
				}
			}
			return nmis, nil
		})
		if charts = append(charts, chart); err != nil {
			return err
		}
	}
	return s.plot("temporal-weight", charts...)
}

// dynamicSet is public relations with times, of whose first mode the classes are known.
type dynamicSet struct {
	name, every, from string
	k                 int
	relations         [][3]string // two modes and a file
	unscored          string      // a class
}

var (
	primarySchool = dynamicSet{"primary-school", "1h", "", 10, [][3]string{{"pupil", "pupil", "edges.csv.gz"}}, "Teachers"}
	visPapers     = dynamicSet{"vis-papers", "1y", "2006", 3, [][3]string{{"paper", "author", "edges.paper-author.csv.gz"}, {"paper", "term", "edges.paper-term.csv.gz"}}, ""}
)

func (s *settings) dynamicNMIs(ctx context.Context, set dynamicSet, seeds int, all ...evolution.Options) ([]float64, error) {
	var relations []metapath.Relation
	for _, r := range set.relations {
		network, err := graphio.Read(ctx, s.data(set.name+"/"+r[2]), graphio.Options{Timed: true})
		if err != nil {
			return nil, err
		}
		relations = append(relations, metapath.Relation{From: r[0], To: r[1], Network: network})
	}
	truth, err := graphio.ReadPartition(ctx, s.data(set.name+"/truth.csv"), table.Options{})
	if err != nil {
		return nil, err
	}
	classes := map[string]int32{}
	for u, c := range truth.Partition {
		if truth.Names.At(c) != set.unscored {
			classes[truth.Nodes.At(int32(u))] = c + 1
		}
	}
	n, err := cut(ctx, set.every, set.from, relations...)
	if err != nil {
		return nil, err
	}
	return overSeeds(seeds, func(seed uint64) (nmis []float64, err error) {
		for _, options := range all {
			options.K, options.Seed = []int{set.k}, seed
			h, err := ringfinder.Evolve(ctx, n, nil, options)
			if err != nil {
				return nil, err
			}
			nmis = append(nmis, meanNMI(h, 1, func(_, _ int, id string) int32 { return classes[id] - 1 }))
		}
		return nmis, nil
	})
}

func (s *settings) dynamicTable(ctx context.Context) error {
	printHead([]string{"data"}, "static", "online", "**regularized**", "weight 1: online", "regularized", "raw: static")
	for _, set := range []dynamicSet{primarySchool, visPapers} {
		nmis, err := s.dynamicNMIs(ctx, set, 3, slices.Concat(eachVariant(false, evolution.Default().TemporalWeight, variants...), eachVariant(false, 1, variants[1:]...), eachVariant(true, 0, evolution.Static))...)
		if err != nil {
			return err
		}
		printRow([]string{set.name}, nmis...)
	}
	return nil
}
