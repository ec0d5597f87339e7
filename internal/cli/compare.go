package cli

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method"
)

type compareFlags struct {
	judgeFlags
	input   inputFlags
	report  string
	options ringfinder.CompareOptions
}

func compareCommand() *cobra.Command {
	f := &compareFlags{options: ringfinder.DefaultCompareOptions()}
	command := &cobra.Command{
		Use:   "compare [GRAPH...] [--methods A,B,...] [--truth FILE]",
		Short: "Run several methods on one graph: quality, stability, time and memory",
		Long: `Runs each method with each seed, one run at a time, and shows the mean and the
standard deviation of each figure. No method sees the truth.

  communities  how many were found
  modularity   where communities overlap, modularity_extended
  stability    the mean onmi_mcdaid between the method's runs; 1 is always the same
  seconds      of the method alone, without reading or scoring
  megabytes    the most by which the heap grew, in one further run

'ringfinder score --help' defines the rest. nmi and ari need partitions, while
f1_best_match and onmi_mcdaid are fair to overlapping communities too.
A method that fails has a row that says why; the status is 1 only if all do.`,
		Example: `  ringfinder compare edges.csv --truth truth.csv --report methods.html
  ringfinder compare edges.csv --methods louvain,leiden,leiden:resolution=2 --seeds 10 -o table.csv`,
	}
	flags := command.Flags()
	flags.StringSliceVar(&f.options.Names, "methods", nil, "`names` of the methods, each with any :option=value (default: all that suit the input, and that need k only if -k is given)")
	flags.IntVar(&f.options.Seeds, "seeds", f.options.Seeds, "runs of each method, with --seed and the seeds after it")
	flags.StringVar(&f.report, "report", "", "also plot the comparison in this HTML `file`")
	f.input.add(flags, &f.graphFlags)
	f.add(flags, "a row for each method")
	return computes(command, f.run)
}

func (f *compareFlags) run(j *job, args []string) error {
	if err := f.checkNames(); err != nil {
		return err
	} else if f.options.Seeds < 1 || f.options.Seeds > mostRepeats {
		return usagef("--seeds must be from 1 to %d, not %d", mostRepeats, f.options.Seeds)
	} else if err := f.check(j, args...); err != nil {
		return err
	} else if err := cmp.Or(f.input.prepare(j, append(args, f.truth), f.output, f.report), checkFolder(f.report)); err != nil {
		return err
	}
	in, path, err := f.read(j, args)
	if err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	in, remarks, err := in.Derive(j.ctx)
	if err != nil {
		return err
	}
	j.warn(remarks.Warnings...)
	j.summary.Counts["nodes"], j.summary.Counts["edges"], f.options.Resolution = in.Graph.Len(), in.Graph.EdgeCount(), f.resolution
	methods, err := f.chooseMethods(in)
	if err != nil {
		return err
	}
	for i, m := range methods {
		if methods[i] = f.input.scope.Apply(m); in.K > 0 && !m.Spec().Takes(method.K) {
			j.warn(m.Spec().Name + " finds the number of communities itself, so it is not given -k")
		}
	}
	comparison, err := ringfinder.Compare(j.ctx, methods, in, f.options)
	if err != nil {
		return err
	}
	j.doneComputing()
	t := comparisonTable{comparison, comparedFigures(f.truth != "")}
	if err = f.show(j, t); err == nil && f.report != "" {
		err = t.saveReport(j, f.report, path, in.Graph, f.options.Seeds)
	}
	if err != nil {
		return err
	}
	if !slices.ContainsFunc(comparison.Methods, func(m ringfinder.MethodRuns) bool { return m.Err == nil }) {
		return errors.Join(errors.New("every method failed"), j.out.Flush())
	}
	return nil
}

// checkNames finds mistakes before the reading. What auto's options mean is known only after it.
func (f *compareFlags) checkNames() error {
	for i, name := range f.options.Names {
		if _, err := ringfinder.NewMethod(name); err != nil && !strings.HasPrefix(name, "auto:") {
			return usageError{err}
		} else if slices.Contains(f.options.Names[:i], name) {
			return usagef("--methods has %q twice; --seeds repeats a method", name)
		}
	}
	return nil
}

func (f *compareFlags) chooseMethods(in method.Input) (methods []method.Method, err error) {
	if len(f.options.Names) == 0 {
		f.options.Names = nil
		return ringfinder.MethodsFor(in), nil
	}
	for i, name := range f.options.Names {
		m, why, err := ringfinder.Choose(name, in, false)
		if err != nil {
			return nil, usageError{err}
		} else if methods = append(methods, m); why != "" {
			f.options.Names[i] = "auto=" + m.Spec().Name + strings.TrimPrefix(name, "auto")
		}
	}
	return methods, nil
}

// read puts the truth in the options, and all else in the input.
func (f *compareFlags) read(j *job, paths []string) (in method.Input, path string, err error) {
	in, network, err := f.input.read(j, paths)
	if err != nil {
		return in, "", err
	}
	j.summary.Options["resolution"] = f.resolution
	if f.truth != "" {
		truth, err := f.readTruth(j, in.Nodes, "graph")
		if err != nil {
			return in, "", err
		}
		f.options.Truth = truth.CoverOver(in.Nodes)
		if others := f.options.Truth.Nodes - in.Len(); others > 0 {
			j.warn(fmt.Sprintf("the graph lacks %s of the truth; NMI and ARI leave them out, while best-match F1 and ONMI count them as missed", words.Count(others, "node")))
		}
	}
	return in, network.Path, j.saveRejects()
}

func (f *compareFlags) show(j *job, t comparisonTable) error {
	var names []string
	for i := range t.Methods {
		m := &t.Methods[i]
		names, j.summary.Scores[m.Name] = append(names, m.Name), t.spreads(m)
		for _, run := range m.Runs[:min(1, len(m.Runs))] { // other seeds say the same in other numbers
			for _, warning := range run.Warnings {
				if warning = m.Name + ": " + warning; !slices.Contains(j.summary.Warnings, warning) {
					j.warn(warning)
				}
			}
		}
	}
	j.summary.Options["methods"], j.summary.Options["seeds"] = names, f.options.Seeds
	if f.wantsSheet {
		if err := f.writeSheet(j, t.sheet()); err != nil || f.sheetIsAlone {
			return err
		}
	}
	if f.json {
		return writeJSON(j.out, t.json(f.truth != ""))
	}
	t.print(j.out)
	return nil
}
