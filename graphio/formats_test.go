package graphio

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

func TestPublicSamples(t *testing.T) {
	for _, want := range []struct {
		file, format string
		nodes, edges int
		directed     bool
		weight       float64
	}{
		{"karate.gml", "GML", 34, 78, false, 78},
		{"celegansneural.gml", "GML", 297, 2359, true, 8819},
		{"attributes.graphml", "GraphML", 6, 7, false, 8.1},
		{"football.graphml", "GraphML", 115, 613, false, 613},
		{"moviegalaxies.graphml", "GraphML", 27, 102, false, 102},
		{"links.net", "Pajek", 4, 7, true, 3},
		{"pajek_arcslist.net", "Pajek", 18, 55, true, 55},
		{"pajek_bip.net", "Pajek", 15, 25, false, 25},
		{"utf8_with_bom.net", "Pajek", 10, 6, false, 6},
		{"chesapeake.mtx", "Matrix Market", 39, 170, false, 170},
		{"GD01_b.mtx", "Matrix Market", 18, 37, true, 37},
		{"Ragusa16.mtx", "Matrix Market", 24, 81, true, 113},
		{"LFAT5.mtx", "Matrix Market", 14, 30, false, 25162977.8224},
		{"les-miserables.gexf", "GEXF", 77, 254, false, 820},
		{"us-airports.gexf", "GEXF", 235, 1297, false, 1297},
		{"karate.graph", "METIS", 34, 78, false, 78},
		{"lesmis.graph", "METIS", 77, 254, false, 820},
		{"tiny_03.graph", "METIS", 7, 11, false, 27},
		{"polblogs.graph", "METIS", 1490, 16715, false, 16715},
		{"wiki-Vote.txt", "SNAP", 7115, 103689, true, 103689},
		{"foodweb-baydry.konect", "KONECT", 128, 2137, true, 2326.9129},
	} {
		t.Run(want.file, func(t *testing.T) {
			path := testkit.Shared(t, "formats/"+want.file)
			for _, path := range []string{path, testkit.File(t, "unnamed", zipped(string(testkit.Must(os.ReadFile(path)))))} {
				n, err := Read(t.Context(), path, Options{})
				if err != nil {
					t.Fatal(err)
				}
				edges, _, weight, _ := n.Totals()
				if n.Format != want.format || n.Nodes.Len() != want.nodes || edges != want.edges || n.Directed != want.directed || math.Abs(weight-want.weight) > 1e-4 {
					t.Errorf("%s: got %s, %d nodes, %d edges, directed %v, weight %v; want %+v", path, n.Format, n.Nodes.Len(), edges, n.Directed, weight, want)
				}
			}
		})
	}
}

func zipped(text string) string {
	var packed bytes.Buffer
	w := gzip.NewWriter(&packed)
	w.Write([]byte(text))
	w.Close()
	return packed.String()
}

// outline is a network on one line: each node with its values, and then the edges, sorted.
func outline(n *Network) string {
	var nodes, edges []string
	for u := range int32(n.Nodes.Len()) {
		node := n.Nodes.At(u)
		for _, a := range n.Attributes {
			if value := a.Values.At(u); value != "" {
				node += fmt.Sprintf("(%s%s%s)", a.Name, [...]string{table.TextKind: "=", table.IntKind: "#", table.FloatKind: "~"}[a.Kind], value)
			}
		}
		nodes = append(nodes, node)
	}
	for _, list := range n.Edges {
		for e, u := range list.Sources {
			edge := n.Nodes.At(min(u, list.Targets[e])) + "-" + n.Nodes.At(max(u, list.Targets[e]))
			if n.Directed {
				edge = n.Nodes.At(u) + ">" + n.Nodes.At(list.Targets[e])
			}
			if list.Weights != nil && list.Weights[e] != 1 {
				edge += fmt.Sprint(":", list.Weights[e])
			}
			edges = append(edges, edge)
		}
	}
	slices.Sort(edges)
	return strings.Join(slices.Concat(nodes, []string{"|"}, edges), " ")
}

