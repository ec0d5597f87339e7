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

	"github.com/ringfinder/ringfinder/feature"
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
	K         Need = "k"
)

// Output is a kind of result.
type Output string

// The kinds of result.
const (
	Partition Output = "partition" // no node is in two communities
	Cover     Output = "overlapping communities"
	Classes   Output = "a label for each node, with its probability"
)

// Input is what a method runs on. It never holds the truth.
type Input struct {
	Graph    *graph.Graph
	Initial  graph.Partition  // nil, or where to start; unassigned nodes start alone
	Labels   *KnownLabels     // only for a method that needs them
	Features []*feature.Table // views of the nodes, to be matched by id
	K        int              // how many communities are wanted; 0 leaves it open
	Seed     uint64
}

// KnownLabels says that Nodes[i] has the label Names[Labels[i]].
type KnownLabels struct {
	Names         []string
	Nodes, Labels []int32
	Weights       []float64 // how sure each is, from 0 to 1; nil is 1
}

// Weight is how sure the i-th label is.
func (k *KnownLabels) Weight(i int) float64 {
	if k.Weights == nil {
		return 1
	}
	return k.Weights[i]
}

// Renumbered is the labels of other nodes, among which node u is number[u], or is Unassigned if they lack it.
func (k *KnownLabels) Renumbered(number []int32) *KnownLabels {
	kept := &KnownLabels{Names: k.Names}
	for i, u := range k.Nodes {
		if number[u] != graph.Unassigned {
			if kept.Nodes, kept.Labels = append(kept.Nodes, number[u]), append(kept.Labels, k.Labels[i]); k.Weights != nil {
				kept.Weights = append(kept.Weights, k.Weights[i])
			}
		}
	}
	return kept
}

// Given lists the kinds of input that are there, but for weights and direction, which any method may pass over.
func (in Input) Given() (given []Need) {
	for i, there := range []bool{in.Graph != nil, in.Labels != nil, in.Initial != nil, len(in.Features) > 0, in.K > 0} {
		if there {
			given = append(given, []Need{Graph, Labels, Initial, Features, K}[i])
		}
	}
	return given
}

// Result is what a method found.
type Result struct {
	// Partition is numbered from the largest community down, unless they have Names. A node may
	// be Unassigned. Where communities overlap, it holds each node's largest.
	Partition graph.Partition
	Cover     *graph.Cover      // nil unless the method gives overlapping communities
	Levels    []graph.Partition // nested finer partitions, finest first, if asked for
	Names     []string          // of the communities, where they are labels
	Scores    []Scores
	Warnings  []string
}

// Scores is a number for each node, such as the probability of a label.
type Scores struct {
	Name   string
	Values []float32 // NaN where there is none
}

// Communities lists the communities, whether or not they overlap.
func (r *Result) Communities() *graph.Cover {
	if r.Cover != nil {
		return r.Cover
	}
	return r.Partition.Cover()
}

// EvidenceTuner is a Method whose usual defaults do not suit the evidence graph
// of a search for rings, where groups are tiny and weights are surprises of 2 to 8.
type EvidenceTuner interface {
	TuneForEvidence()
}
