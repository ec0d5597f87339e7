package anomaly

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/sorted"
)

// sodaPairs of each kind are drawn, and sodaSlack is the price of their mean slack.
const sodaPairs, sodaSlack = 100, 10

// soda is the widest margin by which any weighting of the attributes makes linked pairs more alike than unlinked
// ones, among a community's members and their neighbours. It is 0 if there are no pairs of one kind.
//
// Paper: Gupta, Mallya, Roy, Cho and Han (SDM 2014). Its linear programme is reconstructed, the pairs are a
// sample, and each has a member at one end.
func (e *examiner) soda() float64 {
	linked, apart := e.drawPairs()
	if len(linked) == 0 || len(apart) == 0 || len(e.list) == 0 {
		return 0
	}
	// How far apart each pair is in each attribute. All those in which no pair differs make one row.
	all := slices.Concat(linked, apart)
	var rows [][]float64
	rowOf := map[int32]int{}
	row := func(t int32) []float64 {
		if _, has := rowOf[t]; !has {
			rowOf[t], rows = len(rows), append(rows, make([]float64, len(all)))
		}
		return rows[rowOf[t]]
	}
	for t := range int32(e.width) {
		distances := row(t)
		for i, pair := range all {
			d := float64(e.row(pair[0])[t] - e.row(pair[1])[t])
			if distances[i] = min(1, d*d); math.IsNaN(d) {
				distances[i] = e.list[t].spread
			}
		}
	}
	for i, pair := range all {
		for end, u := range pair {
			for _, m := range e.marksOf(u) {
				d := float64(m.value - e.value(pair[1-end], m.attribute))
				row(m.attribute)[i] = d * d
			}
		}
	}
	if len(rows) < len(e.list) {
		row(-1)
	}
	margin, _ := widestMargin(rows, len(linked), sodaSlack/2)
	return margin
}

func (e *examiner) drawPairs() (linked, apart [][2]int32) {
	around, seen := slices.Clone(e.members), 0
	for _, u := range e.members {
		for _, v := range e.edgesOf(u).to {
			if !e.inside.has(v) && !e.met.has(v) {
				e.met.add(v)
				around = append(around, v)
			}
			if e.inside.has(v) && v < u {
				continue
			} else if seen++; seen <= sodaPairs {
				linked = append(linked, [2]int32{u, v})
			} else if at := e.random.Below(seen); at < sodaPairs {
				linked[at] = [2]int32{u, v}
			}
		}
	}
	e.met.removeAll(around)
	for tries := 0; tries < 20*sodaPairs && len(apart) < sodaPairs; tries++ {
		u, v := e.members[e.random.Below(len(e.members))], around[e.random.Below(len(around))]
		if !sorted.Has(e.g.Neighbours(u), v) && u != v && (u < v || !e.inside.has(v)) {
			apart = append(apart, [2]int32{u, v})
		}
	}
	return linked, apart
}
