//go:build !amd64

package kernel

func best() instructions { return portable }

func vectorProduct(c Rows, a *Picked, b Rows, depth, width int, add bool) bool {
	return false
}

func vectorGather(c Rows, a Entries, b Rows, width int, scale, keep float32) bool {
	return false
}

func vectorWithin(hits *[TileRows]uint64, t *Tile, rowHalves, rowBars *PerRow, colHalves, colBars *PerCol) bool {
	return false
}

func vectorClosest(least *PerCol, which *[TileCols]int32, t *Tile, rowHalves *PerRow, names *[TileRows]int32) bool {
	return false
}

func vectorNearer(t *Tile, sums *RowSums, rowHalves *PerRow, colHalves, sofar *PerCol) bool {
	return false
}

func vectorLearn(model []float32, width int, inputs, outputs []int32, labels, errors []float32, rate float32) bool {
	return false
}

func vectorPrefetch(Rows, []int32) {}

func vectorSharedBits(*[TileCols]int32, []uint64, []uint64) bool { return false }

func vectorMismatch(into, own []float32, m Rows, rows []int32, weights, unknown []float32) bool {
	return false
}
