package nearest

import (
	"context"
	"math"
	"math/bits"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/work"
)

// sweep finds the pairs of points whose half squared distance may be within the bar of either.
type sweep struct {
	*panels
	flags   *flags    // nil, or what takes the place of the panels' data
	bars    []float32 // by point; a visit may lower them
	visit   func(worker int, i, j int32)
	scratch *work.PerWorker[[]float32]
}

func newSweep(ctx context.Context, points Points, bar float32) *sweep {
	s := &sweep{}
	if points.Dense != nil {
		s.flags = asFlags(ctx, points.Dense)
	}
	if s.flags == nil {
		s.panels = pack(ctx, points)
	} else {
		s.panels = emptyPanels(points)
		for i := range s.n {
			s.halves[i] = s.flags.half(i)
		}
	}
	s.bars = work.Filled(len(s.halves), bar)
	s.scratch = work.NewPerWorker(ctx, func() *[]float32 { return new(make([]float32, s.dimensions*panelSize)) })
	// Rounding cannot take more than this share of the halves from a distance, so no pair is missed.
	for i := range s.n {
		terms := len(s.Stored(i))
		slack := float32(terms+16) * 0x1p-22 * s.halves[i]
		if s.means != nil {
			slack += float32(terms+16) * 0x1p-22 * float32(s.dimensions) * s.means[i] * s.means[i]
		}
		s.halves[i] -= slack
	}
	return s
}

// allPairs visits each such pair once, as i < j. Visits that run at the same time have no point in common.
func (s *sweep) allPairs(ctx context.Context) error {
	const blockPanels = 8
	blocks, points := work.Pieces(s.count(), blockPanels), work.Sequence(s.n)
	for round := range blocks { // a tournament, in which each block also meets itself
		work.Report(ctx, "comparing rows", int64(round), int64(blocks))
		err := work.Each(ctx, blocks, func(worker, first int) {
			second := (round + blocks - first) % blocks
			for panel := second * blockPanels; first <= second && panel < min(s.count(), (second+1)*blockPanels); panel++ {
				rows := points[first*blockPanels*panelSize : min(s.n, (first+1)*blockPanels*panelSize, (panel+1)*panelSize)]
				s.meet(worker, rows, panel, perCol(s.bars, panel), true)
			}
		})
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

var noBars = kernel.PerCol(work.Filled(panelSize, float32(math.Inf(-1))))

// meet compares some points, which if sparse are consecutive, with a panel. If once is set, it visits only pairs with i < j.
func (s *sweep) meet(worker int, rows []int32, panel int, colBars *kernel.PerCol, once bool) {
	var (
		tile               kernel.Tile
		hits               [kernel.TileRows]uint64
		rowHalves, rowBars kernel.PerRow
		right              kernel.Rows
	)
	if s.data != nil {
		right = s.panel(panel)
	} else if s.Sparse != nil {
		right = kernel.Rows{Data: *s.scratch.Get(worker), Stride: panelSize}
		s.spread(right.Data, panel, 1)
		defer s.spread(right.Data, panel, 0)
	}
	left := kernel.Picked{Data: s.data, Step: panelSize}
	for ; len(rows) > 0; rows = rows[left.Count:] {
		left.Count = min(kernel.TileRows, len(rows))
		for r, i := range rows[:left.Count] {
			left.Starts[r], rowHalves[r], rowBars[r] = s.start(int(i)), s.halves[i], s.bars[i]
		}
		if s.flags != nil {
			for r, i := range rows[:left.Count] {
				s.flags.products(perCol(tile[:], r), i, panel)
			}
		} else if s.Dense != nil {
			kernel.Product(tileRows(&tile), &left, right, s.dimensions, panelSize, false)
		} else {
			kernel.Gather(tileRows(&tile), kernel.Entries(*s.Sparse.Slice(int(rows[0]), int(rows[0])+left.Count)), right, panelSize, 1, 0)
			for r := 0; r < left.Count && s.means != nil; r++ {
				kernel.Axpy(perCol(tile[:], r)[:], -float32(s.dimensions)*s.means[rows[r]], perCol(s.means, panel)[:])
			}
		}
		tile.Within(&hits, &rowHalves, &rowBars, perCol(s.halves, panel), colBars)
		for r, i := range rows[:left.Count] {
			for hit := hits[r]; hit != 0; hit &= hit - 1 {
				if j := int32(panel*panelSize + bits.TrailingZeros64(hit)); i < j || i > j && !once {
					s.visit(worker, i, j)
				}
			}
		}
	}
}

// spread writes a panel of sparse points, times a factor, into scratch that is otherwise zero.
func (s *sweep) spread(scratch []float32, panel int, factor float32) {
	for i := panel * panelSize; i < min(s.n, (panel+1)*panelSize); i++ {
		index, values := s.Sparse.Row(i)
		for at, d := range index {
			scratch[int(d)*panelSize+i%panelSize] = factor * values[at]
		}
	}
}

// Pairs are pairs of points, with their squared distances, in no fixed order.
type Pairs struct {
	First, Second []int32
	Squared       []float32
}

// Within lists the pairs that are at most radius apart, which may be infinite. If there are more than most, it gives up and ok is false.
func Within(ctx context.Context, points Points, radius float64, most int) (lists []Pairs, ok bool, err error) {
	sweepCtx, giveUp := context.WithCancel(ctx)
	defer giveUp()
	n, _ := points.Size()
	lengths := make([]float64, n)
	for i := range lengths {
		lengths[i] = math.Sqrt(points.SquaredLength(i))
	}
	// A pair that is exactly radius apart in its file may be a little further in 32 bits.
	reach := func(i, j int32) float64 { return radius + 0x1p-21*(radius+lengths[i]+lengths[j]) }
	s, found := newSweep(ctx, points, 0), work.NewPerWorker[Pairs](ctx, nil)
	for i := range int32(n) {
		s.bars[i] = float32(reach(i, i) * reach(i, i) / 2)
	}
	var total atomic.Int64
	const batch = 1 << 12
	s.visit = func(worker int, i, j int32) {
		if squared := points.Squared(i, j); math.Sqrt(float64(squared)) <= reach(i, j) {
			own := found.Get(worker)
			own.First, own.Second, own.Squared = append(own.First, i), append(own.Second, j), append(own.Squared, squared)
			if len(own.First)%batch == 0 && total.Add(batch) > int64(most) {
				giveUp()
			}
		}
	}
	if s.allPairs(sweepCtx); ctx.Err() != nil {
		return nil, false, ctx.Err()
	}
	for worker := range work.Threads(ctx) {
		lists, most = append(lists, *found.Get(worker)), most-len(found.Get(worker).First)
	}
	return lists, most >= 0, nil
}
