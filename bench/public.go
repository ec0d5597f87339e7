package main

import (
	"context"
	"path/filepath"
	"strings"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/metapath"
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
	var views []*graphio.Network
	for _, path := range table.Files(s.data(name + "/edges*")) {
		if strings.Contains(what, "edges") {
			view, err := graphio.Read(ctx, path, graphio.Options{})
			if err != nil {
				return nil, err
			}
			views = append(views, view)
		}
	}
	return s.complete(ctx, name, views, strings.Contains(what, "features"))
}

// complete joins views of a data set, and reads the rest of it.
func (s *settings) complete(ctx context.Context, name string, views []*graphio.Network, withFeatures bool) (*publicSet, error) {
	set := &publicSet{}
	for _, path := range table.Files(s.data(name + "/features*")) {
		if withFeatures {
			t, err := graphio.ReadFeatures(ctx, path, graphio.FeatureOptions{})
			if err != nil {
				return nil, err
			}
			set.Features = append(set.Features, t)
		}
	}
	if views != nil {
		network, err := graphio.Join(ctx, views...)
		if err != nil {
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

// fourArea has the three views of authors that O2MAC's paper takes: by a paper, a venue or a term in common.
func (s *settings) fourArea(ctx context.Context) (*publicSet, error) {
	const name = "dblp-four-area"
	var relations []metapath.Relation
	for _, mode := range []string{"author", "venue", "term"} {
		network, err := graphio.Read(ctx, s.data(name+"/edges.paper-"+mode+".csv.gz"), graphio.Options{})
		if err != nil {
			return nil, err
		}
		relations = append(relations, metapath.Relation{From: "paper", To: mode, Network: network})
	}
	var views []*graphio.Network
	for _, through := range []string{"paper", "paper-venue-paper", "paper-term-paper"} {
		view, err := metapath.Follow(ctx, relations, "author-"+through+"-author", metapath.Options{Ways: metapath.DefaultWays, Seed: 1})
		if err != nil {
			return nil, err
		}
		views = append(views, view)
	}
	return s.complete(ctx, name, views, true)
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
