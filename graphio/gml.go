package graphio

import (
	"bytes"
	"context"
	"fmt"

	"github.com/ringfinder/ringfinder/internal/xmlscan"
	"github.com/ringfinder/ringfinder/table"
)

// gmlParser reads GML: pairs of a key and a value, which is a number, a "text" or a [ list ] of pairs.
type gmlParser struct {
	pieces
	depth    int
	lineEnds int // passed since the start of the last token

	key, value     []byte // of the current pair
	kind           table.Kind
	isList         bool
	source, target []byte
}

func newGMLParser(b *builder) *gmlParser {
	p := &gmlParser{}
	p.pieces, b.line, b.spareWeight = b.cut(p.split), 1, "value"
	return p
}

func startsGML(ctx context.Context, head []byte) bool {
	return newGMLParser(newBuilder(ctx, bytes.NewReader(head), Options{})).findGraph()
}

func parseGML(b *builder) {
	p := newGMLParser(b)
	if !p.findGraph() {
		p.failAt(0, nil, "has no graph [ … ]", "check that it is GML")
	}
	for p.pair() {
		switch key := string(p.key); {
		case key == "node" && p.isList:
			p.readNode()
		case key == "edge" && p.isList:
			p.readEdge()
		case key == "node" || key == "edge":
			p.fail(p.key, "is not followed by a list", "put its id or its ends in [ ]")
		case p.isList:
			p.passOver()
		case key == "directed":
			p.fileWay = p.way()
		}
	}
	if p.findGraph() {
		p.fail(nil, "starts a second graph", oneGraphFix)
	}
}

func (p *gmlParser) findGraph() bool {
	for p.pair() {
		if p.isList && string(p.key) == "graph" {
			return true
		} else if p.isList {
			p.passOver()
		}
	}
	return false
}

func (p *gmlParser) readNode() {
	line, id := p.line, p.source[:0]
	for p.pair() {
		if p.isList {
			p.passOver()
		} else if string(p.key) == "id" {
			id = p.only(id)
		} else {
			p.setNode(int32(p.count), p.key, p.value, p.kind)
		}
	}
	line, p.line = p.line, line
	p.addNode(id)
	p.line, p.source = line, id
}

func (p *gmlParser) readEdge() {
	line, w := p.line, unsaid
	for p.source, p.target = p.source[:0], p.target[:0]; p.pair(); {
		switch key := string(p.key); {
		case p.isList:
			p.passOver()
		case key == "source":
			p.source = p.only(p.source)
		case key == "target":
			p.target = p.only(p.target)
		case key == "directed": // Gephi's addition
			w = p.way()
		case key != "id" && key != "key": // these tell repeated edges apart
			p.setEdge(len(p.ways), p.key, p.value, p.kind)
		}
	}
	line, p.line = p.line, line
	p.addKeyedEdge(p.source, p.target, w)
	p.line = line
}

// only copies the value of a key that a list may have once.
func (p *gmlParser) only(earlier []byte) []byte {
	if len(earlier) > 0 {
		p.fail(p.key, "comes twice in one list", "keep one")
	}
	return append(earlier, p.value...)
}

func (p *gmlParser) way() way {
	directed, ok := parseBool(p.value)
	if !ok {
		p.fail(p.value, "is not a direction", "write directed 1 or directed 0")
	} else if directed {
		return oneWay
	}
	return undirected
}

// passOver skips the list just opened, which must hold no part of a graph.
func (p *gmlParser) passOver() {
	p.noteOnce("nested lists, such as %q, were passed over", p.key)
	for outside := p.depth - 1; p.depth > outside && p.ok(); p.pair() {
		if key := string(p.key); p.isList && (key == "node" || key == "edge") {
			p.fail(p.key, "is not directly within the graph", "move it there; nested graphs cannot be read")
		}
	}
}

// pair moves to the next pair. It reports false at the end of a list or of the file.
func (p *gmlParser) pair() bool {
	p.isList = false
	switch key := p.piece(); {
	case key == nil && p.depth > 0:
		p.fail(nil, "is the last line, but a [ is still open", "if the file is cut short, copy it again")
		return false
	case key == nil:
		return false
	case key[0] == ']' && p.depth > 0:
		p.depth--
		return false
	case !isLetter(key[0]) && key[0] != '_':
		p.fail(key, "is not a key", "GML has a word before each value, and quotes around text")
		return false
	default:
		p.key = append(p.key[:0], key...)
	}
	switch value := p.piece(); {
	case value == nil || value[0] == ']':
		p.fail(p.key, "has no value", "give it one; if the file is cut short, copy it again")
	case value[0] == '[':
		if p.isList, p.depth = true, p.depth+1; p.depth > xmlscan.MaxDepth {
			p.fail(nil, fmt.Sprintf("is nested more than %d deep", xmlscan.MaxDepth), exportAgain)
		}
	case value[0] != '"' && p.depth == 0 && spelledKind(value) == table.TextKind: // or any table would pass for pairs
		p.fail(value, "is neither a number nor in quotes", "check that the file is GML")
	case value[0] != '"':
		p.value, p.kind = append(p.value[:0], value...), anyKind
	case len(value) < 2 || value[len(value)-1] != '"':
		p.fail(value, "has no closing quote", "add it; if the file is cut short, copy it again")
	default:
		p.value, p.kind = unescape(p.value[:0], value[1:len(value)-1], true), table.TextKind
	}
	return p.ok()
}

// isLetter takes any byte beyond ASCII for part of one.
func isLetter(c byte) bool { return c|0x20-'a' < 26 || c >= 0x80 }

// split finds the next token, and counts the lines up to its start.
func (p *gmlParser) split(text []byte, atEOF bool) (advance int, token []byte, err error) {
	for start := 0; start < len(text); start++ {
		c, end := text[start], start+1
		if isBlank[c] {
			if c == '\n' {
				p.lineEnds++
			}
			continue
		}
		if p.line, p.lineEnds = p.line+p.lineEnds, 0; c == '[' || c == ']' {
			return end, text[start:end], nil
		}
		stops := &gmlWordEnds
		if c == '"' {
			stops = &gmlTextEnds
		} else if c == '#' {
			stops = &gmlCommentEnds
		}
		for end < len(text) && !stops[text[end]] {
			end++
		}
		if end == len(text) && !atEOF {
			return start, nil, nil
		} else if c == '#' {
			start = end - 1
			continue
		} else if c == '"' {
			end = min(end+1, len(text))
			p.lineEnds = bytes.Count(text[start:end], []byte{'\n'})
		}
		return end, text[start:end], nil
	}
	return len(text), nil, nil
}

var (
	gmlWordEnds    = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, '[': true, ']': true, '"': true, '#': true}
	gmlTextEnds    = [256]bool{'"': true}
	gmlCommentEnds = [256]bool{'\n': true, '\r': true}
)
