package propagation

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// lanes is how many labels are solved at once: a node's values then fill one cache line.
const lanes = 8

type row [lanes]float64

// tolerance is the most by which a settled value changes in a round, or the share of the residual that is left.
const tolerance = 1e-9

// harmonic is the system  degree(u)·x(u) = damping · Σ w(u,v)·x(v)  over the free nodes.
type harmonic struct {
	ctx     context.Context
	g       *graph.Graph
	weights []float32
	damping float64
	known   *method.KnownLabels
	degrees []float64 // without self-loops, which move no walk
	given   []float64 // by node: the sum of its labels' weights

	fixed, reached []bool
	components     *graph.Cover
	componentOf    graph.Partition
	byLabel        radix.Groups // positions in known

	// A solve covers only the components that hold its labels.
	nodes, free []int32 // free are those that are not labelled
	x           []row
	scratch     [3][]row
}

func newHarmonic(ctx context.Context, g *graph.Graph, known *method.KnownLabels, damping float64) (*harmonic, error) {
	n := g.Len()
	h := &harmonic{ctx: ctx, g: g, weights: g.RelativeWeights(), damping: damping, known: known,
		degrees: make([]float64, n), given: make([]float64, n), fixed: make([]bool, n), reached: make([]bool, n)}
	components, err := g.Components(ctx, nil)
	if err != nil {
		return nil, err
	}
	h.componentOf, h.components, h.byLabel, h.x = components, components.Cover(), radix.Group(known.Labels, len(known.Names)), work.Large[row](n)
	labelled := make([]bool, components.Count())
	for i, u := range known.Nodes {
		// A weight of 0 for the only label says that the node is clean.
		if h.given[u] += known.Weight(i); known.Weight(i) > 0 || len(known.Names) == 1 {
			h.fixed[u], labelled[components[u]] = true, true
		}
	}
	for u := range int32(n) {
		h.reached[u] = labelled[components[u]]
		for i, v := range g.Neighbours(u) {
			if v != u {
				h.degrees[u] += h.weight(g.Offsets[u] + int64(i))
			}
		}
	}
	return h, nil
}

func (h *harmonic) weight(at int64) float64 {
	if h.weights == nil {
		return 1
	}
	return float64(h.weights[at])
}

// share is the i-th known label's part of its node. A node's parts add up to 1 at most.
func (h *harmonic) share(i int32) float64 {
	return h.known.Weight(int(i)) / max(1, h.given[h.known.Nodes[i]])
}

// mean is the damped mean of u's neighbours.
func (h *harmonic) mean(x []row, u int32) (mean row) {
	at := h.g.Offsets[u]
	var a, b, c, d, e, f, g, k float64 // in registers
	for i, v := range h.g.Neighbours(u) {
		if w, r := h.weight(at+int64(i)), &x[v]; v != u {
			a, b, c, d, e, f, g, k = a+w*r[0], b+w*r[1], c+w*r[2], d+w*r[3], e+w*r[4], f+w*r[5], g+w*r[6], k+w*r[7]
		}
	}
	s := h.damping / h.degrees[u]
	return row{s * a, s * b, s * c, s * d, s * e, s * f, s * g, s * k}
}

// start clears the last solve, and puts in the labels from first to before last, each in its lane.
func (h *harmonic) start(first, last int, lane func(label int) int) {
	for _, u := range h.nodes {
		h.x[u] = row{}
	}
	var components []int32
	for label := first; label < last; label++ {
		for _, i := range h.byLabel.Of(label) {
			u := h.known.Nodes[i]
			h.x[u][lane(label)], components = h.x[u][lane(label)]+h.share(i), append(components, h.componentOf[u])
		}
	}
	slices.Sort(components)
	h.nodes = h.nodes[:0]
	for _, c := range slices.Compact(components) {
		h.nodes = append(h.nodes, h.components.Of(c)...)
	}
	h.free = slices.DeleteFunc(append(h.free[:0], h.nodes...), func(u int32) bool { return h.fixed[u] || !h.reached[u] })
}

