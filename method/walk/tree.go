package walk

import (
	"math"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// branch leads from a row of the model to the inner node above it in the Huffman tree.
type branch struct {
	up   int32 // noRow at the root
	side float32
}

const noRow = -1

// huffman builds the tree of some leaves among n nodes. Node u is row u, and the inner nodes are rows from n on.
// Ties fall by chance, since the order of ids may say something of the communities.
func huffman(leaves []int32, visits []float64, random work.Random) (tree []branch, depth int) {
	n := len(visits)
	tree, weights, heights := work.Filled(2*n, branch{up: noRow}), make([]float64, 2*n), make([]uint8, 2*n)
	leaves, keys := append([]int32{}, leaves...), make([]uint64, len(leaves))
	random.Shuffle(leaves)
	for at, u := range leaves {
		weights[u] = visits[u] + 0.05 // every node starts walks, however faint its edges
		keys[at] = uint64(math.Float32bits(float32(weights[u])))
	}
	radix.Sort(keys, leaves)
	for unjoined, next := int32(n), int32(n); len(leaves)+int(next-unjoined) > 1; next++ {
		for side := range 2 {
			lightest := unjoined
			if len(leaves) > 0 && (unjoined == next || weights[leaves[0]] <= weights[unjoined]) {
				lightest, leaves = leaves[0], leaves[1:]
			} else {
				unjoined++
			}
			tree[lightest], weights[next] = branch{next, float32(side)}, weights[next]+weights[lightest]
			heights[next] = max(heights[next], heights[lightest]+1)
			depth = max(depth, int(heights[next]))
		}
	}
	return tree, depth
}
