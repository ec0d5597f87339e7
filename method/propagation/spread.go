package propagation

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	mostRounds = 1000
	// Synchronous labels with a Potts term can cycle with any period.
	mostStepRounds = 100
	// Rounds with fewer nodes are not worth sharing among threads.
	parallelNodes = 20_000
	// inBatch marks, in its label, a node whose turn is in the current batch.
	inBatch = math.MinInt32
)

// spreader is the state of one run of LPA.
type spreader struct {
	ctx     context.Context
	g       *graph.Graph
	weights []float32
	loops   bool
	labels  graph.Partition
	sizes   []int32 // by label; nil with no Potts term
	penalty float64 // for each holder, on the scale of the weights
	seed    uint64
	salt    uint64 // decides the ties
	tallies *work.PerWorker[tally]

	round, roundsLeft int
}

// tally is one thread's scratch. A sum is 0 between nodes.
type tally struct {
	counts []int32 // by label, if the graph has no weights
	sums   []float64
	labels []int32
	warmed int32 // keeps the compiler from dropping loads that only warm the cache
}

func newSpreader(ctx context.Context, g *graph.Graph, labels graph.Partition, potts float64, seed uint64) *spreader {
	s := &spreader{ctx: ctx, g: g, weights: g.RelativeWeights(), loops: g.Loops() > 0, labels: labels, seed: seed}
	s.tallies = work.NewPerWorker(ctx, func() *tally {
		if s.weights == nil {
			return &tally{counts: work.Large[int32](g.Len())}
		}
		return &tally{sums: work.Large[float64](g.Len())}
	})
	if potts > 0 {
		// a − α(n − a) is in proportion to a − n·α/(1 + α).
		s.sizes, s.penalty = make([]int32, g.Len()), potts/(1+potts)
		for _, label := range labels {
			s.sizes[label]++
		}
		if total := 0.0; s.weights != nil {
			for _, w := range s.weights {
				total += float64(w)
			}
			s.penalty *= total / float64(len(s.weights))
		}
	}
	return s
}

// look lists the labels of u's neighbours.
func (s *spreader) look(u int32, t *tally) []int32 {
	t.labels = append(t.labels[:0], s.g.Neighbours(u)...)
	s.translate(t.labels)
	return t.labels
}

func (s *spreader) translate(nodes []int32) {
	labels := s.labels
	for i, v := range nodes {
		nodes[i] = labels[v]
	}
}

// choose is the best label for u, given those of its neighbours.
func (s *spreader) choose(u, own int32, around []int32, t *tally) int32 {
	if s.weights == nil {
		for _, label := range around {
			t.counts[label]++
		}
		return best(s, t.counts, u, own, around, func(int) int32 { return 1 })
	}
	weights := s.weights[s.g.Offsets[u]:][:len(around)]
	for i, label := range around {
		t.sums[label] += float64(weights[i])
	}
	return best(s, t.sums, u, own, around, func(i int) float64 { return float64(weights[i]) })
}

// best takes the sums, leaving them 0. Scores are compared to seven digits, so that rounding makes no winner.
func best[T int32 | float64](s *spreader, sums []T, u, own int32, around []int32, weight func(i int) T) int32 {
	held := sums[own]
	if sums[own] = 0; s.loops {
		if i := slices.Index(s.g.Neighbours(u), u); i >= 0 { // a self-loop is no vote
			held -= weight(i)
		}
	}
	random := work.Random(s.salt + uint64(u))
	draw := random.Uint64()
	mask, factor := uint32(draw), uint32(draw>>32)|1
	choice := own
	if s.sizes == nil {
		most := uint64(math.Float32bits(float32(held)))<<32 | math.MaxUint32
		for _, label := range around {
			key := uint64(math.Float32bits(float32(sums[label])))<<32 | uint64((uint32(label)^mask)*factor)
			if sums[label] = 0; key > most {
				choice = label
			}
			most = max(most, key)
		}
		return choice
	}
	most, luck := float32(float64(held)-s.penalty*float64(s.sizes[own]-1)), uint32(math.MaxUint32)
	for _, label := range around {
		if sum := sums[label]; sum > 0 {
			score, tie := float32(float64(sum)-s.penalty*float64(s.sizes[label])), (uint32(label)^mask)*factor
			if sums[label] = 0; score > most || score == most && tie > luck {
				choice, most, luck = label, score, tie
			}
		}
	}
	return choice
}

// visit gives u its best label now, and reports whether that is a change.
func (s *spreader) visit(u int32, t *tally) bool {
	return s.relabel(u, s.choose(u, s.labels[u], s.look(u, t), t))
}

func (s *spreader) relabel(u, label int32) bool {
	own := s.labels[u]
	if s.labels[u] = label; s.sizes != nil {
		s.sizes[own]--
		s.sizes[label]++
	}
	return label != own
}

func (s *spreader) nextRound() bool {
	if s.roundsLeft == 0 || s.ctx.Err() != nil {
		return false
	}
	s.round, s.roundsLeft = s.round+1, s.roundsLeft-1
	work.Report(s.ctx, "spreading labels", 0, 0)
	return true
}

