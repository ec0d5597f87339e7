package graphio

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/ringfinder/ringfinder/table"
)

const (
	neo4jNodes, neo4jEdges, neo4jScript = "nodes.csv", "relationships.csv", "load.cypher"
	neo4jLabel, neo4jType               = "Node", "LINKED_TO"

	// The script reads a file once for each kind, so a column with more is only a property.
	mostKinds = 64

	// A cell was guarded if it matches the first pattern and not the second, as in table.Unguard.
	cypherGuarded = `(?s)'[' ]*[-+=@\t\r\n].*`
	cypherNumber  = `'[' ]*[-+]([0-9]+([.][0-9]*)?|[.][0-9]+)`
)

// Neo4jFiles lists the files that saving as neo4j writes in dir.
func Neo4jFiles(dir string) []string {
	return []string{filepath.Join(dir, neo4jNodes), filepath.Join(dir, neo4jEdges), filepath.Join(dir, neo4jScript)}
}

// neo4jSheet is a file of nodes or of relationships: its keys, its properties, and last its kind.
type neo4jSheet struct {
	table.Sheet
	keys       int
	properties []table.Column // under their bare names
	kinds      []string
}

func (e Export) saveNeo4j(ctx context.Context, dir string) (guarded int, err error) {
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return 0, fmt.Errorf("cannot make the folder %s: %w", dir, err)
	}
	e.Edges.Raw = e.Nodes.Raw
	nodes := newNeo4jSheet(e.Nodes, []string{"id:ID"}, ":LABEL", neo4jLabel)
	edges := newNeo4jSheet(e.Edges, []string{":START_ID", ":END_ID"}, ":TYPE", neo4jType)
	// Each file is written within the one before, so that none is replaced until all are whole.
	then := func(path string, s neo4jSheet, rest func() error) error {
		return table.Create(path, func(w io.Writer) error {
			cells, err := s.Write(ctx, w, "csv")
			if guarded += cells; err != nil {
				return err
			}
			return rest()
		})
	}
	paths := Neo4jFiles(dir)
	err = then(paths[0], nodes, func() error {
		return then(paths[1], edges, func() error {
			return table.Create(paths[2], func(w io.Writer) error {
				_, err := io.WriteString(w, cypherScript(nodes, edges, e.Directed, guarded > 0))
				return err
			})
		})
	})
	return guarded, err
}

func newNeo4jSheet(from table.Sheet, keys []string, kindHeader, usualKind string) neo4jSheet {
	s := neo4jSheet{Sheet: from, keys: len(keys)}
	named := slices.Clone(from.Columns)
	for c := range named {
		if named[c].Name = cmp.Or(neo4jName(named[c].Name), "_"); c < len(keys) {
			named[c].Name = strings.TrimSuffix(keys[c], ":ID")
		}
	}
	s.Columns = namedApart(named)
	s.properties = slices.Clone(s.Columns[s.keys:])
	for c := range s.Columns {
		if c < s.keys {
			s.Columns[c].Name = keys[c]
		} else {
			s.Columns[c].Name += ":" + typeNames[s.Columns[c].Kind()]
		}
	}
	kindOf := func(int) string { return usualKind }
	s.kinds = []string{usualKind}
	if column, _ := takeColumn(s.properties, "kind"); column != nil {
		if names := kindNames(column, s.Rows, usualKind); len(names) <= mostKinds {
			kindOf = func(row int) string { return names[string(column.Append(nil, row))] }
			s.kinds = slices.Compact(slices.Sorted(maps.Values(names)))
		}
	}
	s.Columns = append(s.Columns, table.Text(kindHeader, kindOf))
	return s
}

// kindNames maps the column's values to labels or types. It stops once they are too many.
func kindNames(column *table.Column, rows int, usual string) map[string]string {
	names := map[string]string{}
	var cell []byte
	for row := 0; row < rows && len(names) <= mostKinds; row++ {
		if cell = column.Append(cell[:0], row); names[string(cell)] == "" {
			names[string(cell)] = cmp.Or(neo4jName(string(cell)), usual)
		}
	}
	return names
}

// neo4jName keeps only letters and digits, so that a name is syntax neither in a
// header nor in Cypher, which reads even \u0060 as a closing quote.
func neo4jName(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Letter, unicode.Digit, unicode.Mark) {
			return r
		}
		return '_'
	}, name)
}

func cypherScript(nodes, edges neo4jSheet, directed, guarded bool) string {
	var b strings.Builder
	fmt.Fprintf(&b, "// Into a new database, with Neo4j stopped:\n//   neo4j-admin database import full neo4j --nodes=%s=%s --relationships=%s --multiline-fields=true\n", neo4jLabel, neo4jNodes, neo4jEdges)
	if guarded {
		b.WriteString("// For neo4j-admin, export again with --raw-csv: some cells have an apostrophe put before\n// them, to stop spreadsheets from running them. The script below takes it off.\n")
	}
	fmt.Fprintf(&b, "// Into a running database, once, with both CSV files in its import folder:\n//   cypher-shell -f %s\n", neo4jScript)
	b.WriteString("// If any value holds a backslash, first set db.import.csv.legacy_quote_escaping=false.\n")
	if !directed {
		b.WriteString("// The graph is undirected and each edge is stored once, so match it as (a)--(b).\n")
	}
	fmt.Fprintf(&b, "\nCREATE CONSTRAINT ringfinder_node_id IF NOT EXISTS FOR (n:%s) REQUIRE n.id IS UNIQUE;\n", neo4jLabel)
	nodes.load(&b, neo4jNodes, guarded, "MERGE (x:"+neo4jLabel+" {id: row[0]})\n  SET x:`%s`")
	edges.load(&b, neo4jEdges, guarded, "MATCH (a:"+neo4jLabel+" {id: row[0]})\n  MATCH (b:"+neo4jLabel+" {id: row[1]})\n  CREATE (a)-[x:`%s`]->(b)")
	return b.String()
}

// load writes a statement for each kind, since only recent releases take a label or a type from data.
func (s neo4jSheet) load(b *strings.Builder, file string, guarded bool, create string) {
	conversions := [...]string{table.TextKind: "row[%d]", table.IntKind: "toInteger(row[%d])", table.FloatKind: "toFloat(row[%d])"}
	row := "line"
	if guarded {
		row = `[cell IN line | CASE WHEN cell =~ "` + cypherGuarded + `" AND NOT cell =~ "` + cypherNumber + `" THEN substring(cell, 1) ELSE cell END]`
	}
	for _, kind := range s.kinds {
		// No kind has a colon, so the test of it also passes over the header.
		fmt.Fprintf(b, "\nLOAD CSV FROM 'file:///%s' AS line\nWITH line WHERE line[%d] = '%s'\nWITH %s AS row\nCALL {\n  WITH row\n  ", file, len(s.Columns)-1, kind, row)
		fmt.Fprintf(b, create, kind)
		for c, property := range s.properties {
			fmt.Fprintf(b, "\n  SET x.`%s` = "+conversions[property.Kind()], property.Name, s.keys+c)
		}
		b.WriteString("\n} IN TRANSACTIONS OF 10000 ROWS;\n")
	}
}
