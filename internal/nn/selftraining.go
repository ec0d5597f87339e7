package nn

import (
	"math"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
)

// Nearness is −log(1 + ‖z − μ‖²) for each row z and each centre μ. Its softmax
// is the soft assignment of Xie, Girshick and Farhadi (2016).
func (t *Tape) Nearness(z, centres *Value) *Value {
	y := t.fresh(z.Rows, centres.Rows, z, centres)
	y.read = true
	t.chunks(y.Dense, func(c chunk) {
		clear(c.of(y.Dense))
		for i := c.lo; i < c.hi; i++ {
			for j := range centres.Rows {
				d := float64(kernel.Distance(z.Row(i), centres.Row(j)))
				y.Row(i)[j] = float32(-math.Log1p(d * d))
			}
		}
	})
	t.back(y, func(g *linalg.Dense) {
		t.chunks(g, func(c chunk) { // g becomes the factor of μ − z
			for i := c.lo; i < c.hi; i++ {
				for j, x := range y.Row(i) {
					g.Row(i)[j] *= 2 * float32(math.Exp(float64(x)))
				}
			}
		})
		t.send(centres, func(d *linalg.Dense) {
			g.TransposedTimes(t.ctx, d, z.Dense)
			for j, total := range t.sumsOf(g)[:g.Cols] {
				kernel.Axpy(d.Row(j), -total, centres.Row(j))
			}
		})
		t.send(z, func(d *linalg.Dense) {
			g.Times(t.ctx, d, centres.Dense)
			for i := range z.Rows {
				total := float32(0)
				for _, x := range g.Row(i) {
					total += x
				}
				kernel.Axpy(d.Row(i), -total, z.Row(i))
			}
		})
	})
	return y
}

// Sharpened is the target of self-training: the squares of the softmax of the logits, each
// over its column's total so that large clusters do not take all, with rows that add up to 1.
func (t *Tape) Sharpened(logits *Value) *linalg.Dense {
	p := linalg.NewDense(logits.Rows, logits.Cols)
	t.chunks(p, func(c chunk) { softmax(c, p, logits.Dense) })
	sizes := t.sumsOf(p)
	t.chunks(p, func(c chunk) {
		for i := c.lo; i < c.hi; i++ {
			row, total := p.Row(i), float32(0)
			for j, q := range row {
				row[j] = q / sizes[j] * q
				total += row[j]
			}
			kernel.Scale(row, 1/total)
		}
	})
	return p
}
