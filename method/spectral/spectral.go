// Package spectral clusters the rows of a graph's leading eigenvectors.
//
// With W the weights, D the degrees and τ the regulariser, the variants take the eigenvectors of
//
//	unnormalised  W − D                       for the ratio cut
//	shi-malik     (D+τ)⁻¹ W                   for the normalised cut
//	njw           (D+τ)^-½ W (D+τ)^-½         likewise, with each row then scaled to length 1
//
// Each connected component is solved and clustered alone, since no eigenvector need span two.
package spectral

import (
	"context"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// Options are the settings of every method that ends in spectral clustering.
type Options struct {
	Variant    string  `option:"variant" choices:"njw,shi-malik,unnormalised" help:"which Laplacian: that of Ng, Jordan and Weiss, of Shi and Malik, or the plain one"`
	Regularize float64 `option:"regularize" max:"1000" help:"mean degrees added to each degree, so that dangling trees do not take the eigenvectors"`
	MaxK       int     `option:"max-k" min:"2" help:"without k, the most communities that the eigengap may give one component"`
}

// Defaults returns the default Options.
func Defaults() Options { return Options{Variant: "njw", Regularize: 1, MaxK: 50} }

// Spectral is spectral clustering.
type Spectral struct {
	Options
	Dimensions int `option:"dimensions" min:"1" help:"eigenvectors that embed writes; detect takes k"`
}

// New returns Spectral with its defaults.
func New() *Spectral { return &Spectral{Defaults(), 16} }

// Spec declares the method.
func (*Spectral) Spec() method.Spec {
	return method.Spec{
		Name:   "spectral",
		What:   "k-means on the leading eigenvectors of a graph, or of the similarity graph of features.",
		When:   "You want a few communities of like size, or the features form shapes that k-means cannot follow.",
		Paper:  "Shi and Malik (2000); Ng, Jordan and Weiss (2002); regularised as by Qin and Rohe (2013)",
		Cost:   "O(edges × k + nodes × k²) time a round; O(edges + nodes × k) memory",
		Needs:  []method.Need{method.Graph},
		Uses:   []method.Need{method.Weights, method.K},
		Gives:  method.Partition,
		Splits: true,
	}
}

// Run finds the communities.
func (s *Spectral) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	solution, err := s.Solve(ctx, in.Graph, in.K, in.Derived, in.Seed)
	if err != nil {
		return nil, err
	}
	return solution.Cluster(ctx)
}

// Embed gives the rows that Run would cluster, if k were Dimensions.
func (s *Spectral) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	solution, err := s.Solve(ctx, in.Graph, min(s.Dimensions, in.Graph.Len()), in.Derived, in.Seed)
	if err == nil {
		err = work.Fits(2*linalg.Bytes(in.Graph.Len(), solution.K), "holding the vectors", "ask for fewer dimensions")
	}
	if err != nil {
		return nil, err
	}
	solution.normalise()
	return &method.Result{Vectors: solution.vectors(), Remarks: solution.Remarks}, nil
}

// MostDimensions limits the vectors in a result; those of many components would be vast, and mostly zeros.
const MostDimensions = 256

// Cluster runs k-means in each component that has several eigenvectors, and uses the solution up.
func (s *Solution) Cluster(ctx context.Context) (*method.Result, error) {
	s.normalise()
	p, next := graph.Partition(work.Filled(s.n, graph.Unassigned)), int32(0)
	for _, c := range s.components {
		c.first, next = next, next+int32(c.k)
	}
	err := s.each(ctx, s.components, func(ctx context.Context, c *component) error {
		own := make(graph.Partition, len(c.nodes))
		if c.k > 1 {
			clusters, err := nearest.KMeans{K: c.k, Seed: s.seed}.Run(ctx, c.vectors)
			if err != nil {
				return err
			}
			own = clusters.Partition
		}
		for at := 0; at < len(own) && c.k > 0; at++ {
			p[c.nodes[at]] = c.first + own[at]
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	result := &method.Result{Remarks: s.Remarks}
	if result.SetPartition(p, s.K); s.K > 0 && s.K <= MostDimensions {
		result.Vectors = s.vectors()
	}
	return result, nil
}

// normalise turns eigenvectors into the rows that the variant clusters.
func (s *Solution) normalise() {
	for _, c := range s.components {
		if c.vectors == nil {
			continue
		} else if s.Variant == njw {
			c.vectors.UnitRows()
		} else if s.Variant == shiMalik {
			c.undoDegrees()
		}
	}
}

// Vectors has a column for each community, which is zero outside its component. Before Cluster, the columns are orthonormal.
func (s *Solution) Vectors() *linalg.Dense {
	all, first := linalg.NewDense(s.n, s.K), 0
	for _, c := range s.components {
		for at := 0; at < len(c.nodes) && c.k > 0; at++ {
			copy(all.Row(int(c.nodes[at]))[first:], c.vectors.Row(at))
		}
		first += c.k
	}
	return all
}

func (s *Solution) vectors() *method.Vectors {
	return &method.Vectors{Dimensions: s.K, Values: s.Vectors().Packed()}
}
