package graphio

import (
	"bytes"
	"cmp"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

// weightSet is the values of the edge attribute that has the best claim so far to be the weight.
type weightSet struct {
	weightColumn
	spareWeight string   // the attribute to use for want of one named weight
	numeric     []string // the first few attributes that hold numbers
}

type weightColumn struct {
	weightName    string
	claim         int
	weights       []float64 // NaN where an edge has none; it may stop short
	defaultWeight *float64
	// These count only if no better claim turns up.
	firstBad, firstNegative *table.Error
}

// plainWeight names the value of an edge in the formats that have only one.
var plainWeight = []byte("weight")

// claimOf ranks an edge attribute as the weight; 0 is no claim at all.
func (b *builder) claimOf(name []byte, kind table.Kind) int {
	switch wanted := cmp.Or(b.options.Weight, "weight"); {
	case string(name) == wanted:
		return 3
	case bytes.EqualFold(name, []byte(wanted)):
		return 2
	case b.options.Weight == "" && b.spareWeight != "" && string(name) == b.spareWeight && kind != table.TextKind:
		return 1
	}
	return 0
}

// setEdge offers a value of an edge. Only the weight is kept.
func (b *builder) setEdge(e int, name, value []byte, kind table.Kind) {
	if value = bytes.TrimSpace(value); b.options.Unweighted || len(value) == 0 {
		return
	}
	if b.claim == 0 || string(name) != b.weightName {
		claim := b.claimOf(name, kind)
		if claim <= b.claim {
			if b.claim == 0 && kind != table.TextKind && len(b.numeric) <= mostListed &&
				!slices.ContainsFunc(b.numeric, func(known string) bool { return known == string(name) }) && spelledKind(value) != table.TextKind {
				b.numeric = append(b.numeric, string(name))
			}
			return
		}
		b.weightColumn = weightColumn{weightName: string(name), claim: claim}
	}
	if b.firstBad == nil {
		b.weigh(e, value)
	}
}

func (b *builder) weigh(e int, value []byte) {
	w, ok := parseReal(value)
	if !ok || math.IsNaN(w) || math.IsInf(w, 0) {
		b.firstBad = b.fault(value, weightProblem, negativeFix)
		return
	} else if w < 0 && b.firstNegative == nil {
		b.firstNegative = b.fault(value, weightProblem, negativeFix)
	}
	if e == everyone {
		b.defaultWeight = new(w)
		return
	}
	if b.padWeights(e + 1); !math.IsNaN(b.weights[e]) && b.weights[e] != w {
		b.firstBad = b.fault(value, "is a second weight of one edge", "keep one, or count every edge as 1 with --unweighted")
	}
	b.weights[e] = w
}

func (b *builder) padWeights(edges int) {
	for len(b.weights) < edges {
		b.weights = push(b.weights, math.NaN())
	}
}

// addCell adds an edge for a cell of a full matrix, unless it is 0. It reports whether it did.
func (b *builder) addCell(u, v int32, w way, value []byte) bool {
	x, ok := parseReal(value)
	if !ok {
		b.fail(value, "is not a number", "write 0 where there is no edge")
	} else if x != 0 {
		b.setEdge(b.addEdge(u, v, w), plainWeight, value, anyKind)
	}
	return ok && x != 0
}

// fillWeights gives every edge a weight, or none if all weigh 1.
func (b *builder) fillWeights() {
	switch {
	case b.firstBad != nil:
		b.keep(b.firstBad)
	case b.claim > 0:
		b.fillGaps()
	case b.options.Weight != "" && !b.options.Unweighted && len(b.ways) > 0:
		fix := "leave out --weight"
		if b.numeric != nil {
			fix += ", or give it one of: " + listNames(b.numeric)
		}
		b.failAt(0, []byte(b.options.Weight), "is not an attribute of the edges", fix)
	case b.numeric != nil:
		b.note("no edge attribute is named weight, so each edge counts as 1, unless you choose one with --weight: %s", listNames(b.numeric))
	}
}

func (b *builder) fillGaps() {
	b.padWeights(len(b.ways))
	gaps, fallback := 0, *cmp.Or(b.defaultWeight, new(1.0))
	for e, w := range b.weights {
		if math.IsNaN(w) {
			b.weights[e], gaps = fallback, gaps+1
		}
	}
	if slices.ContainsFunc(b.weights, func(w float64) bool { return w < 0 }) { // a negative default may go unused
		b.negative = b.firstNegative
	} else if !slices.ContainsFunc(b.weights, func(w float64) bool { return w != 1 }) {
		b.weights = nil
		return
	}
	if b.weightName == b.spareWeight && b.options.Weight == "" {
		b.note("the edge attribute %s was read as the weight; --unweighted ignores it", b.weightName)
	}
	if gaps > 0 && b.defaultWeight == nil && b.Format != "GEXF" { // where leaving out a 1 is the custom
		b.note("1 stands in for the missing weight of %s", words.Count(gaps, "edge"))
	}
}
