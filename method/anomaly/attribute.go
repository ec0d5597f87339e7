package anomaly

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	// A column whose kurtosis is above this goes by rank. A normal one has 3, an exponential one 9.
	heavyTailed = 7
	mostBins    = 4096
)

// attribute is a column that varies, with what is known of it over the whole graph.
type attribute struct {
	name   string
	kind   feature.Kind
	levels []string
	// marks says that 0 means absence, as in a flag or a count that most nodes lack. Agreeing on nothing but 0 is no agreement.
	marks  bool
	spread float64 // the mean distance of two nodes
	mean   float32
	stated int // nodes that have a value

	// A node's value falls in one bin: its level, 0 or 1 for marks, or else an equal part of the scaled range.
	counts    []int32
	low, high []float64 // the least and greatest number in each bin, as given
	below     []int32   // nodes in earlier bins
	firstSlot int32     // where its bins start, if they are tallied, among those of all attributes
}

func (a *attribute) isCategory() bool { return a.kind == feature.Categorical }

func (a *attribute) isMeasure() bool { return !a.marks && !a.isCategory() }

// bin takes a scaled value that is not missing.
func (a *attribute) bin(x float32) int32 {
	switch {
	case a.isCategory():
		return int32(x)
	case !a.marks:
		return min(int32(len(a.counts)-1), int32(x*float32(len(a.counts))))
	case x == 0:
		return 0
	}
	return 1
}

// column is an attribute while its scaled values are still held together.
type column struct {
	attribute
	nodes  []int32 // nil when there is a value for every node
	values []float32
	zeros  int // the nodes that are not listed; only marks have any
	held   int // values that are not 0
}

// isSparse goes by the values alone, so that the layout of a file does not reach a result.
func (c *column) isSparse(nodes int) bool { return c.marks && c.stated == nodes && 8*c.held <= nodes }

// newColumn scales numbers so that no two differ by more than 1. It is nil if the values do not vary.
func newColumn(from *feature.Column, nodes []int32, given []float64, zeros int) *column {
	c := &column{attribute: attribute{name: from.Name, kind: from.Kind, levels: from.Levels, stated: zeros}, nodes: nodes, zeros: zeros}
	low, high := math.Inf(1), math.Inf(-1)
	if zeros > 0 {
		low, high = 0, 0
	}
	for _, x := range given {
		if x == x {
			if c.stated++; x != 0 {
				c.held++
			}
			if x < low {
				low = x
			}
			if x > high {
				high = x
			}
		}
	}
	if !(low < high) {
		return nil
	}
	c.values = make([]float32, len(given))
	if c.isCategory() {
		for i, level := range given {
			c.values[i] = float32(level)
		}
	} else {
		c.marks = c.kind == feature.Binary || 2*c.held < c.stated
		c.scale(given, low, high)
	}
	if c.survey(given); c.spread == 0 {
		return nil
	}
	return c
}

func (c *column) scale(given []float64, low, high float64) {
	origin := low
	if c.marks {
		origin = 0
	}
	for i, x := range given {
		c.values[i] = float32((x/2 - origin/2) / (high/2 - low/2)) // halves cannot overflow
	}
	if c.kind == feature.Numeric && c.kurtosis() > heavyTailed {
		c.rank(given)
	}
}

func (c *column) kurtosis() float64 {
	var mean float64
	for _, x := range c.values {
		if x == x {
			mean += float64(x)
		}
	}
	mean /= float64(c.stated)
	second := float64(c.zeros) * mean * mean
	fourth := second * mean * mean
	for _, x := range c.values {
		if d := float64(x) - mean; d == d {
			second, fourth = second+d*d, fourth+d*d*d*d
		}
	}
	return fourth * float64(c.stated) / (second * second)
}

// rank replaces each value by the middle of the places that its equals take.
func (c *column) rank(given []float64) {
	key := func(x float64) uint64 {
		if x < 0 { // the bits of magnitudes sort as those do
			return 1<<63 - math.Float64bits(-x)
		}
		return 1<<63 + math.Float64bits(math.Abs(x))
	}
	const unlisted = -1
	keys, items := make([]uint64, 0, len(given)+1), make([]int32, 0, len(given)+1)
	for i, x := range given {
		if x == x {
			keys, items = append(keys, key(x)), append(items, int32(i))
		}
	}
	if c.zeros > 0 {
		keys, items = append(keys, key(0)), append(items, unlisted)
	}
	radix.Sort(keys, items)
	places, before, origin := work.Large[float64](len(keys)), 0, 0.0
	for lo, hi := range radix.Runs(keys) {
		equals := hi - lo
		if items[hi-1] == unlisted {
			equals += c.zeros - 1
		}
		for at := lo; at < hi; at++ {
			places[at] = float64(before) + float64(equals)/2
		}
		if before += equals; lo == 0 || c.marks && keys[lo] == key(0) {
			origin = places[lo]
		}
	}
	for at, i := range items {
		if i != unlisted {
			c.values[i] = float32((places[at] - origin) / (places[len(places)-1] - places[0]))
		}
	}
}

func (c *column) survey(given []float64) {
	switch {
	case c.isCategory():
		c.counts = make([]int32, len(c.levels))
	case c.marks:
		c.counts = make([]int32, 2)
	default:
		bins := min(mostBins, max(256, c.stated))
		c.counts, c.low, c.high = make([]int32, bins), slices.Repeat([]float64{math.Inf(1)}, bins), slices.Repeat([]float64{math.Inf(-1)}, bins)
	}
	all := moments{count: c.zeros}
	note := func(bin int32, x float64, times int) {
		if c.counts[bin] += int32(times); c.low != nil {
			if x < c.low[bin] {
				c.low[bin] = x
			}
			if x > c.high[bin] {
				c.high[bin] = x
			}
		}
	}
	if c.zeros > 0 {
		note(0, 0, c.zeros)
	}
	for i, x := range c.values {
		if x == x {
			all.add(x)
			note(c.bin(x), given[i], 1)
		}
	}
	if c.spread, c.mean = all.distances()/pairs(c.stated), float32(all.sum/float64(c.stated)); c.isCategory() {
		c.spread = 1
		for _, count := range c.counts {
			c.spread -= pairs(int(count)) / pairs(c.stated)
		}
	} else if c.isMeasure() {
		c.below = make([]int32, len(c.counts)+1)
		for bin, count := range c.counts {
			c.below[bin+1] = c.below[bin] + count
		}
	}
}

// moments sums up some numbers.
type moments struct {
	sum, squares float64
	count        int
}

func (m *moments) add(x float32) {
	m.sum, m.squares, m.count = m.sum+float64(x), m.squares+float64(x)*float64(x), m.count+1
}

// distances is the sum of (a − b)² over all pairs.
func (m moments) distances() float64 { return max(0, float64(m.count)*m.squares-m.sum*m.sum) }

func pairs(n int) float64 { return float64(n) * float64(n-1) / 2 }
