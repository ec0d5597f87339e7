package nn

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
)

// Softmax turns each row of x into probabilities.
func (t *Tape) Softmax(x *Value) *Value {
	y := t.fresh(x.Rows, x.Cols, x)
	y.read = true
	t.chunks(x.Dense, func(c chunk) { softmax(c, y.Dense, x.Dense) })
	t.back(y, func(g *linalg.Dense) {
		t.send(x, func(dx *linalg.Dense) {
			t.chunks(g, func(c chunk) {
				f32.Mul(c.of(dx), c.of(g), c.of(y.Dense))
				for i := c.lo; i < c.hi; i++ {
					slopes, total := dx.Row(i), float32(0)
					for _, s := range slopes {
						total += s
					}
					for j, p := range y.Row(i) {
						slopes[j] -= total * p
					}
				}
			})
		})
	})
	return y
}

// softmax has plain loops over a row, since most are shorter than a vector.
func softmax(c chunk, y, x *linalg.Dense) {
	for i := c.lo; i < c.hi; i++ {
		row, shifted := x.Row(i), c.scratch[(i-c.lo)*x.Stride:]
		most := row[0]
		for _, v := range row[1:] {
			most = max(most, v)
		}
		for j, v := range row {
			shifted[j] = v - most
		}
	}
	f32.Clamp(c.scratch, c.scratch, leastExponent, 0)
	f32.ExpInPlace(c.scratch)
	clear(c.of(y))
	for i := c.lo; i < c.hi; i++ {
		powers, total := c.scratch[(i-c.lo)*x.Stride:][:x.Cols], float32(0)
		for _, p := range powers {
			total += p
		}
		row, inverse := y.Row(i), 1/total
		for j, p := range powers {
			row[j] = p * inverse
		}
	}
}

// UnitRows is x with each row scaled to length 1. A row of zeros stays so.
func (t *Tape) UnitRows(x *Value) *Value {
	y, inverses := t.fresh(x.Rows, x.Cols, x), make([]float32, x.Rows)
	y.read = true
	t.chunks(x.Dense, func(c chunk) {
		clear(c.of(y.Dense))
		for i := c.lo; i < c.hi; i++ {
			if squared := kernel.Dot(x.Row(i), x.Row(i)); squared > 1e-20 {
				inverses[i] = float32(1 / math.Sqrt(float64(squared)))
				f32.Scale(y.Row(i), x.Row(i), inverses[i])
			}
		}
	})
	t.back(y, func(g *linalg.Dense) {
		t.send(x, func(dx *linalg.Dense) {
			t.chunks(g, func(c chunk) {
				copy(c.of(dx), c.of(g))
				for i := c.lo; i < c.hi; i++ {
					kernel.Axpy(dx.Row(i), -kernel.Dot(g.Row(i), y.Row(i)), y.Row(i))
					kernel.Scale(dx.Row(i), inverses[i])
				}
			})
		})
	})
	return y
}

// BatchNorm gives each column of x the mean and the deviation that the weights of that name say.
// It always goes by the rows at hand, and keeps no running figures.
func (t *Tape) BatchNorm(name string, x *Value) *Value {
	const leastVariance = 1e-5
	scale, n := t.Row(name+" scale", x.Cols, 1), float32(max(1, x.Rows))
	means, centred := t.sumsOf(x.Dense), t.fresh(x.Rows, x.Cols, x)
	kernel.Scale(means, 1/n)
	means = repeated(means, x.Dense)
	inverses := t.columnSums(x.Dense, func(c chunk) {
		f32.Sub(c.of(centred.Dense), c.of(x.Dense), means)
		f32.MulAdd(c.sums, c.of(centred.Dense), c.of(centred.Dense))
	})
	factors := make([]float32, x.Stride)
	for j, squares := range inverses {
		inverses[j] = float32(1 / math.Sqrt(float64(squares/n)+leastVariance))
		factors[j] = inverses[j] * scale.Data[j]
	}
	y, rows := t.fresh(x.Rows, x.Cols), repeated(factors, x.Dense)
	t.chunks(x.Dense, func(c chunk) { f32.Mul(c.of(y.Dense), c.of(centred.Dense), rows) })
	t.back(y, func(g *linalg.Dense) {
		shifts, tilts := t.sumsOf(g), t.sumsOfProducts(g, centred.Dense)
		t.send(scale, func(ds *linalg.Dense) { f32.Mul(ds.Data, tilts, inverses) })
		for j, factor := range factors {
			shifts[j] *= -factor / n
			tilts[j] *= -factor * inverses[j] * inverses[j] / n
		}
		shifts, tilts = repeated(shifts, g), repeated(tilts, g)
		t.send(x, func(dx *linalg.Dense) {
			t.chunks(g, func(c chunk) {
				f32.FMA(c.of(dx), c.of(g), rows, shifts)
				f32.MulAdd(c.of(dx), c.of(centred.Dense), tilts)
			})
		})
	})
	return t.Bias(name, y)
}
