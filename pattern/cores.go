package pattern

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method/dense"
)

const (
	shallowestCore = 4
	loosestCore    = 6 // a core has at most this many times k members
)

// findCores finds groups in which everyone deals with k others or more, for a k
// that few accounts reach. Circles of friends do too, so it is never strong alone.
func (p *payments) findCores(ctx context.Context, f *Found) error {
	var edges graph.Edges
	active := 0
	for a := range p.payers {
		active += int(min(1, p.payers[a]+p.payees[a]))
	}
	for _, pair := range p.e.Partners {
		if min(p.payers[pair.A]+p.payees[pair.A], p.payers[pair.B]+p.payees[pair.B]) >= shallowestCore {
			edges.Sources, edges.Targets = append(edges.Sources, pair.A), append(edges.Targets, pair.B)
		}
	}
	g, err := graph.Build(ctx, len(p.payers), false, edges)
	if err != nil {
		return err
	}
	core, err := dense.CoreNumbers(ctx, g)
	if err != nil {
		return err
	}
	// Cores nest. Each is taken at the deepest level that its members reach together.
	reach, sets := graph.Partition(core).Sizes(), graph.NewSets(len(core))
	for k := len(reach) - 2; k >= 0; k-- {
		reach[k] += reach[k+1]
	}
	for i, a := range edges.Sources {
		if b := edges.Targets[i]; core[a] >= shallowestCore && core[a] == core[b] {
			sets.Join(a, b)
		}
	}
	shells := sets.Partition().Prune(shallowestCore + 1)
	for _, accounts := range shells.Groups() {
		k := core[accounts[0]]
		if len(accounts) <= int(k) || len(accounts) > loosestCore*int(k) {
			continue
		}
		rarity := -math.Log(max(1e-3, float64(int(reach[k])-len(accounts)+1)/float64(active-len(accounts)+1)))
		pattern := &Pattern{Kind: PaymentCore, Clue: link.KCore, Soft: true, Depth: int(k), Strength: 1 + 0.55*rarity + min(1, math.Log(float64(k)/shallowestCore)/2), Pieces: float64(len(accounts) - 1)}
		for _, a := range accounts {
			m := Member{a, a, Core, pattern.Strength}
			for _, b := range g.Neighbours(a) {
				if shells[b] == shells[a] {
					m.With = b
					break
				}
			}
			pattern.Members = append(pattern.Members, m)
		}
		f.Patterns = append(f.Patterns, pattern)
	}
	return nil
}
