package neural

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/nn"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/modularity"
)

// problem is an input made ready for a network.
type problem struct {
	*nn.Tape
	in     method.Input
	n, k   int
	a      *linalg.Sparse // see adjacency
	smooth nn.Operator
	points nearest.Points // a row for each node
	x      nn.Operator    // the same
	bare   []bool         // by node: it has no feature
	layout
	remarks method.Remarks
}

// Each use of random numbers has a stream of its own.
const (
	featureStream = iota
	viewStream
	sampleStream
)

func newProblem(ctx context.Context, in method.Input, d diet) (p *problem, err error) {
	p = &problem{in: in, n: in.Graph.Len(), k: in.K}
	g, err := in.Graph.Undirected(ctx)
	if err != nil {
		return nil, err
	}
	weights := nn.NewWeights(in.Seed)
	switch {
	case in.Model != nil:
		p.layout, weights, err = openModel(in.Model, in.K)
		p.k = len(p.Order)
	case in.Labels != nil:
		p.k = max(2, len(in.Labels.Names))
	case p.k == 0:
		p.k, p.remarks, err = modularity.Suggest(ctx, g, strengths.MostChosen, in.Seed)
	}
	if err != nil {
		return nil, err
	}
	p.k, p.a, p.Tape = max(1, p.k), adjacency(g), nn.NewTape(ctx, weights)
	p.smooth = nn.Symmetric(smoother(p.a, nil))
	if err := p.feed(ctx, d); err != nil {
		return nil, err
	}
	p.remarks.Add(method.Remarks{Figures: map[string]any{"k": p.k, "features": p.x.Cols}})
	return p, ctx.Err()
}

// fits refuses a network that would not fit in memory.
func (p *problem) fits(widths []int) error {
	bytes, before := 0.0, p.x.Cols
	for _, width := range append(slices.Clone(widths), p.k) {
		bytes, before = bytes+5*linalg.Bytes(p.n, width)+4*linalg.Bytes(before, width), width
	}
	return work.Fits(bytes, "the network", "give narrower layers with --hidden, or use agc or leiden")
}

// train runs a stage, and records its losses.
func (p *problem) train(s nn.Schedule, loss func(epoch, step int) float64) error {
	losses, err := p.Train(s, loss)
	if len(losses) > 0 {
		p.remarks.Losses = append(p.remarks.Losses, method.Loss{Stage: s.Stage, Values: losses})
	}
	return err
}

// project is h, or if that is nil the features, times the weights of that name.
func (p *problem) project(name string, h *nn.Value, width int) *nn.Value {
	if h == nil {
		return p.masked(name, width, 0)
	}
	return p.Project(name, h, width)
}

// masked is the features times the weights of that name. In training it hides each feature, from all nodes, by the given chance.
func (p *problem) masked(name string, width int, chance float64) *nn.Value {
	return p.Apply(p.x, p.DropRows(p.Matrix(name, p.x.Cols, width), chance))
}

// adjacency is the matrix of an undirected graph without its self-loops, in units of its mean weight.
func adjacency(g *graph.Graph) *linalg.Sparse {
	a := linalg.Adjacency(g)
	if g.Loops() > 0 {
		all := a
		a = linalg.NewSparse(g.Len())
		for u := range g.Len() {
			index, values := all.Row(u)
			for at, v := range index {
				if int(v) != u {
					a.Add(v, values[at])
				}
			}
			a.EndRow()
		}
	}
	total := 0.0
	for _, x := range a.Values {
		total += float64(x)
	}
	for at, x := range a.Values {
		a.Values[at] = max(1e-12, float32(float64(x)*float64(len(a.Values))/total))
	}
	return a
}

func degreesOf(a *linalg.Sparse) []float32 {
	degrees := make([]float32, a.Cols)
	for u, degree := range a.RowSums() {
		degrees[u] = float32(degree)
	}
	return degrees
}

// smoother is E^-½·(A + I)·E^-½, where E holds the row sums of A + I. A has only the entries that keep, if given, allows.
func smoother(a *linalg.Sparse, keep func(u, v int32) bool) *linalg.Sparse {
	size := len(a.Index) + a.Cols
	m := &linalg.Sparse{Offsets: make([]int64, a.Cols+1), Index: work.Large[int32](size), Values: work.Large[float32](size), Cols: a.Cols}
	factors, next := make([]float32, a.Cols), 0
	for u := range int32(a.Cols) {
		index, values := a.Row(int(u))
		degree := float32(1)
		m.Index[next], m.Values[next], next = u, 1, next+1
		for at, v := range index {
			if keep == nil || keep(u, v) {
				m.Index[next], m.Values[next], next, degree = v, values[at], next+1, degree+values[at]
			}
		}
		m.Offsets[u+1], factors[u] = int64(next), float32(1/math.Sqrt(float64(degree)))
	}
	m.Index, m.Values = m.Index[:next], m.Values[:next]
	for u, own := range factors {
		index, values := m.Row(u)
		for at, v := range index {
			values[at] *= own * factors[v]
		}
	}
	return m
}

// cluster runs k-means on vectors, and keeps the centres as weights.
func (p *problem) cluster(ctx context.Context, vectors *linalg.Dense) error {
	clusters, err := p.kMeans(ctx, vectors.Pick(p.sample()))
	if err == nil {
		p.Set(centresName, clusters.Centres)
	}
	return err
}

func (p *problem) kMeans(ctx context.Context, vectors *linalg.Dense) (*nearest.Clusters, error) {
	return nearest.KMeans{K: p.k, Seed: p.in.Seed}.Run(ctx, vectors)
}

// sample lists the nodes that centres are fitted to: not those of which nothing is known, unless the rest are too few, and no more than it takes.
func (p *problem) sample() []int32 {
	nodes, random := slices.DeleteFunc(work.Sequence(p.n), p.isBlank), work.Stream(p.in.Seed, sampleStream)
	if most := max(30_000, 500*p.k); len(nodes) > most {
		random.Shuffle(nodes)
		return slices.Sorted(slices.Values(nodes[:most]))
	} else if len(nodes) < p.k {
		return work.Sequence(p.n)
	}
	return nodes
}

// isBlank reports whether a node has no edge and no feature.
func (p *problem) isBlank(u int32) bool { return p.bare[u] && p.a.Offsets[u] == p.a.Offsets[u+1] }

const centresName = "centres"

func (p *problem) centres(dimensions int) *nn.Value { return p.Matrix(centresName, p.k, dimensions) }
