package spectral

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

const njw, shiMalik, unnormalised = "njw", "shi-malik", "unnormalised"

// Solution is the eigenvectors of a graph, dealt among its components.
type Solution struct {
	Options
	K          int // as given, or from the eigengaps
	n          int
	even       bool
	seed       uint64
	weights    *linalg.Sparse
	degrees    []float64
	place      []int32      // of each node in its component
	components []*component // the largest first
	method.Remarks
}

// Solve finds k eigenvectors, or as many as the eigengaps suggest if k is 0.
//
// even says that the graph joins nearest neighbours, which is also assumed if its nodes all have about as many.
// It then has no dangling trees, and its eigenvalues may lie so close that adding τ would pull the
// eigenvectors to the densest spots; so only the degrees of outliers are raised.
func (o Options) Solve(ctx context.Context, g *graph.Graph, k int, even bool, seed uint64) (*Solution, error) {
	g, err := g.Undirected(ctx)
	if err != nil {
		return nil, err
	}
	pieces, err := g.Components(ctx, nil)
	if err != nil {
		return nil, err
	}
	s := &Solution{Options: o, K: k, n: g.Len(), even: even || hasEvenDegrees(g), seed: seed, weights: linalg.Adjacency(g), place: make([]int32, g.Len())}
	s.degrees = s.weights.RowSums()
	for _, nodes := range pieces.BySize().Groups() {
		c := &component{nodes: nodes}
		for at, u := range nodes {
			s.place[u], c.volume = int32(at), c.volume+s.degrees[u]
		}
		s.components = append(s.components, c)
	}
	deal := s.dealByEigenvalue
	if k == 0 {
		deal = s.dealByEigengap
	}
	if err := deal(ctx); err != nil {
		return nil, err
	}
	for _, c := range s.components {
		if c.keep(); c.unsettled {
			s.Remarks.Add(method.Remarks{Warnings: []string{"the eigenvectors had not settled at the limit on their work, as on a very long chain, so the communities are rough"}})
		}
	}
	if len(s.components) > 0 && s.components[0].values != nil {
		s.Remarks.Figures = map[string]any{"eigenvalues": s.components[0].values}
	}
	return s, nil
}

func hasEvenDegrees(g *graph.Graph) bool {
	fewest, most := math.MaxInt32, 0
	for u := range int32(g.Len()) {
		if count := len(g.Neighbours(u)); count > 0 {
			fewest, most = min(fewest, count), max(most, count)
		}
	}
	return fewest >= 3 && most/4 <= fewest
}

// each gives the large components all threads in turn, and the small ones a thread each.
func (s *Solution) each(ctx context.Context, components []*component, do func(context.Context, *component) error) error {
	return work.Uneven(ctx, len(components), func(i int) bool { return len(components[i].nodes) >= 2000 },
		func(ctx context.Context, i int) error { return do(ctx, components[i]) })
}

// IsLarge says whether a component is sure of a community among k: whether it has a tenth of an even share of the nodes.
func IsLarge(size, nodes, k int) bool { return size > 1 && 10*k*size >= nodes }

// dealByEigenvalue gives each large component one community, and the rest to the greatest
// eigenvalues left. A small component competes only as a whole.
func (s *Solution) dealByEigenvalue(ctx context.Context) error {
	large, volume, linked := 0, 0.0, 0
	for _, c := range s.components {
		if large < s.K && IsLarge(len(c.nodes), s.n, s.K) {
			c.k, large = 1, large+1
		}
		if c.volume > 0 {
			volume, linked = volume+c.volume, linked+len(c.nodes)
		}
	}
	tau := s.Regularize * volume / float64(max(1, linked))
	if large == s.K {
		return nil
	} else if err := s.each(ctx, s.components[:large], func(ctx context.Context, c *component) error { return s.solve(ctx, c, s.K-large+1, tau) }); err != nil {
		return err
	}
	type bid struct {
		*component
		worth float64
	}
	var bids []bid
	for i, c := range s.components {
		mean := c.volume / float64(len(c.nodes))
		whole := mean / max(mean+tau, math.SmallestNonzeroFloat64) // the first regularised eigenvalue, if the degrees were equal
		if i >= large {
			bids = append(bids, bid{c, whole})
			continue
		}
		for _, value := range c.values[1:] {
			if !s.addsTau() {
				value *= whole
			}
			bids = append(bids, bid{c, value})
		}
	}
	slices.SortStableFunc(bids, func(a, b bid) int { return cmp.Compare(b.worth, a.worth) })
	for _, b := range bids[:s.K-large] {
		b.k++
	}
	return nil
}

func (s *Solution) addsTau() bool { return !s.even && s.Variant != unnormalised }

// dealByEigengap splits each component where the Laplacian's eigenvalues rise by the greatest factor.
func (s *Solution) dealByEigengap(ctx context.Context) error {
	const (
		// Eigenvalues of a line or a ring rise by at most 4. Where the features already fall into
		// several parts, a part is split only by a gap that its mere shape cannot explain.
		clearRise = 5
		zero      = 1e-6
	)
	least := 1.0
	if s.even && len(s.components) > 1 && IsLarge(len(s.components[1].nodes), s.n, s.MaxK) {
		least = clearRise
	}
	err := s.each(ctx, s.components, func(ctx context.Context, c *component) error {
		if c.k = 1; len(c.nodes) < 4 {
			return nil
		} else if err := s.solve(ctx, c, min(s.MaxK, len(c.nodes)/2)+1, s.Regularize*c.volume/float64(len(c.nodes))); err != nil {
			return err
		}
		// A vector whose value is near 0 or below puts no more edges within its groups than chance would.
		for k, widest := 2, least; k < len(c.values) && c.values[k-1] > 0.1*c.values[0]; k++ {
			if rise := max(zero, 1-c.values[k]) / max(zero, 1-c.values[k-1]); rise > widest {
				c.k, widest = k, rise
			}
		}
		c.keep()
		return nil
	})
	for _, c := range s.components {
		s.K += c.k
	}
	if s.K > 0 {
		s.Remarks.Warnings = []string{fmt.Sprintf("k = %d comes from the eigengap, which gives each component from 1 to %d communities; -k sets it", s.K, s.MaxK)}
	}
	return err
}
