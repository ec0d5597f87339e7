package graphio

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

// Every node gets a cell for every attribute, which the file need not spell out.
// The cells may take freeCellBytes, and cellGrowth times the file's size more.
const freeCellBytes, cellGrowth = 64 << 20, 20

// attributeSet is the attributes of the nodes, in the order of their first mention.
type attributeSet struct {
	columns []*sparseColumn
	byName  map[string]*sparseColumn
}

// sparseColumn holds only the values that the file gives.
type sparseColumn struct {
	name     string
	kind     table.Kind
	fallback []byte
	nodes    []int32
	values   ids.List
}

// everyone stands for a node or an edge, to set the value of all that have none.
const everyone = -1

// anyKind leaves the kind of a value to its spelling, since it is the narrowest.
const anyKind = table.IntKind

// setNode gives a node a value. One that is not of the declared kind widens the attribute's.
func (b *builder) setNode(u int32, name, value []byte, kind table.Kind) {
	c := b.byName[string(name)]
	if c == nil {
		if len(b.columns) == table.MaxColumns {
			b.fail(name, fmt.Sprintf("is one more than the %s attributes that nodes may have", words.Number(table.MaxColumns)), "export only the ones you need")
			return
		} else if b.byName == nil {
			b.byName = map[string]*sparseColumn{}
		}
		c = &sparseColumn{name: string(name), kind: kind}
		b.byName[c.name], b.columns = c, append(b.columns, c)
	}
	if trimmed := bytes.TrimSpace(value); kind != table.TextKind {
		if kind = wider(kind, spelledKind(trimmed)); kind != table.TextKind {
			value = trimmed
		}
	}
	if c.kind = wider(c.kind, kind); u == everyone {
		c.fallback = bytes.Clone(value)
	} else {
		c.nodes = push(c.nodes, u)
		c.values.Append(value)
	}
}

func wider(a, b table.Kind) table.Kind {
	if a == table.IntKind || b == table.TextKind {
		return b
	}
	return a
}

// fillAttributes gives every node a cell in every column.
func (b *builder) fillAttributes() {
	const cellBytes = 8
	size := 0
	for _, c := range b.columns {
		if size += b.count * (cellBytes + len(c.fallback)); size > freeCellBytes+cellGrowth*b.size {
			b.failAt(0, nil, fmt.Sprintf("has %s with %s, far more cells than it fills", words.Count(b.count, "node"), words.Count(len(b.columns), "attribute")),
				"export only the attributes you need")
			return
		}
	}
	for _, c := range b.columns {
		if b.keep(b.ctx.Err()); !b.ok() {
			return
		}
		given := make([]int32, b.count) // 1 + the place of the node's value
		for at, u := range c.nodes {
			if given[u] == 0 {
				given[u] = int32(at + 1)
			} else {
				b.noteOnce("a node that has several values of one attribute, such as %q, keeps the first", []byte(c.name))
			}
		}
		values := &ids.List{Ends: make([]int64, 0, b.count)}
		for _, at := range given {
			if at == 0 {
				values.Append(c.fallback)
			} else {
				values.Append(c.values.Bytes(at - 1))
			}
		}
		b.Attributes, *c = append(b.Attributes, Attribute{c.name, c.kind, values}), sparseColumn{}
	}
}

func (n *Network) valuesOf(name string) *ids.List {
	for _, a := range n.Attributes {
		if a.Name == name {
			return a.Values
		}
	}
	return nil
}

const mostListed = 12

// listNames quotes the first few names from a file.
func listNames(names []string) string {
	var quoted []string
	for _, name := range names[:min(len(names), mostListed)] {
		quoted = append(quoted, fmt.Sprintf("%.60q", table.MaskCards(name)))
	}
	if len(names) > mostListed {
		quoted = append(quoted, "…")
	}
	return strings.Join(quoted, ", ")
}
