// Package method is the contract that every community method keeps.
//
// A method is one struct of options with a Run, and one Spec. Flags, config
// keys, the reference page and the conformance tests are derived from those two.
// For the same input and seed a method gives the same result, whatever the order
// of the rows or the number of threads.
package method

import (
	"context"
	"slices"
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
	// Connected says that, unless k is given, no community is in several pieces.
	Connected bool
	// OwnNeighbours says that it heeds only the scale and the column weights of Input.Similarity, and Exact.
	OwnNeighbours bool
	// AtMostK says that there may be fewer communities than k, and nodes in none.
	AtMostK bool
}

// Partitions reports whether the method can serve wherever a partition of a plain graph is wanted.
func (s Spec) Partitions() bool { return s.Gives == Partition && slices.Equal(s.Needs, []Need{Graph}) }

// Takes reports whether the method needs or uses a kind of input.
func (s Spec) Takes(need Need) bool {
	return slices.Contains(s.Needs, need) || slices.Contains(s.Uses, need)
}

// Need is a kind of input.
type Need string

// The kinds of input.
const (
	Graph     Need = "graph"
	Weights   Need = "weights"
	Direction Need = "direction"
	Initial   Need = "a starting partition"
	Labels    Need = "labels"
	Features  Need = "features"
	Views     Need = "graphs, features or both"
	Saved     Need = "a saved model"
	K         Need = "k"
	Time      Need = "time"
)

// Output is a kind of result.
type Output string

// The kinds of result.
const (
	Partition Output = "partition" // no node is in two communities
	Cover     Output = "overlapping communities"
	Classes   Output = "a label for each node, with its probability"
	Ranks     Output = "a ranking of communities, by the command anomalies"
	Histories Output = "communities of each mode over time, by the command evolve"
)

// Embedder is a Method that can give a vector for each node without looking for communities.
type Embedder interface {
	Method
	// Embed fills only the Vectors, the Remarks and any Model.
	Embed(ctx context.Context, in Input) (*Result, error)
}

// Trainer is a Method that learns from other graphs, whose communities are known, and then needs that Model.
type Trainer interface {
	Method
	// Train fills only the Model and the Remarks.
	Train(ctx context.Context, examples []Example, seed uint64) (*Result, error)
}

// EvidenceTuner is a Method whose usual defaults do not suit the evidence graph
// of a search for rings, where groups are tiny and weights are surprises of 2 to 8.
type EvidenceTuner interface {
	TuneForEvidence()
}
