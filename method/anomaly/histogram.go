package anomaly

import (
	"cmp"
	"slices"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Bar is one value of an attribute, or one range of them, with its shares of the members and of the other nodes.
type Bar struct {
	Value           string // empty for a range that no node is in
	Inside, Outside float64
}

// Histogram is how the attribute of a trait is spread inside a community and outside it. Numbers are in twenty
// ranges, which are reported as ordered; of categories, the members' commonest come first and the rest last.
func (r *Ranking) Histogram(c *Community, t Trait) (bars []Bar, ordered bool) {
	const ranges, mostLevels = 20, 4
	a, stated := &r.attributes.list[t.attribute], 0
	inside := make([]int32, len(a.counts))
	for _, u := range r.Cover.Of(c.Number) {
		if x := r.attributes.value(u, t.attribute); x == x {
			inside[a.bin(x)]++
			stated++
		}
	}
	add := func(value string, bins []int32) {
		bar := Bar{Value: value}
		for _, bin := range bins {
			bar.Inside += float64(inside[bin]) / float64(stated)
			bar.Outside += float64(a.counts[bin]-inside[bin]) / float64(max(1, a.stated-stated))
		}
		bars = append(bars, bar)
	}
	bins := work.Sequence(len(a.counts))
	if a.isMeasure() {
		for i := range ranges {
			held, value := slices.DeleteFunc(bins[i*len(bins)/ranges:(i+1)*len(bins)/ranges], func(bin int32) bool { return a.counts[bin] == 0 }), ""
			if len(held) > 0 {
				value = a.describe(held[0], held[len(held)-1])
			}
			add(value, held)
		}
		return bars, true
	}
	slices.SortStableFunc(bins, func(x, y int32) int { return int(cmp.Or(inside[y]-inside[x], a.counts[y]-a.counts[x])) })
	for ; len(bins) > 0 && (len(bars) < mostLevels-1 || len(bins) == 1); bins = bins[1:] {
		add(a.describe(bins[0], bins[0]), bins[:1])
	}
	if len(bins) > 0 {
		add("the rest", bins)
	}
	return bars, false
}
