// Package propagation spreads labels along edges: to find communities, or from a few known nodes to the rest.
package propagation

import (
	"context"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// LPA starts each node with a label of its own. A node then takes the label with
// the most weight among its neighbours, ties broken at random, until every node
// holds one of its best. With the Potts term α, a label scores α less for each
// other holder that is no neighbour, in units of the mean weight.
//
// Unlike the paper's, a node keeps its label on a tie, so that the run must end,
// and only the neighbours of nodes that changed are visited again.
type LPA struct {
	Update     string  `option:"update" choices:"async,sync" help:"whether a node sees the newest labels, or those of the last round"`
	Potts      float64 `option:"potts" help:"penalty for each member that is no neighbour; higher gives smaller, denser communities"`
	Guard      bool    `option:"guard" help:"if one label floods the graph, run again with a Potts term at its density"`
	Iterations int     `option:"iterations" help:"most rounds; 0 goes on until nothing changes"`
}

// NewLPA returns LPA with its defaults.
func NewLPA() *LPA { return &LPA{Update: "async", Guard: true} }

// Spec declares the method.
func (*LPA) Spec() method.Spec {
	return method.Spec{
		Name:      "lpa",
		What:      "Connected communities by label propagation: each node takes its neighbours' commonest label.",
		When:      "The graph is very large and its groups are clear. It has no resolution limit, but varies more with the seed.",
		Paper:     "Raghavan, Albert and Kumara (2007), doi:10.1103/PhysRevE.76.036106",
		Cost:      "O(edges) time a round; O(nodes) memory",
		Needs:     []method.Need{method.Graph},
		Uses:      []method.Need{method.Weights, method.Initial},
		Gives:     method.Partition,
		Connected: true,
		Splits:    true,
	}
}

// Run finds the communities.
func (l *LPA) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	g, err := in.Graph.Undirected(ctx)
	if err != nil {
		return nil, err
	}
	result, err := l.run(ctx, g, in, l.Potts)
	if err != nil || !l.Guard || l.Potts > 0 {
		return result, err
	}
	return l.guard(ctx, g, in, result)
}

func (l *LPA) run(ctx context.Context, g *graph.Graph, in method.Input, potts float64) (result *method.Result, err error) {
	labels := graph.Partition(work.Sequence(g.Len()))
	if in.Initial != nil {
		labels = in.Initial.Compact()
	}
	s, result := newSpreader(ctx, g, labels, potts, in.Seed), &method.Result{}
	if s.roundsLeft = l.Iterations; l.Iterations == 0 {
		s.roundsLeft = mostRounds
	}
	settled := false
	if l.Update == "sync" {
		var oscillates bool
		if settled, oscillates = s.inStep(); oscillates {
			result.Warnings = append(result.Warnings, fmt.Sprintf("the labels began to oscillate after %d synchronous rounds, so the run was finished asynchronously", s.round))
		}
	}
	if !settled && !s.inTurn() && ctx.Err() == nil {
		result.Warnings = append(result.Warnings, fmt.Sprintf("the labels were still changing after %d rounds; raise --iterations", s.round))
	}
	if labels, err = g.Components(ctx, s.labels); err != nil {
		return nil, err
	}
	result.Partition = labels.BySize()
	return result, nil
}

// guard runs again if one community holds most of the edges, and keeps what has the higher modularity.
func (l *LPA) guard(ctx context.Context, g *graph.Graph, in method.Input, plain *method.Result) (*method.Result, error) {
	const fewest = 50 // in a smaller graph, one community may well be most of it
	nodes, arcs := 0.0, 0.0
	for u, c := range plain.Partition {
		if c == 0 {
			nodes, arcs = nodes+1, arcs+float64(len(g.Neighbours(int32(u))))
		}
	}
	if nodes < fewest || 3*arcs < 2*float64(len(g.Targets)) {
		return plain, nil
	}
	best, most, chosen := plain, modularity(g, plain.Partition), 0.0
	// The density of the flood is the least penalty that can stop it, but hubs may need more.
	for potts := arcs / nodes / nodes; potts < 1; potts *= 3 {
		guarded, err := l.run(ctx, g, in, potts)
		if err != nil {
			return nil, err
		}
		q := modularity(g, guarded.Partition)
		if q <= most+0.01 {
			break
		}
		best, most, chosen = guarded, q, potts
	}
	if best != plain {
		best.Warnings = append(best.Warnings, fmt.Sprintf("one label flooded %.0f of %d nodes, so the run was repeated with --potts %.3g; --guard=false keeps the flood", nodes, g.Len(), chosen))
	}
	return best, nil
}

func modularity(g *graph.Graph, p graph.Partition) (q float64) {
	volumes, total, unit := make([]float64, p.Count()), 0.0, 1.0
	if g.Weights != nil {
		unit = slices.Max(g.Weights)
	}
	for u := range int32(g.Len()) {
		for i, v := range g.Neighbours(u) {
			w := g.Weight(u, i) / unit
			if volumes[p[u]], total = volumes[p[u]]+w, total+w; p[u] == p[v] {
				q += w
			}
		}
	}
	for _, volume := range volumes {
		q -= volume * volume / total
	}
	return q / total
}
