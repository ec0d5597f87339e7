package nearest

import (
	"context"
	"math"
	"math/bits"
	"slices"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// flags holds points that are a row of bits times a size, from a common corner. Wide tables of yes and
// no are like that under most scales, and counting shared bits is several times quicker than multiplying.
type flags struct {
	words  int // in a row
	bits   []uint64
	panels []uint64 // the same, as kernel.SharedBits wants them
	sizes  []float32
}

// asFlags is nil if the points are not such, or have too few dimensions to gain by it. It has whole panels.
func asFlags(ctx context.Context, m *linalg.Dense) *flags {
	const (
		fewestDimensions = 128
		tolerance        = 0x1p-22 // within the slack of a sweep
	)
	if m.Cols < fewestDimensions || m.Rows == 0 {
		return nil
	}
	corner := slices.Clone(m.Row(0))
	for i := range m.Rows {
		for d, x := range m.Row(i) {
			if x < corner[d] {
				corner[d] = x
			}
		}
	}
	places, words := work.Pieces(m.Rows, panelSize)*panelSize, work.Pieces(m.Cols, 64)
	f := &flags{words, make([]uint64, places*words), make([]uint64, places*words), make([]float32, places)}
	fit, err := work.Gather(ctx, m.Rows, 256, func(_, lo, hi int) bool {
		steps := make([]float32, m.Cols)
		for i := lo; i < hi; i++ {
			copy(steps, m.Row(i))
			kernel.Axpy(steps, -1, corner)
			size, row := kernel.Max(steps), f.of(i)
			for d, step := range steps {
				bit := uint64(math.Float32bits(size/2-step) >> 31) // with no branch, since the bits are as good as random
				row[d/64] |= bit << (d % 64)
				steps[d] -= float32(int32(bit)) * size
			}
			for w, word := range row {
				f.panels[(i/panelSize*words+w)*panelSize+i%panelSize] = word
			}
			if f.sizes[i] = size; kernel.MaxAbs(steps) > tolerance*size {
				return false
			}
		}
		return true
	})
	if err != nil || slices.Contains(fit, false) {
		return nil
	}
	return f
}

func (f *flags) of(i int) []uint64 { return f.bits[i*f.words:][:f.words] }

// half is half the squared distance of a point from the corner.
func (f *flags) half(i int) float32 {
	count := 0
	for _, word := range f.of(i) {
		count += bits.OnesCount64(word)
	}
	return f.sizes[i] * f.sizes[i] * float32(count) / 2
}

// products sets into to the dot product of point i with each of a panel.
func (f *flags) products(into *kernel.PerCol, i int32, panel int) {
	kernel.SharedBits(into, f.of(int(i)), f.panels[panel*panelSize*f.words:], f.sizes[i])
	kernel.Multiply(into[:], f.sizes[panel*panelSize:])
}
