package linalg

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	// A slab of this many rows and kernel.TileCols columns stays in the first cache while tiles pass over it.
	slabDepth = 128
	bandRows  = 16 * kernel.TileRows
	// A thread is worth waking for about this many multiplications.
	leastWork = 4 << 20
)

// operand is a matrix in any layout: item (i, p) is data[i*rowStep+p*step].
type operand struct {
	data          []float32
	rowStep, step int
}

// multiply sets the rows lo to hi of c to those of a·b, summing over the rows first to last of b.
func multiply(c *Dense, a operand, b *Dense, lo, hi, first, last int) {
	if first == last {
		clear(c.Slice(lo, hi).Data)
	}
	var slab []float32
	picked := kernel.Picked{Data: a.data, Step: a.step}
	for p := first; p < last; p += slabDepth {
		depth := min(slabDepth, last-p)
		for col := 0; col < b.Stride; col += kernel.TileCols {
			width, right := min(kernel.TileCols, b.Stride-col), b.from(p, col)
			if b.Stride > 2*kernel.TileCols && hi-lo >= bandRows/2 { // long rows would compete for the same places in the cache
				if slab == nil {
					slab = make([]float32, slabDepth*kernel.TileCols)
				}
				for q := range depth {
					copy(slab[q*width:], right.Data[q*right.Stride:][:width])
				}
				right = kernel.Rows{Data: slab, Stride: width}
			}
			for i := lo; i < hi; i += kernel.TileRows {
				picked.Count = min(kernel.TileRows, hi-i)
				for r := range picked.Starts {
					picked.Starts[r] = min(i+r, hi-1)*a.rowStep + p*a.step
				}
				kernel.Product(c.from(i, col), &picked, right, depth, width, p > first)
			}
		}
	}
}

func mustFit(fits bool) {
	if !fits {
		panic("linalg: the sizes of a product do not match")
	}
}

// Times sets c, which must be neither of them, to m·b.
func (m *Dense) Times(ctx context.Context, c, b *Dense) {
	mustFit(m.Cols == b.Rows && c.Rows == m.Rows && c.Cols == b.Cols)
	bands := max(2, leastWork/(bandRows*max(1, b.Rows*b.Stride)))
	work.Ranges(ctx, m.Rows, bands*bandRows, func(_, lo, hi int) {
		for ; lo < hi; lo += 2 * bandRows {
			multiply(c, operand{m.Data, m.Stride, 1}, b, lo, min(hi, lo+2*bandRows), 0, b.Rows)
		}
	})
}

// Mul returns a·b.
func Mul(ctx context.Context, a Matrix, b *Dense) *Dense {
	rows, _ := a.Size()
	c := NewDense(rows, b.Cols)
	a.Times(ctx, c, b)
	return c
}

// Inner returns aᵀ·b: the dot product of each column of a with each of b.
func Inner(ctx context.Context, a, b *Dense) *Dense {
	mustFit(a.Rows == b.Rows)
	// A small result has too few rows to share out, so the sum is cut into parts too.
	cells := max(1, a.Cols*b.Stride)
	parts := make([]*Dense, max(1, min(16, a.Rows*cells/leastWork, 1<<21/cells)))
	for i := range parts {
		parts[i] = NewDense(a.Cols, b.Cols)
	}
	bands := work.Pieces(a.Cols, 2*bandRows)
	work.Each(ctx, len(parts)*bands, func(_, task int) {
		part, lo := task/bands, task%bands*2*bandRows
		multiply(parts[part], operand{a.Data, 1, a.Stride}, b, lo, min(a.Cols, lo+2*bandRows), part*a.Rows/len(parts), (part+1)*a.Rows/len(parts))
	})
	for _, part := range parts[1:] {
		kernel.Axpy(parts[0].Data, 1, part.Data)
	}
	return parts[0]
}
