package modularity

import (
	"context"
	"fmt"
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// Gains are shares of the total weight, which for modularity makes them changes in Q.
const (
	leastSweepGain     = 1e-4
	leastIterationGain = 4e-3
	// Below this many edges an iteration takes about a millisecond, so even one
	// that gained nothing is worth following with another random try.
	smallGraph      = 50_000
	smallIterations = 10
	mostIterations  = 20
)

// optimiser is the state that lasts for a whole run.
type optimiser struct {
	ctx        context.Context
	options    Options
	refines    bool // Leiden, not Louvain
	keepsCount bool // no move makes or empties a community
	seed       uint64
	draws      uint64 // random streams handed out
	total      float64
	rate       float64
	maxSize    int32
	workers    *work.PerWorker[workspace]
	mover      mover
	rows       [2]rowBuffer // merged levels take turns in these
}

// workspace is one thread's scratch.
type workspace struct {
	*tally
	community subgraph
	rows      rowBuffer
}

func newOptimiser(ctx context.Context, in method.Input, options Options, refines bool) (*optimiser, *level, error) {
	first, total, rate, err := firstLevel(ctx, in.Graph, options)
	if err != nil {
		return nil, nil, err
	}
	n := first.len()
	o := &optimiser{ctx: ctx, options: options, refines: refines, seed: in.Seed, total: total, rate: rate, maxSize: math.MaxInt32}
	if options.MaxSize > 0 {
		o.maxSize = int32(min(options.MaxSize, n))
	}
	o.workers = work.NewPerWorker(ctx, func() *workspace { return &workspace{tally: newTally(n)} })
	return o, first, nil
}

func optimise(ctx context.Context, in method.Input, options Options, refines bool) (*method.Result, error) {
	o, first, err := newOptimiser(ctx, in, options, refines)
	if err != nil {
		return nil, err
	}
	n := first.len()
	partition := o.startingPartition(in.Initial, n)
	result := &method.Result{}
	for done, gain := 0, math.Inf(1); o.goesOn(done, gain, first); done++ {
		work.Report(ctx, fmt.Sprintf("finding communities, iteration %d", done+1), 0, 0)
		if partition, result.Levels, gain, err = o.iterate(first, partition); err != nil {
			return nil, err
		}
	}
	result.Partition = partition.BySize()
	if options.Objective == "cpm" && first.arcs > 0 && result.Partition.Count() == n {
		result.Warnings = append(result.Warnings, fmt.Sprintf(
			"every node is alone: with cpm the resolution (%v) must be below the weights of the edges", options.Resolution))
	}
	return result, nil
}

func (o *optimiser) goesOn(done int, gain float64, first *level) bool {
	switch {
	case o.options.Iterations > 0:
		return done < o.options.Iterations
	case o.options.Levels > 0: // a second run would go on merging where the limit stopped the first
		return done < 1
	case first.arcs < 2*smallGraph && done < smallIterations:
		return true
	}
	return done < mostIterations && gain > leastIterationGain*o.total
}

func (o *optimiser) startingPartition(initial graph.Partition, n int) graph.Partition {
	if initial == nil {
		return work.Sequence(n)
	}
	p := initial.Compact()
	sizes := p.Sizes()
	for u, c := range p {
		if sizes[c] > o.maxSize {
			p[u] = graph.Unassigned
		}
	}
	return p.Compact()
}

// stream returns a seed that no other phase of the run has had.
func (o *optimiser) stream() uint64 {
	o.draws++
	return uint64(work.Stream(o.seed, o.draws))
}

// iterate runs move, divide and merge from the given partition until nothing
// merges. Every node of a merged level is a connected set of original nodes, and
// the result is the nodes of the last level, so its communities are connected.
func (o *optimiser) iterate(l *level, community graph.Partition) (_ graph.Partition, finer []graph.Partition, gain float64, err error) {
	var merges []graph.Partition
	for depth := 1; ; depth++ {
		moved, err := o.moveNodes(l, community)
		if err != nil {
			return nil, nil, 0, err
		}
		gain += moved
		community = community.Compact()
		last := depth == o.options.Levels
		groups, count, err := o.divide(l, community, o.refines && !last)
		if err == nil && count == l.len() && o.refines && !last {
			groups, count, err = o.divide(l, community, false) // refinement merged nothing, yet the run must end
		}
		if err != nil {
			return nil, nil, 0, err
		}
		if count == l.len() {
			break
		}
		if merges = append(merges, groups); last {
			break
		}
		if l, err = o.merge(l, groups, count, &o.rows[depth%2]); err != nil {
			return nil, nil, 0, err
		}
		next := graph.Partition(work.Sequence(count))
		if o.refines {
			for u, group := range groups {
				next[group] = community[u]
			}
		}
		community = next
	}
	if len(merges) == 0 {
		return work.Sequence(l.len()), nil, gain, nil
	}
	community, finer = o.flatten(merges)
	return community, finer, gain, nil
}

// flatten follows the original nodes through the merges.
func (o *optimiser) flatten(merges []graph.Partition) (top graph.Partition, finer []graph.Partition) {
	follow := func(p, merge graph.Partition) {
		for u, group := range p {
			p[u] = merge[group]
		}
	}
	if !o.options.Hierarchy { // from the top down, only the last step touches every node
		for i := len(merges) - 1; i > 0; i-- {
			follow(merges[i-1], merges[i])
		}
		return merges[0], nil
	}
	for _, merge := range merges[1:] {
		finer = append(finer, merges[0].BySize())
		follow(merges[0], merge)
	}
	return merges[0], finer
}
