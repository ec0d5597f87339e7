// Package nearest compares points in bulk: nearest neighbours, pairs within a radius, and k-means.
//
// All three multiply tiles of points, since |x−y|² = |x|² + |y|² − 2x·y. That loses digits
// when x is near y, so the searches use it only to pick the pairs that they then measure directly.
package nearest

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Points are the rows of one matrix, dense or sparse. A sparse row is sorted.
type Points struct {
	Dense  *linalg.Dense
	Sparse *linalg.Sparse
	// Means, if there are any, are those of the sparse rows, and count as taken from their every cell.
	Means []float32
}

// Size is the number of points and of dimensions.
func (p Points) Size() (n, dimensions int) {
	if p.Dense != nil {
		return p.Dense.Size()
	}
	return p.Sparse.Size()
}

// Pick is a copy of some points.
func (p Points) Pick(rows []int32) Points {
	if p.Dense != nil {
		return Points{Dense: p.Dense.Pick(rows)}
	}
	picked := Points{Sparse: linalg.NewSparse(p.Sparse.Cols)}
	for _, i := range rows {
		index, values := p.Sparse.Row(int(i))
		picked.Sparse.Index, picked.Sparse.Values = append(picked.Sparse.Index, index...), append(picked.Sparse.Values, values...)
		if picked.Sparse.EndRow(); p.Means != nil {
			picked.Means = append(picked.Means, p.Means[i])
		}
	}
	return picked
}

// Squared is the squared distance of two points.
func (p Points) Squared(i, j int32) float32 {
	if p.Dense != nil {
		stride := p.Dense.Stride
		distance := kernel.Distance(p.Dense.Data[int(i)*stride:][:stride], p.Dense.Data[int(j)*stride:][:stride])
		return distance * distance
	}
	first, xs := p.Sparse.Row(int(i))
	second, ys := p.Sparse.Row(int(j))
	sum, a, b := 0.0, 0, 0
	for a < len(first) || b < len(second) {
		x, y, inFirst, inSecond := 0.0, 0.0, b == len(second) || a < len(first) && first[a] <= second[b], a == len(first) || b < len(second) && second[b] <= first[a]
		if inFirst {
			x, a = float64(xs[a]), a+1
		}
		if inSecond {
			y, b = float64(ys[b]), b+1
		}
		sum += (x - y) * (x - y)
	}
	if p.Means != nil {
		apart := float64(p.Means[i]) - float64(p.Means[j])
		sum -= float64(p.Sparse.Cols) * apart * apart
	}
	return float32(max(0, sum))
}

// SquaredLength is the squared distance of a point from the origin.
func (p Points) SquaredLength(i int) (sum float64) {
	for _, x := range p.Stored(i) {
		sum += float64(x) * float64(x)
	}
	if p.Means != nil {
		sum -= float64(p.Sparse.Cols) * float64(p.Means[i]) * float64(p.Means[i])
	}
	return max(0, sum)
}

// Stored is the values of a point: all, or those that a sparse one has.
func (p Points) Stored(i int) []float32 {
	if p.Dense != nil {
		return p.Dense.Row(i)
	}
	_, values := p.Sparse.Row(i)
	return values
}

const panelSize = kernel.TileCols

// panels holds points by dimension, panelSize side by side, as the right side of a product wants them.
// Dense points are moved so that their mean is the origin, which keeps more digits.
type panels struct {
	Points
	n, dimensions int
	origin        []float32
	data          []float32 // nil for sparse points, whose panels are filled when needed
	halves        []float32 // half the squared length of each point; NaN in the last panel's spare places
	means         []float32 // Means, padded
}

func emptyPanels(points Points) *panels {
	p := &panels{Points: points}
	p.n, p.dimensions = points.Size()
	p.halves = work.Filled(p.count()*panelSize, float32(math.NaN()))
	return p
}

func pack(ctx context.Context, points Points) *panels {
	p := emptyPanels(points)
	places := len(p.halves)
	if points.Dense == nil {
		for i := range p.n {
			p.halves[i] = float32(points.SquaredLength(i) / 2)
		}
		if points.Means != nil {
			p.means = append(make([]float32, 0, places), points.Means...)[:places]
		}
		return p
	}
	p.origin, p.data = points.Dense.Means(), work.Large[float32](places*p.dimensions)
	work.Ranges(ctx, p.n, 16*panelSize, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			start, sum := p.start(i), 0.0
			for d, x := range points.Dense.Row(i) {
				x -= p.origin[d]
				p.data[start+d*panelSize], sum = x, sum+float64(x)*float64(x)
			}
			p.halves[i] = float32(sum / 2)
		}
	})
	return p
}

func (p *panels) count() int { return work.Pieces(p.n, panelSize) }

// start is where the first dimension of a point is in data.
func (p *panels) start(i int) int { return i/panelSize*panelSize*p.dimensions + i%panelSize }

func (p *panels) panel(number int) kernel.Rows {
	return kernel.Rows{Data: p.data[number*panelSize*p.dimensions:][:panelSize*p.dimensions], Stride: panelSize}
}

func perCol[T any](values []T, panel int) *[panelSize]T {
	return (*[panelSize]T)(values[panel*panelSize:])
}

func tileRows(t *kernel.Tile) kernel.Rows { return kernel.Rows{Data: t[:], Stride: kernel.TileCols} }
