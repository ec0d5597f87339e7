package strengths

import (
	"context"
	"fmt"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/modularity"
)

// MostChosen bounds a k that the user did not give, since time and memory grow with it.
const MostChosen = 256

// FromLeiden is 1 for each node's own of k communities that Leiden finds.
func FromLeiden(ctx context.Context, g *graph.Graph, k int, seed uint64) (*linalg.Dense, error) {
	// Nodes with no edge would use up communities.
	var linked []int32
	place := work.Filled(g.Len(), graph.Unassigned)
	for u := range int32(g.Len()) {
		if len(g.Neighbours(u)) > 0 {
			place[u], linked = int32(len(linked)), append(linked, u)
		}
	}
	m := linalg.NewDense(g.Len(), k)
	if len(linked) <= k {
		for c, u := range linked {
			m.Row(int(u))[c] = 1
		}
		return m, nil
	} else if len(linked) < g.Len() {
		g = g.Induced(linked, func(u int32) int32 { return place[u] })
	}
	found, err := leidenAtScale(ctx, g, k, seed)
	if err != nil {
		return nil, err
	}
	for at, c := range found.Partition {
		m.Row(int(linked[at]))[c] = 1
	}
	return m, nil
}

// leidenAtScale lowers the resolution for as long as that leaves k sizeable communities. Those
// are better than what comes of merging many fine ones, as Leiden must for a small k.
func leidenAtScale(ctx context.Context, g *graph.Graph, k int, seed uint64) (*method.Result, error) {
	const (
		step, lowest = 0.7, 0.02
		sizeable     = 1.0 / 6 // of an even share of the nodes
	)
	leiden, resolution := modularity.NewLeiden(), 1.0
	for ; k > 1 && resolution*step > lowest; resolution *= step {
		leiden.Resolution = resolution * step
		found, err := leiden.Run(ctx, method.Input{Graph: g, Seed: seed})
		if err != nil {
			return nil, err
		} else if sizes := found.Partition.Sizes(); len(sizes) < k || float64(sizes[k-1]) < sizeable*float64(g.Len())/float64(k) {
			break
		}
	}
	leiden.Resolution = resolution
	return leiden.Run(ctx, method.Input{Graph: g, K: k, Seed: seed})
}

// Soften adds a random amount to every entry, so that a multiplicative update can raise any of them.
// A row gains about the given total.
func Soften(m *linalg.Dense, total float64, random work.Random) {
	for u := range m.Rows {
		row := m.Row(u)
		for c := range row {
			row[c] += float32(total / float64(m.Cols) * (0.5 + random.Float()))
		}
	}
}

// Descent is a stage of a fit.
type Descent struct {
	Stage      string
	Iterations int
	// Tolerance ends the stage when an iteration gains under this share of what all but the first have gained.
	// A share of the loss itself would not do: most of that is what no k communities can explain.
	Tolerance float64
}

// Run repeats a step that returns the loss after it.
func (d Descent) Run(ctx context.Context, step func() float64) (method.Loss, error) {
	var losses []float64
	for i := range d.Iterations {
		work.Report(ctx, d.Stage, int64(i), int64(d.Iterations))
		loss := step()
		if err := ctx.Err(); err != nil {
			return method.Loss{}, err
		} else if math.IsNaN(loss) || math.IsInf(loss, 0) {
			return method.Loss{}, fmt.Errorf("the numbers overflowed in %s; bring the options nearer to their defaults", d.Stage)
		}
		if losses = append(losses, loss); i > 0 && losses[i-1]-loss <= d.Tolerance*(losses[0]-loss) {
			break
		}
	}
	return method.Loss{Stage: d.Stage, Values: losses}, ctx.Err()
}
