package walk

import "github.com/ringfinder/ringfinder/internal/work"

// slot is a place in an alias table (Walker, 1977; Vose, 1991), which draws by weight in constant time.
type slot struct {
	keep  uint32 // the chance, out of 2³², that the place itself is drawn
	other int32
}

// fillAlias makes the table of some weights, not all zero, and uses them up.
func fillAlias(table []slot, weights []float64) {
	total := 0.0
	for i, w := range weights {
		table[i], total = slot{other: int32(i)}, total+w
	}
	mean := total / float64(len(weights))
	next := func(from int, heavy bool) int {
		for from < len(weights) && (weights[from] >= mean) != heavy {
			from++
		}
		return from
	}
	light, heavy := next(0, false), next(0, true)
	for at := light; at < len(weights) && heavy < len(weights); {
		table[at] = slot{uint32(min(max(0, weights[at])/mean*(1<<32), 1<<32-1)), int32(heavy)}
		weights[heavy] -= mean - weights[at]
		if spent := heavy; weights[spent] < mean {
			if heavy = next(spent+1, true); spent < light { // the search for light places has passed it
				at = spent
				continue
			}
		}
		light = next(light+1, false)
		at = light
	}
}

func drawAlias(table []slot, random *work.Random) int {
	bits := random.Uint64()
	i := int(bits >> 32 * uint64(len(table)) >> 32)
	if uint32(bits) < table[i].keep {
		return i
	}
	return int(table[i].other)
}
