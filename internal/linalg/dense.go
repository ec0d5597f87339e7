// Package linalg is float32 matrices, their products, and the solvers built on those.
//
// No result depends on the number of threads. Once its context is cancelled a product
// leaves its result unfinished and says nothing, so callers check the context in each round.
package linalg

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Matrix is a Dense or a Sparse.
type Matrix interface {
	Size() (rows, cols int)
	// Times sets c to the matrix times b.
	Times(ctx context.Context, c, b *Dense)
	// Transposed is a copy, turned over.
	Transposed() Matrix
}

// Dense is a matrix by rows. Each row is padded to Stride with zeros, which must stay zero.
type Dense struct {
	Rows, Cols, Stride int
	Data               []float32
}

// NewDense returns a matrix of zeros.
func NewDense(rows, cols int) *Dense {
	stride := kernel.Padded(cols)
	return &Dense{rows, cols, stride, work.Large[float32](rows * stride)}
}

// Bytes is the memory that a Dense takes.
func Bytes(rows, cols int) float64 {
	return 4 * float64(rows) * (math.Ceil(float64(cols)/kernel.Lanes) * kernel.Lanes)
}

// Uniform returns a matrix of random numbers from low to high.
func Uniform(rows, cols int, low, high float32, random work.Random) *Dense {
	m := NewDense(rows, cols)
	for i := range rows {
		row := m.Row(i)
		for j := range row {
			row[j] = low + (high-low)*float32(random.Float())
		}
	}
	return m
}

// Size is the numbers of rows and columns.
func (m *Dense) Size() (rows, cols int) { return m.Rows, m.Cols }

// Row is row i, without its padding.
func (m *Dense) Row(i int) []float32 { return m.Data[i*m.Stride:][:m.Cols:m.Stride] }

// Slice is the rows from lo up to hi, in the same memory.
func (m *Dense) Slice(lo, hi int) *Dense {
	return &Dense{hi - lo, m.Cols, m.Stride, m.Data[lo*m.Stride : hi*m.Stride]}
}

// FirstCols is a copy of the first columns, or of all.
func (m *Dense) FirstCols(cols int) *Dense {
	first := NewDense(m.Rows, cols)
	for i := range m.Rows {
		copy(first.Row(i), m.Row(i))
	}
	return first
}

// Pick is a copy of some rows.
func (m *Dense) Pick(rows []int32) *Dense {
	picked := NewDense(len(rows), m.Cols)
	for at, i := range rows {
		copy(picked.Row(at), m.Row(int(i)))
	}
	return picked
}

// Packed is the rows end to end, without padding. It may be the same memory.
func (m *Dense) Packed() []float32 {
	if m.Cols == m.Stride {
		return m.Data
	}
	packed := work.Large[float32](m.Rows * m.Cols)[:0]
	for i := range m.Rows {
		packed = append(packed, m.Row(i)...)
	}
	return packed
}

// Unpack is the opposite of Packed, and copies.
func Unpack(rows, cols int, values []float32) *Dense {
	m := NewDense(rows, cols)
	for i := range rows {
		copy(m.Row(i), values[i*cols:])
	}
	return m
}

// T is a copy, turned over.
func (m *Dense) T() *Dense {
	t := NewDense(m.Cols, m.Rows)
	for lo := 0; lo < m.Rows; lo += kernel.Lanes { // a cache line of t at a time
		for j := range m.Cols {
			for i := lo; i < min(m.Rows, lo+kernel.Lanes); i++ {
				t.Data[j*t.Stride+i] = m.Data[i*m.Stride+j]
			}
		}
	}
	return t
}

// Transposed is T.
func (m *Dense) Transposed() Matrix { return m.T() }

// UnitRows scales each row that is not zero to length 1.
func (m *Dense) UnitRows() {
	for i := range m.Rows {
		row, squared := m.Row(i), 0.0 // in 64 bits, since the square of a tiny entry would vanish
		for _, x := range row {
			squared += float64(x) * float64(x)
		}
		if squared > 1e-70 {
			kernel.Scale(row, float32(1/math.Sqrt(squared)))
		}
	}
}

// Means is the mean of each column.
func (m *Dense) Means() []float32 {
	sums, means := make([]float64, m.Cols), make([]float32, m.Cols)
	for i := range m.Rows {
		for j, x := range m.Row(i) {
			sums[j] += float64(x)
		}
	}
	for j, sum := range sums {
		means[j] = float32(sum / float64(max(1, m.Rows)))
	}
	return means
}

func (m *Dense) from(row, col int) kernel.Rows {
	return kernel.Rows{Data: m.Data[row*m.Stride+col:], Stride: m.Stride}
}
