package graphio

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"sync"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"

	"github.com/ringfinder/ringfinder/table"
)

// xmlWriter writes GraphML or GEXF. It keeps the first failure.
type xmlWriter struct {
	Export
	ctx context.Context
	w   io.Writer
	err error

	id, source, target *table.Column
	label, weight      *table.Column // nil if there is none
	nodeData, edgeData []table.Column

	lock  sync.Mutex
	unfit string // the least of the texts that XML cannot hold, so that the error repeats
}

func (e Export) writeXML(ctx context.Context, w io.Writer, write func(*xmlWriter)) error {
	x := &xmlWriter{Export: e, ctx: ctx, w: w, id: &e.Nodes.Columns[0], source: &e.Edges.Columns[0], target: &e.Edges.Columns[1]}
	// Whatever the column of ids is called, no attribute may be called id.
	x.label, x.nodeData = takeColumn(namedApart(append([]table.Column{{Name: "id"}}, e.Nodes.Columns[1:]...))[1:], "label")
	x.weight, x.edgeData = takeColumn(namedApart(e.Edges.Columns[2:]), "weight")
	if x.weight != nil && x.weight.Kind() == table.TextKind {
		return errors.New("the edges' column weight holds text; give it numbers, or another name")
	}
	x.print(`<?xml version="1.0" encoding="UTF-8"?>` + "\n")
	if write(x); x.err == nil && x.unfit != "" {
		return fmt.Errorf("%.120q has a character that XML cannot hold; write neo4j or a table instead", table.MaskCards(x.unfit))
	}
	return x.err
}

func (x *xmlWriter) print(format string, values ...any) {
	if x.err == nil {
		_, x.err = fmt.Fprintf(x.w, format, values...)
	}
}

func (x *xmlWriter) rows(sheet table.Sheet, appendRow func(line []byte, row int) []byte) {
	if x.err == nil {
		x.err = sheet.WriteRows(x.ctx, x.w, appendRow)
	}
}

// Blanks are escaped too, or a parser would turn them into spaces.
var xmlEscapes = [utf8.RuneSelf]string{'<': "&lt;", '>': "&gt;", '&': "&amp;", '"': "&quot;", '\t': "&#9;", '\n': "&#10;", '\r': "&#13;"}

func (x *xmlWriter) escape(dst, text []byte) []byte {
	for at := 0; at < len(text); {
		r, size := utf8.DecodeRune(text[at:])
		if r < utf8.RuneSelf && xmlEscapes[r] != "" {
			dst = append(dst, xmlEscapes[r]...)
		} else if r < ' ' || r == 0xfffe || r == 0xffff || r == utf8.RuneError && size == 1 {
			x.lock.Lock()
			defer x.lock.Unlock()
			if x.unfit == "" || string(text) < x.unfit {
				x.unfit = string(text)
			}
			return dst
		} else {
			dst = append(dst, text[at:at+size]...)
		}
		at += size
	}
	return dst
}

// cell appends a cell between two pieces of markup, or nothing at all if it is empty.
func (x *xmlWriter) cell(line []byte, before string, column *table.Column, row int, after string) []byte {
	if column == nil {
		return line
	}
	start := len(line) + len(before)
	if line = column.Append(append(line, before...), row); len(line) == start {
		return line[:start-len(before)]
	} else if column.Kind() == table.TextKind {
		line = table.EscapeFrom(line, start, x.escape)
	}
	return append(line, after...)
}

func (x *xmlWriter) labelOrID(line []byte, before string, row int, after string) []byte {
	if labelled := x.cell(line, before, x.label, row, after); len(labelled) > len(line) {
		return labelled
	}
	return x.cell(line, before, x.id, row, after)
}

func (x *xmlWriter) ends(line []byte, row int) []byte {
	return x.cell(x.cell(line, ` source="`, x.source, row, `"`), ` target="`, x.target, row, `"`)
}

// declare prints each column's declaration from its key, name and type. It returns
// a function that appends a row's values, each between before (given the key) and after.
func (x *xmlWriter) declare(columns []table.Column, prefix, declaration, before, after string) func(line []byte, row int) []byte {
	openings := make([]string, len(columns))
	for c, column := range columns {
		key := prefix + strconv.Itoa(c)
		x.print(declaration, key, x.escape(nil, []byte(column.Name)), typeNames[column.Kind()])
		openings[c] = fmt.Sprintf(before, key)
	}
	return func(line []byte, row int) []byte {
		for c := range columns {
			line = x.cell(line, openings[c], &columns[c], row, after)
		}
		return line
	}
}

func (x *xmlWriter) direction() string {
	if x.Directed {
		return "directed"
	}
	return "undirected"
}

