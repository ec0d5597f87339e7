package graphio

import (
	"fmt"
	"strconv"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

func TestHeadersAreToldFromEdges(t *testing.T) {
	for content, want := range map[string]string{
		"source,target\na,b\nb,c\n":                 "a-b:1 b-c:1",
		"Weight,Target,Source\n2,b,a\n":             "a-b:2",
		"buyer,seller\nann,bob\n":                   "ann-bob:1",
		"ann,bob\nbob,cat\n":                        "ann-bob:1 bob-cat:1",
		"1,2\n2,3\n1,2\n":                           "1-2:2 2-3:1",
		"u1,u2\nu3,u4\n":                            "u1-u2:1 u3-u4:1",
		"addr1,addr2\nx7,y8\n":                      "x7-y8:1",
		"weight,payer,payee\n2,a,b\n":               "a-b:2",
		",source,dest\n0,a,b\n":                     "a-b:1",
		"user1,user2\n1,2\n":                        "1-2:1",
		"# a comment\n1\t2\t0.5\n":                  "1-2:0.5",
		"source;target;weight\na;b;0,5\n":           "a-b:0.5",
		"source,target\na,b\nsource,target\nb,c\n":  "a-b:1 b-c:1",
		"source,target\na,b\nSource, Target\nb,c\n": "a-b:1 b-c:1",
		"source,target\na,110101199003071000\nb,110101199003071000\nc,110101199003072000\nc,d\n": "c-d:1",
		"source,target,weight\na,b,Rs. 500\nb,c,12 kr\nc,d,US$ 3\nd,e,4 CHF\ne,f,50%\n":          "a-b:500 b-c:12 c-d:3 d-e:4 e-f:0.5",
		"1 2 1700000000\n": "1-2:1",
		"Details,,Values\nsource,target,weight\na,b,2\n":                    "a-b:2",
		"ann bob\nbob  cat\n":                                               "ann-bob:1 bob-cat:1",
		"ann,bob,2\ncat,dan,3\n":                                            "ann-bob:2 cat-dan:3",
		"a b {'weight': 2.5, 'x': 1}\nb c {}\n":                             "a-b:2.5 b-c:1",
		"% bip posweighted\n% 2 1 2\n1 1 3 1700000000\n1 2 1\t1700000000\n": "r1-c1:3 r1-c2:1",
		`{"source":"007","target":7,"weight":1.234}`:                        "007-7:1.234",
		"source,target\na,1.23E+18\nb,1.23E+18\na,c\n":                      "a-c:1",
		"source,target,time\na,b,1700000000\n":                              "a-b:1",
	} {
		g, _, err := ReadGraph(t.Context(), testkit.File(t, "g.csv", content), Options{Directed: true})
		if err != nil {
			t.Fatalf("%q: %v", content, err)
		}
		var edges []string
		for u := range int32(g.Len()) {
			for i, v := range g.Neighbours(u) {
				edges = append(edges, fmt.Sprintf("%s-%s:%v", g.IDs.At(u), g.IDs.At(v), g.Weight(u, i)))
			}
		}
		if got := strings.Join(edges, " "); got != want {
			t.Errorf("%q read as %s, want %s", content, got, want)
		}
	}
}

func TestBadEdgeLists(t *testing.T) {
	for content, part := range map[string]string{
		"source,target\na,b\nc,\n":                                                "g.csv:3: the empty cell in column target",
		"source,target,weight\na,b,1\nb,c,\n":                                     "g.csv:3: the empty cell in column weight",
		"source,target,weight\na,b,1\nb,c,hi\n":                                   `g.csv:3: "hi"`,
		"source,target,weight\na,b,$5K\n":                                         `"$5K"`,
		"source,target,weight\na,b,ABC123\n":                                      `"ABC123"`,
		"1 2\n2 3 5\n":                                                            "g.csv:2",
		"source,target\na,b\ntarget,source\nb,c\n":                                "g.csv:3: repeats the header",
		`{"directed":false,"multigraph":false,"links":[{"source":1,"target":2}]}`: "one JSON document",
		",a,b\na,0,1\nb,1,0\n":                                                    "adjacency matrix",
		"nodes\na\n":                                                              "one column",
	} {
		_, _, err := ReadGraph(t.Context(), testkit.File(t, "g.csv", content), Options{})
		testkit.Fails(t, err, part)
	}
}

func TestWhatAnEdgeListSaysOfItself(t *testing.T) {
	for content, want := range map[string]string{
		"# Directed graph (each unordered pair is saved once): x.txt\n# FromNodeId\tToNodeId\n1\t2\n": "SNAP true",
		"# Undirected graph: x.txt\n1\t2\n": "SNAP false",
		"% asym unweighted\n1 2\n":          "KONECT true",
		"% sym unweighted\n1 2\n":           "KONECT false",
	} {
		path := testkit.File(t, "g", content)
		if n := testkit.Must(Read(t.Context(), path, Options{})); fmt.Sprint(n.Format, " ", n.Directed) != want || n.Nodes.Len() != 2 {
			t.Errorf("%q: %+v", content, n)
		}
		if testkit.Must(Read(t.Context(), path, Options{Undirected: true})).Directed {
			t.Errorf("%q stays directed", content)
		}
	}
	n := testkit.Must(Read(t.Context(), testkit.File(t, "g", "source,target\na,1.23E+18\nb,1.23E+18\n a,c\n"), Options{}))
	testkit.Contains(t, fmt.Sprint(n.Notes), "has rounded 1 id, such as 1.23E+18", "2 edges are left out", `spaces around 1 id, such as " a"`)
}

// However an edge list is punctuated, it reads back edge for edge.
func TestEdgeListsReadBack(t *testing.T) {
	for seed, form := range []string{"%s %s %v\n", "%s\t%s\t%v\r\n", "  %s \t %s  %v \n", "%s;%s;%v\n", "%s, %s, %v\n", "%s %s {'weight': %v}\n", "\"%s\" \"%s\" %v\n"} {
		for _, prefix := range []string{"", "u"} {
			if prefix != "" && strings.Contains(form, " \t") {
				continue // among names, a tab alone separates
			}
			random, text, want := testkit.Random(seed), &strings.Builder{}, 0.0
			for range 60_000 {
				u, v, w := random.IntN(5000), random.IntN(5000), float64(1+random.IntN(20))/2
				fmt.Fprintf(text, form, fmt.Sprint(prefix, u), fmt.Sprint(prefix, v), w)
				want += w * float64(u-2*v)
			}
			n := testkit.Must(Read(t.Context(), testkit.File(t, "g", text.String()), Options{}))
			number := func(u int32) int { return testkit.Must(strconv.Atoi(strings.TrimPrefix(n.Nodes.At(u), prefix))) }
			for _, list := range n.Edges {
				for i, u := range list.Sources {
					want -= list.Weights[i] * float64(number(u)-2*number(list.Targets[i]))
				}
			}
			if want != 0 {
				t.Errorf("%q with %q: the edges differ", form, prefix)
			}
		}
	}
}

func TestAPartitionsColumnsAreFoundOrAskedFor(t *testing.T) {
	for _, content := range []string{"person,age,community\nann,1,x\n", ",person,community\n0,ann,x\n", "faction,node\nx,ann\n", "ann x\nbob x\n"} {
		if m := testkit.Must(ReadPartition(t.Context(), testkit.File(t, "p", content), table.Options{})); m.Nodes.At(0) != "ann" || m.Names.At(0) != "x" {
			t.Errorf("%q: %s is in %s", content, m.Nodes.At(0), m.Names.At(0))
		}
	}
	_, err := ReadPartition(t.Context(), testkit.File(t, "p", "node,age,faction\nann,1,x\n"), table.Options{})
	testkit.Fails(t, err, "call those two node and community")
}

func TestLabelsAsPeopleListThem(t *testing.T) {
	for content, want := range map[string]string{
		"alice,fraud\ndave,ok\n": "2 [ok fraud] []", "node,weight\na,0.5\n": "1 [fraud] [0.5]", "account_id\nu1\nu2\n": "2 [fraud] []", "user,is_fraud\nu1,1\nu2,0\n": "2 [0 1] []",
	} {
		if l := testkit.Must(ReadLabels(t.Context(), testkit.File(t, "l", content), table.Options{})); fmt.Sprint(l.IDs.Len(), l.Names, l.Weights) != want {
			t.Errorf("%q: %+v", content, l)
		}
	}
	_, err := ReadLabels(t.Context(), testkit.File(t, "l", "account_id,date\nu1,2024-01-01\n"), table.Options{})
	testkit.Fails(t, err, `"date" holds dates`)
}

func TestOverlapIsNoticed(t *testing.T) {
	m := testkit.Must(ReadPartition(t.Context(), testkit.File(t, "p.csv", "node,community\na,x\na,x\nb,x\nb,y\n"), table.Options{}))
	if m.Overlap == nil || m.Overlap.Line != 5 || m.Overlap.Value != "b" {
		t.Errorf("Overlap = %v", m.Overlap)
	}
}
