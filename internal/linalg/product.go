package linalg

import (
	"context"
	"unsafe"

	"github.com/tphakala/simd/f32"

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

// grain is the multiplications in a piece of a loop whose result does not depend on its pieces.
func grain(ctx context.Context) int {
	if work.HasTeam(ctx) {
		return leastWork / 4
	}
	return leastWork
}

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
	bands := max(2, grain(ctx)/(bandRows*max(1, b.Rows*b.Stride)))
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
	c := NewDense(a.Cols, b.Cols)
	a.TransposedTimes(ctx, c, b)
	return c
}

// TransposedTimes sets c, which must be neither of them, to mᵀ·b.
func (m *Dense) TransposedTimes(ctx context.Context, c, b *Dense) {
	mustFit(m.Rows == b.Rows && c.Rows == m.Cols && c.Cols == b.Cols)
	// A small result has too few rows to share out, so the sum is cut into parts too.
	cells, bands := max(1, m.Cols*b.Stride), work.Pieces(m.Cols, 2*bandRows)
	parts := []*Dense{c}
	for len(parts) < min(16/max(1, bands), m.Rows/slabDepth, 8*m.Rows*cells/leastWork, 1<<21/cells) {
		parts = append(parts, NewDense(c.Rows, c.Cols))
	}
	work.Each(ctx, len(parts)*bands, func(_, task int) {
		part, lo := task/bands, task%bands*2*bandRows
		multiply(parts[part], operand{m.Data, 1, m.Stride}, b, lo, min(m.Cols, lo+2*bandRows), part*m.Rows/len(parts), (part+1)*m.Rows/len(parts))
	})
	for _, part := range parts[1:] {
		kernel.Axpy(c.Data, 1, part.Data)
	}
}

// Dot is the sum of the products of a and b. Only short runs are summed in 32 bits.
func Dot(ctx context.Context, a, b []float32) (total float64) {
	const run = 512
	sums, _ := work.Gather(ctx, len(a), 256*run, func(_, lo, hi int) (sum float64) {
		for ; lo < hi; lo += run {
			end := min(hi, lo+run)
			sum += float64(kernel.Dot(a[lo:end], b[lo:end]))
		}
		return sum
	})
	for _, sum := range sums {
		total += sum
	}
	return total
}

// Dots sets into[i] to the dot product of row u of m and the row others[i] of b.
func (m *Dense) Dots(into []float32, u int, b *Dense, others []int32) {
	rows := unsafe.Slice((*uint32)(unsafe.Pointer(unsafe.SliceData(others))), len(others)) // no row number is negative
	f32.DotProductIndexed(into, b.Data, m.Data[u*m.Stride:][:m.Stride], rows, b.Stride)
}
