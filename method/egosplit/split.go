package egosplit

import (
	"cmp"
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// splitter partitions the neighbours of every node.
type splitter struct {
	*EgoSplit
	g      *graph.Graph
	seed   uint64
	parts  []int32 // beside the graph's Targets: which of the row's personas has the edge
	counts []int32 // personas by node
}

// ego is one thread's scratch: the graph among one node's neighbours.
type ego struct {
	place      []int32 // by node of the whole graph: 1 + its number here, or 0
	nodes, far []int32
	likely     [1 << 14]bool // by the low bits of a node: it may be here. Unlike place, this stays in the cache
	warmed     int32         // keeps the compiler from dropping loads that only warm the cache
	net        graph.Graph
}

func (s *splitter) split(ctx context.Context) error {
	s.parts, s.counts = work.Large[int32](len(s.g.Targets)), make([]int32, s.g.Len())
	egos := work.NewPerWorker(ctx, func() *ego { return &ego{place: work.Large[int32](s.g.Len())} })
	alone := work.Alone(ctx)
	failures, err := work.Gather(ctx, s.g.Len(), 256, func(worker, lo, hi int) (err error) {
		work.Report(ctx, "splitting nodes", int64(lo), int64(s.g.Len()))
		for u := lo; u < hi && err == nil; u++ {
			err = s.splitNode(alone, int32(u), egos.Get(worker))
		}
		return err
	})
	return cmp.Or(append(failures, err)...)
}

func (s *splitter) splitNode(ctx context.Context, u int32, e *ego) error {
	row, parts := s.g.Neighbours(u), s.parts[s.g.Offsets[u]:s.g.Offsets[u+1]]
	random := work.Stream(s.seed, uint64(u))
	for i, v := range row { // an even sample, in order
		if v != u && (len(row) <= s.Neighbours || random.Below(len(row)-i) < s.Neighbours-len(e.nodes)) {
			e.nodes = append(e.nodes, v)
		}
	}
	defer e.clear()
	joins := s.Loose == "join"
	// With loose neighbours joined, it takes four to make two parts.
	if s.counts[u] = 1; joins && len(e.nodes) < 4 {
		return nil
	}
	if e.induce(s.g); joins && len(e.net.Targets) == 0 {
		e.widen(s.g, u)
	}
	local := graph.Partition(work.Filled(len(row), graph.Unassigned))
	if len(e.net.Targets) > 0 {
		found, err := s.Local.Run(ctx, method.Input{Graph: &e.net, Seed: random.Uint64()})
		if err != nil {
			return err
		}
		for i, v := range row {
			if at := e.place[v]; at > 0 {
				local[i] = found.Partition[at-1]
			}
		}
	}
	local = local.BySize()
	sizes := local.Sizes()
	for i, part := range local {
		// In a sample, a neighbour may only seem loose, and joining would weld its group to a stranger's.
		if !joins || sizes[part] > 1 || len(row) > s.Neighbours && row[i] != u {
			parts[i], s.counts[u] = part, max(s.counts[u], part+1)
		}
	}
	return nil
}

func (e *ego) clear() {
	for _, v := range e.nodes {
		e.place[v], e.likely[int(v)%len(e.likely)] = 0, false
	}
	e.nodes = e.nodes[:0]
}

// widen adds the nodes, but for u, that two or more of its neighbours lead to.
func (e *ego) widen(g *graph.Graph, u int32) {
	const busiest = 200 // what a busier neighbour leads to says little, and would take long
	const seenOnce, seenTwice = -1, -2
	near, far := len(e.nodes), e.far[:0]
	for _, v := range e.nodes[:near] {
		row := g.Neighbours(v)
		for i := 0; i < len(row) && len(row) <= busiest; i++ {
			if w := row[i]; e.place[w] == 0 && w != u {
				e.place[w], far = seenOnce, append(far, w)
			} else if e.place[w] == seenOnce {
				e.place[w], e.nodes = seenTwice, append(e.nodes, w)
			}
		}
	}
	for _, w := range far {
		e.place[w] = 0
	}
	if e.far = far; len(e.nodes) > near {
		slices.Sort(e.nodes)
		e.induce(g)
	}
}

// induce makes the graph among the nodes. A hub's row is searched, not read.
func (e *ego) induce(g *graph.Graph) {
	for at, v := range e.nodes {
		e.place[v], e.likely[int(v)%len(e.likely)] = int32(at+1), true
	}
	e.warmed += warmRows(g.Targets, g.Offsets, e.nodes)
	net := &e.net
	net.Offsets, net.Targets, net.Weights = append(net.Offsets[:0], 0), net.Targets[:0], net.Weights[:0]
	add := func(v, at int32, i int) {
		if net.Targets = append(net.Targets, at); g.Weights != nil {
			net.Weights = append(net.Weights, g.Weight(v, i))
		}
	}
	for _, v := range e.nodes {
		if row := g.Neighbours(v); len(row) <= 16*len(e.nodes) {
			for i, w := range row {
				if e.likely[uint(w)%uint(len(e.likely))] && e.place[w] > 0 && w != v {
					add(v, e.place[w]-1, i)
				}
			}
		} else {
			for at, w := range e.nodes {
				if i, linked := slices.BinarySearch(row, w); linked && w != v {
					add(v, int32(at), i)
				}
			}
		}
		net.Offsets = append(net.Offsets, int64(len(net.Targets)))
	}
}

// warmRows touches both ends of some rows in a loop of independent loads, so that their cache misses overlap.
func warmRows[T int32 | int64](items []int32, starts []T, rows []int32) (sum int32) {
	for _, v := range rows {
		sum += int32(starts[v])
	}
	for _, v := range rows {
		if lo, hi := starts[v], starts[v+1]; lo < hi {
			sum += items[lo] + items[hi-1]
		}
	}
	return sum
}
