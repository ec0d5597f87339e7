package main

import (
	"bufio"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"

	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

type fileStep func(ctx context.Context, path string, rows int) error

// fileFormat is a way to store a graph of some rows of edges, or as many cells of features.
type fileFormat struct {
	name, suffix string
	write, read  fileStep
	foreign      bool // the writer is the benchmark's own, and is not timed
}

const degree = 10

// edgeAt is an edge of a graph in which each node leads to ten others, spread over the whole graph.
func edgeAt(row, rows int) (u, v int, weight float64) {
	n := rows / degree
	return row / degree, (row/degree + hop(row%degree, n)) % n, float64(1+row%degree) / 4
}

func hop(i, n int) int { return (i+1)*n/23 + i }

func appendTextID(dst []byte, u int) []byte {
	return strconv.AppendUint(append(dst, "user-"...), uint64(u)*0x9e3779b97f4a7c15>>16, 16)
}

func idColumn(name string, node func(row int) int) table.Column {
	return table.Bytes(name, func(row int) []byte { return appendTextID(make([]byte, 0, 24), node(row)) })
}

func edgeSheet(first, count, rows int) table.Sheet {
	return table.Sheet{Rows: count, Columns: []table.Column{
		idColumn("source", func(row int) int { u, _, _ := edgeAt(first+row, rows); return u }),
		idColumn("target", func(row int) int { _, v, _ := edgeAt(first+row, rows); return v }),
		table.Float("weight", func(row int) float64 { _, _, w := edgeAt(first+row, rows); return w }),
	}}
}

func saveSheet(sheet func(rows int) table.Sheet) fileStep {
	return func(ctx context.Context, path string, rows int) error {
		_, err := sheet(rows).Save(ctx, path)
		return err
	}
}

func saveParts(ctx context.Context, path string, rows int) error {
	const partRows = 10_000
	err := os.MkdirAll(path, 0o777)
	for first := 0; first < rows && err == nil; first += partRows {
		_, err = edgeSheet(first, partRows, rows).Save(ctx, filepath.Join(path, fmt.Sprintf("part-%08d.csv", first)))
	}
	return err
}

func saveExport(ctx context.Context, path string, rows int) error {
	nodes := table.Sheet{Rows: rows / degree, Columns: []table.Column{idColumn("id", func(u int) int { return u }), table.Int("community", func(u int) int { return u % 97 })}}
	_, err := graphio.Export{Nodes: nodes, Edges: edgeSheet(0, rows, rows)}.Save(ctx, path, table.FormatOf(path))
	return err
}

// printed writes a format that ringfinder only reads. Nodes are numbered from 1.
func printed(head, node, middle, edge, tail string) fileStep {
	return func(_ context.Context, path string, rows int) error {
		return table.Create(path, func(file io.Writer) error {
			w := bufio.NewWriter(file)
			fmt.Fprint(w, os.Expand(head, func(name string) string { return strconv.Itoa(map[string]int{"n": rows / degree, "m": rows}[name]) }))
			for u := 0; node != "" && u < rows/degree; u++ {
				fmt.Fprintf(w, node, u+1, appendTextID(nil, u))
			}
			w.WriteString(middle)
			for row := range rows {
				u, v, weight := edgeAt(row, rows)
				fmt.Fprintf(w, edge, u+1, v+1, weight)
			}
			w.WriteString(tail)
			return w.Flush()
		})
	}
}

func saveMETIS(_ context.Context, path string, rows int) error {
	return table.Create(path, func(file io.Writer) error {
		w, n := bufio.NewWriter(file), rows/degree
		fmt.Fprintln(w, n, rows, 1)
		for u := range n {
			for i := range degree {
				fmt.Fprint(w, (u+hop(i, n))%n+1, i+1, (u+n-hop(i, n))%n+1, i+1, " ")
			}
			w.WriteByte('\n')
		}
		return w.Flush()
	})
}

// edgeQuery has a database make the same sort of edges from a column n that counts from 0.
func edgeQuery(rows int, from string) string {
	return fmt.Sprintf("SELECT concat('user-', 1000000 + (n - n %% 10) %% %[1]d) AS source, concat('user-', 1000000 + (n * 7919) %% %[1]d * 10) AS target, 1 + n %% 10 AS weight FROM %s", rows/degree, from)
}

func saveSQLite(ctx context.Context, path string, rows int) error {
	os.Remove(path)
	db, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	_, err = db.ExecContext(ctx, fmt.Sprintf("CREATE TABLE edges AS WITH RECURSIVE c(n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM c LIMIT %d) ", rows)+edgeQuery(rows, "c"))
	return errors.Join(err, db.Close())
}

func loadEdges(ctx context.Context, path string, rows int) error {
	return loadQuery(ctx, path, "", rows)
}

func loadQuery(ctx context.Context, path, query string, rows int) error {
	n, err := graphio.Read(ctx, path, graphio.Options{Options: table.Options{Query: query}})
	if err != nil {
		return err
	}
	if edges, _, _, _ := n.Totals(); edges != rows {
		return fmt.Errorf("%s gave %d edges, not %d", n.Path, edges, rows)
	}
	_, err = n.Graph(ctx)
	return err
}

func loadPiped(ctx context.Context, path string, rows int) (err error) {
	if os.Stdin, err = os.Open(path); err != nil {
		return err
	}
	return loadEdges(ctx, table.Stdin, rows)
}

// The features have ten cells for each row of the others, so that the times can be told.
const featureCount = 50

func cellAt(cell int) float64 {
	random := work.Stream(1, uint64(cell))
	return float64(random.Below(2e6))/1e5 - 10
}

func denseSheet(rows int) table.Sheet {
	sheet := table.Sheet{Rows: 10 * rows / featureCount, Columns: []table.Column{idColumn("node", func(u int) int { return u })}}
	for c := range featureCount {
		sheet.Columns = append(sheet.Columns, table.Float(fmt.Sprint("f", c), func(u int) float64 { return float64(float32(cellAt(u*featureCount + c))) }))
	}
	return sheet
}

func sparseSheet(rows int) table.Sheet {
	return table.Sheet{Rows: rows, Columns: []table.Column{idColumn("node", func(row int) int { return row / degree }),
		table.Int("feature", func(row int) int { return row * 131 % 5000 }), table.Int("value", func(row int) int { return 1 + row%3 })}}
}

func saveVectors(ctx context.Context, path string, rows int) error {
	nodes, values := &ids.List{}, make([]float32, 10*rows)
	for cell := range values {
		if values[cell] = float32(cellAt(cell)); cell%featureCount == 0 {
			nodes.Append(appendTextID(nil, cell))
		}
	}
	return table.Create(path, func(w io.Writer) error { return graphio.WriteVectors(ctx, w, nodes, values) })
}

func loadFeatures(ctx context.Context, path string, _ int) error {
	_, err := graphio.ReadFeatures(ctx, path, graphio.FeatureOptions{})
	return err
}

func (s *settings) fileFormats() []fileFormat {
	edges := saveSheet(func(rows int) table.Sheet { return edgeSheet(0, rows, rows) })
	formats := []fileFormat{
		{"CSV", ".csv", edges, loadEdges, false},
		{"CSV, gzip", ".csv.gz", edges, loadEdges, false},
		{"CSV, zstd", ".csv.zst", edges, loadEdges, false},
		{"CSV, standard input", ".csv", edges, loadPiped, true},
		{"CSV, parts of 10,000", "-parts", saveParts, loadEdges, true},
		{"JSON Lines", ".jsonl", edges, loadEdges, false},
		{"Parquet", ".parquet", edges, loadEdges, false},
		{"XLSX", ".xlsx", edges, loadEdges, false},
		{"SQLite", ".db", saveSQLite, loadEdges, true},
	}
	for _, server := range [][3]string{{"PostgreSQL", "RINGFINDER_POSTGRES", "generate_series(0::bigint, %d) n"}, {"MariaDB", "RINGFINDER_MYSQL", "(SELECT seq AS n FROM seq_0_to_%d) c"}} {
		if address := os.Getenv(server[1]); address != "" {
			formats = append(formats, fileFormat{name: server[0], read: func(ctx context.Context, _ string, rows int) error {
				return loadQuery(ctx, address, edgeQuery(rows, fmt.Sprintf(server[2], rows-1)), rows)
			}})
		}
	}
	return append(formats, []fileFormat{
		{"GraphML", ".graphml", saveExport, loadEdges, false},
		{"GEXF", ".gexf", saveExport, loadEdges, false},
		{"Neo4j", ".neo4j", saveExport, nil, false},
		{"GML", ".gml", printed("graph [\n", "  node [ id %d label \"%s\" ]\n", "", "  edge [ source %d target %d weight %v ]\n", "]\n"), loadEdges, true},
		{"Pajek", ".net", printed("*Vertices $n\n", "%d \"%s\"\n", "*Edges\n", "%d %d %v\n", ""), loadEdges, true},
		{"Matrix Market", ".mtx", printed("%%MatrixMarket matrix coordinate real general\n$n $n $m\n", "", "", "%d %d %v\n", ""), loadEdges, true},
		{"METIS", ".graph", saveMETIS, loadEdges, true},
		{"SNAP", ".txt", printed("# Directed graph\n", "", "", "%d\t%d\t%v\n", ""), loadEdges, true},
		{"KONECT", ".konect", printed("% asym posweighted\n", "", "", "%d %d %v\n", ""), loadEdges, true},
		{"dense features", "-dense.csv", saveSheet(denseSheet), loadFeatures, true},
		{"sparse features", "-sparse.csv", saveSheet(sparseSheet), loadFeatures, true},
		{"word2vec", ".vec", saveVectors, loadFeatures, false},
	}...)
}
