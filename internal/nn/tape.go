// Package nn trains small neural networks on the numeric core.
//
// A network is ordinary code that calls the methods of a Tape. Each works out its result at once, and notes how to pass
// a gradient back through itself. Weights are made by name at their first use. No result depends on the number of threads.
package nn

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Value is a matrix in a computation. Its memory is the tape's, and is used again after Backward or Reset.
type Value struct {
	*linalg.Dense
	gradient *linalg.Dense // of the loss; nil is zero
	read     bool          // a step depends on it as it is, so it may not be changed in place
}

// Tape records one computation at a time.
type Tape struct {
	*Weights
	// Training turns on dropout, and the notes for Backward.
	Training bool
	// Random serves dropout and sampling.
	Random work.Random

	ctx     context.Context
	steps   []func()
	values  []*Value
	spare   [][]float32
	scratch *work.PerWorker[[]float32]
}

// NewTape returns a tape that is not training. Once ctx is cancelled its results are unfinished, so callers check that.
func NewTape(ctx context.Context, w *Weights) *Tape {
	return &Tape{Weights: w, Random: work.Stream(w.seed), ctx: ctx, scratch: work.NewPerWorker[[]float32](ctx, nil)}
}

// take returns a matrix with any contents, even in its padding.
func (t *Tape) take(rows, cols int) *linalg.Dense {
	size := rows * kernel.Padded(cols)
	// The latest is likeliest to be in the cache.
	for at, data := range slices.Backward(t.spare) {
		if size <= cap(data) && cap(data) <= 2*size {
			t.spare = slices.Delete(t.spare, at, at+1)
			return &linalg.Dense{Rows: rows, Cols: cols, Stride: kernel.Padded(cols), Data: data[:size]}
		}
	}
	return linalg.NewDense(rows, cols)
}

func (t *Tape) giveBack(m **linalg.Dense) {
	if *m != nil && cap((*m).Data) > 0 {
		t.spare = append(t.spare, (*m).Data)
	}
	*m = nil
}

func (t *Tape) free(v *Value) {
	t.giveBack(&v.Dense)
	t.giveBack(&v.gradient)
}

// fresh returns a value for a step to fill, padding and all.
func (t *Tape) fresh(rows, cols int, from ...*Value) *Value {
	for _, x := range from {
		x.read = true
	}
	v := &Value{Dense: t.take(rows, cols)}
	if t.values = append(t.values, v); t.Training {
		t.steps = append(t.steps, func() { t.free(v) })
	}
	return v
}

func (v *Value) mustBeUnread() {
	if v.read {
		panic("nn: a value that a step depends on was changed in place")
	}
}

// back notes what to do with the gradient at v, if any reaches it.
func (t *Tape) back(v *Value, do func(gradient *linalg.Dense)) {
	if t.Training {
		t.steps = append(t.steps, func() {
			if v.gradient != nil {
				do(v.gradient)
			}
		})
	}
}

// send adds to the gradient at v what fill writes.
func (t *Tape) send(v *Value, fill func(gradient *linalg.Dense)) {
	if !t.Training {
		return
	}
	v.read = true
	more := t.take(v.Rows, v.Cols)
	if fill(more); v.gradient == nil {
		v.gradient = more
		return
	}
	t.chunks(more, func(c chunk) { kernel.Axpy(c.of(v.gradient), 1, c.of(more)) })
	t.giveBack(&more)
}

// Backward passes the gradient of the losses so far to the weights, and resets the tape.
func (t *Tape) Backward() {
	for _, step := range slices.Backward(t.steps) {
		step()
	}
	t.Reset()
}

// Reset ends a computation, and frees all its values but some.
func (t *Tape) Reset(but ...*Value) {
	t.values, t.steps = slices.DeleteFunc(t.values, func(v *Value) bool {
		if slices.Contains(but, v) {
			return false
		}
		t.free(v)
		return true
	}), t.steps[:0]
}

// Constant is a copy of m that no gradient passes through.
func (t *Tape) Constant(m *linalg.Dense) *Value {
	v := t.fresh(m.Rows, m.Cols)
	copy(v.Data, m.Data)
	return v
}
