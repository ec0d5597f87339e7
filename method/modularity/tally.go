package modularity

import (
	"slices"

	"github.com/ringfinder/ringfinder/internal/work"
)

// tally sums edge weights by label, in time proportional to the edges seen.
//
// Its nodes lie scattered in memory, so cache misses set its speed. Each step is
// therefore a short loop of independent loads, whose misses overlap; in one loop
// over nodes they would be taken one at a time.
type tally struct {
	sum     []float64
	ends    []int   // where each gathered node's edges end
	labels  []int32 // of each gathered edge, with repeats
	weights []float32
	list    shortlist
	warmed  int32 // keeps the compiler from dropping loads that only warm the cache
}

func newTally(n int) *tally { return &tally{sum: work.Large[float64](n)} }

// gather lists the edges of nodes, each with the label of its other end.
func (t *tally) gather(l *level, nodes []int32, label []int32) {
	t.ends, t.labels, t.weights = t.ends[:0], t.labels[:0], t.weights[:0]
	var rows [64]struct{ lo, hi int64 }
	for some := range slices.Chunk(nodes, len(rows)) {
		for i, u := range some {
			rows[i].lo, rows[i].hi = l.start[u], l.end[u]
		}
		first, warmed := len(t.labels), int32(0)
		for _, row := range rows[:len(some)] {
			if row.lo < row.hi {
				warmed += l.targets[row.lo] + l.targets[row.hi-1]
			}
		}
		for _, row := range rows[:len(some)] {
			t.labels = append(t.labels, l.targets[row.lo:row.hi]...)
			if t.ends = append(t.ends, len(t.labels)); l.weights != nil {
				t.weights = append(t.weights, l.weights[row.lo:row.hi]...)
			}
		}
		labels := t.labels[first:]
		for i, v := range labels {
			labels[i] = label[v]
		}
		t.warmed = warmed
	}
}

// addRow is gather and add for one node.
func (t *tally) addRow(l *level, u int32, label []int32) []int32 {
	row := l.row(u)
	t.labels, t.weights = sized(t.labels, len(row)), t.weights[:0]
	for i, v := range row {
		t.labels[i] = label[v]
	}
	if l.weights != nil {
		t.weights = append(t.weights, l.weights[l.start[u]:l.end[u]]...)
	}
	return t.add(0, len(row))
}

// add sums the gathered edges from lo to hi and returns their labels, each of
// which must then be taken.
func (t *tally) add(lo, hi int) []int32 {
	sum, labels := t.sum, t.labels[lo:hi]
	if len(t.weights) == 0 {
		for _, c := range labels {
			sum[c]++
		}
		return labels
	}
	weights := t.weights[lo:hi]
	for i, c := range labels {
		sum[c] += float64(weights[i])
	}
	return labels
}

// take returns the sum under a label and clears it, so a repeat gives 0.
func (t *tally) take(label int32) float64 {
	sum := t.sum[label]
	t.sum[label] = 0
	return sum
}

// rivals takes the sums of the labels, that of own first. A repeat is listed with no weight.
func (t *tally) rivals(own int32, labels []int32) []rival {
	t.list.rivals = sized(t.list.rivals, len(labels)+1)
	rivals := t.list.rivals
	rivals[0] = rival{t.take(own), own}
	for i, c := range labels {
		rivals[i+1] = rival{t.take(c), c}
	}
	return rivals
}
