// Package metric scores partitions, covers, rankings and vectors. It shares no
// code with the methods it judges. A score that is undefined is NaN.
package metric

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Flows is how the weight of a graph falls on its communities.
// An undirected edge runs in full each way.
type Flows struct {
	inside, out, in   []float64
	totalOut, totalIn float64 // equal but for rounding, which is that of a community with every edge
}

// MeasureFlows needs every node assigned; see [graph.Partition.Compact].
func MeasureFlows(ctx context.Context, g *graph.Graph, p graph.Partition) (*Flows, error) {
	// Rows are summed in parallel, communities in order, so that rounding repeats.
	inside, out := work.Large[float64](g.Len()), work.Large[float64](g.Len())
	loops := g.Loops() > 0
	err := work.Ranges(ctx, g.Len(), 4096, func(_, lo, hi int) {
		for u := int32(lo); u < int32(hi); u++ {
			var kept, all float64
			if row := g.Neighbours(u); g.Weights == nil && !loops { // a count needs no branch
				inside[u], out[u] = float64(countIn(p[u], row, p)), float64(len(row))
				continue
			}
			for i, v := range g.Neighbours(u) {
				w := flow(g, u, i, v)
				if all += w; p[u] == p[v] {
					kept += w
				}
			}
			inside[u], out[u] = kept, all
		}
	})
	if err != nil {
		return nil, err
	}
	f := newFlows(p.Count())
	for u, c := range p {
		f.add(c, inside[u], out[u], 0)
	}
	if copy(f.in, f.out); g.Directed {
		clear(f.in)
		for u := range int32(g.Len()) {
			for i, v := range g.Neighbours(u) {
				f.in[p[v]] += g.Weight(u, i)
			}
		}
	}
	f.totalOut, f.totalIn = sum(f.out), sum(f.in)
	return f, nil
}

func countIn(community int32, nodes []int32, p graph.Partition) (count uint64) {
	for _, v := range nodes {
		count += (uint64(uint32(p[v]^community)) - 1) >> 63
	}
	return count
}

// flow is the weight from u to v, its i-th neighbour. An undirected loop is listed once but runs both ways.
func flow(g *graph.Graph, u int32, i int, v int32) float64 {
	if u == v && !g.Directed {
		return 2 * g.Weight(u, i)
	}
	return g.Weight(u, i)
}

func newFlows(k int) *Flows {
	return &Flows{inside: make([]float64, k), out: make([]float64, k), in: make([]float64, k)}
}

func (f *Flows) add(c int32, inside, out, in float64) {
	f.inside[c], f.out[c], f.in[c] = f.inside[c]+inside, f.out[c]+out, f.in[c]+in
}

// Modularity is Σ [ inside/m − γ·out·in/m² ] (Newman and Girvan, 2004; for
// directed graphs, Leicht and Newman, 2008).
func (f *Flows) Modularity(resolution float64) float64 {
	if f.totalOut == 0 {
		return math.NaN()
	}
	q := 0.0
	for c := range f.inside {
		q += f.modularityOf(c, resolution)
	}
	return q
}

func (f *Flows) modularityOf(c int, resolution float64) float64 {
	return f.inside[c]/f.totalOut - resolution*(f.out[c]/f.totalOut)*(f.in[c]/f.totalIn)
}

// Conductance is the plain mean over communities of cut / min(volume, the
// rest's volume), ignoring direction. Communities for which that is 0/0 are left out.
func (f *Flows) Conductance() float64 { return f.mean(f.conductanceOf) }

// VolumeConductance is the same mean of cut / volume (Yang and Leskovec, 2012).
func (f *Flows) VolumeConductance() float64 {
	return f.mean(func(c int) float64 { return f.cutOf(c) / f.volumeOf(c) })
}

// PooledConductance is all the cuts over all the volumes. For a partition, that is the share of weight cut.
func (f *Flows) PooledConductance() float64 { return f.mean(f.cutOf) / f.mean(f.volumeOf) }

func (f *Flows) volumeOf(c int) float64 { return f.out[c] + f.in[c] }

func (f *Flows) cutOf(c int) float64 { return max(0, f.volumeOf(c)-2*f.inside[c]) }

func (f *Flows) conductanceOf(c int) float64 {
	if rest := f.totalOut + f.totalIn - f.volumeOf(c); rest > 0 {
		return f.cutOf(c) / min(f.volumeOf(c), rest)
	}
	return math.NaN()
}

func (f *Flows) mean(of func(c int) float64) float64 {
	var total, counted float64
	for c := range f.inside {
		if x := of(c); !math.IsNaN(x) {
			total, counted = total+x, counted+1
		}
	}
	return total / counted
}

// Disconnected counts the communities that are in more than one piece.
func Disconnected(ctx context.Context, g *graph.Graph, p graph.Partition) (int, error) {
	s, err := MeasureCover(ctx, g, p.Cover())
	if err != nil {
		return 0, err
	}
	return s.Disconnected(), nil
}
