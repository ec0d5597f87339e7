package graphio

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

func texts(name string, cells ...string) table.Column {
	return table.Text(name, func(row int) string { return cells[row] })
}

func attributeOf(name string, kind table.Kind, count int, value func(u int) string) Attribute {
	a := Attribute{name, kind, &ids.List{}}
	for u := range count {
		a.Values.Append([]byte(value(u)))
	}
	return a
}

func randomExport(t *testing.T, seed int) Export {
	random := testkit.Random(seed)
	n := randomNetwork(t, random, true, seed%2 == 0)
	n.Attributes = []Attribute{
		attributeOf("<no\"te> 张", table.TextKind, n.Nodes.Len(), func(u int) string { return choose(u%3 == 1, "", awkwardText(random)) }),
		attributeOf("score", table.FloatKind, n.Nodes.Len(), func(u int) string { return choose(u%3 == 2, "", fmt.Sprint(random.Float64())) }),
	}
	return n.Export(testkit.Must(n.Graph(t.Context())), table.Int("community", func(u int) int { return choose(u%5 == 4, table.Absent, u%3) }))
}

func saved(t *testing.T, e Export, format string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "out."+format)
	if _, err := e.Save(t.Context(), path, format); err != nil {
		t.Fatal(err)
	}
	return path
}

// readBack is a graph as testdata/readback.py prints it. Each value is its type, a colon and its text.
type readBack struct {
	Directed bool
	Nodes    map[string]map[string]string
	Edges    map[string]map[string]float64 // an undirected edge is there both ways
}

func asReadBack(e Export) readBack {
	r := readBack{e.Directed, map[string]map[string]string{}, map[string]map[string]float64{}}
	cell := func(s table.Sheet, c, row int) string { return string(s.Columns[c].Append(nil, row)) }
	for row := range e.Nodes.Rows {
		id := cell(e.Nodes, 0, row)
		r.Nodes[id], r.Edges[id] = map[string]string{"label": "string:" + id}, map[string]float64{}
		for c, column := range e.Nodes.Columns {
			if value := cell(e.Nodes, c, row); c > 0 && value != "" {
				r.Nodes[id][column.Name] = typeNames[column.Kind()] + ":" + value
			}
		}
	}
	for row := range e.Edges.Rows {
		u, v, w := cell(e.Edges, 0, row), cell(e.Edges, 1, row), 1.0
		if len(e.Edges.Columns) > 2 {
			w, _ = parseReal([]byte(cell(e.Edges, 2, row)))
		}
		if r.Edges[u][v] = w; !e.Directed {
			r.Edges[v][u] = w
		}
	}
	return r
}

func TestExportsAreReadBack(t *testing.T) {
	for seed := range 20 {
		for _, format := range []string{"graphml", "gexf"} {
			e := randomExport(t, seed)
			path := saved(t, e, format)
			n := testkit.Must(Read(t.Context(), path, Options{}))
			n.Attributes = slices.DeleteFunc(n.Attributes, func(a Attribute) bool { return a.Name == "id" })
			if got, want := asReadBack(n.Export(testkit.Must(n.Graph(t.Context())))), asReadBack(e); !reflect.DeepEqual(got, want) {
				t.Fatalf("%s, seed %d\n got %#v\nwant %#v", format, seed, got, want)
			}
			var again bytes.Buffer
			if err := e.Write(testkit.Threads(t, 1), &again, format); err != nil || !bytes.Equal(again.Bytes(), testkit.Must(os.ReadFile(path))) {
				t.Errorf("%s, seed %d: other bytes on one thread; %v", format, seed, err)
			}
		}
	}
}

