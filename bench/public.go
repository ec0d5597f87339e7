package main

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/table"
)

// publicSet is a data set as a method gets it, with K the number of its classes, and the truth.
type publicSet struct {
	method.Input
	truth *graph.Cover // nil if it has none
}

// load reads all the graphs of a data set, all its features, or both, as what says: "edges", "features" or "edges features".
func (s *settings) load(ctx context.Context, name, what string) (*publicSet, error) {
	set, network := &publicSet{}, &graphio.Network{Nodes: &ids.List{}}
	var views []*graphio.Network
	for kind := range strings.FieldsSeq(what) {
		for _, path := range table.Files(s.data(name + "/" + kind + "*")) {
			if kind == "edges" {
				view, err := graphio.Read(ctx, path, graphio.Options{})
				if err != nil {
					return nil, err
				}
				views = append(views, view)
			} else {
				t, err := graphio.ReadFeatures(ctx, path, graphio.FeatureOptions{})
				if err != nil {
					return nil, err
				}
				set.Features = append(set.Features, t)
			}
		}
	}
	if views != nil {
		var err error
		if network, err = graphio.Join(ctx, views...); err != nil {
			return nil, err
		} else if err = network.AddNodes(ctx, set.IDs()); err != nil {
			return nil, err
		} else if set.Views, err = network.Views(ctx); err != nil {
			return nil, err
		} else if set.Graph, err = graph.Fuse(ctx, set.Views...); err != nil {
			return nil, err
		}
	}
	paths, err := filepath.Glob(s.data(name + "/truth.csv*"))
	if len(paths) == 0 {
		return set, err
	}
	truth, err := graphio.ReadPartition(ctx, paths[0], table.Options{})
	if err == nil {
		set.truth, set.K = truth.Cover.Renumbered(set.Len(), set.IDs().Match(truth.Nodes)), truth.Cover.Len()
	}
	return set, err
}

// meanScores runs a method, named as on the command line, with the seeds from 1, and gives the mean NMI, ACC and modularity.
func (set *publicSet) meanScores(ctx context.Context, name string, seeds int) (means ringfinder.Scores, err error) {
	in, judge := set.Input, ringfinder.ScoreOptions{Graph: set.Graph, Resolution: 1}
	if set.truth != nil {
		judge.Truth, _ = set.truth.Partition()
	}
	for in.Seed = 1; in.Seed <= uint64(seeds); in.Seed++ {
		result, err := detect(ctx, name, in)
		if err != nil {
			return means, err
		}
		scores, err := ringfinder.Score(ctx, result.Partition, judge)
		if err != nil {
			return means, err
		}
		n := float64(seeds)
		means.NMI, means.ACC, means.Modularity = means.NMI+scores.NMI/n, means.ACC+scores.ACC/n, means.Modularity+scores.Modularity/n
	}
	return means, nil
}
