package graphio

import (
	"bytes"
	"errors"
	"fmt"

	"github.com/ringfinder/ringfinder/internal/xmlscan"
	"github.com/ringfinder/ringfinder/table"
)

// xmlParser reads GraphML and GEXF, which differ in little but their words.
type xmlParser struct {
	*builder
	*xmlscan.Scanner
	declared [2]map[string]*xmlKey // for nodes and for edges, by id
	graphs   int
	nested   bool
	value    []byte
}

// xmlKey is a declared attribute: GraphML's <key>, or GEXF's <attribute>.
type xmlKey struct {
	name    []byte
	kind    table.Kind
	boolean bool
	drawing bool // yEd's shapes, which are XML themselves
}

// xmlOwner is the node or the edge that a value belongs to.
type xmlOwner struct{ class, number int }

const (
	nodeClass = iota
	edgeClass
	otherClass
)

// A short key stands for its name any number of times, and each time the name is looked up.
const longestName = 1000

var xmlKinds = map[string]table.Kind{
	"int": table.IntKind, "integer": table.IntKind, "long": table.IntKind, "short": table.IntKind, "byte": table.IntKind, "biginteger": table.IntKind,
	"float": table.FloatKind, "double": table.FloatKind, "bigdecimal": table.FloatKind,
}

func parseXML(b *builder) {
	p := &xmlParser{builder: b, Scanner: xmlscan.New(b), declared: [2]map[string]*xmlKey{{}, {}}}
	if p.child(0) {
		if root := string(p.Name()); root == "graphml" || root == "gexf" {
			b.Format = map[string]string{"graphml": "GraphML", "gexf": "GEXF"}[root]
			p.walk(xmlOwner{class: otherClass}, unsaid)
		} else {
			p.fail(p.Name(), "is the root of neither GraphML nor GEXF", "export the graph in one of them, or as a table of edges")
		}
	}
	if p.child(0) {
		p.fail(nil, "starts a second document", oneGraphFix)
	} else if p.graphs == 0 {
		p.failAt(0, nil, "has no <graph>", "check that it is "+b.Format)
	}
}

func (p *xmlParser) child(depth int) bool {
	if p.ok() && p.Child(depth) {
		p.line = p.Line()
		return true
	} else if p.Err() == nil {
		return false
	}
	if syntax, ok := errors.AsType[*xmlscan.SyntaxError](p.Err()); ok {
		p.failAt(syntax.Line, nil, syntax.Problem, "correct the XML; if the file is cut short, copy it again")
	}
	return false // the builder has kept any other fault, in reading
}

// walk reads what the current element holds. w is the direction of the edges that do not say.
func (p *xmlParser) walk(owner xmlOwner, w way) {
	for depth := p.Depth(); p.child(depth); {
		switch string(p.Name()) {
		case "edge":
			p.readEdge(w)
		case "node":
			p.readNode(w)
		case "data":
			p.readValue(owner, p.Attr("key"), true)
		case "attvalue":
			p.readValue(owner, p.firstAttr("for", "id"), false)
		case "attvalues":
			p.walk(owner, w)
		case "nodes", "edges":
			p.readGroup(owner, w)
		case "graph":
			p.readGraph(owner, w)
		case "key":
			p.declare(string(p.Attr("for")), p.Attr("attr.name"), p.Attr("attr.type"))
		case "attributes":
			for class := string(p.Attr("class")); p.child(depth + 1); {
				p.declare(class, p.Attr("title"), p.Attr("type"))
			}
		case "hyperedge":
			p.fail(nil, "has a hyperedge", "make it a node, with an edge to each of its ends")
		case "locator":
			p.fail(nil, "points to a graph in another file", "put the whole graph in one")
		}
	}
}

func (p *xmlParser) firstAttr(name, other string) []byte {
	if value := p.Attr(name); value != nil {
		return value
	}
	return p.Attr(other)
}

func (p *xmlParser) readGraph(owner xmlOwner, w way) {
	w = p.way(p.firstAttr("edgedefault", "defaultedgetype"), w)
	if owner.class == otherClass {
		if p.fileWay, p.graphs = w, p.graphs+1; p.graphs > 1 {
			p.fail(nil, "starts a second graph", oneGraphFix)
		}
	}
	if string(p.Attr("mode")) == "dynamic" {
		p.noteOnce("the graph is %s; its times were passed over, so every node and edge is there at once", p.Attr("mode"))
	}
	p.walkCounted(owner, w, p.Attr("parse.nodes"), p.Attr("parse.edges"))
}

func (p *xmlParser) readGroup(owner xmlOwner, w way) {
	if string(p.Name()) == "nodes" {
		p.walkCounted(owner, w, p.Attr("count"), nil)
	} else {
		p.walkCounted(owner, w, nil, p.Attr("count"))
	}
}

