package kernel

import "github.com/tphakala/simd/cpu"

func best() instructions {
	switch {
	case !cpu.X86.AVX2 || !cpu.X86.FMA:
		return portable
	case cpu.X86.AVX512F && cpu.X86.AVX512VL:
		return avx512
	}
	return avx2
}

type cells = [len(Tile{})]float32

// Each of these reports whether it did the work.

func vectorProduct(c Rows, a *Picked, b Rows, depth, width int, add bool) bool {
	adds := 0
	if add {
		adds = 1
	}
	switch chosen {
	case avx512:
		tileAVX512(&c.Data[0], c.Stride, a.Count, &a.Data[0], &a.Starts, a.Step, &b.Data[0], b.Stride, depth, width, adds)
	case avx2:
		tileAVX2(&c.Data[0], c.Stride, a.Count, &a.Data[0], &a.Starts, a.Step, &b.Data[0], b.Stride, depth, width, adds)
	}
	return chosen != portable
}

func vectorGather(c Rows, a Entries, b Rows, width int, scale, keep float32) bool {
	switch chosen {
	case avx512:
		gatherAVX512(&c.Data[0], c.Stride, &a.Offsets[0], len(a.Offsets)-1, &a.Index[0], len(a.Index)-1, &a.Values[0], &b.Data[0], b.Stride, width, scale, keep)
	case avx2:
		gatherAVX2(&c.Data[0], c.Stride, &a.Offsets[0], len(a.Offsets)-1, &a.Index[0], len(a.Index)-1, &a.Values[0], &b.Data[0], b.Stride, width, scale, keep)
	}
	return chosen != portable
}

func vectorWithin(hits *[TileRows]uint64, t *Tile, rowHalves, rowBars *PerRow, colHalves, colBars *PerCol) bool {
	switch chosen {
	case avx512:
		withinAVX512(hits, (*cells)(t), rowHalves, rowBars, colHalves, colBars)
	case avx2:
		withinAVX2(hits, (*cells)(t), rowHalves, rowBars, colHalves, colBars)
	}
	return chosen != portable
}

func vectorClosest(least *PerCol, which *[TileCols]int32, t *Tile, rowHalves *PerRow, names *[TileRows]int32) bool {
	switch chosen {
	case avx512:
		closestAVX512(least, which, (*cells)(t), rowHalves, names)
	case avx2:
		closestAVX2(least, which, (*cells)(t), rowHalves, names)
	}
	return chosen != portable
}

func vectorNearer(t *Tile, sums *RowSums, rowHalves *PerRow, colHalves, sofar *PerCol) bool {
	switch chosen {
	case avx512:
		nearerAVX512((*cells)(t), (*[len(sums)]float32)(sums), rowHalves, colHalves, sofar)
	case avx2:
		nearerAVX2((*cells)(t), (*[len(sums)]float32)(sums), rowHalves, colHalves, sofar)
	}
	return chosen != portable
}

func vectorLearn(model []float32, width int, inputs, outputs []int32, labels, errors []float32, rate float32) bool {
	switch chosen {
	case avx512:
		learnAVX512(&model[0], width, &inputs[0], len(inputs), &outputs[0], &labels[0], len(outputs), &errors[0], rate)
	case avx2:
		learnAVX2(&model[0], width, &inputs[0], len(inputs), &outputs[0], &labels[0], len(outputs), &errors[0], rate)
	}
	return chosen != portable
}

func vectorPrefetch(m Rows, rows []int32) { prefetch(&m.Data[0], m.Stride, &rows[0], len(rows)) }

// Every CPU that has AVX2 can count bits.
func vectorSharedBits(counts *[TileCols]int32, own, panel []uint64) bool {
	if chosen != portable {
		sharedBits(counts, &own[0], len(own), &panel[0])
	}
	return chosen != portable
}

func vectorMismatch(into, own []float32, m Rows, rows []int32, weights, unknown []float32) bool {
	if chosen != portable {
		mismatch(&into[0], &own[0], &m.Data[0], m.Stride, &rows[0], len(rows), &weights[0], &unknown[0])
	}
	return chosen != portable
}
