package graphio

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

// pajekParser reads a Pajek network or project: sections that each start with a *word.
type pajekParser struct {
	*lines
	atSection bool // the current line starts a section that is still to be read
	hasNodes  bool
	hasEdges  bool
	firstMode int         // how many nodes are of the first sort, in a two-mode network
	lists     []pajekList // checked last, since they may come before the network
	text      []byte
}

type pajekList struct{ line, length int }

var (
	pajekStart       = regexp.MustCompile(`(?i)^\s*\*vertices\s+\d+(\s+\d+)?\s*(%.*\s*)?$`)
	pajekShape       = regexp.MustCompile(`^(ellipse|box|diamond|triangle|cross|empty|house|man|woman)\b`)
	pajekCoordinates = [][]byte{[]byte("x"), []byte("y"), []byte("z")}
)

// startsPajek allows a short title, but not a table with *Vertices in one of its cells.
func startsPajek(head []byte) bool {
	const longestTitle = 20
	title, quotes := 0, 0
	for line := range bytes.Lines(head) {
		if line = bytes.TrimSpace(line); len(line) == 0 || line[0] == '%' && quotes%2 == 0 {
			continue
		} else if title > longestTitle || pajekStart.Match(line) {
			return title <= longestTitle && quotes%2 == 0
		}
		title, quotes = title+1, quotes+bytes.Count(line, []byte{'"'})
	}
	return false
}

func parsePajek(b *builder) {
	p := &pajekParser{lines: b.lines()}
	for p.row() {
		p.noteOnce("the text above the network, from %q on, was passed over", p.whole)
	}
	for p.atSection && p.ok() {
		p.atSection = false
		p.readSection()
	}
	if !p.hasNodes {
		p.failAt(0, nil, "has no *Vertices", "check that it is a Pajek network")
	} else if len(p.described) > 0 && !p.hasEdges { // otherwise nodes may go without a line
		p.checkCount(p.countLine, p.count, len(p.described), "node")
	}
	for _, list := range p.lists {
		if list.length != p.count {
			p.failAt(list.line, nil, "has "+words.Count(list.length, "value")+" for "+words.Count(p.count, "node"), "give each node one, or delete the section")
		}
	}
	if p.firstMode > 0 && p.countFits() {
		name, first := []byte("mode"), []byte("1")
		p.setNode(everyone, name, []byte("2"), table.IntKind)
		for u := range int32(p.firstMode) {
			p.setNode(u, name, first, table.IntKind)
		}
	}
}

// row moves to the next line of the section.
func (p *pajekParser) row() bool {
	if p.atSection || !p.next() {
		return false
	}
	p.atSection = p.startsWith('*')
	return !p.atSection
}

func (p *pajekParser) readSection() {
	word := p.field()
	switch section := strings.ToLower(string(word)); section {
	case "*network":
		for p.row() {
			p.fail(p.whole, "is in no section", "put *Vertices above it")
		}
	case "*vertices":
		p.readVertices()
	case "*partition", "*vector":
		p.readList(section[1:])
	case "*permutation", "*cluster", "*hierarchy":
		p.noteOnce("sections such as %s were passed over", word)
		if !p.row() && section == "*permutation" {
			p.takeVertices()
		}
		for p.row() {
		}
	case "*edges", "*edgeslist", "*arcs", "*arcslist", "*matrix":
		w := undirected
		if p.hasEdges = true; strings.HasPrefix(section, "*arcs") || section == "*matrix" && p.firstMode == 0 {
			w = oneWay
		}
		if p.fileWay = w; !p.hasNodes {
			p.fail(word, "comes before *Vertices", "say first how many nodes there are")
		} else if section == "*matrix" {
			p.readMatrix(w)
		} else if strings.HasSuffix(section, "list") {
			p.readNeighbours(w)
		} else {
			p.readEdges(w)
		}
	default:
		p.fail(word, "is not a section that can be read", "use *Vertices, *Edges, *Arcs, *Edgeslist, *Arcslist or *Matrix")
	}
}

// takeVertices takes the *Vertices line that belongs to a list of values.
func (p *pajekParser) takeVertices() bool {
	if !p.atSection || !pajekStart.Match(p.whole) {
		return false
	}
	p.atSection = false
	return true
}

