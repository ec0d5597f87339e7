package generate

import "math"

func (w *world) uniform(lo, hi float64) float64 { return lo + (hi-lo)*w.Float64() }

func (w *world) within(seconds int) int32 { return w.Int32N(int32(seconds)) }

func (w *world) chance(p float64) bool { return w.Float64() < p }

// round rounds up or down at random, keeping the mean.
func (w *world) round(x float64) int { return int(x + w.Float64()) }

// skewed picks from 0..n-1, favouring the low end.
func (w *world) skewed(n int) int { return int(math.Pow(w.Float64(), 2.5) * float64(n)) }

// between picks from lo to hi, evenly on a log scale.
func (w *world) between(lo, hi int) int {
	return int(float64(lo) * math.Pow(float64(hi+1)/float64(lo), w.Float64()))
}

func pick[T any](w *world, from []T) T { return from[w.IntN(len(from))] }

func several[T any](n int, draw func() T) []T {
	values := make([]T, n)
	for i := range values {
		values[i] = draw()
	}
	return values
}

func (w *world) cents() int32 { return 100 + int32(3500*math.Exp(0.9*w.NormFloat64())) }

// sum is an amount that one person sends another: often round, and now and then large.
func (w *world) sum() int32 {
	cents := w.cents()
	if w.chance(0.15) {
		cents *= 8
	}
	if w.chance(0.5) {
		return roundUp(cents, 500)
	}
	return cents
}

func roundUp(cents, unit int32) int32 { return (cents + unit - 1) / unit * unit }

func scale(x int32, by float64) int32 { return max(1, int32(float64(x)*by)) }

// jitter moves x up or down by at most the given share.
func (w *world) jitter(x int32, share float64) int32 { return scale(x, w.uniform(1-share, 1+share)) }

func (w *world) merchant() int32 { return int32(w.skewed(w.merchants)) }
