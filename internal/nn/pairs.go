package nn

import (
	"math"
	"slices"

	"github.com/tphakala/simd/f32"
	"gonum.org/v1/gonum/floats"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// PairLoss writes the loss of each score to losses, and replaces the score by the loss's slope.
type PairLoss func(losses, scores []float32)

// Links is a graph as Contrast needs it.
type Links struct {
	matrix      *linalg.Sparse
	totalWeight float64
}

// NewLinks takes a symmetric matrix with nothing on its diagonal.
func NewLinks(m *linalg.Sparse) Links { return Links{m, floats.Sum(m.RowSums())} }

// Density is the share of all pairs that are linked.
func (l Links) Density() float64 {
	return float64(len(l.matrix.Index)) / max(1, pairsAmong(l.matrix.Cols))
}

func pairsAmong(n int) float64 { return float64(n) * float64(n-1) }

const (
	// A node with more links than this has so many drawn in an epoch.
	mostLinks = 16
	// All pairs are scored within random blocks of up to this many nodes.
	blockNodes = 128
)

// Contrast is the weighted mean of one loss over the links, plus the mean of another over the other pairs. The score of
// a pair (i, j) is a_i·b_j. Both means are estimated without bias, in time that is linear in the nodes.
func (t *Tape) Contrast(a, b *Value, links Links, linked, unlinked PairLoss, weight float64) float64 {
	perOther := 0.0
	if others := pairsAmong(a.Rows) - float64(len(links.matrix.Index)); others > 0 {
		perOther = weight / others
	}
	// The other pairs are all pairs less the links.
	slopes, loss := t.overLinks(a.Dense, b.Dense, links.matrix, linked, unlinked, weight/max(1e-30, links.totalWeight), -perOther)
	da, db := t.take(a.Rows, a.Cols), t.take(b.Rows, b.Cols)
	loss += t.overAllPairs(a.Dense, b.Dense, da, db, unlinked, perOther)
	if t.Training && t.ctx.Err() == nil {
		slopes.Apply(t.ctx, da, b.Dense, linalg.Step{Scale: 1, Keep: 1})
		slopes.T().Apply(t.ctx, db, a.Dense, linalg.Step{Scale: 1, Keep: 1})
		t.sendScaled(a, 1, da)
		t.sendScaled(b, 1, db)
	}
	t.giveBack(&da)
	t.giveBack(&db)
	return loss
}

// overLinks returns the slope at each link that it drew.
func (t *Tape) overLinks(a, b *linalg.Dense, m *linalg.Sparse, linked, unlinked PairLoss, perWeight, perLink float64) (*linalg.Sparse, float64) {
	drawn, seed := &linalg.Sparse{Offsets: make([]int64, a.Rows+1), Cols: b.Rows}, t.Random.Uint64()
	for i := range a.Rows {
		drawn.Offsets[i+1] = drawn.Offsets[i] + min(mostLinks, m.Offsets[i+1]-m.Offsets[i])
	}
	drawn.Index, drawn.Values = make([]int32, drawn.Offsets[a.Rows]), make([]float32, drawn.Offsets[a.Rows])
	sums, _ := work.Gather(t.ctx, a.Rows, 128, func(_, lo, hi int) float64 {
		scores, random := drawn.Values[drawn.Offsets[lo]:drawn.Offsets[hi]], work.Stream(seed, uint64(lo))
		byWeight, byCount := make([]float32, 0, len(scores)), make([]float32, 0, len(scores))
		for i := lo; i < hi; i++ {
			all, weights := m.Row(i)
			index, own := drawn.Row(i)
			// Evenly spaced from a random start, so that each link is as likely as any other.
			gap, start := float64(len(all))/float64(len(index)), random.Below(max(1, len(all)))
			for d := range index {
				at := (start + d*len(all)/len(index)) % len(all)
				index[d], byWeight, byCount = all[at], append(byWeight, float32(perWeight*gap)*weights[at]), append(byCount, float32(perLink*gap))
			}
			a.Dots(own, i, b, index)
		}
		losses, again := make([]float32, len(scores)), slices.Clone(scores)
		linked(losses, scores)
		sum := float64(kernel.Dot(losses, byWeight))
		unlinked(losses, again)
		kernel.Multiply(scores, byWeight)
		f32.MulAdd(scores, again, byCount)
		return sum + float64(kernel.Dot(losses, byCount))
	})
	return drawn, floats.Sum(sums)
}

// overAllPairs estimates the loss of all pairs of different nodes, and sets da and db to its gradients.
func (t *Tape) overAllPairs(a, b, da, db *linalg.Dense, loss PairLoss, perPair float64) float64 {
	order, blocks := work.Sequence(a.Rows), work.Pieces(a.Rows, blockNodes)
	t.Random.Shuffle(order)
	block := func(i int) []int32 { return order[i*len(order)/blocks : (i+1)*len(order)/blocks] }
	scored := 0.0
	for i := range blocks {
		scored += pairsAmong(len(block(i)))
	}
	perPair *= pairsAmong(a.Rows) / max(1, scored)
	alone := work.Alone(t.ctx)
	sums, _ := work.Gather(t.ctx, blocks, 1, func(_, i, _ int) (sum float64) {
		nodes := block(i)
		left, right, losses := a.Pick(nodes), b.Pick(nodes), make([]float32, len(nodes))
		slopes := linalg.Mul(alone, left, right.T())
		for r := range nodes {
			loss(losses, slopes.Row(r))
			losses[r], slopes.Row(r)[r] = 0, 0
			sum += float64(f32.Sum(losses))
		}
		toLeft, toRight := linalg.Mul(alone, slopes, right), linalg.Inner(alone, slopes, left)
		for r, u := range nodes {
			f32.Scale(da.Slice(int(u), int(u)+1).Data, toLeft.Slice(r, r+1).Data, float32(perPair))
			f32.Scale(db.Slice(int(u), int(u)+1).Data, toRight.Slice(r, r+1).Data, float32(perPair))
		}
		return sum
	})
	return perPair * floats.Sum(sums)
}

// Proportional is the loss slope × score.
func Proportional(slope float32) PairLoss {
	return func(losses, scores []float32) {
		f32.Scale(losses, scores, slope)
		f32.Affine(scores, scores, 0, slope)
	}
}

// Softplus is the loss log(1 + exp(sign × score)), for a sign of 1 or −1. Past 30 its value stops, but not its slope.
func Softplus(sign float32) PairLoss {
	return func(losses, scores []float32) {
		kernel.Scale(scores, sign)
		f32.Clamp(scores, scores, leastExponent, -leastExponent)
		f32.ExpInPlace(scores)
		f32.AddScalar(losses, scores, 1)
		f32.Div(scores, scores, losses)
		kernel.Scale(scores, sign)
		f32.LogInPlace(losses)
	}
}

// Above is the loss sigmoid((score − bar)/softness), a smooth count of the scores that pass the bar.
func Above(bar, softness float32) PairLoss {
	return func(losses, scores []float32) {
		f32.Affine(losses, scores, 1/softness, -bar/softness)
		f32.Clamp(losses, losses, leastExponent, -leastExponent)
		f32.SigmoidInPlace(losses)
		f32.Affine(scores, losses, -1/softness, 1/softness)
		kernel.Multiply(scores, losses)
	}
}

// Unexplained is the loss −log(1 − exp(−floor − score)), for scores that are not negative.
func Unexplained(floor float32) PairLoss {
	return func(losses, scores []float32) {
		for i, x := range scores {
			p := -math.Expm1(-float64(x + floor))
			losses[i], scores[i] = float32(p), float32(1-1/p)
		}
		f32.LogInPlace(losses)
		f32.Neg(losses, losses)
	}
}
