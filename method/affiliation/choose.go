package affiliation

import (
	"context"
	"fmt"
	"maps"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/modularity"
)

// With fewer held-out edges than this, their likelihood is mostly luck.
const leastHeldOut = 20

// holdOut splits the pairs of a graph in two. The nodes are dealt into classes, and the pairs within a class are held
// out. The non-edges of either side then need no list or sample, since the totals of the classes give their sum.
type holdOut struct {
	class      []uint8
	seen, held *graph.Graph
}

func newHoldOut(g *graph.Graph, seed uint64) holdOut {
	order, random, class := work.Sequence(g.Len()), work.Stream(seed, classStream), make([]uint8, g.Len())
	random.Shuffle(order)
	for place, u := range order {
		class[u] = uint8(place % classes)
	}
	return holdOut{class, linksOf(g, func(u, v int32) bool { return class[u] != class[v] }), linksOf(g, func(u, v int32) bool { return u < v && class[u] == class[v] })}
}

// loss is minus the log-likelihood of the held-out pairs.
func (h holdOut) loss(l *likelihood) float64 {
	loss := floats.Sum(l.totals.heldOut())
	for u := range h.held.Len() {
		for _, v := range h.held.Neighbours(int32(u)) {
			shared := float64(kernel.Dot(l.f.Row(u), l.f.Row(int(v))))
			loss -= math.Log(1-unlinked(l.f.Rows)*math.Exp(-shared)) + shared
		}
	}
	return loss
}

// trial is one k that was tried, for the summary.
type trial struct {
	K    int     `json:"k"`
	Loss float64 `json:"loss"`
}

// chooseK is the k whose fit best predicts the held-out pairs. It goes up and down from Louvain's count, in ever finer steps.
func (o Options) chooseK(ctx context.Context, g *graph.Graph, seed uint64) (int, method.Remarks, error) {
	best, remarks, err := modularity.Suggest(ctx, g, strengths.MostChosen, seed)
	h := newHoldOut(g, seed)
	if best = max(1, best); err != nil || len(h.held.Targets) < leastHeldOut {
		return best, remarks, err
	}
	most, losses := min(strengths.MostChosen, g.Len()), map[int]float64{}
	try := func(k int) {
		if _, tried := losses[k]; tried || err != nil {
			return
		} else if err = fits(g, k, likelihoodMatrices); err != nil {
			return
		}
		work.Report(ctx, "choosing k", int64(len(losses)), 0)
		var l *likelihood
		if l, _, err = o.maximise(work.WithProgress(ctx, nil), h.seen, h.class, k, seed); err == nil {
			if losses[k] = h.loss(l); losses[k] < losses[best] {
				best = k
			}
		}
	}
	try(best)
	for _, ratio := range []float64{1.5, 1.2, 1.07} {
		for centre := 0; centre != best; {
			centre = best
			step := max(1, int(math.Round(float64(centre)*(ratio-1))))
			if try(min(most, centre+step)); centre == best {
				try(max(1, min(centre-1, int(math.Round(float64(centre)/ratio)))))
			}
		}
	}
	var trials []trial
	for _, k := range slices.Sorted(maps.Keys(losses)) {
		trials = append(trials, trial{k, losses[k]})
	}
	note := fmt.Sprintf("k = %d best predicts a held-out tenth of the pairs; -k sets it", best)
	if best == strengths.MostChosen {
		note = fmt.Sprintf("k = %d is the most that is tried, and more may fit better; -k sets it", best)
	}
	return best, method.Remarks{Warnings: []string{note}, Figures: map[string]any{"held_out": trials}}, err
}
