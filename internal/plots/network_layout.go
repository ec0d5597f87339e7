package plots

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	nodeRoom   = 0.62 // the radius kept clear around a node, where n nodes get a disc of radius √n
	discRoom   = 1.15 // the radius kept clear around a disc, as a multiple of its own
	wideAspect = 1.7
)

// tie is an edge between two of the nodes of a drawing.
type tie struct {
	a, b   int32
	weight float64
}

// layOut gives each group of a partition a disc, near the discs it is tied to,
// and then places each group's nodes within its disc, so that groups never mix.
// A node's place is measured from its disc's centre.
func layOut(ctx context.Context, group graph.Partition, ties []tie) (discs []body, places []point, err error) {
	groups := group.Groups()
	discs, places = make([]body, len(groups)), make([]point, len(group))
	crowds, seat := make([]crowd, len(groups)), make([]int32, len(group))
	for k, members := range groups {
		crowds[k] = crowd{bodies: make([]body, len(members)), fill: nodeRoom * nodeRoom, aspect: 1}
		for i, u := range members {
			seat[u], crowds[k].bodies[i].radius = int32(i), nodeRoom
		}
		discs[k].radius = discRoom * crowds[k].reach()
	}
	bothWays := func(do func(u, v int32, weight float64)) {
		for _, t := range ties {
			weight := math.Sqrt(t.weight) // so that a few heavy edges do not decide everything
			do(t.a, t.b, weight)
			do(t.b, t.a, weight)
		}
	}
	strength, springAt := make([]float64, len(group)), map[[2]int32]int{}
	bothWays(func(u, v int32, weight float64) {
		strength[u] += weight
		if pair := [2]int32{group[u], group[v]}; pair[0] != pair[1] {
			disc := &discs[pair[0]]
			if _, known := springAt[pair]; !known {
				springAt[pair], disc.springs = len(disc.springs), append(disc.springs, spring{to: pair[1]})
			}
			disc.springs[springAt[pair]].weight += weight
		}
	})
	settleDiscs(discs)
	bothWays(func(u, v int32, weight float64) {
		node, own := &crowds[group[u]].bodies[seat[u]], discs[group[u]]
		if group[u] == group[v] {
			node.springs = append(node.springs, spring{seat[v], weight})
			return
		}
		// A node leans to the side where its outside neighbours are.
		towards := discs[group[v]].minus(own.point)
		node.pull = node.pull.plus(towards.times(2 * own.radius * weight / strength[u] / (towards.length() + 1e-9)))
	})
	err = work.Each(ctx, len(groups), func(_, k int) {
		crowds[k].settle(uint64(k))
		for i, u := range groups[k] {
			places[u] = crowds[k].bodies[i].point
		}
	})
	return discs, places, err
}

func settleDiscs(discs []body) { crowd{bodies: discs, fill: 0.6, aspect: wideAspect}.settle(0) }
