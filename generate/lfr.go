package generate

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"

	"github.com/ringfinder/ringfinder/internal/work"
)

// LFR makes benchmark graphs whose degrees and community sizes follow power
// laws. Each node has the share Mixing of its edges to nodes with which it has
// no community in common, and divides the rest equally among its communities.
//
// Papers: Lancichinetti, Fortunato and Radicchi (2008), doi:10.1103/PhysRevE.78.046110;
// with overlap, Lancichinetti and Fortunato (2009), doi:10.1103/PhysRevE.80.016118.
// Cost: O(edges × degree) time, the second factor a scan of one row; O(nodes + edges) memory.
// Unlike the papers, degrees are a stratified sample, so that small graphs too
// have the mean asked for; sizes that cannot hold the degrees are drawn again,
// not merged past MaxSize; and nodes trade degrees where a community's are
// those of no simple graph.
type LFR struct {
	Layout
	MeanDegree     float64
	MaxDegree      int
	DegreeExponent float64 // higher gives fewer hubs
	Mixing         float64 // higher makes the communities harder to find
	MixingSpread   float64 // each community draws its own mixing, evenly from within this of Mixing
	Seed           uint64
}

// DefaultLFR returns the default settings.
func DefaultLFR() LFR {
	return LFR{Layout: Layout{Nodes: 1000, MinSize: 20, MaxSize: 100, SizeExponent: 1, Memberships: 2},
		MeanDegree: 20, MaxDegree: 50, DegreeExponent: 2, Mixing: 0.3, Seed: 1}
}

// tolerance is the share of edge ends that may be misplaced or lost before the settings count as impossible.
const tolerance = 0.01

var (
	errCrowded = errors.New("the communities are too small for the edges that their nodes need inside them; " +
		"raise --min-size, --max-size or --mixing, or lower --mean-degree or --max-degree")
	errNoOutsiders = errors.New("the nodes have too few outsiders for the edges that they need between communities; " +
		"lower --max-size, --mixing or --overlapping, or raise --nodes")
)

// Validate checks that the settings are in range and do not contradict each other.
func (o LFR) Validate() error {
	err := cmp.Or(o.validateFull(), inRange("max-degree", o.MaxDegree, 1, o.Nodes-1), inRange("mean-degree", o.MeanDegree, 1, float64(o.MaxDegree)),
		inRange("degree-exponent", o.DegreeExponent, 0, maxExponent), inRange("mixing", o.Mixing, 0, 1),
		inRange("mixing-spread", o.MixingSpread, 0, o.WidestSpread()),
		withinEdgeLimit(float64(o.Nodes)*o.MeanDegree/2, "--nodes or --mean-degree"))
	if err != nil {
		return err
	}
	room := o.MaxSize - 1
	if o.Overlapping > 0 {
		room *= o.Memberships
	}
	if inside := int(math.Ceil(o.insideDegree(int32(o.MaxDegree)) - 1e-9)); inside > room {
		return fmt.Errorf("a node of degree %d needs %d neighbours inside communities, which have room for %d; raise --max-size or --mixing, or lower --max-degree",
			o.MaxDegree, inside, room)
	}
	if _, mean := powerLawWithMean(o.MeanDegree, o.MaxDegree, o.DegreeExponent); mean > o.MeanDegree {
		return fmt.Errorf("degrees from 1 to %d have a mean of %.3g, above the %v asked for; raise --mean-degree or --degree-exponent, or lower --max-degree",
			o.MaxDegree, mean, o.MeanDegree)
	}
	return nil
}

// WidestSpread is the greatest MixingSpread that keeps every community's mixing from 0 to 1.
func (o LFR) WidestSpread() float64 { return math.Round(1e9*min(o.Mixing, 1-o.Mixing)) / 1e9 }

func (o LFR) insideDegree(degree int32) float64 { return (1 - o.Mixing) * float64(degree) }

// Generate makes the graph.
func (o LFR) Generate(ctx context.Context) (*Planted, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	work.Report(ctx, "placing nodes", 0, 0)
	p, err := o.place(ctx, o.drawDegrees())
	if err != nil {
		return nil, err
	}
	work.Report(ctx, "wiring", 0, 0)
	edges, err := o.wire(ctx, p)
	if err != nil {
		return nil, err
	}
	asked, total := o.asked(), float64(o.Nodes)*o.MeanDegree/2
	asked.expectEdges(total*(1-o.Mixing), total*o.Mixing)
	if o.MixingSpread > 0 {
		asked.mixing.Low, asked.mixing.High = o.Mixing-o.MixingSpread, o.Mixing+o.MixingSpread
	}
	asked.maxDegree = fromTo(int(math.Ceil(o.MeanDegree)), o.MaxDegree)
	return plant(ctx, o.Seed, p.cover(), edges, asked)
}

// degree is a node's number of edges, and how many of them are inside its communities.
type degree struct{ all, inside int32 }

func (o LFR) drawDegrees() []degree {
	random := work.Stream(o.Seed, degreeStream)
	law, _ := powerLawWithMean(o.MeanDegree, o.MaxDegree, o.DegreeExponent)
	degrees := work.Large[degree](o.Nodes)
	for i, k := range law.falling(o.Nodes, &random) {
		degrees[i] = degree{k, min(k, int32(o.insideDegree(k)+random.Float()))} // rounding at random keeps the mean
	}
	return degrees
}
