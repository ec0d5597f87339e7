package anomaly

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// scene is a graph without direction or self-loops, and the attributes of its nodes.
type scene struct {
	*attributes
	*SBAM
	g       *graph.Graph
	weights []float32 // by edge, or nil
	degrees []float64 // weighted
	total   float64   // of the degrees
	seed    uint64
}

func newScene(ctx context.Context, in method.Input, settings *SBAM) (*scene, error) {
	g, err := in.Graph.Undirected(ctx)
	if err != nil {
		return nil, err
	}
	g = g.WithoutLoops()
	s := &scene{SBAM: settings, g: g, weights: g.RelativeWeights(), seed: in.Seed}
	s.sumDegrees()
	s.attributes, err = newAttributes(ctx, in.Features, g.IDs, g.Len())
	return s, err
}

func (s *scene) sumDegrees() {
	g := s.g
	s.degrees, s.total = work.Large[float64](g.Len()), 0
	for u := range s.degrees {
		if s.degrees[u] = float64(g.Offsets[u+1] - g.Offsets[u]); s.weights != nil {
			s.degrees[u] = 0
			for _, w := range s.weights[g.Offsets[u]:g.Offsets[u+1]] {
				s.degrees[u] += float64(w)
			}
		}
		s.total += s.degrees[u]
	}
	if s.total == 0 {
		s.total = 1 // it only ever divides a product of degrees
	}
}

// each has an examiner take up each community in turn, and reports progress.
func (s *scene) each(ctx context.Context, stage string, cover *graph.Cover, sampleHubs bool, do func(e *examiner, k int32)) error {
	examiners := work.NewPerWorker(ctx, func() *examiner {
		n := s.g.Len()
		return &examiner{scene: s, ctx: ctx, sampleHubs: sampleHubs, inside: newNodeSet(n), met: newNodeSet(n), metTwice: newNodeSet(n), subspace: newSubspace(s.attributes)}
	})
	return work.Ranges(ctx, cover.Len(), 1+cover.Len()/2048, func(worker, lo, hi int) {
		e := examiners.Get(worker)
		work.Report(ctx, stage, int64(lo), int64(cover.Len()))
		for k := int32(lo); k < int32(hi); k++ {
			e.takeUp(cover.Of(k))
			do(e, k)
			e.inside.removeAll(e.members)
		}
	})
}

// examiner is one thread's space for looking at one community at a time.
type examiner struct {
	*scene
	*subspace
	ctx        context.Context
	sampleHubs bool
	members    []int32 // in increasing order
	inside     nodeSet
	volume     float64
	random     work.Random

	picked, ends    []int32
	pickedWeights   []float32
	ones, distances []float32
	likeness        []float64
	met, metTwice   nodeSet
	normality       *normality
}

func (e *examiner) takeUp(members []int32) {
	e.members, e.volume = append(e.members[:0], members...), 0
	for _, u := range members {
		e.inside.add(u)
		e.volume += e.degrees[u]
	}
	if len(members) > 0 { // so that no community's draws depend on which others there are
		e.random = work.Stream(e.seed, uint64(members[0]), uint64(len(members)))
	}
}

// A node with more than hubDegree edges may have only hubSample of those that leave a community looked at.
// Otherwise a hub that is in many communities would cost its whole degree in each.
const hubDegree, hubSample = 1024, 512

// edges are some of a node's edges: all that lead into the community, and all or a sample of the others.
type edges struct {
	to      []int32
	weights []float32
	stretch float64 // how many edges each that leads elsewhere stands for
}

// edgesOf is valid until the next call.
func (e *examiner) edgesOf(u int32) edges {
	row, weights := e.g.Neighbours(u), e.weights
	if weights != nil {
		weights = weights[e.g.Offsets[u]:]
	} else if weights = e.ones; len(weights) < len(row) {
		e.ones = work.Filled(2*len(row), float32(1))
		weights = e.ones
	}
	if !e.sampleHubs || len(row) <= max(hubDegree, 4*len(e.members)) {
		return edges{row, weights[:len(row)], 1}
	}
	e.picked, e.pickedWeights = e.picked[:0], e.pickedWeights[:0]
	pick := func(at int) {
		e.picked, e.pickedWeights = append(e.picked, row[at]), append(e.pickedWeights, weights[at])
	}
	for _, v := range e.members {
		if at, linked := slices.BinarySearch(row, v); linked && e.inside.has(v) {
			pick(at)
		}
	}
	inner := len(e.picked)
	for i := range hubSample {
		if at := int((float64(i) + e.random.Float()) / hubSample * float64(len(row))); !e.inside.has(row[min(at, len(row)-1)]) {
			pick(min(at, len(row)-1))
		}
	}
	return edges{e.picked, e.pickedWeights, float64(len(row)-inner) / float64(max(1, len(e.picked)-inner))}
}

// fetchAhead asks for the attributes that the turn of nodes[i+1] will need.
func (e *examiner) fetchAhead(nodes []int32, i int) {
	if i+1 < len(nodes) {
		row := e.g.Neighbours(nodes[i+1])
		kernel.Prefetch(e.dense, row[:min(len(row), 64)])
	}
}

// surprise is the part of an edge's weight that its ends' degrees do not explain.
func (s *scene) surprise(u, v int32, weight float32) float64 {
	if left := float64(weight) - s.degrees[u]*s.degrees[v]/s.total; left > 0 {
		return left
	}
	return 0
}

// byDegree draws members in proportion to their degrees, one from each equal part of the volume, in increasing order.
func (e *examiner) byDegree(into []int32, count int) []int32 {
	reached, step := 0.0, e.volume/float64(count)
	next := e.random.Float() * step
	for _, u := range e.members {
		for reached += e.degrees[u]; next < reached; next += step {
			into = append(into, u)
		}
	}
	return into
}

// nodeSet has a bit for each node, and so stays in the cache.
type nodeSet []uint64

func newNodeSet(n int) nodeSet { return make(nodeSet, n/64+1) }

func (s nodeSet) has(u int32) bool { return s[u>>6]>>(u&63)&1 != 0 }

func (s nodeSet) add(u int32) { s[u>>6] |= 1 << (u & 63) }

func (s nodeSet) flip(u int32) { s[u>>6] ^= 1 << (u & 63) }

// removeAll takes a list of all that the set holds.
func (s nodeSet) removeAll(nodes []int32) {
	for _, u := range nodes {
		s[u>>6] = 0
	}
}
