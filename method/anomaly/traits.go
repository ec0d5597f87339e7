package anomaly

import (
	"cmp"
	"math"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/metric"
	"github.com/ringfinder/ringfinder/table"
)

// Flags are quick to judge; other attributes only if they are among the weightiest mostTried, with leastShareOfTop of the first one's weight.
const mostTried, leastShareOfTop, mostTraits = 32, 0.05, 10

// Trait is an attribute of a community's subspace, with the value that most sets its members apart.
type Trait struct {
	Attribute string
	Weight    float64 // those of all attributes add up to 1
	Value     string  // a category, with card numbers masked; "1", "0" or "not 0"; or a range, as in "31 to 35"
	// The shares of members and of other nodes that have it, among those that have any value. Outside is NaN if none has.
	Inside, Outside float64

	attribute int32
	isRange   bool
}

// traits needs the weights. It names the attributes whose values chance does not explain, or failing those the weightiest.
func (e *examiner) traits() (traits []Trait) {
	e.eligible = slices.DeleteFunc(e.eligible, func(t int32) bool { return !e.agrees(t) })
	slices.SortFunc(e.eligible, func(a, b int32) int { return cmp.Or(cmp.Compare(e.weight[b], e.weight[a]), cmp.Compare(a, b)) })
	for i, t := range e.eligible {
		if len(traits) < mostTraits && (e.list[t].marks || i < mostTried && e.weight[t] >= leastShareOfTop*e.weight[e.eligible[0]]) {
			if trait, telling := e.trait(t); telling {
				traits = append(traits, trait)
			}
		}
	}
	if traits == nil && len(e.eligible) > 0 {
		weightiest, _ := e.trait(e.eligible[0])
		return []Trait{weightiest}
	}
	return traits
}

func (e *examiner) trait(t int32) (_ Trait, telling bool) {
	a, stated := &e.list[t], e.sums[t].count
	first, last, inside := e.tellingBins(t)
	others, odds := float64(int(a.inBins(first, last))-inside), 10*float64(len(e.list))
	if !a.marks { // the value was picked too
		odds *= float64(min(stated, len(a.counts)))
	}
	chance := (others + 1) / float64(a.stated-stated+2)
	lacksTheRare := a.marks && first == 0 && chance > 0.5
	return Trait{a.name, e.weight[t], a.describe(first, last), float64(inside) / float64(stated), others / float64(a.stated-stated), t, a.isMeasure() && a.low[first] < a.high[last]},
		!lacksTheRare && metric.Surprise(inside, stated, chance) > math.Log(odds)
}

// inBins counts the nodes in a run of bins, which is one bin unless the attribute is a measure.
func (a *attribute) inBins(first, last int32) int32 {
	if a.isMeasure() {
		return a.below[last+1] - a.below[first]
	}
	return a.counts[first]
}

// tellingBins is the bin, or for a measure the run of bins, whose share of the members most exceeds its share of all nodes.
func (e *examiner) tellingBins(t int32) (first, last int32, inside int) {
	a, stated := &e.list[t], e.sums[t].count
	if a.marks {
		if holders := int(e.holders[t]); holders*a.stated >= int(a.counts[1])*stated {
			return 1, 1, holders
		}
		return 0, 0, stated - int(e.holders[t])
	}
	bins := e.ends[:0]
	for _, u := range e.members {
		if x := e.row(u)[t]; x == x {
			bins = append(bins, a.bin(x))
		}
	}
	slices.Sort(bins)
	e.ends = bins
	best, start := math.Inf(-1), 0
	excess := func(lo, hi int) float64 {
		return float64(hi-lo)/float64(stated) - float64(a.inBins(bins[lo], bins[hi-1]))/float64(a.stated)
	}
	for lo, hi := 0, 0; lo < len(bins); lo = hi {
		for hi < len(bins) && bins[hi] == bins[lo] {
			hi++
		}
		if a.isCategory() || excess(lo, hi) >= excess(start, hi) {
			start = lo
		}
		if now := excess(start, hi); now > best {
			best, first, last, inside = now, bins[start], bins[lo], hi-start
		}
	}
	return first, last, inside
}

func (a *attribute) describe(first, last int32) string {
	switch {
	case a.isCategory():
		return table.MaskCards(a.levels[first])
	case a.marks && first == 1 && a.kind != feature.Binary:
		return "not 0"
	case a.marks:
		return strconv.Itoa(int(first))
	}
	low, high := a.low[first], a.high[last]
	if low == high {
		return table.MaskCards(plain(low, -1))
	}
	decimals := max(0, 2-int(math.Floor(math.Log10(high/2-low/2)+0.3))) // three digits of the width
	return table.MaskCards(plain(low, decimals) + " to " + plain(high, decimals))
}

// plain writes a number with at most so many decimals, and without an exponent unless it is extreme.
func plain(x float64, decimals int) string {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'f', decimals, 64), 64)
	if size := math.Abs(x); size >= 1e21 || size != 0 && size < 1e-9 {
		return strconv.FormatFloat(x, 'g', 6, 64)
	}
	return strconv.FormatFloat(x+0, 'f', -1, 64)
}
