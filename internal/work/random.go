package work

import "math/bits"

// Random is a SplitMix64 stream (Steele, Lea and Flood, 2014). It costs nothing
// to make, so each item gets its own, and it is a math/rand/v2 Source.
type Random uint64

// Stream returns the stream of one item, named by a seed and any further keys.
func Stream(seed uint64, keys ...uint64) Random {
	r := Random(seed)
	for _, key := range keys {
		r = Random(r.Uint64() ^ key)
	}
	return Random(r.Uint64())
}

// Uint64 returns the next 64 random bits.
func (r *Random) Uint64() uint64 {
	*r += 0x9e3779b97f4a7c15
	z := uint64(*r)
	z = (z ^ z>>30) * 0xbf58476d1ce4e5b9
	z = (z ^ z>>27) * 0x94d049bb133111eb
	return z ^ z>>31
}

// Below returns a number in 0..n-1.
func (r *Random) Below(n int) int {
	high, _ := bits.Mul64(r.Uint64(), uint64(n))
	return int(high)
}

// Shuffle puts items in random order.
func (r *Random) Shuffle(items []int32) {
	for i := len(items) - 1; i > 0; i-- {
		j := r.Below(i + 1)
		items[i], items[j] = items[j], items[i]
	}
}

// Float returns a number from 0 up to 1.
func (r *Random) Float() float64 { return float64(r.Uint64()>>11) / (1 << 53) }
