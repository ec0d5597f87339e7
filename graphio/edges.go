// Package graphio reads and writes graphs and partitions.
package graphio

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// Options say how to read an edge list.
type Options struct {
	table.Options
	Directed   bool
	Weight     string // the column of weights; by default the one named weight, if any
	Unweighted bool   // count every row as 1
	Nodes      string // a file of further nodes, which may have no edge
}

// ReadGraph reads an edge list: the columns source and target, or else the first
// two. It also returns notes on what it assumed.
func ReadGraph(ctx context.Context, path string, options Options) (*graph.Graph, []string, error) {
	g, notes, err := readGraph(ctx, path, options, false)
	if errors.Is(err, errHeaderIsEdge) {
		return readGraph(ctx, path, options, true)
	}
	return g, notes, err
}

var errHeaderIsEdge = errors.New("the first line is an edge")

type edgeFile struct {
	*table.Table
	source, target, weight int
	named                  bool // the header is certainly one
	notes                  []string
}

type edgeBatch struct {
	graph.Edges
	weights table.Typed[float64]
}

func readGraph(ctx context.Context, path string, options Options, headerless bool) (*graph.Graph, []string, error) {
	t, err := table.Open(path, options.Options)
	if err != nil {
		return nil, nil, err
	}
	defer t.Close()
	f := &edgeFile{Table: t}
	if err := f.chooseColumns(options, headerless); err != nil {
		return nil, nil, err
	}
	interner := ids.NewInterner()
	lists, err := f.readEdges(ctx, interner)
	if err != nil {
		return nil, nil, err
	}
	var columns [][]int32
	for _, list := range lists {
		columns = append(columns, list.Sources, list.Targets)
	}
	if options.Nodes != "" {
		if err := addNodes(ctx, options.Nodes, options.Options, interner); err != nil {
			return nil, nil, err
		}
	}
	nodes, err := interner.Number(ctx, ids.Natural, columns...)
	if err != nil {
		return nil, nil, err
	}
	if !f.named {
		if found := nodes.Find(t.Columns[0], t.Columns[1]); found[0] >= 0 || found[1] >= 0 {
			return nil, nil, errHeaderIsEdge
		}
		f.note("line %d (%s, %s) was read as the header; if it is an edge, put source,target above it", t.HeaderLine, t.Columns[0], t.Columns[1])
	}
	g, err := graph.Build(ctx, nodes.Len(), options.Directed, lists...)
	if err != nil {
		return nil, nil, fmt.Errorf("%s: %w", path, err)
	}
	g.IDs = nodes
	return g, f.notes, nil
}

func (f *edgeFile) note(format string, values ...any) {
	f.notes = append(f.notes, f.Path+": "+fmt.Sprintf(format, values...))
}

var (
	endNames    = [][2]string{{"source", "target"}, {"src", "dst"}, {"from", "to"}, {"sourceid", "targetid"}, {"fromnodeid", "tonodeid"}, {"node1", "node2"}, {"id1", "id2"}}
	columnWords = regexp.MustCompile(`^\D*[012]?,\D*[012]?$`)
	digits      = regexp.MustCompile(`\d+`)
)

func (f *edgeFile) chooseColumns(options Options, headerless bool) (err error) {
	if len(f.Columns) < 2 {
		return &table.Error{File: f.Path, Line: f.HeaderLine, Value: strings.Join(f.Columns, ""), Problem: "is one column",
			Fix: "an edge list has source and target, separated by commas or tabs"}
	}
	if f.Titles > 0 {
		f.note("%d lines above the table were passed over", f.Titles)
	}
	if f.weight = f.Lookup("weight", "weights", "权重"); options.Weight != "" {
		if f.weight, err = f.Column(options.Weight); err != nil {
			return err
		}
	}
	// A column with no name is a data frame's index.
	ends := slices.DeleteFunc(f.AllColumns(), func(c int) bool { return c == f.weight || f.Columns[c] == "" && len(f.Columns) > 2 })
	if len(ends) < 2 {
		return &table.Error{File: f.Path, Line: f.HeaderLine, Value: strings.Join(f.Columns, ","), Problem: "does not name two columns of nodes", Fix: "call them source and target"}
	}
	f.source, f.target = ends[0], ends[1]
	f.named = f.HeaderLine == 0 || f.weight >= 0 || f.source > 0
	for _, names := range endNames {
		if source, target := f.Lookup(names[0]), f.Lookup(names[1]); source >= 0 && target >= 0 {
			f.source, f.target, f.named = source, target, true
			break
		}
	}
	if !f.named && (headerless || f.firstLineIsEdge()) {
		f.KeepHeader()
		if f.named = true; len(f.Columns) == 3 && table.IsNumber(f.Columns[2]) {
			f.weight = 2
		}
		f.Columns = append([]string{"source", "target"}, make([]string, len(f.Columns)-2)...)
		if f.weight == 2 {
			f.Columns[2] = "weight"
			f.note("there is no header; the third column was read as the weight")
		}
	}
	if f.weight < 0 && len(ends) > 2 && !options.Unweighted {
		f.note("edges join %s and %s; no column is named weight, so each row counts as 1, unless you choose one with --weight", f.Columns[f.source], f.Columns[f.target])
	}
	if options.Unweighted {
		f.weight = -1
	}
	return nil
}

