package ring

import (
	"cmp"
	"context"
	"errors"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method/dense"
)

const leakiestSweep = 0.25 // the highest conductance of a group

// sweep proposes, for each known account that no group has, the set around it
// that the fewest links leave. Those links may each be too weak to make a ring.
func (j *joiner) sweep(ctx context.Context, known *suspicion) error {
	if known == nil || !j.Clues.Has(link.Sweep) {
		return nil
	}
	g, accounts, err := linkGraph(ctx, j.Evidence, float32(knob("KS", 3.5)))
	if err != nil {
		return err
	}
	var seeds []int32
	for u, a := range accounts {
		if known.isKnown(a) && j.pieceOf[a] == graph.Unassigned {
			seeds = append(seeds, int32(u))
		}
	}
	sweepers := work.NewPerWorker(ctx, dense.NewSweeper(g).Fork)
	groups, errs := make([][]int32, len(seeds)), make([]error, len(seeds))
	err = work.Each(ctx, len(seeds), func(worker, i int) {
		var conductance float64
		if groups[i], conductance, errs[i] = sweepers.Get(worker).Sweep(ctx, seeds[i:i+1], dense.DefaultSweep()); conductance > leakiestSweep {
			groups[i] = nil
		}
	})
	if err = cmp.Or(err, errors.Join(errs...)); err != nil {
		return err
	}
	// What is left of a sweep, once other groups have had their accounts, may be in several parts.
	swept := work.Filled(g.Len(), graph.Unassigned)
	for i, nodes := range groups {
		for _, u := range nodes {
			if a := accounts[u]; swept[u] == graph.Unassigned && j.pieceOf[a] == graph.Unassigned && !j.victim[a] {
				swept[u] = int32(i)
			}
		}
	}
	parts, err := g.Components(ctx, swept)
	if err != nil {
		return err
	}
	first, seeded := int32(j.pieceOf.Count()), make([]bool, parts.Count())
	for _, u := range seeds {
		seeded[parts[u]] = swept[u] != graph.Unassigned
	}
	for u, part := range parts {
		if seeded[part] {
			j.pieceOf[accounts[u]] = first + part
			j.swept = append(j.swept, accounts[u])
		}
	}
	j.pieceOf.Prune(Smallest)
	return nil
}
