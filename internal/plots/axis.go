package plots

import (
	"math"
	"slices"
	"strconv"
)

// axis places values between two pixels.
type axis struct {
	low, high float64 // logarithms, if it is logarithmic
	log       bool
	from, to  float64
	ticks     []float64
	write     func(float64) string
}

// linearAxis covers some finite values, and ends on round ticks.
func linearAxis(values []float64, from, to float64) axis {
	low, high := slices.Min(values), slices.Max(values)
	if low == high { // nothing to tell apart, so show where it stands
		low, high = min(low, 0), max(high, 1)
	}
	// A narrower range would make a gap look large that the tables round away.
	least := max(0.004, 0.004*math.Abs(high))
	if high-low < least {
		if low -= least / 2; slices.Min(values) >= 0 {
			low = max(low, 0)
		}
		high = max(high, low+least)
	}
	step := math.Pow(10, math.Floor(math.Log10((high-low)/4)))
	for _, larger := range []float64{2, 2.5, 2} {
		if (high-low)/step > 4.5 {
			step *= larger
		}
	}
	first, last := math.Floor(low/step+1e-9), math.Ceil(high/step-1e-9)
	a := axis{low: first * step, high: last * step, from: from, to: to}
	for i := range int(last-first) + 1 {
		a.ticks = append(a.ticks, (first+float64(i))*step)
	}
	a.write = func(x float64) string {
		if step >= 1 {
			return number(x)
		}
		return strconv.FormatFloat(x, 'f', int(math.Ceil(-math.Log10(step)-1e-9)), 64)
	}
	return a
}

// logAxis covers the positive values among some, with ticks at powers of ten and, given room, between them.
func logAxis(values []float64, from, to float64, write func(float64) string) axis {
	positive := slices.DeleteFunc(slices.Clone(values), func(x float64) bool { return x <= 0 })
	if len(positive) == 0 {
		positive = []float64{1}
	}
	low, high := math.Log10(slices.Min(positive)), math.Log10(slices.Max(positive))
	margin := max(0.15, (1-(high-low))/2) // at least a decade in all, so that there are ticks to read
	a := axis{low: low - margin, high: high + margin, log: true, from: from, to: to, write: write}
	decade, multiples := math.Abs(to-from)/(a.high-a.low), []float64{1}
	if decade > 150 {
		multiples = []float64{1, 2, 5}
	} else if decade > 90 {
		multiples = []float64{1, 3}
	}
	for power := math.Floor(a.low); power <= a.high; power += math.Ceil(45 / decade) {
		for _, multiple := range multiples {
			if at := power + math.Log10(multiple); at >= a.low && at <= a.high {
				a.ticks = append(a.ticks, multiple*math.Pow(10, power))
			}
		}
	}
	return a
}

// at is the pixel of x. A logarithmic axis puts zero at its low end.
func (a axis) at(x float64) float64 {
	if a.log {
		x = max(a.low, math.Log10(max(x, 0)))
	}
	return a.from + (a.to-a.from)*(x-a.low)/(a.high-a.low)
}

// drawBelow draws the axis along the bottom of an area, with guides across it.
func (a axis) drawBelow(c *canvas, area box) {
	for _, tick := range a.ticks {
		x := a.at(tick)
		c.lines("guide", 1, point{x, area.top}, point{x, area.bottom})
		c.text("", point{x, area.bottom + 11}, a.write(tick))
	}
	c.lines("axis", 1, point{area.left, area.bottom}, point{area.right, area.bottom})
}

// drawBeside draws the axis along the left of an area, with guides across it.
func (a axis) drawBeside(c *canvas, area box) {
	for _, tick := range a.ticks {
		y := a.at(tick)
		c.lines("guide", 1, point{area.left, y}, point{area.right, y})
		c.text("end", point{area.left - 6, y}, a.write(tick))
	}
}