// buffer is 0 on the fixed nodes, and left over on the free ones.
func (h *harmonic) buffer(i int) []row {
	if h.scratch[i] == nil {
		h.scratch[i] = work.Large[row](len(h.x))
	}
	return h.scratch[i]
}

// solve fills in x on the free nodes.
func (h *harmonic) solve(update string, rounds int, seed uint64) (settled bool) {
	var step func() float64
	switch update {
	case "solve":
		step = h.conjugate(h.x)
	case "async":
		step = h.inTurn(h.x, seed)
	default:
		step = h.inStep(h.x)
	}
	for ; rounds > 0 && h.ctx.Err() == nil; rounds-- {
		if step() <= tolerance {
			return true
		}
	}
	return false
}

// totals is what a loop over nodes adds up, lane by lane, and the largest change that it met.
type totals struct {
	sums    row
	largest float64
}

// each runs a loop over the free nodes in parallel, and joins its totals in order.
func (h *harmonic) each(do func(u int32, t *totals)) (all totals) {
	parts, _ := work.Gather(h.ctx, len(h.free), 2048, func(_, lo, hi int) (t totals) { // solve sees a cancellation
		for _, u := range h.free[lo:hi] {
			do(u, &t)
		}
		return t
	})
	for _, t := range parts {
		for lane := range lanes {
			all.sums[lane] += t.sums[lane]
		}
		all.largest = max(all.largest, t.largest)
	}
	return all
}

func distance(a, b *row) (largest float64) {
	for lane := range lanes {
		largest = max(largest, math.Abs(a[lane]-b[lane]))
	}
	return largest
}

// inStep is Jacobi's method. Like the others, it returns a step that says how far x is from settled.
func (h *harmonic) inStep(x []row) func() float64 {
	return func() float64 {
		next := h.buffer(0)
		h.each(func(u int32, _ *totals) { next[u] = h.mean(x, u) })
		return h.each(func(u int32, t *totals) { t.largest, x[u] = max(t.largest, distance(&x[u], &next[u])), next[u] }).largest
	}
}

// inTurn is Gauss and Seidel's, in a fresh random order each round.
func (h *harmonic) inTurn(x []row, seed uint64) func() float64 {
	order, random := slices.Clone(h.free), work.Stream(seed)
	return func() (largest float64) {
		random.Shuffle(order)
		for _, u := range order {
			mean := h.mean(x, u)
			largest, x[u] = max(largest, distance(&x[u], &mean)), mean
		}
		return largest
	}
}

// conjugate is conjugate gradients, preconditioned by the degrees. The residual is kept already divided by them.
func (h *harmonic) conjugate(x []row) func() float64 {
	residual, direction, image := h.buffer(0), h.buffer(1), h.buffer(2)
	measure := func(u int32, t *totals) {
		for lane, r := range residual[u] {
			t.sums[lane] += h.degrees[u] * r * r
		}
	}
	norms := h.each(func(u int32, t *totals) {
		residual[u] = h.mean(x, u) // x is 0 on the free nodes
		direction[u] = residual[u]
		measure(u, t)
	})
	start := norms.sums
	ratio := func(a, b row) (r row) {
		for lane := range lanes {
			if b[lane] > 0 {
				r[lane] = a[lane] / b[lane]
			}
		}
		return r
	}
	return func() float64 {
		length := ratio(norms.sums, h.each(func(u int32, t *totals) {
			for lane, mean := range h.mean(direction, u) {
				image[u][lane] = direction[u][lane] - mean
				t.sums[lane] += h.degrees[u] * direction[u][lane] * image[u][lane]
			}
		}).sums)
		before := norms.sums
		norms = h.each(func(u int32, t *totals) {
			for lane, step := range length {
				x[u][lane] += step * direction[u][lane]
				residual[u][lane] -= step * image[u][lane]
			}
			measure(u, t)
		})
		kept := ratio(norms.sums, before)
		h.each(func(u int32, _ *totals) {
			for lane, share := range kept {
				direction[u][lane] = residual[u][lane] + share*direction[u][lane]
			}
		})
		// Against where it started: beside a heavy edge, a residual is small long before the answer is right.
		left := ratio(norms.sums, start)
		return math.Sqrt(slices.Max(left[:]))
	}
}
