package neural

import (
	"slices"

	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/strengths"
	"github.com/ringfinder/ringfinder/method"
)

// outcome is what a network says of the nodes.
type outcome struct {
	*problem
	method        method.Method
	vectors, soft *linalg.Dense
}

// With more communities than this, only the probability of each node's own is given.
const mostColumns = 50

// partition puts each node in its likeliest community.
func partition(o *outcome, err error) (*method.Result, error) {
	if err != nil {
		return nil, err
	}
	return o.read(strengths.Rule{}), nil
}

// read gives no community to a node of which nothing is known.
func (o *outcome) read(rule strengths.Rule) (result *method.Result) {
	for u := range int32(o.n) {
		if o.isBlank(u) {
			clear(o.soft.Row(int(u)))
			if o.vectors != nil {
				clear(o.vectors.Row(int(u)))
			}
		}
	}
	if o.in.Model == nil {
		result, o.Order = rule.Read(o.soft)
	} else { // names keep the saved numbers, whatever the sizes are now
		result = rule.ReadInPlace(strengths.Reordered(o.soft, o.Order))
		result.Names = numbers(o.k)
	}
	if !rule.Overlap {
		addProbabilities(result, numbers(max(len(result.Names), result.Partition.Count())))
	}
	o.complete(result)
	return result
}

// addProbabilities turns what a strengths.Rule read into the columns of soft assignments.
func addProbabilities(result *method.Result, names []string) {
	result.Scores[0].Name = "probability"
	for c := 0; c < len(names) && len(names) <= mostColumns; c++ {
		column := slices.Clone(result.Scores[0].Values) // NaN for a node that has no community
		for u, own := range result.Partition {
			if own >= 0 {
				column[u] = result.Vectors.Of(u)[c]
			}
		}
		result.Scores = append(result.Scores, method.Scores{Name: "p_" + names[c], Values: column})
	}
}

func (o *outcome) complete(result *method.Result) {
	if result.Remarks = o.remarks; o.vectors != nil {
		result.Vectors = &method.Vectors{Dimensions: o.vectors.Cols, Values: o.vectors.Packed()}
	}
	if result.Model = o.in.Model; result.Model == nil && o.Features != nil && o.method.Spec().Takes(method.Saved) {
		result.Model = newModel(o.method, o.Weights, o.layout)
	}
}

// memberships are those of fuzzy c-means: in inverse proportion to the squared distance from each centre.
func memberships(vectors, centres *linalg.Dense) *linalg.Dense {
	soft := linalg.NewDense(vectors.Rows, centres.Rows)
	for u := range vectors.Rows {
		row, total := soft.Row(u), float32(0)
		for c := range row {
			d := kernel.Distance(vectors.Row(u), centres.Row(c))
			row[c] = 1 / (d*d + 1e-20)
			total += row[c]
		}
		kernel.Scale(row, 1/total)
	}
	return soft
}
