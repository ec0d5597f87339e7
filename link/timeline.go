package link

import (
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// moment is a time's place among all times of its sort: the shares of them that
// are before it, and before or at it. Measuring closeness in such shares, not in
// hours, absorbs campaigns, growth, the daily rhythm and coarse clocks.
type moment struct{ before, through int32 }

var unknownMoment = moment{-1, -1}

// Timeline places times among the others of their sort. Its content is a count
// for each distinct time, so the timelines of parts of the data would merge exactly.
type Timeline struct {
	moments []moment // beside the times given
	total   float64
}

// NewTimeline places each of the times.
func NewTimeline(times []table.Time) Timeline {
	keys, items := work.Large[uint64](len(times))[:0], work.Large[int32](len(times))[:0]
	earliest, steps := table.NoTime, uint64(0)
	for _, t := range times {
		earliest = min(earliest, t)
	}
	for i, t := range times {
		if t != table.NoTime {
			keys, items, steps = append(keys, uint64(t-earliest)), append(items, int32(i)), steps|uint64(t-earliest)%1000
		}
	}
	for i := 0; steps == 0 && i < len(keys); i++ { // whole seconds sort in one pass fewer
		keys[i] /= 1000
	}
	radix.Sort(keys, items)
	line := Timeline{work.Filled(len(times), unknownMoment), float64(len(keys))}
	for lo, hi := range radix.Runs(keys) {
		for _, i := range items[lo:hi] {
			line.moments[i] = moment{int32(lo), int32(hi)}
		}
	}
	return line
}

// span counts the times from a to b, both included.
func span(a, b moment) int32 { return max(a.through, b.through) - min(a.before, b.before) }

// between is the chance that a time falls from a to b, at most a half. The own
// times of the accounts being judged are left out, or in a small data set a
// ring would explain its own burst.
func (line Timeline) between(a, b moment, own int32) float64 {
	if a == unknownMoment || b == unknownMoment {
		return 0.5
	}
	return min(0.5, float64(max(0, span(a, b)-own)+1)/line.total)
}

// Chance is the share of all times, less those two, that lie from the i-th given to the j-th; at most a half.
func (line Timeline) Chance(i, j int32) float64 {
	return line.between(line.moments[i], line.moments[j], 2)
}
