package cli

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/scope"
)

// inputFlags are what detect and compare give a method, and where they let it run.
type inputFlags struct {
	graph                         *graphFlags
	labels, initial, where, sizes string
	k                             int
	scope                         scope.Scope
}

func (f *inputFlags) add(flags *pflag.FlagSet, graph *graphFlags) {
	f.graph = graph
	flags.IntVarP(&f.k, "k", "k", 0, "how many communities to find; 0 leaves that to the method")
	flags.StringVar(&f.labels, "labels", "", "`file` of node,label[,weight] to spread, or a list of fraudulent nodes")
	flags.StringVar(&f.initial, "initial", "", "`file` of node,community to start from")
	f.graph.addFeatures(flags)
	flags.StringVar(&f.where, "scope", "whole", "run on the `whole` graph, on its largest component, or on each component alone")
	flags.StringVar(&f.sizes, "component-size", "", "run only on components with this `range` of nodes, such as 5:500, 5: or :500")
	flags.IntVar(&f.scope.MinSize, "min-size", 0, "fewest nodes in a community; the nodes of smaller ones get none")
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
	case f.k < 0 || f.scope.MinSize < 0:
		return usagef("-k and --min-size must be 0 or more")
	}
	maps.Copy(j.summary.Options, map[string]any{"k": f.k, "labels": f.labels, "scope": f.where, "component_size": f.sizes, "min_size": f.scope.MinSize})
	// A result may replace the partition that it started from.
	return cmp.Or(f.graph.prepare(j), j.protect(slices.Concat(paths, f.graph.features, []string{f.graph.Nodes, f.labels}), outputs...), j.protect([]string{f.initial}))
}

// read reads the graphs, which are views of the same nodes, and all that goes with them.
func (f *inputFlags) read(j *job, paths []string) (in method.Input, network *graphio.Network, err error) {
	if network, in.Features, err = f.graph.readNetwork(j, paths...); err != nil {
		return in, nil, err
	}
	if in.Labels, err = f.readLabels(j, network); err != nil {
		return in, nil, err
	}
	if in.Graph, err = network.Graph(j.ctx); err != nil {
		return in, nil, err
	}
	network.Edges, in.K, in.Seed = nil, f.k, j.seed // the graph has the edges now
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
