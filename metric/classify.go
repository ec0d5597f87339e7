package metric

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
)

// ClassifyOptions say how to split the nodes for Classify.
type ClassifyOptions struct {
	TrainShare float64 // of the labelled nodes; the rest are the test
	Splits     int
	Seed       uint64
}

// DefaultClassifyOptions returns the defaults.
func DefaultClassifyOptions() ClassifyOptions {
	return ClassifyOptions{TrainShare: 0.5, Splits: 10, Seed: 1}
}

// Classification is how well vectors predict labels, over the splits.
type Classification struct {
	Train, Test      int // nodes in each split
	MicroF1, MacroF1 Spread
}

// Classify tests vectors as Perozzi, Al-Rfou and Skiena (2014) do. A logistic regression for each label
// is fitted on a random share of the labelled nodes, and each of the others is given its likeliest
// labels, as many as it truly has. The vectors are of one length, and the truth is over the same nodes.
func Classify(ctx context.Context, vectors [][]float64, truth *graph.Cover, options ClassifyOptions) (Classification, error) {
	if len(vectors) != truth.Nodes || options.Splits < 1 {
		return Classification{}, fmt.Errorf("cannot test %d vectors against the labels of %d nodes in %d splits", len(vectors), truth.Nodes, options.Splits)
	}
	labels := truth.ByNode()
	labelled := slices.DeleteFunc(work.Sequence(truth.Nodes), func(u int32) bool { return len(labels.Of(u)) == 0 })
	train := int(math.Round(options.TrainShare * float64(len(labelled))))
	if train < 1 || train >= len(labelled) {
		return Classification{}, fmt.Errorf("a share of %v of %d labelled nodes leaves none to train on, or none to test", options.TrainShare, len(labelled))
	}
	splits := make([]split, options.Splits)
	for i := range splits {
		order, random := slices.Clone(labelled), work.Stream(options.Seed, uint64(i))
		random.Shuffle(order)
		slices.Sort(order[:train]) // to read memory in order
		splits[i] = split{order[:train], order[train:]}
	}
	micro, macro, err := classifier{centred(vectors, labelled), labels}.test(ctx, splits)
	return Classification{train, len(labelled) - train, SpreadOf(micro), SpreadOf(macro)}, err
}

type split struct{ train, test []int32 }

type classifier struct {
	rows   [][]float64  // as logistic takes them
	labels *graph.Cover // by node
}

// centred takes the mean from the vectors of the nodes, and ends each in a 1. The
// intercept makes up for the shift, so it changes no prediction, but the fit is quicker.
func centred(vectors [][]float64, nodes []int32) [][]float64 {
	rows, mean := make([][]float64, len(vectors)), make([]float64, len(vectors[nodes[0]]))
	for _, u := range nodes {
		addScaled(mean, 1/float64(len(nodes)), vectors[u])
	}
	for _, u := range nodes {
		rows[u] = slices.Concat(vectors[u], []float64{1})
		addScaled(rows[u][:len(mean)], -1, mean)
	}
	return rows
}

func (c classifier) test(ctx context.Context, splits []split) (micro, macro []float64, err error) {
	k := c.labels.Nodes
	models := make([][]float64, len(splits)*k)
	err = work.Each(ctx, len(models), func(_, i int) {
		work.Report(ctx, "fitting classifiers", int64(i), int64(len(models)))
		models[i] = c.problem(splits[i/k].train, int32(i%k)).fit(ctx)
	})
	if err != nil {
		return nil, nil, err
	}
	micro, macro = make([]float64, len(splits)), make([]float64, len(splits))
	return micro, macro, work.Each(ctx, len(splits), func(_, i int) {
		micro[i], macro[i] = c.predict(ctx, models[i*k:][:k], splits[i].test)
	})
}

func (c classifier) problem(nodes []int32, label int32) logistic {
	l := logistic{make([][]float64, len(nodes)), make([]float64, len(nodes))}
	for i, u := range nodes {
		if l.rows[i], l.signs[i] = c.rows[u], -1; slices.Contains(c.labels.Of(u), label) {
			l.signs[i] = 1
		}
	}
	return l
}

// predict returns the F1 of all the predictions, and its mean over the labels that the nodes have or are given.
func (c classifier) predict(ctx context.Context, models [][]float64, nodes []int32) (micro, macro float64) {
	k := len(models)
	hits, sizes, odds, order := make([]float64, k), make([]float64, k), make([]float64, k), work.Sequence(k)
	for _, u := range nodes {
		if ctx.Err() != nil {
			break
		}
		for label, w := range models {
			odds[label] = dot(w, c.rows[u])
		}
		slices.SortFunc(order, func(a, b int32) int { return cmp.Or(cmp.Compare(odds[b], odds[a]), cmp.Compare(a, b)) })
		own := c.labels.Of(u)
		for i, given := range order[:len(own)] {
			sizes[own[i]]++
			if sizes[given]++; slices.Contains(own, given) {
				hits[given]++
			}
		}
	}
	for label, size := range sizes {
		macro += 2 * hits[label] / max(1, size)
	}
	return 2 * sum(hits) / sum(sizes), macro / occupied(sizes)
}
