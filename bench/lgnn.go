package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
)

// blockModels are the paper's: five classes among 400 nodes, with no edge inside a class.
func blockModels(ctx context.Context, first, count int) (examples []method.Example, err error) {
	for seed := first; seed < first+count; seed++ {
		m := generate.DefaultSBM()
		m.Nodes, m.Blocks, m.MeanDegree, m.PIn, m.POut, m.Seed = 400, 5, 0, 0, 0.045, uint64(seed)
		p, err := m.Generate(ctx)
		if err != nil {
			return nil, err
		}
		examples = append(examples, method.Example{Graph: p.Graph, Truth: p.Truth})
	}
	return examples, nil
}

// adjoiningPairs cuts out pairs of communities that share a node, each of which has three or more of its own. No community is in two pairs.
func adjoiningPairs(g *graph.Graph, truth *graph.Cover) (examples []method.Example) {
	const smallest, largest, leastOwn = 8, 60, 3
	byNode, used := truth.ByNode(), make([]bool, truth.Len())
	for c := range int32(truth.Len()) {
		used[c] = len(truth.Of(c)) < smallest || len(truth.Of(c)) > largest
	}
	order, random := work.Sequence(g.Len()), work.Stream(300)
	random.Shuffle(order)
	for _, u := range order {
		free := slices.DeleteFunc(slices.Clone(byNode.Of(u)), func(c int32) bool { return used[c] })
		if len(free) < 2 {
			continue
		}
		a, b := truth.Of(free[0]), truth.Of(free[1])
		nodes := slices.Compact(slices.Sorted(slices.Values(slices.Concat(a, b))))
		if len(nodes) < max(len(a), len(b))+leastOwn {
			continue
		}
		place := func(u int32) int32 {
			if at, found := slices.BinarySearch(nodes, u); found {
				return int32(at)
			}
			return graph.Unassigned
		}
		members := slices.Concat(a, b)
		for i, v := range members {
			members[i] = place(v)
		}
		used[free[0]], used[free[1]] = true, true
		examples = append(examples, method.Example{Graph: g.Induced(nodes, place),
			Truth: graph.NewCover(len(nodes), 2, members, slices.Concat(work.Filled(len(a), int32(0)), work.Filled(len(b), int32(1))))})
	}
	return examples
}

// accuracyOf takes being in several communities as one more class, which is not matched with any other.
func accuracyOf(ctx context.Context, truth, found *graph.Cover) (float64, error) {
	classes, _ := truth.Partition()
	guesses, _ := found.Partition()
	truthOf, foundOf, right, single := truth.ByNode(), found.ByNode(), 0.0, 0.0
	for u := range int32(len(classes)) {
		if isShared, seemsShared := len(truthOf.Of(u)) > 1, len(foundOf.Of(u)) > 1; isShared && seemsShared {
			right, classes[u] = right+1, graph.Unassigned
		} else if isShared || seemsShared {
			classes[u] = graph.Unassigned
		} else {
			guesses[u], single = max(0, guesses[u]), single+1
		}
	}
	if single == 0 {
		return right / float64(len(classes)), nil
	}
	share, _, err := metric.Cross(classes, guesses).OneToOne(ctx)
	return (right + share*single) / float64(len(classes)), err
}

// unseenAccuracy trains a method, if it learns, and gives its mean accuracy on other graphs.
func unseenAccuracy(ctx context.Context, name string, seen, unseen []method.Example, seed uint64) (float64, error) {
	m, err := ringfinder.NewMethod(name)
	if err != nil {
		return 0, err
	}
	in, accuracies := method.Input{K: unseen[0].Truth.Len(), Seed: seed}, []float64{}
	if ringfinder.CanTrain(m) == nil {
		trained, err := ringfinder.Train(ctx, m, seen, seed)
		if err != nil {
			return 0, err
		}
		in.K, in.Model = 0, trained.Model
	}
	for _, e := range unseen {
		in.Graph = e.Graph
		found, err := ringfinder.Detect(ctx, m, in)
		if err != nil {
			return 0, err
		}
		accuracy, err := accuracyOf(ctx, e.Truth, found.Communities())
		if err != nil {
			return 0, err
		}
		accuracies = append(accuracies, accuracy)
	}
	return mean(accuracies), nil
}

func (s *settings) lgnnTable(ctx context.Context) error {
	const seenBlocks, unseenBlocks, seeds = 4000, 200, 3
	blocks, err := blockModels(ctx, 1, seenBlocks+unseenBlocks)
	if err != nil {
		return err
	}
	dblp, err := s.publicMaker("com-dblp")(ctx, 0)
	if err != nil {
		return err
	}
	pairs := adjoiningPairs(dblp.Graph, dblp.Truth)
	seenPairs := len(pairs) * 4 / 5
	fmt.Printf("| method | overlap on %d block models | accuracy on %d pairs from com-dblp |\n| --- | ---: | ---: |\n", unseenBlocks, len(pairs)-seenPairs)
	for _, row := range []factorRow{{"**lgnn**", "lgnn"}, {"`--line-graph=false`", "lgnn:line-graph=false"}, {"bigclam, which needs no training", "bigclam"}, {"leiden, likewise", "leiden"}} {
		var onBlocks, onPairs [seeds]float64
		// Graphs this small keep one thread busy, so the seeds run side by side.
		err := work.Uneven(ctx, 1+2*seeds, func(int) bool { return false }, func(ctx context.Context, job int) (err error) {
			if seed := uint64(job); job > seeds {
				onPairs[job-seeds-1], err = unseenAccuracy(ctx, row.method, pairs[:seenPairs], pairs[seenPairs:], seed-seeds)
			} else if job > 0 {
				onBlocks[job-1], err = unseenAccuracy(ctx, row.method, blocks[:seenBlocks], blocks[seenBlocks:], seed)
			}
			return err
		})
		if err != nil {
			return err
		}
		fmt.Printf("| %s | %.3f | %.3f |\n", row.label, (mean(onBlocks[:])-0.2)/0.8, mean(onPairs[:]))
	}
	fmt.Println("| the paper, not checked: with the line graph, and without | 0.21, 0.18 | 0.90, 0.90 |")
	return nil
}
