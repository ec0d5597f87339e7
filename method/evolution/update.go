package evolution

import (
	"context"
	"math"
	"sync"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Eigenvalues under this share of the greatest are rounding, in 32 bits.
const leastEigenvalue = 1e-6

// block is some columns of P: a relation times the embedding of its other mode, or a neighbouring snapshot's embedding.
type block struct {
	links        *linalg.Sparse // the mode's rows of it; or else
	rows         []int32        // where they are in source
	source       *linalg.Dense
	first, width int
	weight       float64
	term         *float64 // gets |Cᵀ·block|² / weight
}

// pull is how strongly each mode is drawn to the snapshot before, and to the one after. Nil is not at all.
type pull struct{ before, after []float64 }

func (s *solver) blocks(f *frame, mode int, p pull) (blocks []block, width int) {
	lo, hi := f.bounds[mode], f.bounds[mode+1]
	add := func(b block) {
		b.first, width = width, width+b.width
		blocks = append(blocks, b)
	}
	for r, ends := range s.Relations {
		if other := ends[0] + ends[1] - mode; ends[0] != ends[1] && (ends[0] == mode || ends[1] == mode) {
			add(block{links: f.links[r].Slice(lo, hi), source: f.c, width: s.K[other], weight: 1, term: &f.byRelation[r]})
		}
	}
	if p.before != nil && f.before != nil && p.before[mode] > 0 {
		add(block{rows: f.rowsBefore[lo:hi], source: f.before.c, width: s.K[mode], weight: p.before[mode], term: &f.kept[mode]})
	}
	if p.after != nil && f.after != nil && p.after[mode] > 0 {
		add(block{rows: f.rowsAfter[lo:hi], source: f.after.c, width: s.K[mode], weight: p.after[mode], term: &f.after.kept[mode]})
	}
	return blocks, width
}

// scratch keeps the memory of P from one update to the next.
var scratch = sync.Pool{New: func() any { return new([]float32) }}

func borrow(rows, cols int) (m *linalg.Dense, giveBack func()) {
	data, stride := scratch.Get().(*[]float32), kernel.Padded(cols)
	if cap(*data) < rows*stride {
		*data = work.Large[float32](rows * stride)
	}
	return &linalg.Dense{Rows: rows, Cols: cols, Stride: stride, Data: (*data)[:rows*stride]}, func() { scratch.Put(data) }
}

// fill sets P, and returns PᵀP. Each piece is multiplied while it is still in the cache, and the pieces are summed in 64 bits.
func fill(ctx context.Context, p *linalg.Dense, blocks []block, sourceCols int) (*linalg.Dense, error) {
	const band = 1024
	alone := work.Alone(ctx)
	parts, err := work.Gather(ctx, p.Rows, band*max(1, p.Rows/band/64), func(_, from, to int) []float64 {
		product, part, sums := linalg.NewDense(min(band, to-from), sourceCols), linalg.NewDense(p.Cols, p.Cols), make([]float64, p.Cols*p.Stride)
		for lo := from; lo < to; lo += band {
			own := p.Slice(lo, min(to, lo+band))
			clear(own.Data)
			for _, b := range blocks {
				b.copyInto(alone, own, lo, product.Slice(0, own.Rows))
			}
			own.TransposedTimes(alone, part, own)
			for i, x := range part.Data {
				sums[i] += float64(x)
			}
		}
		return sums
	})
	gram := linalg.NewDense(p.Cols, p.Cols)
	for i := 0; i < len(gram.Data) && err == nil; i++ {
		var sum float64
		for _, sums := range parts {
			sum += sums[i]
		}
		gram.Data[i] = float32(sum)
	}
	return gram, err
}

// copyInto writes the block's rows from lo on into p. A node that the other snapshot lacks keeps its zeros.
func (b block) copyInto(ctx context.Context, p *linalg.Dense, lo int, product *linalg.Dense) {
	source, factor := b.source, float32(math.Sqrt(b.weight))
	if b.links != nil {
		b.links.Slice(lo, lo+p.Rows).Times(ctx, product, b.source)
		source = product
	}
	for i := range p.Rows {
		row := i
		if b.links == nil {
			if row = int(b.rows[lo+i]); row == int(graph.Unassigned) {
				continue
			}
		}
		into := p.Data[i*p.Stride+b.first:][:b.width]
		for j, x := range source.Data[row*source.Stride:][:b.width] {
			into[j] = factor * x
		}
	}
}

// update sets a mode's embedding to the best one while all else is held: the leading left singular vectors of P.
// It returns the least eigenvalue that it kept, and whether a second update would change nothing.
func (s *solver) update(ctx context.Context, f *frame, mode int, p pull) (least float64, exact bool, err error) {
	own := f.of(mode)
	if own.Rows == 0 {
		return 0, true, nil
	}
	blocks, width := s.blocks(f, mode, p)
	thin, giveBack := borrow(own.Rows, width)
	defer giveBack()
	gram, err := fill(ctx, thin, blocks, f.c.Cols)
	if err != nil {
		return 0, false, err
	}
	if within := s.linksWithin(f, mode); within != nil || f.features[mode][0] != nil {
		return s.updateWide(ctx, f, mode, thin, blocks, within)
	}
	values, vectors, err := linalg.Eigen(ctx, gram)
	if err != nil {
		return 0, false, err
	}
	// C = P·V·L^-½, so Cᵀ·P is L^½·Vᵀ, and the terms cost nothing.
	turn, shares := linalg.NewDense(width, own.Cols), make([]float64, width)
	for j := 0; j < min(s.K[mode], width) && values[j] > max(1e-30, leastEigenvalue*values[0]); j++ {
		least = values[j]
		for i := range width {
			v := float64(vectors.Row(i)[j])
			turn.Row(i)[j], shares[i] = float32(v/math.Sqrt(least)), shares[i]+least*v*v
		}
	}
	thin.Times(ctx, own, turn)
	recordTerms(blocks, shares)
	return least, true, ctx.Err()
}

// recordTerms takes |Cᵀ·column|² for each column of P, and returns their sum.
func recordTerms(blocks []block, shares []float64) (total float64) {
	for _, b := range blocks {
		*b.term = 0
		for _, share := range shares[b.first:][:b.width] {
			*b.term, total = *b.term+share/b.weight, total+share
		}
	}
	return total
}

func (s *solver) linksWithin(f *frame, mode int) (links []*linalg.Sparse) {
	for r, ends := range s.Relations {
		if ends == [2]int{mode, mode} && len(f.links[r].Index) > 0 {
			links = append(links, f.links[r])
		}
	}
	return links
}

// updateWide is for a P that has, beside its thin part, the features or (I + S)/2 for links S within the mode.
// The shift keeps strongly negative eigenvalues from counting. It improves the embedding from where it is.
func (s *solver) updateWide(ctx context.Context, f *frame, mode int, thin *linalg.Dense, blocks []block, within []*linalg.Sparse) (least float64, exact bool, err error) {
	const productsAnUpdate = 20
	own, x := f.of(mode), f.features[mode]
	var sum, half *linalg.Dense
	problem := linalg.Eigenproblem{N: own.Rows, Count: min(s.K[mode], own.Rows), Tolerance: 0.01, Start: own, Products: productsAnUpdate, Seed: s.Seed}
	problem.Apply = func(ctx context.Context, c, b *linalg.Dense, step linalg.Step) {
		if sum == nil {
			sum, half = linalg.NewDense(b.Rows, b.Cols), linalg.NewDense(b.Rows, b.Cols)
		}
		thin.Times(ctx, sum, linalg.Inner(ctx, thin, b))
		for _, links := range within {
			links.Apply(ctx, half, b, linalg.Step{Scale: 0.5, Shift: 0.5})
			links.Apply(ctx, sum, half, linalg.Step{Scale: 0.5, Shift: 0.5, Keep: 1})
		}
		if x[0] != nil {
			x[0].Apply(ctx, sum, linalg.Mul(ctx, x[1], b), linalg.Step{Scale: 1, Keep: 1})
		}
		step.Finish(c, b, sum)
	}
	pairs, err := problem.Solve(ctx)
	if err != nil {
		return 0, false, err
	}
	kept, total := 0, 0.0
	for ; kept < len(pairs.Values) && pairs.Values[kept] > max(1e-30, leastEigenvalue*pairs.Values[0]); kept++ {
		least, total = pairs.Values[kept], total+pairs.Values[kept]
	}
	clear(own.Data)
	for i := range own.Rows {
		copy(own.Row(i), pairs.Vectors.Row(i)[:kept])
	}
	along, shares := linalg.Inner(ctx, thin, own), make([]float64, thin.Cols)
	for i := range shares {
		shares[i] = float64(kernel.Dot(along.Row(i), along.Row(i)))
	}
	f.byMode[mode] = total - recordTerms(blocks, shares)
	return least, pairs.Settled, ctx.Err()
}
