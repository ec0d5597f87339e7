package pattern

import (
	"context"

	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method/dense"
	"github.com/ringfinder/ringfinder/table"
)

const (
	narrowestBlock = 3 // targets of an account, and accounts of a target
	// A block must make up much of its targets' custom, so one on a target with more accounts than this is not looked for.
	busiestTarget = 1000
)

// searchBlocks lets Fraudar and D-Cube propose. Both always return blocks, fraud or
// not, so a block is only a seed: it must stand up to the test that lockstep does.
func (t *targets) searchBlocks(ctx context.Context, f *Found) error {
	if !t.e.Clues.Has(link.Fraudar) && !t.e.Clues.Has(link.DCube) {
		return nil
	}
	var accounts, objects, days []int32
	earliest := table.NoTime
	for object := range int32(len(t.Start) - 1) {
		if n := len(t.field.Holders(object)); narrowestBlock <= n && n <= busiestTarget {
			earliest = min(earliest, t.Times[t.Start[object]])
		}
	}
	for at, a := range t.Accounts {
		if n := len(t.field.Holders(t.Objects[at])); narrowestBlock <= n && n <= busiestTarget && t.Breadth[a] >= narrowestBlock {
			const lastDay = 1 << 20 // also that of a missing time
			accounts, objects = append(accounts, a), append(objects, t.Objects[at])
			days = append(days, int32(min(lastDay, (t.Times[at]-earliest)/t.e.Clock.Day())))
		}
	}
	for _, search := range []struct {
		clue link.Clue
		run  func() ([]dense.Block, error)
	}{
		{link.Fraudar, func() ([]dense.Block, error) { return dense.Fraudar(ctx, accounts, objects, dense.DefaultFraudar()) }},
		{link.DCube, func() ([]dense.Block, error) {
			return dense.DCube(ctx, [][]int32{accounts, objects, days}, dense.DefaultDCube())
		}},
	} {
		if !t.e.Clues.Has(search.clue) {
			continue
		}
		blocks, err := search.run()
		if err != nil {
			return err
		}
		var seeds [][]int32
		for _, b := range blocks {
			seeds = append(seeds, b.Sets[0])
		}
		for _, window := range []table.Time{t.window, dense.AnyTime} {
			if err := t.refine(ctx, f, search.clue, seeds, window); err != nil {
				return err
			}
		}
	}
	return nil
}
