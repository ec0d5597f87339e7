package generate

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
)

// PerturbationKinds are what Perturbation.Kind may be.
var PerturbationKinds = []string{"structure", "attribute", "both", "none"}

// Perturbation makes some communities of any attributed graph anomalous. In structure, an inner edge has one end
// moved to a random outsider. In attribute, a member takes all the values of a random outsider.
type Perturbation struct {
	Kind     string  // one of PerturbationKinds
	Share    float64 // of the communities
	Strength float64 // the chance of each edge or member
	Seed     uint64
}

// DefaultPerturbation returns the default settings.
func DefaultPerturbation() Perturbation {
	return Perturbation{Kind: "both", Share: 0.1, Strength: 0.3, Seed: 1}
}

// Validate checks that the settings are in range.
func (p Perturbation) Validate() error {
	if !slices.Contains(PerturbationKinds, p.Kind) {
		return fmt.Errorf("--perturb must be one of %s, not %q", words.List(PerturbationKinds), p.Kind)
	}
	return cmp.Or(inRange("perturbed", p.Share, 0, 1), inRange("strength", p.Strength, 0, 1))
}

// Choose picks the Share, and at least one, of the communities that have three members and an outsider. It does not depend on the Kind.
func (p Perturbation) Choose(cover *graph.Cover) []int32 {
	if p.Kind == "none" || p.Share == 0 {
		return nil
	}
	open := slices.DeleteFunc(work.Sequence(cover.Len()), func(k int32) bool { return len(cover.Of(k)) < 3 || len(cover.Of(k)) == cover.Nodes })
	random := work.Stream(p.Seed, perturbStream)
	random.Shuffle(open)
	return sorted.Distinct(open[:min(len(open), max(1, int(math.Round(p.Share*float64(len(open))))))])
}

// Apply returns a copy in which the chosen communities, each of which has an outsider, are perturbed.
func (p Perturbation) Apply(ctx context.Context, a *Attributed, chosen []int32) (_ *Attributed, err error) {
	changed := *a
	if p.Kind == "attribute" || p.Kind == "both" {
		changed.Features, err = p.copyValues(ctx, a, chosen)
	}
	if err == nil && (p.Kind == "structure" || p.Kind == "both") {
		changed.Graph, err = p.moveEdges(ctx, a, chosen)
	}
	return &changed, err
}

// outsider draws a node that is not among the members, which are in increasing order.
func outsider(members []int32, nodes int, random *work.Random) int32 {
	place := random.Below(nodes - len(members))
	return int32(place + sort.Search(len(members), func(i int) bool { return int(members[i])-i > place }))
}

func (p Perturbation) copyValues(ctx context.Context, a *Attributed, chosen []int32) (*feature.Table, error) {
	n, random := a.Graph.Len(), work.Stream(p.Seed, perturbStream, 1)
	model := graph.Partition(work.Sequence(n)) // whose values each node gets
	for _, k := range chosen {
		for _, u := range a.Communities.Of(k) {
			if random.Float() < p.Strength {
				model[u] = outsider(a.Communities.Of(k), n, &random)
			}
		}
	}
	takers, t := model.Cover(), *a.Features
	t.Columns = slices.Clone(t.Columns)
	return &t, work.Each(ctx, len(t.Columns), func(_, c int) {
		column := &t.Columns[c]
		if column.Nodes = nil; t.Sparse {
			for _, u := range a.Features.Columns[c].Nodes {
				if int(u) < takers.Len() {
					column.Nodes = append(column.Nodes, takers.Of(u)...)
				}
			}
			slices.Sort(column.Nodes)
			column.Values = make([]float64, len(column.Nodes))
		} else {
			column.Values = make([]float64, n)
		}
		for at := range column.Values {
			u := int32(at)
			if t.Sparse {
				u = column.Nodes[at]
			}
			column.Values[at] = a.Features.At(model[u], c)
		}
	})
}

func (p Perturbation) moveEdges(ctx context.Context, a *Attributed, chosen []int32) (*graph.Graph, error) {
	const tries = 20 // to find an outsider that is not a neighbour already
	g, random, made := a.Graph, work.Stream(p.Seed, perturbStream, 2), map[[2]int32]bool{}
	byNode, edges := a.Communities.ByNode(), g.EdgeList()
	for i, u := range edges.Sources {
		for _, k := range byNode.Of(u) {
			if v := edges.Targets[i]; u == v || !sorted.Has(chosen, k) || !sorted.Has(byNode.Of(v), k) || random.Float() >= p.Strength {
				continue
			}
			end := random.Below(2)
			for range tries {
				pair := [2]int32{u, edges.Targets[i]}
				if pair[end] = outsider(a.Communities.Of(k), g.Len(), &random); !g.Directed {
					slices.Sort(pair[:])
				}
				if !made[pair] && !sorted.Has(g.Neighbours(pair[0]), pair[1]) {
					made[pair], edges.Sources[i], edges.Targets[i] = true, pair[0], pair[1]
					break
				}
			}
			break
		}
	}
	moved, err := graph.Build(ctx, g.Len(), g.Directed, edges)
	if err == nil {
		moved.IDs = g.IDs
	}
	return moved, err
}
