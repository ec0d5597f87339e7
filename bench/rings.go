package main

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/bench/recipe"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/metric"
	"github.com/ringfinder/ringfinder/review"
	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

const firstRings = 50

// trial is one run of find, with its backtest.
type trial struct {
	*review.Scorecard
	found *ringfinder.Findings
	truth *review.Truth
}

// try runs find with its defaults, but for the options given, and perhaps with a tenth of the bad accounts known.
func (s *settings) try(ctx context.Context, set fraudSet, options ringfinder.FindOptions, known bool) (t trial, err error) {
	if t.truth, err = review.ReadTruth(ctx, set.truth, review.TruthOptions{}); err != nil {
		return t, err
	}
	options.Tables, options.Seed = set.tables, 1
	for i, account := range t.truth.Accounts {
		if draw := work.Stream(1, uint64(i)); known && draw.Below(10) == 0 {
			options.Known = append(options.Known, account)
		}
	}
	if t.found, err = ringfinder.Find(ctx, options); err != nil {
		return t, err
	}
	if _, err := t.found.Save(ctx, s.scratch("run"), ringfinder.SaveOptions{}); err != nil {
		return t, err
	}
	t.Scorecard, err = review.Backtest(ctx, s.scratch("run"), t.truth)
	return t, err
}

func (t trial) bestComponents() float64 { return t.Baselines[len(t.Baselines)-1].AveragePrecision }

// trueRings numbers the accounts by their true rings, of those that keep accepts.
func (t trial) trueRings(keep func(ring string) bool) graph.Partition {
	p, numbers := graph.Partition(work.Filled(t.found.Survey.Accounts, graph.Unassigned)), map[string]int32{}
	for i, a := range t.found.Evidence.Accounts.Find(t.truth.Accounts...) {
		name := ""
		if t.truth.Rings != nil {
			name = t.truth.Rings[i]
		}
		if _, ok := numbers[name]; a >= 0 && keep(name) {
			if !ok {
				numbers[name] = int32(len(numbers))
			}
			p[a] = numbers[name]
		}
	}
	return p
}

func anyRing(string) bool { return true }

func (t trial) foundRings(first int) graph.Partition {
	p := graph.Partition(work.Filled(t.found.Survey.Accounts, graph.Unassigned))
	for r, found := range t.found.Rings[:min(first, len(t.found.Rings))] {
		for _, m := range found.Members {
			p[m.Account] = int32(r)
		}
	}
	return p
}

// trueInFirst counts the first rings of the queue that match a true one.
func (t trial) trueInFirst() int {
	return metric.Recovered(t.foundRings(firstRings), t.trueRings(anyRing))
}

// byRecipe is the average precision of the reference recipe on the same events, and the rings it recovers.
func (t trial) byRecipe() (float64, int) {
	truth := t.trueRings(anyRing)
	bad := make([]bool, len(truth))
	for a, r := range truth {
		bad[a] = r != graph.Unassigned
	}
	place, rings := recipe.Rank(t.found.Evidence.Events)
	return metric.Rank(place, bad).AveragePrecision(), metric.Recovered(truth, rings)
}

// kindTally is, by kind, the rings recovered and the rings planted.
type kindTally map[string][2]int

// add counts a trial whose truth has a column kind. What follows a comma there is a variety of the kind.
func (tally kindTally) add(ctx context.Context, t trial, truthPath string) error {
	rows, err := table.ReadColumns(ctx, truthPath, "ring", "kind")
	kindOf := map[string]string{}
	for _, row := range rows {
		kindOf[row.Cells[0]], _, _ = strings.Cut(row.Cells[1], ",")
	}
	found := t.foundRings(len(t.found.Rings))
	for _, kind := range slices.Compact(slices.Sorted(maps.Values(kindOf))) {
		truth := t.trueRings(func(ring string) bool { return kindOf[ring] == kind })
		tally[kind] = [2]int{tally[kind][0] + metric.Recovered(truth, found), tally[kind][1] + truth.Count()}
	}
	return err
}

func (tally kindTally) weakest() (kind string, share float64) {
	share = 2
	for _, name := range slices.Sorted(maps.Keys(tally)) {
		if s := float64(tally[name][0]) / float64(tally[name][1]); s < share {
			kind, share = name, s
		}
	}
	return kind, share
}

// plantedTable prints a row for each set with planted rings of named kinds, and their mean.
func (s *settings) plantedTable(ctx context.Context, sets []fraudSet) error {
	fmt.Println("| data | components, best cap | recipe | **find** | a tenth known | rings recovered | weakest kind | true in first 50 rings | bad in first 100 accounts |")
	fmt.Println("| --- | ---: | ---: | ---: | ---: | ---: | --- | ---: | ---: |")
	row := func(name string, x [7]float64, tally kindTally) {
		kind, share := tally.weakest()
		fmt.Printf("| %s | %.3f | %.3f | **%.3f** | %.3f | %.0f%% | %s, %.0f%% | %.0f | %.0f |\n", name, x[0], x[1], x[2], x[3], 100*x[4], kind, 100*share, x[5], 100*x[6])
	}
	mean, all := [7]float64{}, kindTally{}
	for _, set := range sets {
		known, err := s.try(ctx, set, ringfinder.FindOptions{}, true)
		if err != nil {
			return err
		}
		withKnown, own := known.Run.AveragePrecision, kindTally{}
		t, err := s.try(ctx, set, ringfinder.FindOptions{}, false)
		for _, tally := range []kindTally{own, all} {
			if err == nil {
				err = tally.add(ctx, t, set.truth)
			}
		}
		if err != nil {
			return err
		}
		byRecipe, _ := t.byRecipe()
		x := [7]float64{t.bestComponents(), byRecipe, t.Run.AveragePrecision, withKnown,
			float64(*t.Run.RingsRecovered) / float64(t.TrueRings), float64(t.trueInFirst()), t.Run.PrecisionAt100}
		for i := range x {
			mean[i] += x[i] / float64(len(sets))
		}
		row(set.name, x, own)
	}
	if len(sets) > 1 {
		row("mean", mean, all)
	}
	return nil
}

// grades counts the rings that find lists, by grade.
func grades(ctx context.Context, set fraudSet) (counts map[string]int, leads int, err error) {
	found, err := ringfinder.Find(ctx, ringfinder.FindOptions{Tables: set.tables})
	if err != nil {
		return nil, 0, err
	}
	counts = map[string]int{}
	for _, r := range found.Rings {
		counts[r.Grade]++
	}
	return counts, len(found.Leads), nil
}

func cleanTable(ctx context.Context, sets []fraudSet) error {
	fmt.Println("| data with no ring | strong | fair | weak | leads |\n| --- | ---: | ---: | ---: | ---: |")
	for _, set := range sets {
		counts, leads, err := grades(ctx, set)
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %d | %d | %d | %d |\n", set.name, counts[ring.Strong], counts[ring.Fair], counts[ring.Weak], leads)
	}
	return nil
}
