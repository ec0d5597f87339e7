package modularity

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// level is the undirected graph of one stage of merging, without self-loops:
// they count towards a node's mass, but no move changes where they lie.
//
// Weights are stored in 32 bits, in units of the heaviest edge, and summed in 64.
type level struct {
	start, end []int64 // rows may have gaps between them
	targets    []int32
	weights    []float32 // nil when all are 1
	mass       []mass
	count      []int32 // original nodes in each node
	arcs       int64
}

// mass is what a node adds to the null model. With it one formula serves every
// objective: joining a to b gains weight(a, b) − rate·a.against(b).
type mass struct{ out, in float64 }

func (a mass) against(b mass) float64 { return a.out*b.in + a.in*b.out }
func (a mass) plus(b mass) mass       { return mass{a.out + b.out, a.in + b.in} }
func (a mass) minus(b mass) mass      { return mass{a.out - b.out, a.in - b.in} }

func (l *level) len() int { return len(l.mass) }

func (l *level) row(u int32) []int32 { return l.targets[l.start[u]:l.end[u]] }

// firstLevel also returns the total weight and the rate of the null model.
func firstLevel(ctx context.Context, g *graph.Graph, o Options) (l *level, total, rate float64, err error) {
	unit := 1.0
	if len(g.Weights) > 0 {
		unit = slices.Max(g.Weights)
	}
	plain, err := g.Undirected(ctx)
	if err != nil {
		return nil, 0, 0, err
	}
	n := g.Len()
	l = &level{start: plain.Offsets[:n], end: plain.Offsets[1:], targets: plain.Targets,
		mass: work.Large[mass](n), count: work.Filled(n, int32(1)), arcs: int64(len(plain.Targets))}
	loops := l.measureDegrees(g, unit)
	if plain.Weights != nil || loops {
		l.copyRows(plain, unit)
	}
	for _, m := range l.mass {
		total += m.out
	}
	if o.Objective != "cpm" {
		return l, total, o.Resolution / total, nil
	}
	for u := range l.mass {
		l.mass[u] = mass{1, 1}
	}
	return l, total, o.Resolution / unit / 2, nil
}

func (l *level) measureDegrees(g *graph.Graph, unit float64) (loops bool) {
	for u := range int32(g.Len()) {
		if !g.Directed && g.Weights == nil {
			degree := float64(len(g.Neighbours(u)))
			if slices.Contains(g.Neighbours(u), u) {
				degree, loops = degree+1, true
			}
			l.mass[u] = mass{degree / 2, degree / 2}
			continue
		}
		for i, v := range g.Neighbours(u) {
			w := float64(stored(g.Weight(u, i) / unit))
			if loops = loops || u == v; g.Directed || u == v {
				l.mass[u].out += w
				l.mass[v].in += w
			} else {
				l.mass[u] = l.mass[u].plus(mass{w / 2, w / 2})
			}
		}
	}
	return loops
}

func (l *level) copyRows(g *graph.Graph, unit float64) {
	l.end, l.targets, l.weights = work.Large[int64](l.len()), work.Large[int32](len(g.Targets)), work.Large[float32](len(g.Targets))
	for u := range int32(l.len()) {
		at := l.start[u]
		for i, v := range g.Neighbours(u) {
			if v != u {
				l.targets[at], l.weights[at] = v, stored(g.Weight(u, i)/unit)
				at++
			}
		}
		l.end[u] = at
	}
}

// stored keeps a weight above zero: a tally takes zero to mean "not seen".
func stored(w float64) float32 { return float32(max(w, math.SmallestNonzeroFloat32)) }