func (p *pajekParser) readVertices() {
	if p.hasNodes {
		p.fail(nil, "starts a second network", oneGraphFix)
	}
	p.hasNodes = true
	if p.announce(p.number("a count of nodes")); p.more() && !p.startsWith('%') {
		if p.firstMode = p.number("a count of nodes"); p.firstMode > p.count {
			p.fail(p.whole, "has more nodes of the first sort than in all", "give the total first")
		}
	}
	for p.row() {
		u := p.node(p.count)
		if p.describe(u); p.more() {
			label, _ := p.value()
			p.setNode(u, labelName, label, table.TextKind)
		}
		placed := p.atNumber()
		for _, name := range pajekCoordinates {
			if p.atNumber() {
				p.setNode(u, name, p.field(), table.FloatKind)
			}
		}
		// Straight after the label, any other word is more likely the rest of it.
		if (placed || pajekShape.Match(p.rest)) && p.atShape() {
			p.setNode(u, []byte("shape"), p.field(), table.TextKind)
		}
		p.readPairs(func(name, value []byte, kind table.Kind) { p.setNode(u, name, value, kind) })
	}
}

// value reads a field that may be in quotes. It is valid until the next.
func (p *pajekParser) value() ([]byte, table.Kind) {
	text, kind := p.quotable()
	p.text = unescape(p.text[:0], text, false)
	return p.text, kind
}

func (p *pajekParser) quotable() ([]byte, table.Kind) {
	if !p.startsWith('"') {
		return p.field(), anyKind
	}
	text, rest, closed := bytes.Cut(p.rest[1:], []byte{'"'})
	if !closed || len(rest) > 0 && !isBlank[rest[0]] {
		p.fail(p.rest, "has a quote out of place", "close the quotes, and write &#34; for one within them")
	}
	p.skip(rest, 0)
	return text, table.TextKind
}

// morePairs stops at a comment, or at the [times] of a temporal network.
func (p *pajekParser) morePairs() bool {
	if p.startsWith('[') {
		p.noteOnce("times, such as %q, were passed over", p.rest)
		return false
	}
	return p.more() && !p.startsWith('%')
}

func (p *pajekParser) atNumber() bool {
	rest := p.rest
	_, ok := parseReal(p.field())
	p.rest = rest
	return ok
}

// atShape reports whether a lone word comes before the line's pairs.
func (p *pajekParser) atShape() (odd bool) {
	rest := p.rest
	for ; p.morePairs(); odd = !odd {
		p.quotable()
	}
	p.rest = rest
	return odd && !p.startsWith('"')
}

func (p *pajekParser) readPairs(set func(name, value []byte, kind table.Kind)) {
	for p.morePairs() {
		name, _ := p.quotable()
		if len(name) == 0 || !isLetter(name[0]) && name[0] != '_' || !p.more() {
			p.fail(name, "is neither a number in its place nor a name with a value", "write numbers with a decimal point, and put labels in quotes")
			return
		}
		value, kind := p.value()
		set(name, value, kind)
	}
}

func (p *pajekParser) readEdges(w way) {
	line, first := p.line, len(p.ways)
	announced, says := parseWhole(p.field())
	for p.row() {
		e := p.addEdge(p.node(p.count), p.node(p.count), w)
		if p.morePairs() && (!isLetter(p.rest[0]) || p.atNumber()) {
			p.setEdge(e, plainWeight, p.field(), anyKind)
		}
		p.readPairs(func(name, value []byte, kind table.Kind) { p.setEdge(e, name, value, kind) })
	}
	if says {
		p.checkCount(line, announced, len(p.ways)-first, "edge")
	}
}

func (p *pajekParser) readNeighbours(w way) {
	for p.row() {
		for u := p.node(p.count); p.morePairs(); {
			p.addEdge(u, p.node(p.count), w)
		}
	}
}

func (p *pajekParser) readMatrix(w way) {
	line, rows, columns, cells := p.line, p.count, p.count-p.firstMode, 0
	if p.firstMode > 0 {
		rows = p.firstMode
	}
	for p.row() {
		for ; p.more(); cells++ {
			if value := p.field(); cells < rows*columns {
				p.addCell(int32(cells/columns), int32(p.firstMode+cells%columns), w, value)
			}
		}
	}
	p.checkCount(line, rows*columns, cells, "cell")
}

// readList reads a partition or a vector as an attribute.
func (p *pajekParser) readList(section string) {
	list, name := pajekList{line: p.line}, bytes.Clone(bytes.Trim(p.rest, "\" \t"))
	if len(name) == 0 {
		name = []byte(section)
	}
	if p.row() || !p.takeVertices() {
		p.fail(nil, "has a "+section+" with no *Vertices", "put that line above its values")
	}
	for p.row() {
		for ; p.more(); list.length++ {
			p.setNode(int32(list.length), name, p.field(), anyKind)
		}
	}
	p.lists = append(p.lists, list)
}
