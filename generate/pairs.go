package generate

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// pairs is a set of node pairs, each to be linked or not on its own, with the
// probability min(1, p × weight[u] × weight[v]). It jumps from one link to the
// next by a geometric draw, so it costs O(rows + edges) and not O(pairs).
//
// Papers: Batagelj and Brandes (2005), doi:10.1103/PhysRevE.71.036113; with
// weights, Miller and Hagberg (2011), doi:10.1007/978-3-642-21286-4_10.
type pairs struct {
	rows   int
	row    func(i int) (u int32, partners []int32, p float64) // partners by falling weight
	weight []float64                                          // nil when every node weighs 1
	barred func(u, v int32) bool                              // nil when no pair is
}

// drawPairs gives the edges of all the sets.
func drawPairs(ctx context.Context, seed uint64, sets ...pairs) (all []graph.Edges, err error) {
	for i, set := range sets {
		pieces, err := work.Gather(ctx, set.rows, 256, func(_, lo, hi int) (edges graph.Edges) {
			random := work.Stream(seed, pairsStream, uint64(i), uint64(lo))
			for row := lo; row < hi; row++ {
				set.drawRow(row, &random, &edges)
			}
			return edges
		})
		if err != nil {
			return nil, err
		}
		all = append(all, pieces...)
	}
	return all, nil
}

func (s pairs) drawRow(row int, random *work.Random, edges *graph.Edges) {
	u, partners, p := s.row(row)
	chance := func(v int32) float64 {
		if s.weight == nil {
			return p
		}
		return min(1, p*s.weight[u]*s.weight[v])
	}
	for len(partners) > 0 {
		bound := chance(partners[0]) // no later partner has a higher one
		skip := math.Log(1-random.Float()) / math.Log1p(-bound)
		if bound == 0 || skip >= float64(len(partners)) {
			return
		}
		v := partners[int(skip)]
		partners = partners[int(skip)+1:]
		if random.Float()*bound < chance(v) && (s.barred == nil || !s.barred(u, v)) {
			edges.Sources, edges.Targets = append(edges.Sources, u), append(edges.Targets, v)
		}
	}
}

func pairsAmong(n int) float64 { return float64(n) * float64(n-1) / 2 }
