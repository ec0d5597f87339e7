package linalg

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Bands is a sparse matrix as a sum of parts, each with its entries in a band of columns. The rows
// that a product reads for one band stay in the second cache, which pays if rows are long and the matrix is used often.
type Bands []*Sparse

// InBands copies m, unless its rows are too short to gain by that.
func (m *Sparse) InBands() Bands {
	const bandCols, leastInBand = 1024, 8
	rows, cols := m.Size()
	count := work.Pieces(cols, bandCols)
	if count < 2 || m.Offsets[rows]-m.Offsets[0] <= int64(leastInBand*count*rows) {
		return Bands{m}
	}
	bands := make(Bands, count)
	for b := range bands {
		bands[b] = NewSparse(cols)
	}
	for i := range rows {
		index, values := m.Row(i)
		for at, j := range index {
			bands[j/bandCols].Add(j, values[at])
		}
		for _, band := range bands {
			band.EndRow()
		}
	}
	return bands
}

// Times sets c, which must not be b, to the matrix times b.
func (m Bands) Times(ctx context.Context, c, b *Dense) {
	for i, band := range m {
		band.Apply(ctx, c, b, Step{Scale: 1, Keep: float32(min(i, 1))})
	}
}
