package review

import (
	"context"
	"math"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/table"
)

// ringGraph gathers the nodes and edges of a run's evidence.
type ringGraph struct {
	nodes   []ringNode
	numbers map[nodeKey]int
	taken   map[string]bool
	edges   []ringEdge
	places  map[edgeKey]int
	rings   map[string]int // the row of each in its table
}

// nodeKey has a ring only for a masked card, since two cards may look the same.
type nodeKey struct{ field, value, ring string }

type ringNode struct{ id, label, kind, field, role, ring string }

type edgeKey struct {
	source, target int
	kind, currency string
}

type ringEdge struct {
	edgeKey
	times, amount float64
	first, last   string
}

// Graph is the evidence of a run's rings as a directed graph: accounts, the values
// that they share, the targets that they act on, and who paid whom. Card numbers are masked.
func Graph(ctx context.Context, dir string, options ExportOptions) (graphio.Export, error) {
	options.ForPeople = true
	tables, err := readTables(ctx, dir, options, "rings", "members", "victims", "evidence")
	if err != nil {
		return graphio.Export{}, err
	}
	g := &ringGraph{numbers: map[nodeKey]int{}, taken: map[string]bool{}, places: map[edgeKey]int{}, rings: map[string]int{}}
	rings, members, victims := tables[0], tables[1], tables[2]
	for row := range rings.Rows {
		g.rings[rings.Cell("ring")(row)] = row
	}
	account, ring, role := members.Cell("account"), members.Cell("ring"), members.Cell("role")
	for row := range members.Rows {
		g.node(ringNode{label: account(row), kind: "Account", role: role(row), ring: ring(row)})
	}
	account, ring = victims.Cell("account"), victims.Cell("ring")
	for row := range victims.Rows {
		g.node(ringNode{label: account(row), kind: "Account", role: "victim", ring: ring(row)})
	}
	g.addEvidence(tables[3])
	return g.export(rings), nil
}

// node returns the number of a node, and adds it if it is new. An account keeps its id.
func (g *ringGraph) node(n ringNode) int {
	key := nodeKey{field: n.field, value: n.label}
	if strings.Contains(n.label, "***") {
		key.ring = n.ring
	}
	if number, ok := g.numbers[key]; ok {
		return number
	}
	name := n.label
	if n.field != "" {
		name = n.field + ": " + n.label
	}
	n.id = name
	for copies := 2; g.taken[n.id]; copies++ {
		n.id = name + " (" + strconv.Itoa(copies) + ")"
	}
	g.numbers[key], g.taken[n.id], g.nodes = len(g.nodes), true, append(g.nodes, n)
	return len(g.nodes) - 1
}

func (g *ringGraph) addEvidence(t *store.Table) {
	fact, ring, account, other := t.Cell("fact"), t.Cell("ring"), t.Cell("account"), t.Cell("counterparty")
	field, value, currency, first, last := t.Cell("field"), t.Cell("value"), t.Cell("currency"), t.Cell("first"), t.Cell("last")
	times, amount := t.Cell("times"), t.Cell("amount")
	party := func(row int, id string) int {
		return g.node(ringNode{label: id, kind: "Account", role: "outsider", ring: ring(row)})
	}
	isMember := func(u, row int) bool {
		n := g.nodes[u]
		return n.ring == ring(row) && n.role != "victim" && n.role != "outsider"
	}
	kinds := map[string][2]string{"shares": {"USES", "Value"}, "resembles": {"RESEMBLES", "Value"}, "in step": {"ACTS_ON", "Target"}, "same target": {"ACTS_ON", "Target"},
		"transfer": {"PAYS"}, "trail": {"PAYS"}}
	for row := range t.Rows {
		kind, isEdge := kinds[fact(row)]
		if !isEdge {
			continue
		}
		key := edgeKey{source: party(row, account(row)), kind: kind[0], currency: currency(row)}
		if kind[1] != "" {
			key.target = g.node(ringNode{label: value(row), kind: kind[1], field: field(row), ring: ring(row)})
		} else if key.target = party(row, other(row)); fact(row) == "trail" && isMember(key.source, row) && isMember(key.target, row) {
			continue // their transfer has it
		}
		g.edge(ringEdge{key, number(times(row)), number(amount(row)), first(row), last(row)})
	}
}

func number(cell string) float64 {
	if x, err := strconv.ParseFloat(cell, 64); err == nil {
		return x
	}
	return math.NaN()
}

func (g *ringGraph) edge(e ringEdge) {
	at, ok := g.places[e.edgeKey]
	if !ok {
		g.places[e.edgeKey], g.edges = len(g.edges), append(g.edges, e)
		return
	}
	// Dates sort as text, and step numbers by value.
	before := func(a, b string) bool { return number(a) < number(b) || math.IsNaN(number(a)) && a < b }
	sum := &g.edges[at]
	if sum.times += e.times; math.IsNaN(sum.amount) {
		sum.amount = e.amount
	} else if !math.IsNaN(e.amount) {
		sum.amount = math.Round(1e8*(sum.amount+e.amount)) / 1e8
	}
	if sum.first == "" || e.first != "" && before(e.first, sum.first) {
		sum.first = e.first
	}
	if sum.last == "" || before(sum.last, e.last) {
		sum.last = e.last
	}
}

func (g *ringGraph) export(rings *store.Table) graphio.Export {
	ofRing := func(name string, kind table.Kind) table.Column {
		cell := rings.Cell(name)
		return table.Parsed(name, kind, func(u int) string { return cell(g.rings[g.nodes[u].ring]) })
	}
	return graphio.Export{Directed: true,
		Nodes: table.Sheet{Rows: len(g.nodes), Columns: []table.Column{
			table.Text("id", func(u int) string { return g.nodes[u].id }),
			table.Text("label", func(u int) string { return g.nodes[u].label }),
			table.Text("kind", func(u int) string { return g.nodes[u].kind }),
			table.Text("field", func(u int) string { return g.nodes[u].field }),
			table.Text("role", func(u int) string { return g.nodes[u].role }),
			table.Text("ring", func(u int) string { return g.nodes[u].ring }),
			ofRing("rank", table.IntKind), ofRing("score", table.FloatKind), ofRing("grade", table.TextKind),
		}},
		Edges: table.Sheet{Rows: len(g.edges), Columns: []table.Column{
			table.Text("source", func(i int) string { return g.nodes[g.edges[i].source].id }),
			table.Text("target", func(i int) string { return g.nodes[g.edges[i].target].id }),
			table.Text("kind", func(i int) string { return g.edges[i].kind }),
			table.Float("weight", func(i int) float64 { return g.edges[i].times }),
			table.Float("amount", func(i int) float64 { return g.edges[i].amount }),
			table.Text("currency", func(i int) string { return g.edges[i].currency }),
			table.Text("first", func(i int) string { return g.edges[i].first }),
			table.Text("last", func(i int) string { return g.edges[i].last }),
		}}}
}
