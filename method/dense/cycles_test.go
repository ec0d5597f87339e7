package dense

import (
	"fmt"
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

// plainCycles lists the cycles of any length, each from every payment it can start at.
func plainCycles(p Payments, o CycleOptions) (cycles [][]int32) {
	var walk func(path []int32)
	walk = func(path []int32) {
		first, last := path[0], path[len(path)-1]
		if p.To[last] == p.From[first] {
			cycles = append(cycles, slices.Clone(path))
			return
		}
		for row, t := range p.Time {
			if p.From[row] == p.To[last] && t != table.NoTime && t-p.Time[first] <= o.Window &&
				(t > p.Time[last] || o.SameTime && t == p.Time[last]) &&
				(o.Tolerance == 0 || !(math.Abs(p.Amount[row]/p.Amount[last]-1) > o.Tolerance)) &&
				!slices.Contains(pickRows(p.To, path), p.To[row]) {
				walk(append(path, int32(row)))
			}
		}
	}
	for row := range p.From {
		walk([]int32{int32(row)})
	}
	return cycles
}

func TestCyclesEqualBruteForce(t *testing.T) {
	unordered := func(cycle []int32) string { return fmt.Sprint(slices.Sorted(slices.Values(cycle))) }
	total, long := 0, 0
	for seed := range 300 {
		r := testkit.Random(seed)
		p := drawPayments(r, 36, 5+r.Int32N(5), 1+r.IntN(20))
		p.Amount[0], p.Amount[1], p.Time[2] = math.NaN(), math.NaN(), table.NoTime
		o := CycleOptions{table.Time(r.IntN(20)), 2 + r.IntN(2), 3 + r.IntN(4), float64(r.IntN(3)) * 0.15, seed%2 == 0, 1 << 20, 1 << 20}
		all, want, longRoots := plainCycles(p, o), map[string]int{}, map[int32]bool{}
		valid := map[string]bool{}
		for _, cycle := range all {
			if len(cycle) > o.Longest {
				longRoots[cycle[0]] = true
			} else if len(cycle) >= o.Shortest {
				want[unordered(cycle)], valid[fmt.Sprint(cycle)] = 1, true
			}
		}
		result, got := testkit.Must(Cycles(t.Context(), p, o)), map[string]int{}
		for _, cycle := range result.Cycles {
			if got[unordered(cycle)]++; !valid[fmt.Sprint(cycle)] {
				t.Fatalf("seed %d: %v is no cycle", seed, cycle)
			}
		}
		wantSame(t, fmt.Sprint("cycles of seed ", seed), got, want)
		wantSame(t, "searches cut", result.OutOfSteps+result.OutOfCycles, 0)
		if !o.SameTime {
			wantSame(t, "TooLong", result.TooLong, len(longRoots))
		}
		total, long = total+len(got), long+result.TooLong
	}
	if total < 1000 || long < 100 {
		t.Errorf("only %d cycles and %d long ones were tried", total, long)
	}
}

func (p *Payments) pay(from, to int32, at table.Time) {
	p.From, p.To, p.Time = append(p.From, from), append(p.To, to), append(p.Time, at)
}

func TestCyclesPassThroughAHubInFewSteps(t *testing.T) {
	var p Payments
	p.pay(1, 2, math.MinInt64)
	for u := range int32(5000) {
		p.pay(2+u, 0, -5)
		p.pay(0, 10_000+u, -4)
	}
	p.pay(10_000, 1, -1)
	o := DefaultCycles()
	o.StepsPerRoot, o.Window = 10, table.NoTime
	wantSame(t, "result", testkit.Must(Cycles(t.Context(), p, o)), CycleResult{Cycles: [][]int32{{0, 1, 2, 10_001}}})
}

func TestCycleCapsAreReported(t *testing.T) {
	var p Payments
	for i, u := range []int32{0, 1, 1, 1, 2, 2, 2} {
		p.pay(u, (u+1)%3, table.Time(i))
	}
	o := DefaultCycles()
	o.CyclesPerRoot = 9
	result := testkit.Must(Cycles(t.Context(), p, o))
	wantSame(t, "cycles and roots cut", []int{len(result.Cycles), result.OutOfCycles}, []int{9, 0})
	o.CyclesPerRoot = 2
	wantSame(t, "result", testkit.Must(Cycles(t.Context(), p, o)), CycleResult{Cycles: result.Cycles[:2], OutOfCycles: 1})
	o.StepsPerRoot = 2
	wantSame(t, "result", testkit.Must(Cycles(t.Context(), p, o)), CycleResult{OutOfSteps: 1})

	outcomes := []rootOutcome{{cycles: 1, outOfSteps: true}, {cycles: 4}, {}, {cycles: 2}, {cycles: 1}}
	wantSame(t, "roots kept", rootsToKeep(outcomes, 5), []int32{3, 4})
	wantSame(t, "roots marked", []bool{outcomes[0].outOfCycles, outcomes[1].outOfCycles, outcomes[2].outOfCycles}, []bool{true, true, false})
}
