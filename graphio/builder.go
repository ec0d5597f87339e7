package graphio

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

// builder gathers what a parser finds, and makes a Network of it. It keeps the
// first fault, so that a parser need only stop its loops once ok is false.
type builder struct {
	*Network
	ctx     context.Context
	options Options
	text    io.Reader
	size    int // bytes read so far
	line    int // kept up by the parser
	err     error
	noted   map[string]bool

	nodeSet
	attributeSet
	weightSet

	sources, targets []int32
	ways             []way
	fileWay          way // of the edges that do not say
}

// way is the direction of one edge.
type way uint8

const (
	unsaid     way = iota
	undirected     // --directed takes it from its source to its target
	symmetric      // undirected, and neither end is the source
	oneWay
	mutual // directed, both ways
)

const (
	exportAgain = "export the graph again"
	oneGraphFix = "put each graph in a file of its own"
)

func newBuilder(ctx context.Context, text io.Reader, options Options) *builder {
	return &builder{Network: &Network{}, ctx: ctx, options: options, text: text, noted: map[string]bool{}}
}

// Read gives the parser the file's text. It fills p, since a scanner goes over
// an unfinished line again after each read.
func (b *builder) Read(p []byte) (n int, err error) {
	for more := 0; n < len(p) && err == nil; n += more {
		if more, err = b.text.Read(p[n:]); err == nil {
			err = b.ctx.Err()
		}
	}
	if b.size += n; err != io.EOF {
		b.keep(err) // ahead of any fault that the parser finds in the torn text
	}
	return n, err
}

func (b *builder) ok() bool { return b.err == nil }

func (b *builder) keep(err error) {
	if b.ok() {
		b.err = err
	}
}

func (b *builder) fault(value []byte, problem, fix string) *table.Error {
	return &table.Error{File: b.Path, Line: b.line, Value: string(value), Problem: problem, Fix: fix}
}

func (b *builder) fail(value []byte, problem, fix string) { b.failAt(b.line, value, problem, fix) }

func (b *builder) failAt(line int, value []byte, problem, fix string) {
	b.line = line
	b.keep(b.fault(value, problem, fix))
}

// checkCount compares what was found with what the given line announced.
func (b *builder) checkCount(line, announced, found int, noun string) {
	if announced != found {
		b.failAt(line, nil, fmt.Sprintf("announces %s, but the file has %s", words.Count(announced, noun), words.Number(found)),
			"if it is cut short, copy it again; if not, correct the count")
	}
}

// noteOnce is note for what may recur; the first values stand as the example.
func (b *builder) noteOnce(format string, example []byte) {
	if !b.noted[format] {
		b.noted[format] = true
		b.note(format, fmt.Sprintf("%.60s", table.MaskCards(string(example))))
	}
}

// addEdge joins two nodes, counted from 0, and returns the edge's number.
func (b *builder) addEdge(u, v int32, w way) int {
	b.sources, b.targets, b.ways = push(b.sources, u), push(b.targets, v), push(b.ways, w)
	return len(b.ways) - 1
}

// push is append that doubles, and so copies a long list once over and not five times.
func push[T any](list []T, value T) []T {
	if len(list) == cap(list) {
		list = slices.Grow(list, len(list))
	}
	return append(list, value)
}

func (b *builder) finish(labels []string) (*Network, error) {
	for _, step := range []func(){b.resolveKeys, b.checkNodes, b.fillAttributes, b.fillWeights, b.direct, func() { b.nameNodes(labels) }} {
		if b.keep(b.ctx.Err()); b.ok() {
			step()
		}
	}
	if !b.ok() {
		return nil, b.err
	}
	return b.Network, nil
}

// direct settles the direction, and hands the edges to the network.
func (b *builder) direct() {
	var count [mutual + 1]int
	for e, w := range b.ways {
		b.ways[e] = cmp.Or(w, b.fileWay, undirected)
		count[b.ways[e]]++
	}
	directed := count[oneWay]+count[mutual] > 0 || len(b.ways) == 0 && b.fileWay >= oneWay
	b.orient(directed, b.options)
	b.Edges = []graph.Edges{{Sources: b.sources, Targets: b.targets, Weights: b.weights}}
	if !b.Directed {
		return
	}
	var back graph.Edges
	for e, w := range b.ways {
		if w != oneWay && (w != undirected || directed) && b.sources[e] != b.targets[e] {
			if back.Sources, back.Targets = push(back.Sources, b.targets[e]), push(back.Targets, b.sources[e]); b.weights != nil {
				back.Weights = push(back.Weights, b.weights[e])
			}
		}
	}
	if back.Sources != nil {
		b.Edges = append(b.Edges, back)
		b.note("an edge with no single direction runs both ways, which adds %s", words.Count(len(back.Sources), "edge"))
	} else if !directed && count[undirected] > 0 {
		b.note("the file's edges have no direction, so each runs from its first node to its second")
	}
}
