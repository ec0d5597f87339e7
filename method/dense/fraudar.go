package dense

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// FraudarOptions tunes Fraudar.
type FraudarOptions struct {
	Blocks int          // how many peels; each gives a block for every connected piece
	Priors [2][]float64 // suspicion of each account and each object; 0 beyond the end of a list
}

// DefaultFraudar is five peels with no priors.
func DefaultFraudar() FraudarOptions { return FraudarOptions{Blocks: 5} }

// Fraudar finds accounts that crowd on the same objects. An edge weighs
// 1/ln(degree of its object + 5), so that edges to popular objects are no
// camouflage. A block's Sets are its accounts and its objects, its Mass is its
// distinct edges, and its Density is their weight, plus priors, per node. The
// first peel reaches at least half the highest density there is.
//
// Paper: Hooi, Song, Beutel, Shah, Shin and Faloutsos (KDD 2016).
// Cost: O(edges·log nodes) time per peel; O(nodes + edges) memory.
// Unlike the paper, a peel's result is split into connected pieces, densest
// first; a node with no edge is in no block; and a prior counts in one peel's
// result only, as an edge does, so that the next peel finds something new.
func Fraudar(ctx context.Context, accounts, objects []int32, o FraudarOptions) ([]Block, error) {
	if err := inRange("Blocks", o.Blocks, 1, math.MaxInt); err != nil {
		return nil, err
	}
	g, first, err := bipartite(ctx, accounts, objects)
	if err != nil {
		return nil, err
	}
	n := g.Len()
	f := fraudar{g: g, first: first, heap: newPeelHeap(n), inside: work.Large[bool](n),
		prior: work.Large[float64](n), weight: work.Large[float64](n), load: work.Large[float64](n)}
	copy(f.prior[:first], o.Priors[0])
	copy(f.prior[first:], o.Priors[1])
	total := float64(len(g.Targets))
	for _, prior := range slices.Concat(o.Priors[:]...) {
		if err := inRange("a prior", prior, 0, mostMass); err != nil {
			return nil, err
		}
		total += prior
	}
	f.grid = gridFor(total)
	var blocks []Block
	for peels := 0; peels < o.Blocks && len(g.Targets) > 0; peels++ {
		nodes, err := f.peel(ctx)
		if err != nil {
			return nil, err
		}
		for _, u := range nodes {
			f.inside[u] = true
		}
		blocks = append(blocks, f.pieces(nodes)...)
		dropInside(g, f.inside)
		for _, u := range nodes {
			f.inside[u], f.prior[u] = false, 0
		}
	}
	return blocks, ctx.Err()
}

type fraudar struct {
	g      *graph.Graph
	first  int32 // the first object; an edge's object is its higher end
	grid   grid
	heap   *peelHeap
	inside []bool
	prior  []float64
	weight []float64 // of each edge of an object
	load   []float64 // a node's prior and the weight of its edges inside
	total  float64   // of the priors and edges inside
	nodes  []int32
}

func (f *fraudar) objectWeight(v int32) float64 {
	return 1 / math.Log(float64(len(f.g.Neighbours(v))+5))
}

func (f *fraudar) peel(ctx context.Context) ([]int32, error) {
	nodes := f.weigh()
	// Losing a node below the average always raises the density, and the heap
	// would take all such nodes before its best step. Plain scans are far cheaper.
	for before := math.MaxInt; len(nodes) < before-before/8 && ctx.Err() == nil; {
		before = len(nodes)
		size := before
		nodes = slices.DeleteFunc(nodes, func(u int32) bool {
			if f.load[u] >= f.total/float64(size) {
				return false
			}
			f.remove(u, func(int32, float64) {})
			size--
			return true
		})
	}
	return f.heap.peel(ctx, nodes,
		func(u int32) float64 { return f.load[u] },
		func(u int32) { f.remove(u, f.heap.set) },
		func(size int) float64 { return f.total / float64(size) })
}

// weigh puts every node that has an edge inside, and lists them.
func (f *fraudar) weigh() []int32 {
	f.nodes, f.total = f.nodes[:0], 0
	for v := f.first; int(v) < f.g.Len(); v++ {
		f.weight[v] = f.grid.snap(f.objectWeight(v))
	}
	for u := range int32(f.g.Len()) {
		row := f.g.Neighbours(u)
		if len(row) == 0 {
			continue
		}
		load := f.grid.snap(f.prior[u])
		if f.total += load; u < f.first {
			for _, v := range row {
				load += f.weight[v]
			}
		} else {
			edges := f.weight[u] * float64(len(row))
			load, f.total = load+edges, f.total+edges
		}
		f.nodes, f.load[u], f.inside[u] = append(f.nodes, u), load, true
	}
	return f.nodes
}

func (f *fraudar) remove(u int32, changed func(v int32, load float64)) {
	f.inside[u], f.total = false, f.total-f.load[u]
	for _, v := range f.g.Neighbours(u) {
		if f.inside[v] {
			f.load[v] -= f.weight[max(u, v)]
			changed(v, f.load[v])
		}
	}
}

// pieces splits the nodes inside, which are sorted, into connected blocks.
func (f *fraudar) pieces(nodes []int32) []Block {
	sets, place := graph.NewSets(len(nodes)), f.heap.place // the heap is idle between peels
	edges := make([]float64, len(nodes))
	for i, u := range nodes {
		place[u] = int32(i)
		for _, v := range f.g.Neighbours(u) {
			if v < u && f.inside[v] {
				sets.Join(place[u], place[v])
				edges[i]++
			}
		}
	}
	piece := sets.Partition()
	blocks := make([]Block, piece.Count())
	for i, u := range nodes {
		b := &blocks[piece[i]]
		if b.Sets == nil {
			b.Sets = make([][]int32, 2)
		}
		if b.Density += f.prior[u]; u < f.first {
			b.Sets[0] = append(b.Sets[0], u)
		} else {
			b.Sets[1] = append(b.Sets[1], u-f.first)
			b.Mass, b.Density = b.Mass+edges[i], b.Density+float64(edges[i]*f.objectWeight(u))
		}
	}
	for i, b := range blocks {
		blocks[i].Density /= float64(len(b.Sets[0]) + len(b.Sets[1]))
	}
	blocks = slices.DeleteFunc(blocks, func(b Block) bool { return b.Mass == 0 })
	slices.SortStableFunc(blocks, func(a, b Block) int { return cmp.Compare(b.Density, a.Density) })
	return blocks
}
