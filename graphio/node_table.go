package graphio

import (
	"context"
	"os"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/table"
)

// IsGraphFile reports whether path is a file in one of the graph formats, and not merely a table that may list edges.
func IsGraphFile(ctx context.Context, path string, options table.Options) bool {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() { // a pipe cannot be looked at twice
		return false
	}
	file, err := table.OpenFile(ctx, path, options)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := file.Head()
	format, _ := detect(ctx, path, head)
	if format != edgesFormat {
		return true
	}
	named, _, _ := declaredBy(strings.Split(string(head), "\n"))
	return named != ""
}

// openNodeTable opens a table that says something of each node. The attributes in a
// graph file are such a table, and FILE#NAME is one of them alone.
func openNodeTable(ctx context.Context, path string, options table.Options) (t *table.Table, isGraph bool, err error) {
	options.Blanks = true
	file, attribute := table.CutInner(path)
	if !IsGraphFile(ctx, file, options) {
		t, err = table.Open(ctx, path, options)
		return t, false, err
	}
	n, err := Read(ctx, file, Options{Options: options, Unweighted: true})
	if err != nil {
		return nil, true, err
	}
	columns, names := []table.Column{table.Bytes("node", func(u int) []byte { return n.Nodes.Bytes(int32(u)) })}, []string{}
	for _, a := range n.Attributes {
		// A label that only repeats the id says nothing.
		if names = append(names, a.Name); table.Fold(a.Name) == table.Fold(attribute) || attribute == "" && !slices.Equal(a.Values.Text, n.Nodes.Text) {
			columns = append(columns, a.column())
		}
	}
	if len(names) == 0 || attribute == "" && len(columns) == 1 {
		return nil, true, &table.Error{File: file, Problem: "is a graph whose nodes have no attributes", Fix: "give a table with a row for each node"}
	} else if len(columns) == 1 {
		return nil, true, &table.Error{File: file, Value: attribute, Problem: "is not an attribute of the nodes", Fix: "choose from " + listNames(names)}
	}
	t, err = table.Sheet{Rows: n.Nodes.Len(), Columns: namedApart(columns)}.Table(ctx, file, options)
	return t, true, err
}
