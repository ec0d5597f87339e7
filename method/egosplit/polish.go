package egosplit

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// A node's weight to a community is judged against its weight to the one that it gives most.
const (
	polishRounds = 3
	stayingShare = 0.4
	joiningShare = 0.6
)

// polish is not in the paper. Where groups are sparse, so are ego-nets, and a
// group comes out as shards that share many nodes, beside triangles of chance.
func polish(ctx context.Context, g *graph.Graph, c *graph.Cover, smallest int) (_ *graph.Cover, err error) {
	weights := g.RelativeWeights()
	for round := range polishRounds {
		if round == polishRounds-1 {
			if c, err = gatherLeftovers(ctx, g, c, smallest); err != nil {
				return nil, err
			}
		}
		if c, err = absorb(ctx, c); err != nil {
			return nil, err
		}
		if c, err = settle(ctx, g, weights, c); err != nil {
			return nil, err
		}
		c = c.BySize(smallest)
	}
	return c, nil
}

// gatherLeftovers makes a community of each small connected set of nodes that are in none, if most of
// their edges stay among them. A ring of four can fall into two pairs, and both would be dropped.
func gatherLeftovers(ctx context.Context, g *graph.Graph, c *graph.Cover, smallest int) (*graph.Cover, error) {
	const largest = 50
	p, _ := c.Partition()
	pieces, err := g.Components(ctx, p)
	if err != nil {
		return nil, err
	}
	all, sets := &graph.Cover{Nodes: c.Nodes, Start: slices.Clone(c.Start), Members: slices.Clone(c.Members)}, pieces.Cover()
	for k := range int32(sets.Len()) {
		nodes, inside, arcs := sets.Of(k), 0, 0
		if p[nodes[0]] != graph.Unassigned || len(nodes) < smallest || len(nodes) > largest {
			continue
		}
		for _, u := range nodes {
			for _, v := range g.Neighbours(u) {
				if arcs++; pieces[v] == k {
					inside++
				}
			}
		}
		if 2*inside > arcs {
			all.Members = append(all.Members, nodes...)
			all.Start = append(all.Start, int32(len(all.Members)))
		}
	}
	return all.BySize(smallest), nil
}

// absorb gives each community to the larger one, if any, that holds over half of it beyond what chance gives. c is in order of size.
func absorb(ctx context.Context, c *graph.Cover) (*graph.Cover, error) {
	byNode, into, tallies := c.ByNode(), work.Sequence(c.Len()), newTallies(ctx, c)
	err := work.Ranges(ctx, c.Len(), 256, func(worker, lo, hi int) {
		t := tallies.Get(worker)
		for k := int32(lo); k < int32(hi); k++ {
			for _, u := range c.Of(k) {
				for _, other := range firstFew(byNode.Of(u)) {
					if other < k {
						t.add(other, 1)
					}
				}
			}
			most := 0.5
			for _, other := range t.touched {
				chance := float64(len(c.Of(other))) / float64(c.Nodes+1)
				if share := (float64(t.of[other].count)/float64(len(c.Of(k))) - chance) / (1 - chance); share > most {
					into[k], most = other, share
				}
			}
			t.clear()
		}
	})
	communities := make([]int32, 0, len(c.Members))
	for k := range int32(c.Len()) {
		into[k] = into[into[k]]
		for range c.Of(k) {
			communities = append(communities, into[k])
		}
	}
	return graph.NewCover(c.Nodes, c.Len(), c.Members, communities), err
}

// firstFew bounds the work on a hub that is in thousands of communities. They are its largest.
func firstFew(communities []int32) []int32 { return communities[:min(len(communities), 64)] }

// membership is a node in a community. A weak one gives it little of its weight, yet is linked to most of it.
type membership struct {
	node, community int32
	weak            bool
}

// settle lets each node leave the communities to which it gives little, and join those to which it gives much.
func settle(ctx context.Context, g *graph.Graph, weights []float32, c *graph.Cover) (*graph.Cover, error) {
	byNode, tallies, shares := c.ByNode(), newTallies(ctx, c), make([]float64, c.Len())
	for k := range shares {
		for _, u := range c.Of(int32(k)) {
			shares[k] += float64(len(g.Neighbours(u))) / float64(len(g.Targets))
		}
	}
	lists, err := work.Gather(ctx, g.Len(), 1024, func(worker, lo, hi int) (list []membership) {
		t := tallies.Get(worker)
		for u := int32(lo); u < int32(hi); u++ {
			degree, most := t.addNeighbours(g, weights, u, byNode), 0.0
			for _, k := range t.touched { // less what chance gives, or a large community would snowball
				t.of[k].weight = max(0, t.of[k].weight-degree*shares[k])
				most = max(most, t.of[k].weight)
			}
			for _, k := range byNode.Of(u) {
				if weak := t.of[k].weight < stayingShare*most; !weak || 4*int(t.of[k].count) >= 3*(len(c.Of(k))-1) {
					list, t.of[k].count = append(list, membership{u, k, weak}), 0
				}
			}
			for _, k := range t.touched {
				if t.of[k].weight > joiningShare*most && t.of[k].count >= 2 {
					list = append(list, membership{u, k, false})
				}
			}
			t.clear()
		}
		return list
	})
	// A hub stays in a small ring that its other members are true to. A triangle that none is true to goes.
	const surelyReal = 5
	all, firm := work.Join(lists), make([]int, c.Len())
	for _, m := range all {
		if !m.weak {
			firm[m.community]++
		}
	}
	nodes, communities := make([]int32, len(all)), work.Filled(len(all), graph.Unassigned)
	for i, m := range all {
		if size := len(c.Of(m.community)); !m.weak || size >= surelyReal || 2*firm[m.community] > size {
			nodes[i], communities[i] = m.node, m.community
		}
	}
	return graph.NewCover(c.Nodes, c.Len(), nodes, communities), err
}

// tally sums by community, in time proportional to what is added.
type tally struct {
	of      []sum
	touched []int32
	warmed  int32
}

type sum struct {
	weight float64
	count  int32
}

func newTallies(ctx context.Context, c *graph.Cover) *work.PerWorker[tally] {
	return work.NewPerWorker(ctx, func() *tally { return &tally{of: make([]sum, c.Len())} })
}

func (t *tally) add(k int32, w float64) {
	if t.of[k].count == 0 {
		t.touched = append(t.touched, k)
	}
	t.of[k] = sum{t.of[k].weight + w, t.of[k].count + 1}
}

// addNeighbours counts a hub for its largest communities, and for those that it shares with u.
func (t *tally) addNeighbours(g *graph.Graph, weights []float32, u int32, byNode *graph.Cover) (degree float64) {
	t.warmed += warmRows(byNode.Members, byNode.Start, g.Neighbours(u))
	for i, v := range g.Neighbours(u) {
		w, all := 1.0, byNode.Of(v)
		if v == u {
			continue
		} else if weights != nil {
			w = float64(weights[g.Offsets[u]+int64(i)])
		}
		degree += w
		few := firstFew(all)
		for _, k := range few {
			t.add(k, w)
		}
		if len(few) == len(all) {
			continue
		}
		for _, k := range byNode.Of(u) {
			if _, shared := slices.BinarySearch(all[len(few):], k); shared {
				t.add(k, w)
			}
		}
	}
	return degree
}

func (t *tally) clear() {
	for _, k := range t.touched {
		t.of[k] = sum{}
	}
	t.touched = t.touched[:0]
}
