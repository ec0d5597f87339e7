package anomaly

import (
	"context"
	"math"
	"sync/atomic"

	"gonum.org/v1/gonum/stat"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// oddBall scores each node by how far the edges of its egonet are from the power law that all egonets follow:
// above 0 towards a clique, below 0 towards a star.
//
// Paper: Akoglu, McGlohon and Faloutsos (PAKDD 2010); only its law of nodes against edges, and reconstructed.
// Cost: O(edges^1.5) time.
func oddBall(ctx context.Context, g *graph.Graph) ([]float64, error) {
	triangles, err := countTriangles(ctx, g)
	if err != nil {
		return nil, err
	}
	var linked []int
	var logNodes, logEdges []float64
	for u, count := range triangles {
		if degree := float64(len(g.Neighbours(int32(u)))); degree > 0 {
			linked, logNodes, logEdges = append(linked, u), append(logNodes, math.Log(degree+1)), append(logEdges, math.Log(degree+float64(count)))
		}
	}
	level, slope := stat.LinearRegression(logNodes, logEdges, nil, false)
	if !(stat.Variance(logNodes, nil) > 1e-12) { // all degrees are equal
		level, slope = stat.Mean(logEdges, nil), 0
	}
	scores := make([]float64, g.Len())
	for i, u := range linked {
		has, usual := math.Exp(logEdges[i]), math.Exp(level+slope*logNodes[i])
		scores[u] = math.Copysign(max(has, usual)/min(has, usual)*math.Log1p(math.Abs(has-usual)), has-usual)
	}
	return scores, nil
}

// countTriangles meets each triangle once, from its node of least degree, so that no hub's neighbours are paired.
func countTriangles(ctx context.Context, g *graph.Graph) ([]int64, error) {
	n := g.Len()
	rank, later, ends := work.Large[int64](n), work.Large[int32](len(g.Targets)), work.Large[int64](n)
	for u := range rank {
		rank[u] = (g.Offsets[u+1]-g.Offsets[u])<<32 | int64(u)
	}
	err := work.Ranges(ctx, n, 4096, func(_, lo, hi int) {
		for u := lo; u < hi; u++ {
			ends[u] = g.Offsets[u]
			for _, v := range g.Neighbours(int32(u)) {
				if rank[v] > rank[u] {
					later[ends[u]], ends[u] = v, ends[u]+1
				}
			}
		}
	})
	if err != nil {
		return nil, err
	}
	triangles := work.Large[int64](n)
	sets := work.NewPerWorker(ctx, func() *nodeSet { s := newNodeSet(n); return &s })
	return triangles, work.Ranges(ctx, n, 256, func(worker, lo, hi int) {
		for u, own := lo, *sets.Get(worker); u < hi; u++ {
			row := later[g.Offsets[u]:ends[u]]
			for _, v := range row {
				own.add(v)
			}
			for _, v := range row {
				var count int64
				for _, w := range later[g.Offsets[v]:ends[v]] {
					if own.has(w) {
						count++
						atomic.AddInt64(&triangles[w], 1)
					}
				}
				if count > 0 {
					atomic.AddInt64(&triangles[u], count)
					atomic.AddInt64(&triangles[v], count)
				}
			}
			own.removeAll(row)
		}
	})
}