func gml(body string) string { return "graph [\nnode [ id 1 ] node [ id 2 ]\n" + body + "\n]" }

func graphML(keys, body string) string {
	return "<graphml>" + keys + "\n<graph edgedefault='undirected'><node id='a'/><node id='b'/>\n" + body + "\n</graph></graphml>"
}

func gexf(attributes, edges string) string {
	return "<gexf><graph>" + attributes + "\n<nodes><node id='a'/><node id='b'/></nodes>\n<edges>" + edges + "</edges></graph></gexf>"
}

func mtx(kind, body string) string { return "%%MatrixMarket matrix " + kind + "\n" + body }

// example is a file, named g unless it says, and its outline or a part of its error.
type example struct {
	name, text string
	options    Options
	want, note string
}

func (e example) read(t *testing.T) (*Network, error) {
	return Read(t.Context(), testkit.File(t, "g"+e.name, e.text), e.options)
}

var goodExamples = []example{
	{text: "# by hand\nCreator \"x\" graph[edge[source 2 target 1 value 3]#c\nnode[id 1 label\"b&quot;&#24352;&#x80;&c;\"]node[id 2 label \"a\"]directed 1]",
		want: "a(label=a) b\"张\u0080&c;(label=b\"张\u0080&c;) | a>b\"张\u0080&c;:3", note: "--node-id id"},
	{text: `graph [ node [ id 1 label "a" x 1 n 7 ] node [ id 2 label "a" x -INF n 8 n 9 graphics [ p [ x 1 ] ] ] ]`, want: "1(label=a)(x~1)(n#7) 2(label=a)(x~-INF)(n#8) |", note: "keeps the first"},
	{text: `graph [ node [ id 1 name "b" ] node [ id 2 name "a" ] ]`, want: "a(name=a) b(name=b) |"},
	{text: `graph [ node [ id 1 label "b" ] ]`, options: Options{NodeID: "id"}, want: "1(label=b) |"},
	{text: gml("edge [ source 1 target 2 value -5 ] edge [ source 2 target 2 Weight 2 ]"), want: "1 2 | 1-2 2-2:2", note: "missing weight of 1 edge"},
	{text: gml("edge [ source 1 target 2 amount 5 ]"), want: "1 2 | 1-2", note: `--weight: "amount"`},
	{text: gml("edge [ source 1 target 2 amount 5 weight 2 ]"), options: Options{Weight: "amount"}, want: "1 2 | 1-2:5"},
	{text: gml("edge [ source 1 target 2 weight NAN ]"), options: Options{Unweighted: true}, want: "1 2 | 1-2"},
	{text: gml("edge [ source 2 target 1 ]"), options: Options{Directed: true}, want: "1 2 | 2>1", note: "from its first node"},
	{text: gml("directed 1 edge [ source 2 target 1 ]"), options: Options{Undirected: true}, want: "1 2 | 1-2"},

	{text: graphML(`<key id='w' for='edge' attr.name='weight' attr.type='double'><default>4</default></key><key id='v' for='edge' attr.name='weight' attr.type='long'/>`,
		`<edge source='a' target='b'/><edge source='a' target='a'><data key='v'> 2 </data></edge>`), want: "a b | a-a:2 a-b:4"},
	{text: graphML(`<key id='k' attr.name='n' attr.type='int'><default>5</default></key><key id='t' for='node' attr.type='boolean'/><key id='s' for='node'/>`,
		`<node id='c'><data key='k'> 6 </data><data key='t'> 1</data><data key='s'> 7</data></node>`), want: "a(n#5) b(n#5) c(n#6)(t=true)(s= 7) |"},
	{text: graphML("", `<edge source='a' target='b' directed='true'/><edge source='b' target='c'/><edge source='c' target='c'/><node id='c'/>`), want: "a b c | a>b b>c c>b c>c", note: "both ways"},
	{text: graphML("", `<node id='c'><graph><node id='d'/><edge source='d' target='a'/></graph><data key='k'>1</data></node>`), want: "a b c(k#1) d | a-d", note: "nested"},
	{text: `<graphml><graph><node id='n0'><data key='name'>x</data></node></graph></graphml>`, want: "n0(name=x) |", note: "--node-id name"},
	{text: `<graphml><graph><node id='n0'><data key='name'>x</data></node></graph></graphml>`, options: Options{NodeID: "name"}, want: "x(name=x) |"},
	{text: "<?xml version='1.0' encoding='ISO-8859-1'?>" + graphML("", "<node id='\xe9'/>"), want: "a b é |"},
	{text: testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String("<?xml version='1.0' encoding='UTF-16'?>" + graphML("", ""))), want: "a b |"},

	{text: gexf("", `<edge source='a' target='b' type='mutual' weight='2'/>`), want: "a b | a>b:2 b>a:2"},
	{text: gexf(`<attributes class='node'><attribute id='0' title='x' type='float'><default>1</default></attribute></attributes><attributes class='edge'><attribute id='0' title='sum' type='long'/></attributes>`,
		`<edge source='a' target='b' weight='2'><attvalues><attvalue for='0' value='9'/></attvalues></edge>`), options: Options{Weight: "sum"}, want: "a(x~1) b(x~1) | a-b:9"},
	{text: `<g:gexf xmlns:g='x'><g:graph mode='dynamic'><g:nodes count='1'><g:node id='a' label='A'/></g:nodes></g:graph></g:gexf>`, want: "a(label=A) |", note: "times"},

	{text: "A title\n*vertices 3\n2 b\n*Arcs :1 \"likes\"\n1 2 2 c Blue\n*Edges 1\n2 3 c Red\n*Edgeslist\n3 3 1", want: "1 2(label=b) 3 | 1>2:2 1>3 2>3 3>1 3>2 3>3", note: "A title"},
	{text: "*Vertices 1\n1 \"a &#34;b\" 0.5 1 box age 7\n*Arcs\n*Edges\n1 1", options: Options{NodeID: "id"}, want: `1(label=a "b)(x~0.5)(y~1)(shape=box)(age#7) | 1-1`},
	{text: "*Vertices 2\n*Matrix\n0 2.5\n1 0\n", want: "1 2 | 1>2:2.5 2>1"},
	{text: "*Vertices 3 1\n*Matrix\n0 4\n", want: "1(mode#1) 2(mode#2) 3(mode#2) | 1-3:4"},
	{text: "*Network n\n*Vertices 2\n*Edges\n1 2\n*Partition team\n*Vertices 2\n4\n5\n*Permutation p\n*Vertices 2\n2\n1\n*Vector\n*Vertices 2\n.5\n1\n", want: "1(team#4)(vector~.5) 2(team#5)(vector~1) | 1-2", note: "*Permutation"},

	{text: mtx("coordinate real symmetric", "%c\n\n3 3 2\n2 1 .5\n3 3 2\n"), options: Options{Directed: true}, want: "1 2 3 | 1>2:0.5 2>1:0.5 3>3:2"},
	{text: mtx("coordinate pattern symmetric", "2 2 2\n2 1\n1 2\n"), want: "1 2 | 1-2 1-2", note: "counts twice"},
	{text: mtx("coordinate pattern general", "1 2 1\n1 2\n"), want: "c1 c2 r1 | c2-r1", note: "two sorts"},
	{text: mtx("coordinate integer skew-symmetric", "2 2 1\n2 1 3\n"), want: "1 2 | 1>2:-3 2>1:3"},
	{text: mtx("array real general", "2 2\n0\n2\n3\n0\n"), want: "1 2 | 1>2:3 2>1:2"},
	{text: mtx("array real symmetric", "2 2\n5\n2\n3\n"), want: "1 2 | 1-1:5 1-2:2 2-2:3"},
	{text: mtx("array real skew-symmetric", "3 3\n0\n0\n-4\n"), want: "1 2 3 | 2>3:4 3>2:-4"},

	{name: ".graph", text: "3 1 111 2\n9 1 2 3 7\n%c\n8 3 4\n7 5 6 1 7\n", want: "1(size#9)(weight1#1)(weight2#2) 2(size#8)(weight1#3)(weight2#4) 3(size#7)(weight1#5)(weight2#6) | 1-3:7"},
	{name: ".graph.gz", text: zipped("3 3\n2 3\n1 3\n1 2\n"), want: "1 2 3 | 1-2 1-3 2-3"},
	{name: ".txt", text: "3 3\n2 3\n1 3\n1 2\n", want: "1 2 3 | 1-2 1-3 2-3 3-3", note: "could be METIS"},
	{name: ".txt", text: "3 3\n2 3\n1 3\n1 2\n", options: Options{Format: "metis"}, want: "1 2 3 | 1-2 1-3 2-3"},
	{name: ".txt", text: "3 1\n3\n\n1\n", options: Options{Directed: true}, want: "1 2 3 | 1>3 3>1", note: "read as METIS"},
	{name: ".graph", text: "1 2\n2 3\n", want: "1 2 3 | 1-2 2-3", note: "as an edge list"},
	{name: ".graph", text: "3 3\n2 3\n1 3\n1 2\n", options: Options{Format: "edges"}, want: "1 2 3 | 1-2 1-3 2-3 3-3"},
	{text: "source,target\na,\"b\n*Vertices 2\n*Cluster\n\"\n", want: "a b\n*Vertices 2\n*Cluster\n | a-b\n*Vertices 2\n*Cluster\n"},
	{text: "source,target\na,b\ngraph [ ] #,a\n", want: "a b graph [ ] # | a-b a-graph [ ] #"},
	{name: ".gml", text: "source,target\ngraph,*Vertices 2\n", want: "graph *Vertices 2 | graph-*Vertices 2"},
}

