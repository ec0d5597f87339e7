package cli

import (
	"errors"
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method"
)

type compareFlags struct {
	judgeFlags
	options ringfinder.CompareOptions
}

func compareCommand() *cobra.Command {
	f := &compareFlags{options: ringfinder.DefaultCompareOptions()}
	command := &cobra.Command{
		Use:   "compare GRAPH [--methods A,B,...] [--truth FILE]",
		Short: "Run several methods on one graph: quality, stability, time and memory",
		Long: `Runs each method with each seed, one run at a time, and shows the mean and the
standard deviation of each figure. No method sees the truth.

  communities  how many were found
  modularity   where communities overlap, modularity_extended
  stability    the mean onmi_mcdaid between the method's runs; 1 is always the same
  seconds      of the method alone, without reading or scoring
  megabytes    the most by which the heap grew during a run

'ringfinder score --help' defines the rest. nmi and ari need partitions, while
f1_best_match and onmi_mcdaid are fair to overlapping communities too.
A method that fails has a row that says why; the status is 1 only if all do.`,
		Example: `  ringfinder compare edges.csv --truth truth.csv
  ringfinder compare edges.csv --methods louvain,leiden,leiden:resolution=2 --seeds 10 -o table.csv`,
		Args: needs(1, "one graph"),
	}
	flags := command.Flags()
	flags.StringSliceVar(&f.options.Names, "methods", nil, "`names` of the methods, each with any :option=value (default: all that can run on the input)")
	flags.IntVar(&f.options.Seeds, "seeds", f.options.Seeds, "runs of each method, with --seed and the seeds after it")
	f.add(flags, "a row for each method")
	return computes(command, f.run)
}

func (f *compareFlags) run(j *job, args []string) error {
	methods, err := f.namedMethods()
	if err != nil {
		return err
	} else if f.options.Seeds < 1 || f.options.Seeds > mostRepeats {
		return usagef("--seeds must be from 1 to %d, not %d", mostRepeats, f.options.Seeds)
	} else if err := f.check(j, args[0]); err != nil {
		return err
	}
	in, err := f.read(j, args[0])
	if err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	if f.options.Resolution = f.resolution; methods == nil {
		methods, f.options.Names = ringfinder.MethodsFor(in), nil
	}
	comparison, err := ringfinder.Compare(j.ctx, methods, in, f.options)
	if err != nil {
		return err
	}
	j.doneComputing()
	if err := f.show(j, comparison); err != nil {
		return err
	}
	if !slices.ContainsFunc(comparison.Methods, func(m ringfinder.MethodRuns) bool { return m.Err == nil }) {
		return errors.Join(errors.New("every method failed"), j.out.Flush())
	}
	return nil
}

func (f *compareFlags) namedMethods() (methods []method.Method, err error) {
	for i, name := range f.options.Names {
		m, err := ringfinder.NewMethod(name)
		if err != nil {
			return nil, usageError{err}
		} else if slices.Contains(f.options.Names[:i], name) {
			return nil, usagef("--methods has %q twice; --seeds repeats a method", name)
		}
		methods = append(methods, m)
	}
	return methods, nil
}

// read puts the truth in the options, and all else in the input.
func (f *compareFlags) read(j *job, path string) (in method.Input, err error) {
	in.Seed = j.seed
	if in.Graph, err = f.readGraph(j, path); err != nil {
		return in, err
	}
	j.summary.Counts["nodes"], j.summary.Counts["edges"] = in.Graph.Len(), in.Graph.EdgeCount()
	if f.truth != "" {
		truth, err := f.readTruth(j, in.Graph.IDs, "graph")
		if err != nil {
			return in, err
		}
		f.options.Truth = truth.CoverOver(in.Graph.IDs)
		if others := f.options.Truth.Nodes - in.Graph.Len(); others > 0 {
			j.warn(fmt.Sprintf("the graph lacks %s of the truth; NMI and ARI leave them out, while best-match F1 and ONMI count them as missed", words.Count(others, "node")))
		}
	}
	return in, j.saveRejects()
}

func (f *compareFlags) show(j *job, c *ringfinder.Comparison) error {
	t := comparisonTable{c, comparedFigures(f.truth != "")}
	var names []string
	for i := range c.Methods {
		m := &c.Methods[i]
		names, j.summary.Scores[m.Name] = append(names, m.Name), t.spreads(m)
		for _, run := range m.Runs {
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
