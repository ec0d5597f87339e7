package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/evolution"
	"github.com/ringfinder/ringfinder/table"
)

type evolveFlags struct {
	relationFlags
	settings evolution.Options
	options  methodFlags
	flags    *pflag.FlagSet
	out      string
	k        []string
	rawCSV   bool
}

func evolveCommand() *cobra.Command {
	f := &evolveFlags{settings: evolution.Default(), options: methodFlags{}}
	command := &cobra.Command{
		Use:   "evolve RELATION... --every SPAN --out FOLDER",
		Short: "Follow communities over time, and warn of those that change for the worse",
		Long: `Cuts tables of source,target,time into snapshots, finds the communities of each,
and follows them under ids that last. It writes communities.csv, events.csv,
alerts.csv, sizes.csv, interactions.csv and report.html.

A file named *.A-B.csv, or given as A-B=FILE, joins the modes A and B, such as
accounts and devices. Any other is among nodes of one mode.

static, online and regularized find a few large groups of each mode. To follow
many small ones, name any method of detect, such as leiden.`,
		Example: `  ringfinder evolve contacts.csv --every 1d --method leiden --out history
  ringfinder evolve account-device=logins.csv account-merchant=orders.csv --every 7d -k 8 --out history
  ringfinder evolve edges.*.csv --every 1 -k account=2,device=3,merchant=4 --method online --out history`,
	}
	flags, o := command.Flags(), &f.settings
	f.flags = flags
	flags.StringVar(&f.out, "out", "", "`folder` to write: new, empty, or an earlier result to replace")
	flags.StringVar(&o.Variant, "method", o.Variant, "`name` of the method: static, online, regularized, or any of detect")
	flags.StringSliceVarP(&f.k, "k", "k", nil, "how many communities: one `number`, or for each mode as in account=5,device=3")
	flags.Float64Var(&o.TemporalWeight, "temporal-weight", o.TemporalWeight, "pull of the neighbouring snapshots; near 1 they start to displace the data")
	flags.Float64Var(&o.FeatureWeight, "feature-weight", o.FeatureWeight, "how much features count; 1 is about as much as a relation")
	flags.BoolVar(&o.Raw, "raw", o.Raw, "scale nothing, as in the paper; the temporal weight is then in the data's units")
	flags.IntVar(&o.Sweeps, "sweeps", o.Sweeps, "most sweeps over the modes")
	flags.Float64Var(&o.Tracking.Overlap, "match", o.Tracking.Overlap, "Jaccard index above which a community continues an earlier one")
	flags.IntVar(&o.Tracking.Patience, "patience", o.Tracking.Patience, "snapshots that a community may be missing from before it has ended")
	flags.BoolVar(&f.rawCSV, "raw-csv", false, "do not guard CSV cells that a spreadsheet would run as formulas")
	f.relationFlags.add(flags)
	f.options.add(flags, ringfinder.NewMethod, func(m method.Method) bool { return ringfinder.CanEvolve(m) == nil })
	return computes(command, f.run)
}

// chooseMethod returns nil for a variant.
func (f *evolveFlags) chooseMethod() (method.Method, error) {
	if f.settings.Variant == "regularised" {
		f.settings.Variant = evolution.Regularized
	}
	if slices.ContainsFunc(evolution.Specs(), func(s method.Spec) bool { return s.Name == f.settings.Variant }) {
		if len(f.options) > 0 {
			return nil, usagef("--%s is an option of other methods than %s; see 'ringfinder methods'", slices.Min(slices.Collect(maps.Keys(f.options))), f.settings.Variant)
		}
		return nil, nil
	}
	m, err := ringfinder.NewMethod(f.settings.Variant)
	if err != nil {
		return nil, usagef("%w; or static, online or regularized", err)
	} else if err := cmp.Or(f.options.apply(m), ringfinder.CanEvolve(m)); err != nil {
		return nil, usageError{err}
	}
	spec, ofVariants := m.Spec(), slices.DeleteFunc([]string{"temporal-weight", "feature-weight", "raw", "sweeps"}, func(name string) bool { return !f.flags.Changed(name) })
	switch f.settings.Variant = evolution.Default().Variant; {
	case len(ofVariants) > 0:
		return nil, usagef("--%s is for static, online and regularized, not for %s", ofVariants[0], spec.Name)
	case f.features != nil && !spec.Takes(method.Features) && !spec.Takes(method.Views):
		return nil, usagef("%s does not use features; leave them out", spec.Name)
	}
	return m, checkNeeds(spec, f.k != nil, f.features != nil)
}