func TestNetworkxAndIgraphReadExports(t *testing.T) {
	python := os.Getenv("RINGFINDER_PYTHON")
	if python == "" {
		python = "/usr/bin/python3"
	}
	if err := exec.CommandContext(t.Context(), python, "-c", "import igraph, networkx").Run(); err != nil {
		choose(os.Getenv("CI") == "", t.Skipf, t.Fatalf)("%s lacks igraph or networkx (%v); install them, or set RINGFINDER_PYTHON", python, err)
	}
	arguments := []string{filepath.Join("testdata", "readback.py")}
	var wanted []readBack
	for seed := range 6 {
		e := randomExport(t, seed)
		graphml, gexf := saved(t, e, "graphml"), saved(t, e, "gexf")
		arguments = append(arguments, "networkx:"+graphml, "networkx:"+gexf, "igraph:"+graphml)
		wanted = append(wanted, asReadBack(e), asReadBack(e), asReadBack(e))
		for _, values := range wanted[len(wanted)-1].Nodes { // igraph has one type of number
			if value, ok := strings.CutPrefix(values["community"], "long:"); ok {
				values["community"] = "double:" + value
			}
		}
	}
	command := exec.CommandContext(t.Context(), python, arguments...)
	var complaints strings.Builder
	command.Stderr = &complaints
	output, err := command.Output()
	var got []readBack
	if err != nil || json.Unmarshal(output, &got) != nil || len(got) != len(wanted) {
		t.Fatalf("%v\n%s%s", err, &complaints, output)
	}
	for i, want := range wanted {
		if !reflect.DeepEqual(got[i], want) {
			t.Errorf("%s\n got %#v\nwant %#v", arguments[i+1], got[i], want)
		}
	}
}

func TestExportKeepsCodesAsText(t *testing.T) {
	n := testkit.Must(example{text: `graph [ node [ id 1 zip 007 big 9223372036854775808 age 30 x 0.5 far INF mixed 0.5 Community 4 ]
		node [ id 2 x NAN mixed 9007199254740993 ] edge [ source 2 target 1 ] edge [ source 1 target 1 ] ]`}.read(t))
	e := n.Export(testkit.Must(n.Graph(t.Context())), table.Int("community", func(u int) int { return u }))
	var got []string
	for _, c := range slices.Concat(e.Nodes.Columns, e.Edges.Columns) {
		got = append(got, fmt.Sprintf("%s:%s=%s", c.Name, typeNames[c.Kind()][:1], c.Append(nil, 1)))
	}
	if got, want := strings.Join(got, " "), "id:s=2 community:l=1 zip:s= big:s= age:l= x:d= far:s= mixed:s=9007199254740993 Community_2:l= source:s=1 target:s=2"; got != want || e.Edges.Rows != 2 {
		t.Errorf("%d edges\n got %s\nwant %s", e.Edges.Rows, got, want)
	}
}

func smallExport(nodeColumns ...table.Column) Export {
	return Export{
		Nodes: table.Sheet{Rows: 3, Columns: append([]table.Column{texts("account", "a", "=b", "c")}, nodeColumns...)},
		Edges: table.Sheet{Rows: 1, Columns: []table.Column{texts("from", "a"), texts("to", "=b"), table.Float("weight", func(int) float64 { return 2.5 }), texts("kind", "paid")}},
	}
}

func TestGEXFHasLabelsAndColours(t *testing.T) {
	var text strings.Builder
	if err := smallExport(texts("label", "Ann", "", ""), texts("ring", "1", "2", "1")).Write(t.Context(), &text, "gexf"); err != nil {
		t.Fatal(err)
	}
	testkit.Contains(t, text.String(), `id="a" label="Ann"`, `id="c" label="c"`, `weight="2.5"><attvalues><attvalue for="e0" value="paid"/>`)
	if colours := regexp.MustCompile(`<viz:color[^>]*>`).FindAllString(text.String(), -1); len(colours) != 3 || colours[0] != colours[2] || colours[0] == colours[1] {
		t.Errorf("colours = %q", colours)
	}
}

func TestWhatXMLCannotHoldIsRefused(t *testing.T) {
	path := testkit.File(t, "out", "earlier")
	for _, format := range []string{"graphml", "gexf"} {
		for _, text := range []string{"a\x01", "\x00", "\xff", "\uffff"} {
			for _, column := range []table.Column{texts("note", "", text, ""), texts(text, "", "", "")} {
				_, err := smallExport(column).Save(t.Context(), path, format)
				testkit.Fails(t, err, fmt.Sprintf("%q has a character that XML cannot hold", text))
			}
		}
	}
	_, err := smallExport().Save(t.Context(), path, "dot")
	testkit.Fails(t, err, `"dot" is not a format`)
	testkit.Contains(t, string(testkit.Must(os.ReadFile(path))), "earlier")
}

