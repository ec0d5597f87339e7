package modularity

import (
	"math"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// rowBuffer holds the rows of a merged level. It is sized for the worst case,
// but filled from the front, so that the system backs only the part in use.
type rowBuffer struct {
	targets []int32
	weights []float32
}

// merge makes the level whose nodes are the given groups.
func (o *optimiser) merge(l *level, groups graph.Partition, count int, rows *rowBuffer) (*level, error) {
	const arcsPerTask = 4 << 10
	if int64(len(rows.targets)) < l.arcs {
		rows.targets, rows.weights = work.Large[int32](int(l.arcs)), work.Large[float32](int(l.arcs))
	}
	merged := &level{start: work.Large[int64](count), end: work.Large[int64](count), targets: rows.targets, weights: rows.weights,
		mass: work.Large[mass](count), count: work.Large[int32](count)}
	var members radix.Groups
	work.Each(o.ctx, 2, func(_, job int) {
		if job == 0 {
			members = radix.Group(groups, count)
			return
		}
		for u, g := range groups {
			merged.mass[g], merged.count[g] = merged.mass[g].plus(l.mass[u]), merged.count[g]+l.count[u]
		}
	}) // a cancellation also stops the loop below
	var used atomic.Int64
	task := int(max(1, arcsPerTask*int64(count)/max(1, l.arcs)))
	err := work.Ranges(o.ctx, count, task, func(worker, lo, hi int) {
		space := o.workers.Get(worker)
		space.gather(l, members.Items[members.Start[lo]:members.Start[hi]], groups)
		targets, weights := sized(space.rows.targets, len(space.labels)), sized(space.rows.weights, len(space.labels))
		read, kept := 0, 0
		for g := lo; g < hi; g++ {
			first := read
			read, merged.start[g] = space.ends[members.Start[g+1]-members.Start[lo]-1], int64(kept)
			others := space.add(first, read)
			space.take(int32(g))
			for _, other := range others {
				w := space.take(other)
				targets[kept], weights[kept] = other, float32(w)
				kept += int(-math.Float64bits(w) >> 63) // 1 unless w is 0, with no branch to mispredict
			}
			merged.end[g] = int64(kept)
		}
		targets, weights = targets[:kept], weights[:kept]
		// Where a row lies depends on the threads; what it holds does not.
		base := used.Add(int64(len(targets))) - int64(len(targets))
		copy(merged.targets[base:], targets)
		copy(merged.weights[base:], weights)
		for g := lo; g < hi; g++ {
			merged.start[g], merged.end[g] = merged.start[g]+base, merged.end[g]+base
		}
		space.rows = rowBuffer{targets, weights}
	})
	merged.arcs = used.Load()
	return merged, err
}
