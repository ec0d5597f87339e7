package graphio

import (
	"cmp"
	"context"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// edgeTable is a table of edges: the columns source and target, or else the first two.
type edgeTable struct {
	*table.Table
	network                *Network
	source, target, weight int
	time                   int            // -1 unless times are asked for
	weightKey              *regexp.Regexp // finds the weight in networkx's {'weight': 2}
	twoModes               bool           // the two columns number different sorts of node
}

func readEdgeTable(ctx context.Context, options Options, open func() (*table.Table, error)) (*Network, error) {
	t, err := open()
	if err != nil {
		return nil, err
	}
	defer t.Close()
	format, directed, twoModes := declaredBy(t.Comments)
	n := &Network{Path: t.Path, Format: cmp.Or(format, "edge list"), Notes: t.Notes}
	f := &edgeTable{Table: t, network: n, twoModes: twoModes, time: -1}
	if options.NodeID != "" {
		return nil, &table.Error{File: t.Path, Problem: "is an edge list, so its nodes have no attributes", Fix: "leave out --node-id"}
	}
	n.orient(directed, options)
	if options.Timed {
		if err := f.chooseTime(options); err != nil {
			return nil, err
		}
	}
	if err := f.chooseColumns(ctx, options); err != nil {
		return nil, err
	}
	return n, f.readEdges(ctx)
}

var (
	konectHeader = regexp.MustCompile(`^%\s*(sym|asym|bip)\b`)
	snapHeader   = regexp.MustCompile(`(?i)^#\s*(un)?directed\b.*\bgraph`)
)

// declaredBy takes what the collections KONECT and SNAP say above their edges.
func declaredBy(lines []string) (format string, directed, twoModes bool) {
	for _, line := range lines {
		if m := konectHeader.FindStringSubmatch(line); m != nil {
			return "KONECT", m[1] == "asym", m[1] == "bip"
		} else if m := snapHeader.FindStringSubmatch(line); m != nil {
			return "SNAP", m[1] == "", false
		} else if !strings.HasPrefix(line, "#") && !strings.HasPrefix(line, "%") {
			break
		}
	}
	return "", false, false
}

type edgeBatch struct {
	graph.Edges
	weights  table.Typed[float64]
	times    table.Times
	negative *table.Error
}

func (f *edgeTable) readEdges(ctx context.Context) error {
	n, interner, columns := f.network, ids.NewInterner(), []int{f.source, f.target}
	if f.weight >= 0 {
		columns = append(columns, f.weight)
	}
	if f.time >= 0 {
		columns = append(columns, f.time)
	}
	batches, err := table.Scan(ctx, f.Table, columns, func(b *table.Batch) (e edgeBatch, err error) {
		b.DropRepeatedHeaders(columns[:2])
		if err := b.Vet(func() error { return f.check(b, &e) }); err != nil {
			return e, err
		}
		e.Sources, e.Targets = make([]int32, b.Len()), make([]int32, b.Len())
		interner.Add(e.Sources, f.ends(b, f.source, rowPrefix))
		interner.Add(e.Targets, f.ends(b, f.target, columnPrefix))
		return e, nil
	})
	if err != nil {
		return err
	}
	var ends [][]int32
	var parts []table.Typed[float64]
	for _, e := range batches {
		n.Edges, ends, parts = append(n.Edges, e.Edges), append(ends, e.Sources, e.Targets), append(parts, e.weights)
		if n.negative == nil {
			n.negative = e.negative
		}
	}
	if f.weight >= 0 && f.weightKey == nil {
		weights, err := f.Numbers(parts)
		if err != nil {
			return err
		}
		for i, list := range n.Edges {
			n.Edges[i].Weights, weights = weights[:len(list.Sources)], weights[len(list.Sources):]
		}
	}
	if f.time >= 0 {
		if err := f.joinTimes(batches); err != nil {
			return err
		}
	}
	if f.twoModes {
		n.noteTwoModes()
	}
	n.Nodes, err = interner.Number(ctx, ids.Natural, ends...)
	return err
}

// In a file that numbers two sorts of node from 1 each, these tell them apart.
const rowPrefix, columnPrefix = "r", "c"

func (n *Network) noteTwoModes() {
	n.note("it joins two sorts of node, which are named %s1, %[1]s2, … and %s1, %[2]s2, …", rowPrefix, columnPrefix)
}

func (f *edgeTable) ends(b *table.Batch, column int, prefix string) func(row int) []byte {
	cells := b.Column(column)
	if !f.twoModes {
		return cells.At
	}
	named := &ids.List{}
	for row := range b.Len() {
		named.Text = append(named.Text, prefix...)
		named.Append(cells.At(row))
	}
	return func(row int) []byte { return named.Bytes(int32(row)) }
}

// check parses the weights, and rejects rows that lack an end or a weight.
func (f *edgeTable) check(b *table.Batch, e *edgeBatch) (err error) {
	for _, column := range []int{f.source, f.target} {
		if err := b.RejectEmpty(column, nodeProblem, nodeFix); err != nil {
			return err
		}
	}
	if f.time >= 0 {
		err = f.checkTimes(b, e)
	}
	if f.weight < 0 || err != nil {
		return err
	}
	weight := func(row int) float64 { return e.Weights[row] }
	if f.weightKey != nil {
		e.Weights = f.keyedWeights(b)
	} else if e.weights, err = b.Numbers(f.weight, weightProblem, weightFix); err == nil {
		weight = e.weights.At
	}
	e.negative = nil
	for row := 0; row < b.Len() && err == nil; row++ {
		// Where rows can be set aside, a negative weight is one more bad row.
		if w := weight(row); math.IsNaN(w) || math.IsInf(w, 0) || w < 0 && b.Rejecting() {
			err = b.Reject(row, f.weight, weightProblem, weightFix)
		} else if w < 0 && e.negative == nil {
			e.negative = b.Fault(row, f.weight, weightProblem, negativeFix)
		}
	}
	return err
}

func (f *edgeTable) keyedWeights(b *table.Batch) []float64 {
	weights := make([]float64, b.Len())
	for row := range weights {
		weights[row] = 1
		if m := f.weightKey.FindSubmatch(b.Column(f.weight).At(row)); m != nil {
			var err error
			if weights[row], err = strconv.ParseFloat(string(m[1]), 64); err != nil {
				weights[row] = math.NaN()
			}
		}
	}
	return weights
}
