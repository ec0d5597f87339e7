package anomaly

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/work"
)

// With fewer than fewestPeers communities, what is usual is too rough to show; with fewer than fewestToFit, even to rank by.
const fewestPeers, fewestToFit = 20, 5

const mostSlopes = 50_000

// Usual is what a community of the same size has in this graph, and how many deviations this one lies above that.
// The deviations of density and sameness are of their logarithms. All are NaN under 20 communities.
type Usual struct {
	Density, Conductance, Sameness              float64
	DensityZ, ConductanceZ, SamenessZ, BreadthZ float64

	clusteringZ float64
}

func unknownUsual() Usual {
	x := math.NaN()
	return Usual{x, x, x, x, x, x, x, x}
}

// trend is a line through a measure against the logarithm of size, which a few odd communities cannot move.
type trend struct{ level, slope, deviation float64 }

type sized struct{ logSize, value float64 }

// fitTrend is the estimator of Theil and Sen: the median slope of pairs, and the median of what is left.
func fitTrend(points []sized, seed uint64) (t trend) {
	slices.SortFunc(points, func(a, b sized) int { return cmp.Or(cmp.Compare(a.logSize, b.logSize), cmp.Compare(a.value, b.value)) })
	var values []float64
	addSlope := func(a, b sized) {
		if a.logSize != b.logSize {
			values = append(values, (a.value-b.value)/(a.logSize-b.logSize))
		}
	}
	if random := work.Stream(seed); pairs(len(points)) > mostSlopes {
		for range mostSlopes {
			addSlope(points[random.Below(len(points))], points[random.Below(len(points))])
		}
	} else {
		for i, a := range points {
			for _, b := range points[:i] {
				addSlope(a, b)
			}
		}
	}
	t.slope, values = sorted.Median(values), values[:0]
	for _, p := range points {
		values = append(values, p.value-t.slope*p.logSize)
	}
	t.level = sorted.Median(values)
	var mean float64
	for i, x := range values {
		values[i] = math.Abs(x - t.level)
		mean += values[i] / float64(len(values))
	}
	// Where most communities are exactly usual, as triangles are in density, the median deviation is 0 and would make any other endlessly odd.
	if t.deviation = 1.4826 * sorted.Median(values); t.deviation < 1e-6 {
		t.deviation = max(1.2533*mean, 1e-6)
	}
	return t
}

// comparePeers sets each community's Usual.
func comparePeers(ctx context.Context, all []Community, seed uint64) error {
	for i := range all {
		all[i].Usual = unknownUsual()
	}
	if len(all) < fewestToFit {
		return nil
	}
	// A measure with a floor goes by the logarithm of its sum with that, so that a community with none is odd but not endlessly.
	compare := func(floor float64, fields func(c *Community) (value float64, usual, z *float64)) func() error {
		return func() error {
			points, scale, back := make([]sized, len(all)), func(x float64) float64 { return x }, func(x float64) float64 { return x }
			if floor > 0 {
				scale, back = func(x float64) float64 { return math.Log(max(0, x) + floor) }, func(x float64) float64 { return math.Exp(x) - floor }
			}
			for i := range all {
				value, _, _ := fields(&all[i])
				points[i] = sized{math.Log(float64(all[i].Size)), scale(value)}
			}
			t := fitTrend(slices.Clone(points), seed)
			for i, p := range points {
				_, usual, z := fields(&all[i])
				line := t.level + t.slope*p.logSize
				if *z = (p.value - line) / t.deviation; usual != nil {
					*usual = max(0, min(1, back(line)))
				}
			}
			return nil
		}
	}
	return work.All(ctx,
		compare(1e-6, func(c *Community) (float64, *float64, *float64) {
			return c.Density, &c.Usual.Density, &c.Usual.DensityZ
		}),
		compare(0.01, func(c *Community) (float64, *float64, *float64) { return c.clustering, nil, &c.Usual.clusteringZ }),
		compare(0, func(c *Community) (float64, *float64, *float64) {
			return c.Conductance, &c.Usual.Conductance, &c.Usual.ConductanceZ
		}),
		compare(0.05, func(c *Community) (float64, *float64, *float64) {
			return c.Sameness, &c.Usual.Sameness, &c.Usual.SamenessZ
		}),
		compare(0, func(c *Community) (float64, *float64, *float64) { return c.Breadth, nil, &c.Usual.BreadthZ }))
}
