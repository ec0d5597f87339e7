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
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

// onGenerated prints a table of generated shops.
func (s *settings) onGenerated(accounts int, share float64, print func(context.Context, []fraudSet) error, seeds ...uint64) func(context.Context) error {
	return func(ctx context.Context) error {
		var sets []fraudSet
		for _, seed := range seeds {
			set, err := s.generated(ctx, generate.Rings{Accounts: accounts, FraudShare: share, Seed: seed})
			if err != nil {
				return err
			}
			sets = append(sets, set)
		}
		return print(ctx, sets)
	}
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

// attributesTable is average precision with the clue of attributes and without.
func (s *settings) attributesTable(ctx context.Context) error {
	shop := s.ecommerce()
	shop.tables[0].Attribute = event.Names{"source", "browser", "sex", "age"}
	sets := []fraudSet{shop}
	for seed := uint64(11); seed <= 13; seed++ {
		set, err := s.generated(ctx, generate.Rings{Accounts: 100_000, FraudShare: 0.02, Seed: seed})
		if sets = append(sets, set); err != nil {
			return err
		}
	}
	printHead([]string{"data"}, "`--skip attributes`", "**find**", "share of the first 100 rings with a subspace")
	for _, set := range sets {
		without, err := s.try(ctx, set, ringfinder.FindOptions{Only: slices.DeleteFunc(link.AllClues(), func(c link.Clue) bool { return c == link.Attributes })}, false)
		with, err2 := s.try(ctx, set, ringfinder.FindOptions{}, false)
		if err := cmp.Or(err, err2); err != nil {
			return err
		}
		first, share := with.found.Rings[:min(100, len(with.found.Rings))], 0.0
		for _, r := range first {
			share += float64(min(1, len(r.Subspace.Attributes))) / float64(len(first))
		}
		printRow([]string{set.name}, without.Run.AveragePrecision, with.Run.AveragePrecision, share)
	}
	return nil
}
