package dense

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/table"
)

// crewWave is for a large group that sends a few of its accounts to each job.
var crewWave = waveRule{0, 6, 4}

// Unravel finds every group in a sorted seed, which chance may have made of several.
// It runs CopyCatch on what each group leaves of the seed. Once no group is a large
// part of that, it sorts the rest into crews, and refines each of them.
func (x *Actions) Unravel(ctx context.Context, seed []int32, window table.Time) (groups []Lockstep, _ error) {
	for len(seed) >= 3 && ctx.Err() == nil {
		group := x.CopyCatch(seed, window)
		left := slices.DeleteFunc(slices.Clone(seed), func(a int32) bool { return sorted.Has(group.Accounts, a) })
		if len(left) == len(seed) {
			break
		}
		groups, seed = append(groups, group), left
	}
	if window == AnyTime || len(seed) < crewWave.fewest {
		return groups, ctx.Err()
	}
	for _, crew := range x.crews(seed, window) {
		group := x.CopyCatch(crew, window)
		if 2*len(group.Accounts) < len(crew) {
			group = x.refine(crew, window, crewWave)
		}
		if ctx.Err() != nil {
			break
		} else if group.Accounts != nil {
			groups = append(groups, group)
		}
	}
	return groups, ctx.Err()
}

// crews lists the accounts of each set of waves that are chained by three accounts in common.
func (x *Actions) crews(seed []int32, window table.Time) (crews [][]int32) {
	const common, remembered = 3, 16
	waves := x.findWaves(seed, window, crewWave)
	sets, members, before := graph.NewSets(len(waves)), make([][]int32, len(waves)), make([][]int32, len(seed))
	for w, wave := range waves {
		met := map[int32]int{}
		for _, a := range x.Accounts[wave.From:wave.To] {
			at, ok := slices.BinarySearch(seed, a)
			if !ok || slices.Contains(before[at], int32(w)) {
				continue
			}
			for _, other := range before[at] {
				if met[other]++; met[other] == common {
					sets.Join(other, int32(w))
				}
			}
			before[at], members[w] = append(before[at][max(0, len(before[at])-remembered):], int32(w)), append(members[w], a)
		}
	}
	for _, chain := range sets.Partition().Prune(2).Groups() {
		var crew []int32
		for _, w := range chain {
			crew = append(crew, members[w]...)
		}
		crews = append(crews, sorted.Distinct(crew))
	}
	return crews
}
