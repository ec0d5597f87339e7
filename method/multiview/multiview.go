// Package multiview clusters nodes that are seen in several ways: in graphs, in tables of features, or in both.
// The views are numbered with the graphs first.
package multiview

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/spectral"
)

// Fusion brings each view to the scale of N = D^-½ W D^-½, adds them up with weights, and clusters the sum spectrally.
//
// Self-weighting alternates, as AMGL does, between the eigenvectors F of the sum and the weights 1/√tr(Fᵀ(I−N)F).
// Unlike AMGL's, F is regularised, and is clustered by k-means.
type Fusion struct {
	Fusion     string `option:"fusion" choices:"self-weighted,fixed" help:"whether a view weighs more as it agrees with the result"`
	Weights    string `option:"view-weights" help:"weights to keep if fixed, or else to start from, as in 2,1,1, with graphs before features; empty is equal ones"`
	Iterations int    `option:"iterations" min:"1" help:"most rounds"`
	spectral.Options
}

// NewFusion returns Fusion with its defaults.
func NewFusion() *Fusion {
	return &Fusion{Fusion: "self-weighted", Iterations: 10, Options: spectral.Defaults()}
}

// Spec declares the method.
func (*Fusion) Spec() method.Spec {
	return method.Spec{
		Name:   "multiview",
		What:   "Spectral clustering of a weighted sum of several views.",
		When:   "The nodes are described by several graphs or tables, and you want to know which tell most.",
		Paper:  "self-weighted after Nie, Li and Li (2016), Parameter-free auto-weighted multiple graph learning",
		Cost:   "that of spectral a round, after a search for neighbours in each table",
		Needs:  []method.Need{method.Views},
		Uses:   []method.Need{method.Weights, method.K},
		Gives:  method.Partition,
		Splits: true,
	}
}

// Validate checks the weights.
func (f *Fusion) Validate() error {
	_, err := f.givenWeights()
	return err
}

func (f *Fusion) givenWeights() (weights []float64, err error) {
	if f.Weights == "" {
		return nil, nil
	}
	for text := range strings.SplitSeq(f.Weights, ",") {
		w, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
		if weights = append(weights, w); err != nil || !(w >= 1e-9 && w <= 1e9) {
			return nil, fmt.Errorf("%q is not a value for view-weights; use a number from 1e-9 to 1e9 for each view, as in 2,1,1", f.Weights)
		}
	}
	return weights, nil
}

// Run finds the communities.
func (f *Fusion) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	graphs := in.GraphViews()
	weights, err := f.givenWeights()
	if count := len(graphs) + len(in.Features); err != nil {
		return nil, err
	} else if weights == nil {
		weights = work.Filled(count, 1.0)
	} else if len(weights) != count {
		return nil, fmt.Errorf("view-weights has %d numbers for %d views", len(weights), count)
	}
	derived, remarks, err := in.FeatureViews(ctx)
	if err != nil {
		return nil, err
	}
	views, err := normalised(ctx, append(graphs, derived...))
	if err != nil {
		return nil, err
	}
	var fused *graph.Graph
	var solution *spectral.Solution
	for round := 1; ; round++ {
		if fused, err = sum(ctx, views, shares(weights)); err != nil {
			return nil, err
		} else if solution, err = f.Solve(ctx, fused, in.K, len(graphs) == 0, in.Seed); err != nil {
			return nil, err
		} else if f.Fusion == "fixed" || round == f.Iterations || len(views) == 1 || solution.K == 0 || solution.K > spectral.MostDimensions {
			break
		}
		next, change := reweigh(ctx, views, solution.Vectors()), 0.0
		for v, w := range weights {
			change = max(change, math.Abs(next[v]/w-1))
		}
		if change < 0.01 {
			break
		}
		weights = next
	}
	result, err := solution.Cluster(ctx)
	if err != nil {
		return nil, err
	}
	result.Add(remarks)
	if result.Add(weightRemarks(weights)); len(graphs) == 0 {
		fused.IDs, result.Graph = in.IDs(), fused
	}
	return result, nil
}

func normalised(ctx context.Context, graphs []*graph.Graph) (views []*linalg.Sparse, err error) {
	for _, g := range graphs {
		if g, err = g.Undirected(ctx); err != nil {
			return nil, err
		}
		w := linalg.Adjacency(g)
		scales, mean := w.RowSums(), 0.0
		for _, degree := range scales {
			mean += degree / float64(len(scales))
		}
		for u, degree := range scales {
			scales[u] = 1 / math.Sqrt(max(degree, mean/10)) // an outlier's faint edges stay faint
		}
		w.Rescale(scales, scales)
		views = append(views, w)
	}
	return views, nil
}

// sum is the graph whose adjacency is the weighted sum of the symmetric parts of some matrices.
func sum(ctx context.Context, views []*linalg.Sparse, weights []float64) (*graph.Graph, error) {
	lists := make([]graph.Edges, len(views))
	for v, view := range views {
		e := &lists[v]
		e.Sources, e.Targets, e.Weights = make([]int32, len(view.Index)), view.Index, make([]float64, len(view.Index))
		for u := range view.Cols {
			for at := view.Offsets[u]; at < view.Offsets[u+1]; at++ {
				e.Sources[at], e.Weights[at] = int32(u), weights[v]*float64(view.Values[at])/2
			}
		}
	}
	return graph.Build(ctx, views[0].Cols, false, lists...)
}

func reweigh(ctx context.Context, views []*linalg.Sparse, f *linalg.Dense) []float64 {
	weights, smoothed := make([]float64, len(views)), linalg.NewDense(f.Rows, f.Cols)
	for v, view := range views {
		view.Apply(ctx, smoothed, f, linalg.Step{Scale: -1, Shift: 1})
		cut := 0.0
		for i := range f.Rows {
			cut += float64(kernel.Dot(f.Row(i), smoothed.Row(i)))
		}
		weights[v] = 1 / math.Sqrt(max(cut, 1e-4*float64(f.Cols))) // a view that fits exactly must not drown the rest in rounding
	}
	return shares(weights)
}

// shares scales weights, in place, to add up to 1.
func shares(weights []float64) []float64 {
	total := 0.0
	for _, w := range slices.Sorted(slices.Values(weights)) { // so that the order of the views leaves no trace
		total += w
	}
	for v := range weights {
		weights[v] /= total
	}
	return weights
}

func weightRemarks(weights []float64) method.Remarks {
	return method.Remarks{Figures: map[string]any{method.ViewWeights: shares(weights)}}
}
