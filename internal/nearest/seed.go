package nearest

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Distances are added up for runs of this many panels, so that a draw need not read them all.
const runPanels = 16

// seed is greedy k-means++: it draws a tile's worth of points in proportion to their squared
// distances from the centres so far, and keeps the one that lowers those most.
func (p *panels) seed(ctx context.Context, k int, random work.Random) *linalg.Dense {
	centres, runs := linalg.NewDense(k, p.dimensions), work.Pieces(p.count(), runPanels)
	sofar, halves := make([]float32, len(p.halves)), make([]float32, len(p.halves))
	for i := range p.n {
		sofar[i], halves[i] = float32(math.Inf(1)), p.halves[i]
	}
	tiles, sums, weights := work.Large[kernel.Tile](p.count()), make([]kernel.RowSums, runs), make([]float64, runs)
	trials := kernel.Picked{Data: p.data, Count: kernel.TileRows, Step: panelSize}
	var trialHalves kernel.PerRow
	for c, total := 0, 0.0; c < k && ctx.Err() == nil; c++ {
		for r := range trialHalves {
			if c > 0 || r == 0 { // the first centre is any point
				i := p.draw(sofar, weights, total, &random)
				trials.Starts[r], trialHalves[r] = p.start(i), halves[i]
			} else {
				trials.Starts[r], trialHalves[r] = trials.Starts[0], trialHalves[0]
			}
		}
		work.Ranges(ctx, p.count(), runPanels, func(_, lo, hi int) {
			sums[lo/runPanels] = kernel.RowSums{}
			for panel := lo; panel < hi; panel++ {
				kernel.Product(tileRows(&tiles[panel]), &trials, p.panel(panel), p.dimensions, panelSize, false)
				tiles[panel].Nearer(&sums[lo/runPanels], &trialHalves, perCol(halves, panel), perCol(sofar, panel))
			}
		})
		best := 0
		for r := range trialHalves {
			sum := 0.0
			for run := range sums {
				sum += sums[run].Of(r)
			}
			if r == 0 || sum < total {
				best, total = r, sum
			}
		}
		for run := range sums {
			weights[run] = sums[run].Of(best)
		}
		for panel := range tiles {
			*perCol(sofar, panel) = *perCol(tiles[panel][:], best)
		}
		for d := range p.dimensions {
			centres.Row(c)[d] = p.data[trials.Starts[best]+d*panelSize]
		}
	}
	return centres
}

// draw picks a point in proportion to its distance; weights are the sums of the runs.
func (p *panels) draw(distances []float32, weights []float64, total float64, random *work.Random) int {
	if !(total > 0) {
		return random.Below(p.n)
	}
	left, run := random.Float()*total, 0
	for ; run < len(weights)-1 && left >= weights[run]; run++ {
		left -= weights[run]
	}
	i := run * runPanels * panelSize
	for ; i < p.n-1 && left >= float64(distances[i]); i++ {
		left -= float64(distances[i])
	}
	return i
}
