package main

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/plots"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method/anomaly"
	"github.com/ringfinder/ringfinder/metric"
)

// damaged swaps three tenths of each community for random neighbours of it.
func damaged(a *generate.Attributed, seed uint64) *graph.Cover {
	lists, random := a.Communities.Lists(), work.Stream(seed)
	for k, members := range lists {
		var around []int32
		for _, u := range members {
			around = append(around, a.Graph.Neighbours(u)...)
		}
		around, members = slices.DeleteFunc(sorted.Distinct(around), func(v int32) bool { return sorted.Has(members, v) }), slices.Clone(members)
		random.Shuffle(around)
		random.Shuffle(members)
		copy(members[:3*len(members)/10], around)
		lists[k] = sorted.Distinct(members)
	}
	return graph.CoverOf(a.Graph.Len(), lists)
}

// refinement is the best-match F1 of damaged communities before and after, and the weight of the planted attributes in the true ones.
func refinement(ctx context.Context, model generate.AttributedLFR, seed uint64) ([]float64, error) {
	model.Seed = seed
	a, _, err := model.Generate(ctx)
	if err != nil {
		return nil, err
	}
	f1 := func(found *graph.Cover) float64 {
		fromTruth, fromFound := metric.BestMatch(a.Communities, found)
		return (fromTruth + fromFound) / 2
	}
	start := damaged(a, seed)
	refined, err := ringfinder.Anomalies(ctx, inputOf(a, seed), start, anomaly.Options{Refine: true})
	if err != nil {
		return nil, err
	}
	given, err := ringfinder.Anomalies(ctx, inputOf(a, seed), a.Communities, anomaly.Options{})
	if err != nil {
		return nil, err
	}
	var weight, right, named float64
	for _, c := range given.Communities {
		for _, t := range c.Traits {
			if named++; slices.ContainsFunc(a.Subspaces[c.Number], func(column int32) bool { return a.Features.Columns[column].Name == t.Attribute }) {
				weight, right = weight+t.Weight, right+1
			}
		}
	}
	count := float64(len(given.Communities))
	return []float64{f1(start), f1(refined.Cover), weight / count, right / count / float64(model.Subspace), right / named}, nil
}

func (s *settings) refinementTable(ctx context.Context) error {
	printHead([]string{"attributes"}, "F1, damaged", "**F1, refined**", "weight on the planted", "planted that are named", "named that are planted")
	for _, kind := range generate.AttributeTypes {
		figures, err := overSeeds(anomalySeeds, func(seed uint64) ([]float64, error) { return refinement(ctx, lfrOf(kind), seed) })
		if err != nil {
			return err
		}
		printRow([]string{kind}, figures...)
	}
	return nil
}

func (s *settings) detectionCharts(ctx context.Context) error {
	methods := []string{"sbam", "egosplit", "sbam:detector=leiden", "leiden"}
	var charts []plots.Chart
	for _, c := range []struct {
		plots.Chart
		set func(model *generate.AttributedLFR, x float64)
	}{
		{plots.Chart{Title: "By mixing", X: "mixing", Xs: []float64{0.1, 0.3, 0.5, 0.6, 0.7}}, func(m *generate.AttributedLFR, x float64) { m.Mixing = x }},
		{plots.Chart{Title: "By size of graph", X: "nodes", LogX: true, Xs: []float64{1000, 5000, 20_000, 50_000}}, func(m *generate.AttributedLFR, x float64) { m.Nodes = int(x) }},
		{plots.Chart{Title: "By smallest community", X: "fewest members", Xs: []float64{10, 20, 40, 60, 80}}, func(m *generate.AttributedLFR, x float64) { m.MinSize = int(x) }},
	} {
		c.Y = "overlapping NMI"
		chart, err := sweep(c.Chart, methods, func(x float64) ([]float64, error) {
			model := lfrOf("numeric")
			model.Mixing, model.MixingSpread = 0.5, 0
			c.set(&model, x)
			return overSeeds(anomalySeeds, func(seed uint64) ([]float64, error) { return recoveries(ctx, model, methods, seed) })
		})
		if charts = append(charts, chart); err != nil {
			return err
		}
	}
	return s.plot("sbam-detection", charts...)
}

func recoveries(ctx context.Context, model generate.AttributedLFR, methods []string, seed uint64) (nmis []float64, err error) {
	model.Seed = seed
	a, _, err := model.Generate(ctx)
	if err != nil {
		return nil, err
	}
	for _, name := range methods {
		result, err := detect(ctx, name, inputOf(a, seed))
		if err != nil {
			return nil, err
		}
		overlaps, err := metric.Intersect(ctx, a.Communities, result.Communities())
		if err != nil {
			return nil, err
		}
		lfk, _ := overlaps.ONMI()
		nmis = append(nmis, lfk)
	}
	return nmis, nil
}
