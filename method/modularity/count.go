package modularity

import (
	"container/heap"
	"context"
	"fmt"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// optimiseFor gives exactly in.K communities. It raises the resolution until there are
// enough, and then merges the smallest, which can join nodes that no path does.
func optimiseFor(ctx context.Context, in method.Input, options Options, refines bool) (*method.Result, error) {
	const mostTries = 40
	result, err := optimise(ctx, in, options, refines)
	if in.K == 0 || err != nil {
		return result, err
	}
	for try := 0; result.Partition.Count() < in.K; try++ {
		if options.Resolution = max(1e-9, options.Resolution) * (1.3 + float64(try)/4); try == mostTries {
			return nil, fmt.Errorf("no resolution gives %d communities; ask for fewer", in.K)
		} else if result, err = optimise(ctx, in, options, refines); err != nil {
			return nil, err
		}
	}
	if found := result.Partition.Count(); found > in.K {
		g, err := in.Graph.Undirected(ctx)
		if err != nil {
			return nil, err
		}
		result.Partition = mergeDownTo(in.K, g, result.Partition)
		result.Warnings = []string{fmt.Sprintf("%d communities were merged to make %d; one may now be in several pieces, or above --max-size", found, in.K)}
	}
	return result, ctx.Err()
}

// mergeDownTo gives the community of least volume to the neighbour that suits it best by
// modularity, or with none to the next smallest, again and again.
func mergeDownTo(k int, g *graph.Graph, p graph.Partition) graph.Partition {
	count, weights := p.Count(), g.RelativeWeights()
	volumes, links, total := make([]float64, count), make([][]link, count), 0.0
	for u := range int32(g.Len()) {
		for i, v := range g.Neighbours(u) {
			w := 1.0
			if weights != nil {
				w = float64(weights[g.Offsets[u]+int64(i)])
			}
			if volumes[p[u]], total = volumes[p[u]]+w, total+w; p[u] != p[v] {
				links[p[u]] = append(links[p[u]], link{p[v], w})
			}
		}
	}
	queue, into, sums := &smallestFirst{}, graph.Partition(work.Sequence(count)), make([]float64, count)
	root := func(c int32) int32 {
		for ; into[c] != c; c = into[c] {
			into[c] = into[into[c]]
		}
		return c
	}
	for c, volume := range volumes {
		heap.Push(queue, link{int32(c), volume})
	}
	smallest := func() int32 {
		for {
			if next := heap.Pop(queue).(link); into[next.to] == next.to && volumes[next.to] == next.weight {
				return next.to
			}
		}
	}
	for ; count > k; count-- {
		c, best, most := smallest(), graph.Unassigned, math.Inf(-1)
		for _, l := range links[c] {
			sums[root(l.to)] += l.weight
		}
		var outward []link
		for _, l := range links[c] {
			if to := root(l.to); to != c && sums[to] > 0 {
				if outward = append(outward, link{to, sums[to]}); sums[to]-volumes[c]*volumes[to]/total > most {
					best, most = to, sums[to]-volumes[c]*volumes[to]/total
				}
			}
			sums[root(l.to)] = 0
		}
		if into[c] = graph.Unassigned; best == graph.Unassigned {
			best = smallest()
		}
		into[c], volumes[best], links[best], links[c] = best, volumes[best]+volumes[c], append(links[best], outward...), nil
		heap.Push(queue, link{best, volumes[best]})
	}
	for u, c := range p {
		p[u] = root(c)
	}
	return p.BySize()
}

type link struct {
	to     int32
	weight float64
}

type smallestFirst []link

func (q smallestFirst) Len() int           { return len(q) }
func (q smallestFirst) Less(i, j int) bool { return q[i].weight < q[j].weight }
func (q smallestFirst) Swap(i, j int)      { q[i], q[j] = q[j], q[i] }
func (q *smallestFirst) Push(l any)        { *q = append(*q, l.(link)) }
func (q *smallestFirst) Pop() (last any) {
	last, *q = (*q)[len(*q)-1], (*q)[:len(*q)-1]
	return last
}
