package dense

import (
	"maps"
	"math"
	"math/bits"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

// plainFraudar scores a set of nodes given as bits: accounts below side, objects from it.
func plainFraudar(edges map[[2]int32]bool, priors []float64, side int32, set uint) float64 {
	var degree [64]float64
	for e := range edges {
		degree[e[1]]++
	}
	sum := 0.0
	for e := range edges {
		sum += float64(set>>e[0]&(set>>(side+e[1]))&1) / math.Log(degree[e[1]]+5)
	}
	for u, prior := range priors {
		sum += float64(set>>u&1) * prior
	}
	return sum / float64(max(1, bits.OnesCount(set)))
}

func edgeSet(accounts, objects []int32) map[[2]int32]bool {
	edges := map[[2]int32]bool{}
	for i, u := range accounts {
		edges[[2]int32{u, objects[i]}] = true
	}
	return edges
}

func TestFraudarAgreesWithAPlainPeel(t *testing.T) {
	const side = 12
	for seed := range 25 {
		r := testkit.Random(seed)
		accounts, objects := drawColumn(r, 10+2*seed, side), drawColumn(r, 10+2*seed, side)
		blocks, edges := testkit.Must(Fraudar(t.Context(), accounts, objects, FraudarOptions{Blocks: 3})), edgeSet(accounts, objects)
		for range 3 {
			score := func(set uint) float64 { return plainFraudar(edges, nil, side, set) }
			var best uint
			for set := uint(1)<<(2*side) - 1; set != 0; {
				if score(set) > score(best)+1e-9 {
					best = set
				}
				next, highest := uint(0), -1.0
				for u := range 2 * side {
					if rest := set &^ (1 << u); rest != set && score(rest) > highest+1e-9 {
						next, highest = rest, score(rest)
					}
				}
				set = next
			}
			var got uint
			for ; got != best && len(blocks) > 0; blocks = blocks[1:] {
				var piece uint
				for layer, set := range blocks[0].Sets {
					for _, u := range set {
						piece |= 1 << (layer*side + int(u))
					}
				}
				testkit.Near(t, "density", blocks[0].Density, score(piece))
				got |= piece
			}
			wantSame(t, "nodes", got, best)
			maps.DeleteFunc(edges, func(e [2]int32, _ bool) bool { return best>>e[0]&(best>>(side+e[1]))&1 == 1 })
		}
		wantSame(t, "blocks left over", len(blocks), 0)
	}
}

func TestFraudarReachesHalfTheBest(t *testing.T) {
	for seed := range 10 {
		r := testkit.Random(seed)
		accounts, objects := drawColumn(r, 14, 6), drawColumn(r, 14, 6)
		priors, edges, best := make([]float64, 12), edgeSet(accounts, objects), 0.0
		priors[accounts[0]], priors[6+objects[0]] = float64(seed%2)*0.3, float64(seed%2)*0.2
		for set := range uint(1 << 12) {
			best = max(best, plainFraudar(edges, priors, 6, set))
		}
		got := testkit.Must(Fraudar(t.Context(), accounts, objects, FraudarOptions{1, [2][]float64{priors[:6], priors[6:]}}))[0].Density
		if got < best/2 || got > best+1e-9 {
			t.Errorf("seed %d: found %v, best %v", seed, got, best)
		}
	}
}

func TestFraudarPartsTwinRingsDespiteCamouflage(t *testing.T) {
	for _, camouflage := range []int{0, 60} {
		r := testkit.Random(1)
		accounts, objects := drawColumn(r, 600+camouflage, 300), drawColumn(r, 600+camouflage, 300)
		for i := range camouflage {
			accounts[i] = 300 + int32(i%20)
		}
		for i := range int32(200) {
			accounts, objects = append(accounts, 300+i/10), append(objects, 300+i/100*10+i%10)
		}
		blocks := testkit.Must(Fraudar(t.Context(), accounts, objects, FraudarOptions{Blocks: 1}))
		wantSame(t, "blocks", len(blocks), 2)
		for i, b := range blocks {
			ring := objects[len(objects)-200+100*i:][:10]
			wantSame(t, "sets and mass", []any{b.Sets, b.Mass}, []any{[][]int32{ring, ring}, 100.0})
			testkit.Near(t, "density", b.Density, 5/math.Log(15))
		}
	}
}
