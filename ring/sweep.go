package ring

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method/dense"
	"github.com/ringfinder/ringfinder/pattern"
)

const leakiestSweep = 0.25 // the highest conductance of a group

// sweep proposes, for each known account that no group has, the set around it
// that the fewest links leave. Those links may each be too weak to make a ring.
func (g *grouping) sweep(ctx context.Context, known *suspicion) error {
	if known == nil || !g.Clues.Has(link.Sweep) {
		return nil
	}
	links, accounts, err := linkGraph(ctx, g.Evidence, link.Weakest)
	if err != nil {
		return err
	}
	var seeds []int32
	for u, a := range accounts {
		if known.isKnown(a) && g.pieceOf[a] == graph.Unassigned {
			seeds = append(seeds, int32(u))
		}
	}
	sweepers := work.NewPerWorker(ctx, dense.NewSweeper(links).Fork)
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
	largest := dense.DefaultSweep().Largest
	if cut := len(slices.DeleteFunc(slices.Clone(groups), func(nodes []int32) bool { return len(nodes) < largest })); cut > 0 {
		g.caps = append(g.caps, pattern.Cap{Clue: link.Sweep, Limit: "group size", Cut: cut,
			Text: fmt.Sprintf("the sweep around %s stopped at %d accounts", words.Count(cut, "known account"), largest)})
	}
	// What is left of a sweep, once other groups have had their accounts, may be in several parts.
	swept := work.Filled(links.Len(), graph.Unassigned)
	for i, nodes := range groups {
		for _, u := range nodes {
			if a := accounts[u]; swept[u] == graph.Unassigned && g.pieceOf[a] == graph.Unassigned && !g.victim[a] {
				swept[u] = int32(i)
			}
		}
	}
	parts, err := links.Components(ctx, swept)
	if err != nil {
		return err
	}
	first, seeded := int32(g.pieceOf.Count()), make([]bool, parts.Count())
	for _, u := range seeds {
		seeded[parts[u]] = swept[u] != graph.Unassigned
	}
	for u, part := range parts {
		if seeded[part] {
			g.pieceOf[accounts[u]] = first + part
			g.swept = append(g.swept, accounts[u])
		}
	}
	g.pieceOf.Prune(Smallest)
	return nil
}
