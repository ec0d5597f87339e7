package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/scope"
)

// inputFlags are what commands give a method, and where they let it run.
type inputFlags struct {
	graph                         *graphFlags
	labels, initial, where, sizes string
	k                             int
	scope                         scope.Scope
	similarity                    similarityFlags
	modelPath                     string
	model                         *method.Model
}

func (f *inputFlags) add(flags *pflag.FlagSet, graph *graphFlags) {
	flags.IntVarP(&f.k, "k", "k", 0, "how many communities to find; 0 leaves that to the method")
	flags.StringVar(&f.labels, "labels", "", "`file` of node,label[,weight] to spread, or a list of fraudulent nodes")
	flags.StringVar(&f.initial, "initial", "", "`file` of node,community to start from")
	flags.StringVar(&f.where, "scope", "whole", "run on the `whole` graph, on its largest component, or on each component alone")
	flags.StringVar(&f.sizes, "component-size", "", "run only on components with this `range` of nodes, such as 5:500, 5: or :500")
	flags.IntVar(&f.scope.MinSize, "min-size", 0, "fewest nodes in a community; the nodes of smaller ones get none")
	f.addSources(flags, graph)
}

// addSources adds only the flags about features.
func (f *inputFlags) addSources(flags *pflag.FlagSet, graph *graphFlags) {
	f.graph = graph
	f.graph.addFeatures(flags)
	f.graph.addPaths(flags)
	f.similarity.add(flags)
}

func (f *inputFlags) addModel(flags *pflag.FlagSet) {
	flags.StringVar(&f.modelPath, "model", "", "`file` that --save-model wrote, to apply without fitting again; it names its method")
}

// loadModel also makes the model's method the one to run, unless another was named.
func (f *inputFlags) loadModel(run *runFlags) (err error) {
	if f.modelPath == "" {
		return nil
	} else if f.model, err = method.LoadModel(f.modelPath); err != nil {
		return err
	} else if name, _, _ := strings.Cut(run.method, ":"); !run.flags.Changed("method") || name == "auto" {
		run.method = f.model.Method
	} else if name != f.model.Method {
		return usagef("%s is a model of %s, not of %s; leave out --method", f.modelPath, f.model.Method, name)
	}
	// The summary and the notes then go by the options that the model was fitted with.
	if m, err := ringfinder.NewMethod(f.model.Method); err == nil {
		for _, o := range method.Options(m) {
			if value, saved := f.model.Settings[o.Name]; saved {
				run.method += ":" + o.Name + "=" + value
			}
		}
	}
	return nil
}

// suits refuses a flag that the method would not heed, and a method that lacks what it needs.
func (f *inputFlags) suits(m method.Method, run *runFlags, haveGraph bool) error {
	spec := m.Spec()
	unheeded := slices.DeleteFunc(f.similarity.changed(), func(name string) bool {
		if spec.Takes(method.Graph) && !haveGraph {
			return true
		} else if spec.Takes(method.Features) || spec.OwnNeighbours {
			return slices.Contains([]string{"scale", "column-weights", "exact"}, name) && f.model == nil
		}
		return !haveGraph || spec.Takes(method.Views)
	})
	fixed := slices.DeleteFunc(slices.Sorted(maps.Keys(run.options)), method.IsForReading)
	switch unmet := checkNeeds(spec, f.k > 0, f.graph.features != nil); {
	case f.model == nil && slices.Contains(spec.Needs, method.Saved):
		return usagef("%s needs --model, a file that 'ringfinder train' writes", spec.Name)
	case f.model != nil && len(fixed) > 0:
		return usagef("the model has the options that it was fitted with, so leave out --%s", fixed[0])
	case f.model != nil && f.labels != "":
		return usagef("a saved model learns nothing more, so leave out --labels")
	case f.model == nil && (f.labels != "") != spec.Takes(method.Labels):
		return usagef("--labels goes with a method that needs them, such as lpa-seeded, and %s %s", spec.Name, map[bool]string{true: "is one", false: "is not"}[f.labels == ""])
	case unmet != nil:
		return unmet
	case f.modelPath+run.saveModel != "" && !spec.Takes(method.Saved):
		return usagef("%s has no model to save or apply; see 'ringfinder methods'", spec.Name)
	case f.modelPath+run.saveModel != "" && spec.Takes(method.Features) && f.graph.features == nil:
		return usagef("a model of %s knows nodes by their features, so it needs --features", spec.Name)
	case len(unheeded) > 0 && f.model != nil:
		return usagef("the model has its own scale, so leave out --%s", unheeded[0])
	case len(unheeded) > 0 && f.graph.features != nil:
		return usagef("%s makes no such graph of the features here, so leave out --%s", spec.Name, unheeded[0])
	}
	return nil
}

