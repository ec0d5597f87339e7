package generate

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// AGM is the community-affiliation graph model. Each community c links each pair
// of its members with the probability p_c, and the background links any pair with
// Epsilon, so a pair is linked with the probability 1 - (1-Epsilon) ∏(1-p_c).
//
// Paper: Yang and Leskovec (2012), doi:10.1109/ICDM.2012.139.
// Cost: O(memberships + edges) time and memory, an edge counting once for each community that draws it.
// The paper takes the memberships as given; here they are drawn at random by the Layout.
type AGM struct {
	Layout
	Communities int       // 0 is as many as hold all the nodes; fewer leave some in none
	Sizes       []int     // if given, in place of Communities and the layout's sizes
	PIn         []float64 // one for all communities, or one for each
	Epsilon     float64
	Seed        uint64
}

// DefaultAGM returns the default settings: groups of 40, with a third of the nodes in two.
func DefaultAGM() AGM {
	return AGM{Layout: Layout{Nodes: 900, MinSize: 40, MaxSize: 40, SizeExponent: 1, Overlapping: 300, Memberships: 2},
		PIn: []float64{0.3}, Epsilon: 0.002, Seed: 1}
}

// Validate checks that the settings are in range and do not contradict each other.
// The limit on edges is checked for the largest sizes that could be drawn.
func (o AGM) Validate() error {
	if err := cmp.Or(o.validateCommunities(), allInRange("p-in", o.PIn, 0, 1), inRange("epsilon", o.Epsilon, 0, 1)); err != nil {
		return err
	}
	if count := cmp.Or(len(o.Sizes), o.Communities); len(o.PIn) != 1 && (len(o.PIn) != count || count == 0) {
		return fmt.Errorf("--p-in has %d values; give one, or one for each of --sizes or --communities", len(o.PIn))
	}
	edges := o.Epsilon * pairsAmong(o.Nodes)
	for c, size := range o.Sizes {
		edges += o.p(int32(c)) * pairsAmong(size)
	}
	if len(o.Sizes) == 0 {
		edges += slices.Max(o.PIn) * float64(min(o.seats(), cmp.Or(o.Communities, o.seats())*o.MaxSize)) * float64(o.MaxSize-1) / 2
	}
	return withinEdgeLimit(edges, "--epsilon, --p-in or the sizes")
}

func (o AGM) validateCommunities() error {
	count, least, most := o.Communities, o.Communities*o.MinSize, o.Communities*o.MaxSize
	err := cmp.Or(o.validateSizes(), inRange("communities", count, 0, maxSeats))
	if len(o.Sizes) > 0 {
		count, least, most = len(o.Sizes), sum(o.Sizes), sum(o.Sizes)
		err = cmp.Or(o.validateNodes(), allInRange("sizes", o.Sizes, 1, o.Nodes))
	}
	switch {
	case err != nil:
		return err
	case count == 0:
		return o.validateFull()
	case least > o.seats():
		return fmt.Errorf("the communities need %d members, and the nodes have %d memberships; raise --nodes, --overlapping or --memberships", least, o.seats())
	case most < o.Overlapping*o.Memberships || o.Overlapping > 0 && count < o.Memberships:
		return fmt.Errorf("the communities cannot hold %d nodes in %d each; lower --overlapping or --memberships", o.Overlapping, o.Memberships)
	}
	return nil
}

func (o AGM) p(community int32) float64 { return o.PIn[int(community)%len(o.PIn)] }

func (o AGM) chooseSizes(random *work.Random) []int {
	if len(o.Sizes) > 0 {
		return o.Sizes
	} else if o.Communities == 0 {
		return o.drawSizes(random)
	}
	law := newPowerLaw(o.MinSize, o.MaxSize, o.SizeExponent)
	sizes := several(o.Communities, func() int { return law.draw(random) })
	o.resize(sizes, min(o.seats(), max(sum(sizes), o.Overlapping*o.Memberships)), random)
	return sizes
}

// Generate makes the graph.
func (o AGM) Generate(ctx context.Context) (*Planted, error) {
	if err := o.Validate(); err != nil {
		return nil, err
	}
	random := work.Stream(o.Seed, layoutStream)
	s, err := o.seat(ctx, o.chooseSizes(&random), &random)
	if err != nil {
		return nil, err
	}
	truth, everyone := s.cover(), work.Sequence(o.Nodes)
	community := slices.Sorted(slices.Values(s.community)) // beside truth.Members
	edges, err := drawPairs(ctx, o.Seed,
		pairs{rows: len(community), row: func(i int) (int32, []int32, float64) {
			return truth.Members[i], truth.Members[i+1 : truth.Start[community[i]+1]], o.p(community[i])
		}},
		pairs{rows: o.Nodes, row: func(u int) (int32, []int32, float64) { return int32(u), everyone[u+1:], o.Epsilon }})
	if err != nil {
		return nil, err
	}
	asked := o.asked()
	if len(o.Sizes) > 0 {
		asked.sizes = fromTo(slices.Min(o.Sizes), slices.Max(o.Sizes))
	}
	if count := cmp.Or(len(o.Sizes), o.Communities); count > 0 {
		asked.communities = exactly(count)
	}
	asked.expectEdges(o.expectedEdges(ctx, s, truth, &random))
	return plant(ctx, o.Seed, truth, edges, asked)
}

// expectedEdges adds up the probabilities of all pairs. Only two overlapping
// nodes can share several communities; such pairs are sampled, about one for
// every edge they give, so the error is below the graph's own chance variation.
func (o AGM) expectedEdges(ctx context.Context, s *seating, truth *graph.Cover, random *work.Random) (inside, between float64) {
	strangers := pairsAmong(o.Nodes)
	for c := int32(0); int(c) < truth.Len() && ctx.Err() == nil; c++ {
		members := truth.Of(c)
		overlapping, _ := slices.BinarySearch(members, int32(o.Overlapping))
		plain := pairsAmong(len(members)) - pairsAmong(overlapping)
		inside, strangers = inside+plain*(1-(1-o.Epsilon)*(1-o.p(c))), strangers-plain
		samples := int(pairsAmong(overlapping)*(o.p(c)+o.Epsilon)) + 1
		for at := 0; at < samples && overlapping > 1 && (at%4096 > 0 || ctx.Err() == nil); at++ {
			i := random.Below(overlapping)
			j := (i + 1 + random.Below(overlapping-1)) % overlapping
			shared, unlinked := 0.0, 1-o.Epsilon
			for _, d := range s.of(members[i]) {
				if slices.Contains(s.of(members[j]), d) {
					shared, unlinked = shared+1, unlinked*(1-o.p(d))
				}
			}
			stands := pairsAmong(overlapping) / float64(samples) / shared // each shared community counts its part of the pair
			inside, strangers = inside+stands*(1-unlinked), strangers-stands
		}
	}
	return inside, max(0, strangers) * o.Epsilon
}