// walkCounted walks a part of the graph that may announce its size.
func (p *xmlParser) walkCounted(owner xmlOwner, w way, nodeCount, edgeCount []byte) {
	nodes, saysNodes := parseWhole(nodeCount)
	edges, saysEdges := parseWhole(edgeCount)
	line, nodesBefore, edgesBefore := p.line, p.count, len(p.ways)
	if owner.class != otherClass {
		p.nested = true
		p.noteOnce("what is nested within a node or an edge, as in this <%s>, was read as part of the one graph", p.Name())
	}
	if p.walk(xmlOwner{class: otherClass}, w); p.nested { // writers differ on whether nested nodes count
		return
	}
	if saysNodes {
		p.checkCount(line, nodes, p.count-nodesBefore, "node")
	}
	if saysEdges {
		p.checkCount(line, edges, len(p.ways)-edgesBefore, "edge")
	}
}

var labelName, parentName = []byte("label"), []byte("pid")

func (p *xmlParser) readNode(w way) {
	u := p.addNode(p.Attr("id"))
	for _, name := range [][]byte{labelName, parentName} {
		if value := p.Attr(string(name)); value != nil {
			p.setNode(u, name, value, table.TextKind)
		}
	}
	p.walk(xmlOwner{nodeClass, int(u)}, w)
}

func (p *xmlParser) readEdge(w way) {
	word := p.Attr("directed")
	if p.Format == "GEXF" {
		word = p.Attr("type")
	}
	e := p.addKeyedEdge(p.Attr("source"), p.Attr("target"), p.way(word, w))
	p.setEdge(e, plainWeight, p.Attr("weight"), anyKind)
	p.walk(xmlOwner{edgeClass, e}, w)
}

func (p *xmlParser) way(word []byte, otherwise way) way {
	switch directed, isBool := parseBool(word); {
	case len(word) == 0:
		return otherwise
	case directed || bytes.EqualFold(word, []byte("directed")):
		return oneWay
	case isBool || bytes.EqualFold(word, []byte("undirected")):
		return undirected
	case !bytes.EqualFold(word, []byte("mutual")):
		p.fail(word, "is not a direction", "use directed or undirected; after directed=, true or false")
	}
	return mutual
}

// declare reads the declaration of an attribute of the given class of element.
func (p *xmlParser) declare(class string, name, kind []byte) {
	id := string(p.Attr("id"))
	key := &xmlKey{bytes.Clone(name), xmlKinds[string(bytes.ToLower(kind))], string(kind) == "boolean", p.Attr("yfiles.type") != nil}
	if len(name) == 0 {
		key.name = []byte(id)
	} else if len(name) > longestName {
		p.fail(name, "is too long a name for an attribute", fmt.Sprintf("keep it within %d bytes", longestName))
	}
	var fallback []byte
	for depth := p.Depth(); p.child(depth); {
		if string(p.Name()) == "default" {
			fallback = p.Text(nil)
		}
	}
	for c, word := range [...]string{nodeClass: "node", edgeClass: "edge"} {
		// A key used on the wrong class of element keeps its name there, but not its default.
		meant := class == word || class == "all" || class == ""
		if meant || p.declared[c][id] == nil {
			p.declared[c][id] = key
		}
		if meant && len(fallback) > 0 && !key.drawing {
			p.set(xmlOwner{c, everyone}, key, fallback)
		}
	}
}

func (p *xmlParser) readValue(owner xmlOwner, id []byte, asText bool) {
	if owner.class == otherClass {
		return
	}
	key := p.declared[owner.class][string(id)]
	if len(id) == 0 {
		p.fail(nil, "has a value of no attribute", "name the attribute with key= or for=")
		return
	} else if key == nil { // Gephi leaves some undeclared
		key = &xmlKey{name: bytes.Clone(id), kind: anyKind}
		p.declared[owner.class][string(id)] = key
	}
	if key.drawing {
		p.noteOnce("yEd's drawings, such as %q, were passed over with the labels in them", id)
	} else if asText {
		p.value = p.Text(p.value[:0])
		p.set(owner, key, p.value)
	} else {
		p.set(owner, key, p.Attr("value"))
	}
}

var xmlTruths = map[bool][]byte{true: []byte("true"), false: []byte("false")}

func (p *xmlParser) set(owner xmlOwner, key *xmlKey, value []byte) {
	if owner.class == edgeClass {
		p.setEdge(owner.number, key.name, value, key.kind)
		return
	}
	if truth, ok := parseBool(bytes.TrimSpace(value)); ok && key.boolean {
		value = xmlTruths[truth]
	}
	p.setNode(int32(owner.number), key.name, value, key.kind)
}
