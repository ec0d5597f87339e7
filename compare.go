package ringfinder

import (
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"time"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
)

// CompareOptions say how to compare methods.
type CompareOptions struct {
	Names      []string     // one for each method; nil takes them from the Specs
	Seeds      int          // runs of each method, with the input's seed and those that follow it
	Resolution float64      // of the modularity that judges them all
	Truth      *graph.Cover // nil, or as ScoreOptions.TrueCover; no method sees it
}

// DefaultCompareOptions returns the defaults.
func DefaultCompareOptions() CompareOptions { return CompareOptions{Seeds: 5, Resolution: 1} }

// Comparison is how several methods did on one input.
type Comparison struct {
	Methods []MethodRuns
	// Agreement[i][j] is McDaid's ONMI between methods i and j, as a mean over
	// their runs with the same seed. It is NaN if either failed.
	Agreement [][]float64
}

// MethodRuns is how one method did.
type MethodRuns struct {
	Name      string
	Runs      []MethodRun // none if it failed
	Err       error       // why it failed
	Stability float64     // the mean of McDaid's ONMI over the pairs of its runs; NaN if there is no pair
}

// MethodRun is one method with one seed.
type MethodRun struct {
	Seed        uint64
	Seconds     float64 // of the method alone
	Bytes       int64   // the most by which the heap grew, in one further run with the first seed
	Scores      Scores
	Sizes       []int32 // of the communities, largest first
	Overlapping int     // nodes in more than one
	Warnings    []string
}

// Spread sums up a figure over the runs.
func (m *MethodRuns) Spread(figure func(*MethodRun) float64) metric.Spread {
	values := make([]float64, len(m.Runs))
	for i := range m.Runs {
		values[i] = figure(&m.Runs[i])
	}
	return metric.SpreadOf(values)
}

// MethodsFor returns those of Methods whose needs the input meets. It leaves out the methods
// for features or for several views unless there are such, and those that must guess k unless it is given.
func MethodsFor(in method.Input) []method.Method {
	return slices.DeleteFunc(Methods(), func(m method.Method) bool {
		spec := m.Spec()
		_, guessesK := m.(method.Embedder)
		return slices.ContainsFunc(spec.Needs, func(need method.Need) bool { return !slices.Contains(in.Given(), need) }) ||
			spec.Takes(method.Features) && len(in.Features) == 0 ||
			spec.Takes(method.Views) && len(in.GraphViews())+len(in.Features) < 2 || guessesK && spec.Takes(method.K) && in.K == 0
	})
}

// Compare runs each method with each seed, one run at a time, and scores the results. A method
// is given only the parts of the input that it declares. One that fails does not stop the others.
//
// Memory is read from the heap of the whole process, so other work in the process spoils that figure.
func Compare(ctx context.Context, methods []method.Method, in method.Input, options CompareOptions) (*Comparison, error) {
	switch {
	case in.Graph == nil:
		return nil, errors.New("a comparison needs a graph, which Input.Derive makes of features")
	case options.Seeds < 1:
		return nil, fmt.Errorf("a comparison needs 1 seed or more, not %d", options.Seeds)
	case options.Names != nil && len(options.Names) != len(methods):
		return nil, fmt.Errorf("there are %d names for %d methods", len(options.Names), len(methods))
	}
	judge := ScoreOptions{Graph: in.Graph, Resolution: options.Resolution, TrueCover: options.Truth}
	if _, err := judge.truthOver(in.Graph.Len()); err != nil {
		return nil, err
	}
	if in.Labels != nil { // for every method, so that none gains by being told them
		judge.Exclude = in.Labels.Nodes
	}
	c, covers := &Comparison{Methods: make([]MethodRuns, len(methods))}, make([][]*graph.Cover, len(methods))
	for i, m := range methods {
		row, own := &c.Methods[i], declaredPart(in, m.Spec())
		if row.Name = m.Spec().Name; options.Names != nil {
			row.Name = options.Names[i]
		}
		for range options.Seeds {
			work.Report(ctx, fmt.Sprintf("%s, seed %d", row.Name, own.Seed), 0, 0)
			run, cover, err := runOnce(ctx, m, own, judge)
			if ctx.Err() != nil {
				return nil, ctx.Err()
			} else if err != nil {
				row.Runs, covers[i], row.Err = nil, nil, err
				break
			}
			row.Runs, covers[i] = append(row.Runs, run), append(covers[i], cover)
			own.Seed++
		}
		if own.Seed = in.Seed; row.Err == nil {
			bytes := memoryOf(func() { Detect(ctx, m, own) }) // it has just succeeded, and a cancellation shows below
			for r := range row.Runs {
				row.Runs[r].Bytes = bytes
			}
		}
	}
	if err := c.measureAgreement(ctx, covers); err != nil {
		return nil, err
	}
	return c, nil
}

func declaredPart(in method.Input, spec method.Spec) method.Input {
	own := method.Input{Graph: in.Graph, Views: in.Views, Derived: in.Derived, Similarity: in.Similarity, Seed: in.Seed}
	for _, need := range slices.Concat(spec.Needs, spec.Uses) {
		switch need {
		case method.Initial:
			own.Initial = in.Initial
		case method.Labels:
			own.Labels = in.Labels
		case method.Features, method.Views:
			own.Features = in.Features
		case method.K:
			own.K = in.K
		}
	}
	return own
}

func runOnce(ctx context.Context, m method.Method, in method.Input, judge ScoreOptions) (run MethodRun, cover *graph.Cover, err error) {
	runtime.GC() // no run pays for the garbage of the one before
	start := time.Now()
	result, err := Detect(ctx, m, in)
	if run.Seconds = time.Since(start).Seconds(); err != nil {
		return run, nil, err
	}
	cover, run.Seed, run.Warnings = result.Communities(), in.Seed, result.Warnings
	for c := range int32(cover.Len()) {
		if size := len(cover.Of(c)); size > 0 {
			run.Sizes = append(run.Sizes, int32(size))
		}
	}
	slices.Sort(run.Sizes)
	slices.Reverse(run.Sizes)
	_, run.Overlapping = cover.Partition()
	run.Scores, err = ScoreCover(ctx, cover, judge)
	return run, cover, err
}

// measureAgreement takes the covers by method and seed.
func (c *Comparison) measureAgreement(ctx context.Context, covers [][]*graph.Cover) error {
	work.Report(ctx, "comparing the results", 0, 0)
	agreement := func(a, b *graph.Cover) float64 {
		overlaps, err := metric.Intersect(ctx, a, b)
		if err != nil { // past its limit; or cancelled, which the caller is told
			return math.NaN()
		}
		_, onmi := overlaps.ONMI()
		return onmi
	}
	c.Agreement = make([][]float64, len(covers))
	for i, own := range covers {
		var within []float64
		for seed, cover := range own {
			for _, earlier := range own[:seed] {
				within = append(within, agreement(earlier, cover))
			}
		}
		c.Methods[i].Stability, c.Agreement[i] = metric.SpreadOf(within).Mean, make([]float64, len(covers))
		for j, other := range covers[:i+1] {
			between := work.Filled(min(len(own), len(other)), 1.0)
			for seed := 0; seed < len(between) && j != i; seed++ {
				between[seed] = agreement(own[seed], other[seed])
			}
			mean := metric.SpreadOf(between).Mean
			c.Agreement[i][j], c.Agreement[j][i] = mean, mean
		}
	}
	return ctx.Err()
}