func checkNeeds(spec method.Spec, haveK, haveFeatures bool) error {
	switch {
	case haveK && !spec.Takes(method.K):
		return usagef("%s finds the number of communities itself; leave out -k, or see 'ringfinder methods'", spec.Name)
	case !haveK && slices.Contains(spec.Needs, method.K):
		return usagef("%s must be told the number of communities; give -k", spec.Name)
	case !haveFeatures && slices.Contains(spec.Needs, method.Features):
		return usagef("%s needs --features", spec.Name)
	}
	return nil
}

// prepare checks the flags, and that no output would replace an input.
func (f *inputFlags) prepare(j *job, paths []string, outputs ...string) error {
	f.scope.Largest, f.scope.Each = f.where == "largest", f.where == "each"
	fewest, most, isRange := strings.Cut(f.sizes, ":")
	var bad [2]error
	f.scope.Fewest, bad[0] = strconv.Atoi(cmp.Or(fewest, "0"))
	f.scope.Most, bad[1] = strconv.Atoi(cmp.Or(most, "0"))
	switch {
	case !slices.Contains([]string{"whole", "largest", "each"}, f.where):
		return usagef("--scope must be whole, largest or each, not %q", f.where)
	case f.sizes != "" && (!isRange || cmp.Or(bad[:]...) != nil || f.scope.Fewest < 0 || most != "" && f.scope.Most < max(1, f.scope.Fewest)):
		return usagef("--component-size takes a range such as 5:500, 5: or :500, not %q", f.sizes)
	case f.scope.MinSize < 0:
		return usagef("--min-size must be 0 or more")
	}
	maps.Copy(j.summary.Options, map[string]any{"k": f.k, "labels": f.labels, "scope": f.where, "component_size": f.sizes, "min_size": f.scope.MinSize})
	return f.prepareSources(j, paths, outputs...)
}

// prepareSources is prepare for a command that has no scope.
func (f *inputFlags) prepareSources(j *job, paths []string, outputs ...string) error {
	if len(paths)+len(f.graph.features) == 0 {
		return usagef("%s takes a graph, or --features, but was given neither", j.summary.Command)
	} else if f.k < 0 {
		return usagef("-k must be 0 or more")
	}
	paths, err := f.graph.filesOf(paths)
	// A result may replace the partition that it started from.
	return cmp.Or(err, f.graph.prepare(j), f.similarity.prepare(j, f.graph.features != nil),
		j.protect(slices.Concat(paths, f.graph.features, []string{f.graph.Nodes, f.labels, f.modelPath}), outputs...), j.protect([]string{f.initial}))
}

// read reads the graphs, which are views of the same nodes, and all that goes with them. With no graph, the network has only nodes.
func (f *inputFlags) read(j *job, paths []string) (in method.Input, network *graphio.Network, err error) {
	if network, in.Features, err = f.graph.readNetwork(j, paths...); err != nil {
		return in, nil, err
	}
	if in.Labels, err = f.readLabels(j, network); err != nil {
		return in, nil, err
	}
	if err := f.similarity.checkColumns(in.Features); err != nil {
		return in, nil, err
	}
	in.Nodes, in.Similarity, in.Model, in.K, in.Seed = network.Nodes, &f.similarity.Options, f.model, f.k, j.seed
	if len(paths) > 0 {
		if in.Views, err = network.Views(j.ctx); err == nil {
			in.Graph, err = graph.Fuse(j.ctx, in.Views...)
		}
		if network.Edges = nil; err != nil { // the graph has the edges now
			return in, nil, err
		}
	}
	if f.initial != "" {
		initial, err := f.graph.readPartition(j, f.initial)
		if err != nil {
			return in, nil, err
		}
		var others int
		if in.Initial, others = initial.Over(network.Nodes); others > 0 {
			j.warn(fmt.Sprintf("the graph lacks %s of %s", words.Count(others, "node"), f.initial))
		}
	}
	return in, network, nil
}

func (f *inputFlags) readLabels(j *job, network *graphio.Network) (*method.KnownLabels, error) {
	if f.labels == "" {
		return nil, nil
	}
	l, err := graphio.ReadLabels(j.ctx, f.labels, f.graph.ForLists())
	if err != nil {
		return nil, err
	}
	j.warn(l.Notes...)
	before := network.Nodes.Len()
	if err := network.AddNodes(j.ctx, l.IDs); err != nil {
		return nil, err
	}
	if added := network.Nodes.Len() - before; added == l.IDs.Len() {
		return nil, fmt.Errorf("no node of %s is in %s; ids are compared exactly", f.labels, network.Path)
	} else if added > 0 {
		j.warn(fmt.Sprintf("the graph has no edge for %s of %s", words.Count(added, "node"), f.labels))
	}
	j.summary.Counts["labelled"] = l.IDs.Len()
	return (&method.KnownLabels{Names: l.Names, Nodes: l.Nodes, Labels: l.Labels, Weights: l.Weights}).Renumbered(network.Nodes.Match(l.IDs)), nil
}