// firstLineIsEdge is true when the line holds digits, unless it is like
// user1,user2 and the rows below are not.
func (f *edgeFile) firstLineIsEdge() bool {
	if table.IsNumber(f.Columns[0]) || !columnWords.MatchString(f.Columns[0]+","+f.Columns[1]) {
		return true
	}
	form := digits.ReplaceAllString(f.Columns[0], "0")
	return form != f.Columns[0] && slices.ContainsFunc(f.Sample, func(row []string) bool { return digits.ReplaceAllString(row[0], "0") == form })
}

func (f *edgeFile) readEdges(ctx context.Context, interner *ids.Interner) ([]graph.Edges, error) {
	ends, columns := []int{f.source, f.target}, []int{f.source, f.target}
	if f.weight >= 0 {
		columns = append(columns, f.weight)
	}
	batches, err := table.Scan(ctx, f.Table, columns, func(b *table.Batch) (e edgeBatch, err error) {
		if f.named {
			b.DropRepeatedHeaders(ends)
		}
		e.Sources, e.Targets = make([]int32, b.Len()), make([]int32, b.Len())
		for i, codes := range [][]int32{e.Sources, e.Targets} {
			if err := addIDs(b, ends[i], interner, codes, b.Column(ends[i]).At); err != nil {
				return e, err
			}
		}
		if f.weight >= 0 {
			const problem, fix = "is not a weight", "use a finite number, 0 or more"
			if e.weights, err = b.Numbers(f.weight, problem, fix); err == nil {
				if row := e.weights.Check(graph.ValidWeight); row >= 0 {
					err = b.Fault(row, f.weight, problem, fix)
				}
			}
		}
		return e, err
	})
	if err != nil {
		return nil, err
	}
	lists, parts := make([]graph.Edges, len(batches)), make([]table.Typed[float64], len(batches))
	for i, batch := range batches {
		lists[i], parts[i] = batch.Edges, batch.weights
	}
	if f.weight >= 0 {
		weights, err := f.Numbers(parts)
		if err != nil {
			return nil, err
		}
		for i := range lists {
			lists[i].Weights, weights = weights[:len(lists[i].Sources)], weights[len(lists[i].Sources):]
		}
	}
	return lists, nil
}

// addIDs interns a column in which no cell may be empty.
func addIDs(b *table.Batch, column int, interner *ids.Interner, codes []int32, id func(row int) []byte) error {
	interner.Add(codes, id)
	for row, code := range codes {
		if code == ids.None {
			return b.Fault(row, column, "is not a node", "fill it in or delete the row")
		}
	}
	return nil
}

func addNodes(ctx context.Context, path string, options table.Options, interner *ids.Interner) error {
	t, err := table.Open(path, options)
	if err != nil {
		return err
	}
	defer t.Close()
	column := t.Lookup(nodeNames...)
	if column < 0 {
		column = 0
		t.KeepHeader()
	}
	_, err = table.Scan(ctx, t, []int{column}, func(b *table.Batch) (struct{}, error) {
		return struct{}{}, addIDs(b, column, interner, make([]int32, b.Len()), unguarded(b.Column(column)))
	})
	return err
}
