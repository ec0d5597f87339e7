package generate

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func lfrWith(change func(*LFR)) LFR {
	o := DefaultLFR()
	change(&o)
	return o
}

// egoSplitting is the settings of Epasto, Lattanzi and Paes Leme (2017).
func egoSplitting(mixing float64) LFR {
	o := DefaultLFR()
	o.Mixing, o.MeanDegree, o.MinSize, o.MaxSize, o.Overlapping = mixing, 10, 5, 50, 100
	if mixing == 0.01 {
		o.MeanDegree, o.MinSize, o.Overlapping, o.Memberships = 25, 20, 500, 3
	}
	return o
}

func TestLFRKeepsDegreesAndEachNodesMixing(t *testing.T) {
	for _, o := range []LFR{DefaultLFR(), egoSplitting(0.01), egoSplitting(0.1), egoSplitting(0.3), lfrWith(func(o *LFR) { o.Mixing = 1 })} {
		for o.Seed = range 10 {
			t.Run(fmt.Sprint(o), func(t *testing.T) {
				p := sound(t, o)
				byNode, lost, strays := p.Truth.ByNode(), 0, 0
				var degrees []int32
				for u := range int32(o.Nodes) {
					row, own, outside := p.Graph.Neighbours(u), byNode.Of(u), 0.0
					for _, v := range row {
						if !meet(own, byNode.Of(v)) {
							outside++
						}
					}
					if math.Abs(outside-o.Mixing*float64(len(row))) >= 2 {
						strays++
					}
					for _, c := range own {
						within := slices.DeleteFunc(slices.Clone(row), func(v int32) bool { return !slices.Contains(byNode.Of(v), c) })
						if float64(len(within)) <= o.insideDegree(int32(len(row)))/float64(len(own))-2 {
							strays++
						}
					}
					if degrees = append(degrees, int32(len(row))); len(own) != 1 && len(own) != o.Memberships {
						t.Fatalf("node %d is in %v", u, own)
					}
				}
				slices.Sort(degrees)
				for i, drawn := range o.drawDegrees() {
					lost += int(max(drawn.all-degrees[o.Nodes-1-i], degrees[o.Nodes-1-i]-drawn.all))
				}
				if lost > 1 || strays > 10 { // one end is lost if the sum is odd
					t.Errorf("the degrees are off by %d, and %d nodes stray from their mixing or shares", lost, strays)
				}
			})
		}
	}
}

// exponentOf finds by bisection the likeliest exponent of a power law on lo..hi.
func exponentOf(starts []int, lo, hi int) float64 {
	var logs, count float64
	for i := range len(starts) - 1 {
		if k := starts[i+1] - starts[i]; k >= lo {
			logs, count = logs+math.Log(float64(k)), count+1
		}
	}
	low, high := -1.0, 6.0
	for high-low > 1e-4 {
		middle, excess := (low+high)/2, 0.0
		for k := float64(lo); k <= float64(hi); k++ {
			excess += math.Pow(k, -middle) * (math.Log(k) - logs/count)
		}
		if excess > 0 {
			low = middle
		} else {
			high = middle
		}
	}
	return low
}

func asInts[T int32 | int64](values []T) (ints []int) {
	for _, v := range values {
		ints = append(ints, int(v))
	}
	return ints
}

func TestLFRFollowsItsPowerLaws(t *testing.T) {
	for _, exponents := range [][2]float64{{2, 1}, {3, 2}} {
		o := lfrWith(func(o *LFR) {
			o.Nodes, o.MeanDegree, o.MinSize, o.MaxSize, o.DegreeExponent, o.SizeExponent = 50_000, 8, 10, 100, exponents[0], exponents[1]
		})
		p := sound(t, o)
		degrees, sizes := exponentOf(asInts(p.Graph.Offsets), 6, 50), exponentOf(asInts(p.Truth.Start), 10, 100)
		if mean := float64(len(p.Graph.Targets)) / 50_000; math.Abs(degrees-exponents[0]) > 0.02 || math.Abs(sizes-exponents[1]) > 0.15 || math.Abs(mean-8) > 0.01 {
			t.Errorf("asked for exponents %v and mean 8; got %v, %v and %v", exponents, degrees, sizes, mean)
		}
	}
}

func TestLFRWithoutMixingKeepsCommunitiesApart(t *testing.T) {
	figures := testkit.Must(sound(t, lfrWith(func(o *LFR) { o.Mixing = 0 })).Figures(t.Context()))
	if f := figures[slices.IndexFunc(figures, func(f Figure) bool { return f.Name == "mixing" })]; f.Got != 0 {
		t.Errorf("the mixing is %v", f.Got)
	}
}

func TestImpossibleLFRNamesTheFlag(t *testing.T) {
	for want, change := range map[string]func(*LFR){
		"--nodes must be":       func(o *LFR) { o.Nodes = math.MaxInt },
		"--mixing must be":      func(o *LFR) { o.Mixing = math.NaN() },
		"--mean-degree must be": func(o *LFR) { o.MeanDegree = 60 },
		"the limit is":          func(o *LFR) { o.Nodes, o.MeanDegree = MaxNodes, 40 },
		"lower --min-size":      func(o *LFR) { o.MinSize, o.MaxSize = 99, 99 },
		"raise --max-size":      func(o *LFR) { o.MaxSize = 30 },
		"raise --mean-degree":   func(o *LFR) { o.MeanDegree = 1.5 },
		"raise --min-size":      func(o *LFR) { o.MinSize, o.SizeExponent, o.MeanDegree = 3, 5, 40 },
		"lower --max-size":      func(o *LFR) { o.MinSize, o.MaxSize = 1000, 1000 },
	} {
		_, err := lfrWith(change).Generate(t.Context())
		testkit.Fails(t, err, want)
	}
}

func TestShortfallAgreesWithAllSmallGraphs(t *testing.T) {
	const n = 5
	possible := map[[n]int32]bool{}
	for edges := range 1 << (n * (n - 1) / 2) {
		var degrees [n]int32
		for u := range n {
			for v := range u {
				degrees[u], degrees[v], edges = degrees[u]+int32(edges&1), degrees[v]+int32(edges&1), edges>>1
			}
		}
		possible[degrees] = true
	}
	for code := range n * n * n * n * n {
		var degrees [n]int32
		for u := range n {
			degrees[u], code = int32(code%n), code/n
		}
		if want := possible[degrees]; sum(degrees[:])%2 == 0 && (shortfall(degrees[:]) == 0) != want {
			t.Fatalf("%v is possible: %v", degrees, want)
		}
	}
}
