package nn

import (
	"fmt"
	"math"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
)

// CheckGradients compares the gradient of a loss at each matrix of weights with central differences, along the
// gradient and along a random direction. Every evaluation draws the same random numbers. It is for tests.
func (t *Tape) CheckGradients(loss func() float64) error {
	random := t.Random
	t.Training = true
	defer func() { t.Training = false }()
	loss()
	t.Backward()
	gradients := map[*weight]*linalg.Dense{}
	for _, w := range t.list {
		gradients[w], w.gradient = w.gradient, nil
	}
	lossAt := func(w *weight, step float32, direction *linalg.Dense) float64 {
		kept := w.Dense
		w.Dense = kept.FirstCols(kept.Cols)
		kernel.Axpy(w.Data, step, direction.Data)
		t.Random = random
		value := loss()
		t.Reset()
		w.Dense = kept
		return value
	}
	for _, w := range t.list {
		gradient := gradients[w]
		if gradient == nil {
			gradient = linalg.NewDense(w.Rows, w.Cols)
		} else if padding := kernel.Distance(gradient.Data, gradient.FirstCols(w.Cols).Data); padding != 0 {
			return fmt.Errorf("the gradient at %s has %g in its padding", w.name, padding)
		}
		length := math.Sqrt(float64(kernel.Dot(gradient.Data, gradient.Data)))
		for _, direction := range []*linalg.Dense{gradient, linalg.Uniform(w.Rows, w.Cols, -1, 1, random)} {
			size := max(1e-20, math.Sqrt(float64(kernel.Dot(direction.Data, direction.Data))))
			claimed, measured, agrees := float64(kernel.Dot(gradient.Data, direction.Data))/size, 0.0, false
			fits := func(slope float64) bool { return math.Abs(slope-claimed) <= 0.01*length+2e-5 }
			// A long step may cross the kink of a ReLU, and a short one is lost in rounding. One side of a very near kink is still smooth.
			for step := 0.03; step > 0.0002 && !agrees; step /= 3 {
				above, here, below := lossAt(w, float32(step/size), direction), lossAt(w, 0, direction), lossAt(w, float32(-step/size), direction)
				measured = (above - below) / (2 * step)
				agrees = fits(measured) || step < 0.002 && (fits((above-here)/step) || fits((here-below)/step))
			}
			if !agrees {
				return fmt.Errorf("at %s the gradient gives a slope of %g, and differences give %g", w.name, claimed, measured)
			}
		}
	}
	return nil
}
