package nn

import (
	"context"

	"github.com/tphakala/simd/f32"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
)

// Operator is a fixed matrix M, such as the features or a graph, as its two products.
type Operator struct {
	Rows, Cols             int
	Times, TransposedTimes func(ctx context.Context, c, b *linalg.Dense) // c = M·b and c = Mᵀ·b
}

// Fixed is the operator of a matrix, which may be sparse.
func Fixed(m linalg.Matrix) Operator {
	rows, cols := m.Size()
	if dense, ok := m.(*linalg.Dense); ok {
		return Operator{rows, cols, m.Times, dense.TransposedTimes}
	}
	sparse := m.(*linalg.Sparse)
	return Operator{rows, cols, sparse.InBands().Times, sparse.T().InBands().Times}
}

// Symmetric is Fixed for a matrix that is its own transpose.
func Symmetric(m *linalg.Sparse) Operator { return Operator{m.Cols, m.Cols, m.Times, m.Times} }

// T is the operator of Mᵀ.
func (m Operator) T() Operator { return Operator{m.Cols, m.Rows, m.TransposedTimes, m.Times} }

// Apply is M·x.
func (t *Tape) Apply(m Operator, x *Value) *Value {
	y := t.fresh(m.Rows, x.Cols, x)
	m.Times(t.ctx, y.Dense, x.Dense)
	t.back(y, func(g *linalg.Dense) { t.send(x, func(dx *linalg.Dense) { m.TransposedTimes(t.ctx, dx, g) }) })
	return y
}

// Mul is x·w.
func (t *Tape) Mul(x, w *Value) *Value {
	y := t.fresh(x.Rows, w.Cols, x, w)
	x.Times(t.ctx, y.Dense, w.Dense)
	t.back(y, func(g *linalg.Dense) {
		t.send(w, func(dw *linalg.Dense) { x.TransposedTimes(t.ctx, dw, g) })
		t.send(x, func(dx *linalg.Dense) { g.Times(t.ctx, dx, w.T()) })
	})
	return y
}

// Project is x times the weights of that name, which give it a new width.
func (t *Tape) Project(name string, x *Value, width int) *Value {
	return t.Mul(x, t.Matrix(name, x.Cols, width))
}

// Bias adds, in place, the row of weights of that name to each row of x.
func (t *Tape) Bias(name string, x *Value) *Value {
	x.mustBeUnread()
	bias := t.Row(name+" bias", x.Cols, 0)
	rows := repeated(bias.Data, x.Dense)
	t.chunks(x.Dense, func(c chunk) { f32.Add(c.of(x.Dense), c.of(x.Dense), rows) })
	t.back(x, func(g *linalg.Dense) { t.send(bias, func(db *linalg.Dense) { copy(db.Data, t.sumsOf(g)) }) })
	return x
}

// Add adds, in place, scale·x to y.
func (t *Tape) Add(y *Value, scale float32, x *Value) *Value {
	y.mustBeUnread()
	x.read = true
	t.chunks(y.Dense, func(c chunk) { kernel.Axpy(c.of(y.Dense), scale, c.of(x.Dense)) })
	t.back(y, func(g *linalg.Dense) { t.sendScaled(x, scale, g) })
	return y
}

// Scaled is scale·x.
func (t *Tape) Scaled(scale float32, x *Value) *Value {
	y := t.fresh(x.Rows, x.Cols, x)
	t.chunks(y.Dense, func(c chunk) { f32.Scale(c.of(y.Dense), c.of(x.Dense), scale) })
	t.back(y, func(g *linalg.Dense) { t.sendScaled(x, scale, g) })
	return y
}

func (t *Tape) sendScaled(x *Value, scale float32, g *linalg.Dense) {
	if x.gradient != nil {
		t.chunks(g, func(c chunk) { kernel.Axpy(c.of(x.gradient), scale, c.of(g)) })
		return
	}
	t.send(x, func(dx *linalg.Dense) { t.chunks(g, func(c chunk) { f32.Scale(c.of(dx), c.of(g), scale) }) })
}

// Skip adds, in place, x to y, each column times a weight of that name. They start at 1.
func (t *Tape) Skip(name string, y, x *Value) *Value {
	y.mustBeUnread()
	x.read = true
	skip := t.Row(name+" skip", x.Cols, 1)
	rows := repeated(skip.Data, x.Dense)
	t.chunks(y.Dense, func(c chunk) { f32.MulAdd(c.of(y.Dense), c.of(x.Dense), rows) })
	t.back(y, func(g *linalg.Dense) {
		t.send(skip, func(ds *linalg.Dense) { copy(ds.Data, t.sumsOfProducts(g, x.Dense)) })
		t.send(x, func(dx *linalg.Dense) { t.chunks(g, func(c chunk) { f32.Mul(c.of(dx), c.of(g), rows) }) })
	})
	return y
}
