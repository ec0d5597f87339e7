// Package kmeans clusters nodes by their features alone.
package kmeans

import (
	"context"
	"errors"
	"fmt"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/encode"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// KMeans finds k centres with the least sum of squared distances from the nodes to their nearest.
type KMeans struct {
	Restarts   int `option:"restarts" min:"1" max:"10000" help:"starts, of which the best is kept"`
	Iterations int `option:"iterations" min:"1" help:"most rounds of a start"`
}

// New returns KMeans with its defaults.
func New() *KMeans { return &KMeans{Restarts: 10, Iterations: 300} }

// Spec declares the method.
func (*KMeans) Spec() method.Spec {
	return method.Spec{
		Name:   "kmeans",
		What:   "Groups of nodes with alike features, around k centres. It ignores edges.",
		When:   "As the baseline for features, or to cluster the vectors that embed wrote.",
		Paper:  "Arthur and Vassilvitskii (2007), k-means++: the advantages of careful seeding",
		Cost:   "O(nodes × features × k) time a round; O(nodes × features) memory",
		Needs:  []method.Need{method.Features, method.K},
		Gives:  method.Partition,
		Splits: true,
	}
}

// Run clusters the nodes.
func (m *KMeans) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	if len(in.Features) > 1 {
		return nil, errors.New("kmeans takes one table of features; for several views, use multiview or gmc")
	}
	o := in.SimilarityOptions()
	points, err := encode.Table(ctx, in.Features[0], in.IDs(), encode.Options{Scale: o.Scale, Weights: o.Weights, Dense: true})
	if err != nil {
		return nil, err
	} else if len(points.Nodes) < in.K {
		return nil, fmt.Errorf("only %d nodes have features, so they cannot make %d communities", len(points.Nodes), in.K)
	}
	clusters, err := nearest.KMeans{K: in.K, Starts: m.Restarts, Rounds: m.Iterations, Seed: in.Seed}.Run(ctx, points.Dense)
	if err != nil {
		return nil, err
	} else if err := method.CheckDistinct(clusters.Partition.Compact().Count(), in.K); err != nil {
		return nil, err
	}
	p, vectors := work.Filled(in.Len(), graph.Unassigned), points.Dense
	for at, u := range points.Nodes {
		p[u] = clusters.Partition[at]
	}
	if len(points.Nodes) < len(p) {
		vectors = linalg.NewDense(len(p), points.Dense.Cols)
		for at, u := range points.Nodes {
			copy(vectors.Row(int(u)), points.Dense.Row(at))
		}
	}
	result := &method.Result{Vectors: &method.Vectors{Dimensions: vectors.Cols, Values: vectors.Packed()}}
	result.Figures = map[string]any{"inertia": clusters.Inertia, "scale": points.Scale}
	result.SetPartition(p, in.K)
	return result, nil
}
