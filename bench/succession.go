package main

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

// thinned copies the tables without one row in 21, picked at random.
func (s *settings) thinned(ctx context.Context, tables []event.Source) (copies []event.Source, err error) {
	for i, source := range tables {
		t, err := table.Open(ctx, source.Path, table.Options{})
		if err != nil {
			return nil, err
		}
		rows, err := t.Rows(ctx, t.AllColumns()...)
		if t.Close(); err != nil {
			return nil, err
		}
		random := work.Stream(1, uint64(i))
		rows = slices.DeleteFunc(rows, func(table.Row) bool { return random.Below(21) == 0 })
		sheet := table.Sheet{Rows: len(rows), Raw: true}
		for c, name := range t.Columns {
			sheet.Columns = append(sheet.Columns, table.Text(name, func(row int) string { return rows[row].Cells[c] }))
		}
		source.Path = s.scratch(fmt.Sprintf("thinned-%d.csv", i))
		if _, err := sheet.Save(ctx, source.Path); err != nil {
			return nil, err
		}
		copies = append(copies, source)
	}
	return copies, nil
}

// timeOfShare is when so large a share of the rows that have a time had come.
func timeOfShare(events *event.Events, share float64) string {
	var times []table.Time
	for _, t := range events.Tables {
		times = append(times, t.Times...)
	}
	times = slices.DeleteFunc(times, func(t table.Time) bool { return t == table.NoTime })
	slices.Sort(times)
	return events.Clock.Exactly(times[int(share*float64(len(times)-1))])
}

// succeed makes one run and then another after it, and says what became of the first's top 100 rings.
func (s *settings) succeed(ctx context.Context, first, second ringfinder.FindOptions) (string, error) {
	earlier, err := ringfinder.Find(ctx, first)
	if second.Previous = s.scratch("previous"); err == nil {
		_, err = earlier.Save(ctx, second.Previous, ringfinder.SaveOptions{})
	}
	if err != nil {
		return "", err
	}
	later, err := ringfinder.Find(ctx, second)
	if err != nil {
		return "", err
	}
	kept, merged := 0, 0
	for _, was := range earlier.Rings[:min(100, len(earlier.Rings))] {
		if slices.ContainsFunc(later.Rings, func(r ring.Ring) bool { return r.ID == was.ID }) {
			kept++
		} else if later.History.Ended[was.ID] != "" {
			merged++
		}
	}
	return fmt.Sprintf("%d + %d; %d", kept, merged, len(later.Alerts)), nil
}

func (s *settings) successionTable(ctx context.Context) error {
	airdrop, err := s.airdrop(ctx)
	if err != nil {
		return err
	}
	sets := []fraudSet{airdrop, s.ecommerce(), s.p2p()}
	for seed := uint64(11); seed <= 12; seed++ {
		set, err := s.generated(ctx, generate.Rings{Accounts: 100_000, FraudShare: 0.02, Seed: seed})
		if sets = append(sets, set); err != nil {
			return err
		}
	}
	printHead([]string{"data"}, "the same rows", "5% more at the end", "5% more, half way", "5% more, scattered")
	for _, set := range sets {
		events, err := event.Read(ctx, set.tables...)
		if err != nil {
			return err
		}
		fewer, err := s.thinned(ctx, set.tables)
		if err != nil {
			return err
		}
		all, cells := ringfinder.FindOptions{Tables: set.tables}, []string{set.name}
		asOf := func(share float64) ringfinder.FindOptions {
			return ringfinder.FindOptions{Tables: set.tables, AsOf: timeOfShare(events, share)}
		}
		for _, pair := range [][2]ringfinder.FindOptions{{all, all}, {asOf(1 / 1.05), all}, {asOf(0.5), asOf(0.525)}, {{Tables: fewer}, all}} {
			cell, err := s.succeed(ctx, pair[0], pair[1])
			if err != nil {
				return err
			}
			cells = append(cells, cell)
		}
		printRow(cells)
	}
	return nil
}

func (s *settings) evolutionScale(context.Context) error {
	if err := s.build(); err != nil {
		return err
	}
	printHead([]string{"nodes", "snapshots", "mean degree", "noise"}, "edges, millions", "seconds", "MB", "seconds for a million edges")
	for _, c := range []struct {
		nodes, snapshots, degree int
		noise                    float64
	}{
		{100_000, 10, 10, 0}, {100_000, 20, 10, 0}, {100_000, 10, 20, 0}, {1_000_000, 10, 10, 0},
		{100_000, 10, 10, 0.55}, {100_000, 20, 10, 0.55}, {100_000, 10, 20, 0.55}, {1_000_000, 10, 10, 0.55},
	} {
		folder := s.scratch("multimode")
		_, err := s.ours("generate", "multimode", "--out", folder, "--paired", "--moving", "0.05", "--seed", "7", "--sizes", fmt.Sprintf("%d,%d,%d", c.nodes/2, c.nodes*3/10, c.nodes/5),
			"--snapshots", fmt.Sprint(c.snapshots), "--mean-degree", fmt.Sprint(c.degree), "--noise", fmt.Sprint(c.noise))()
		if err != nil {
			return err
		}
		args := []string{"evolve", "--every", "1", "-k", "2,3,4", "--out", s.scratch("history")}
		for _, pair := range generate.ModePairs {
			args = append(args, filepath.Join(folder, generate.RelationFile(pair)))
		}
		m, err := s.ours(args...)()
		if err != nil {
			return err
		}
		edges := float64(c.nodes*c.snapshots*c.degree) / 2e6
		fmt.Printf("| %d | %d | %d | %v | %.0f | %.1f | %.0f | %.1f |\n", c.nodes, c.snapshots, c.degree, c.noise, edges, m.Seconds, m.Megabytes, m.Seconds/edges)
	}
	return nil
}