func TestGraphFiles(t *testing.T) {
	for _, e := range goodExamples {
		if n, err := e.read(t); err != nil {
			t.Errorf("%q: %v", e.text, err)
		} else if got := outline(n); got != e.want {
			t.Errorf("%q\n got %s\nwant %s", e.text, got, e.want)
		} else {
			testkit.Contains(t, strings.Join(n.Notes, "\n"), e.note)
		}
	}
}

var badExamples = []example{
	{text: gml("edge [ source 1\ntarget 3 ]"), want: `g:3: "3" is not a node of the file`},
	{text: gml("node [ label \"a\nb\" id 3 ]\nnode [ id 2 ]"), want: `g:5: "2" is already the id of the node on line 2`},
	{text: gml("node [ label \"a\" ]"), want: "g:3: has a node with no id"},
	{text: gml("edge [ source 1 ]"), want: "g:3: has an edge that lacks"},
	{text: gml("edge [ source 1 source 2 ]"), want: `g:3: "source" comes twice`},
	{text: gml("edge [ source 1 target 2\nweight INF ]"), want: `g:4: "INF" is not a weight`},
	{text: gml("edge [ source 1 target 2 weight -2 ]"), want: `g:3: "-2" is not a weight; ` + negativeFix},
	{text: gml("edge [ source 1 target 2 sum 2 ]"), options: Options{Weight: "amount"}, want: `"amount" is not an attribute of the edges; leave out --weight, or give it one of: "sum"`},
	{text: gml("node [ id 3 n 1 ]"), options: Options{NodeID: "n"}, want: `g:2: "1" is a node with no n`},
	{text: "graph [ node [ id 1 n 5 ]\nnode [ id 2 n 5 ] ]", options: Options{NodeID: "n"}, want: `g:2: "5" is the n of two nodes`},
	{text: gml(""), options: Options{NodeID: "n"}, want: `"n" is not an attribute of the nodes`},
	{text: gml("node [ id 3 graph [ node [ id 4 ] ] ]"), want: `g:3: "node" is not directly within the graph`},
	{text: gml("") + "\ngraph [ ]", want: "g:5: starts a second graph"},
	{text: gml("directed 2"), want: `g:3: "2" is not a direction`},
	{text: "graph [\nnode [ id 1 ]", want: "g:2: is the last line"},
	{text: "graph [\nnode [ label \"a ]\n]", want: `g:2: "\"a ]\n]" has no closing quote`},
	{text: gml("node [ id 3 label \"\xff\" ]"), want: "g:3: is not UTF-8"},
	{text: "a,b\n", options: Options{Format: "gml"}, want: `g:1: "a,b" has no value`},

	{text: graphML("<desc a='\n'/>", "<edge source='a' target='c'/>"), want: `g:4: "c" is not a node`},
	{text: graphML("", "<node id='a'/>"), want: `g:3: "a" is already the id`},
	{text: graphML("", "<hyperedge/>"), want: "g:3: has a hyperedge"},
	{text: graphML("", "</graph><graph>"), want: "g:3: starts a second graph"},
	{text: graphML("", "") + "<graphml/>", want: "g:4: starts a second document"},
	{text: graphML("", "<node id='c'>"), want: "g:4: closes <graph>"},
	{text: graphML("<key id='weight'><default>-1</default></key>", "<edge source='a' target='b'/>"), want: `g:1: "-1" is not a weight`},
	{text: "<graphml>\n<graph><node id='a'/>", want: "g:2: is the last"},
	{text: "<graphml/>", want: "has no <graph>"},
	{text: "<?xml version='1.0'?>\n<svg/>", want: `g:2: "svg" is the root of neither`},
	{text: gexf("", "<edge source='a' target='b' weight='1,5'/>"), want: `g:3: "1,5" is not a weight`},
	{text: gexf("", "<edge source='a' target='b' type='up'/>"), want: `g:3: "up" is not a direction`},
	{text: gexf("", "<edge source='a' target='b' weight='1'><attvalues><attvalue for='weight' value='2'/></attvalues></edge>"), want: `g:3: "2" is a second weight`},
	{text: gexf("<edges count='2'/>", ""), want: "g:1: announces 2 edges, but the file has 0"},

	{text: "*Vertices 2\n*Edges\n1 3\n", want: `g:3: "3" is not a node; use a number from 1 to 2`},
	{text: "*Vertices 2\n*Edges\n1 2 1,5\n", want: `g:3: "1,5" is not a weight`},
	{text: "*Vertices 2\n*Edges\n1 2 NaN\n", want: `g:3: "NaN" is not a weight`},
	{text: "*Vertices 2\n*Edges\n1 2 heavy\n", want: `g:3: "heavy" is neither`},
	{text: "*Vertices 2\n*Edges\n1", want: `g:3: "1" lacks a node`},
	{text: "*Vertices 2\n1 a\n1 b\n", want: `g:3: "1" is already the id`},
	{text: "*Vertices 1\n1 New York\n", want: `g:2: "York" is neither`},
	{text: "*Vertices 1\n1 \"a\n", want: "g:2: \"\\\"a\" has a quote out of place"},
	{text: "*Vertices 3\n1 a\n", want: "g:1: announces 3 nodes, but the file has 1"},
	{text: "*Vertices 2\n*Matrix\n0 1\n1\n", want: "g:2: announces 4 cells, but the file has 3"},
	{text: "*Vertices 2\n*Vertices 2\n", want: "g:2: starts a second network"},
	{text: "*Vertices 1\n*Vector v\n*Vertices 2\n1\n2\n", want: "g:2: has 2 values for 1 node"},
	{text: "*Vertices 1\n*Events\n", want: `g:2: "*Events" is not a section`},

	{text: mtx("coordinate complex general", "1 1 0\n"), want: `g:1: "complex" numbers cannot be weights`},
	{text: mtx("coordinate real general", "2 2 2\n1 2 1\n"), want: "g:2: announces 2 cells, but the file has 1"},
	{text: mtx("coordinate real general", "2 2 1\n0 1 1\n"), want: `g:3: "0" is not a node`},
	{text: mtx("coordinate real general", "2 2 1\n1 2\n"), want: `g:3: "1 2" lacks a value`},
	{text: mtx("coordinate pattern general", "2 2 1\n1 2 5\n"), want: `g:3: "5" is more than`},
	{text: mtx("coordinate real symmetric", "2 3 0\n"), want: `g:2: "2 3 0" is not the size`},
	{text: mtx("array real general", "1 1\n1\n1\n"), want: "g:2: announces 1 cell, but the file has 2"},
	{name: ".mtx", text: "2 2 1\n1 2 1\n", want: `g.mtx:1: "2 2 1" is not the first line`},

	{name: ".graph", text: "3 1\n2\n\n\n", want: `g.graph:2: "2" is a neighbour of node 1, but`},
	{name: ".graph", text: "3 1\n\n\n1\n", want: `g.graph:4: "1" is a neighbour of node 3, but`},
	{name: ".graph", text: "2 1 1\n2 5\n1 6\n", want: `g.graph:3: "6" is not the weight that node 1 gives`},
	{name: ".graph", text: "2 2\n2\n1\n", want: "g.graph:1: announces 2 edges, but the file has 1"},
	{name: ".graph", text: "3 1\n2\n1\n", want: "g.graph:1: announces 3 nodes, but the file has 2"},
	{name: ".graph", text: "2 1\n2\n1\n1\n", want: `g.graph:4: "1" comes after`},
	{name: ".metis", text: "2 1 2\n2\n1\n", want: `g.metis:1: "2" is not a METIS format code`},
	{name: ".txt", text: "4 5\n2 3 4\n1 3\n1 2 4\n1\n", want: `g.txt:2:`},

	{text: "*Vertices 2000000000\n*Edges\n", want: `g:1: "2000000000" is too many nodes`},
	{text: "*Vertices 2000000000 1999999999\n", want: "is too many nodes"},
	{text: mtx("coordinate real general", "2000000000 2000000000 0\n"), want: `g:2: "2000000000" is too many nodes`},
	{text: mtx("array real general", "9000000000 9000000001\n1\n"), want: "is too many nodes"},
	{name: ".metis", text: "2000000000 1\n2\n1\n", want: "announces 2,000,000,000 nodes"},
	{name: ".metis", text: "1 0 10 2000000000\n", want: "count of node weights"},
}

