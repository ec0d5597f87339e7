package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

// graphFlags are how commands are told about a graph and its features.
type graphFlags struct {
	graphio.Options
	pathFlags
	features, categorical []string
}

func (f *graphFlags) add(flags *pflag.FlagSet) {
	f.addOwn(flags)
	addReadingFlags(flags, &f.Options.Options)
}

func (f *graphFlags) addOwn(flags *pflag.FlagSet) {
	flags.BoolVar(&f.Directed, "directed", false, "edges run from source to target")
	flags.BoolVar(&f.Undirected, "undirected", false, "ignore the direction that the graph's file declares")
	flags.StringVar(&f.Weight, "weight", "", "`column` or edge attribute of weights, if it is not named weight")
	flags.BoolVar(&f.Unweighted, "unweighted", false, "count every edge as 1")
	flags.StringVar(&f.NodeID, "node-id", "", "node `attribute` that names the nodes of a GML, GraphML, GEXF or Pajek file")
	flags.StringVar(&f.Format, "graph-format", "", "`name` of the graph's format, if it is misjudged: "+strings.Join(graphio.Formats, ", "))
	flags.StringVar(&f.Nodes, "nodes", "", "`file` of further nodes, which may have no edge")
}

func (f *graphFlags) addFeatures(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.features, "features", nil, "`file` of node features: node,f1,f2,… or node,feature,value; repeat it for several views")
	flags.StringSliceVar(&f.categorical, "categorical", nil, "`columns` of features whose numbers are codes, not amounts")
}

func (f *graphFlags) prepare(j *job) error {
	if f.Directed && f.Undirected {
		return usagef("choose one of --directed and --undirected")
	}
	if f.Format != "" && !slices.Contains(graphio.Formats, f.Format) {
		return usagef("%q is not a graph format; use %s", f.Format, strings.Join(graphio.Formats, ", "))
	}
	return j.prepareReading(&f.Options.Options)
}

// readNetwork reads a graph, several views of one, or none; and its features, whose nodes join the graph's.
func (f *graphFlags) readNetwork(j *job, paths ...string) (n *graphio.Network, _ []*feature.Table, err error) {
	shown := slices.Concat(paths, f.features)
	for i, path := range shown {
		shown[i] = table.Redact(path)
	}
	if len(paths) == 0 {
		n = &graphio.Network{Path: shown[0], Nodes: &ids.List{}}
	} else if n, err = f.readGraphs(j, paths); err != nil {
		return nil, nil, err
	}
	j.summary.Options["graph"], j.summary.Options["views"], j.summary.Options["directed"] = strings.Join(shown[:len(paths)], ", "), shown, n.Directed
	if f.paths != nil {
		j.summary.Options["views"] = slices.Concat(f.paths, shown[len(paths):])
	}
	views, err := f.readFeatures(j, f.features...)
	for i := 0; i < len(views) && err == nil; i++ {
		if views[i].Nodes.Len() == 0 {
			return nil, nil, fmt.Errorf("%s has no rows of features", shown[len(paths)+i])
		} else if n.Nodes.Len() == 0 {
			n.Nodes = views[i].Nodes
		} else if slices.Max(views[i].Nodes.Match(n.Nodes)) == ids.None {
			return nil, nil, fmt.Errorf("no node of %s is in %s; ids are compared exactly", shown[len(paths)+i], n.Path)
		}
		err = n.AddNodes(j.ctx, views[i].Nodes)
	}
	if (len(paths) == 0 || f.paths != nil) && f.Nodes != "" && err == nil {
		var listed *ids.List
		if listed, err = graphio.ReadNodes(j.ctx, f.Nodes, f.ForLists()); err == nil {
			err = n.AddNodes(j.ctx, listed)
		}
	}
	return n, views, err
}

func (f *graphFlags) readGraphs(j *job, args []string) (*graphio.Network, error) {
	files, err := f.filesOf(args)
	if err != nil {
		return nil, err
	}
	graphs := make([]*graphio.Network, len(files))
	for i, path := range files {
		options := f.Options
		if f.paths != nil {
			options.Ends[0], options.Ends[1], _ = relationOf(args[i])
		}
		if graphs[i], err = graphio.Read(j.ctx, path, options); err != nil {
			return nil, err
		}
		j.warn(graphs[i].Notes...)
	}
	if f.paths != nil {
		if graphs, err = f.follow(j, args, graphs); err != nil {
			return nil, err
		}
	}
	return graphio.Join(j.ctx, graphs...)
}

func (f *graphFlags) readFeatures(j *job, paths ...string) (views []*feature.Table, err error) {
	unseen := slices.Clone(f.categorical)
	for _, path := range paths {
		view, err := graphio.ReadFeatures(j.ctx, path, graphio.FeatureOptions{Options: f.ForLists(), Categorical: f.categorical})
		if err != nil {
			return nil, err
		}
		j.warn(view.Notes...)
		views, unseen = append(views, view), slices.DeleteFunc(unseen, func(name string) bool {
			return !view.Sparse && slices.ContainsFunc(view.Columns, func(c feature.Column) bool { return table.Fold(c.Name) == table.Fold(name) })
		})
	}
	if len(unseen) > 0 {
		return nil, usagef("%q, given as categorical, is not a column of any features; `ringfinder inspect --features FILE` lists them", unseen[0])
	}
	return views, nil
}

// readCommunities reads communities that may overlap. Members that the network lacks join it, with no edge.
func (f *graphFlags) readCommunities(j *job, path string, network *graphio.Network) (*graph.Cover, *ids.List, error) {
	m, err := graphio.ReadPartition(j.ctx, path, f.ForLists())
	if err != nil {
		return nil, nil, err
	}
	j.warn(m.Notes...)
	before := network.Nodes.Len()
	if len(m.Cover.Members) == 0 {
		return nil, nil, fmt.Errorf("%s has no communities; it needs rows of node,community", table.Redact(path))
	} else if err := network.AddNodes(j.ctx, m.Nodes); err != nil {
		return nil, nil, err
	}
	if added := network.Nodes.Len() - before; added == m.Nodes.Len() {
		return nil, nil, fmt.Errorf("no node of %s is in %s; ids are compared exactly", table.Redact(path), network.Path)
	} else if added > 0 {
		j.warn(fmt.Sprintf("neither the graph nor the features have %s of %s, which count as members with no edge", words.Count(added, "node"), path))
	}
	return m.CoverOver(network.Nodes), m.Names, nil
}

// readPartition reads a file in which no node may be in two communities.
func (f *graphFlags) readPartition(j *job, path string) (*graphio.Membership, error) {
	m, err := graphio.ReadPartition(j.ctx, path, f.ForLists())
	if err == nil && m.Overlap != nil {
		return nil, m.Overlap
	}
	return m, err
}
