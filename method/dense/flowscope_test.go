package dense

import (
	"math"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

// plainFlowScope peels all three copies of every account, recounting at each step.
func plainFlowScope(p Payments, n int32, lambda float64) (best Block) {
	var sets [3][]int32
	for u := range 3 * n {
		sets[u/n] = append(sets[u/n], u%n)
	}
	for len(sets[0])*len(sets[1])*len(sets[2]) > 0 {
		var in, out [3][64]float64
		for row, u := range p.From {
			for layer := range 2 {
				if v := p.To[row]; u != v && slices.Contains(sets[layer], u) && slices.Contains(sets[layer+1], v) {
					out[layer][u] += p.Amount[row]
					in[layer+1][v] += p.Amount[row]
				}
			}
		}
		sum, mass, least, drop := 0.0, 0.0, math.Inf(1), [2]int{}
		for layer, set := range sets {
			for i, u := range set {
				f, q := min(in[layer][u], out[layer][u]), max(in[layer][u], out[layer][u])
				priority := q
				if layer == 1 {
					sum, mass, priority = sum+f-lambda*(q-f), mass+f, f-lambda/(1+lambda)*q
				}
				if priority < least-1e-9 {
					least, drop = priority, [2]int{layer, i}
				}
			}
		}
		if g := sum / float64(len(sets[0])+len(sets[1])+len(sets[2])); g > best.Density+1e-9 {
			best = Block{[][]int32{slices.Clone(sets[0]), slices.Clone(sets[1]), slices.Clone(sets[2])}, g, mass}
		}
		sets[drop[0]] = slices.Delete(sets[drop[0]], drop[1], drop[1]+1)
	}
	return best
}

func TestFlowScopeAgreesWithAPlainPeelAtAnyScale(t *testing.T) {
	for seed := range 80 {
		p, lambda := drawPayments(testkit.Random(seed), 10+seed, 12, 1), float64(seed%5)
		want := plainFlowScope(p, 12, lambda)
		for _, scale := range []float64{1, 1000} {
			for row := range p.Amount {
				p.Amount[row] *= scale
			}
			got := append(testkit.Must(FlowScope(t.Context(), p, FlowScopeOptions{Blocks: 1, Lambda: lambda})), Block{})[0]
			wantSame(t, "sets", got.Sets, want.Sets)
			testkit.Near(t, "density", got.Density/scale, want.Density)
			testkit.Near(t, "mass", got.Mass/scale, want.Mass)
		}
	}
}

func TestFlowScopeOnLoneMules(t *testing.T) {
	p := Payments{From: []int32{0, 1, 3, 4, 6, 7, 1}, To: []int32{1, 2, 4, 5, 7, 8, 2}, Amount: []float64{100, 100, 100, 80, 30, 30, math.NaN()}}
	o, want := DefaultFlowScope(), []Block{{[][]int32{{0}, {1}, {2}}, 100.0 / 3, 100}, {[][]int32{{6}, {7}, {8}}, 10, 30}}
	wantSame(t, "blocks", testkit.Must(FlowScope(t.Context(), p, o)), want)
	o.Middle = func(u int32) bool { return u != 1 }
	wantSame(t, "blocks without account 1", testkit.Must(FlowScope(t.Context(), p, o)), want[1:])
	p.Amount = nil
	wantSame(t, "mass without amounts", testkit.Must(FlowScope(t.Context(), p, o))[0].Mass, 2.0)
}