func (e example) refused(t *testing.T) {
	t.Helper()
	n, err := e.read(t)
	if err == nil {
		_, err = n.Graph(t.Context())
	}
	if fault, ok := errors.AsType[*table.Error](err); !ok || fault.Fix == "" || !strings.Contains(err.Error(), e.want) {
		t.Errorf("%.200q\n got %v\nwant %s", e.text, err, e.want)
	}
}

func TestBadGraphFiles(t *testing.T) {
	for _, e := range badExamples {
		e.refused(t)
	}
	_, err := Read(t.Context(), "g", Options{Format: "dot"})
	testkit.Fails(t, err, `"dot" is not a graph format`)
	_, err = Read(t.Context(), t.TempDir(), Options{Format: "gml"})
	testkit.Fails(t, err, "is not one file")
}

// repeat joins count copies of a format, each with its number.
func repeat(count int, format string) string {
	var text []byte
	for i := range count {
		text = fmt.Appendf(text, format, i+3)
	}
	return string(text)
}

func TestLimitsOfGraphFiles(t *testing.T) {
	long := strings.Repeat("1", table.MaxRowBytes)
	packed := zipped(gml(repeat(50_000, "node [ id %d ]\n")))
	for _, e := range []example{
		{text: gml(strings.Repeat("a [ ", 300)), want: "g:3: is nested more than 200 deep"},
		{text: graphML("", repeat(300, "<node id='%d'><graph>")), want: "g:3: is nested more than 200 deep"},
		{text: "*Vertices 1\n" + long, want: "g:2: has a line or a value of more than 16 MB"},
		{text: gml("a " + long), want: "g:3: has a line or a value of more than 16 MB"},
		{text: gml("node [ id 3 " + repeat(table.MaxColumns+1, "a%d 1 ") + "]"), want: "attributes that nodes may have"},
		{text: gml(repeat(5000, "node [ id %d a%[1]d 1 ]")), want: "far more cells than it fills"},
		{text: graphML("<key id='k'><default>"+long[:100_000]+"</default></key>", repeat(5000, "<node id='%d'/>")), want: "far more cells than it fills"},
		{text: graphML("<key id='k' attr.name='"+long[:2000]+"'/>", ""), want: "too long a name"},
		{text: packed[:len(packed)-100], want: "is damaged or cut short"},
	} {
		e.refused(t)
	}
}

