package anomaly

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/kernel"
)

// subspace is how much each attribute matters to one community. Its work follows the attributes that
// members have, and not all that there are.
type subspace struct {
	present []int32   // the dense attributes, and the sparse ones that some member has
	within  []float64 // by attribute: the mean distance of two members
	weight  []float64 // by attribute; with floor, they add up to 1
	floor   float64   // the weight that every attribute has besides
	usual   float64   // the weighted distance of two random nodes

	sums          []moments
	holders       []int32 // by attribute: members whose value is not 0
	equal         []int64 // by attribute: pairs of members on one level
	tally, filled []int32 // by slot; and the slots in use
	eligible      []int32
	denseWeights  []float32
	own           []float32 // by attribute: the marks of the node being compared
}

func newSubspace(a *attributes) *subspace {
	r := len(a.list)
	return &subspace{within: make([]float64, r), weight: make([]float64, r), sums: make([]moments, r), holders: make([]int32, r),
		equal: make([]int64, a.width), tally: make([]int32, a.slots), denseWeights: make([]float32, a.dense.Stride), own: make([]float32, r)}
}

// measure finds how far apart the members are in each attribute, in one pass. A pair that lacks a value is as far apart as two random nodes.
func (e *examiner) measure() {
	for _, t := range e.present {
		e.sums[t], e.holders[t], e.weight[t] = moments{}, 0, 0
	}
	for _, slot := range e.filled {
		e.tally[slot] = 0
	}
	clear(e.equal)
	e.present, e.filled = e.present[:0], e.filled[:0]
	for t := range int32(e.width) {
		e.present = append(e.present, t)
	}
	kernel.Prefetch(e.dense, e.members[:min(len(e.members), 128)])
	for _, u := range e.members {
		for t, x := range e.row(u) {
			if x != x {
				continue
			} else if e.sums[t].add(x); x != 0 {
				e.holders[t]++
			}
			if a := &e.list[t]; a.levels != nil {
				slot := a.firstSlot + int32(x)
				if e.tally[slot] == 0 {
					e.filled = append(e.filled, slot)
				}
				e.equal[t] += int64(e.tally[slot])
				e.tally[slot]++
			}
		}
		for _, m := range e.marksOf(u) {
			if e.holders[m.attribute]++; e.holders[m.attribute] == 1 {
				e.present = append(e.present, m.attribute)
			}
			e.sums[m.attribute].add(m.value)
		}
	}
	all := pairs(len(e.members))
	for _, t := range e.present {
		if int(t) >= e.width {
			e.sums[t].count = len(e.members)
		}
		known, apart := pairs(e.sums[t].count), e.sums[t].distances()
		if e.list[t].isCategory() {
			apart = known - float64(e.equal[t])
		}
		e.within[t] = (apart + (all-known)*e.list[t].spread) / all
	}
}

// agrees reports whether members are closer in an attribute than random nodes are, by more than rounding.
func (e *examiner) agrees(t int32) bool { return e.within[t] < (1-1e-6)*e.list[t].spread }

// weigh measures the community and sets the weights.
func (e *examiner) weigh() {
	e.measure()
	e.eligible = slices.DeleteFunc(append(e.eligible[:0], e.present...), func(t int32) bool { return e.list[t].marks && e.holders[t] < 2 })
	if e.floor = 0; len(e.eligible) == 0 && len(e.list) > 0 {
		e.floor = 1 / float64(len(e.list))
	}
	alpha, closest := e.shareOfDistance(), math.Inf(1)
	for _, t := range e.eligible {
		closest = min(closest, e.within[t]/e.list[t].spread)
	}
	byDistance := func(t int32) float64 {
		if !e.agrees(t) {
			return 0
		}
		return e.list[t].spread / (e.within[t] + 1/pairs(len(e.members)))
	}
	var distances, entropies float64
	for _, t := range e.eligible {
		e.weight[t] = math.Exp((closest - e.within[t]/e.list[t].spread) / e.Gamma)
		distances, entropies = distances+byDistance(t), entropies+e.weight[t]
	}
	e.usual = e.floor * e.spread
	for _, t := range e.eligible {
		first := 1 / float64(len(e.eligible))
		if distances > 0 {
			first = byDistance(t) / distances
		}
		e.weight[t] = alpha*first + (1-alpha)*e.weight[t]/entropies
		e.usual += e.weight[t] * e.list[t].spread
	}
	for t := range e.width {
		e.denseWeights[t] = float32(e.weight[t] + e.floor)
	}
}

// sameness is how much closer members are than random nodes, on the community's own subspace and over all attributes.
func (e *examiner) sameness() (own, broad float64) {
	if len(e.list) == 0 {
		return 0, 0
	}
	var weighted, capped float64
	for _, t := range e.present {
		weighted, capped = weighted+(e.weight[t]+e.floor)*e.within[t], capped+min(e.within[t], e.list[t].spread)
	}
	return 1 - weighted/e.usual, max(0, 1-capped/e.spread)
}

// alike is how similar u is to each of some other nodes, from 0 to 1. It is valid until the next call.
func (e *examiner) alike(u int32, others []int32) []float64 {
	if len(others) > len(e.likeness) {
		e.distances, e.likeness = make([]float32, 2*len(others)), make([]float64, 2*len(others))
	}
	kernel.Mismatch(e.distances, e.dense, u, others, e.denseWeights, e.unknown)
	if e.sparse != nil {
		e.addSparseDistances(u, others)
	}
	likeness, factor := e.likeness[:len(others)], -1/max(e.usual, math.SmallestNonzeroFloat32)
	for i, d := range e.distances[:len(others)] {
		likeness[i] = math.Exp(factor * float64(d))
	}
	return likeness
}

func (e *examiner) addSparseDistances(u int32, others []int32) {
	own, length := e.marksOf(u), 0.0
	for _, m := range own {
		e.own[m.attribute] = m.value
		length += (e.weight[m.attribute] + e.floor) * float64(m.value) * float64(m.value)
	}
	for i, v := range others {
		d := length
		for _, m := range e.marksOf(v) {
			d += (e.weight[m.attribute] + e.floor) * float64(m.value) * (float64(m.value) - 2*float64(e.own[m.attribute]))
		}
		e.distances[i] += float32(max(0, d))
	}
	for _, m := range own {
		e.own[m.attribute] = 0
	}
}
