package metric

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Structure is how the communities of a cover sit in a graph.
// A node that is in none counts as a community of its own.
type Structure struct {
	Whole *Flows // with each node counted in full in each of its communities, as conductance needs
	// Split divides each node evenly among its communities. Its Modularity is the extended
	// modularity of Shen, Cheng, Cai and Hu (2009), which for a partition is the usual one.
	Split    *Flows
	Coverage float64 // the share of weight on edges whose ends have a community in common

	cover    *graph.Cover
	loops    []float64 // by community
	pieces   []int
	directed bool
}

// A seat is one node's place in one community, numbered as in the Members of the cover turned round.
type seats struct {
	*graph.Cover
	whole, split []float64  // the weight from the node into that community
	sets         graph.Sets // joined along the edges inside communities
}

// nodeFlows is the weight that leaves a node: all of it, what stays in a community, and what comes straight back.
type nodeFlows struct{ out, kept, loop float64 }

// MeasureCover takes time for each edge in proportion to the memberships of its ends.
func MeasureCover(ctx context.Context, g *graph.Graph, cover *graph.Cover) (*Structure, error) {
	all := withLoners(cover)
	k, n := all.Len(), len(all.Members)
	seats := seats{all.ByNode(), work.Large[float64](n), work.Large[float64](n), graph.NewSets(n)}
	nodes := work.Large[nodeFlows](g.Len())
	scratch := work.NewPerWorker(ctx, func() *[]int32 { return new(work.Filled(k, graph.Unassigned)) })
	err := work.Ranges(ctx, g.Len(), 1024, func(worker, lo, hi int) {
		for u := lo; u < hi; u++ {
			nodes[u] = seats.visit(g, int32(u), *scratch.Get(worker))
		}
	})
	if err != nil {
		return nil, err
	}
	s := &Structure{Whole: newFlows(k), Split: newFlows(k), cover: cover, loops: make([]float64, k), pieces: make([]int, k), directed: g.Directed}
	incoming, total := inflows(g, nodes), 0.0
	for u, node := range nodes { // in order, so that rounding repeats
		total, s.Coverage = total+node.out, s.Coverage+node.kept
		among := float64(len(seats.Of(int32(u))))
		for seat := seats.Start[u]; seat < seats.Start[u+1]; seat++ {
			c := seats.Members[seat]
			s.Whole.add(c, seats.whole[seat], node.out, incoming[u])
			s.Split.add(c, seats.split[seat]/among, node.out/among, incoming[u]/among)
			if s.loops[c] += node.loop; seats.sets[seat] == seat {
				s.pieces[c]++
			}
		}
	}
	s.Whole.totalOut, s.Whole.totalIn, s.Coverage = total, sum(incoming), s.Coverage/total
	s.Split.totalOut, s.Split.totalIn = total, s.Whole.totalIn
	return s, nil
}

// withLoners adds a community for each node that has none.
func withLoners(c *graph.Cover) *graph.Cover {
	all := &graph.Cover{Nodes: c.Nodes, Start: slices.Clip(c.Start), Members: slices.Clip(c.Members)}
	first, _ := c.Partition()
	for u, community := range first {
		if community == graph.Unassigned {
			all.Members = append(all.Members, int32(u))
			all.Start = append(all.Start, int32(len(all.Members)))
		}
	}
	return all
}

// visit fills the seats of u. seatIn is scratch space, by community, and is left all Unassigned.
func (s *seats) visit(g *graph.Graph, u int32, seatIn []int32) (node nodeFlows) {
	for i, c := range s.Of(u) {
		seatIn[c] = s.Start[u] + int32(i)
	}
	for i, v := range g.Neighbours(u) {
		w, kept, theirs := flow(g, u, i, v), 0.0, s.Of(v)
		for j, c := range theirs {
			if seat := seatIn[c]; seat != graph.Unassigned {
				s.whole[seat], s.split[seat], kept = s.whole[seat]+w, s.split[seat]+w/float64(len(theirs)), w
				if v < u || g.Directed {
					s.sets.Join(seat, s.Start[v]+int32(j))
				}
			}
		}
		if node.out, node.kept = node.out+w, node.kept+kept; u == v {
			node.loop = w
		}
	}
	for _, c := range s.Of(u) {
		seatIn[c] = graph.Unassigned
	}
	return node
}

func inflows(g *graph.Graph, nodes []nodeFlows) []float64 {
	in := work.Large[float64](g.Len())
	for u := range int32(g.Len()) {
		if !g.Directed {
			in[u] = nodes[u].out
			continue
		}
		for i, v := range g.Neighbours(u) {
			in[v] += g.Weight(u, i)
		}
	}
	return in
}

// Disconnected counts the communities that are in more than one piece.
func (s *Structure) Disconnected() (count int) {
	for _, pieces := range s.pieces {
		if pieces > 1 {
			count++
		}
	}
	return count
}

// Shape is how one community sits in a graph.
type Shape struct {
	Inside, Cut float64 // the weight of the edges with both ends in it, and with one
	Density     float64 // the mean weight between two members; of ordered pairs, in a directed graph
	Conductance float64
	Modularity  float64 // its term of the extended modularity
	Pieces      int
}

// Shape describes community c of the cover.
func (s *Structure) Shape(c int, resolution float64) Shape {
	ways, density := 2.0, math.NaN()
	if s.directed {
		ways = 1
	}
	if size := float64(len(s.cover.Of(int32(c)))); size > 1 {
		density = (s.Whole.inside[c] - s.loops[c]) / (size * (size - 1))
	}
	return Shape{Inside: s.Whole.inside[c] / ways, Cut: s.Whole.cutOf(c) / ways, Density: density,
		Conductance: s.Whole.conductanceOf(c), Modularity: s.Split.modularityOf(c, resolution), Pieces: s.pieces[c]}
}
