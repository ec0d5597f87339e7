package affiliation

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// player is a matrix of strengths that learns by Adam (Kingma and Ba, 2015).
type player struct {
	strengths    *linalg.Dense
	mean, square []float32 // of the recent gradients
	steps        float64
}

func newPlayer(m *linalg.Dense) *player {
	return &player{strengths: m, mean: work.Large[float32](len(m.Data)), square: work.Large[float32](len(m.Data))}
}

// descend takes a step against the gradient, and clears it. The step is a share
// of each strength, since the strengths of a large community are far below those of a small one.
func (p *player) descend(ctx context.Context, gradient []float32, rate float64) {
	const meanDecay, squareDecay, tiny = 0.9, 0.999, 1e-8
	p.steps++
	rate *= math.Sqrt(1-math.Pow(squareDecay, p.steps)) / (1 - math.Pow(meanDecay, p.steps))
	work.Ranges(ctx, len(gradient), 1<<16, func(_, lo, hi int) {
		for at := lo; at < hi; at++ {
			if x := gradient[at]; x != 0 || p.mean[at] != 0 {
				p.mean[at] += (1 - meanDecay) * (x - p.mean[at])
				p.square[at] += (1 - squareDecay) * (x*x - p.square[at])
				share := float32(rate * float64(p.mean[at]) / (math.Sqrt(float64(p.square[at])) + tiny))
				p.strengths.Data[at], gradient[at] = min(mostStrength, max(0, p.strengths.Data[at]*(1-share))), 0
			}
		}
	})
}
