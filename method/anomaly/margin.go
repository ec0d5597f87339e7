package anomaly

import (
	"math"

	"github.com/tphakala/simd/f64"
)

// widestMargin solves SODA's linear programme. distances[t][i] is how far apart pair i is in attribute t, and the
// first pairs are linked. Over weights w ≥ 0 that add up to 1, with d the weighted distance of a pair, it maximises
//
//	far − near − price · (mean over linked pairs of max(0, d − near) + mean over the others of max(0, far − d)).
//
// It works on the dual, which has a row for each attribute and not for each pair: choose a share y of each pair, at
// most price / (the pairs of its kind) and 1 in all for each kind, so that the greatest Σ ±y·distance of any attribute is least.
func widestMargin(distances [][]float64, linked int, price float64) (margin float64, weights []float64) {
	t := newTableau(distances, linked, price)
	for steps := 0; t.improve(steps > 20*len(t.free)); steps++ {
	}
	weights = make([]float64, len(distances))
	for j, v := range t.free {
		if v.attribute >= 0 {
			weights[v.attribute] = t.rows[0][j]
		}
	}
	return t.basic[0].value, weights
}

// variable is a share, or the slack of an attribute's row. It lies from 0 to most.
type variable struct {
	value, most float64
	attribute   int // -1 for a share
	order       int
}

// tableau is the simplex method with bounded variables. basic[i] changes by rows[i][j] for each unit of free[j].
// basic[0] is the objective, which has no bounds.
type tableau struct {
	rows        [][]float64
	basic, free []variable
}

// newTableau starts from a corner: of each kind, the pairs in turn take all they may until the shares reach 1.
func newTableau(distances [][]float64, linked int, price float64) *tableau {
	count := len(distances[0])
	t := &tableau{basic: []variable{{}}, rows: [][]float64{nil}}
	var last [2]int // of each kind, the pair whose share follows from the others'
	shares := make([]variable, count)
	for kind, span := range [][2]int{{0, linked}, {linked, count}} {
		most, left := price/float64(span[1]-span[0]), 1.0
		for i := span[0]; i < span[1]; i++ {
			if shares[i] = (variable{min(most, left), most, -1, i}); left > 0 {
				last[kind] = i
			}
			left -= shares[i].value
		}
	}
	// gain is each attribute's Σ ±y·distance, as a row over the free shares and a last column that is left for a slack.
	var pairOf []int
	for i, share := range shares {
		if i != last[0] && i != last[1] {
			t.free, pairOf = append(t.free, share), append(pairOf, i)
		}
	}
	kindOf := func(i int) (kind int, sign float64) {
		if i < linked {
			return 0, -1
		}
		return 1, 1
	}
	gains, values, top := make([][]float64, len(distances)), make([]float64, len(distances)), 0
	for a, d := range distances {
		gains[a] = make([]float64, len(pairOf)+1)
		for j, i := range pairOf {
			kind, sign := kindOf(i)
			gains[a][j] = sign * (d[i] - d[last[kind]])
		}
		for i, share := range shares {
			_, sign := kindOf(i)
			values[a] += sign * share.value * d[i]
		}
		if values[a] > values[top] {
			top = a
		}
	}
	slack := func(a int) variable { return variable{values[top] - values[a], math.Inf(1), a, count + a} }
	t.rows[0], t.basic[0].value, t.free = gains[top], values[top], append(t.free, slack(top))
	t.rows[0][len(pairOf)] = 1
	for a, row := range gains {
		if a != top {
			for j := range row {
				row[j] = gains[top][j] - row[j]
			}
			t.rows, t.basic = append(t.rows, row), append(t.basic, slack(a))
		}
	}
	for kind, i := range last {
		row := make([]float64, len(t.free))
		for j, other := range pairOf {
			if own, _ := kindOf(other); own == kind {
				row[j] = -1
			}
		}
		t.rows, t.basic = append(t.rows, row), append(t.basic, shares[i])
	}
	return t
}

// improve takes one step, unless the objective is at its least. By order is Bland's rule, which is slow but cannot cycle.
func (t *tableau) improve(byOrder bool) bool {
	const tiny = 1e-9
	enter, steepest := -1, tiny
	for j, v := range t.free {
		slope := -t.rows[0][j]
		if v.value > 0 { // it is at its upper bound
			slope = -slope
		}
		if slope > tiny && (enter < 0 || byOrder && v.order < t.free[enter].order || !byOrder && slope > steepest) {
			enter, steepest = j, slope
		}
	}
	if enter < 0 {
		return false
	}
	direction, step, leave := math.Copysign(1, -t.rows[0][enter]), t.free[enter].most, -1
	for i := 1; i < len(t.rows); i++ {
		rate, room := direction*t.rows[i][enter], t.basic[i].value
		if rate > 0 {
			room = t.basic[i].most - room
		}
		if reach := max(0, room) / math.Abs(rate); math.Abs(rate) > tiny && (reach < step || reach == step && leave > 0 && t.basic[i].order < t.basic[leave].order) {
			step, leave = reach, i
		}
	}
	if math.IsInf(step, 1) { // only rounding could make it seem unbounded
		return false
	}
	for i, row := range t.rows {
		t.basic[i].value += direction * step * row[enter]
	}
	if t.free[enter].value += direction * step; leave > 0 {
		if t.basic[leave].value = 0; direction*t.rows[leave][enter] > 0 {
			t.basic[leave].value = t.basic[leave].most
		}
		t.pivot(leave, enter)
	}
	return true
}

func (t *tableau) pivot(leave, enter int) {
	own := t.rows[leave]
	inverse := 1 / own[enter]
	own[enter] = -1
	f64.Scale(own, own, -inverse)
	for i, row := range t.rows {
		if factor := row[enter]; i != leave && factor != 0 {
			row[enter] = 0
			f64.AddScaled(row, factor, own)
		}
	}
	t.basic[leave], t.free[enter] = t.free[enter], t.basic[leave]
}
