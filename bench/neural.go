package main

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

var attributedSets = []string{"cora", "citeseer", "acm", "dblp", "amazon-photo"}

func (s *settings) attributed(ctx context.Context, names []string) (sets []*publicSet, err error) {
	for _, name := range names {
		var set *publicSet
		if name == "dblp-four-area" {
			set, err = s.fourArea(ctx)
		} else {
			set, err = s.load(ctx, name, "edges features")
		}
		if err != nil {
			return nil, err
		}
		sets = append(sets, set)
	}
	return sets, nil
}

// printAccuracies prints accuracy and NMI. Each column is the mean over some inputs, with so many seeds for each.
func printAccuracies(ctx context.Context, names []string, columns [][]*publicSet, seeds int, rows []factorRow) error {
	fmt.Printf("| method | %s |\n| --- |%s\n", strings.Join(names, " | "), strings.Repeat(" ---: |", len(names)))
	for _, row := range rows {
		fmt.Printf("| %s |", row.label)
		for i := 0; row.method != "" && i < len(columns); i++ {
			var accuracies, nmis []float64
			for _, set := range columns[i] {
				scores, err := set.meanScores(ctx, row.method, seeds)
				if err != nil {
					return fmt.Errorf("%s on %s: %w", row.method, names[i], err)
				}
				accuracies, nmis = append(accuracies, scores.ACC), append(nmis, scores.NMI)
			}
			fmt.Printf(" %.3f, %.3f |", mean(accuracies), mean(nmis))
		}
		fmt.Println()
	}
	return nil
}

func (s *settings) wholeSets(ctx context.Context, names []string, rows []factorRow) error {
	sets, err := s.attributed(ctx, names)
	if err != nil {
		return err
	}
	return printAccuracies(ctx, names, slices.Collect(slices.Chunk(sets, 1)), 3, rows)
}

func (s *settings) neuralTable(ctx context.Context) error {
	return s.wholeSets(ctx, attributedSets, []factorRow{
		{"**auto**", "auto"},
		{"**ns4gc**", "ns4gc"}, {"`--smoothing 0`", "ns4gc:smoothing=0"}, {"rerun by others | 0.749, 0.594 | | | | –, 0.726", ""},
		{"**agc**", "agc"}, {"its authors' rules, at 12 rounds | 0.689, 0.537 | 0.680, 0.419 | | |", ""},
		{"**dmon**", "dmon"}, {"rerun by others | 0.530, 0.438 | | | | –, 0.627", ""}, {"the paper, k = 16, not checked | –, 0.488 | –, 0.337 | | | –, 0.633", ""},
		{"**sdcn**", "sdcn"}, {"the paper | | 0.660, 0.387 | 0.905, 0.683 | 0.681, 0.395 |", ""},
		{"leiden, on the edges alone", "leiden"}, {"kmeans, on the features alone", "kmeans"},
	})
}

func (s *settings) neuralViewsTable(ctx context.Context) error {
	return s.wholeSets(ctx, []string{"acm-multiview", "imdb-multiview", "dblp-four-area"}, []factorRow{
		{"**auto**", "auto"}, {"**o2mac**", "o2mac"}, {"`--gamma 0`, no self-training", "o2mac:gamma=0:epochs=1"},
		{"the paper, not checked | 0.904, 0.692 | 0.450, 0.042 | 0.907, 0.729", ""}, {"leiden, on the edges alone", "leiden"},
	})
}

func (s *settings) halvesTable(ctx context.Context) error {
	names := []string{"cora", "citeseer", "acm", "dblp", "acm-multiview"}
	sets, err := s.attributed(ctx, names)
	if err != nil {
		return err
	}
	columns := make([][]*publicSet, len(sets))
	for i, set := range sets {
		for draw := range uint64(3) {
			half, err := set.half(ctx, draw)
			if err != nil {
				return err
			}
			columns[i] = append(columns[i], half)
		}
	}
	return printAccuracies(ctx, names, columns, 1, []factorRow{{"**auto**", "auto"}, {"ns4gc", "ns4gc"}, {"agc", "agc"}, {"dmon", "dmon"}, {"sdcn", "sdcn"}, {"o2mac", "o2mac"}})
}

// half is a random half of the nodes, with the edges among them.
func (set *publicSet) half(ctx context.Context, draw uint64) (_ *publicSet, err error) {
	nodes, random, place := work.Sequence(set.Len()), work.Stream(200, draw), work.Filled(set.Len(), graph.Unassigned)
	random.Shuffle(nodes)
	nodes = slices.Sorted(slices.Values(nodes[:len(nodes)/2]))
	for at, u := range nodes {
		place[u] = int32(at)
	}
	half := &publicSet{set.Input, set.truth.Renumbered(len(nodes), place)}
	half.Views = nil
	for _, view := range set.Views {
		own := view.Induced(nodes, func(u int32) int32 { return place[u] })
		own.IDs, half.Views = set.IDs().Pick(nodes), append(half.Views, own)
	}
	half.Graph, err = graph.Fuse(ctx, half.Views...)
	return half, err
}

// gcnTable is accuracy on the other nodes, over three draws of 20 labels a class.
func (s *settings) gcnTable(ctx context.Context) error {
	sets, err := s.attributed(ctx, attributedSets)
	if err != nil {
		return err
	}
	fmt.Printf("| method | %s |\n| --- |%s\n", strings.Join(attributedSets, " | "), strings.Repeat(" ---: |", len(sets)))
	for _, name := range []string{"gcn", "lpa-seeded"} {
		fmt.Printf("| %s |", name)
		for _, set := range sets {
			accuracy, err := set.labelAccuracy(ctx, name, 3)
			if err != nil {
				return err
			}
			fmt.Printf(" %.3f |", accuracy)
		}
		fmt.Println()
	}
	return nil
}

func (set *publicSet) labelAccuracy(ctx context.Context, name string, draws uint64) (float64, error) {
	var accuracies []float64
	in := set.Input
	truth, _ := set.truth.Partition()
	for draw := range draws {
		in.K, in.Seed, in.Labels = 0, draw+1, drawLabels(truth, draw)
		result, err := detect(ctx, name, in)
		if err != nil {
			return 0, err
		}
		accuracy, _ := judgeLabels(truth, result.Partition, in.Labels)
		accuracies = append(accuracies, accuracy)
	}
	return mean(accuracies), nil
}
