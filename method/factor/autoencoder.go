package factor

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/linalg"
)

// data is a matrix X with a column for each node: A, or the codes of the layer before.
type data interface {
	times(ctx context.Context, c, b *linalg.Dense)           // c = X·b
	transposedTimes(ctx context.Context, c, b *linalg.Dense) // c = Xᵀ·b
	rows() int
	entries() []float32
}

type adjacency struct{ *linalg.Sparse }

func (a adjacency) times(ctx context.Context, c, b *linalg.Dense)           { a.Times(ctx, c, b) }
func (a adjacency) transposedTimes(ctx context.Context, c, b *linalg.Dense) { a.Times(ctx, c, b) }
func (a adjacency) rows() int                                               { return a.Cols }
func (a adjacency) entries() []float32                                      { return a.Values }

// codes holds Xᵀ.
type codes struct{ *linalg.Dense }

func (v codes) times(ctx context.Context, c, b *linalg.Dense)           { v.TransposedTimes(ctx, c, b) }
func (v codes) transposedTimes(ctx context.Context, c, b *linalg.Dense) { v.Times(ctx, c, b) }
func (v codes) rows() int                                               { return v.Cols }
func (v codes) entries() []float32                                      { return v.Data }

// autoencoder lowers
//
//	‖X − Ψ·Vᵀ‖² + ‖V − Xᵀ·Ψ‖² + λ·tr(Vᵀ·L·V)
//
// where the basis Ψ is the product of the layers, V has each node's code, and L is the graph's Laplacian.
// With one layer and no λ that is NSED.
type autoencoder struct {
	x           data
	squaredNorm float64 // of X
	layers      []*linalg.Dense
	code        *linalg.Dense
	smoothing   *smoothing // nil if λ is 0

	// These follow from the layers and the code, and are kept up to date.
	basis, encoded, gramCode *linalg.Dense // Ψ, XᵀΨ and VᵀV

	// Scratch: three like the basis, one like the code, and two like each layer but the last.
	pull, push, echo, decoded *linalg.Dense
	above, below              []*linalg.Dense
}

func newAutoencoder(ctx context.Context, x data, layers []*linalg.Dense, code *linalg.Dense, s *smoothing) *autoencoder {
	e := &autoencoder{x: x, squaredNorm: linalg.Dot(ctx, x.entries(), x.entries()), layers: layers, code: code, smoothing: s,
		basis: layers[0], encoded: like(code), decoded: like(code), gramCode: linalg.Inner(ctx, code, code)}
	if len(layers) > 1 {
		e.basis = linalg.NewDense(x.rows(), code.Cols)
	}
	e.pull, e.push, e.echo = like(e.basis), like(e.basis), like(e.basis)
	for _, layer := range layers[:len(layers)-1] {
		e.above, e.below = append(e.above, like(layer)), append(e.below, like(layer))
	}
	e.encode(ctx)
	return e
}

// fitLayer is NSED of x.
func (p *problem) fitLayer(ctx context.Context, x data, width int, stage string, iterations int) (*autoencoder, error) {
	code, err := p.softStart(ctx, width)
	if err != nil {
		return nil, err
	}
	basis := p.basisFor(ctx, x, code)
	e := newAutoencoder(ctx, x, []*linalg.Dense{basis}, code, nil)
	// The two terms of the loss agree on the size of the code only if it is that of the encoded data.
	scaleColumns(code, columnLengths(e.encoded))
	e.gramCode = linalg.Inner(ctx, code, code)
	return e, p.descend(ctx, stage, iterations, func() float64 { return e.step(ctx) })
}

// tail is the product of the layers from the given one on, of which there is at least one.
func (e *autoencoder) tail(ctx context.Context, first int) *linalg.Dense {
	if first == len(e.layers)-1 {
		return e.layers[first]
	}
	return linalg.Mul(ctx, e.layers[first], e.tail(ctx, first+1))
}

// encode follows a change of a layer.
func (e *autoencoder) encode(ctx context.Context) {
	if len(e.layers) > 1 {
		e.layers[0].Times(ctx, e.basis, e.tail(ctx, 1))
	}
	e.x.transposedTimes(ctx, e.encoded, e.basis)
}

// step improves each layer in turn and then the code, and returns the loss.
func (e *autoencoder) step(ctx context.Context) float64 {
	e.x.times(ctx, e.pull, e.code)
	for i := range e.layers {
		e.improveLayer(ctx, i)
	}
	gramBasis := linalg.Inner(ctx, e.basis, e.basis)
	for c := range gramBasis.Rows {
		gramBasis.Row(c)[c]++ // for the V of the second term
	}
	e.code.Times(ctx, e.decoded, gramBasis)
	above := e.encoded
	if e.smoothing != nil {
		above = e.smoothing.join(ctx, e.code, above, e.decoded)
	}
	update(ctx, e.code, 2, above, e.decoded)
	e.gramCode = linalg.Inner(ctx, e.code, e.code)

	loss := e.squaredNorm - 4*linalg.Dot(ctx, e.encoded.Data, e.code.Data) + linalg.Dot(ctx, gramBasis.Data, e.gramCode.Data) + linalg.Dot(ctx, e.encoded.Data, e.encoded.Data)
	if e.smoothing != nil {
		loss += e.smoothing.loss(ctx, e.code)
	}
	return max(0, loss)
}

// improveLayer is U ← U · Pᵀ(2·X·V)Qᵀ / Pᵀ(Ψ·VᵀV + X·XᵀΨ)Qᵀ, where Ψ = P·U·Q.
func (e *autoencoder) improveLayer(ctx context.Context, i int) {
	e.basis.Times(ctx, e.push, e.gramCode)
	e.x.times(ctx, e.echo, e.encoded)
	add(ctx, e.push, 1, e.echo)
	above, below := e.pull, e.push
	for _, before := range e.layers[:i] {
		above, below = linalg.Inner(ctx, before, above), linalg.Inner(ctx, before, below)
	}
	if i < len(e.layers)-1 {
		after := e.tail(ctx, i+1).T()
		above.Times(ctx, e.above[i], after)
		below.Times(ctx, e.below[i], after)
		above, below = e.above[i], e.below[i]
	}
	update(ctx, e.layers[i], 2, above, below)
	e.encode(ctx)
}
