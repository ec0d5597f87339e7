package ringfinder

import (
	"context"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/internal/plots"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/evolution"
)

// Evolution is the communities of every snapshot, under ids that last.
type Evolution struct {
	*evolution.History
	// Settings are the options that were used, by the names of their flags.
	Settings map[string]any
}

// Evolve finds the communities of each snapshot of a network, which evolution.Cut makes, and follows them over time.
// If m is not nil, it runs on each snapshot in place of the options' variant.
func Evolve(ctx context.Context, n *evolution.Network, m method.Method, options evolution.Options) (_ *Evolution, err error) {
	e := &Evolution{Settings: map[string]any{"method": options.Variant, "temporal_weight": options.TemporalWeight, "feature_weight": options.FeatureWeight, "raw": options.Raw, "sweeps": options.Sweeps}}
	if m != nil {
		if err := CanEvolve(m); err != nil {
			return nil, err
		}
		options.Detect = func(ctx context.Context, in method.Input) (*method.Result, error) { return Detect(ctx, m, in) }
		e.Settings = method.Values(m)
		e.Settings["method"] = m.Spec().Name
	}
	if e.History, err = evolution.Run(ctx, n, options); err != nil {
		return nil, err
	}
	maps.Copy(e.Settings, map[string]any{"k": e.K, "every": n.Every.String(), "match": options.Tracking.Overlap, "patience": options.Tracking.Patience, "seed": options.Seed})
	return e, nil
}

// Save writes the tables and the report into dir, and returns how many CSV cells it guarded.
// dir must be new, empty or an earlier result, which stays whole unless Save succeeds.
func (e *Evolution) Save(ctx context.Context, dir string, options SaveOptions) (guarded int, err error) {
	work.Report(ctx, "writing the result", 0, 0)
	page := plots.EvolutionPage{Title: "Communities over time", Warnings: e.Warnings, History: e.History,
		Facts: []plots.Fact{{Name: "Method", Value: fmt.Sprint(e.Settings["method"])}, {Name: "Every", Value: e.Every.String()}, {Name: "Seed", Value: fmt.Sprint(e.Settings["seed"])}}}
	files := []store.File{{Name: store.ReportFile, Write: func(w io.Writer) error { return plots.Evolution(w, page) }}}
	var count atomic.Int64
	for name, sheet := range store.EvolutionSheets(e.History) {
		sheet.Raw = options.RawCSV
		files = append(files, store.SheetFile(ctx, name, sheet, &count))
	}
	err = store.EvolutionFolder.Replace(ctx, dir, append(files, store.File{Name: store.EvolutionFile, Write: func(w io.Writer) error {
		return store.WriteEvolutionManifest(w, "ringfinder "+Version, e.Settings)
	}})...)
	return int(count.Load()), err
}

// CanEvolve reports why Evolve would refuse m, or nil.
func CanEvolve(m method.Method) error {
	for _, need := range []method.Need{method.Labels, method.Saved} {
		if slices.Contains(m.Spec().Needs, need) {
			return fmt.Errorf("%s needs %s, so it cannot be run on each snapshot", m.Spec().Name, need)
		}
	}
	return method.Check(m)
}
