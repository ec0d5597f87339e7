package main

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/table"
)

func (s *settings) quality(ctx context.Context) error {
	if err := s.publicTable(ctx); err != nil {
		return err
	}
	for _, part := range []struct {
		accounts int
		share    float64
		seeds    []uint64
		print    func(context.Context, []fraudSet) error
	}{{100_000, 0.02, []uint64{11, 12, 13}, s.plantedTable}, {1_000_000, 0.02, []uint64{14}, s.plantedTable}, {100_000, 0, []uint64{15, 16, 17}, cleanTable}} {
		var sets []fraudSet
		for _, seed := range part.seeds {
			set, err := s.generated(ctx, generate.Rings{Accounts: part.accounts, FraudShare: part.share, Seed: seed})
			if err != nil {
				return err
			}
			sets = append(sets, set)
		}
		fmt.Println()
		if err := part.print(ctx, sets); err != nil {
			return err
		}
	}
	fmt.Println("\n| graph | method | modularity, seed 1 | seeds 1 to 10 | disconnected |\n| --- | --- | ---: | ---: | ---: |")
	for _, file := range []string{"com-dblp/edges.csv.gz", "cora/edges.csv"} {
		for _, name := range []string{"leiden", "louvain"} {
			q, disconnected, err := modularities(ctx, s.data(file), name, 10)
			if err != nil {
				return err
			}
			fmt.Printf("| %s | %s | %.4f | %.4f to %.4f | %d |\n", file, name, q[0], slices.Min(q), slices.Max(q), disconnected)
		}
	}
	return nil
}

func (s *settings) publicTable(ctx context.Context) error {
	airdrop, err := s.airdrop(ctx)
	if err != nil {
		return err
	}
	unsplit := s.amlsim()
	unsplit.name += ", `--skip split`"
	unsplit.only = slices.DeleteFunc(link.AllClues(), func(c link.Clue) bool { return c == link.Split })
	leiden, err := ringfinder.NewMethodForFind("leiden")
	if err != nil {
		return err
	}
	fmt.Println("| data | chance | components, best cap | recipe | **find** | bad in first 100 | rings recovered | `--method leiden` | a tenth known |")
	fmt.Println("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
	for _, set := range []fraudSet{airdrop, s.ecommerce(), s.amlsim(), unsplit, s.p2p(), s.yelp()} {
		t, err := s.try(ctx, set, ringfinder.FindOptions{Only: set.only}, false)
		byLeiden, err2 := s.try(ctx, set, ringfinder.FindOptions{Only: set.only, Method: leiden}, false)
		known, err3 := s.try(ctx, set, ringfinder.FindOptions{Only: set.only}, true)
		if err := cmp.Or(err, err2, err3); err != nil {
			return err
		}
		precision, recipeRings := t.byRecipe()
		byRecipe, recovered := fmt.Sprintf("%.3f", precision), ""
		if set.only != nil {
			byRecipe = ""
		}
		if t.TrueRings > 0 {
			recovered = fmt.Sprintf("%d of %d (recipe %d)", *t.Run.RingsRecovered, t.TrueRings, recipeRings)
		}
		fmt.Printf("| %s | %.3f | %.3f | %s | **%.3f** | %.0f | %s | %.3f | %.3f |\n", set.name, t.Baselines[0].AveragePrecision, t.bestComponents(), byRecipe,
			t.Run.AveragePrecision, 100*t.Run.PrecisionAt100, recovered, byLeiden.Run.AveragePrecision, known.Run.AveragePrecision)
	}
	return nil
}

// folders scores data from elsewhere: each folder holds tables whose roles can be
// guessed, and truth/truth.csv with the columns account, ring and kind.
func (s *settings) folders(ctx context.Context) error {
	var planted, clean []fraudSet
	for _, folder := range s.args {
		set := fraudSet{name: filepath.Base(folder), truth: filepath.Join(folder, "truth", "truth.csv")}
		paths, err := filepath.Glob(filepath.Join(folder, "*.csv"))
		for _, path := range paths {
			set.tables = append(set.tables, event.Source{Path: path})
		}
		bad, err2 := table.ReadColumns(ctx, set.truth, "account")
		if err := cmp.Or(err, err2); err != nil {
			return err
		} else if len(bad) == 0 {
			clean = append(clean, set)
		} else {
			planted = append(planted, set)
		}
	}
	if err := s.plantedTable(ctx, planted); err != nil || clean == nil {
		return err
	}
	fmt.Println()
	return cleanTable(ctx, clean)
}

func modularities(ctx context.Context, path, name string, seeds uint64) (q []float64, disconnected int, err error) {
	g, _, err := graphio.ReadGraph(ctx, path, graphio.Options{})
	if err != nil {
		return nil, 0, err
	}
	m, err := ringfinder.NewMethod(name)
	if err != nil {
		return nil, 0, err
	}
	for seed := range seeds {
		result, err := ringfinder.Detect(ctx, m, method.Input{Graph: g, Seed: seed + 1})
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
