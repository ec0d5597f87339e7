package nn

import (
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
)

// Every loss returns its value times its weight, and in training adds its gradient to the values that it was given.

// Divergence is Σ p·log(p/q), where the rows of q are the softmax of the logits. A row of the target is
// probabilities times that row's weight, which may be 0. With one class in a row, it is the cross-entropy.
func (t *Tape) Divergence(logits *Value, target *linalg.Dense, weight float64) float64 {
	q := t.take(logits.Rows, logits.Cols)
	defer t.giveBack(&q)
	loss := t.columnSums(q, func(c chunk) {
		softmax(c, q, logits.Dense)
		for i := c.lo; i < c.hi; i++ {
			kernel.Scale(q.Row(i), f32.Sum(target.Row(i)))
		}
		const floor = 1e-30
		f32.AddScalar(c.scratch, c.of(target), floor)
		f32.LogInPlace(c.scratch)
		f32.MulAdd(c.sums, c.scratch, c.of(target))
		f32.AddScalar(c.scratch, c.of(q), floor)
		f32.LogInPlace(c.scratch)
		f32.Neg(c.scratch, c.scratch)
		f32.MulAdd(c.sums, c.scratch, c.of(target))
	})
	t.send(logits, func(g *linalg.Dense) {
		t.chunks(g, func(c chunk) {
			f32.Sub(c.of(g), c.of(q), c.of(target))
			kernel.Scale(c.of(g), float32(weight))
		})
	})
	return weight * float64(f32.Sum(loss))
}

// Agreement is the sum of the products of the entries of a and b.
func (t *Tape) Agreement(a, b *Value, weight float64) float64 {
	if t.Training {
		t.sendScaled(a, float32(weight), b.Dense)
		t.sendScaled(b, float32(weight), a.Dense)
	}
	return weight * linalg.Dot(t.ctx, a.Data, b.Data)
}

// Reconstruction is ‖X − h·vᵀ‖², given ‖X‖². It does not form h·vᵀ, so that a sparse X stays sparse.
func (t *Tape) Reconstruction(x Operator, squaredNorm float64, h, v *Value, weight float64) float64 {
	gramH, gramV := linalg.Inner(t.ctx, h.Dense, h.Dense), linalg.Inner(t.ctx, v.Dense, v.Dense)
	side := func(own *Value, otherGram, pulled *linalg.Dense) {
		t.send(own, func(g *linalg.Dense) {
			own.Times(t.ctx, g, otherGram)
			t.chunks(g, func(c chunk) {
				f32.Sub(c.of(g), c.of(g), c.of(pulled))
				kernel.Scale(c.of(g), float32(2*weight))
			})
		})
		t.giveBack(&pulled)
	}
	pulledH, pulledV := t.take(h.Rows, h.Cols), t.take(v.Rows, v.Cols)
	x.Times(t.ctx, pulledH, v.Dense)
	x.TransposedTimes(t.ctx, pulledV, h.Dense)
	loss := squaredNorm - 2*linalg.Dot(t.ctx, h.Data, pulledH.Data) + linalg.Dot(t.ctx, gramH.Data, gramV.Data)
	side(h, gramV, pulledH)
	side(v, gramH, pulledV)
	return weight * loss
}

// Modularity is that of soft communities c on the graph a. With no edge it is 0.
func (t *Tape) Modularity(c *Value, a *linalg.Sparse, degrees []float32, resolution, weight float64) float64 {
	inside := t.take(c.Rows, c.Cols)
	defer t.giveBack(&inside)
	a.Times(t.ctx, inside, c.Dense)
	volumes := t.columnSums(c.Dense, func(part chunk) {
		for i := part.lo; i < part.hi; i++ {
			sums := part.sums[(i-part.lo)*c.Stride:]
			for j, p := range c.Row(i) {
				sums[j] += degrees[i] * p
			}
		}
	})
	total := float64(f32.Sum(volumes))
	if total == 0 {
		return 0
	}
	q := (linalg.Dot(t.ctx, c.Data, inside.Data) - resolution*float64(kernel.Dot(volumes, volumes))/total) / total
	kernel.Scale(volumes, float32(resolution/total))
	t.send(c, func(g *linalg.Dense) {
		t.chunks(g, func(part chunk) {
			for i := part.lo; i < part.hi; i++ {
				row := inside.Row(i)
				for j := range row {
					row[j] -= degrees[i] * volumes[j]
				}
			}
			f32.Scale(part.of(g), part.of(inside), float32(2*weight/total))
		})
	})
	return weight * q
}

// Collapse is 0 if the soft communities c have equal sizes, and √k − 1 if one has everything.
func (t *Tape) Collapse(c *Value, weight float64) float64 {
	sizes, unit := t.sumsOf(c.Dense), math.Sqrt(float64(c.Cols))/float64(c.Rows)
	length := math.Sqrt(float64(kernel.Dot(sizes, sizes)))
	kernel.Scale(sizes, float32(weight*unit/length))
	rows := repeated(sizes, c.Dense)
	t.send(c, func(g *linalg.Dense) { t.chunks(g, func(part chunk) { copy(part.of(g), rows) }) })
	return weight * (unit*length - 1)
}
