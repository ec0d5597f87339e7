package generate

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Figure is a measure of a generated graph, beside what its settings ask for.
type Figure struct {
	Name string
	Got  float64
	Range
}

// Range is the values asked for, and how far outside them chance may lead.
type Range struct{ Low, High, Slack float64 }

// Open reports whether the settings leave the figure to chance.
func (r Range) Open() bool { return math.IsInf(r.High, 1) }

// Off reports whether the figure is further from what was asked than chance explains.
func (f Figure) Off() bool { return f.Got < f.Low-f.Slack || f.Got > f.High+f.Slack }

var anything = Range{High: math.Inf(1)}

func exactly(n int) Range { return Range{Low: float64(n), High: float64(n)} }

func fromTo(lo, hi int) Range { return Range{Low: float64(lo), High: float64(hi)} }

// asked is what a model promises. Sizes are those of single communities.
type asked struct{ nodes, meanDegree, maxDegree, mixing, communities, sizes, overlapping Range }

// expectEdges sets the mean degree and the mixing from the expected numbers of edges inside and between communities.
func (a *asked) expectEdges(inside, between float64) {
	// Four standard deviations of a Poisson count, which varies more than any
	// model's counts do, and a little for the skew of small ones.
	slack := func(count float64) float64 { return 4*math.Sqrt(count) + 2 }
	edges, perEdge := inside+between, 2/a.nodes.Low
	a.meanDegree, a.mixing = Range{edges * perEdge, edges * perEdge, slack(edges) * perEdge}, anything
	if mixing := between / edges; edges > 0 {
		a.mixing = Range{mixing, mixing, slack(inside*mixing) / edges}
	}
}

// Figures measures the graph. Its mixing is the share of edges whose ends have no community in common.
func (p *Planted) Figures(ctx context.Context) ([]Figure, error) {
	g, byNode := p.Graph, p.Truth.ByNode()
	counts, err := work.Gather(ctx, g.Len(), 4096, func(_, lo, hi int) (between int) {
		for u := int32(lo); u < int32(hi); u++ {
			for _, v := range above(g, u) {
				if !meet(byNode.Of(u), byNode.Of(v)) {
					between++
				}
			}
		}
		return between
	})
	if err != nil {
		return nil, err
	}
	maxDegree, smallest, largest := 0, g.Len(), 0
	for u := range int32(g.Len()) {
		maxDegree = max(maxDegree, len(g.Neighbours(u)))
	}
	for c := range int32(p.Truth.Len()) {
		smallest, largest = min(smallest, len(p.Truth.Of(c))), max(largest, len(p.Truth.Of(c)))
	}
	_, overlapping := p.Truth.Partition()
	return []Figure{
		{"nodes", float64(g.Len()), p.asked.nodes},
		{"mean degree", float64(len(g.Targets)) / float64(g.Len()), p.asked.meanDegree},
		{"max degree", float64(maxDegree), p.asked.maxDegree},
		{"communities", float64(p.Truth.Len()), p.asked.communities},
		{"min size", float64(smallest), p.asked.sizes},
		{"max size", float64(largest), p.asked.sizes},
		{"mixing", float64(sum(counts)) / float64(max(1, len(g.Targets)/2)), p.asked.mixing},
		{"overlapping nodes", float64(overlapping), p.asked.overlapping},
	}, nil
}

// meet reports whether two short lists have an item in common.
func meet(a, b []int32) bool {
	for _, item := range a {
		if slices.Contains(b, item) {
			return true
		}
	}
	return false
}

func sum[T int | int32](values []T) (total int) {
	for _, value := range values {
		total += int(value)
	}
	return total
}
