package cli

import (
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/similarity"
	"github.com/ringfinder/ringfinder/table"
)

// similarityFlags say how features become edges.
type similarityFlags struct {
	similarity.Options
	own     *pflag.FlagSet
	weights []string
}

func (f *similarityFlags) add(all *pflag.FlagSet) {
	f.Options, f.own = similarity.Default(), pflag.NewFlagSet("", pflag.ContinueOnError)
	flags := f.own
	flags.SortFlags = false
	flags.StringVar(&f.Scale, "scale", f.Scale, "`how` features are brought to one scale: "+strings.Join(similarity.Scales, ", "))
	flags.StringSliceVar(&f.weights, "column-weights", nil, "`pairs` such as age=2,city=0.5; a feature's differences are multiplied by its weight, and 0 leaves it out")
	flags.StringVar(&f.Connect, "connect", f.Connect, "`which` nodes the features join: "+strings.Join(similarity.Connections, ", "))
	flags.IntVar(&f.Nearest, "nearest", f.Nearest, "neighbours of each node, for knn and mutual")
	flags.BoolVar(&f.Exact, "exact", false, "find the true neighbours, however many rows there are")
	flags.Float64Var(&f.Epsilon, "epsilon", 0, "greatest `distance` of joined nodes, after scaling; 0 is the median distance to the last of the nearest")
	flags.StringVar(&f.Kernel, "kernel", f.Kernel, "`name` of the edges' weight: "+strings.Join(similarity.Kernels, ", "))
	flags.Float64Var(&f.Sigma, "sigma", 0, "`width` of the gaussian kernel; 0 is as for --epsilon")
	flags.Float64Var(&f.Gain, "gain", 0, "a in (a x·y + b)^degree and tanh(a x·y + b); 0 is one over the mean of x·x")
	flags.Float64Var(&f.Offset, "offset", f.Offset, "b in those")
	flags.IntVar(&f.Degree, "degree", f.Degree, "of the polynomial kernel")
	all.AddFlagSet(flags)
}

// changed lists the flags that were given.
func (f *similarityFlags) changed() (names []string) {
	f.own.VisitAll(func(flag *pflag.Flag) {
		if flag.Changed {
			names = append(names, flag.Name)
		}
	})
	return names
}

// prepare lets a flag imply the choice that it belongs to, and refuses one that would have no effect.
func (f *similarityFlags) prepare(j *job, haveFeatures bool) error {
	given := f.own.Changed
	if changed := f.changed(); !haveFeatures && changed != nil {
		return usagef("--%s goes with --features", changed[0])
	}
	if given("epsilon") && !given("connect") {
		f.Connect = "epsilon"
	}
	if given("sigma") && !given("kernel") {
		f.Kernel = "gaussian"
	} else if given("degree") && !given("kernel") {
		f.Kernel = "polynomial"
	}
	switch {
	case given("epsilon") && f.Connect != "epsilon":
		return usagef("--epsilon goes with --connect epsilon")
	case given("sigma") && f.Kernel != "gaussian", given("degree") && f.Kernel != "polynomial",
		(given("gain") || given("offset")) && f.Kernel != "polynomial" && f.Kernel != "sigmoid":
		return usagef("--sigma goes with --kernel gaussian, --degree with polynomial, and --gain and --offset with polynomial or sigmoid")
	}
	f.Weights = map[string]float64{}
	for _, pair := range f.weights {
		cut := strings.LastIndex(pair, "=")
		weight, err := strconv.ParseFloat(strings.TrimSpace(pair[cut+1:]), 64)
		if cut < 1 || err != nil {
			return usagef("--column-weights takes pairs such as age=2, not %q", pair)
		}
		f.Weights[strings.TrimSpace(pair[:cut])] = weight
	}
	if err := f.Validate(); err != nil {
		return usageError{err}
	} else if haveFeatures {
		maps.Copy(j.summary.Options, map[string]any{"scale": f.Scale, "column_weights": f.Weights, "connect": f.Connect, "nearest": f.Nearest, "exact": f.Exact,
			"epsilon": f.Epsilon, "kernel": f.Kernel, "sigma": f.Sigma, "gain": f.Gain, "offset": f.Offset, "degree": f.Degree})
	}
	return nil
}

func (f *similarityFlags) checkColumns(views []*feature.Table) error {
	for _, name := range slices.Sorted(maps.Keys(f.Weights)) {
		if !slices.ContainsFunc(views, func(t *feature.Table) bool {
			return slices.ContainsFunc(t.Columns, func(c feature.Column) bool { return table.Fold(c.Name) == table.Fold(name) })
		}) {
			return usagef("%q, given a weight, is not a column of any features; `ringfinder inspect --features FILE` lists them", name)
		}
	}
	return nil
}
