// Package graphio reads and writes graphs, partitions, features and vectors.
package graphio

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// Options say how to read a graph.
type Options struct {
	table.Options
	// Directed and Undirected overrule the file. One that does not say is undirected.
	Directed, Undirected bool
	Weight               string    // the column or edge attribute of weights; by default the one named weight, if any
	Unweighted           bool      // count every edge as 1
	NodeID               string    // the node attribute that names the nodes, in a format that has them
	Format               string    // one of Formats; by default the content tells
	Nodes                string    // a file of further nodes, which may have no edge
	Ends                 [2]string // names for the source and the target, which count if a table has either
	Timed                bool      // each edge must have a time
	Time                 string    // its column; by default the names and the values tell
}

// Network is a graph as its file stores it: repeated edges are apart, and a weight may be negative.
type Network struct {
	Path       string // as messages name it
	Format     string
	Nodes      *ids.List // in natural order
	Directed   bool
	Edges      []graph.Edges
	Times      [][]table.Time // beside Edges, if they were asked for
	Clock      table.Clock
	Attributes []Attribute
	Notes      []string // what was assumed

	negative   *table.Error // the first negative weight
	viewStarts []int        // where in Edges each joined network but the first starts
}

// Attribute is a property of the nodes, as text.
type Attribute struct {
	Name   string
	Kind   table.Kind // as the file declares or spells it
	Values *ids.List  // by node; empty where a node has none
}

const weightProblem, weightFix = "is not a weight", "use a finite number, 0 or more"

const negativeFix = weightFix + ", or count every edge as 1 with --unweighted"

// ReadGraph is Read and then Graph. It also returns notes on what it assumed.
func ReadGraph(ctx context.Context, path string, options Options) (*graph.Graph, []string, error) {
	n, err := Read(ctx, path, options)
	if err != nil {
		return nil, nil, err
	}
	g, err := n.Graph(ctx)
	return g, n.Notes, err
}

// Read reads a graph in any of the formats, which the content tells apart, or else as a table of edges.
func Read(ctx context.Context, path string, options Options) (n *Network, err error) {
	options.Blanks = true
	if options.Format != "" && !slices.Contains(Formats, options.Format) {
		return nil, fmt.Errorf("%q is not a graph format; use %s", options.Format, strings.Join(Formats, ", "))
	} else if options.Sheet != "" || options.Query != "" {
		options.Format = edgesFormat
	}
	if table.IsOneFile(path) {
		n, err = readFile(ctx, path, options)
	} else if options.Format != "" && options.Format != edgesFormat {
		err = &table.Error{File: path, Problem: "is not one file", Fix: "name one, or leave out --graph-format"}
	} else {
		n, err = readEdgeTable(ctx, options, func() (*table.Table, error) { return table.Open(ctx, path, options.Options) })
	}
	if err != nil {
		return nil, err
	}
	if options.Timed && n.negative != nil {
		return nil, n.negative
	} else if options.Timed && len(n.Times) != len(n.Edges) {
		return nil, &table.Error{File: n.Path, Problem: "is " + n.Format + ", whose edges are read without times", Fix: "give a table of source,target,time"}
	}
	if options.Nodes != "" {
		listed, err := ReadNodes(ctx, options.Nodes, options.ForLists())
		if err == nil {
			err = n.AddNodes(ctx, listed)
		}
		if err != nil {
			return nil, err
		}
	}
	n.noteRuined()
	return n, nil
}

func readFile(ctx context.Context, path string, options Options) (*Network, error) {
	file, err := table.OpenFile(ctx, path, options.Options)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	format, doubt := options.Format, ""
	head, err := file.Head()
	if format == "" && err == nil { // a workbook has no head, and the table explains any other failure
		format, doubt = detect(ctx, path, head)
	}
	var n *Network
	if parser, ok := parsers[format]; ok {
		n, err = parser.read(ctx, file, declaredEncoding(head), options)
	} else {
		n, err = readEdgeTable(ctx, options, func() (*table.Table, error) { return file.Table(options.Options) })
	}
	if err == nil && doubt != "" {
		n.note("%s", doubt)
	}
	return n, err
}

func (n *Network) note(format string, values ...any) {
	n.Notes = append(n.Notes, n.Path+": "+fmt.Sprintf(format, values...))
}

// orient settles the direction, given what the file says.
func (n *Network) orient(directed bool, options Options) {
	if n.Directed = options.Directed || directed && !options.Undirected; n.Directed && !options.Directed {
		n.note("the file says that its edges are directed; --undirected overrules it")
	}
}

// Totals counts the edges as stored, and adds up their weights.
func (n *Network) Totals() (edges, loops int, weight float64, weighted bool) {
	for _, list := range n.Edges {
		edges, weighted = edges+len(list.Sources), weighted || list.Weights != nil
		for i, u := range list.Sources {
			if u == list.Targets[i] {
				loops++
			}
			if list.Weights == nil {
				weight++
			} else {
				weight += list.Weights[i]
			}
		}
	}
	return edges, loops, weight, weighted
}
