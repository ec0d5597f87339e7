// Package feature holds what is known of each node besides its edges.
package feature

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/ids"
)

// Table is the features of a set of nodes, column by column.
type Table struct {
	Nodes   *ids.List // in natural order
	Columns []Column
	Sparse  bool     // only the cells that are not 0 are stored
	Notes   []string // what its reader assumed
}

// Kind is what a feature's values mean.
type Kind string

// The kinds.
const (
	Numeric     Kind = "numeric"
	Binary      Kind = "binary"      // 0 or 1
	Categorical Kind = "categorical" // the position of a text among the Levels
)

// Column is one feature. A missing value is NaN.
type Column struct {
	Name   string
	Kind   Kind
	Levels []string  // in natural order
	Nodes  []int32   // in a sparse table, the node of each value, in increasing order
	Values []float64 // in a dense one, by node
}

// At is the value of feature c for node u.
func (t *Table) At(u int32, c int) float64 {
	column := &t.Columns[c]
	if !t.Sparse {
		return column.Values[u]
	}
	if at, stored := slices.BinarySearch(column.Nodes, u); stored {
		return column.Values[at]
	}
	return 0
}

// Missing is how many nodes lack a value.
func (c *Column) Missing() (n int) {
	for _, x := range c.Values {
		if math.IsNaN(x) {
			n++
		}
	}
	return n
}

// KindOf tells Binary from Numeric values.
func KindOf(values []float64) Kind {
	if slices.ContainsFunc(values, func(x float64) bool { return x != 0 && x != 1 && !math.IsNaN(x) }) {
		return Numeric
	}
	return Binary
}

// Over is the table over other nodes, which are matched by id. Those that it lacks have missing values, or zeros if it is sparse.
func (t *Table) Over(nodes *ids.List) *Table {
	number := nodes.Match(t.Nodes)
	if len(number) == nodes.Len() && !slices.Contains(number, ids.None) {
		return t
	}
	over := &Table{Nodes: nodes, Columns: slices.Clone(t.Columns), Sparse: t.Sparse, Notes: t.Notes}
	for c, from := range t.Columns {
		to := &over.Columns[c]
		if to.Nodes, to.Values = nil, nil; !t.Sparse {
			to.Values = slices.Repeat([]float64{math.NaN()}, nodes.Len())
		}
		for at, x := range from.Values {
			if !t.Sparse && number[at] != ids.None {
				to.Values[number[at]] = x
			} else if t.Sparse && number[from.Nodes[at]] != ids.None {
				to.Nodes, to.Values = append(to.Nodes, number[from.Nodes[at]]), append(to.Values, x)
			}
		}
	}
	return over
}