func TestOneLongLineIsRead(t *testing.T) {
	const edges = 3 * internBatch
	padding := strings.Repeat(" ", table.MaxRowBytes/edges)
	for _, text := range []string{
		gml(repeat(edges, "edge [ source 1 target %d ] node [ id %[1]d ]"+padding)),
		graphML("", repeat(edges, "<edge source='a' target='x%d'/><node id='x%[1]d'/>"+padding)),
	} {
		g := testkit.Must(testkit.Must(example{text: text}.read(t)).Graph(t.Context()))
		if len(g.Neighbours(0)) != edges || g.EdgeCount() != edges {
			t.Errorf("%.20s: %d edges, want a star of %d", text, g.EdgeCount(), edges)
		}
	}
}

func TestReadingStopsWhenCancelled(t *testing.T) {
	for _, text := range []string{gml(repeat(20_000, "node [ id %d ]\n")), graphML("", repeat(20_000, "<node id='%d'/>")), "*Vertices 30000\n*Edges\n" + repeat(20_000, "1 %d\n")} {
		path := testkit.File(t, "g", text)
		for checks := int64(0); ; checks = 2*checks + 1 {
			n, err := Read(testkit.CancelledAfter(t, checks), path, Options{})
			if err == nil && n.Nodes.Len() > 20_000 && checks > 10 {
				break
			} else if !errors.Is(err, context.Canceled) {
				t.Fatalf("%.20q after %d checks: %v", text, checks, err)
			}
		}
	}
}

