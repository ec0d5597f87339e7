package ring

import (
	"context"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
)

// overlap is a value that two or more accounts of a group hold.
type overlap struct {
	valueKey
	inside int
}

type valueKey struct {
	field int8
	value int32
}

// findOverlaps lists, for each group, the values that it shares, by field and value.
func findOverlaps(ctx context.Context, e *link.Evidence, groups graph.Partition) ([][]overlap, error) {
	type found struct {
		group int32
		overlap
	}
	count := groups.Count()
	overlaps := make([][]overlap, count)
	tallies := work.NewPerWorker(ctx, func() *[]int32 { return new(make([]int32, count)) })
	for f, s := range e.Shared {
		parts, err := work.Gather(ctx, s.Len(), 4096, func(worker, lo, hi int) (list []found) {
			tally := *tallies.Get(worker)
			var met []int32
			for v := int32(lo); v < int32(hi); v++ {
				met = met[:0]
				for _, a := range s.Holders(v) {
					if g := groups[a]; g != graph.Unassigned {
						if tally[g]++; tally[g] == 1 {
							met = append(met, g)
						}
					}
				}
				for _, g := range met {
					if tally[g] > 1 {
						list = append(list, found{g, overlap{valueKey{int8(f), v}, int(tally[g])}})
					}
					tally[g] = 0
				}
			}
			return list
		})
		if err != nil {
			return nil, err
		}
		for _, o := range work.Join(parts) {
			overlaps[o.group] = append(overlaps[o.group], o.overlap)
		}
	}
	return overlaps, nil
}
