package nn

import (
	"math"
	"unsafe"

	"github.com/tphakala/simd/f32"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// positives sets into to 1 where x is above zero, and to 0 elsewhere.
func positives(into, x []float32) {
	const tiny = 0x1p-100
	f32.ClampScale(into, x, 0, tiny, 1/tiny)
}

// ReLU zeroes, in place, the negative entries of x.
func (t *Tape) ReLU(x *Value) *Value {
	x.mustBeUnread()
	x.read = true
	t.chunks(x.Dense, func(c chunk) { f32.ReLUInPlace(c.of(x.Dense)) })
	t.back(x, func(g *linalg.Dense) {
		t.chunks(g, func(c chunk) {
			positives(c.scratch, c.of(x.Dense))
			kernel.Multiply(c.of(g), c.scratch)
		})
	})
	return x
}

// HalfReLU is ReLU on the first half of the columns.
func (t *Tape) HalfReLU(x *Value) *Value {
	x.mustBeUnread()
	x.read = true
	row := make([]float32, x.Stride)
	for j := range x.Cols / 2 {
		row[j] = -1
	}
	chosen := repeated(row, x.Dense)
	t.chunks(x.Dense, func(c chunk) {
		f32.Clamp(c.scratch, c.of(x.Dense), -math.MaxFloat32, 0)
		f32.MulAdd(c.of(x.Dense), c.scratch, chosen)
	})
	t.back(x, func(g *linalg.Dense) {
		t.chunks(g, func(c chunk) {
			positives(c.scratch, c.of(x.Dense))
			f32.SubFromScalar(c.scratch, c.scratch, 1)
			kernel.Multiply(c.scratch, c.of(g))
			f32.MulAdd(c.of(g), c.scratch, chosen)
		})
	})
	return x
}

// SELU applies, in place, the scaled exponential unit of Klambauer, Unterthiner, Mayr and Hochreiter (2017).
func (t *Tape) SELU(x *Value) *Value {
	const scale, depth = 1.0507009873554805, 1.0507009873554805 * 1.6732632423543772
	x.mustBeUnread()
	x.read = true
	t.chunks(x.Dense, func(c chunk) {
		y := c.of(x.Dense)
		f32.Clamp(c.scratch, y, leastExponent, 0)
		f32.ExpInPlace(c.scratch)
		f32.AddScalar(c.scratch, c.scratch, -1)
		f32.ClampScale(y, y, 0, math.MaxFloat32, scale)
		kernel.Axpy(y, depth, c.scratch)
	})
	t.back(x, func(g *linalg.Dense) {
		t.chunks(g, func(c chunk) { // the slope is scale above zero, and y + depth below
			slopes, above := c.scratch, c.sums
			positives(above, c.of(x.Dense))
			f32.ClampScale(slopes, c.of(x.Dense), -depth, 0, 1)
			kernel.Axpy(slopes, scale-depth, above)
			kernel.Multiply(c.of(g), slopes)
		})
	})
	return x
}

// Below e to this power, products would be denormal, which is slow.
const leastExponent = -30

// drawMask sets each number to 0 with the given chance, and else to kept.
func drawMask(into []float32, chance float64, kept float32, random work.Random) {
	var words [256]uint64
	draws := unsafe.Slice((*int16)(unsafe.Pointer(&words)), 4*len(words))
	last := float32(math.Round(chance*(1<<16))) + math.MinInt16 - 1 // the greatest draw that gives 0
	for len(into) > 0 {
		part := into[:min(len(into), len(draws))]
		for i := range work.Pieces(len(part), 4) {
			words[i] = random.Uint64()
		}
		f32.Int16ToFloat32Scale(part, draws[:len(part)], 1)
		f32.ClampScale(part, part, last, last+1, kept)
		into = into[len(part):]
	}
}

// Dropout is, in training, x with each entry zeroed by the given chance and the rest raised to make up for that.
func (t *Tape) Dropout(x *Value, chance float64) *Value {
	if !t.Training || chance == 0 {
		return x
	}
	seed := t.Random.Uint64()
	return t.masked(x, func(c chunk) { drawMask(c.scratch, chance, float32(1/(1-chance)), work.Stream(seed, uint64(c.lo))) })
}

// DropRows is Dropout of whole rows. On the first weights, that hides whole features.
func (t *Tape) DropRows(x *Value, chance float64) *Value {
	if !t.Training || chance == 0 {
		return x
	}
	kept := make([]float32, x.Rows)
	drawMask(kept, chance, float32(1/(1-chance)), work.Stream(t.Random.Uint64()))
	return t.masked(x, func(c chunk) {
		for i := c.lo; i < c.hi; i++ {
			row := c.scratch[(i-c.lo)*x.Stride:][:x.Stride]
			clear(row)
			f32.AddScalar(row, row, kept[i])
		}
	})
}

// masked multiplies x by what mask writes to the scratch. That is made again on the way back, as keeping it would cost more.
func (t *Tape) masked(x *Value, mask func(c chunk)) *Value {
	apply := func(to, from *linalg.Dense) {
		t.chunks(to, func(c chunk) {
			mask(c)
			f32.Mul(c.of(to), c.of(from), c.scratch)
		})
	}
	y := t.fresh(x.Rows, x.Cols, x)
	apply(y.Dense, x.Dense)
	t.back(y, func(g *linalg.Dense) { t.send(x, func(dx *linalg.Dense) { apply(dx, g) }) })
	return y
}
