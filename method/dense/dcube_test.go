package dense

import (
	"math"
	"math/bits"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func plainCubeMass(columns [][]int32, masses []float64, holds func(c int, v int32) bool) (sum float64) {
	for row, mass := range masses {
		for c, column := range columns {
			if !holds(c, column[row]) {
				mass = 0
			}
		}
		sum += mass
	}
	return sum
}

func TestDCubeIsWithinItsBound(t *testing.T) {
	for seed := range 20 {
		r := testkit.Random(seed)
		columns, masses := [][]int32{drawColumn(r, 20, 4), drawColumn(r, 20, 4), drawColumn(r, 20, 4)}, drawPayments(r, 20, 1, 1).Amount
		best, theta := 0.0, 1+float64(seed%2)/2
		for set := uint(1); set < 1<<12; set++ {
			mass := plainCubeMass(columns, masses, func(c int, v int32) bool { return set>>(4*c+int(v))&1 == 1 })
			best = max(best, 3*mass/float64(bits.OnesCount(set)))
		}
		got := testkit.Must(DCube(t.Context(), columns, DCubeOptions{1, Arithmetic, ByCardinality, theta, masses}))[0].Density
		if got < best/(3*theta) || got > best+1e-9 {
			t.Errorf("seed %d: found %v, best %v", seed, got, best)
		}
	}
}

func TestDCubeFindsAPlantedBlockAndScoresByTheDefinition(t *testing.T) {
	r := testkit.Random(1)
	var columns [][]int32
	for range 3 {
		columns = append(columns, slices.Concat(drawColumn(r, 1000, 100), drawColumn(r, 400, 4)))
	}
	ones, planted := slices.Repeat([]float64{1}, 1400), []int32{0, 1, 2, 3}
	for i := range 6 {
		o := DCubeOptions{Blocks: 3, Density: Density(i / 2), Policy: Policy(i % 2), Theta: 1}
		blocks := testkit.Must(DCube(t.Context(), columns, o))
		wantSame(t, "first block", blocks[0].Sets, [][]int32{planted, planted, planted})
		for _, b := range blocks {
			mass := plainCubeMass(columns, ones, func(c int, v int32) bool { return slices.Contains(b.Sets[c], v) })
			sum, product, v := 0.0, 1.0, 1.0
			for c, set := range b.Sets {
				size, all := float64(len(set)), len(slices.Compact(slices.Sorted(slices.Values(columns[c]))))
				sum, product, v = sum+size, product*size, v*size/float64(all)
			}
			want := []float64{mass / math.Cbrt(product), mass * 3 / sum, mass*(math.Log(mass/1400)-1) + 1400*v - mass*math.Log(v)}
			if mass <= 1400*v {
				want[Suspiciousness] = 0
			}
			testkit.Near(t, "mass", b.Mass, mass)
			testkit.Near(t, "density", b.Density, want[o.Density])
		}
	}
}

func TestDCubeDoesNotCrawlAlongAChain(t *testing.T) {
	columns := make([][]int32, 2)
	for i := range int32(20_000) {
		columns[0], columns[1] = append(columns[0], i/2), append(columns[1], (i+1)/2)
	}
	if _, err := DCube(testkit.CancelledAfter(t, 500), columns, DefaultDCube()); err != nil {
		t.Errorf("more than 500 steps: %v", err)
	}
}
