package factor

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
)

// An entry below this is lost in rounding beside a typical one, and its products would be denormal.
const leastEntry = 1e-12

// scaling turns weights into the entries of A.
type scaling struct {
	unit float64 // the mean weight, which becomes 1
	// If meanDegree is not 0, an entry is divided at each end by the root of (degree + meanDegree) / 2·meanDegree.
	// Adding the mean keeps small components and chains from ruling the fit in the place of hubs (Qin and Rohe, 2013).
	meanDegree float64
}

func scalingOf(g *graph.Graph, normalise bool) scaling {
	s := scaling{unit: 1}
	if relative := g.RelativeWeights(); relative != nil {
		total := 0.0
		for _, w := range relative {
			total += float64(w)
		}
		s.unit = max(math.SmallestNonzeroFloat64, heaviest(g)*(total/float64(len(relative))))
	}
	if normalise && len(g.Targets) > 0 {
		s.meanDegree = float64(len(g.Targets)) / float64(g.Len())
	}
	return s
}

func heaviest(g *graph.Graph) float64 {
	if len(g.Weights) == 0 {
		return 1
	}
	return slices.Max(g.Weights)
}

// weights is the adjacency matrix in the unit.
func (s scaling) weights(g *graph.Graph) *linalg.Sparse {
	a, factor := linalg.Adjacency(g), float32(heaviest(g)/s.unit)
	for at, x := range a.Values {
		a.Values[at] = max(leastEntry, x*factor)
	}
	return a
}

// factors is what the entries at each node of a matrix of weights are multiplied by.
func (s scaling) factors(weights *linalg.Sparse) []float64 {
	factors := weights.RowSums()
	for u, degree := range factors {
		if factors[u] = 1; s.meanDegree > 0 {
			factors[u] = math.Sqrt(2 * s.meanDegree / (degree + s.meanDegree))
		}
	}
	return factors
}

// matrix is A.
func (s scaling) matrix(g *graph.Graph) *linalg.Sparse {
	a := s.weights(g)
	factors := s.factors(a)
	a.Rescale(factors, factors)
	return a
}
