package multiview

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// learner holds the graphs of GMC.
type learner struct {
	views   []view
	weights []float64
	u       *linalg.Sparse // on the union of the views' entries
}

// view is S. Its Index holds positions within the rows of U.
type view struct {
	*linalg.Sparse
	squared []float32 // beside the entries, the nearest first; nil for a graph
}

const rowsAtOnce = 1024

func newLearner(ctx context.Context, in method.Input, neighbours int, remarks *method.Remarks) (*learner, error) {
	l := &learner{}
	for _, g := range in.GraphViews() {
		g, err := g.Undirected(ctx)
		if err != nil {
			return nil, err
		}
		s := linalg.Adjacency(g)
		scales := s.RowSums()
		for u, degree := range scales {
			scales[u] = 1 / degree
		}
		s.Index = slices.Clone(s.Index)
		s.Rescale(scales, nil)
		l.views = append(l.views, view{Sparse: s})
	}
	views, err := featureViews(ctx, in, neighbours, remarks)
	if err != nil {
		return nil, err
	}
	l.views = append(l.views, views...)
	l.weights, l.u = work.Filled(len(l.views), 1/float64(len(l.views))), linalg.NewSparse(in.Len())
	var union []int32
	for i := range l.u.Cols {
		union = union[:0]
		for _, v := range l.views {
			index, _ := v.Row(i)
			union = append(union, index...)
		}
		slices.Sort(union)
		union = slices.Compact(union)
		for _, v := range l.views {
			index, _ := v.Row(i)
			for at, j := range index {
				position, _ := slices.BinarySearch(union, j)
				index[at] = int32(position)
			}
		}
		l.u.Index = append(l.u.Index, union...)
		l.u.EndRow()
	}
	l.u.Values = make([]float32, len(l.u.Index))
	l.fitViews(ctx)
	l.fuse(ctx, nil, nil, 0)
	return l, ctx.Err()
}

func (l *learner) graph(ctx context.Context) (*graph.Graph, error) {
	return sum(ctx, []*linalg.Sparse{l.u}, []float64{1})
}

// step is one round but for F, whose row place[i] belongs to node i.
func (l *learner) step(ctx context.Context, f *linalg.Dense, place []int32, lambda float64) {
	l.fitViews(ctx)
	l.weigh(ctx)
	l.fuse(ctx, f, place, lambda)
}

// fitViews gives each neighbour a share in proportion to how much nearer it is than the last, with U's pull counted in.
// Which of several tied neighbours are listed is chance, so a row adds up only to the share of them that do not tie with the last.
func (l *learner) fitViews(ctx context.Context) {
	const tie, faint = 1e-5, 1e-3
	work.Ranges(ctx, l.u.Cols, rowsAtOnce, func(_, lo, hi int) {
		for number, v := range l.views {
			for i := lo; i < hi && v.squared != nil; i++ {
				positions, s := v.Row(i)
				_, u := l.u.Row(i)
				squared := v.squared[v.Offsets[i]:]
				cost := func(at int) float64 { return float64(squared[at]) - 2*l.weights[number]*float64(u[positions[at]]) }
				total, nearer, last := 0.0, 0, len(s)-1
				for at := range s {
					s[at] = 0
					if gap := cost(last) - cost(at); gap > tie*float64(squared[last]) {
						s[at], total, nearer = float32(gap), total+gap, nearer+1
					}
				}
				for at, gap := range s {
					if s[at] = faint / float32(len(s)); nearer > 0 {
						s[at] = float32(float64(gap) / total * float64(nearer) / float64(last))
					}
				}
			}
		}
	})
}

// weigh sets each weight to 1/(2|U − S|).
func (l *learner) weigh(ctx context.Context) {
	const leastApart = 0.05 // as a share of |S|; a lone view is U itself, and would weigh infinitely
	work.Each(ctx, len(l.views), func(_, number int) {
		apart, own := 0.0, 0.0
		for i := range l.u.Cols {
			positions, s := l.views[number].Row(i)
			_, u := l.u.Row(i)
			apart += float64(kernel.Dot(u, u))
			for at, x := range s {
				apart, own = apart+float64(x)*float64(x-2*u[positions[at]]), own+float64(x)*float64(x)
			}
		}
		l.weights[number] = 1 / (2 * math.Sqrt(max(apart, leastApart*leastApart*own, 1e-12)))
	})
}

// fuse sets each row of U to the point of the simplex nearest to the views' weighted mean, less the cost of joining unlike rows of F.
func (l *learner) fuse(ctx context.Context, f *linalg.Dense, place []int32, lambda float64) {
	work.Ranges(ctx, l.u.Cols, rowsAtOnce, func(_, lo, hi int) {
		var wanted, sorted []float64
		for i := lo; i < hi; i++ {
			index, u := l.u.Row(i)
			wanted, sorted = slices.Grow(wanted[:0], len(u))[:len(u)], sorted[:0]
			clear(wanted)
			total := 0.0
			for number, v := range l.views {
				positions, s := v.Row(i)
				for at, x := range s {
					wanted[positions[at]] += l.weights[number] * float64(x)
					total += l.weights[number] * float64(x)
				}
			}
			for at, x := range wanted {
				if wanted[at] = math.Inf(-1); x > 0 {
					if f != nil && place[i] != graph.Unassigned {
						if place[index[at]] == graph.Unassigned {
							continue
						}
						apart := float64(kernel.Distance(f.Row(int(place[i])), f.Row(int(place[index[at]]))))
						x -= lambda / 2 * apart * apart
					}
					wanted[at], sorted = x/total, append(sorted, x/total)
				}
			}
			level := simplexLevel(sorted)
			for at, x := range wanted {
				if u[at] = 0; x > level {
					u[at] = float32(x - level)
				}
			}
		}
	})
}

// simplexLevel is the t for which the positive parts of x − t add up to 1. It sorts xs.
func simplexLevel(xs []float64) float64 {
	slices.Sort(xs)
	level, sum := math.Inf(-1), 0.0
	for count := 1; count <= len(xs); count++ {
		sum += xs[len(xs)-count]
		level = max(level, (sum-1)/float64(count))
	}
	return level
}
