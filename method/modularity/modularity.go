// Package modularity holds Louvain and Leiden, which maximise one of
//
//	modularity  Q = Σ_c [ inside_c/m − γ·out_c·in_c/m² ]
//	CPM         H = Σ_c [ inside_c − γ·n_c(n_c−1)/2 ]
//
// where m is the total weight and γ the resolution. In an undirected graph a
// community's out and in are each half its degree.
package modularity

import (
	"context"

	"github.com/ringfinder/ringfinder/method"
)

// Options are the settings that Louvain and Leiden share.
type Options struct {
	Objective  string  `option:"objective" choices:"modularity,cpm" help:"what to maximise; cpm has no resolution limit"`
	Resolution float64 `option:"resolution" help:"higher gives smaller communities; for cpm, the least mean weight between two members"`
	Iterations int     `option:"iterations" help:"runs, each starting from the last; 0 goes on while they gain enough"`
	Levels     int     `option:"levels" help:"most levels of merging in a run; fewer give finer communities; 0 is no limit"`
	MaxSize    int     `option:"max-size" help:"most nodes in a community; 0 is no limit"`
	Hierarchy  bool    `option:"hierarchy" help:"also give the nested finer levels"`
}

// TuneForEvidence switches to CPM: modularity merges small groups in a large graph.
func (o *Options) TuneForEvidence() { o.Objective, o.Resolution = "cpm", 0.2 }

func spec(name, what, when, paper string) method.Spec {
	return method.Spec{
		Name: name, What: what, When: when, Paper: paper,
		Cost:      "O(edges) time a sweep; O(nodes + edges) memory",
		Needs:     []method.Need{method.Graph},
		Uses:      []method.Need{method.Weights, method.Direction, method.Initial, method.K},
		Gives:     method.Partition,
		Splits:    true,
		Connected: true,
	}
}

// Leiden moves nodes to better communities, refines each community into
// well-connected groups, merges the groups into nodes, and repeats.
//
// It departs from the paper in three ways, all for speed. Refinement picks the
// best group (the paper's θ → 0). Moving stops when a sweep gains next to
// nothing. Large graphs are visited in shuffled blocks of nodes, not node by node.
type Leiden struct{ Options }

// NewLeiden returns Leiden with its defaults.
func NewLeiden() *Leiden { return &Leiden{Options{Objective: "modularity", Resolution: 1}} }

// Spec declares the method.
func (*Leiden) Spec() method.Spec {
	return spec("leiden", "Connected communities of high modularity or CPM, by moving, refining and merging.",
		"The first choice for a plain graph. Use cpm for small groups in a large one.",
		"Traag, Waltman and van Eck (2019), doi:10.1038/s41598-019-41695-z")
}

// Run finds the communities.
func (l *Leiden) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	return optimiseFor(ctx, in, l.Options, true)
}

// Louvain moves nodes to better communities, merges each community into a node,
// and repeats.
//
// Unlike the paper's, it splits a community that has come apart before merging
// it, which can only raise the objective, and it revisits only the neighbours of
// nodes that moved.
type Louvain struct{ Options }

// NewLouvain returns Louvain with its defaults.
func NewLouvain() *Louvain {
	return &Louvain{Options{Objective: "modularity", Resolution: 1, Iterations: 1}}
}

// Spec declares the method.
func (*Louvain) Spec() method.Spec {
	return spec("louvain", "Communities of high modularity or CPM, by moving and merging.",
		"Speed matters more than the last 1% of modularity, or you want the hierarchy.",
		"Blondel, Guillaume, Lambiotte and Lefebvre (2008), doi:10.1088/1742-5468/2008/10/P10008")
}

// Run finds the communities.
func (l *Louvain) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	return optimiseFor(ctx, in, l.Options, false)
}
