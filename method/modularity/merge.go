package modularity

import (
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
	const arcsPerTask = 16 << 10
	if int64(len(rows.targets)) < l.arcs {
		rows.targets, rows.weights = work.Large[int32](int(l.arcs)), work.Large[float32](int(l.arcs))
	}
	merged := &level{start: work.Large[int64](count), end: work.Large[int64](count), targets: rows.targets, weights: rows.weights,
		mass: work.Large[mass](count), count: work.Large[int32](count)}
	members := radix.Group(groups, count)
	var used atomic.Int64
	task := int(max(1, arcsPerTask*int64(count)/max(1, l.arcs)))
	err := work.Ranges(o.ctx, count, task, func(worker, lo, hi int) {
		space := o.workers.Get(worker)
		targets, weights := space.rows.targets[:0], space.rows.weights[:0]
		for g := lo; g < hi; g++ {
			for _, u := range members.Of(g) {
				merged.mass[g], merged.count[g] = merged.mass[g].plus(l.mass[u]), merged.count[g]+l.count[u]
				space.addRow(l, u, groups)
			}
			merged.start[g] = int64(len(targets))
			for _, other := range space.drain() {
				if w := space.take(other); int(other) != g {
					targets, weights = append(targets, other), append(weights, float32(w))
				}
			}
			merged.end[g] = int64(len(targets))
		}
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
