package metric

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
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
	micro, macro, err := newClassifier(vectors, labelled, labels).test(ctx, splits)
	return Classification{train, len(labelled) - train, SpreadOf(micro), SpreadOf(macro)}, err
}

type split struct{ train, test []int32 }

type classifier struct {
	rows      *linalg.Dense // by node; each ends in a 1, whose weight is the intercept
	penalties []float32
	labels    *graph.Cover // by node
}

// newClassifier centres each dimension over the nodes, and brings a wide one into the range of 32 bits.
// The intercept and the penalties make up for both, so no prediction changes.
func newClassifier(vectors [][]float64, nodes []int32, labels *graph.Cover) classifier {
	dimensions := len(vectors[nodes[0]])
	c := classifier{linalg.NewDense(len(vectors), dimensions+1), make([]float32, dimensions+1), labels}
	means, units := make([]float64, dimensions), work.Filled(dimensions, 1.0)
	for _, u := range nodes {
		for d, x := range vectors[u] {
			means[d] += x / float64(len(nodes))
		}
	}
	for _, u := range nodes {
		for d, x := range vectors[u] {
			units[d] = max(units[d], math.Abs(x-means[d]))
		}
	}
	for _, u := range nodes {
		row := c.rows.Row(int(u))
		for d, x := range vectors[u] {
			row[d], c.penalties[d] = float32((x-means[d])/units[d]), float32(1/units[d]/units[d])
		}
		row[dimensions] = 1
	}
	return c
}

func (c classifier) test(ctx context.Context, splits []split) (micro, macro []float64, err error) {
	k, labelsAtOnce := c.labels.Nodes, kernel.TileCols
	micro, macro = make([]float64, len(splits)), make([]float64, len(splits))
	within := work.WithThreads(ctx, max(1, work.Threads(ctx)/len(splits)))
	return micro, macro, work.Each(ctx, len(splits), func(_, i int) {
		work.Report(ctx, "fitting classifiers", int64(i), int64(len(splits)))
		l, models := logistic{rows: c.rows.Pick(splits[i].train), penalties: c.penalties}, linalg.NewDense(c.rows.Cols, k)
		l.squares = l.rows.FirstCols(l.rows.Cols)
		kernel.Multiply(l.squares.Data, l.rows.Data)
		for first := 0; first < k && ctx.Err() == nil; first += labelsAtOnce {
			l.signs = c.signs(splits[i].train, first, min(k, first+labelsAtOnce))
			w := l.fit(within)
			for j := range w.Rows {
				copy(models.Row(j)[first:], w.Row(j))
			}
		}
		micro[i], macro[i] = c.predict(within, models, splits[i].test)
	})
}

// signs says, for the labels from lo up to hi, whether each node has it.
func (c classifier) signs(nodes []int32, lo, hi int) *linalg.Dense {
	signs := linalg.NewDense(len(nodes), hi-lo)
	for i, u := range nodes {
		row := signs.Row(i)
		for label := range row {
			row[label] = -1
		}
		for _, label := range c.labels.Of(u) {
			if int(label) >= lo && int(label) < hi {
				row[int(label)-lo] = 1
			}
		}
	}
	return signs
}

// predict returns the F1 of all the predictions, and its mean over the labels that the nodes have or are given.
func (c classifier) predict(ctx context.Context, models *linalg.Dense, nodes []int32) (micro, macro float64) {
	k := models.Cols
	hits, sizes, row, order := make([]float64, k), make([]float64, k), linalg.NewDense(1, k), work.Sequence(k)
	odds := row.Row(0)
	for _, u := range nodes {
		if ctx.Err() != nil {
			break
		}
		c.rows.Slice(int(u), int(u)+1).Times(ctx, row, models)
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
