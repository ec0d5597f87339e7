package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/atomicfile"
	"github.com/ringfinder/ringfinder/internal/plots"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/table"
)

type trainFlags struct {
	graphFlags
	method, truth, output, report, where string
	options                              methodFlags
}

func trainCommand() *cobra.Command {
	f := &trainFlags{options: methodFlags{}}
	command := &cobra.Command{
		Use:   "train FOLDER... | GRAPH --truth FILE",
		Short: "Teach a method on graphs whose communities are known",
		Long: `Reads graphs with their true communities, and writes a model that 'detect --model'
applies to other graphs. Each folder holds edges.* and truth.*, as 'generate'
writes them. The truth is node,community; it may overlap and leave nodes out,
and the names of its communities need not agree from graph to graph.`,
		Example: `  ringfinder train --method lgnn cases/* -o model.json
  ringfinder train edges.csv --truth truth.csv --scope each -o model.json
  ringfinder detect new.csv --model model.json`,
	}
	flags := command.Flags()
	flags.StringVar(&f.method, "method", "lgnn", "`name` of the method")
	flags.StringVar(&f.truth, "truth", "", "`file` of node,community for a single graph")
	flags.StringVar(&f.where, "scope", "whole", "learn from each `whole` graph, or from each of its components as a graph of its own")
	flags.StringVarP(&f.output, "output", "o", "", "`file` to write the model to")
	flags.StringVar(&f.report, "report", "", "also plot the loss in this HTML `file`")
	f.graphFlags.add(flags)
	f.options.add(flags, ringfinder.NewMethod, func(m method.Method) bool { return ringfinder.CanTrain(m) == nil })
	return computes(command, f.run)
}

func (f *trainFlags) run(j *job, args []string) error {
	m, err := ringfinder.NewMethod(f.method)
	switch {
	case err != nil:
		return usageError{err}
	case ringfinder.CanTrain(m) != nil:
		return usageError{ringfinder.CanTrain(m)}
	case f.output == "" || f.output == table.Stdin:
		return usagef("train needs -o, the file to write the model to")
	case f.where != "whole" && f.where != "each":
		return usagef("--scope must be whole or each, not %q", f.where)
	}
	graphs, truths, err := f.files(args)
	if err := cmp.Or(err, f.options.apply(m), f.prepare(j), j.protect(append(truths, graphs...), f.output, f.report), checkFolder(f.output), checkFolder(f.report)); err != nil {
		return err
	}
	var examples []method.Example
	for i, path := range graphs {
		work.Report(j.ctx, "reading the graphs", int64(i), int64(len(graphs)))
		more, err := f.readExamples(j, path, truths[i])
		if err != nil {
			return err
		}
		examples = append(examples, more...)
	}
	if err := j.saveRejects(); err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	result, err := ringfinder.Train(j.ctx, m, examples, j.seed)
	if err != nil {
		return err
	}
	j.doneComputing()
	j.recordRun(m, result)
	maps.Copy(j.summary.Options, map[string]any{"truth": f.truth, "scope": f.where})
	j.summary.Counts["graphs"] = len(examples)
	losses := result.Losses[len(result.Losses)-1].Values
	headline := fmt.Sprintf("learned from %s; the loss went from %.3f to %.3f", words.Count(len(examples), "graph"), losses[0], losses[len(losses)-1])
	j.say("%s: %s", m.Spec().Name, headline)
	if err := result.Model.Save(f.output); err != nil || f.report == "" {
		return err
	}
	page := plots.TrainingPage{Title: "Training of " + filepath.Base(f.output), Headline: "It " + headline + ".", Facts: runFacts(j, m), Warnings: j.summary.Warnings, Losses: result.Losses}
	return atomicfile.Write(f.report, func(w io.Writer) error { return plots.Training(w, page) })
}

// files lists each graph and its truth.
func (f *trainFlags) files(args []string) (graphs, truths []string, err error) {
	if len(args) == 1 && f.truth != "" {
		return args, []string{f.truth}, nil
	} else if len(args) == 0 || f.truth != "" {
		return nil, nil, usagef("train takes folders that hold edges.* and truth.*, or one graph and --truth")
	}
	for _, folder := range args {
		if info, err := os.Stat(folder); err != nil {
			return nil, nil, err
		} else if !info.IsDir() {
			return nil, nil, usagef("%s is no folder; with a graph, give --truth", folder)
		}
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, nil, err
		}
		found := map[string][]string{}
		for _, entry := range entries {
			stem, _, _ := strings.Cut(entry.Name(), ".")
			found[stem] = append(found[stem], filepath.Join(folder, entry.Name()))
		}
		if len(found["edges"]) != 1 || len(found["truth"]) != 1 {
			return nil, nil, fmt.Errorf("%s must hold one file edges.* and one truth.*, and has %d and %d", folder, len(found["edges"]), len(found["truth"]))
		}
		graphs, truths = append(graphs, found["edges"][0]), append(truths, found["truth"][0])
	}
	return graphs, truths, nil
}

func (f *trainFlags) readExamples(j *job, path, truthPath string) ([]method.Example, error) {
	quiet := work.WithProgress(j.ctx, nil)
	g, notes, err := graphio.ReadGraph(quiet, path, f.Options)
	if err != nil {
		return nil, err
	}
	truth, err := graphio.ReadPartition(quiet, truthPath, f.ForLists())
	if err != nil {
		return nil, err
	}
	j.warn(notes...)
	example := method.Example{Graph: g, Truth: truth.Cover.Renumbered(g.Len(), g.IDs.Match(truth.Nodes))}
	if len(example.Truth.Members) == 0 {
		return nil, fmt.Errorf("no node of %s is in %s; ids are compared exactly", table.Redact(truthPath), table.Redact(path))
	} else if f.where == "each" {
		return example.ByComponent(quiet)
	}
	return []method.Example{example}, nil
}
