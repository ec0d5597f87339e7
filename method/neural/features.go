package neural

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/encode"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// diet is how a network takes its features.
type diet struct {
	length    float64 // of a typical row
	adjacency bool    // given no features, it takes the rows of the adjacency matrix
}

// longRows is about the length of a row of word flags, on which the autoencoders' papers set their rates.
const longRows = 10

func (p *problem) feed(ctx context.Context, d diet) error {
	if len(p.in.Features) > 0 || p.in.Model != nil {
		if err := p.encode(ctx); err != nil {
			return err
		} else if p.in.Model == nil && !p.varies() {
			p.Features = nil
			p.remarks.Add(method.Remarks{Warnings: []string{"every node has the same features, so only the edges were used"}})
		}
	}
	if p.Features == nil && d.adjacency {
		p.points = nearest.Points{Sparse: p.a.WithUnitRows()}
	} else if p.Features == nil {
		p.points = nearest.Points{Dense: p.derivedFeatures(ctx)}
	}
	p.bare = make([]bool, p.n)
	for u := range p.bare {
		p.bare[u] = !slices.ContainsFunc(p.points.Stored(u), func(x float32) bool { return x != 0 })
	}
	p.standardise(d.length)
	return nil
}

func (p *problem) varies() bool {
	for u := range int32(p.n) {
		if p.points.Squared(0, u) > 0 {
			return true
		}
	}
	return false
}

// encode sets the tables of features side by side. A node that a table lacks has zeros there, which for a column made standard is its mean.
func (p *problem) encode(ctx context.Context) error {
	if p.in.Model != nil && (len(p.Features) != len(p.in.Features) || p.Features == nil) {
		return fmt.Errorf("the model was fitted with %s of features, not %d", words.Count(len(p.Features), "table"), len(p.in.Features))
	}
	parts, o := make([]*encode.Encoded, len(p.in.Features)), p.in.SimilarityOptions()
	for i, t := range p.in.Features {
		var notes []string
		var err error
		if p.in.Model != nil {
			parts[i], notes, err = p.Features[i].Again(ctx, t, p.in.IDs())
		} else {
			options := encode.Options{Scale: o.Scale, Weights: o.Weights, Dense: o.Scale == encode.Rows}
			if o.Scale == encode.Auto && encode.IsBag(t) {
				options.Scale = encode.TFIDF
			}
			// The first weights go by a column's place, which the order in its file must not decide.
			t = &feature.Table{Nodes: t.Nodes, Sparse: t.Sparse, Columns: slices.SortedStableFunc(slices.Values(t.Columns), func(a, b feature.Column) int {
				return ids.Compare([]byte(a.Name), []byte(b.Name))
			})}
			if parts[i], err = encode.Table(ctx, t, p.in.IDs(), options); err == nil {
				p.Features = append(p.Features, parts[i].Encoding)
			}
		}
		if err != nil {
			return err
		}
		p.remarks.Add(method.Remarks{Warnings: notes})
	}
	p.points = sideBySide(p.n, parts)
	return nil
}

func sideBySide(n int, parts []*encode.Encoded) nearest.Points {
	if len(parts) == 1 && len(parts[0].Nodes) == n {
		return parts[0].Points
	}
	all, next := linalg.NewSparse(0), make([]int, len(parts))
	for _, part := range parts {
		_, dimensions := part.Size()
		all.Cols += dimensions
	}
	for u := range int32(n) {
		first := 0
		for i, part := range parts {
			if point := next[i]; point < len(part.Nodes) && part.Nodes[point] == u {
				next[i]++
				for d, x := range part.Stored(point) {
					if part.Sparse != nil {
						d = int(part.Sparse.Index[int(part.Sparse.Offsets[point])+d])
					}
					all.Add(int32(first+d), x)
				}
			}
			_, dimensions := part.Size()
			first += dimensions
		}
		all.EndRow()
	}
	if slices.ContainsFunc(parts, func(part *encode.Encoded) bool { return part.Sparse != nil }) {
		return nearest.Points{Sparse: all}
	}
	return nearest.Points{Dense: all.Dense()}
}

func matrixOf(points nearest.Points) linalg.Matrix {
	if points.Dense != nil {
		return points.Dense
	}
	return points.Sparse
}

func operatorOf(points nearest.Points) nn.Operator { return nn.Fixed(matrixOf(points)) }

// standardise gives the rows a typical length, so that one rate and one decay suit all inputs, and makes their operator.
// Dense features lose their means too: what all nodes have in common would drown what tells them apart.
// Both figures are kept as weights, so that a saved model has them.
func (p *problem) standardise(length float64) {
	const gainName, meansName = "feature gain", "feature means"
	if p.in.Model == nil {
		typical := math.Sqrt(squaresOf(p.points) / float64(max(1, p.n)))
		p.Set(gainName, linalg.Unpack(1, 1, []float32{float32(length / cmp.Or(typical, 1))}))
	}
	for u, gain := 0, p.Row(gainName, 1, 0).Data[0]; u < p.n; u++ {
		kernel.Scale(p.points.Stored(u), gain)
	}
	x := p.points.Dense
	if x == nil || p.Features == nil {
		p.x = operatorOf(p.points)
		return
	} else if p.in.Model == nil {
		p.Set(meansName, linalg.Unpack(1, x.Cols, x.Means()))
	}
	means, isFlags := p.Row(meansName, x.Cols, 0).Row(0), false
	if p.x, isFlags = centredFlags(x, p.Features[0].Units(), means); !isFlags {
		p.x = nn.Fixed(x)
	}
	for u := range p.n {
		kernel.Axpy(x.Row(u), -1, means)
	}
}

func squaresOf(points nearest.Points) (total float64) {
	n, _ := points.Size()
	for u := range n {
		total += points.SquaredLength(u)
	}
	return total
}

// derivedFeatures are random numbers, smoothed along the edges until little is left but what a community has in common.
func (p *problem) derivedFeatures(ctx context.Context) *linalg.Dense {
	const rounds = 8
	x := linalg.Uniform(p.n, min(256, max(64, 4*p.k)), -1, 1, work.Stream(p.in.Seed, featureStream))
	for u := range p.n {
		if p.a.Offsets[u] == p.a.Offsets[u+1] {
			clear(x.Row(u))
		}
	}
	next := linalg.NewDense(x.Rows, x.Cols)
	for range rounds {
		p.smooth.Times(ctx, next, x)
		x, next = next, x
	}
	x.UnitRows()
	return x
}
