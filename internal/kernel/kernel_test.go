package kernel

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

// inEveryForm runs a check against plain float64 arithmetic, for each form that this CPU has.
func inEveryForm(t *testing.T, check func(t *testing.T, r *rand.Rand)) {
	defer func() { chosen = best() }()
	for chosen = portable; chosen <= best(); chosen++ {
		t.Run([]string{"portable", "AVX2", "AVX-512"}[chosen], func(t *testing.T) {
			for seed := range 150 {
				check(t, testkit.Random(seed))
			}
		})
	}
}

func normals(r *rand.Rand, n int) []float32 {
	xs := make([]float32, n)
	for i := range xs {
		xs[i] = float32(r.NormFloat64())
	}
	return xs
}

func widened(xs []float32) []float64 {
	wide := make([]float64, len(xs))
	for i, x := range xs {
		wide[i] = float64(x)
	}
	return wide
}

func alike(t *testing.T, what string, got []float32, want []float64) {
	t.Helper()
	for i, x := range got {
		if !(math.Abs(float64(x)-want[i]) <= 1e-4*(1+math.Abs(want[i]))) {
			t.Fatalf("%s: item %d is %v, want %v", what, i, x, want[i])
		}
	}
}

func TestDotAxpyAndDistance(t *testing.T) {
	r := testkit.Random(1)
	for n := range 200 {
		x, y := normals(r, n), normals(r, n)
		dot, squared, sum := 0.0, 0.0, widened(y)
		for i, xi := range widened(x) {
			dot, squared, sum[i] = dot+xi*sum[i], squared+(xi-sum[i])*(xi-sum[i]), sum[i]+0.5*xi
		}
		alike(t, "dot and distance", []float32{Dot(x, y), Distance(x, y)}, []float64{dot, math.Sqrt(squared)})
		Axpy(y, 0.5, x)
		alike(t, "axpy", y, sum)
	}
}

func TestProduct(t *testing.T) {
	inEveryForm(t, func(t *testing.T, r *rand.Rand) {
		depth, width, add := 1+r.IntN(40), Lanes*(1+r.IntN(10)), r.IntN(2) == 0
		a := Picked{Data: normals(r, 300), Count: 1 + r.IntN(TileRows), Step: 1 + r.IntN(5)}
		b, c := Rows{normals(r, depth*(width+3)), width + 3}, Rows{normals(r, TileRows*(width+5)), width + 5}
		want := widened(c.Data)
		for i := range a.Count {
			a.Starts[i] = r.IntN(100)
			for j := range width {
				if !add {
					want[i*c.Stride+j] = 0
				}
				for p := range depth {
					want[i*c.Stride+j] += float64(a.Data[a.Starts[i]+p*a.Step]) * float64(b.Data[p*b.Stride+j])
				}
			}
		}
		Product(c, &a, b, depth, width, add)
		alike(t, fmt.Sprint(a.Count, depth, width, add), c.Data, want)
	})
}

func TestGather(t *testing.T) {
	inEveryForm(t, func(t *testing.T, r *rand.Rand) {
		rows, width, keep := 1+r.IntN(9), Lanes*(1+r.IntN(20)), float32(r.IntN(2))*-0.5
		a := Entries{Offsets: []int64{2}, Index: []int32{0, 0}, Cols: 30}
		for range rows {
			for range r.IntN(3) * r.IntN(15) {
				a.Index = append(a.Index, r.Int32N(30))
			}
			a.Offsets = append(a.Offsets, int64(len(a.Index)))
		}
		a.Values = normals(r, len(a.Index))
		b, c := Rows{normals(r, 30*(width+1)), width + 1}, Rows{normals(r, (rows+1)*(width+2)), width + 2}
		want := widened(c.Data)
		for i := range rows {
			for j := range width {
				if want[i*c.Stride+j] *= float64(keep); keep == 0 {
					c.Data[i*c.Stride+j] = float32(math.NaN())
				}
				for at := a.Offsets[i]; at < a.Offsets[i+1]; at++ {
					want[i*c.Stride+j] += 2 * float64(a.Values[at]) * float64(b.Data[int(a.Index[at])*b.Stride+j])
				}
			}
		}
		Gather(c, a, b, width, 2, keep)
		alike(t, fmt.Sprint(rows, width, keep), c.Data, want)
	})
}

