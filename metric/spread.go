package metric

import "math"

// Spread sums up repeated measurements.
type Spread struct {
	Mean float64
	SD   float64 // the sample standard deviation, which one measurement does not have
}

// SpreadOf is undefined if any of the values is.
func SpreadOf(values []float64) Spread {
	if len(values) == 0 {
		return Spread{math.NaN(), math.NaN()}
	}
	// Measuring from the first value keeps the spread of equal values exactly 0.
	n, shift, squares := float64(len(values)), 0.0, 0.0
	for _, x := range values {
		shift += (x - values[0]) / n
	}
	mean := values[0] + shift
	for _, x := range values {
		squares += (x - mean) * (x - mean)
	}
	return Spread{mean, math.Sqrt(squares / (n - 1))}
}
