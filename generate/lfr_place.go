package generate

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// placement is a seating in which every node has a degree that its communities can hold.
type placement struct {
	*seating
	seatsOf radix.Groups // of each community
	degrees []degree
	kept    []float64 // by community, if they differ in mixing: the share of its members' edges that stay inside
	usual   float64   // that share on average, by which the degrees were divided
}

func (o LFR) drawKept(communities int, random *work.Random) (kept []float64) {
	for c := 0; c < communities && o.MixingSpread > 0; c++ {
		kept = append(kept, 1-o.Mixing+o.MixingSpread*(2*random.Float()-1))
	}
	return kept
}

// inside is how many of u's edges are inside its communities. One that has several goes by the mixing of the first.
func (p *placement) inside(u int32) int32 {
	if p.kept == nil {
		return p.degrees[u].inside
	}
	return min(p.places(u), int32(math.Round(p.kept[p.of(u)[0]]*float64(p.degrees[u].all))))
}

// place draws communities until some can hold the degrees. A small graph gets
// more attempts, since luck plays a greater part in it.
func (o LFR) place(ctx context.Context, degrees []degree) (p *placement, err error) {
	random := work.Stream(o.Seed, layoutStream)
	ranked := byFalling(len(degrees), int32(o.MaxDegree), func(i int32) int32 { return degrees[i].inside })
	for range max(2, min(40, 1_000_000/o.seats())) {
		var s *seating
		if s, err = o.seat(ctx, o.drawSizes(&random), &random); err == nil {
			p = &placement{s, radix.Group(s.community, len(s.sizes)), work.Large[degree](o.Nodes), o.drawKept(len(s.sizes), &random), 1 - o.Mixing}
			if p.deal(degrees, ranked, &random) && float64(p.relieve(ctx, &random)) <= tolerance/10*o.MeanDegree*float64(o.Nodes) {
				return p, ctx.Err()
			}
			err = errCrowded
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
	}
	return nil, err
}

// byFalling orders 0..n-1 by a key; keys above highest count as highest.
func byFalling(n int, highest int32, key func(int32) int32) []int32 {
	ranks := work.Sequence(n)
	for i := range ranks {
		ranks[i] = max(0, highest-key(int32(i)))
	}
	return radix.Group(ranks, int(highest)+1).Items
}

// room is the highest inside degree, at the usual mixing, that u can be dealt.
func (p *placement) room(u int32) int32 {
	if p.kept == nil {
		return p.places(u)
	}
	return int32(min(MaxNodes, float64(p.places(u))*p.usual/max(1e-9, p.kept[p.of(u)[0]])))
}

// places is the highest inside degree that u can divide equally among its communities.
func (p *placement) places(u int32) int32 {
	smallest := p.Nodes
	for _, c := range p.of(u) {
		smallest = min(smallest, p.sizes[c])
	}
	return int32((smallest - 1) * len(p.of(u)))
}

// deal gives each degree, the most demanding first, to a random node that has
// room for it. It fails only if no way of dealing them would do.
func (p *placement) deal(degrees []degree, ranked []int32, random *work.Random) bool {
	nodes, roomy := byFalling(p.Nodes, degrees[ranked[0]].inside, p.room), 0
	for dealt, i := range ranked {
		for roomy < len(nodes) && p.room(nodes[roomy]) >= degrees[i].inside {
			roomy++
		}
		if roomy == dealt {
			return false
		}
		at := dealt + random.Below(roomy-dealt)
		p.degrees[nodes[at]], nodes[at] = degrees[i], nodes[dealt]
	}
	return true
}

// share is the number of edges that the holder of a seat has in that community.
func (p *placement) share(seat int32) int32 {
	u := p.holder(seat)
	seats := int32(len(p.of(u)))
	return (p.inside(u) + seat - p.firstSeat(u)) / seats
}

// relieve has nodes trade degrees while that brings communities closer to ones
// that can be wired: several hubs may each fit a community and yet not all.
// It returns the shortfall that is left.
func (p *placement) relieve(ctx context.Context, random *work.Random) int {
	var shares, crowded []int32
	budget := 20*len(p.community) + 1_000_000 // of seats looked at
	measure := func(c int32) int {
		shares = shares[:0]
		for _, seat := range p.seatsOf.Of(int(c)) {
			shares = append(shares, p.share(seat))
		}
		budget -= len(shares)
		return shortfall(shares)
	}
	short := make([]int, len(p.sizes))
	for c := int32(0); int(c) < len(short) && ctx.Err() == nil; c++ {
		if short[c] = measure(c); short[c] > 0 {
			crowded = append(crowded, c)
		}
	}
	var touched []int32
	var after []int
	for ; len(crowded) > 0 && budget > 0 && ctx.Err() == nil; budget-- {
		at := random.Below(len(crowded))
		if short[crowded[at]] == 0 {
			crowded[at], crowded = crowded[len(crowded)-1], crowded[:len(crowded)-1]
			continue
		}
		seats := p.seatsOf.Of(int(crowded[at]))
		u, v := p.holder(seats[random.Below(len(seats))]), int32(random.Below(p.Nodes))
		if p.degrees[u].inside > p.room(v) || p.degrees[v].inside > p.room(u) {
			continue
		}
		touched, after = append(append(touched[:0], p.of(u)...), p.of(v)...), after[:0]
		p.degrees[u], p.degrees[v] = p.degrees[v], p.degrees[u]
		better := false
		for _, c := range touched {
			now := measure(c)
			if better = better || now < short[c]; now > short[c] {
				better = false
				break
			}
			after = append(after, now)
		}
		if !better {
			p.degrees[u], p.degrees[v] = p.degrees[v], p.degrees[u]
			continue
		}
		for i, c := range touched {
			short[c] = after[i]
		}
	}
	return sum(short)
}

// shortfall is the most edge ends by which the k highest degrees exceed what
// they can get from each other and the rest. By Erdős and Gallai (1960), degrees
// with an even sum and no shortfall are those of a simple graph. It sorts them.
func shortfall(degrees []int32) (worst int) {
	slices.Sort(degrees)
	wanted, low, fromLow := 0, 0, 0 // the first low degrees are below k, and add up to fromLow
	for k := 1; k <= len(degrees) && int(degrees[len(degrees)-k]) >= k; k++ {
		wanted += int(degrees[len(degrees)-k])
		for ; int(degrees[low]) < k; low++ {
			fromLow += int(degrees[low])
		}
		worst = max(worst, wanted-k*(k-1)-fromLow-k*(len(degrees)-k-low))
	}
	return worst
}
