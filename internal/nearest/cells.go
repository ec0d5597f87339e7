package nearest

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	wantedRecall = 0.97
	// This many points set the number of probes, and as many others measure the recall.
	sampleSize = 384
)

// cells is an inverted index: k-means cuts the points into cells, and each point is compared
// with those of the few cells whose centres are nearest. Its points are in the order of their cells.
type cells struct {
	*sweep
	lists     *Lists
	cell      graph.Partition
	start     []int32
	centres   *linalg.Dense // as columns, about the origin of the panels
	halves    []float32     // of the centres
	panelCell [][]int32     // the cells that each panel has points of
}

// searchCells probes as many cells as a sample needs for the wanted recall. If that saves too little, it searches exactly.
func searchCells(ctx context.Context, points Points, k int, seed uint64) (*Lists, error) {
	c, order, err := newCells(ctx, points.Dense, k, seed)
	if err != nil {
		return nil, err
	}
	sample, random := work.Sequence(c.n), work.Stream(seed, 2)
	random.Shuffle(sample)
	sample = sample[:2*sampleSize]
	err = work.Ranges(ctx, len(sample), 16*kernel.TileRows, func(worker, lo, hi int) {
		for panel := range c.count() {
			c.meet(worker, sample[lo:hi], panel, &noBars, false)
		}
	})
	if err != nil {
		return nil, err
	}
	truth := make([][]Neighbour, len(sample))
	for at, i := range sample {
		truth[at], c.bars[i] = slices.Clone(c.lists.Of(i)), float32(math.Inf(1))
		copy(c.lists.places(i), work.Filled(k, None))
	}
	probes := c.probesFor(ctx, sample[:sampleSize], truth)
	if 4*probes > c.centres.Cols {
		return searchExactly(ctx, points, k)
	} else if err := c.probe(ctx, probes); err != nil {
		return nil, err
	}
	found, wanted := 0, 0
	for at := sampleSize; at < len(sample); at++ {
		for _, n := range c.lists.Of(sample[at]) {
			if n.Squared() <= truth[at][len(truth[at])-1].Squared() {
				found++
			}
		}
		wanted += len(truth[at])
	}
	c.lists.Recall = float64(found) / float64(wanted)
	return c.lists.renumbered(c.n, order), nil
}

func newCells(ctx context.Context, points *linalg.Dense, k int, seed uint64) (c *cells, order []int32, err error) {
	const perCell = 40 // points that train a centre
	count, sample, random := int(math.Sqrt(float64(points.Rows))), work.Sequence(points.Rows), work.Stream(seed, 1)
	random.Shuffle(sample)
	trained, err := KMeans{K: count, Starts: 1, Rounds: 8, Seed: seed}.Run(ctx, points.Pick(sample[:min(len(sample), perCell*count)]))
	if err != nil {
		return nil, nil, err
	}
	grouped := Assign(ctx, points, trained.Centres).Cover()
	c = &cells{sweep: newSweep(ctx, Points{Dense: points.Pick(grouped.Members)}, float32(math.Inf(1))), lists: newLists(points.Rows, k), start: grouped.Start}
	c.visit = func(_ int, i, j int32) { c.bars[i] = c.lists.offer(i, neighbour(j, c.Squared(i, j))) }
	centres := trained.Centres.Slice(0, grouped.Len())
	c.halves, c.centres, c.panelCell = recentre(centres, c.origin), centres.T(), make([][]int32, c.count())
	for cell := range int32(grouped.Len()) {
		for i := c.start[cell]; i < c.start[cell+1]; i++ {
			c.cell, c.panelCell[i/panelSize] = append(c.cell, cell), slices.Compact(append(c.panelCell[i/panelSize], cell))
		}
	}
	return c, grouped.Members, ctx.Err()
}

// nearestCells lists the cells nearest to each of the points.
func (c *cells) nearestCells(ctx context.Context, points []int32, count int) *Lists {
	rows, ranked := c.Dense.Pick(points), newLists(len(points), count)
	own, dots := recentre(rows, c.origin), linalg.Mul(ctx, rows, c.centres)
	for at := range int32(len(points)) {
		bar := float32(math.Inf(1))
		for cell, dot := range dots.Row(int(at)) {
			if half := own[at] + c.halves[cell] - dot; half <= bar {
				bar = ranked.offer(at, neighbour(int32(cell), 2*max(0, half)))
			}
		}
	}
	return ranked
}

func (c *cells) probesFor(ctx context.Context, sample []int32, truth [][]Neighbour) int {
	var needed []int
	ranked := c.nearestCells(ctx, sample, c.centres.Cols)
	for at := range sample {
		for _, n := range truth[at] {
			needed = append(needed, 1+slices.IndexFunc(ranked.Of(int32(at)), func(cell Neighbour) bool { return cell.Point() == c.cell[n.Point()] }))
		}
	}
	slices.Sort(needed)
	return max(2, needed[int(wantedRecall*float64(len(needed)))])
}

// probe takes a run of points at a time, since points that lie together probe much the same cells.
func (c *cells) probe(ctx context.Context, probes int) error {
	const run = 8 * panelSize
	alone, points := work.Alone(ctx), work.Sequence(c.n)
	return work.Ranges(ctx, c.n, run, func(worker, lo, hi int) {
		work.Report(ctx, "comparing rows", int64(lo), int64(c.n))
		ranked, askers := c.nearestCells(alone, points[lo:hi], probes), make([][]int32, c.centres.Cols)
		for i := int32(lo); i < int32(hi); i++ {
			for _, cell := range ranked.Of(i - int32(lo)) {
				askers[cell.Point()] = append(askers[cell.Point()], i)
			}
		}
		var rows []int32
		for step := range c.count() { // from their own panels on, which sets low bars early
			panel := (lo/panelSize + step) % c.count()
			rows = rows[:0]
			for _, cell := range c.panelCell[panel] {
				rows = append(rows, askers[cell]...)
			}
			if len(c.panelCell[panel]) > 1 {
				slices.Sort(rows)
				rows = slices.Compact(rows)
			}
			if len(rows) > 0 {
				c.meet(worker, rows, panel, &noBars, false)
			}
		}
	})
}
