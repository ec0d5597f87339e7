// Package strengths serves the methods that fit a matrix of strengths, with a row for each node and a column for
// each community. It gives them a start, runs their iterations, and reads communities from what they end with.
package strengths

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

const (
	// Floor is the least that a multiplicative update leaves of an entry. A zero could never grow
	// again, and the product of two smaller numbers would be denormal, which is slow.
	Floor = 1e-16
	// Trace is the most that counts as no strength at all.
	Trace = 1e3 * Floor
)

// Rule says which strengths make a node a member.
type Rule struct {
	Overlap  bool    // if not, only a node's greatest strength counts
	Share    float64 // of the node's greatest strength
	Least    float64
	Smallest int // fewest nodes in an overlapping community
}

// Gives is the kind of result with and without overlap.
func Gives(overlap bool) method.Output {
	if overlap {
		return method.Cover
	}
	return method.Partition
}

// Read gives the communities of m from the largest down. The Vectors are m with its columns
// in that order, and those that make no community last; order lists the columns so.
func (r Rule) Read(m *linalg.Dense) (result *method.Result, order []int32) {
	byColumn := r.members(m)
	sorted := byColumn.BySize(r.Smallest)
	if !r.Overlap {
		sorted = byColumn.BySize(1)
	}
	order = columnsOf(sorted, byColumn)
	return r.result(sorted, Reordered(m, order)), order
}

// ReadInPlace is Read, but community c is column c, however few members it has.
func (r Rule) ReadInPlace(m *linalg.Dense) *method.Result { return r.result(r.members(m), m) }

// members has a community for each column.
func (r Rule) members(m *linalg.Dense) *graph.Cover {
	byNode := &graph.Cover{Nodes: m.Cols, Start: make([]int32, m.Rows+1), Strengths: []float32{}}
	for u := range m.Rows {
		row := m.Row(u)
		least := slices.Max(row)
		if r.Overlap {
			least = max(float32(r.Share)*least, float32(r.Least))
		}
		for c, strength := range row {
			if strength >= least && strength > Trace {
				byNode.Members, byNode.Strengths = append(byNode.Members, int32(c)), append(byNode.Strengths, strength)
				if !r.Overlap {
					break
				}
			}
		}
		byNode.Start[u+1] = int32(len(byNode.Members))
	}
	return byNode.ByNode()
}

// columnsOf finds the column that each sorted community came from, and then lists the other columns.
func columnsOf(sorted, byColumn *graph.Cover) (order []int32) {
	rest := work.Sequence(byColumn.Len())
	for c := range int32(sorted.Len()) {
		at := slices.IndexFunc(rest, func(column int32) bool { return slices.Equal(byColumn.Of(column), sorted.Of(c)) })
		order = append(order, rest[at])
		rest = slices.Delete(rest, at, at+1)
	}
	return append(order, rest...)
}

// result takes community c to be column c of m.
func (r Rule) result(cover *graph.Cover, m *linalg.Dense) *method.Result {
	result := &method.Result{Vectors: Vectors(m)}
	result.Partition, _ = cover.Partition()
	if r.Overlap {
		// Of two columns with the same members, the cover may have kept the other's strengths.
		for c := range int32(cover.Len()) {
			for i, u := range cover.Of(c) {
				cover.Strengths[int(cover.Start[c])+i] = m.Row(int(u))[c]
			}
		}
		result.Cover = cover
		return result
	}
	own := work.Filled(m.Rows, float32(math.NaN()))
	for at, u := range cover.Members {
		own[u] = cover.Strengths[at]
	}
	result.Scores = []method.Scores{{Name: "strength", Values: own}}
	return result
}

// Reordered is a copy of m whose column c is the column order[c].
func Reordered(m *linalg.Dense, order []int32) *linalg.Dense {
	moved := linalg.NewDense(m.Rows, len(order))
	for u := range m.Rows {
		from, to := m.Row(u), moved.Row(u)
		for c, column := range order {
			to[c] = from[column]
		}
	}
	return moved
}

// Vectors is a copy of the rows of m, with traces as zeros.
func Vectors(m *linalg.Dense) *method.Vectors {
	values := work.Large[float32](m.Rows * m.Cols)
	for u := range m.Rows {
		for c, x := range m.Row(u) {
			if x > Trace {
				values[u*m.Cols+c] = x
			}
		}
	}
	return &method.Vectors{Dimensions: m.Cols, Values: values}
}

// Embedding keeps what Embed gives of the result of a Run.
func Embedding(result *method.Result, err error) (*method.Result, error) {
	if err != nil {
		return nil, err
	}
	return &method.Result{Vectors: result.Vectors, Model: result.Model, Remarks: result.Remarks}, nil
}
