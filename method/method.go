// Package method is the contract that every community method keeps.
//
// A method is one struct of options with a Run, and one Spec. Flags, config
// keys, the reference page and the conformance tests are derived from those two.
// For the same input and seed a method gives the same result, whatever the order
// of the rows or the number of threads.
package method

import (
	"context"

	"github.com/ringfinder/ringfinder/graph"
)

// Method is a pointer to a struct of options. Fields tagged `option:"name"` are
// what users can set; see [Options].
type Method interface {
	Spec() Spec
	Run(ctx context.Context, in Input) (*Result, error)
}

// Spec declares what a method is.
type Spec struct {
	Name   string
	What   string // one sentence
	When   string // when to choose it
	Paper  string
	Cost   string
	Needs  []Need
	Uses   []Need // what it heeds if given
	Gives  Output
	Splits bool // it can divide a connected graph
}

// Need is a kind of input.
type Need string

// The kinds of input.
const (
	Graph     Need = "graph"
	Weights   Need = "weights"
	Direction Need = "direction"
	Initial   Need = "a starting partition"
)

// Output is a kind of result.
type Output string

// Partition puts every node in exactly one community.
const Partition Output = "partition"

// Input is what a method runs on. It never holds the truth.
type Input struct {
	Graph   *graph.Graph
	Initial graph.Partition // nil, or where to start; unassigned nodes start alone
	Seed    uint64
}

// Result is what a method found.
type Result struct {
	Partition graph.Partition   // numbered from the largest community down
	Levels    []graph.Partition // nested finer partitions, finest first, if asked for
	Warnings  []string
}

// EvidenceTuner is a Method whose usual defaults do not suit the evidence graph
// of a search for rings, where groups are tiny and weights are surprises of 2 to 8.
type EvidenceTuner interface {
	TuneForEvidence()
}
