package generate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// SBM is the stochastic block model with two probabilities: one links a pair in
// the same block, the other any other pair. Degree correction multiplies them by
// the two nodes' weights, which follow a power law and average 1 in each block.
//
// Papers: Holland, Laskey and Leinhardt (1983), doi:10.1016/0378-8733(83)90021-7;
// degree correction, Karrer and Newman (2011), doi:10.1103/PhysRevE.83.016107.
// Cost: O(nodes + edges) time and memory, whatever the number of blocks.
// Unlike the second paper, a pair has at most one edge: a product above 1 counts as 1.
type SBM struct {
	Nodes, Blocks      int     // blocks as equal as can be
	Sizes              []int   // if given, in place of Nodes and Blocks
	MeanDegree, Mixing float64 // the probabilities follow from these, unless MeanDegree is 0
	PIn, POut          float64 // the probabilities, when MeanDegree is 0
	DegreeSpread       float64 // the highest weight over the lowest; 1 is no degree correction
	DegreeExponent     float64 // higher gives fewer hubs
	Seed               uint64
}

// DefaultSBM returns the default settings.
func DefaultSBM() SBM {
	return SBM{Nodes: 1000, Blocks: 10, MeanDegree: 20, Mixing: 0.3, DegreeSpread: 1, DegreeExponent: 2, Seed: 1}
}

// blocks calls visit with each size of block and the number of such blocks.
func (o SBM) blocks(visit func(size, count int)) {
	for _, size := range o.Sizes {
		visit(size, 1)
	}
	if len(o.Sizes) == 0 {
		visit(o.Nodes/o.Blocks+1, o.Nodes%o.Blocks)
		visit(o.Nodes/o.Blocks, o.Blocks-o.Nodes%o.Blocks)
	}
}

func (o SBM) count() (nodes int, pairsInside, pairsBetween float64) {
	o.blocks(func(size, count int) {
		nodes, pairsInside = nodes+size*count, pairsInside+pairsAmong(size)*float64(count)
	})
	return nodes, pairsInside, pairsAmong(nodes) - pairsInside
}

// probabilities are those given, or those that give the mean degree and the mixing.
func (o SBM) probabilities(nodes int, pairsInside, pairsBetween float64) (in, out float64) {
	if o.MeanDegree == 0 {
		return o.PIn, o.POut
	}
	edges := float64(nodes) * o.MeanDegree / 2
	if o.Mixing < 1 {
		in = edges * (1 - o.Mixing) / pairsInside
	}
	if o.Mixing > 0 {
		out = edges * o.Mixing / pairsBetween
	}
	return in, out
}

// Validate checks that the settings are in range and do not contradict each other.
func (o SBM) Validate() error {
	err := cmp.Or(allInRange("sizes", o.Sizes, 1, MaxNodes), inRange("mean-degree", o.MeanDegree, 0, MaxNodes), inRange("mixing", o.Mixing, 0, 1),
		inRange("p-in", o.PIn, 0, 1), inRange("p-out", o.POut, 0, 1),
		inRange("degree-spread", o.DegreeSpread, 1, 1000), inRange("degree-exponent", o.DegreeExponent, 0, maxExponent))
	if len(o.Sizes) == 0 {
		err = cmp.Or(inRange("nodes", o.Nodes, 2, MaxNodes), inRange("blocks", o.Blocks, 1, o.Nodes), err)
	}
	if err != nil {
		return err
	}
	nodes, inside, between := o.count()
	switch in, out := o.probabilities(nodes, inside, between); {
	case nodes > MaxNodes:
		return fmt.Errorf("--sizes add up to %d nodes, and the limit is %d", nodes, MaxNodes)
	case o.MeanDegree > 0 && o.PIn+o.POut > 0:
		return errors.New("--p-in and --p-out need a --mean-degree of 0")
	case in > 1+1e-9:
		return errors.New("the blocks have too few pairs for the edges inside them; lower --mean-degree or --blocks, or raise --mixing")
	case out > 1+1e-9:
		return errors.New("there are too few pairs for the edges between blocks; lower --mean-degree or --mixing, or raise --blocks")
	default:
		return withinEdgeLimit(in*inside+out*between, "--nodes, --mean-degree, --p-in or --p-out")
	}
}

// Generate makes the graph.
func (o SBM) Generate(ctx context.Context) (*Planted, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	n, _, pairsBetween := o.count()
	var sizes []int
	o.blocks(func(size, count int) { sizes = append(sizes, slices.Repeat([]int{size}, count)...) })
	block := make(graph.Partition, 0, n)
	for b, size := range sizes {
		for range size {
			block = append(block, int32(b))
		}
	}
	truth := block.Cover()
	weight, pairsInside := o.drawWeights(sizes)
	in, out := o.probabilities(n, pairsInside, pairsBetween)

	// Pairs between blocks are drawn from all pairs, and those inside one thrown
	// away. With the largest block set apart, at most as many go as stay.
	largest := int32(slices.Index(sizes, slices.Max(sizes)))
	apart := truth.Of(largest)
	rest := slices.DeleteFunc(work.Sequence(n), func(u int32) bool { return block[u] == largest })
	lightness := make([]uint64, len(rest))
	for i, u := range rest {
		lightness[i] = ^math.Float64bits(weight[u])
	}
	radix.Sort(lightness, rest)
	edges, err := drawPairs(ctx, o.Seed,
		pairs{rows: n, weight: weight, row: func(u int) (int32, []int32, float64) {
			return int32(u), truth.Members[u+1 : truth.Start[block[u]+1]], in
		}},
		pairs{rows: len(apart), weight: weight, row: func(i int) (int32, []int32, float64) { return apart[i], rest, out }},
		pairs{rows: len(rest), weight: weight, row: func(i int) (int32, []int32, float64) { return rest[i], rest[i+1:], out },
			barred: func(u, v int32) bool { return block[u] == block[v] }})
	if err != nil {
		return nil, err
	}
	asked := asked{nodes: exactly(n), maxDegree: anything, communities: exactly(len(sizes)), sizes: fromTo(slices.Min(sizes), len(apart))}
	asked.expectEdges(in*pairsInside, out*pairsBetween)
	return plant(ctx, o.Seed, truth, edges, asked)
}

// drawWeights gives weights that fall within each block, and the sum of their products over the pairs inside blocks.
func (o SBM) drawWeights(sizes []int) (weights []float64, pairsInside float64) {
	const lowest = 100 // whole numbers from here on are steps of 1% or less
	law, random := newPowerLaw(lowest, int(lowest*o.DegreeSpread), o.DegreeExponent), work.Stream(o.Seed, degreeStream)
	for _, size := range sizes {
		drawn := law.falling(size, &random)
		mean, earlier := float64(sum(drawn))/float64(size), 0.0
		for _, value := range drawn {
			weight := float64(value) / mean
			weights, pairsInside, earlier = append(weights, weight), pairsInside+weight*earlier, earlier+weight
		}
	}
	return weights, pairsInside
}
