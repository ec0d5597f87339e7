package generate

import (
	"math"
	"sort"

	"github.com/ringfinder/ringfinder/internal/work"
)

// maxExponent keeps the weights of a power law well within a float's range.
const maxExponent = 10

// powerLaw is a distribution of whole numbers, in which k has the weight k^-exponent.
type powerLaw struct {
	highest int
	tail    []float64 // tail[i] is the weight of highest-i and all above it
}

func newPowerLaw(lowest, highest int, exponent float64) powerLaw {
	law, total := powerLaw{highest: highest}, 0.0
	for k := highest; k >= lowest; k-- {
		total += math.Pow(float64(k), -exponent)
		law.tail = append(law.tail, total)
	}
	return law
}

// powerLawWithMean reaches down as far as the mean needs; its lowest value gets
// just the part of its weight that makes the mean exact. If 1 is not low enough,
// the mean returned is above the one asked for.
func powerLawWithMean(mean float64, highest int, exponent float64) (powerLaw, float64) {
	law, total, surplus := powerLaw{highest: highest}, 0.0, 0.0
	for k := highest; k >= 1; k-- {
		weight, excess := math.Pow(float64(k), -exponent), float64(k)-mean
		if surplus+weight*excess < 0 {
			law.tail = append(law.tail, total-surplus/excess)
			return law, mean
		}
		total, surplus = total+weight, surplus+weight*excess
		law.tail = append(law.tail, total)
	}
	return law, mean + surplus/total
}

// top returns the value that the given share of the weight lies above.
func (p powerLaw) top(share float64) int {
	return p.highest - sort.SearchFloat64s(p.tail, share*p.tail[len(p.tail)-1])
}

func (p powerLaw) draw(random *work.Random) int { return p.top(random.Float()) }

// falling draws one value from each of n equally likely slices of the law, the
// highest first. Their mean is far closer to the law's than that of free draws.
func (p powerLaw) falling(n int, random *work.Random) []int32 {
	values := work.Large[int32](n)
	for i := range values {
		values[i] = int32(p.top((float64(i) + random.Float()) / float64(n)))
	}
	return values
}
