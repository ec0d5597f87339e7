package affiliation

import (
	"context"
	"math"

	"github.com/tphakala/simd/f32"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
)

// classes is how many classes the nodes are dealt into, so that a tenth of all pairs are within one.
const classes = 10

// totals are the sums over each column of F from which any sum over pairs follows.
type totals struct {
	all, squares []float64
	rounded      []float32     // all
	byClass      *linalg.Dense // nil if there are no classes
}

func totalsOf(ctx context.Context, f *linalg.Dense, class []uint8) totals {
	k, groups := f.Cols, 1
	if class != nil {
		groups = classes
	}
	// A part is the squares and then the sums of each group.
	parts, _ := work.Gather(ctx, f.Rows, pieceRows, func(_, lo, hi int) []float32 {
		part := make([]float32, (1+groups)*k)
		for u := lo; u < hi; u++ {
			row, sums := f.Row(u), part[k:][:k]
			if class != nil {
				sums = part[(1+int(class[u]))*k:][:k]
			}
			f32.MulAdd(part[:k], row, row)
			f32.Add(sums, sums, row)
		}
		return part
	})
	sums := addUp((1+groups)*k, parts)
	t := totals{all: make([]float64, k), squares: sums[:k], rounded: make([]float32, k)}
	byGroup := linalg.NewDense(groups, k)
	for at, sum := range sums[k:] {
		t.all[at%k] += sum
		t.rounded[at%k], byGroup.Row(at / k)[at%k] = float32(t.all[at%k]), float32(sum)
	}
	if class != nil {
		t.byClass = byGroup
	}
	return t
}

// addUp sums vectors in 64 bits.
func addUp(width int, parts [][]float32) []float64 {
	sums := make([]float64, width)
	for _, part := range parts {
		for c, x := range part {
			sums[c] += float64(x)
		}
	}
	return sums
}

// without sets rest to the totals less a part of them. It stays above zero.
func (t totals) without(rest, part []float32) {
	f32.Sub(rest, t.rounded, part)
	f32.Clamp(rest, rest, strengths.Trace, math.MaxFloat32)
}

// heldOut is Σ F_uc·F_vc over the pairs within a class, for each c.
func (t totals) heldOut() []float64 {
	sums := make([]float64, len(t.all))
	for c := 0; t.byClass != nil && c < len(sums); c++ {
		for class := range classes {
			total := float64(t.byClass.Row(class)[c])
			sums[c] += total * total / 2
		}
		sums[c] -= t.squares[c] / 2
	}
	return sums
}

// pairs is Σ F_uc·F_vc over the pairs that are not held out, for each c.
func (t totals) pairs() []float64 {
	sums := t.heldOut()
	for c, held := range sums {
		sums[c] = max(0, (t.all[c]*t.all[c]-t.squares[c])/2-held)
	}
	return sums
}