func TestTiles(t *testing.T) {
	inEveryForm(t, func(t *testing.T, r *rand.Rand) {
		whole := func(n int) []float32 { // so that ties are common, and exact
			xs := normals(r, n)
			for i, x := range xs {
				xs[i] = float32(math.Round(3 * float64(x)))
			}
			return xs
		}
		tile, rowHalves, rowBars, colHalves, colBars := Tile(whole(len(Tile{}))), PerRow(whole(TileRows)), PerRow(whole(TileRows)), PerCol(whole(TileCols)), PerCol(whole(TileCols))
		var hits, wantHits [TileRows]uint64
		var which, wantWhich [TileCols]int32
		var sums RowSums
		var wantSums [TileRows]float64
		least, wantLeast, wantTile, names := colBars, colBars, tile, [TileRows]int32{3, 4, 5, 6, 7, 8}
		for at, dot := range tile {
			i, j := at/TileCols, at%TileCols
			half := rowHalves[i] + colHalves[j] - dot
			if half <= max(rowBars[i], colBars[j]) {
				wantHits[i] |= 1 << j
			}
			if rowHalves[i]-dot < wantLeast[j] {
				wantLeast[j], wantWhich[j] = rowHalves[i]-dot, names[i]
			}
			wantTile[at] = min(max(half, 0), colBars[j])
			wantSums[i] += float64(wantTile[at])
		}
		tile.Within(&hits, &rowHalves, &rowBars, &colHalves, &colBars)
		tile.Closest(&least, &which, &rowHalves, &names)
		tile.Nearer(&sums, &rowHalves, &colHalves, &colBars)
		if hits != wantHits || least != wantLeast || which != wantWhich || tile != wantTile {
			t.Fatalf("hits %x, want %x; closest %v, want %v; or the tiles differ", hits, wantHits, which, wantWhich)
		}
		for i, want := range wantSums {
			testkit.Near(t, "sum", sums.Of(i), want)
		}
	})
}

// The step must be the rate times the gradient of the log-likelihood, here by finite differences.
func TestLearnFollowsTheGradient(t *testing.T) {
	inEveryForm(t, func(t *testing.T, r *rand.Rand) {
		const rate = 0.05
		width, inputs, outputs, labels := Lanes*(1+r.IntN(2)), []int32{}, []int32{}, []float32{}
		for range 1 + r.IntN(TileRows) {
			inputs = append(inputs, r.Int32N(4))
		}
		for _, row := range r.Perm(5)[:1+r.IntN(5)] {
			outputs, labels = append(outputs, 4+int32(row)), append(labels, float32(r.IntN(2)))
		}
		model := normals(r, 9*width)
		before, want := widened(model), widened(model)
		likelihood := func() (sum float64) {
			for _, x := range inputs {
				for at, y := range outputs {
					dot := 0.0
					for j := range width {
						dot += before[int(x)*width+j] * before[int(y)*width+j]
					}
					sum -= math.Log1p(math.Exp(dot * float64(1-2*labels[at])))
				}
			}
			return sum
		}
		for i, x := range slices.Clone(before) {
			before[i] = x + 1e-5
			above := likelihood()
			before[i] = x - 1e-5
			want[i], before[i] = x+rate*(above-likelihood())/2e-5, x
		}
		new(Learner).Learn(model, width, inputs, outputs, labels, rate)
		alike(t, fmt.Sprint(inputs, outputs), model, want)
	})
}

func TestShortArgumentsNeverReachTheAssembly(t *testing.T) {
	enough, short := Rows{make([]float32, 64), 16}, Rows{make([]float32, 63), 16}
	for name, call := range map[string]func(){
		"product": func() { Product(enough, &Picked{Data: enough.Data, Count: 1, Step: 1}, short, 4, 16, false) },
		"picked":  func() { Product(enough, &Picked{Data: enough.Data, Count: 1, Step: 30}, enough, 4, 16, false) },
		"gather":  func() { Gather(enough, Entries{[]int64{0, 1}, []int32{0}, []float32{1}, 4}, short, 16, 1, 0) },
		"learn":   func() { new(Learner).Learn(enough.Data, 16, []int32{0}, []int32{4}, []float32{1}, 1) },
	} {
		func() {
			defer func() {
				if recover() == nil {
					t.Errorf("%s took a short slice", name)
				}
			}()
			call()
		}()
	}
}

func TestMismatch(t *testing.T) {
	inEveryForm(t, func(t *testing.T, r *rand.Rand) {
		width, rows := Lanes*(1+r.IntN(4)), make([]int32, r.IntN(9))
		m, weights, unknown := Rows{normals(r, 6*width), width}, normals(r, width), normals(r, width)
		for range width {
			m.Data[r.IntN(len(m.Data))] = float32(math.NaN())
		}
		got, want := normals(r, len(rows)), make([]float64, len(rows))
		for i := range rows {
			rows[i] = r.Int32N(6)
			for c, w := range widened(weights) {
				d := math.Min(1, math.Pow(float64(m.Data[2*width+c]-m.Data[int(rows[i])*width+c]), 2))
				if math.IsNaN(d) {
					d = float64(unknown[c])
				}
				want[i] += w * d
			}
		}
		Mismatch(got, m, 2, rows, weights, unknown)
		alike(t, "mismatch", got, want)
	})
}
