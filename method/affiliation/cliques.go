package affiliation

import (
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Tries at a further member of a clique, and at a whole clique.
const memberTries, cliqueTries = 24, 6

func linkedToAll(g *graph.Graph, v int32, set []int32) bool {
	return !slices.ContainsFunc(set, func(u int32) bool {
		_, linked := slices.BinarySearch(g.Neighbours(v), u)
		return !linked
	})
}

func isClique(g *graph.Graph, set []int32) bool {
	for i, v := range set {
		if !linkedToAll(g, v, set[:i]) {
			return false
		}
	}
	return true
}

// growClique adds random common neighbours to a clique until it has the size, or none turns up.
func growClique(g *graph.Graph, set []int32, size int, random *work.Random) []int32 {
	fewest := g.Neighbours(set[0]) // every further member is among them
	for tries := 0; len(set) < size && tries < min(memberTries, 2*len(fewest)); tries++ {
		if v := fewest[random.Below(len(fewest))]; linkedToAll(g, v, set) {
			if set, tries = append(set, v), -1; len(g.Neighbours(v)) < len(fewest) {
				fewest = g.Neighbours(v)
			}
		}
	}
	return set
}

// drawClique returns a random clique of the size that holds the root, in the memory of set, and whether it found one.
func drawClique(g *graph.Graph, set []int32, root int32, size int, random *work.Random) ([]int32, bool) {
	for range cliqueTries {
		if set = growClique(g, append(set[:0], root), size, random); len(set) == size {
			return set, true
		}
	}
	return set, false
}

// largestClique is the size of the largest clique at the root that a few tries find, up to most.
func largestClique(g *graph.Graph, root int32, most int, random *work.Random) (largest int) {
	var set []int32
	for try := 0; try < 3*cliqueTries && largest < most; try++ {
		set = growClique(g, append(set[:0], root), most, random)
		largest = max(largest, len(set))
	}
	return largest
}
