package kernel

import (
	"math/bits"

	"github.com/tphakala/simd/f32"
)

// SharedBits sets into[j] to scale times the number of bits that own, which is not empty, has in common with row j of a panel.
// The panel has the first word of each of its rows, then the second of each, and so on.
func SharedBits(into *PerCol, own, panel []uint64, scale float32) {
	var counts [TileCols]int32
	if panel = panel[:len(own)*TileCols]; !vectorSharedBits(&counts, own, panel) {
		for w, word := range own {
			for j, other := range panel[w*TileCols:][:TileCols] {
				counts[j] += int32(bits.OnesCount64(word & other))
			}
		}
	}
	f32.Int32ToFloat32Scale(into[:], counts[:], scale)
}
