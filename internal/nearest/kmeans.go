package nearest

import (
	"cmp"
	"context"
	"math"
	"slices"
	"sync"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// KMeans is Lloyd's algorithm from greedy k-means++ starts (Arthur and Vassilvitskii, 2007).
// Every start runs until it gains little, and the best then runs to its end.
type KMeans struct {
	K      int // from 1 to the number of points
	Starts int // 0 is 10
	Rounds int // most in a start; 0 is 300
	Seed   uint64
}

// Clusters are what KMeans found. None is empty, unless there are fewer distinct points than K.
type Clusters struct {
	Partition graph.Partition // numbered as the centres are
	Centres   *linalg.Dense
	Inertia   float64 // the sum of the squared distances to the centres
}

// Shares of the inertia that a round must gain for a start, and for the best one, to go on.
const startGain, finalGain = 1e-4, 1e-7

// Run clusters the rows of a matrix.
func (m KMeans) Run(ctx context.Context, points *linalg.Dense) (*Clusters, error) {
	p := pack(ctx, Points{Dense: points})
	starts, rounds := cmp.Or(m.Starts, 10), cmp.Or(m.Rounds, 300)
	// Starts side by side need not wait for one another; spare threads work within them.
	within := work.WithProgress(work.WithThreads(ctx, max(1, work.Threads(ctx)/starts)), nil)
	var best *lloyd
	var lock sync.Mutex
	err := work.Each(ctx, starts, func(_, start int) {
		work.Report(ctx, "k-means", int64(start), int64(starts))
		l := newLloyd(p, p.seed(within, m.K, work.Stream(m.Seed, uint64(start))), start)
		l.run(within, rounds, startGain)
		lock.Lock()
		defer lock.Unlock()
		if best == nil || l.inertia < best.inertia || l.inertia == best.inertia && start < best.start {
			best = l
		}
	})
	if err != nil {
		return nil, err
	}
	best.run(ctx, rounds, finalGain)
	for c := range m.K {
		kernel.Axpy(best.centres.Row(c), 1, p.origin)
	}
	return &Clusters{best.cluster, best.centres, best.inertia}, ctx.Err()
}

// Assign gives each point its nearest centre.
func Assign(ctx context.Context, points, centres *linalg.Dense) graph.Partition {
	p := pack(ctx, Points{Dense: points})
	centres = centres.FirstCols(centres.Cols)
	recentre(centres, p.origin)
	nearest := make(graph.Partition, len(p.halves))
	p.assign(ctx, centres, nearest, make([]float32, len(p.halves)))
	return nearest[:p.n]
}

// recentre takes origin, which may be nil, from each row, and returns half their squared lengths.
func recentre(rows *linalg.Dense, origin []float32) []float32 {
	halves := make([]float32, rows.Rows)
	for i := range halves {
		kernel.Axpy(rows.Row(i), -1, origin)
		halves[i] = kernel.Dot(rows.Row(i), rows.Row(i)) / 2
	}
	return halves
}

// assign finds each point's nearest centre, and half the squared distance to it.
func (p *panels) assign(ctx context.Context, centres *linalg.Dense, nearest []int32, distances []float32) {
	halves := recentre(centres, nil)
	work.Ranges(ctx, p.count(), 64, func(_, lo, hi int) {
		var (
			tile      kernel.Tile
			rowHalves kernel.PerRow
			names     [kernel.TileRows]int32
		)
		left := kernel.Picked{Data: centres.Data, Count: kernel.TileRows, Step: 1}
		for panel := lo; panel < hi; panel++ {
			least := perCol(distances, panel)
			*least = endless
			for first := 0; first < centres.Rows; first += kernel.TileRows {
				for r := range names {
					c := min(first+r, centres.Rows-1)
					left.Starts[r], rowHalves[r], names[r] = c*centres.Stride, halves[c], int32(c)
				}
				kernel.Product(tileRows(&tile), &left, p.panel(panel), p.dimensions, panelSize, false)
				tile.Closest(least, perCol(nearest, panel), &rowHalves, &names)
			}
			kernel.Axpy(least[:], 1, perCol(p.halves, panel)[:])
		}
	})
}

var endless = kernel.PerCol(work.Filled(panelSize, float32(math.Inf(1))))

// lloyd is one start. Its centres are about the origin of the panels.
type lloyd struct {
	*panels
	start, rounds int
	centres       *linalg.Dense
	cluster       graph.Partition
	sums          []float64 // of each cluster's points, kept up as they move
	sizes         []int
	inertia       float64
}

func newLloyd(p *panels, centres *linalg.Dense, start int) *lloyd {
	return &lloyd{panels: p, start: start, centres: centres, cluster: work.Filled(p.n, graph.Unassigned),
		sums: make([]float64, centres.Rows*p.dimensions), sizes: make([]int, centres.Rows), inertia: math.Inf(1)}
}

func (l *lloyd) run(ctx context.Context, most int, leastGain float64) {
	nearest, distances := make([]int32, len(l.halves)), make([]float32, len(l.halves))
	for ; l.rounds < most; l.rounds++ {
		if l.assign(ctx, l.centres, nearest, distances); ctx.Err() != nil {
			return
		}
		before, moved, total := l.inertia, false, 0.0
		for i, c := range nearest[:l.n] {
			if total += float64(distances[i]); c != l.cluster[i] {
				l.move(i, c)
				moved = true
			}
		}
		l.inertia = max(0, 2*total)
		refilled := l.refill(distances)
		for c, size := range l.sizes {
			for d := 0; d < l.dimensions && size > 0; d++ {
				l.centres.Row(c)[d] = float32(l.sums[c*l.dimensions+d]/float64(size) - float64(l.origin[d]))
			}
		}
		if !refilled && (!moved || before-l.inertia <= leastGain*l.inertia) {
			return
		}
	}
}

func (l *lloyd) move(i int, to int32) {
	add := func(c int32, sign float64) {
		l.sizes[c] += int(sign)
		sum := l.sums[int(c)*l.dimensions:][:l.dimensions]
		for d, x := range l.Dense.Row(i)[:len(sum)] {
			sum[d] += sign * float64(x)
		}
	}
	if from := l.cluster[i]; from != graph.Unassigned {
		add(from, -1)
	}
	add(to, 1)
	l.cluster[i] = to
}

// refill gives each empty cluster the point, with its copies, that is furthest from its centre and would leave others behind.
func (l *lloyd) refill(distances []float32) (any bool) {
	for empty := slices.Index(l.sizes, 0); empty >= 0; empty = slices.Index(l.sizes, 0) {
		member, varied := work.Filled(len(l.sizes), -1), make([]bool, len(l.sizes))
		for i, c := range l.cluster {
			if member[c] < 0 {
				member[c] = i
			}
			varied[c] = varied[c] || !slices.Equal(l.Dense.Row(i), l.Dense.Row(member[c]))
		}
		furthest := -1
		for i, c := range l.cluster {
			if varied[c] && (furthest < 0 || distances[i] > distances[furthest]) {
				furthest = i
			}
		}
		if furthest < 0 {
			break
		}
		from := l.cluster[furthest]
		for i, c := range l.cluster {
			if c == from && slices.Equal(l.Dense.Row(i), l.Dense.Row(furthest)) {
				l.move(i, int32(empty))
			}
		}
		any = true
	}
	// Points that differ only in their last digits would be moved back and forth for ever.
	return any && l.rounds < 20
}
