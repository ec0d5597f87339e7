package walk

import (
	"context"
	"math"
	"slices"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
)

// trainer fits skip-gram vectors to random walks, in parallel and yet repeatably.
//
// In each round a fixed number of lanes each take a few walks. A lane changes in place the rows that no other lane
// needs, and copies the rest; the changes to the copies are then added up in the order of the lanes. Threads only decide who runs a lane.
type trainer struct {
	Options
	*walker
	seed   uint64
	linked []int32 // the nodes that have an edge
	// model has a row for each node, then as many for the tree's inner nodes or the nodes as outputs, then any others,
	// and then the room for each lane's copies.
	model *linalg.Dense
	tree  []branch // for hierarchical softmax
	noise []slot   // for negative sampling
	uses  []use    // by row
	lanes []*lane
	round uint32
	// pull, if it is set, takes further steps on a lane's rows.
	pull func(l *lane, progress float64, rate float32)
}

// use is what the lanes do with a row in a round.
type use struct {
	claim  atomic.Uint32 // twice the round; one more if several lanes need the row
	merged uint32        // the round of heat
	heat   float32       // how far the lanes merged so far have moved it towards where all would take it
}

const (
	walksPerLane = 4
	// One update at rate r takes a row about this times r of the way to its best place.
	curvature = 0.5
	lastRate  = 0.004 // as a share of the first
)

func newTrainer(ctx context.Context, g *graph.Graph, o Options, bias Bias, moreRows int, seed uint64) (*trainer, error) {
	n := g.Len()
	g, err := g.Undirected(ctx)
	if err != nil {
		return nil, err
	}
	w, err := newWalker(ctx, g, bias)
	if err != nil {
		return nil, err
	}
	components, err := g.Components(ctx, nil)
	if err != nil {
		return nil, err
	}
	t := &trainer{Options: o, walker: w, seed: seed, uses: work.Large[use](2*n + moreRows)}
	t.linked = slices.DeleteFunc(work.Sequence(n), func(u int32) bool { return len(g.Neighbours(u)) == 0 })
	outputs := 2 // rows for each visit
	if visits := w.visits(components); o.Negative == 0 {
		t.tree, outputs = huffman(t.linked, visits, work.Stream(seed, 0))
	} else {
		for u, count := range visits {
			visits[u] = math.Pow(count, 0.75)
		}
		t.noise = make([]slot, n)
		fillAlias(t.noise, visits)
	}
	// In a small graph the lanes would all learn the same few rows, and most of their work would be dropped.
	count := 1
	for count < 16 && 2*count*count*128 <= len(t.linked) {
		count *= 2
	}
	room := min(len(t.uses), (1+outputs)*walksPerLane*o.Length+4*o.Negative+1+moreRows)
	if err := work.Fits(2*linalg.Bytes(len(t.uses), o.Dimensions), "training the vectors", "lower --dimensions, or use leiden"); err != nil {
		return nil, err
	}
	t.model = linalg.NewDense(len(t.uses)+count*room, o.Dimensions)
	for i := range count {
		t.lanes = append(t.lanes, newLane(t, int32(len(t.uses)+i*room)))
	}
	return t, work.Ranges(ctx, len(t.linked), 4096, func(_, lo, hi int) {
		for _, u := range t.linked[lo:hi] {
			row, random := t.model.Row(int(u)), work.Stream(seed, 1, uint64(u))
			for d := range row {
				row[d] = float32(2*random.Float()-1) / float32(len(row))
			}
		}
	})
}

func (t *trainer) passes() int { return t.Walks * t.Epochs }

// pass learns from one walk from each node. The rate falls linearly over all passes.
func (t *trainer) pass(ctx context.Context, number int) error {
	team, shards := work.NewTeam(ctx), min(work.Threads(ctx), len(t.lanes))
	if len(t.lanes) == 1 {
		team.Close() // its caller then does all the work
	}
	defer team.Close()
	order, random := slices.Clone(t.linked), work.Stream(t.seed, 2, uint64(number%t.Walks))
	random.Shuffle(order)
	for first := 0; first < len(order) && ctx.Err() == nil; first += walksPerLane * len(t.lanes) {
		done, total := number*len(order)+first, t.passes()*len(order)
		if t.round++; t.round%64 == 0 {
			work.Report(ctx, "learning from walks", int64(done), int64(total))
		}
		progress := float64(done) / float64(total)
		rate := float32(t.Rate * (1 - progress*(1-lastRate)))
		team.Each(len(t.lanes), func(_, i int) {
			lo, l := min(len(order), first+i*walksPerLane), t.lanes[i]
			// A later epoch repeats the walks, but not the windows or the noise.
			l.plan(order[lo:min(len(order), lo+walksPerLane)], work.Stream(t.seed, 3, uint64(number%t.Walks), uint64(lo)), work.Stream(t.seed, 4, uint64(number), uint64(lo)))
		})
		team.Each(len(t.lanes), func(_, i int) {
			l := t.lanes[i]
			l.fetch()
			if l.learn(rate); t.pull != nil {
				t.pull(l, progress, rate)
			}
			l.leaveChanges()
		})
		team.Each(shards, func(_, shard int) { t.merge(shard, shards, rate) })
	}
	return ctx.Err()
}

// merge adds the lanes' changes to some of the rows. Rows that every lane has moved far, such
// as the top of the tree, would overshoot if all counted in full, so later ones count less.
func (t *trainer) merge(shard, shards int, rate float32) {
	for _, l := range t.lanes {
		for _, place := range l.copied {
			row := l.rows[place]
			if int(uint64(uint32(row>>4)*0x9e3779b9)*uint64(shards)>>32) != shard { // by cache lines of uses
				continue
			}
			u := &t.uses[row]
			if u.merged != t.round {
				u.merged, u.heat = t.round, 0
			}
			kernel.Axpy(t.padded(row), 1/(1+u.heat), l.row(place))
			u.heat += curvature * rate * l.updates[place]
		}
	}
}

func (t *trainer) padded(row int32) []float32 {
	return t.model.Data[int(row)*t.model.Stride:][:t.model.Stride]
}
