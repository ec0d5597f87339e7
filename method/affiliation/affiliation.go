// Package affiliation finds overlapping communities by fitting the affiliation graph model, in which
// each community that two nodes share is one more chance for them to be linked. It heeds no
// weight, direction or self-loop.
package affiliation

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// Options are the settings of a BigCLAM fit, and of how communities are read from it.
type Options struct {
	Start      string  `option:"start" choices:"leiden,cold" help:"start from leiden's communities, or from neighbourhoods of low conductance, as in the paper"`
	Iterations int     `option:"iterations" min:"1" help:"most iterations of the likelihood's fit"`
	Tolerance  float64 `option:"tolerance" max:"1" help:"the fit ends when an iteration gains under this share of its gain so far"`
	Overlap    bool    `option:"overlap" help:"let a node be in several communities"`
	Threshold  float64 `option:"threshold" help:"with overlap, the strength that makes a node a member; 0 is that at which two members are linked as often as any two nodes"`
	Smallest   int     `option:"smallest" min:"1" help:"with overlap, the fewest nodes in a community"`
}

func defaults() Options {
	return Options{Start: "leiden", Iterations: 200, Tolerance: 1e-4, Overlap: true, Smallest: 3}
}

func (o Options) spec(s method.Spec) method.Spec {
	s.Needs, s.Uses = []method.Need{method.Graph}, []method.Need{method.K}
	s.Gives, s.Splits, s.AtMostK = strengths.Gives(o.Overlap), true, true
	return s
}

// Each use of random numbers has a stream of its own.
const (
	startStream = iota
	softeningStream
	classStream
	cliqueStream
	sampleStream
)

// fitted is a graph and the strength of each of its nodes in each community.
type fitted struct {
	graph     *graph.Graph
	strengths *linalg.Dense
	remarks   method.Remarks
}

// fit is BigCLAM. It refuses a k for which so many matrices of strengths would not fit in memory.
func (o Options) fit(ctx context.Context, in method.Input, matrices int) (*fitted, error) {
	g, err := in.Graph.Undirected(ctx)
	if err != nil {
		return nil, err
	}
	f, k := &fitted{graph: linksOf(g, func(u, v int32) bool { return u != v })}, in.K
	if k == 0 {
		if k, f.remarks, err = o.chooseK(ctx, f.graph, in.Seed); err != nil {
			return nil, err
		}
	}
	if err := fits(f.graph, k, matrices); err != nil {
		return nil, err
	}
	l, loss, err := o.maximise(ctx, f.graph, nil, k, in.Seed)
	if err != nil {
		return nil, err
	}
	f.strengths = l.f
	f.remarks.Add(method.Remarks{Losses: []method.Loss{loss}, Figures: map[string]any{"k": k}})
	return f, nil
}

func fits(g *graph.Graph, k, matrices int) error {
	return work.Fits(float64(matrices)*linalg.Bytes(g.Len(), k), "the strengths", "ask for fewer communities, or use egosplit")
}

// linksOf is some of the edges of an undirected graph, without weights.
func linksOf(g *graph.Graph, keep func(u, v int32) bool) *graph.Graph {
	kept := &graph.Graph{Offsets: make([]int64, g.Len()+1), Targets: work.Large[int32](len(g.Targets))[:0]}
	for u := range int32(g.Len()) {
		for _, v := range g.Neighbours(u) {
			if keep(u, v) {
				kept.Targets = append(kept.Targets, v)
			}
		}
		kept.Offsets[u+1] = int64(len(kept.Targets))
	}
	return kept
}

func (o Options) read(f *fitted) *method.Result {
	least := o.Threshold
	if n := float64(f.graph.Len()); least == 0 && n > 0 {
		least = math.Sqrt(float64(len(f.graph.Targets))) / n
	}
	result, _ := strengths.Rule{Overlap: o.Overlap, Least: least, Smallest: o.Smallest}.Read(f.strengths)
	if result.Remarks = f.remarks; o.Overlap {
		result.Figures["threshold"] = least
	}
	return result
}
