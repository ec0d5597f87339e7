package pattern

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/sorted"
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
	widestBlock   = 12_500 // of a wider one, no such target could hold the 8% that the test asks for
	mostCubes     = 10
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
			seeds := make([][]int32, len(blocks))
			for i, b := range blocks {
				if len(b.Sets[0]) <= widestBlock {
					seeds[i] = b.Sets[0]
				}
			}
			err = t.testBlocks(ctx, f, link.Fraudar, seeds, len(blocks) >= dense.DefaultFraudar().Blocks)
		}
		if err != nil {
			return err
		}
	}
	if !t.e.Clues.Has(link.DCube) {
		return nil
	}
	columns, options := quiet, dense.DefaultDCube()
	if t.e.Clock != table.NoClock {
		columns = t.inRushes()
	}
	// By the geometric mean, one flash sale would be denser than any ring.
	options.Density, options.Blocks = dense.Arithmetic, mostCubes
	blocks, err := dense.DCube(ctx, columns, options)
	if err != nil {
		return err
	}
	return t.testBlocks(ctx, f, link.DCube, connectedAccounts(columns, blocks), len(blocks) == mostCubes)
}

// connectedAccounts splits each block's accounts into those that meet in its cells, since a block may hold several groups of like density.
func connectedAccounts(columns [][]int32, blocks []dense.Block) (seeds [][]int32) {
	for _, b := range blocks {
		sets, first := graph.NewSets(len(b.Sets[0])), map[[2]int32]int32{}
		for row, a := range columns[0] {
			cell := [2]int32{columns[1][row], columns[len(columns)-1][row]}
			if sorted.Has(b.Sets[len(columns)-1], cell[1]) && sorted.Has(b.Sets[1], cell[0]) && sorted.Has(b.Sets[0], a) {
				if other, ok := first[cell]; ok {
					sets.Join(other, sorted.Place(b.Sets[0], a))
				} else {
					first[cell] = sorted.Place(b.Sets[0], a)
				}
			}
		}
		for _, places := range sets.Partition().Groups() {
			seeds = append(seeds, pick(b.Sets[0], places))
		}
	}
	return seeds
}

// testBlocks refines the accounts of blocks, by time and by target alone. exhausted says that the search returned all the blocks it may.
func (t *targets) testBlocks(ctx context.Context, f *Found, clue link.Clue, seeds [][]int32, exhausted bool) error {
	before := len(f.Patterns)
	if err := cmp.Or(t.refine(ctx, f, clue, seeds, t.window), t.refine(ctx, f, clue, seeds, dense.AnyTime)); err != nil {
		return err
	}
	if exhausted && slices.ContainsFunc(f.Patterns[before:], func(p *Pattern) bool {
		return p.Strength > ordinary && sorted.Has(seeds[len(seeds)-1], p.Members[0].Account)
	}) {
		f.capped(clue, "blocks", 1, fmt.Sprintf("the search by %s on %s was still finding groups in its last block", clue, t.field.Field.Name))
	}
	return nil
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
	// An account counts once on a target, or a subscription would be the densest block.
	var chosen []int32
	counted := work.Filled(len(t.Breadth), -1)
	for object := range len(t.Start) - 1 {
		end := t.Start[object+1]
		usual := float64(end-t.Start[object]) / float64(max(30, last/day-first/day+1))
		for lo, hi := t.Start[object], int32(0); lo < end && t.Times[lo] != table.NoTime; lo = hi {
			for hi = lo + 1; hi < end && dayOf(hi) == dayOf(lo); hi++ {
			}
			for at := lo; at < hi && float64(hi-lo) >= narrowestBlock+rush*usual; at++ {
				if a := t.Accounts[at]; counted[a] != object {
					counted[a], chosen = object, append(chosen, at)
				}
			}
		}
	}
	chosen = t.ofBroadAccounts(chosen, 2)
	days := make([]int32, len(chosen))
	for i, at := range chosen {
		days[i] = int32(dayOf(at)) // steps stay below 10^8, and dates within 10,000 years
	}
	numbers := sorted.Distinct(slices.Clone(days))
	for i := range days {
		days[i] = sorted.Place(numbers, days[i])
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
