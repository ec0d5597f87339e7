package pattern

import (
	"context"
	"fmt"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method/dense"
	"github.com/ringfinder/ringfinder/table"
)

const (
	narrowestBlock = 3 // targets of an account, and accounts of a target
	// A block with no timing must make up much of its targets' custom, so one on a busier target is not looked for.
	busiestTarget = 1000
	rush          = 3 // a day with this many times a target's usual actions
)

// searchBlocks lets Fraudar and D-Cube propose. Both always return blocks, fraud or
// not, so a block is only a seed: it must stand up to the test that lockstep does.
func (t *targets) searchBlocks(ctx context.Context, f *Found) error {
	var quiet [][]int32
	busy := 0
	if t.e.Clues.Has(link.Fraudar) || t.e.Clock == table.NoClock {
		quiet, busy = t.onQuietTargets()
	}
	if t.e.Clues.Has(link.Fraudar) {
		f.capped(link.Fraudar, "busy targets", busy, fmt.Sprintf("%s of %s had over %s accounts, too many for a dense block with no timing",
			words.Count(busy, "value"), t.field.Field.Name, words.Number(busiestTarget)))
		blocks, err := dense.Fraudar(ctx, quiet[0], quiet[1], dense.DefaultFraudar())
		if err == nil {
			err = t.testBlocks(ctx, f, link.Fraudar, blocks)
		}
		if err != nil {
			return err
		}
	}
	if !t.e.Clues.Has(link.DCube) {
		return nil
	}
	columns := quiet
	if t.e.Clock != table.NoClock {
		columns = t.inRushes()
	}
	blocks, err := dense.DCube(ctx, columns, dense.DefaultDCube())
	if err != nil {
		return err
	}
	return t.testBlocks(ctx, f, link.DCube, blocks)
}

func (t *targets) testBlocks(ctx context.Context, f *Found, clue link.Clue, blocks []dense.Block) error {
	var seeds [][]int32
	for _, b := range blocks {
		seeds = append(seeds, b.Sets[0])
	}
	if err := t.refine(ctx, f, clue, seeds, t.window); err != nil {
		return err
	}
	last := len(f.Patterns)
	err := t.refine(ctx, f, clue, seeds, dense.AnyTime)
	if n := len(blocks); n >= dense.DefaultFraudar().Blocks && len(f.Patterns) > last {
		if p := f.Patterns[len(f.Patterns)-1]; p.Strength > ordinary && has(blocks[n-1].Sets[0], p.Members[0].Account) {
			f.capped(clue, "blocks", 1, fmt.Sprintf("the search by %s on %s was still finding blocks when it stopped, after %d", clue, t.field.Field.Name, n))
		}
	}
	return err
}

// onQuietTargets lists the accounts and targets of the actions that could be in a block, and counts the targets too busy to be.
func (t *targets) onQuietTargets() (columns [][]int32, busy int) {
	var chosen []int32
	for object := range int32(len(t.Start) - 1) {
		if n := len(t.field.Holders(object)); n > busiestTarget {
			busy++
		} else if n >= narrowestBlock {
			for at := t.Start[object]; at < t.Start[object+1]; at++ {
				chosen = append(chosen, at)
			}
		}
	}
	chosen = t.ofBroadAccounts(chosen, narrowestBlock)
	return [][]int32{pick(t.Accounts, chosen), pick(t.Objects, chosen)}, busy
}

// inRushes lists the accounts, targets and days of the actions on a target's unusually
// busy days. They hold the hot windows, in which neighbours in time are not enough to go by.
func (t *targets) inRushes() [][]int32 {
	day := t.e.Clock.Day()
	first, last := table.NoTime, table.NoTime
	for _, time := range t.Times {
		first, last = min(first, time), table.Later(last, time)
	}
	dayOf := func(at int32) table.Time { return t.Times[at]/day - first/day }
	var chosen []int32
	for object := range len(t.Start) - 1 {
		end := t.Start[object+1]
		usual := float64(end-t.Start[object]) / float64(max(30, last/day-first/day+1))
		for lo, hi := t.Start[object], int32(0); lo < end && t.Times[lo] != table.NoTime; lo = hi {
			for hi = lo + 1; hi < end && dayOf(hi) == dayOf(lo); hi++ {
			}
			for at := lo; at < hi && float64(hi-lo) >= narrowestBlock+rush*usual; at++ {
				chosen = append(chosen, at)
			}
		}
	}
	chosen = t.ofBroadAccounts(chosen, 2)
	days, numbers := make([]int32, len(chosen)), []int32(nil)
	for i, at := range chosen {
		days[i] = int32(dayOf(at)) // steps stay below 10^8, and dates within 10,000 years
	}
	numbers = distinct(append(numbers, days...))
	for i := range days {
		days[i] = placeOf(numbers, days[i])
	}
	return [][]int32{pick(t.Accounts, chosen), pick(t.Objects, chosen), days}
}

// ofBroadAccounts keeps those of the sorted actions whose account has them on at least so many targets.
func (t *targets) ofBroadAccounts(actions []int32, least int32) []int32 {
	breadth, last := work.Large[int32](len(t.Breadth)), work.Filled(len(t.Breadth), int32(-1))
	for _, at := range actions {
		if a := t.Accounts[at]; last[a] != t.Objects[at] {
			breadth[a], last[a] = breadth[a]+1, t.Objects[at]
		}
	}
	kept := actions[:0]
	for _, at := range actions {
		if breadth[t.Accounts[at]] >= least {
			kept = append(kept, at)
		}
	}
	return kept
}