// ks puts the numbers in the order of the modes.
func (f *evolveFlags) ks(modes []string) (ks []int, err error) {
	for i, item := range f.k {
		name, number, named := strings.Cut(item, "=")
		if !named {
			number = name
		} else if i = slices.Index(modes, strings.TrimSpace(name)); i < 0 {
			return nil, usagef("%q in -k is not a mode; the modes are %s", name, words.List(modes))
		}
		if named || len(f.k) > 1 {
			ks = append(ks, make([]int, max(0, len(modes)-len(ks)))...)
		}
		ks = append(ks, make([]int, max(0, i+1-len(ks)))...)
		if ks[i], err = strconv.Atoi(strings.TrimSpace(number)); err != nil || ks[i] < 1 {
			return nil, usagef("%q is not a number of communities", number)
		}
	}
	if slices.Contains(ks, 0) || len(ks) > len(modes) {
		return nil, usagef("-k takes one number, or one for each of %s", words.List(modes))
	}
	return ks, nil
}

func (f *evolveFlags) run(j *job, args []string) error {
	if len(args) == 0 || f.out == "" {
		return usagef("evolve takes one or more relations, --every and --out")
	}
	m, err := f.chooseMethod()
	if err != nil {
		return err
	}
	modes, inputs, err := f.relationFlags.prepare(j, args)
	if err != nil {
		return err
	} else if f.settings.K, err = f.ks(modes); err != nil {
		return err
	} else if err := f.settings.Validate(); err != nil {
		return usageError{err}
	} else if err := cmp.Or(store.EvolutionFolder.CheckTarget(f.out), j.protect(inputs, filesIn(f.out, store.EvolutionFiles)...)); err != nil {
		return err
	}
	collectOften()
	network, err := f.read(j)
	if err != nil {
		return err
	}
	f.settings.Seed = j.seed
	history, err := ringfinder.Evolve(j.ctx, network, m, f.settings)
	if err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Compute)
	j.warn(history.Warnings...)
	history.Warnings = j.summary.Warnings
	history.Settings["from"], history.Settings["relations"] = f.from, redacted(args)
	guarded, err := history.Save(j.ctx, f.out, ringfinder.SaveOptions{RawCSV: f.rawCSV})
	if err != nil {
		return err
	}
	j.progress.stop()
	j.warnGuarded(guarded)
	f.summarise(j, history)
	return j.saveRejects()
}

func redacted(paths []string) (shown []string) {
	for _, path := range paths {
		shown = append(shown, withoutPasswords(table.Redact(path)))
	}
	return shown
}

func (f *evolveFlags) summarise(j *job, h *ringfinder.Evolution) {
	const mostPrinted = 10
	var rows [][]string
	events := 0
	for t, step := range h.Steps {
		for _, a := range step.Alerts {
			rows = append(rows, []string{h.Clock.Format(h.Snapshots[t].Start), string(a.Kind), strconv.Itoa(step.IDs[a.Community]), a.Reason})
		}
		events += len(step.Events)
	}
	communities := len(h.ModeNames())
	maps.Copy(j.summary.Options, h.Settings)
	maps.Copy(j.summary.Counts, map[string]int{"nodes": h.Len(), "modes": len(h.Modes), "snapshots": len(h.Steps), "communities": communities, "events": events, "alerts": len(rows)})
	if rows != nil {
		printTable(j.out, []string{"time", "alert", ">community", "why"}, rows[max(0, len(rows)-mostPrinted):])
		fmt.Fprintln(j.out)
	}
	printLine(j.out, "%s among %s in %s, with %s and %s. Open %s", words.Count(communities, "community"), words.Count(h.Len(), "node"),
		words.Count(len(h.Steps), "snapshot"), words.Count(events, "event"), words.Count(len(rows), "alert"), filepath.Join(f.out, store.ReportFile))
}