func TestNoAllocationPerEdge(t *testing.T) {
	const edges = 30_000
	for _, text := range []string{
		gml(repeat(edges, "edge [ source 1 target 2 weight %d.5 other 1 ]")),
		graphML("", repeat(edges, "<edge source='a' target='b'><data key='weight'>%de-3</data></edge>")),
		gexf("", repeat(edges, "<edge source='a' target='b' weight='%d'/>")),
		"*Vertices 2\n*Arcs\n" + repeat(edges, "1 2 c Red w %d\n"),
		mtx("coordinate real general", fmt.Sprintln(2, 2, edges)+repeat(edges, "1 2 %d\n")),
	} {
		path := testkit.File(t, "g", text)
		if allocations := testing.AllocsPerRun(1, func() { testkit.Must(Read(t.Context(), path, Options{})) }); allocations > edges/10 {
			t.Errorf("%.20q: %v allocations", text, allocations)
		}
	}
}

func TestTablesOfEdgesAreStillTables(t *testing.T) {
	cell := func(name, text string) table.Column { return table.Text(name, func(int) string { return text }) }
	sheet := table.Sheet{Rows: 1, Columns: []table.Column{cell("source", "a"), cell("target", "b"), cell("note", "\n*Vertices 2\n")}}
	for _, format := range table.Formats {
		path := testkit.File(t, "g."+format, "")
		testkit.Must(sheet.Save(t.Context(), path))
		if got := outline(testkit.Must(Read(t.Context(), path, Options{}))); got != "a b | a-b" {
			t.Errorf("%s: %s", format, got)
		}
	}
}
