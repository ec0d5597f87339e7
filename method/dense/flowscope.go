package dense

import (
	"cmp"
	"context"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// FlowScopeOptions tunes FlowScope.
type FlowScopeOptions struct {
	Blocks int                      // the most blocks to return
	Lambda float64                  // higher asks middle accounts to pay out more nearly what they take in
	Middle func(account int32) bool // who may be a middle account; nil allows all
}

// DefaultFlowScope has the paper's Lambda.
func DefaultFlowScope() FlowScopeOptions { return FlowScopeOptions{Blocks: 5, Lambda: 4} }

// FlowScope finds much money passing through few accounts. A block's Sets are
// its sources, middle accounts and sinks. Counting payments inside the block
// only, its Mass is the sum of min(in, out) over the middle accounts, and its
// Density is (Mass - Lambda·Σ|in - out|) per node, always above zero. Times are
// ignored. Without amounts each payment counts 1; an unknown amount counts 0.
//
// Paper: Li and others (AAAI 2020).
// Cost: O(payments·log accounts) time per block; O(accounts + payments) memory.
// Unlike the paper, the layers are not given: each account is copied into all three.
func FlowScope(ctx context.Context, p Payments, o FlowScopeOptions) ([]Block, error) {
	n, err := p.accounts()
	if err := cmp.Or(err, inRange("Blocks", o.Blocks, 1, math.MaxInt), inRange("Lambda", o.Lambda, 0, mostMass)); err != nil {
		return nil, err
	}
	g, err := undirected(ctx, layers*n, layered(p, int32(n), o.Middle))
	if err != nil {
		return nil, err
	}
	f := flowScope{g: g, n: int32(n), lambda: o.Lambda, heap: newPeelHeap(g.Len()),
		inside: work.Large[bool](g.Len()), flows: work.Large[flow](g.Len())}
	var blocks []Block
	for len(blocks) < o.Blocks {
		nodes, err := f.heap.peel(ctx, f.start(), f.priority, f.remove, f.density)
		if err != nil {
			return nil, err
		}
		b := f.block(nodes)
		if !(b.Density > 0) {
			break
		}
		blocks = append(blocks, b)
		dropInside(g, f.inside)
	}
	return blocks, nil
}

// Account u is node u as a source, n+u in the middle and 2n+u as a sink.
const layers = 3

// layered lists the edges into and out of the middle layer, leaving out accounts
// that only pay or only receive.
func layered(p Payments, n int32, allowed func(int32) bool) graph.Edges {
	counts := func(row int) bool { return p.From[row] != p.To[row] && p.amountOr(row, 1) > 0 }
	pays, middle := work.Large[bool](int(n)), work.Large[bool](int(n))
	for row, u := range p.From {
		if counts(row) {
			pays[u], middle[p.To[row]] = true, true
		}
	}
	for u := range n {
		middle[u] = middle[u] && pays[u] && (allowed == nil || allowed(u))
	}
	most := 2 * len(p.From)
	e := graph.Edges{Sources: work.Large[int32](most)[:0], Targets: work.Large[int32](most)[:0], Weights: work.Large[float64](most)[:0]}
	add := func(u, v int32, row int) {
		e.Sources, e.Targets, e.Weights = append(e.Sources, u), append(e.Targets, v), append(e.Weights, p.amountOr(row, 1))
	}
	for row, u := range p.From {
		if v := p.To[row]; counts(row) {
			if middle[v] {
				add(u, n+v, row)
			}
			if middle[u] {
				add(n+u, 2*n+v, row)
			}
		}
	}
	return e
}

// flow is the money that a node takes in and pays out.
type flow struct{ in, out float64 }

func (f flow) passed() float64 { return min(f.in, f.out) }
func (f flow) leaked() float64 { return math.Abs(f.in - f.out) }

// add counts, at u, an edge to v. Money moves towards the higher node.
func (f *flow) add(u, v int32, amount float64) {
	if v < u {
		f.in += amount
	} else {
		f.out += amount
	}
}

type flowScope struct {
	g              *graph.Graph
	n              int32
	lambda         float64
	grid           grid
	heap           *peelHeap
	inside         []bool
	flows          []flow
	passed, leaked float64 // summed over the middle nodes inside
	nodes          []int32
}

func (f *flowScope) isMiddle(u int32) bool { return u >= f.n && u < 2*f.n }

// score rounds the product, so that machines with fused multiply-add agree with the rest.
func (f *flowScope) score(passed, leaked float64) float64 { return passed - float64(f.lambda*leaked) }

func (f *flowScope) density(size int) float64 { return f.score(f.passed, f.leaked) / float64(size) }

func (f *flowScope) priority(u int32) float64 {
	at := f.flows[u]
	if f.isMiddle(u) {
		return f.score(at.passed(), at.leaked()) / (1 + f.lambda)
	}
	return at.in + at.out
}

// tally adds u to the sums, or with a sign of -1 takes it out.
func (f *flowScope) tally(u int32, sign float64) {
	if f.isMiddle(u) {
		f.passed += sign * f.flows[u].passed()
		f.leaked += sign * f.flows[u].leaked()
	}
}

// start lists the nodes worth peeling. Middle nodes of negative priority, usually
// most of them, would go first and in any order, and then the nodes they leave bare.
func (f *flowScope) start() []int32 {
	clear(f.inside)
	clear(f.flows)
	total := 0.0
	for u := f.n; u < 2*f.n; u++ {
		for i := range f.g.Neighbours(u) {
			total += f.g.Weight(u, i)
		}
	}
	f.grid, f.passed, f.leaked, f.nodes = gridFor(total), 0, 0, f.nodes[:0]
	for u := f.n; u < 2*f.n; u++ {
		for i, v := range f.g.Neighbours(u) {
			f.flows[u].add(u, v, f.grid.snap(f.g.Weight(u, i)))
		}
		if f.flows[u].passed() == 0 || f.priority(u) < 0 {
			continue
		}
		f.inside[u], f.nodes = true, append(f.nodes, u)
		f.tally(u, 1)
		for i, v := range f.g.Neighbours(u) {
			if f.flows[v].add(v, u, f.grid.snap(f.g.Weight(u, i))); !f.inside[v] {
				f.inside[v], f.nodes = true, append(f.nodes, v)
			}
		}
	}
	return f.nodes
}

func (f *flowScope) remove(u int32) {
	f.inside[u] = false
	f.tally(u, -1)
	for i, v := range f.g.Neighbours(u) {
		if f.inside[v] {
			f.tally(v, -1)
			f.flows[v].add(v, u, -f.grid.snap(f.g.Weight(u, i)))
			f.tally(v, 1)
			f.heap.set(v, f.priority(v))
		}
	}
}

// block puts the sorted nodes inside, and scores them on the amounts as given.
func (f *flowScope) block(nodes []int32) Block {
	b, leaked := Block{Sets: make([][]int32, layers)}, 0.0
	for _, u := range nodes {
		f.inside[u], b.Sets[u/f.n] = true, append(b.Sets[u/f.n], u%f.n)
	}
	for _, account := range b.Sets[1] {
		u, at := f.n+account, flow{}
		for i, v := range f.g.Neighbours(u) {
			if f.inside[v] {
				at.add(u, v, f.g.Weight(u, i))
			}
		}
		b.Mass, leaked = b.Mass+at.passed(), leaked+at.leaked()
	}
	b.Density = f.score(b.Mass, leaked) / float64(max(1, len(nodes)))
	return b
}
