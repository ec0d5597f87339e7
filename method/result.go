package method

import (
	"fmt"
	"maps"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/words"
)

// Result is what a method found.
type Result struct {
	// Partition is numbered from the largest community down, unless they have Names. A node may
	// be Unassigned. Where communities overlap, it holds each node's largest.
	Partition graph.Partition
	Cover     *graph.Cover      // nil unless the method gives overlapping communities
	Levels    []graph.Partition // nested finer partitions, finest first, if asked for
	Names     []string          // of the communities, where they are labels
	Scores    []Scores
	Vectors   *Vectors     // nil, or those from which the communities were read
	Graph     *graph.Graph // nil, or the graph that was made from features
	Model     *Model       // nil, or what a later run needs to place new nodes
	Remarks
}

// Remarks are what a run has to say besides its communities.
type Remarks struct {
	Warnings []string
	Figures  map[string]any // for the summary, such as the weights of views
	Losses   []Loss
}

// ViewWeights names the figure that lists the share of each view, with graphs before features.
const ViewWeights = "view_weights"

// Add takes in further remarks. A figure replaces one of the same name.
func (r *Remarks) Add(more Remarks) {
	for _, warning := range more.Warnings {
		if !slices.Contains(r.Warnings, warning) {
			r.Warnings = append(r.Warnings, warning)
		}
	}
	if r.Losses = append(r.Losses, more.Losses...); r.Figures == nil {
		r.Figures = maps.Clone(more.Figures)
	} else {
		maps.Copy(r.Figures, more.Figures)
	}
}

// Loss is what one stage of a method lowers, after each of its iterations.
type Loss struct {
	Stage  string    `json:"stage"`
	Values []float64 `json:"values"`
}

// Scores is a number for each node, such as the probability of a label.
type Scores struct {
	Name   string
	Values []float32 // NaN where there is none
}

// Vectors holds a vector for each node, end to end.
type Vectors struct {
	Dimensions int
	Values     []float32
}

// Of is the vector of node u.
func (v *Vectors) Of(u int) []float32 { return v.Values[u*v.Dimensions:][:v.Dimensions] }

// Communities lists the communities, whether or not they overlap.
func (r *Result) Communities() *graph.Cover {
	if r.Cover != nil {
		return r.Cover
	}
	return r.Partition.Cover()
}

// SetPartition completes p to k communities, as graph.Partition.Complete does, and says so if that misplaces nodes.
func (r *Result) SetPartition(p graph.Partition, k int) {
	var joined int
	if r.Partition, joined = p.Complete(k); joined > 0 {
		r.Warnings = append(r.Warnings, fmt.Sprintf("community 0 also holds %s that nothing ties to any of the %d; --component-size or --scope largest leaves such nodes out",
			words.Count(joined, "node"), k))
	}
}
