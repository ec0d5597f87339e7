package neural

import (
	"math"

	"github.com/ringfinder/ringfinder/internal/work"
)

// cheapestAssignment gives each row of a square matrix a column of its own, at the least total cost.
// It is the Hungarian method by shortest augmenting paths, in O(k³).
func cheapestAssignment(cost [][]float64) (colOf []int) {
	k := len(cost)
	rowPrice, colPrice := make([]float64, k), make([]float64, k+1)
	rowOf := work.Filled(k+1, -1) // column k is where each search starts
	for row := range k {
		slack, before, reached := work.Filled(k, math.Inf(1)), work.Filled(k, k), make([]bool, k+1)
		col := k
		for rowOf[k] = row; rowOf[col] >= 0; {
			reached[col] = true
			from, next := rowOf[col], -1
			for c := range k {
				if reached[c] {
					continue
				} else if reduced := cost[from][c] - rowPrice[from] - colPrice[c]; reduced < slack[c] {
					slack[c], before[c] = reduced, col
				}
				if next < 0 || slack[c] < slack[next] {
					next = c
				}
			}
			least := slack[next]
			for c, isReached := range reached {
				if isReached {
					rowPrice[rowOf[c]], colPrice[c] = rowPrice[rowOf[c]]+least, colPrice[c]-least
				} else {
					slack[c] -= least
				}
			}
			col = next
		}
		for ; col != k; col = before[col] {
			rowOf[col] = rowOf[before[col]]
		}
	}
	colOf = make([]int, k)
	for col, row := range rowOf[:k] {
		colOf[row] = col
	}
	return colOf
}
