package cli

import (
	"cmp"
	"fmt"
	"maps"
	"path/filepath"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/internal/plots"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method"
)

// runFlags are what detect and embed share: the method, and what is kept of its run besides the result.
type runFlags struct {
	method, report, saveModel string
	options                   methodFlags
	flags                     *pflag.FlagSet
}

func (f *runFlags) add(flags *pflag.FlagSet, usual, reportHelp string) {
	f.options, f.flags = methodFlags{}, flags
	flags.StringVar(&f.method, "method", usual, "`name` of the method; see 'ringfinder methods'")
	flags.StringVar(&f.report, "report", "", reportHelp)
	flags.StringVar(&f.saveModel, "save-model", "", "also write what the method learned to this `file`, for --model")
}

func (f *runFlags) checkFolders() error {
	return cmp.Or(checkFolder(f.report), checkFolder(f.saveModel))
}

func (f *runFlags) writeModel(result *method.Result) error {
	if f.saveModel == "" {
		return nil
	} else if result.Model == nil {
		return fmt.Errorf("this run has no one model to write to %s; fit one to features that vary, on the whole graph or with --scope largest", f.saveModel)
	}
	return result.Model.Save(f.saveModel)
}

func noteUseOfViews(j *job, m method.Method, in method.Input) {
	spec := m.Spec()
	if spec.Takes(method.Views) {
		return
	}
	if in.Graph != nil && len(in.Features) > 0 && !spec.Takes(method.Features) {
		j.warn(spec.Name + " does not use features beside a graph, as ns4gc does; they only add their nodes, and go with the graph into GraphML, GEXF and Neo4j files")
	}
	if len(in.Views) > 1 && spec.Takes(method.Graph) {
		j.warn(fmt.Sprintf("the %d graphs are views of the same nodes; each was scaled to the same total weight, and they were added up", len(in.Views)))
	}
}

func (j *job) record(remarks method.Remarks) {
	j.warn(remarks.Warnings...)
	maps.Copy(j.summary.Scores, remarks.Figures)
	j.summary.Losses = remarks.Losses
}

func (j *job) recordRun(m method.Method, result *method.Result) {
	j.record(result.Remarks)
	j.summary.Options["method"] = m.Spec().Name
	maps.Copy(j.summary.Options, method.Values(m))
	for _, weight := range viewWeights(j) {
		j.say("%s: %s", strings.ToLower(weight.Name[:1])+weight.Name[1:], weight.Value)
	}
}

func viewWeights(j *job) (facts []plots.Fact) {
	weights, _ := j.summary.Scores[method.ViewWeights].([]float64)
	names, _ := j.summary.Options["views"].([]string)
	for v := 0; v < len(weights) && len(weights) > 1; v++ {
		facts = append(facts, plots.Fact{Name: "Weight of " + shortPath(names, v), Value: formatScore(weights[v], 3)})
	}
	return facts
}

// inputName is what a report calls its input.
func inputName(j *job, path string) string {
	if views, _ := j.summary.Options["views"].([]string); len(views) > 1 {
		return filepath.Base(path) + " and " + words.Count(len(views)-1, "other file")
	}
	return filepath.Base(path)
}

// shortPath is the name of a file, with its folder only if another has the same name.
func shortPath(paths []string, i int) string {
	for other, path := range paths {
		if other != i && filepath.Base(path) == filepath.Base(paths[i]) {
			return paths[i]
		}
	}
	return filepath.Base(paths[i])
}

// runFacts are the head of a report.
func runFacts(j *job, m method.Method) []plots.Fact {
	facts := []plots.Fact{{Name: "Method", Value: m.Spec().Name}, {Name: "Seed", Value: fmt.Sprint(j.seed)}}
	if q, ok := j.summary.Scores["modularity"].(float64); ok {
		facts = append(facts, plots.Fact{Name: "Modularity", Value: formatScore(q, 4)})
	}
	var options []string
	usual, _ := ringfinder.NewMethod(m.Spec().Name) // it is listed
	for _, o := range method.Options(m) {
		if o.Value() != method.Values(usual)[o.Name] {
			options = append(options, fmt.Sprintf("%s=%v", o.Name, o.Value()))
		}
	}
	if options != nil {
		facts = append(facts, plots.Fact{Name: "Options", Value: strings.Join(options, ", ")})
	}
	return append(facts, viewWeights(j)...)
}
