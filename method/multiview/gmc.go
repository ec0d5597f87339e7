package multiview

import (
	"context"

	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/spectral"
)

// GMC learns a graph S for each view, a weight w for each, and one graph U that has exactly k components, by lowering
//
//	Σ_v Σ_ij e_ij·s_ij + β·Σ_v |S|² + Σ_v w·|U − S|² + 2λ·tr(Fᵀ L_U F)
//
// where e are squared distances, the rows of S and U add up to 1, and F are the k lowest eigenvectors of U's
// Laplacian. λ is doubled or halved until the components, which are the communities, number k.
//
// Unlike the authors' code, the step for U is the exact minimiser, so that the weights act; a row of S counts less as more of its
// neighbours tie; and only counts of words and the like are standardised by row. A view that is a graph has no distances, so its
// S is its own rows. Graphs have dangling pieces that break off first; these do not count towards k, and are joined on again at the end.
type GMC struct {
	Neighbours int    `option:"neighbours" min:"1" help:"neighbours of a node in each table of features"`
	Pieces     string `option:"pieces" choices:"auto,any,large" help:"which components count towards k; auto is any, as in the paper, unless a view is a graph"`
	Iterations int    `option:"iterations" min:"1" help:"most rounds"`
}

// NewGMC returns GMC with its defaults.
func NewGMC() *GMC { return &GMC{Neighbours: 15, Pieces: "auto", Iterations: 40} }

// Spec declares the method.
func (*GMC) Spec() method.Spec {
	return method.Spec{
		Name:   "gmc",
		What:   "One graph learned from several views, with a weight for each, that falls into exactly k pieces.",
		When:   "Several tables of features describe the nodes, and the groups differ in size or shape.",
		Paper:  "Wang, Yang and Liu (2020), GMC: graph-based multi-view clustering",
		Cost:   "that of spectral a round, after a search for neighbours in each table",
		Needs:  []method.Need{method.Views},
		Uses:   []method.Need{method.Weights, method.K},
		Gives:  method.Partition,
		Splits: true,

		OwnNeighbours: true,
	}
}

// Run finds the communities.
func (m *GMC) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	result := &method.Result{}
	l, err := newLearner(ctx, in, m.Neighbours, &result.Remarks)
	if err != nil {
		return nil, err
	}
	start, err := l.graph(ctx)
	if err != nil {
		return nil, err
	}
	k, onlyFeatures := in.K, len(in.GraphViews()) == 0
	if k == 0 {
		solution, err := spectral.Defaults().Solve(ctx, start, 0, onlyFeatures, in.Seed)
		if err != nil {
			return nil, err
		}
		k, result.Warnings = solution.K, append(result.Warnings, solution.Warnings...)
	}
	onlyLarge := m.Pieces == "large" || m.Pieces == "auto" && !onlyFeatures
	p, err := (&search{learner: l, k: k, onlyLarge: onlyLarge, seed: in.Seed, start: start}).run(ctx, m.Iterations, &result.Remarks)
	if err != nil {
		return nil, err
	}
	if result.SetPartition(p, in.K); !onlyLarge && k > 1 && 10*int(result.Partition.Sizes()[0]) > 9*len(p) {
		result.Warnings = append(result.Warnings, "over nine tenths of the nodes are in one community, so the others may be outliers; for a more even split use --pieces large, or multiview")
	}
	if result.Add(weightRemarks(l.weights)); onlyFeatures {
		start.IDs, result.Graph = in.IDs(), start
	}
	return result, nil
}
