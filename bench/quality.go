package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/review"
)

func (s *settings) quality(ctx context.Context) error {
	airdrop, err := s.airdrop(ctx)
	if err != nil {
		return err
	}
	sets := []fraudSet{airdrop, s.ecommerce(), s.amlsim(), s.p2p(), s.yelp()}
	for _, seed := range []uint64{11, 12, 13} {
		set, err := s.generated(ctx, generate.Rings{Accounts: 100_000, FraudShare: 0.02, Seed: seed})
		if err != nil {
			return err
		}
		sets = append(sets, set)
	}
	fmt.Println("| data | chance | components, best cap | **find** | bad in first 100 | rings recovered | `--method leiden` | `--method components` | a tenth known |")
	fmt.Println("| --- | ---: | ---: | ---: | ---: | ---: | ---: | ---: | ---: |")
	for _, set := range sets {
		if err := s.ringRow(ctx, set); err != nil {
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

func (s *settings) ringRow(ctx context.Context, set fraudSet) error {
	var cards []*review.Scorecard
	for _, variant := range []struct {
		method string
		known  bool
	}{{"", false}, {"leiden", false}, {"components", false}, {"", true}} {
		card, err := s.backtest(ctx, set, variant.method, variant.known)
		if err != nil {
			return err
		}
		cards = append(cards, card)
	}
	card, recovered := cards[0], ""
	if card.TrueRings > 0 {
		recovered = fmt.Sprintf("%d of %d", *card.Run.RingsRecovered, card.TrueRings)
	}
	fmt.Printf("| %s | %.3f | %.3f | **%.3f** | %.0f | %s | %.3f | %.3f | %.3f |\n", set.name, card.Baselines[0].AveragePrecision, bestComponents(card),
		card.Run.AveragePrecision, 100*card.Run.PrecisionAt100, recovered, cards[1].Run.AveragePrecision, cards[2].Run.AveragePrecision, cards[3].Run.AveragePrecision)
	return nil
}

func bestComponents(card *review.Scorecard) float64 {
	return card.Baselines[len(card.Baselines)-1].AveragePrecision
}

// backtest runs find with its defaults, but for the method and a tenth of the bad accounts as known.
func (s *settings) backtest(ctx context.Context, set fraudSet, methodName string, known bool) (*review.Scorecard, error) {
	truth, err := review.ReadTruth(ctx, set.truth, review.TruthOptions{})
	if err != nil {
		return nil, err
	}
	options := ringfinder.FindOptions{Tables: set.tables, Seed: 1}
	if methodName != "" {
		if options.Method, err = ringfinder.NewMethodForFind(methodName); err != nil {
			return nil, err
		}
	}
	for i, account := range truth.Accounts {
		if draw := work.Stream(1, uint64(i)); known && draw.Below(10) == 0 {
			options.Known = append(options.Known, account)
		}
	}
	found, err := ringfinder.Find(ctx, options)
	if err != nil {
		return nil, err
	}
	if _, err := found.Save(ctx, s.scratch("run"), ringfinder.SaveOptions{}); err != nil {
		return nil, err
	}
	return review.Backtest(ctx, s.scratch("run"), truth)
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
