package modularity

import (
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// divide cuts each community into the groups that become the next level's nodes:
// Leiden's refinement, or else its connected pieces. A community's groups get
// consecutive numbers, so that the next level reads memory in order.
func (o *optimiser) divide(l *level, community graph.Partition, refine bool) (groups graph.Partition, count int, err error) {
	members := radix.Group(community, community.Count())
	place := work.Large[int32](l.len())
	for at, u := range members.Items {
		place[u] = int32(at)
	}
	local, counts := work.Large[int32](l.len()), make([]int32, members.Len()) // local is beside members.Items
	seed := o.stream()
	err = work.Ranges(o.ctx, members.Len(), members.Len()/1024+1, func(worker, lo, hi int) {
		space := o.workers.Get(worker)
		for c := lo; c < hi; c++ {
			nodes, first := members.Of(c), members.Start[c]
			if counts[c] = 1; len(nodes) == 1 {
				continue
			}
			s := &space.community
			space.gather(l, nodes, place)
			s.extract(l, nodes, space.tally, first)
			if refine {
				s.refine(space.tally, o.rate, work.Stream(seed, uint64(c)))
			} else {
				s.findPieces()
			}
			counts[c] = s.numberGroups(local[first:][:len(nodes)])
		}
	})
	groups = place
	for c, n := range counts {
		for at := members.Start[c]; at < members.Start[c+1]; at++ {
			groups[members.Items[at]] = int32(count) + local[at]
		}
		count += int(n)
	}
	return groups, count, err
}

// subgraph is a copy of one community, renumbered from 0, small enough to stay in cache.
type subgraph struct {
	level
	whole   mass
	group   []int32   // each group is named after one of its nodes
	outward []float64 // by group: its weight to the rest of the community
	joined  []bool    // the node is no longer alone
	order   []int32
	spare   []float32 // backs weights when there are any
}

// extract keeps the gathered edges that stay among nodes, whose labels run from first on.
func (s *subgraph) extract(l *level, nodes []int32, t *tally, first int32) {
	n := len(nodes)
	s.mass, s.whole = sized(s.mass, n), mass{}
	s.start, s.group = sized(s.start, n+1), sized(s.group, n)
	s.start[0], s.end = 0, s.start[1:]
	for i, u := range nodes {
		s.mass[i] = l.mass[u]
	}
	for i, m := range s.mass {
		s.whole, s.group[i] = s.whole.plus(m), int32(i)
	}
	s.targets, s.weights = sized(s.targets, len(t.labels)), nil
	if l.weights != nil {
		s.spare = sized(s.spare, len(t.labels))
		s.weights = s.spare
	}
	targets, weights, read, kept := s.targets, s.weights, 0, int64(0)
	for i, end := range t.ends {
		for ; read < end; read++ {
			v := t.labels[read] - first
			if targets[kept] = v; weights != nil {
				weights[kept] = t.weights[read]
			}
			kept += int64((uint64(uint32(v)) - uint64(n)) >> 63) // 1 if v is inside
		}
		s.end[i] = kept
	}
}

// refine lets each node that is still alone join the group that gains most,
// provided both are well connected to the rest of the community.
func (s *subgraph) refine(t *tally, rate float64, random work.Random) {
	n := s.len()
	s.outward, s.joined, s.order = zeroed(s.outward, n), zeroed(s.joined, n), append(s.order[:0], s.group...)
	for u := range n {
		if s.weights == nil {
			s.outward[u] = float64(s.end[u] - s.start[u])
			continue
		}
		for _, w := range s.weights[s.start[u]:s.end[u]] {
			s.outward[u] += float64(w)
		}
	}
	wellConnected := func(g int32) bool { return s.outward[g] >= rate*s.mass[g].against(s.whole.minus(s.mass[g])) }
	random.Shuffle(s.order)
	for _, u := range s.order {
		if s.joined[u] || !wellConnected(u) {
			continue
		}
		target, between, best := stay, 0.0, 0.0
		for _, g := range t.addRow(&s.level, u, s.group) {
			if w := t.take(g); w > best {
				if gain := w - rate*s.mass[u].against(s.mass[g]); gain > best && wellConnected(g) {
					target, between, best = g, w, gain
				}
			}
		}
		if target != stay {
			s.group[u], s.joined[target] = target, true
			s.mass[target] = s.mass[target].plus(s.mass[u])
			s.outward[target] += s.outward[u] - 2*between
		}
	}
}

// findPieces makes each connected piece a group.
func (s *subgraph) findPieces() {
	s.joined = zeroed(s.joined, s.len())
	for root := range int32(s.len()) {
		if s.joined[root] {
			continue
		}
		s.joined[root], s.order = true, append(s.order[:0], root)
		for next := 0; next < len(s.order); next++ {
			for _, v := range s.row(s.order[next]) {
				if !s.joined[v] {
					s.joined[v], s.group[v], s.order = true, root, append(s.order, v)
				}
			}
		}
	}
}

// numberGroups writes each node's group, numbered from 0, and returns how many there are.
func (s *subgraph) numberGroups(numbers []int32) (count int32) {
	for u, g := range s.group {
		if int(g) == u {
			numbers[u] = count
			count++
		}
	}
	for u, g := range s.group {
		numbers[u] = numbers[g]
	}
	return count
}
