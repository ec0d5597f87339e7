package graphio

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder/table"
)

// metisParser reads METIS: a header, and then each node's neighbours on a line of its own.
//
// Every edge is listed from both ends. Rows are sorted and come in order, so the
// second listing of an edge must match the first one still unmatched in the earlier row.
type metisParser struct {
	*lines
	edges    int
	leading  [][]byte // the attributes that start each row
	weighted bool

	listed    []float64 // the weight of each edge, even if weights are to be ignored
	unmatched []int     // by node, its first edge that the other end has not yet listed
	row       []metisEntry
}

type metisEntry struct {
	node   int32
	weight float64
	text   []byte
}

const metisFix = "correct it, or read an edge list with --graph-format edges"

func parseMETIS(b *builder) {
	p := &metisParser{lines: b.lines()}
	p.readHeader()
	p.readRows()
	p.checkWhole()
}

// detectMETIS tries the parser on the head. Rows of one length may be an edge list
// whatever else they are; rows of several lengths cannot be one.
func detectMETIS(ctx context.Context, head []byte, named bool) (format, doubt string) {
	const headBytes = 64 << 10
	whole := len(head) < headBytes
	if !whole {
		head = head[:bytes.LastIndexByte(head, '\n')+1]
	}
	open := func() *lines { return newBuilder(ctx, bytes.NewReader(head), Options{}).lines() }
	p := &metisParser{lines: open()}
	if p.readHeader(); !p.ok() {
		return edgesFormat, ""
	}
	if p.readRows(); whole {
		p.checkWhole()
	} else {
		p.checkMatched()
	}
	switch {
	case named && (p.ok() || isRagged(open())):
		return "metis", ""
	case named:
		return edgesFormat, "it does not add up as METIS, so it was read as an edge list; --graph-format metis shows why"
	case !p.ok():
		return edgesFormat, ""
	case isRagged(open()):
		return "metis", "it was read as METIS; --graph-format edges overrules that"
	}
	return edgesFormat, "it was read as an edge list, but could be METIS; --graph-format settles it"
}

func isRagged(l *lines) bool {
	for first := 0; l.next(); {
		fields := 0
		for ; l.more(); fields++ {
			l.field()
		}
		if first = cmp.Or(first, fields); fields != first {
			return true
		}
	}
	return false
}

func (p *metisParser) readHeader() {
	if !p.next() {
		p.fail(nil, "has no header", "start it with the counts of nodes and edges")
	}
	p.announce(p.number("a count of nodes"))
	p.edges, p.fileWay = p.number("a count of edges"), symmetric
	code, weights := p.field(), 0
	if len(code) > 3 || len(bytes.Trim(code, "01")) > 0 {
		p.fail(code, "is not a METIS format code such as 1, 10 or 011", metisFix)
	}
	has := func(digit int) bool { return len(code) >= digit && code[len(code)-digit] == '1' }
	if p.more() {
		weights = p.number("a count of node weights")
	}
	if p.end(); weights > table.MaxColumns || weights > 0 && !has(2) {
		p.fail(p.whole, "has a count of node weights that is too high for its format code", metisFix)
		return
	}
	if p.weighted = has(1); has(3) {
		p.leading = append(p.leading, []byte("size"))
	}
	if has(2) && weights <= 1 {
		p.leading = append(p.leading, []byte("weight"))
	}
	for i := 1; i <= weights && weights > 1; i++ {
		p.leading = append(p.leading, fmt.Appendf(nil, "weight%d", i))
	}
}

func (p *metisParser) readRows() {
	for len(p.unmatched) < p.count && p.nextOrBlank() {
		u := int32(len(p.unmatched))
		p.describe(u)
		for _, name := range p.leading {
			value, _ := p.real("a size or a weight of its node")
			p.setNode(u, name, value, anyKind)
		}
		for p.row = p.row[:0]; p.more(); {
			entry := metisEntry{node: p.node(p.count)}
			if p.weighted {
				entry.text, entry.weight = p.real("a weight")
			}
			p.row = append(p.row, entry)
		}
		p.addRow(u)
	}
	if p.next() {
		p.fail(p.whole, fmt.Sprintf("comes after the rows of all %d nodes", p.count), metisFix)
	}
}

func (p *metisParser) real(what string) ([]byte, float64) {
	text := p.needed(what)
	x, ok := parseReal(text)
	if !ok {
		p.fail(text, "is not "+what, "use a number")
	}
	return text, x
}

func (p *metisParser) addRow(u int32) {
	slices.SortFunc(p.row, func(a, b metisEntry) int {
		if a.node != b.node {
			return int(a.node - b.node)
		}
		return cmp.Compare(a.weight, b.weight)
	})
	p.unmatched = push(p.unmatched, len(p.listed))
	for _, entry := range p.row {
		if v := entry.node; !p.ok() {
			return
		} else if v < u {
			p.match(u, entry)
		} else {
			p.setEdge(p.addEdge(u, v, unsaid), plainWeight, entry.text, anyKind)
			if p.listed = push(p.listed, entry.weight); v == u { // a loop is listed once
				p.unmatched[u]++
			}
		}
	}
}

// awaited is the next node that has yet to list u in return, or the count of nodes.
func (p *metisParser) awaited(u int32) int32 {
	if e := p.unmatched[u]; e < len(p.sources) && p.sources[e] == u {
		return p.targets[e]
	}
	return int32(p.count)
}

func (p *metisParser) match(u int32, entry metisEntry) {
	v := entry.node
	switch awaited := p.awaited(v); {
	case awaited < u:
		p.failOneSided(v, awaited)
	case awaited > u:
		p.failOneSided(u, v)
	case cmp.Compare(p.listed[p.unmatched[v]], entry.weight) != 0:
		p.fail(entry.text, fmt.Sprintf("is not the weight that node %d gives its edge to node %d", v+1, u+1), "give it the same at both ends")
	}
	p.unmatched[v]++
}

func (p *metisParser) failOneSided(u, v int32) {
	p.failAt(p.described[u].line, strconv.AppendInt(nil, int64(v)+1, 10), fmt.Sprintf("is a neighbour of node %d, but does not list it in return", u+1),
		"list every edge from both ends, or read an edge list with --graph-format edges")
}

// checkMatched looks for an edge that the rows read so far should have listed twice.
func (p *metisParser) checkMatched() {
	for u := int32(0); int(u) < len(p.unmatched) && p.ok(); u++ {
		if v := p.awaited(u); int(v) < len(p.unmatched) {
			p.failOneSided(u, v)
		}
	}
}

func (p *metisParser) checkWhole() {
	p.checkCount(p.countLine, p.count, len(p.unmatched), "node")
	p.checkMatched()
	p.checkCount(p.countLine, p.edges, len(p.listed), "edge")
}
