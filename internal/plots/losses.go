package plots

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/method"
)

// lossFigures plots each stage's loss by iteration.
func lossFigures(losses []method.Loss) (figures []figure) {
	const mostPoints = 500
	for _, loss := range losses {
		values := loss.Values
		if len(values) < 2 || slices.ContainsFunc(values, func(x float64) bool { return math.IsNaN(x - x) }) {
			continue
		}
		c := newCanvas(halfWidth, 220)
		area := box{70, 10, c.right - 16, c.bottom - 40}
		x, y := linearAxis([]float64{0, float64(max(4, len(values)))}, area.left, area.right), linearAxis(values, area.bottom, area.top)
		x.drawBelow(c, area)
		y.drawBeside(c, area)
		at := func(i int) point { return point{x.at(float64(i + 1)), y.at(values[i])} }
		var ends []point
		for i, step := 0, 1+len(values)/mostPoints; i < len(values)-1; i += step {
			ends = append(ends, at(i), at(min(i+step, len(values)-1)))
		}
		c.lines("curve", 2, ends...)
		c.text("", point{(area.left + area.right) / 2, c.bottom - 10}, "iteration")
		figures = append(figures, c.figure("Loss: "+readable(loss.Stage), "From "+number(values[0])+" to "+number(values[len(values)-1])+". Lower is a closer fit."))
	}
	return figures
}
