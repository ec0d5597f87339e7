package neural

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

const (
	usualSteps   = 4000
	mostClasses  = 64
	inSeveral    = -2 // beside graph.Unassigned, among the classes of a lesson
	lossesShown  = 100
	smallestSoft = 1e-30
)

// lesson is an example, with each node's class.
type lesson struct {
	graph   *graph.Graph
	classes []int32
}

// lessonsOf also gives the most communities in one graph, and whether any overlap. It leaves out a graph that can teach nothing.
func lessonsOf(ctx context.Context, examples []method.Example) (lessons []lesson, k int, overlap bool, err error) {
	for _, e := range examples {
		g, err := e.Graph.Undirected(ctx)
		if err != nil {
			return nil, 0, false, err
		}
		truth := e.Truth.BySize(1)
		if truth.Len() > mostClasses {
			return nil, 0, false, fmt.Errorf("a graph has %d communities, and lgnn learns up to %d; cut it into smaller graphs", truth.Len(), mostClasses)
		} else if truth.Len() == 0 || g.EdgeCount() == g.Loops() {
			continue
		}
		classes := work.Filled(g.Len(), graph.Unassigned)
		for c := range int32(truth.Len()) {
			for _, u := range truth.Of(c) {
				if classes[u] == graph.Unassigned {
					classes[u] = c
				} else {
					classes[u], overlap = inSeveral, true
				}
			}
		}
		lessons, k = append(lessons, lesson{g, classes}), max(k, truth.Len())
	}
	if k < 2 {
		return nil, 0, false, errors.New("no graph has edges and two or more known communities, so there is nothing to learn")
	}
	return lessons, k, overlap, nil
}

// Train learns from one graph at a step.
func (m *LGNN) Train(ctx context.Context, examples []method.Example, seed uint64) (*method.Result, error) {
	lessons, k, overlap, err := lessonsOf(ctx, examples)
	for i := 0; i < len(lessons) && err == nil; i++ {
		err = m.fits(lessons[i].graph, m.Layers)
	}
	if err != nil {
		return nil, err
	}
	l := layout{Order: work.Sequence(k)}
	if overlap {
		l = layout{Order: work.Sequence(k + 1), Labels: []string{several}}
	}
	// The losses are means over blocks of steps, since one pass may be all that there is.
	steps := len(lessons) * cmp.Or(m.Epochs, work.Pieces(usualSteps, len(lessons)))
	s := nn.Schedule{Stage: "training", Steps: work.Pieces(steps, lossesShown), Rate: m.Rate, Cools: true}
	s.Epochs = work.Pieces(steps, s.Steps)
	t, order := nn.NewTape(ctx, nn.NewWeights(seed)), work.Sequence(len(lessons))
	losses, err := t.Train(s, func(block, step int) float64 {
		at := (block*s.Steps + step) % len(order)
		if at == 0 {
			t.Random.Shuffle(order)
		}
		return m.loss(t, lessons[order[at]], k, len(l.Order))
	})
	if err != nil {
		return nil, err
	}
	return &method.Result{Model: newModel(m, t.Weights, l), Remarks: method.Remarks{Losses: []method.Loss{{Stage: s.Stage, Values: losses}},
		Figures: map[string]any{"k": k, "overlap": overlap, "graphs": len(lessons), "steps": s.Epochs * s.Steps}}}, nil
}

// loss is the least cross-entropy over all ways to number the k communities. An output beyond those is for the nodes in several.
func (m *LGNN) loss(t *nn.Tape, l lesson, k, outputs int) float64 {
	_, logits := m.forward(t, newLineGraph(l.graph), outputs)
	soft, cost := t.Softmax(logits), make([][]float64, k)
	for c := range cost {
		cost[c] = make([]float64, k)
	}
	for u, c := range l.classes {
		for e := 0; c >= 0 && e < k; e++ {
			cost[c][e] -= math.Log(float64(soft.Row(u)[e]) + smallestSoft)
		}
	}
	output, target, known := cheapestAssignment(cost), linalg.NewDense(logits.Rows, outputs), 0.0
	for u, c := range l.classes {
		if c == inSeveral {
			target.Row(u)[k], known = 1, known+1
		} else if c != graph.Unassigned {
			target.Row(u)[output[c]], known = 1, known+1
		}
	}
	return t.Divergence(logits, target, 1/known)
}
