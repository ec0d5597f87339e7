package graphio

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

var awkward = []string{"a", "007", "7", " ", "<", "&", "&amp;", "&#65;", `"`, "'", "\t", "\n", "\r\n", "张", "🙂", "]", "]]>", "#", "%", "*", `\`, "=", "-", ",", ";"}

func awkwardText(random *rand.Rand) (text string) {
	for range 1 + random.IntN(3) {
		text += awkward[random.IntN(len(awkward))]
	}
	return text
}

// randomNetwork has loops, repeats and isolated nodes. Unless named, its nodes are numbered from 1.
func randomNetwork(t *testing.T, random *rand.Rand, named, directed bool) *Network {
	names := make([][]byte, 1+random.IntN(30))
	for u := range names {
		if names[u] = fmt.Append(nil, u+1); named {
			names[u] = []byte(awkwardText(random))
		}
	}
	n := &Network{Directed: directed}
	if err := n.rename(t.Context(), len(names), func(u int) []byte { return names[u] }); err != nil {
		t.Fatal(err)
	}
	var list graph.Edges
	for range 1 + random.IntN(60) {
		list.Sources, list.Targets = append(list.Sources, random.Int32N(int32(n.Nodes.Len()))), append(list.Targets, random.Int32N(int32(n.Nodes.Len())))
		list.Weights = append(list.Weights, []float64{1, 2, random.Float64(), 1e-30, 3e25}[random.IntN(5)])
	}
	n.Edges = []graph.Edges{list}
	return n
}

func eachEdge(n *Network, do func(u, v int32, w float64)) {
	for _, list := range n.Edges {
		for e, u := range list.Sources {
			if list.Weights == nil {
				do(u, list.Targets[e], 1)
			} else {
				do(u, list.Targets[e], list.Weights[e])
			}
		}
	}
}

var needsEntity = regexp.MustCompile(`["&\r\n张\x00]`)

func withEntities(id string) string {
	return needsEntity.ReplaceAllStringFunc(id, func(c string) string { return fmt.Sprintf("&#%d;", []rune(c)[0]) })
}

func choose[T any](first bool, a, b T) T {
	if first {
		return a
	}
	return b
}

// plainWriters write a network's nodes and edges, with no code of the package's own.
var plainWriters = map[string]func(w *strings.Builder, n *Network){
	"gml": func(w *strings.Builder, n *Network) {
		fmt.Fprintf(w, "graph [ directed %d\n", choose(n.Directed, 1, 0))
		eachEdge(n, func(u, v int32, x float64) { fmt.Fprintf(w, "edge [ source %d target %d weight %v ]\n", u, v, x) })
		for u := int32(n.Nodes.Len() - 1); u >= 0; u-- {
			fmt.Fprintf(w, "node [ id %d label \"%s\" ]\n", u, withEntities(n.Nodes.At(u)))
		}
		w.WriteString("]")
	},
	"graphml": func(w *strings.Builder, n *Network) {
		writePlainXML(w, n, `<graphml><key id="w" attr.name="weight"/><graph edgedefault="%s">`, `<edge source="%s" target="%s"><data key="w">%v</data></edge>`, "</graph></graphml>")
	},
	"gexf": func(w *strings.Builder, n *Network) {
		writePlainXML(w, n, `<gexf><graph defaultedgetype="%s"><nodes>`, `<edge source="%s" target="%s" weight="%v"/>`, "</nodes></graph></gexf>")
	},
	"pajek": func(w *strings.Builder, n *Network) {
		fmt.Fprintf(w, "*Vertices %d\r\n", n.Nodes.Len())
		for u := int32(n.Nodes.Len() - 1); u >= 0; u-- {
			fmt.Fprintf(w, "%d \"%s\"\r\n", u+1, withEntities(n.Nodes.At(u)))
		}
		w.WriteString(choose(n.Directed, "*Arcs\n", "*Edges\n"))
		eachEdge(n, func(u, v int32, x float64) { fmt.Fprintln(w, u+1, v+1, x) })
	},
	"mtx": func(w *strings.Builder, n *Network) {
		edges, _, _, _ := n.Totals()
		w.WriteString(mtx("coordinate real "+choose(n.Directed, "general", "symmetric"), fmt.Sprintln(n.Nodes.Len(), n.Nodes.Len(), edges)))
		eachEdge(n, func(u, v int32, x float64) { fmt.Fprintln(w, u+1, v+1, x) })
	},
	"metis": func(w *strings.Builder, n *Network) {
		rows := make([]string, n.Nodes.Len())
		eachEdge(n, func(u, v int32, x float64) {
			if rows[u] += fmt.Sprint(" ", v+1, " ", x); u != v {
				rows[v] += fmt.Sprint(" ", u+1, " ", x)
			}
		})
		edges, _, _, _ := n.Totals()
		fmt.Fprintf(w, "%d %d 1\n%s\n", len(rows), edges, strings.Join(rows, "\n"))
	},
}

func writePlainXML(w *strings.Builder, n *Network, start, edge, end string) {
	id := func(u int32) string {
		return strings.NewReplacer("<", "&lt;", "\t", "&#9;").Replace(withEntities(n.Nodes.At(u)))
	}
	fmt.Fprintf(w, start, choose(n.Directed, "directed", "undirected"))
	eachEdge(n, func(u, v int32, x float64) { fmt.Fprintf(w, edge, id(u), id(v), x) })
	for u := range int32(n.Nodes.Len()) {
		fmt.Fprintf(w, `<node id="%s"/>`, id(u))
	}
	w.WriteString(end)
}

func checkRoundTrip(t *testing.T, n *Network, format string) {
	t.Helper()
	var text strings.Builder
	plainWriters[format](&text, n)
	back, err := example{name: choose(format == "metis", ".metis", ""), text: text.String()}.read(t)
	if err != nil {
		t.Fatalf("%v\n%s", err, &text)
	}
	n.Attributes, back.Attributes = nil, nil
	if got, want := outline(back), outline(n); got != want || back.Directed != n.Directed {
		t.Fatalf("%s\n got %q\nwant %q", &text, got, want)
	}
}

func TestEveryFormatRoundTrips(t *testing.T) {
	for format := range parsers {
		t.Run(format, func(t *testing.T) {
			for seed := range 25 {
				named, directed := format != "mtx" && format != "metis", format != "metis" && seed%2 == 0
				checkRoundTrip(t, randomNetwork(t, testkit.Random(seed), named, directed), format)
			}
		})
	}
}

// fuzzFormat checks that any text is either refused with a line within it and a way
// out, or gives a sound network that is the same when written out and read again.
func fuzzFormat(f *testing.F, format string, marks ...string) {
	for _, e := range slices.Concat(goodExamples, badExamples) {
		if slices.ContainsFunc(marks, func(mark string) bool { return strings.Contains(e.name+e.text, mark) }) {
			f.Add(e.text)
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		b := newBuilder(t.Context(), strings.NewReader(strings.ToValidUTF8(text, "?")), Options{})
		if parsers[format].parse(b); b.count > 1000 && b.count <= freeNodes+b.size {
			return // allowed, but slow
		}
		n, err := b.finish(parsers[format].labels)
		if err != nil {
			if fault, ok := errors.AsType[*table.Error](err); !ok || fault.Fix == "" || fault.Line < 0 || fault.Line > 1+strings.Count(text, "\n") {
				t.Fatalf("a poor error: %#v", err)
			}
			return
		}
		for u := int32(0); int(u) < b.count; u++ {
			if len(n.Nodes.Bytes(u)) == 0 || u > 0 && ids.Compare(n.Nodes.Bytes(u-1), n.Nodes.Bytes(u)) >= 0 {
				t.Fatalf("node %d is empty or out of order", u)
			}
		}
		if slices.ContainsFunc(n.Attributes, func(a Attribute) bool { return a.Values.Len() != b.count }) {
			t.Fatal("an attribute lacks a node")
		}
		negative := false
		eachEdge(n, func(_, _ int32, w float64) {
			if negative = negative || w < 0; math.IsNaN(w) || math.IsInf(w, 0) {
				t.Fatalf("a weight of %v", w)
			}
		})
		if negative != (n.negative != nil) {
			t.Fatalf("negative = %v", n.negative)
		}
		if n.noteRuined(); b.rows > 0 {
			checkRoundTrip(t, n, "gml") // the nodes have names
		} else {
			checkRoundTrip(t, n, format)
		}
	})
}

func TestNumbersAreReadAsStrconvReadsThem(t *testing.T) {
	random := testkit.Random(1)
	for range 50_000 {
		text := make([]byte, random.IntN(19))
		for i := range text {
			text[i] = "01234567890123456789..-e"[random.IntN(24)]
		}
		want, err := strconv.ParseFloat(string(text), 64)
		if got, ok := parseReal(text); ok != (err == nil) || ok && got != want {
			t.Fatalf("%q read as %v, %v", text, got, ok)
		}
	}
}

func FuzzGML(f *testing.F)          { fuzzFormat(f, "gml", "graph [", "graph[") }
func FuzzGraphML(f *testing.F)      { fuzzFormat(f, "graphml", "<graphml") }
func FuzzGEXF(f *testing.F)         { fuzzFormat(f, "gexf", "gexf") }
func FuzzPajek(f *testing.F)        { fuzzFormat(f, "pajek", "ertices") }
func FuzzMatrixMarket(f *testing.F) { fuzzFormat(f, "mtx", "MatrixMarket") }
func FuzzMETIS(f *testing.F)        { fuzzFormat(f, "metis", ".graph", ".metis") }
