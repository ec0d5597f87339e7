package graphio

import (
	"bytes"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
)

// A header may announce freeNodes, and one more for each byte of the file. Nothing
// is set aside for them until the file has been read, and its size is known.
const freeNodes = 5_000_000

const internBatch = 1 << 14

// nodeSet is the nodes in the file's order. Some formats give each a key, by
// which edges name it; the others announce a count, and number them from 1.
type nodeSet struct {
	count     int
	countLine int
	rows      int // of a rectangular matrix, whose columns are the other nodes
	described []description
	nodeLines []int // by node; 0 for one that has no line

	keys      ids.List
	interner  *ids.Interner
	waiting   ids.List // the ends of the latest edges, not yet interned
	edgeLines []int
}

type description struct {
	node int32
	line int
}

// announce takes the number of nodes from a header.
func (b *builder) announce(count int) {
	if b.count, b.countLine = count, b.line; count > math.MaxInt32 {
		b.failTooManyNodes()
	}
}

func (b *builder) failTooManyNodes() {
	b.failAt(b.countLine, strconv.AppendInt(nil, int64(b.count), 10), "is too many nodes for a file of this size",
		fmt.Sprintf("correct the count; the limit is %s, and one more for each byte", words.Number(freeNodes)))
}

// countFits can be asked once the whole file has been read.
func (b *builder) countFits() bool {
	if b.count > freeNodes+b.size {
		b.failTooManyNodes()
	}
	return b.ok()
}

// describe says that the current line is about a numbered node.
func (b *builder) describe(u int32) { b.described = push(b.described, description{u, b.line}) }

// addNode declares the next node by its key.
func (b *builder) addNode(key []byte) int32 {
	if len(key) == 0 {
		b.fail(nil, "has a node with no id", "give it one")
	}
	u := int32(b.count)
	b.announce(b.count + 1)
	b.keys.Append(key)
	b.describe(u)
	return u
}

// addKeyedEdge joins two nodes, which may be declared later.
func (b *builder) addKeyedEdge(source, target []byte, w way) int {
	if len(source) == 0 || len(target) == 0 {
		b.fail(nil, "has an edge that lacks its source or its target", "give it both")
	}
	b.waiting.Append(source)
	b.waiting.Append(target)
	b.edgeLines = push(b.edgeLines, b.line)
	e := b.addEdge(0, 0, w)
	if b.waiting.Len() == 2*internBatch {
		b.internEnds()
	}
	return e
}

func (b *builder) internEnds() {
	if b.interner == nil {
		b.interner = ids.NewInterner()
	}
	first := len(b.sources) - b.waiting.Len()/2
	for end, codes := range [][]int32{b.sources[first:], b.targets[first:]} {
		b.interner.Add(codes, func(i int) []byte { return b.waiting.Bytes(int32(2*i + end)) })
	}
	b.waiting = ids.List{Text: b.waiting.Text[:0], Ends: b.waiting.Ends[:0]}
}

func internAll(interner *ids.Interner, list *ids.List) []int32 {
	codes := work.Large[int32](list.Len())
	for lo := 0; lo < len(codes); lo += internBatch {
		interner.Add(codes[lo:min(len(codes), lo+internBatch)], func(i int) []byte { return list.Bytes(int32(lo + i)) })
	}
	return codes
}

// resolveKeys turns the ends of keyed edges into nodes.
func (b *builder) resolveKeys() {
	if b.keys.Len()+len(b.edgeLines) == 0 {
		return
	}
	b.internEnds()
	numbers := internAll(b.interner, &b.keys)
	met, err := b.interner.NumberAnyhow(b.ctx, numbers, b.sources, b.targets)
	if b.keep(err); !b.ok() {
		return
	}
	nodes := work.Filled(met.Len(), ids.None)
	for u, number := range numbers {
		if earlier := nodes[number]; earlier != ids.None {
			b.failRepeated(b.described[u].line, met.Bytes(number), b.described[earlier].line)
			return
		}
		nodes[number] = int32(u)
	}
	for e, line := range b.edgeLines {
		for _, end := range [2]*int32{&b.sources[e], &b.targets[e]} {
			if nodes[*end] == ids.None {
				b.failAt(line, met.Bytes(*end), "is not a node of the file", "declare the node, or delete the edge")
				return
			}
			*end = nodes[*end]
		}
	}
}

