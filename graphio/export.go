package graphio

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// Export is a graph to hand to another tool.
type Export struct {
	// Nodes starts with a text column of ids. Its other columns are attributes.
	Nodes table.Sheet
	// Edges starts with two text columns, the ids of its ends. Its other columns are attributes.
	Edges    table.Sheet
	Directed bool
}

// ExportFormats lists the formats in which an Export can be saved.
var ExportFormats = []string{"graphml", "gexf", "neo4j"}

// Write writes the graph as graphml or gexf.
func (e Export) Write(ctx context.Context, w io.Writer, format string) error {
	switch format {
	case "graphml":
		return e.writeXML(ctx, w, (*xmlWriter).writeGraphML)
	case "gexf":
		return e.writeXML(ctx, w, (*xmlWriter).writeGEXF)
	case "neo4j":
		return fmt.Errorf("%s is a folder of files, so it needs a path", format)
	}
	return fmt.Errorf("%q is not a format for graphs; use %s", format, strings.Join(ExportFormats, ", "))
}

// Save writes a file, or for neo4j a folder. It returns how many cells of CSV were guarded.
func (e Export) Save(ctx context.Context, path, format string) (guarded int, err error) {
	if format == "neo4j" {
		return e.saveNeo4j(ctx, path)
	}
	return 0, table.Create(path, func(w io.Writer) error { return e.Write(ctx, w, format) })
}

// Export lists the distinct edges of g, which must have the network's nodes. The
// nodes have the given columns, and then their own attributes.
func (n *Network) Export(g *graph.Graph, nodeColumns ...table.Column) Export {
	columns := append([]table.Column{table.Bytes("id", func(u int) []byte { return n.Nodes.Bytes(int32(u)) })}, nodeColumns...)
	for _, a := range n.Attributes {
		columns = append(columns, a.column())
	}
	return Export{table.Sheet{Name: "nodes", Rows: g.Len(), Columns: namedApart(columns)}, EdgeSheet(n.Nodes, g), g.Directed}
}

// EdgeSheet is the table source,target, with a weight if the graph has them.
func EdgeSheet(nodes *ids.List, g *graph.Graph) table.Sheet {
	edges := g.EdgeList()
	columns := []table.Column{idColumn("source", nodes, edges.Sources), idColumn("target", nodes, edges.Targets)}
	if g.Weights != nil {
		columns = append(columns, table.Float("weight", func(e int) float64 { return edges.Weights[e] }))
	}
	return table.Sheet{Name: "edges", Rows: len(edges.Sources), Columns: columns}
}

func idColumn(name string, list *ids.List, numbers []int32) table.Column {
	return table.Bytes(name, func(row int) []byte {
		if numbers[row] == ids.None {
			return nil
		}
		return list.Bytes(numbers[row])
	})
}

// column is of the attribute's kind, unless a value would not survive as a number.
func (a Attribute) column() table.Column {
	cell := func(u int) []byte { return a.Values.Bytes(int32(u)) }
	numeric := a.Kind != table.TextKind
	for u := 0; u < a.Values.Len() && numeric; u++ {
		numeric = len(cell(u)) == 0 || survivesAs(a.Kind, cell(u))
	}
	if !numeric {
		return table.Bytes(a.Name, cell)
	} else if a.Kind == table.IntKind {
		return table.Parsed(a.Name, a.Kind, func(u int) string { return string(cell(u)) })
	}
	return table.Float(a.Name, func(u int) float64 {
		if len(cell(u)) == 0 {
			return math.NaN()
		}
		x, _ := parseReal(cell(u))
		return x
	})
}

// survivesAs holds whole numbers to their very digits, since they may be codes.
func survivesAs(kind table.Kind, value []byte) bool {
	var digits [32]byte
	if kind == table.IntKind {
		n, err := strconv.Atoi(string(value))
		return err == nil && n != table.Absent && string(strconv.AppendInt(digits[:0], int64(n), 10)) == string(value)
	}
	x, ok := parseReal(value)
	return ok && !math.IsInf(x, 0) && (spelledKind(value) != table.IntKind || string(strconv.AppendFloat(digits[:0], x, 'f', -1, 64)) == string(value))
}

// namedApart adds _2, _3, … to a name that is taken. Case does not count, as in Gephi.
func namedApart(columns []table.Column) []table.Column {
	columns, uses := slices.Clone(columns), map[string]int{}
	for c := range columns {
		name := columns[c].Name
		for key := strings.ToLower(name); uses[strings.ToLower(columns[c].Name)] > 0; {
			uses[key]++
			columns[c].Name = name + "_" + strconv.Itoa(uses[key])
		}
		uses[strings.ToLower(columns[c].Name)] = 1
	}
	return columns
}

// findColumn is the place of the column with that name in any case, or -1.
func findColumn(columns []table.Column, name string) int {
	return slices.IndexFunc(columns, func(c table.Column) bool { return strings.EqualFold(c.Name, name) })
}

// takeColumn returns the named column, or nil, and the others.
func takeColumn(columns []table.Column, name string) (*table.Column, []table.Column) {
	c := findColumn(columns, name)
	if c < 0 {
		return nil, columns
	}
	return &columns[c], slices.Concat(columns[:c], columns[c+1:])
}

// typeNames are the same in GraphML, GEXF and Neo4j.
var typeNames = [...]string{table.TextKind: "string", table.IntKind: "long", table.FloatKind: "double"}
