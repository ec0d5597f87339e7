package anomaly

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/sorted"
)

// Past this many members, a node's pull on them is estimated from as many.
const mostPulled = 256

// refine moves nodes into and out of each community while that raises Inside − Boundary. The communities keep their numbers.
func (s *scene) refine(ctx context.Context, cover *graph.Cover) (*graph.Cover, error) {
	lists := make([][]int32, cover.Len())
	err := s.each(ctx, "refining communities", cover, true, func(e *examiner, k int32) {
		// One that is most of the graph is about what chance expects, so any part of it would gain.
		most, open := 2*len(e.members), len(e.members) >= Smallest && e.volume <= 0.6*s.total
		for round := 0; open && round < s.Iterations && e.refineOnce(most); round++ {
		}
		lists[k] = slices.Clone(e.members)
	})
	return graph.CoverOf(cover.Nodes, lists), err
}

// refineOnce holds the weights while it gives each candidate a turn, and reports whether any moved.
func (e *examiner) refineOnce(most int) (moved bool) {
	e.weigh()
	candidates, size := e.candidates(), len(e.members)
	var sample []int32
	if size > mostPulled && e.volume > 0 {
		sample = e.byDegree(nil, mostPulled)
	}
	for i, v := range candidates {
		if e.fetchAhead(candidates, i); i%4096 == 4095 && e.ctx.Err() != nil {
			break
		}
		member := e.inside.has(v)
		if member && size == Smallest || !member && size == most || e.belongs(v, sample) == member {
			continue
		}
		// Those that leave stay in the list for now, since taking one out of a long list is slow.
		if e.inside.flip(v); member {
			size, e.volume = size-1, e.volume-e.degrees[v]
		} else {
			size, e.volume, e.members = size+1, e.volume+e.degrees[v], append(e.members, v)
		}
		moved = true
	}
	e.members, e.volume = slices.DeleteFunc(sorted.Distinct(e.members), func(u int32) bool { return !e.inside.has(u) }), 0
	for _, u := range e.members {
		e.volume += e.degrees[u]
	}
	return moved
}

// candidates are the members, and the outsiders that are linked to two of them, in increasing order.
func (e *examiner) candidates() []int32 {
	list := slices.Clone(e.members)
	e.ends = e.ends[:0]
	for _, u := range e.members {
		for _, v := range e.edgesOf(u).to {
			switch {
			case e.inside.has(v):
			case !e.met.has(v):
				e.met.add(v)
				e.ends = append(e.ends, v)
			case !e.metTwice.has(v):
				e.metTwice.add(v)
				list = append(list, v)
			}
		}
	}
	e.met.removeAll(e.ends)
	e.metTwice.removeAll(e.ends)
	slices.Sort(list)
	return list
}

// belongs reports whether Inside − Boundary is higher with v than without. On a tie, v stays where it is.
func (e *examiner) belongs(v int32, sample []int32) bool {
	member, degree, others := e.inside.has(v), e.degrees[v], e.volume
	if member {
		others -= degree
	}
	tie := 1e-6 * degree
	if member {
		tie = -tie
	}
	// The pull lies between 0 and the others' volume, which in a large graph nearly always settles the matter.
	gain, factor := e.gainByEdges(v)-degree*degree/e.total-tie, 2*degree/e.total
	if gain < 0 || gain > factor*others || degree == 0 {
		return gain > 0 || degree == 0 && member
	}
	return gain > factor*e.pullOnMembers(v, sample, others)
}

// gainByEdges is what v's own edges add by v's being a member.
func (e *examiner) gainByEdges(v int32) float64 {
	var gained, lost float64
	own := e.edgesOf(v)
	for at, s := range e.alike(v, own.to) {
		if u, weight := own.to[at], own.weights[at]; e.inside.has(u) {
			gained += (2*float64(weight) + e.surprise(u, v, weight)) * s
		} else {
			lost += e.surprise(u, v, weight) * s
		}
	}
	return gained - lost*own.stretch
}

func (e *examiner) pullOnMembers(v int32, sample []int32, volume float64) float64 {
	isOther := func(u int32) bool { return u != v && e.inside.has(u) }
	var sum, count float64
	if sample == nil {
		for i, s := range e.alike(v, e.members) {
			if isOther(e.members[i]) {
				sum += e.degrees[e.members[i]] * s
			}
		}
		return sum
	}
	for i, s := range e.alike(v, sample) {
		if isOther(sample[i]) {
			sum, count = sum+s, count+1
		}
	}
	return volume * sum / max(1, count)
}
