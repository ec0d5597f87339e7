package kernel

// Tile holds the dot products of some points, its rows, with others, its columns. With
// h half the squared length of a point, h(row) + h(column) − dot is half their squared distance.
type Tile [TileRows * TileCols]float32

// PerRow and PerCol hold a number for each row or column of a Tile.
type (
	PerRow = [TileRows]float32
	PerCol = [TileCols]float32
)

// Within sets bit j of hits[i] where that half distance is at most the bar of the row or that of the column.
func (t *Tile) Within(hits *[TileRows]uint64, rowHalves, rowBars *PerRow, colHalves, colBars *PerCol) {
	if vectorWithin(hits, t, rowHalves, rowBars, colHalves, colBars) {
		return
	}
	for i, half := range rowHalves {
		hits[i] = 0
		for j, dot := range (*PerCol)(t[i*TileCols:]) {
			if x := half + colHalves[j] - dot; x <= rowBars[i] || x <= colBars[j] {
				hits[i] |= 1 << j
			}
		}
	}
}

// Closest keeps, for each column, the least h(row) − dot so far and the name of the first row that gave it.
func (t *Tile) Closest(least *PerCol, which *[TileCols]int32, rowHalves *PerRow, names *[TileRows]int32) {
	if vectorClosest(least, which, t, rowHalves, names) {
		return
	}
	for i, half := range rowHalves {
		for j, dot := range (*PerCol)(t[i*TileCols:]) {
			if x := half - dot; x < least[j] {
				least[j], which[j] = x, names[i]
			}
		}
	}
}

// RowSums holds the sum of each row of some Tiles, in parts.
type RowSums [TileRows * Lanes]float32

// Of is the sum of row i.
func (s *RowSums) Of(i int) (sum float64) {
	for _, part := range s[i*Lanes:][:Lanes] {
		sum += float64(part)
	}
	return sum
}

// Nearer replaces each dot product by the half distance, held between 0 and the column's value in sofar, and adds it to sums.
func (t *Tile) Nearer(sums *RowSums, rowHalves *PerRow, colHalves, sofar *PerCol) {
	if vectorNearer(t, sums, rowHalves, colHalves, sofar) {
		return
	}
	for i, half := range rowHalves {
		row := (*PerCol)(t[i*TileCols:])
		for j, dot := range row {
			row[j] = min(max(half+colHalves[j]-dot, 0), sofar[j])
			sums[i*Lanes+j%Lanes] += row[j]
		}
	}
}