// inStep runs synchronous rounds. Ties fall the same way in each, so that a cycle shows as a repeat.
func (s *spreader) inStep() (settled, oscillates bool) {
	s.salt = uint64(work.Stream(s.seed))
	next, before := make(graph.Partition, s.g.Len()), work.Filled(s.g.Len(), graph.Unassigned)
	for s.nextRound() {
		work.Ranges(s.ctx, s.g.Len(), 2048, func(worker, lo, hi int) { // a cancellation is seen at the next round
			t := s.tallies.Get(worker)
			for u := int32(lo); u < int32(hi); u++ {
				next[u] = s.choose(u, s.labels[u], s.look(u, t), t)
			}
		})
		if slices.Equal(next, s.labels) {
			return true, false
		} else if slices.Equal(next, before) || s.round == mostStepRounds {
			return false, true
		}
		copy(before, s.labels)
		for u, label := range next {
			s.relabel(int32(u), label)
		}
	}
	return false, false
}

// inTurn runs asynchronous rounds, each in a fresh random order, and reports whether the labels settled.
func (s *spreader) inTurn() (settled bool) {
	n := s.g.Len()
	queue, changed, waiting := work.Sequence(n), []int32(nil), make([]bool, n)
	for s.nextRound() {
		random := work.Stream(s.seed, uint64(s.round))
		random.Shuffle(queue)
		if s.salt, changed = random.Uint64(), changed[:0]; len(queue) >= parallelNodes && s.sizes == nil {
			changed = s.visitInBatches(queue, changed)
		} else {
			for _, u := range queue {
				if s.visit(u, s.tallies.Get(0)) {
					changed = append(changed, u)
				}
			}
		}
		// Under a Potts term, a far move changes a score too, so only a quiet round of all nodes ends the run.
		if len(changed) == 0 && (s.sizes == nil || len(queue) == n) {
			return true
		}
		everyone := len(changed) == 0 || len(changed) > n/5
		for i := 0; i < len(changed) && !everyone; i++ {
			for _, v := range s.g.Neighbours(changed[i]) {
				waiting[v] = waiting[v] || s.labels[v] != s.labels[changed[i]]
			}
		}
		queue = queue[:0]
		for u := range int32(n) {
			if everyone || waiting[u] {
				queue, waiting[u] = append(queue, u), false
			}
		}
	}
	return false
}

// visitInBatches gives what visiting the nodes one by one would. A node with no neighbour
// in its batch cannot depend on the order, so threads decide those, and the few others wait.
func (s *spreader) visitInBatches(queue, changed []int32) []int32 {
	const task = 64
	team := work.NewTeam(s.ctx)
	defer team.Close()
	n := int64(s.g.Len())
	choices := make([]int32, min(max(4*task, n*n/int64(1+len(s.g.Targets))/24), 1<<14))
	for batch := range slices.Chunk(queue, len(choices)) {
		for _, u := range batch {
			s.labels[u] |= inBatch
		}
		team.Each(work.Pieces(len(batch), task), func(worker, i int) {
			s.propose(batch[i*task:min(len(batch), (i+1)*task)], choices[i*task:], s.tallies.Get(worker))
		})
		for _, u := range batch {
			s.labels[u] &^= inBatch
		}
		for i, u := range batch {
			if choices[i] == inBatch && s.visit(u, s.tallies.Get(0)) || choices[i] != inBatch && s.relabel(u, choices[i]) {
				changed = append(changed, u)
			}
		}
		if s.ctx.Err() != nil {
			break
		}
	}
	return changed
}

// propose works in short loops of independent loads, so that their cache misses overlap.
func (s *spreader) propose(nodes, choices []int32, t *tally) {
	var rows [64]struct{ lo, hi int64 }
	for i, u := range nodes {
		rows[i].lo, rows[i].hi = s.g.Offsets[u], s.g.Offsets[u+1]
	}
	warmed := int32(0)
	for _, row := range rows[:len(nodes)] {
		if row.lo < row.hi {
			warmed += s.g.Targets[row.lo] + s.g.Targets[(row.lo+row.hi)/2] + s.g.Targets[row.hi-1]
		}
	}
	labels := t.labels[:0]
	for _, row := range rows[:len(nodes)] {
		labels = append(labels, s.g.Targets[row.lo:row.hi]...)
	}
	s.translate(labels)
	if counts := t.counts; counts != nil && s.round <= 2 { // later the labels are few
		for _, label := range labels {
			warmed += counts[label&^inBatch]
		}
	}
	t.labels, t.warmed = labels, warmed
	for i, u := range nodes {
		around, marks := labels[:rows[i].hi-rows[i].lo], int32(0)
		for _, label := range around {
			marks |= label
		}
		if labels, choices[i] = labels[len(around):], inBatch; marks >= 0 {
			choices[i] = s.choose(u, s.labels[u]&^inBatch, around, t)
		}
	}
}
