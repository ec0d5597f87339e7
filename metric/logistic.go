package metric

import (
	"context"
	"math"
	"slices"
)

// logistic is L2 logistic regression: it minimises |w|²/2 + Σ log(1 + exp(−y·(w·x + b))).
// Each row ends in a 1, so that the last weight is the intercept b, which is not penalised.
type logistic struct {
	rows  [][]float64
	signs []float64 // y: 1 or −1
}

// fit is Newton's method, with conjugate gradients for the step and halving until it gains.
func (l logistic) fit(ctx context.Context) []float64 {
	const tolerance, maxSteps = 1e-4, 100
	w := make([]float64, len(l.rows[0]))
	if !slices.Contains(l.signs, -l.signs[0]) { // with one class, the intercept grows for ever
		w[len(w)-1] = math.Inf(int(l.signs[0]))
		return w
	}
	loss := l.loss(w)
	for range maxSteps {
		gradient, curvature := l.derivatives(w)
		step := l.newtonStep(ctx, gradient, curvature)
		slope := dot(gradient, step)
		if !(-slope > tolerance*tolerance*loss) {
			break
		}
		for length := 1.0; ; length /= 2 {
			if length < tolerance*tolerance || ctx.Err() != nil {
				return w
			}
			next := slices.Clone(w)
			addScaled(next, length, step)
			if nextLoss := l.loss(next); nextLoss <= loss+length*slope/100 {
				w, loss = next, nextLoss
				break
			}
		}
	}
	return w
}

func (l logistic) loss(w []float64) float64 {
	loss := dot(penalised(w), w) / 2
	for i, x := range l.rows {
		margin := l.signs[i] * dot(w, x)
		loss += max(0, -margin) + math.Log1p(math.Exp(-math.Abs(margin)))
	}
	return loss
}

// derivatives returns the gradient, and the weight of each row in the Hessian.
func (l logistic) derivatives(w []float64) (gradient, curvature []float64) {
	gradient, curvature = penalised(w), make([]float64, len(l.rows))
	for i, x := range l.rows {
		wrong := 1 / (1 + math.Exp(l.signs[i]*dot(w, x)))
		addScaled(gradient, -l.signs[i]*wrong, x)
		curvature[i] = wrong * (1 - wrong)
	}
	return gradient, curvature
}

// newtonStep roughly solves Hessian·step = −gradient. Dividing by the Hessian's diagonal
// keeps columns of very different scales from slowing it.
func (l logistic) newtonStep(ctx context.Context, gradient, curvature []float64) []float64 {
	const enough = 0.01 // of the squared residual
	n := len(gradient)
	step, direction, residual, diagonal := make([]float64, n), make([]float64, n), slices.Clone(gradient), slices.Repeat([]float64{1}, n)
	for i, x := range l.rows {
		for j, value := range x {
			diagonal[j] += curvature[i] * value * value
		}
	}
	first, last := 0.0, math.Inf(1)
	for round := 0; round < 2*n && ctx.Err() == nil; round++ {
		size := 0.0
		for j, r := range residual {
			size += r * r / diagonal[j]
		}
		if first = max(first, size); size <= enough*first {
			break
		}
		for j, r := range residual {
			direction[j] = size/last*direction[j] - r/diagonal[j]
		}
		product := penalised(direction)
		for i, x := range l.rows {
			addScaled(product, curvature[i]*dot(direction, x), x)
		}
		length := size / dot(direction, product)
		addScaled(step, length, direction)
		addScaled(residual, length, product)
		last = size
	}
	return step
}

// penalised is a copy of w with no intercept.
func penalised(w []float64) []float64 { return append(slices.Clone(w[:len(w)-1]), 0) }

func dot(a, b []float64) float64 {
	var even, odd float64 // two sums, so that each addition need not wait for the last
	b = b[:len(a)]
	for i := 1; i < len(a); i += 2 {
		even, odd = even+a[i-1]*b[i-1], odd+a[i]*b[i]
	}
	if last := len(a) - 1; last%2 == 0 {
		even += a[last] * b[last]
	}
	return even + odd
}

func addScaled(to []float64, scale float64, x []float64) {
	for i, value := range x[:len(to)] {
		to[i] += scale * value
	}
}
