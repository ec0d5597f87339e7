package main

import (
	"context"

	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method/anomaly"
)

// ringsInLFR adds ten rings of 10 to 40 nodes and density 0.6 to a numeric LFR graph. Nine in ten members copy one node's value
// in each of half the attributes. A sealed ring is of new nodes with one outside edge each; any other is of nodes that keep their edges.
func ringsInLFR(sealed bool) source {
	return func(ctx context.Context, seed uint64) ([]suspects, error) {
		model := lfrOf("numeric")
		model.Seed = seed
		a, _, err := model.Generate(ctx)
		if err != nil {
			return nil, err
		}
		random, edges, lists, columns := work.Stream(seed), a.Graph.EdgeList(), a.Communities.Lists(), a.Features.Columns
		link := func(u, v int32) { edges.Sources, edges.Targets = append(edges.Sources, u), append(edges.Targets, v) }
		var rings []int32
		for range 10 {
			members := make([]int32, 10+random.Below(31))
			for i := range members {
				if members[i] = int32(random.Below(model.Nodes)); sealed {
					link(members[i], int32(len(columns[0].Values)))
					members[i] = int32(len(columns[0].Values))
					for c := range columns {
						columns[c].Values = append(columns[c].Values, random.Float())
					}
				}
			}
			members = sorted.Distinct(members)
			copied, template := work.Sequence(len(columns)), random.Below(model.Nodes)
			random.Shuffle(copied)
			for i, u := range members {
				for _, v := range members[:i] {
					if random.Float() < 0.6 {
						link(u, v)
					}
				}
				for _, c := range copied[:len(copied)/2] {
					if random.Float() < 0.9 {
						columns[c].Values[u] = columns[c].Values[template]
					}
				}
			}
			rings, lists = append(rings, int32(len(lists))), append(lists, members)
		}
		a.Features.Nodes = ids.Numbers(len(columns[0].Values))
		g, err := graph.Build(ctx, a.Features.Nodes.Len(), false, edges)
		if err != nil {
			return nil, err
		}
		g.IDs, g.Weights = a.Features.Nodes, nil
		return []suspects{{&generate.Attributed{Graph: g, Features: a.Features, Communities: graph.CoverOf(g.Len(), lists)}, rings}}, nil
	}
}

func (s *settings) anomalyRingsTable(ctx context.Context) error {
	rankers := []ranker{{name: "sbam, low"}, {name: "high", direction: anomaly.High}, {name: "ring", direction: anomaly.Ring},
		{name: "combined, ring", method: "combined", direction: anomaly.Ring}, {name: "amen, high", method: "amen", direction: anomaly.High},
		{name: "low conductance", take: func(c anomaly.Community) float64 { return -c.Conductance }},
		{name: "larger first", take: func(c anomaly.Community) float64 { return float64(c.Size) }}}
	printHead([]string{"rings"}, namesOf(rankers)...)
	for _, name := range []string{"sealed", "hijacked"} {
		aucs, err := ringsInLFR(name == "sealed").meanAreas(ctx, anomalySeeds, rankers...)
		if err != nil {
			return err
		}
		printRow([]string{name}, aucs...)
	}
	return nil
}
