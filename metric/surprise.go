package metric

import "math"

// Surprise is the log-likelihood ratio of k in n, where each has the given chance, above 0 and below 1. It is 0 unless k is more than expected.
func Surprise(k, n int, chance float64) float64 {
	share := float64(k) / float64(n)
	if !(share > chance) {
		return 0
	}
	surprise := float64(k) * math.Log(share/chance)
	if k < n {
		surprise += float64(n-k) * math.Log((1-share)/(1-chance))
	}
	return surprise
}
