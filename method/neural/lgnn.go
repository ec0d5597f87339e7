package neural

import (
	"context"
	"fmt"
	"strconv"

	"github.com/tphakala/simd/f32"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// LGNN learns from graphs whose communities are known how to find those of others. It keeps states on
// the nodes and on the directed edges, and passes the latter on without stepping straight back. It heeds no weight or feature.
//
// Unlike the paper's, its powers of A and B are not clipped to 1, so that each takes O(edges); its operators are
// scaled by the mean degree; and it learns by Adam, at a rate that falls towards the end.
type LGNN struct {
	Layers    int     `option:"layers" min:"1" max:"1000" help:"layers before the last"`
	Channels  int     `option:"channels" min:"2" max:"4096" help:"numbers in the state of a node or an edge"`
	Powers    int     `option:"powers" min:"1" max:"16" help:"most steps along the edges in one layer"`
	LineGraph bool    `option:"line-graph" help:"keep states on the edges too"`
	Epochs    int     `option:"epochs" max:"1e7" help:"passes over the graphs; 0 is as many as make 4,000 steps, and at least one"`
	Rate      float64 `option:"rate" min:"1e-9" max:"1" help:"learning rate"`
}

// NewLGNN returns LGNN with its defaults.
func NewLGNN() *LGNN {
	return &LGNN{Layers: 16, Channels: 16, Powers: 2, LineGraph: true, Rate: 0.002}
}

// Spec declares the method.
func (*LGNN) Spec() method.Spec {
	return method.Spec{
		Name:    "lgnn",
		What:    "A network on nodes and edges, which 'ringfinder train' teaches on graphs whose communities are known.",
		When:    "You have many small labelled graphs of one kind, and more of that kind to divide.",
		Paper:   "Chen, Li and Bruna (2019), Supervised community detection with line graph neural networks",
		Cost:    "O(layers × edges × channels²) time a graph; O(edges × channels) memory, and in training times the layers",
		Needs:   []method.Need{method.Graph, method.Saved},
		Gives:   method.Cover,
		Splits:  true,
		AtMostK: true,
	}
}

// several is the label, in a model's layout, of a last class for the nodes that are in more than one community.
const several = "several"

// within is the terms of a layer that stay on one level.
func (m *LGNN) within(t *nn.Tape, name string, f family, x *nn.Value, width int) *nn.Value {
	var sum *nn.Value
	for power := m.Powers; power >= 0; power-- { // by Horner's rule
		term := t.Project(fmt.Sprint(name, " power ", power), x, width)
		if sum != nil {
			term = t.Add(term, 1, t.Apply(f.step, sum))
		}
		sum = term
	}
	return t.Add(sum, 1, t.Apply(f.degree, t.Project(name+" degree", x, width)))
}

// forward gives the last states of the nodes, and their logits. The two ends
// of an edge have weights of their own, which comes to the same as the paper's signed and unsigned incidence.
func (m *LGNN) forward(t *nn.Tape, g *lineGraph, classes int) (x, logits *nn.Value) {
	var y *nn.Value
	if x = t.Constant(g.nodes.degrees); m.LineGraph {
		y = t.Constant(g.edges.degrees)
	}
	onNodes := func(name string, width int) *nn.Value {
		a := m.within(t, name, g.nodes, x, width)
		if m.LineGraph {
			t.Add(a, 1, t.Project(name+" leaving", t.Apply(g.leaving, y), width))
			t.Add(a, 1, t.Project(name+" entering", t.Apply(g.entering, y), width))
		}
		return t.Bias(name, a)
	}
	for layer := range m.Layers {
		name := layerName(layer)
		if x = t.BatchNorm(name+" norm", t.HalfReLU(onNodes(name, m.Channels))); m.LineGraph {
			name += " edges"
			b := m.within(t, name, g.edges, y, m.Channels)
			t.Add(b, 1, t.Apply(g.leaving.T(), t.Project(name+" source", x, m.Channels)))
			t.Add(b, 1, t.Apply(g.entering.T(), t.Project(name+" target", x, m.Channels)))
			y = t.BatchNorm(name+" norm", t.HalfReLU(t.Bias(name, b)))
		}
		if !t.Training {
			t.Reset(x, y)
		}
	}
	return x, onNodes("output", classes)
}

// fits refuses a graph whose states, over so many layers, would not fit in memory.
func (m *LGNN) fits(g *graph.Graph, layers int) error {
	rows := g.Len()
	if m.LineGraph {
		rows += len(g.Targets)
	}
	return work.Fits(float64(layers*(2*m.Powers+10))*linalg.Bytes(rows, m.Channels), "the states of lgnn", "give smaller graphs, or use --scope each")
}

// Embed gives the last states of the nodes.
func (m *LGNN) Embed(ctx context.Context, in method.Input) (*method.Result, error) {
	return strengths.Embedding(m.Run(ctx, in))
}

// Run applies a model. The communities overlap only if some did in training. A node with no edge gets none.
func (m *LGNN) Run(ctx context.Context, in method.Input) (*method.Result, error) {
	m = new(*m)
	if err := restoreOptions(m, in.Model); err != nil {
		return nil, err
	}
	l, weights, err := openModel(in.Model, 0)
	if err != nil {
		return nil, err
	}
	g, err := in.Graph.Undirected(ctx)
	if err != nil {
		return nil, err
	} else if err := m.fits(g, 1); err != nil {
		return nil, err
	}
	t := nn.NewTape(ctx, weights)
	states, logits := m.forward(t, newLineGraph(g), len(l.Order))
	if err := t.Misfit(); err != nil {
		return nil, damaged(err)
	}
	soft := t.Softmax(logits).Dense
	for u := range int32(g.Len()) {
		if own := g.Neighbours(u); len(own) == 0 || len(own) == 1 && own[0] == u {
			clear(soft.Row(int(u)))
		}
	}
	var result *method.Result
	if len(l.Labels) > 0 && len(l.Order) > 2 {
		result, _ = strengths.Rule{Overlap: true, Smallest: 1}.Read(sharedOut(soft))
	} else {
		result, _ = strengths.Rule{}.Read(soft)
		addProbabilities(result, numbers(result.Partition.Count()))
	}
	result.Vectors, result.Model = &method.Vectors{Dimensions: states.Cols, Values: states.Packed()}, in.Model
	return result, ctx.Err()
}

// sharedOut keeps each node's likeliest community, or two if the last class is likelier still. That class's probability counts for both.
func sharedOut(soft *linalg.Dense) *linalg.Dense {
	kept := linalg.NewDense(soft.Rows, soft.Cols-1)
	for u := range soft.Rows {
		own, shared := soft.Row(u)[:kept.Cols], soft.Row(u)[kept.Cols]
		count := 1
		if shared > f32.Max(own) {
			count = 2
		}
		for range count {
			c := f32.MaxIdx(own)
			kept.Row(u)[c], own[c] = own[c]+shared, -1
		}
	}
	return kept
}

func numbers(count int) (names []string) {
	for c := range count {
		names = append(names, strconv.Itoa(c))
	}
	return names
}
