package graphio

import (
	"fmt"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

func TestHeadersAreToldFromEdges(t *testing.T) {
	for content, want := range map[string]string{
		"source,target\na,b\nb,c\n":                "a-b:1 b-c:1",
		"Weight,Target,Source\n2,b,a\n":            "a-b:2",
		"buyer,seller\nann,bob\n":                  "ann-bob:1",
		"ann,bob\nbob,cat\n":                       "ann-bob:1 bob-cat:1",
		"1,2\n2,3\n1,2\n":                          "1-2:2 2-3:1",
		"u1,u2\nu3,u4\n":                           "u1-u2:1 u3-u4:1",
		"addr1,addr2\nx7,y8\n":                     "x7-y8:1",
		"weight,payer,payee\n2,a,b\n":              "a-b:2",
		",source,dest\n0,a,b\n":                    "a-b:1",
		"user1,user2\n1,2\n":                       "1-2:1",
		"# a comment\n1\t2\t0.5\n":                 "1-2:0.5",
		"source;target;weight\na;b;0,5\n":          "a-b:0.5",
		"source,target\na,b\nsource,target\nb,c\n": "a-b:1 b-c:1",
		"source,target,time\na,b,1700000000\n":     "a-b:1",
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
		"source,target\na,b\nc,\n":              "g.csv:3: the empty cell in column target",
		"source,target,weight\na,b,1\nb,c,\n":   "g.csv:3: the empty cell in column weight",
		"source,target,weight\na,b,1\nb,c,hi\n": `g.csv:3: "hi"`,
		"nodes\na\n":                            "one column",
	} {
		_, _, err := ReadGraph(t.Context(), testkit.File(t, "g.csv", content), Options{})
		testkit.Fails(t, err, part)
	}
}

func TestOverlapIsNoticed(t *testing.T) {
	m := testkit.Must(ReadPartition(t.Context(), testkit.File(t, "p.csv", "node,community\na,x\na,x\nb,x\nb,y\n"), table.Options{}))
	if m.Overlap == nil || m.Overlap.Line != 5 || m.Overlap.Value != "b" {
		t.Errorf("Overlap = %v", m.Overlap)
	}
}
