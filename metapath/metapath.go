// Package metapath derives, from relations among several kinds of node, a graph of one kind.
//
// A path such as author-paper-author joins two authors by the chance that a random walk along it leads from one to
// the other, either way. Where a walk has many ways to go they are sampled, without bias, so that the pairs of a hub are never listed.
package metapath

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Relation is edges whose sources are of one mode and whose targets are of another, or of the same.
// One id in two modes is two nodes.
type Relation struct {
	From, To string
	*graphio.Network
}

// Options say how paths are followed.
type Options struct {
	Ways int // a step that has more than this many is sampled
	Seed uint64
}

// DefaultWays is enough to place a node among its kind.
const DefaultWays = 64

// Modes splits a path, which must end in the mode where it begins.
func Modes(path string) ([]string, error) {
	modes := strings.Split(path, "-")
	if len(modes) < 2 || slices.Contains(modes, "") || modes[0] != modes[len(modes)-1] {
		return nil, fmt.Errorf("%q is not a path; it must end where it begins, as author-paper-author does", path)
	}
	return modes, nil
}

// Follow gives the undirected graph of a path, with every node of its first mode.
func Follow(ctx context.Context, relations []Relation, path string, o Options) (*graphio.Network, error) {
	modes, err := Modes(path)
	if err != nil {
		return nil, err
	} else if o.Ways < 1 {
		return nil, fmt.Errorf("a step must have 1 or more ways, not %d", o.Ways)
	}
	nodes, steps := NodesByMode(relations), make([]*step, len(modes)-1)
	for i := range steps {
		if steps[i], err = newStep(ctx, relations, nodes, modes[i], modes[i+1]); err != nil {
			return nil, err
		}
	}
	view := &graphio.Network{Path: path, Nodes: nodes[modes[0]]}
	if err := work.Fits(50*float64(view.Nodes.Len())*float64(min(o.Ways, view.Nodes.Len())), "the edges of "+path, "lower --ways"); err != nil {
		return nil, err
	}
	view.Edges, err = work.Gather(ctx, view.Nodes.Len(), 256, func(_, lo, hi int) graph.Edges {
		var here, next []visit
		edges := graph.Edges{Weights: []float64{}}
		for u := int32(lo); u < int32(hi); u++ {
			random := work.Stream(o.Seed, uint64(u))
			here = append(here[:0], visit{u, 1})
			for _, s := range steps {
				here, next = merged(s.take(next[:0], here, o.Ways, &random)), here
			}
			for _, v := range here {
				if v.node != u {
					edges.Sources, edges.Targets, edges.Weights = append(edges.Sources, u), append(edges.Targets, v.node), append(edges.Weights, v.chance)
				}
			}
		}
		return edges
	})
	return view, err
}

// NodesByMode lists the ids of each mode, in natural order.
func NodesByMode(relations []Relation) map[string]*ids.List {
	nodes := map[string]*ids.List{}
	for _, r := range relations {
		for side, mode := range []string{r.From, r.To} {
			seen := make([]bool, r.Nodes.Len())
			for _, edges := range r.Edges {
				for _, u := range [][]int32{edges.Sources, edges.Targets}[side] {
					seen[u] = true
				}
			}
			own := r.Nodes.Pick(slices.DeleteFunc(work.Sequence(len(seen)), func(u int32) bool { return !seen[u] }))
			nodes[mode] = cmp.Or(nodes[mode], &ids.List{}).Union(own)
		}
	}
	return nodes
}

// visit is the chance that a walk stands at a node.
type visit struct {
	node   int32
	chance float64
}

func merged(visits []visit) []visit {
	slices.SortStableFunc(visits, func(a, b visit) int { return cmp.Compare(a.node, b.node) })
	kept := visits[:0]
	for _, v := range visits {
		if last := len(kept) - 1; last >= 0 && kept[last].node == v.node {
			kept[last].chance += v.chance
		} else {
			kept = append(kept, v)
		}
	}
	return kept
}

// step leads from one mode to the next.
type step struct {
	*graph.Graph
	upTo []float64 // beside Targets: the chance of the edges of that row up to this one
}

func newStep(ctx context.Context, relations []Relation, nodes map[string]*ids.List, from, to string) (*step, error) {
	var lists []graph.Edges
	given, found := map[string]bool{}, false
	for _, r := range relations {
		given[r.From+"-"+r.To] = true
		for _, forward := range []bool{true, false} {
			if forward && (r.From != from || r.To != to) || !forward && (r.To != from || r.From != to) {
				continue
			}
			found = true
			sourceOf, targetOf := nodes[from].Match(r.Nodes), nodes[to].Match(r.Nodes)
			for _, edges := range r.Edges {
				if slices.ContainsFunc(edges.Weights, func(w float64) bool { return !graph.ValidWeight(w) }) {
					return nil, fmt.Errorf("%s has a negative weight, which no walk can follow; use --unweighted", r.Path)
				} else if !forward {
					edges.Sources, edges.Targets = edges.Targets, edges.Sources
				}
				lists = append(lists, graph.Edges{Sources: renumbered(edges.Sources, sourceOf), Targets: renumbered(edges.Targets, targetOf), Weights: edges.Weights})
			}
		}
	}
	if !found {
		return nil, fmt.Errorf("no file joins %s and %s; they join %s", from, to, strings.Join(slices.Sorted(maps.Keys(given)), ", "))
	}
	g, err := graph.Build(ctx, max(nodes[from].Len(), nodes[to].Len()), true, lists...)
	if err != nil {
		return nil, err
	}
	s := &step{g, work.Large[float64](len(g.Targets))}
	for u := range int32(g.Len()) {
		row, total := s.upTo[g.Offsets[u]:g.Offsets[u+1]], 0.0
		for i := range row {
			total += g.Weight(u, i)
			row[i] = total
		}
		for i := range row {
			row[i] /= total
		}
	}
	return s, nil
}

func renumbered(nodes, number []int32) []int32 {
	others := make([]int32, len(nodes))
	for i, u := range nodes {
		others[i] = number[u]
	}
	return others
}

// take appends where the walk goes next: everywhere, or if that is more than so many ways, to evenly spaced points of its chances.
func (s *step) take(next, here []visit, ways int, random *work.Random) []visit {
	count, total := 0, 0.0
	for _, v := range here {
		if own := len(s.Neighbours(v.node)); own > 0 {
			count, total = count+own, total+v.chance
		}
	}
	gap := total / float64(ways)
	point := gap * random.Float()
	for _, v := range here {
		targets, upTo, below := s.Neighbours(v.node), s.upTo[s.Offsets[v.node]:s.Offsets[v.node+1]], 0.0
		if count <= ways {
			for i, target := range targets {
				next, below = append(next, visit{target, v.chance * (upTo[i] - below)}), upTo[i]
			}
		} else if len(targets) > 0 && gap > 0 {
			for ; point < v.chance; point += gap {
				i, _ := slices.BinarySearch(upTo, point/v.chance)
				next = append(next, visit{targets[min(i, len(targets)-1)], gap})
			}
			point -= v.chance
		}
	}
	return next
}
