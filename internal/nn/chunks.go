package nn

import (
	"slices"

	"github.com/tphakala/simd/f32"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// A few chunks of this many entries stay in the first cache, so that several vector operations on them cost little more than one.
const (
	chunkEntries  = 1024
	chunksInPiece = 16
)

// chunk is some whole rows of matrices that have one shape.
type chunk struct {
	lo, hi  int
	scratch []float32 // as long as the rows
	sums    []float32 // for columnSums
}

func (c chunk) of(m *linalg.Dense) []float32 { return m.Data[c.lo*m.Stride : c.hi*m.Stride] }

func chunkRows(m *linalg.Dense) int { return max(1, chunkEntries/max(1, m.Stride)) }

// chunks calls do for all the rows of m, on several threads.
func (t *Tape) chunks(m *linalg.Dense, do func(c chunk)) {
	work.Ranges(t.ctx, m.Rows, chunksInPiece*chunkRows(m), func(worker, lo, hi int) { t.piece(worker, m, lo, hi, do) })
}

func (t *Tape) piece(worker int, m *linalg.Dense, lo, hi int, do func(c chunk)) (sums []float32) {
	rows, own := chunkRows(m), t.scratch.Get(worker)
	size := rows * m.Stride
	if len(*own) < 2*size {
		*own = make([]float32, 2*size)
	}
	sums = (*own)[size : 2*size]
	for clear(sums); lo < hi; lo += rows {
		count := min(rows, hi-lo)
		do(chunk{lo, lo + count, (*own)[:count*m.Stride], sums[:count*m.Stride]})
	}
	return sums
}

// columnSums is chunks for a do that adds to c.sums, entry by entry. It returns the total of each column, with padding.
func (t *Tape) columnSums(m *linalg.Dense, do func(c chunk)) []float32 {
	parts, _ := work.Gather(t.ctx, m.Rows, chunksInPiece*chunkRows(m), func(worker, lo, hi int) []float32 {
		part := make([]float32, m.Stride)
		for sums := t.piece(worker, m, lo, hi, do); len(sums) > 0; sums = sums[m.Stride:] {
			f32.Add(part, part, sums)
		}
		return part
	})
	exact, totals := make([]float64, m.Stride), make([]float32, m.Stride)
	for _, part := range parts {
		for j, x := range part {
			exact[j] += float64(x)
		}
	}
	for j, x := range exact {
		totals[j] = float32(x)
	}
	return totals
}

func (t *Tape) sumsOf(m *linalg.Dense) []float32 {
	return t.columnSums(m, func(c chunk) { f32.Add(c.sums, c.sums, c.of(m)) })
}

func (t *Tape) sumsOfProducts(a, b *linalg.Dense) []float32 {
	return t.columnSums(a, func(c chunk) { f32.MulAdd(c.sums, c.of(a), c.of(b)) })
}

// repeated is a padded row, once for each row of a chunk of m. The vector operations stop at the shortest of their arguments.
func repeated(row []float32, m *linalg.Dense) []float32 { return slices.Repeat(row, chunkRows(m)) }