func (b *builder) failRepeated(line int, id []byte, earlier int) {
	b.failAt(line, id, fmt.Sprintf("is already the id of the node on line %d", earlier), "give each node its own")
}

// checkNodes gives numbered nodes their keys, once their count is known to be sane.
func (b *builder) checkNodes() {
	if !b.countFits() {
		return
	}
	for u := b.keys.Len(); u < b.count; u++ {
		prefix, number := "", u+1
		if u < b.rows {
			prefix = rowPrefix
		} else if b.rows > 0 {
			prefix, number = columnPrefix, number-b.rows
		}
		b.keys.Text = strconv.AppendInt(append(b.keys.Text, prefix...), int64(number), 10)
		b.keys.Append(nil)
	}
	b.nodeLines = make([]int, b.count)
	for _, d := range b.described {
		if earlier := b.nodeLines[d.node]; earlier != 0 {
			b.failRepeated(d.line, b.keys.Bytes(d.node), earlier)
			return
		}
		b.nodeLines[d.node] = d.line
	}
}

// nameNodes chooses the ids, and puts the nodes in their natural order.
func (b *builder) nameNodes(labels []string) {
	names := &b.keys
	if b.options.NodeID != "" {
		names = b.chosenNames()
	} else if labels != nil {
		names = b.labelsOrKeys(labels)
	} else {
		b.suggestNames()
	}
	if b.ok() {
		b.keep(b.rename(b.ctx, b.count, func(u int) []byte { return names.Bytes(int32(u)) }))
	}
}

func (b *builder) chosenNames() *ids.List {
	name := b.options.NodeID
	values := b.valuesOf(name)
	if values == nil {
		if name != "id" {
			choices := []string{"id"}
			for _, a := range b.Attributes {
				choices = append(choices, a.Name)
			}
			b.failAt(0, []byte(name), "is not an attribute of the nodes", "give --node-id one of: "+listNames(choices))
		}
		return &b.keys
	}
	const fix = "give each node its own, or choose another attribute with --node-id"
	if u := b.firstUnfit(values); u != ids.None && len(values.Bytes(u)) == 0 {
		b.failAt(b.nodeLines[u], b.keys.Bytes(u), "is a node with no "+name, fix)
	} else if u != ids.None {
		b.failAt(b.nodeLines[u], values.Bytes(u), "is the "+name+" of two nodes", fix)
	}
	return values
}

func (b *builder) labelsOrKeys(labels []string) *ids.List {
	unfit := ""
	for _, label := range labels {
		if values := b.valuesOf(label); values != nil && b.firstUnfit(values) != ids.None {
			unfit = label
		} else if values != nil {
			if !b.areKeys(values) {
				b.note("nodes are named by their %s; --node-id id names them by their number", label)
			}
			return values
		}
	}
	if unfit != "" {
		b.note("nodes are named by their number, since not every one has a %s of its own", unfit)
	}
	return &b.keys
}

// suggestNames speaks up where the keys only count the nodes, as igraph's n0, n1, … do.
func (b *builder) suggestNames() {
	if len(bytes.TrimLeft(b.keys.Text, "n0123456789")) > 0 {
		return
	}
	for _, name := range []string{"name", "label"} {
		if values := b.valuesOf(name); values != nil && !b.areKeys(values) && b.firstUnfit(values) == ids.None {
			b.note("nodes are named by their id; --node-id %s names them by their %[1]s", name)
			return
		}
	}
}

func (b *builder) areKeys(values *ids.List) bool {
	return bytes.Equal(values.Text, b.keys.Text) && slices.Equal(values.Ends, b.keys.Ends)
}

// firstUnfit is the first node whose value is empty or is an earlier node's, or ids.None.
func (b *builder) firstUnfit(values *ids.List) int32 {
	interner := ids.NewInterner()
	numbers := internAll(interner, values)
	distinct, err := interner.NumberAnyhow(b.ctx, numbers)
	if b.keep(err); err != nil {
		return ids.None
	}
	taken := make([]bool, distinct.Len())
	for u, number := range numbers {
		if number == ids.None || taken[number] {
			return int32(u)
		}
		taken[number] = true
	}
	return ids.None
}
