package metric

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// logistic is L2 logistic regression for several labels, a column each, so that one pass over the
// rows serves all. For each it minimises Σ penalty·w²/2 + Σ log(1 + exp(−y·w·x)).
type logistic struct {
	rows, squares *linalg.Dense // x, and the square of each of its numbers
	penalties     []float32
	signs         *linalg.Dense // y: 1 or −1
}

// fit is Newton's method, with conjugate gradients for the step and halving until it gains.
func (l logistic) fit(ctx context.Context) *linalg.Dense {
	const tolerance, maxSteps, shortest = 1e-8, 100, 1e-4
	labels := l.signs.Cols
	w := linalg.NewDense(l.rows.Cols, labels)
	slopes, curvatures := linalg.NewDense(l.rows.Rows, labels), linalg.NewDense(l.rows.Rows, labels)
	losses, open := l.evaluate(ctx, w, slopes, curvatures), work.Filled(labels, float32(1))
	for steps := 0; steps < maxSteps && slices.Contains(open, 1) && ctx.Err() == nil; steps++ {
		gradient := l.penalised(linalg.Inner(ctx, l.rows, slopes), w)
		step := l.newtonStep(ctx, gradient, curvatures, open)
		gains, lengths := columnDots(gradient, step), slices.Clone(open)
		for c, gain := range gains {
			if !(-gain > tolerance*max(1, losses[c])) {
				open[c], lengths[c] = 0, 0
			}
		}
		for again := true; again && ctx.Err() == nil; {
			next := w.FirstCols(labels)
			addColumns(next, lengths, step)
			nextLosses := l.evaluate(ctx, next, slopes, curvatures)
			again = false
			for c, length := range lengths {
				if length > 0 && !(nextLosses[c] <= losses[c]+float64(length)*gains[c]/100) {
					if again, lengths[c] = true, length/2; length < shortest || -gains[c] < 100*tolerance*losses[c] { // the gain is lost in rounding
						open[c], lengths[c] = 0, 0
					}
				}
			}
			if !again {
				w, losses = next, nextLosses
			}
		}
	}
	return w
}

// evaluate returns each label's loss, and fills in the first and second derivatives by each row's w·x.
func (l logistic) evaluate(ctx context.Context, w, slopes, curvatures *linalg.Dense) []float64 {
	losses := columnDots(w, l.penalised(linalg.NewDense(w.Size()), w))
	for c := range losses {
		losses[c] /= 2
	}
	l.rows.Times(ctx, slopes, w)
	for i := range l.rows.Rows {
		slope, curvature := slopes.Row(i), curvatures.Row(i)
		for c, sign := range l.signs.Row(i) {
			margin := float64(sign * slope[c])
			odds := math.Exp(-min(40, math.Abs(margin)))
			wrong := odds / (1 + odds)
			if losses[c] += math.Log(1 + odds); margin < 0 {
				losses[c], wrong = losses[c]-margin, 1-wrong
			}
			slope[c], curvature[c] = -sign*float32(wrong), float32(wrong*(1-wrong))
		}
	}
	return losses
}

// newtonStep roughly solves Hessian·step = −gradient in the open columns, with the Hessian's diagonal as a preconditioner.
func (l logistic) newtonStep(ctx context.Context, gradient, curvatures *linalg.Dense, open []float32) *linalg.Dense {
	const enough = 0.01 // of the squared residual
	n, labels := gradient.Size()
	step, direction, scaled, along := linalg.NewDense(n, labels), linalg.NewDense(n, labels), linalg.NewDense(n, labels), linalg.NewDense(curvatures.Size())
	residual, diagonal := gradient.FirstCols(labels), linalg.Inner(ctx, l.squares, curvatures)
	going, factors, first, last := slices.Clone(open), make([]float32, labels), make([]float64, labels), work.Filled(labels, math.Inf(1))
	for round := 0; round < 2*n && ctx.Err() == nil; round++ {
		for j, penalty := range l.penalties {
			for c, r := range residual.Row(j) {
				scaled.Row(j)[c] = -r / (diagonal.Row(j)[c] + penalty + 1e-12)
			}
		}
		for c, size := range columnDots(residual, scaled) {
			if first[c] = max(first[c], -size); -size <= enough*first[c] {
				going[c] = 0
			}
			if factors[c] = 0; going[c] > 0 {
				factors[c], last[c] = float32(-size/last[c]), -size
			}
		}
		if !slices.Contains(going, 1) {
			break
		}
		addColumns(scaled, factors, direction)
		direction, scaled = scaled, direction
		l.rows.Times(ctx, along, direction)
		kernel.Multiply(along.Data, curvatures.Data)
		product := l.penalised(linalg.Inner(ctx, l.rows, along), direction)
		for c, bend := range columnDots(direction, product) {
			if factors[c] = 0; going[c] > 0 && bend > 0 {
				factors[c] = float32(last[c] / bend)
			}
		}
		addColumns(step, factors, direction)
		addColumns(residual, factors, product)
	}
	return step
}

// penalised adds the penalty's gradient at w to sum.
func (l logistic) penalised(sum, w *linalg.Dense) *linalg.Dense {
	for j, penalty := range l.penalties {
		kernel.Axpy(sum.Row(j), penalty, w.Row(j))
	}
	return sum
}

func columnDots(a, b *linalg.Dense) []float64 {
	dots := make([]float64, a.Cols)
	for j := range a.Rows {
		for c, x := range a.Row(j) {
			dots[c] += float64(x) * float64(b.Row(j)[c])
		}
	}
	return dots
}

// addColumns adds each column of x, times its factor, to that of sum.
func addColumns(sum *linalg.Dense, factors []float32, x *linalg.Dense) {
	for j := range sum.Rows {
		for c, factor := range factors {
			sum.Row(j)[c] += factor * x.Row(j)[c]
		}
	}
}
