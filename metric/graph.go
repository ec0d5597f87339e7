// Package metric scores partitions and rankings. It shares no code with the
// methods it judges. A score that is undefined is NaN.
package metric

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Flows is how the weight of a graph falls on the communities of a partition,
// in shares of the total. An undirected edge runs half each way.
type Flows struct {
	inside, out, in []float64
	empty           bool
}

// MeasureFlows needs every node assigned; see [graph.Partition.Compact].
func MeasureFlows(ctx context.Context, g *graph.Graph, p graph.Partition) (*Flows, error) {
	// Rows are summed in parallel, communities in order, so that rounding repeats.
	inside, out := work.Large[float64](g.Len()), work.Large[float64](g.Len())
	err := work.Ranges(ctx, g.Len(), 4096, func(_, lo, hi int) {
		for u := int32(lo); u < int32(hi); u++ {
			var kept, all float64
			for i, v := range g.Neighbours(u) {
				w := g.Weight(u, i)
				if u == v && !g.Directed {
					w *= 2
				}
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
	k, total := p.Count(), 0.0
	f := &Flows{inside: make([]float64, k), out: make([]float64, k)}
	for u, c := range p {
		f.inside[c], f.out[c], total = f.inside[c]+inside[u], f.out[c]+out[u], total+out[u]
	}
	if f.in = append(f.in, f.out...); g.Directed {
		clear(f.in)
		for u := range int32(g.Len()) {
			for i, v := range g.Neighbours(u) {
				f.in[p[v]] += g.Weight(u, i)
			}
		}
	}
	for c := range k {
		f.inside[c], f.out[c], f.in[c] = f.inside[c]/total, f.out[c]/total, f.in[c]/total
	}
	f.empty = total == 0
	return f, nil
}

// Modularity is Σ [ inside/m − γ·out·in/m² ] (Newman and Girvan, 2004; for
// directed graphs, Leicht and Newman, 2008).
func (f *Flows) Modularity(resolution float64) float64 {
	if f.empty {
		return math.NaN()
	}
	q := 0.0
	for c := range f.inside {
		q += f.inside[c] - resolution*f.out[c]*f.in[c]
	}
	return q
}

// Conductance is the plain mean over communities of cut / min(volume, the
// rest's volume), ignoring direction. Communities for which that is 0/0 are left out.
func (f *Flows) Conductance() float64 {
	sum, counted, total := 0.0, 0, 0.0
	for c := range f.inside {
		total += f.out[c] + f.in[c]
	}
	for c := range f.inside {
		volume := f.out[c] + f.in[c]
		if smaller := min(volume, total-volume); smaller > 0 {
			sum, counted = sum+max(0, volume-2*f.inside[c])/smaller, counted+1
		}
	}
	return sum / float64(counted)
}

// Disconnected counts the communities that are in more than one piece.
func Disconnected(ctx context.Context, g *graph.Graph, p graph.Partition) (count int, err error) {
	pieces, err := g.Components(ctx, p)
	if err != nil {
		return 0, err
	}
	next, piecesOf := int32(0), make([]int32, p.Count())
	for u, piece := range pieces {
		if piece == next { // pieces are numbered in the order of their first nodes
			if next, piecesOf[p[u]] = next+1, piecesOf[p[u]]+1; piecesOf[p[u]] == 2 {
				count++
			}
		}
	}
	return count, nil
}
