package plots

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/work"
)

// flatten places rows in the plane, and uses them up. Rows of one or two numbers stay as they are. Longer ones start
// at their two principal components; then nearest neighbours attract and random pairs repel, much as in LargeVis and UMAP.
func flatten(ctx context.Context, rows *linalg.Dense) ([]point, error) {
	places := make([]point, rows.Rows)
	if rows.Cols <= 2 || rows.Rows < 3 {
		for i := range places {
			places[i] = point{float64(rows.Data[i*rows.Stride]), float64(rows.Data[i*rows.Stride+1])}
		}
		return places, nil
	}
	const neighbours, rounds, repellers, spread = 10, 150, 4, 10
	lists, err := nearest.Search(ctx, nearest.Points{Dense: rows}, min(neighbours, 2+rows.Rows/10), true, 1)
	if err != nil {
		return nil, err
	}
	means := rows.Means()
	for i := range places {
		kernel.Axpy(rows.Row(i), -1, means)
	}
	principal, err := linalg.SVD(ctx, rows, 2, 0.01, 1)
	if err != nil {
		return nil, err
	}
	random := work.Stream(2)
	for i := range places {
		places[i] = point{float64(principal.Left.Row(i)[0]) + 1e-4*random.Float(), float64(principal.Left.Row(i)[1]) + 1e-4*random.Float()}
	}
	fill(places, around(point{}, spread, spread))
	for round := 0; round < rounds && ctx.Err() == nil; round++ {
		rate := 0.5 * (1 - float64(round)/rounds)
		for i := range places {
			for _, n := range lists.Of(int32(i)) {
				other := &places[n.Point()]
				apart := other.minus(places[i])
				pull := apart.times(rate / (1 + apart.squared()))
				places[i], *other = places[i].plus(pull), other.minus(pull)
				for range repellers {
					apart := places[i].minus(places[random.Below(len(places))])
					places[i] = places[i].plus(apart.times(rate / (0.05 + apart.squared()) / (1 + apart.squared())))
				}
			}
		}
	}
	return places, ctx.Err()
}
