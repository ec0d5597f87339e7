package affiliation

import (
	"cmp"
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
)

// start is a first guess at F, with no zeros.
func (o Options) start(ctx context.Context, g *graph.Graph, k int, seed uint64) (f *linalg.Dense, err error) {
	if o.Start == "cold" {
		f, err = fromNeighbourhoods(ctx, g, k, seed)
	} else {
		f, err = strengths.FromLeiden(ctx, g, k, seed)
	}
	if err == nil {
		strengths.Soften(f, 0.5, work.Stream(seed, softeningStream))
	}
	return f, err
}

// fromNeighbourhoods makes a community of each node with its neighbours, from the lowest conductance
// up, passing over the nodes that one already holds. Any further communities get a few members at random.
func fromNeighbourhoods(ctx context.Context, g *graph.Graph, k int, seed uint64) (*linalg.Dense, error) {
	const randomMembers = 10
	conductances, err := neighbourhoodConductances(ctx, g)
	if err != nil {
		return nil, err
	}
	order, random := work.Sequence(g.Len()), work.Stream(seed, startStream)
	random.Shuffle(order)
	slices.SortStableFunc(order, func(u, v int32) int { return cmp.Compare(conductances[u], conductances[v]) })
	f, held, c := linalg.NewDense(g.Len(), k), make([]bool, g.Len()), 0
	for _, u := range order {
		if c < k && !held[u] && len(g.Neighbours(u)) > 0 {
			f.Row(int(u))[c] = 1
			for _, v := range g.Neighbours(u) {
				f.Row(int(v))[c], held[v] = 1, true
			}
			c++
		}
	}
	for ; c < k && g.Len() > 0; c++ {
		for range randomMembers {
			f.Row(random.Below(g.Len()))[c] = 1
		}
	}
	return f, nil
}

// neighbourhoodConductances is the conductance of each node together with its neighbours, or 1 if it has few.
func neighbourhoodConductances(ctx context.Context, g *graph.Graph) ([]float64, error) {
	const leastDegree = 5
	conductances := work.Filled(g.Len(), 1.0)
	return conductances, work.Ranges(ctx, g.Len(), 64, func(_, lo, hi int) {
		for u := int32(lo); u < int32(hi); u++ {
			own := g.Neighbours(u)
			if len(own) < leastDegree {
				continue
			}
			volume, inside := len(own), 2*len(own)
			for _, v := range own {
				volume, inside = volume+len(g.Neighbours(v)), inside+countShared(own, g.Neighbours(v))
			}
			if smaller := min(volume, len(g.Targets)-volume); smaller > 0 {
				conductances[u] = float64(volume-inside) / float64(smaller)
			}
		}
	})
}

// countShared searches the longer of two sorted lists for each item of the shorter, so that a hub costs its neighbours little.
func countShared(a, b []int32) (count int) {
	if len(a) > len(b) {
		a, b = b, a
	}
	for _, x := range a {
		at, found := slices.BinarySearch(b, x)
		if b = b[at:]; found {
			count++
		}
	}
	return count
}
