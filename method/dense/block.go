package dense

import (
	"context"
	"fmt"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Block is a set of nodes with unusually much between them.
type Block struct {
	Sets    [][]int32 // one sorted set per column or layer
	Density float64   // the score that the search maximises
	Mass    float64   // the edges, rows or money inside
}

const (
	mostNodes  = math.MaxInt32 / 3 // three layers must fit one numbering
	mostMass   = 1e100             // sums and products of such numbers cannot overflow
	checkEvery = 1 << 12           // items between looks at the context
)

// nodeCounts checks that the columns are node numbers of one length, and
// returns the highest number in each, plus one.
func nodeCounts(columns ...[]int32) ([]int, error) {
	counts := make([]int, len(columns))
	for c, column := range columns {
		if len(column) != len(columns[0]) {
			return nil, fmt.Errorf("column %d has %d rows, but column 0 has %d", c, len(column), len(columns[0]))
		}
		for row, u := range column {
			if u < 0 || u >= mostNodes {
				return nil, fmt.Errorf("row %d of column %d is %d; number nodes from 0 to %d", row, c, u, mostNodes-1)
			}
			counts[c] = max(counts[c], int(u)+1)
		}
	}
	return counts, nil
}

// inRange checks one number. NaN is in no range.
func inRange[T ~int | ~int64 | ~float64](name string, value, least, most T) error {
	switch {
	case value >= least && value <= most:
		return nil
	case value > most:
		return fmt.Errorf("%s is %v; use %v or less", name, value, most)
	}
	return fmt.Errorf("%s is %v; use %v or more", name, value, least)
}

// grid is a power of two. Sums and differences of its multiples are exact, so
// they do not depend on their order, and what should tie does tie.
type grid float64

// gridFor is the finest grid, with room to spare, for sums up to total.
func gridFor(total float64) grid {
	_, exponent := math.Frexp(total)
	return grid(math.Ldexp(1, max(exponent-51, -1074)))
}

// snap rounds up, so that nothing above zero vanishes.
func (g grid) snap(x float64) float64 { return math.Ceil(x/float64(g)) * float64(g) }

// undirected builds the graph that a peel works on.
func undirected(ctx context.Context, n int, edges graph.Edges) (*graph.Graph, error) {
	if len(edges.Sources) < checkEvery {
		ctx = work.WithThreads(ctx, 1) // waking threads would take longer than the work
	}
	return graph.Build(ctx, n, false, edges)
}

// bipartite joins accounts to objects, each pair once. Object j is node first+j.
func bipartite(ctx context.Context, accounts, objects []int32) (g *graph.Graph, first int32, err error) {
	counts, err := nodeCounts(accounts, objects)
	if err != nil {
		return nil, 0, err
	}
	first, targets := int32(counts[0]), work.Large[int32](len(objects))
	for i, object := range objects {
		targets[i] = first + object
	}
	if g, err = undirected(ctx, counts[0]+counts[1], graph.Edges{Sources: accounts, Targets: targets}); err == nil {
		g.Weights = nil
	}
	return g, first, err
}

// dropInside deletes the edges with both ends inside, from a graph that nothing else holds.
func dropInside(g *graph.Graph, inside []bool) {
	kept := int64(0)
	for u := range g.Len() {
		lo, hi := g.Offsets[u], g.Offsets[u+1]
		g.Offsets[u] = kept
		for at := lo; at < hi; at++ {
			if v := g.Targets[at]; !inside[u] || !inside[v] {
				if g.Targets[kept] = v; g.Weights != nil {
					g.Weights[kept] = g.Weights[at]
				}
				kept++
			}
		}
	}
	g.Offsets[g.Len()], g.Targets = kept, g.Targets[:kept]
}