func (x *xmlWriter) writeGraphML() {
	x.print(`<graphml xmlns="http://graphml.graphdrawing.org/xmlns">` + "\n")
	x.print(`<key id="label" for="node" attr.name="label" attr.type="string"/>` + "\n")
	if x.weight != nil {
		x.print(`<key id="weight" for="edge" attr.name="weight" attr.type="double"/>` + "\n")
	}
	// igraph reads & in an id as &#38;, but takes a value named id in its place, and reads that well.
	if x.anyIDHas('&') {
		exact := *x.id
		exact.Name = "id"
		x.nodeData = append(slices.Clip(x.nodeData), exact)
	}
	nodeData := x.declare(x.nodeData, "n", `<key id="%s" for="node" attr.name="%s" attr.type="%s"/>`+"\n", `<data key="%s">`, "</data>")
	edgeData := x.declare(x.edgeData, "e", `<key id="%s" for="edge" attr.name="%s" attr.type="%s"/>`+"\n", `<data key="%s">`, "</data>")
	x.print(`<graph edgedefault="%s">`+"\n", x.direction())
	x.rows(x.Nodes, func(line []byte, row int) []byte {
		line = x.cell(line, `<node id="`, x.id, row, `">`)
		line = x.labelOrID(line, `<data key="label">`, row, "</data>")
		return append(nodeData(line, row), "</node>\n"...)
	})
	x.rows(x.Edges, func(line []byte, row int) []byte {
		line = append(x.ends(append(line, "<edge"...), row), '>')
		line = x.cell(line, `<data key="weight">`, x.weight, row, "</data>")
		return append(edgeData(line, row), "</edge>\n"...)
	})
	x.print("</graph>\n</graphml>\n")
}

func (x *xmlWriter) anyIDHas(c byte) bool {
	var id []byte
	for row := range x.Nodes.Rows {
		if id = x.id.Append(id[:0], row); bytes.IndexByte(id, c) >= 0 {
			return true
		}
	}
	return false
}

// writeGEXF writes version 1.2, the last that older releases of networkx read.
func (x *xmlWriter) writeGEXF() {
	x.print(`<gexf xmlns="http://www.gexf.net/1.2draft" xmlns:viz="http://www.gexf.net/1.2draft/viz" version="1.2">` + "\n")
	x.print(`<graph defaultedgetype="%s" mode="static">`+"\n", x.direction())
	nodeValues, edgeValues := x.declareGEXF("node", x.nodeData), x.declareGEXF("edge", x.edgeData)
	group, _ := takeColumn(x.nodeData, "community")
	if group == nil {
		group, _ = takeColumn(x.nodeData, "ring")
	}
	x.print("<nodes>\n")
	x.rows(x.Nodes, func(line []byte, row int) []byte {
		line = x.labelOrID(x.cell(line, `<node id="`, x.id, row, `"`), ` label="`, row, `">`)
		if line = nodeValues(line, row); group != nil {
			start := len(line)
			line = table.EscapeFrom(group.Append(line, row), start, appendColour)
		}
		return append(line, "</node>\n"...)
	})
	x.print("</nodes>\n<edges>\n")
	x.rows(x.Edges, func(line []byte, row int) []byte {
		line = append(strconv.AppendInt(append(line, `<edge id="`...), int64(row), 10), '"')
		line = append(x.cell(x.ends(line, row), ` weight="`, x.weight, row, `"`), '>')
		return append(edgeValues(line, row), "</edge>\n"...)
	})
	x.print("</edges>\n</graph>\n</gexf>\n")
}

func (x *xmlWriter) declareGEXF(class string, columns []table.Column) func(line []byte, row int) []byte {
	if len(columns) == 0 {
		return func(line []byte, _ int) []byte { return line }
	}
	x.print(`<attributes class="%s">`+"\n", class)
	values := x.declare(columns, class[:1], `<attribute id="%s" title="%s" type="%s"/>`+"\n", `<attvalue for="%s" value="`, `"/>`)
	x.print("</attributes>\n")
	return func(line []byte, row int) []byte {
		return append(values(append(line, "<attvalues>"...), row), "</attvalues>"...)
	}
}

// appendColour turns the hue by the golden angle from one group to the next,
// which keeps the first and largest far apart. A node in no group is grey.
func appendColour(dst, group []byte) []byte {
	const middle, grey = 140, 190
	number, ok := parseWhole(group)
	if !ok {
		number = int(xxhash.Sum64(group) >> 48)
	}
	hue := 2 * math.Pi * (float64(number%(1<<16))/math.Phi + 0.6) // from blue
	dst = append(dst, "<viz:color"...)
	for i, channel := range []string{` r="`, ` g="`, ` b="`} {
		level := grey
		if len(group) > 0 {
			level = middle + int(100*math.Cos(hue-2*math.Pi*float64(i)/3))
		}
		dst = append(strconv.AppendInt(append(dst, channel...), int64(level), 10), '"')
	}
	return append(dst, "/>"...)
}