func contents(paths []string) (texts []string) {
	for _, path := range paths {
		texts = append(texts, string(testkit.Must(os.ReadFile(path))))
	}
	return texts
}

func TestNeo4jFolder(t *testing.T) {
	e := smallExport(texts("kind", "account", "a`;b'", ""), table.Int("x:LABEL`\\u0060", func(row int) int { return -row }), texts("ID", "", "", "1,2"))
	dir := filepath.Join(t.TempDir(), "new", "folder")
	guarded, err := e.Save(t.Context(), dir, "neo4j")
	if err != nil || guarded != 2 {
		t.Fatalf("guarded %d cells; %v", guarded, err)
	}
	files := contents(Neo4jFiles(dir))
	if want := []string{
		"id:ID,kind:string,x_LABEL__u0060:long,ID_2:string,:LABEL\na,account,0,,account\n'=b,\"a`;b'\",-1,,a__b_\nc,,-2,\"1,2\",Node\n",
		":START_ID,:END_ID,weight:double,kind:string,:TYPE\na,'=b,2.5,paid,paid\n",
	}; !slices.Equal(files[:2], want) {
		t.Errorf(" got %q\nwant %q", files[:2], want)
	}
	testkit.Contains(t, files[2], "--multiline-fields", "--raw-csv", "REQUIRE n.id IS UNIQUE", "line[4] = 'a__b_'", "SET x:`account`",
		"SET x.`x_LABEL__u0060` = toInteger(row[2])", "CREATE (a)-[x:`paid`]->(b)\n  SET x.`weight` = toFloat(row[2])", "substring(cell, 1)")

	e.Nodes.Raw = true
	if err := os.WriteFile(filepath.Join(dir, "mine"), nil, 0o666); err != nil {
		t.Fatal(err)
	}
	for checks := int64(0); ; checks++ {
		if guarded, err = e.Save(testkit.CancelledAfter(t, checks), dir, "neo4j"); !errors.Is(err, context.Canceled) {
			break
		} else if !slices.Equal(contents(Neo4jFiles(dir)), files) {
			t.Fatalf("a write cancelled after %d checks changed a file", checks)
		}
	}
	raw := strings.Join(contents(Neo4jFiles(dir)), "")
	if err != nil || guarded != 0 || len(testkit.Must(os.ReadDir(dir))) != 4 || regexp.MustCompile(`'=b|substring|--raw-csv`).MatchString(raw) {
		t.Errorf("guarded %d cells; %v\n%s", guarded, err, raw)
	}
}

func TestManyKindsStayAProperty(t *testing.T) {
	e := smallExport()
	e.Nodes = table.Sheet{Rows: mostKinds + 1, Columns: []table.Column{table.Text("id", func(u int) string { return fmt.Sprint(u) }), table.Int("kind", func(u int) int { return u })}}
	files := contents(Neo4jFiles(saved(t, e, "neo4j")))
	if strings.Count(files[0], ",Node\n") != e.Nodes.Rows || strings.Count(files[2], "LOAD CSV") != 2 {
		t.Error(files)
	}
}

func TestCypherUndoesTheGuardExactly(t *testing.T) {
	guarded, number := regexp.MustCompile("^(?:"+cypherGuarded+")$"), regexp.MustCompile("^(?:"+cypherNumber+")$")
	const letters = "'' =@+-..11a\t\r\n"
	random := testkit.Random(1)
	for range 50_000 {
		cell := []byte("'")[:random.IntN(2)]
		for range random.IntN(6) {
			cell = append(cell, letters[random.IntN(len(letters))])
		}
		if got, want := guarded.Match(cell) && !number.Match(cell), len(table.Unguard(cell)) < len(cell); got != want {
			t.Fatalf("%q: unguarded %v, want %v", cell, got, want)
		}
	}
}
