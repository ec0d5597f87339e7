package propagation

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// lanes is how many labels are solved at once: a node's values then fill one cache line.
const lanes = 8

type row [lanes]float64

// tolerance is the most by which a settled value differs from its neighbours' mean.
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
	free           []int32 // reached, and not labelled
}

func newHarmonic(ctx context.Context, g *graph.Graph, known *method.KnownLabels, damping float64) (*harmonic, error) {
	n := g.Len()
	h := &harmonic{ctx: ctx, g: g, weights: g.RelativeWeights(), damping: damping, known: known,
		degrees: make([]float64, n), given: make([]float64, n), fixed: make([]bool, n), reached: make([]bool, n)}
	components, err := g.Components(ctx, nil)
	if err != nil {
		return nil, err
	}
	labelled := make([]bool, components.Count())
	for i, u := range known.Nodes {
		// A weight of 0 for the only label says that the node is clean.
		if h.given[u] += known.Weight(i); known.Weight(i) > 0 || len(known.Names) == 1 {
			h.fixed[u], labelled[components[u]] = true, true
		}
	}
	for u := range int32(n) {
		if h.reached[u] = labelled[components[u]]; h.reached[u] && !h.fixed[u] {
			h.free = append(h.free, u)
		}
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

// share is the i-th known label's part of its node. Among several labels, a node's parts add up to 1.
func (h *harmonic) share(i int) float64 {
	if total := h.given[h.known.Nodes[i]]; total > 0 && (len(h.known.Names) > 1 || total > 1) {
		return h.known.Weight(i) / total
	}
	return h.known.Weight(i)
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

// solve returns the values of the labels from first on.
func (h *harmonic) solve(first int, update string, rounds int, seed uint64) (x []row, settled bool) {
	x = work.Large[row](h.g.Len())
	for i, label := range h.known.Labels {
		if lane := int(label) - first; 0 <= lane && lane < lanes {
			x[h.known.Nodes[i]][lane] += h.share(i)
		}
	}
	step := h.inStep(x)
	if update == "solve" {
		step = h.conjugate(x)
	} else if update == "async" {
		step = h.inTurn(x, seed)
	}
	for ; rounds > 0 && h.ctx.Err() == nil; rounds-- {
		if step() <= tolerance {
			return x, true
		}
	}
	return x, false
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
	var next []row
	return func() float64 {
		if next == nil {
			next = work.Large[row](len(x))
		}
		h.each(func(u int32, _ *totals) { next[u] = h.mean(x, u) })
		return h.each(func(u int32, t *totals) { t.largest, x[u] = max(t.largest, distance(&x[u], &next[u])), next[u] }).largest
	}
}

// inTurn is Gauss and Seidel's, in a fresh random order each round.
func (h *harmonic) inTurn(x []row, seed uint64) func() float64 {
	order, random := append([]int32(nil), h.free...), work.Stream(seed)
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
	residual, direction, image := work.Large[row](len(x)), work.Large[row](len(x)), work.Large[row](len(x))
	measure := func(u int32, t *totals) {
		for lane, r := range residual[u] {
			t.sums[lane], t.largest = t.sums[lane]+h.degrees[u]*r*r, max(t.largest, math.Abs(r))
		}
	}
	norms := h.each(func(u int32, t *totals) {
		residual[u] = h.mean(x, u) // x is 0 on the free nodes
		direction[u] = residual[u]
		measure(u, t)
	})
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
		return norms.largest
	}
}
