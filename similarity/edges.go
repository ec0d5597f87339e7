package similarity

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/encode"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/work"
)

// A Gaussian weight is at least this, so that an outlier keeps its edges.
const faintest = 1e-30

// neighbourPairs lists each pair once. A point that ties with another's last neighbour counts as one of its nearest.
func neighbourPairs(ctx context.Context, lists *nearest.Lists, mutual bool) ([]nearest.Pairs, error) {
	return work.Gather(ctx, len(lists.First), 4096, func(_, lo, hi int) (pairs nearest.Pairs) {
		for i := int32(lo); i < int32(hi); i++ {
			for _, n := range lists.Of(i) {
				j, theirs := n.Point(), lists.Of(n.Point())
				listedTwice := j < i && slices.ContainsFunc(theirs, func(back nearest.Neighbour) bool { return back.Point() == i })
				if !listedTwice && (!mutual || len(theirs) == 0 || n.Squared() <= theirs[len(theirs)-1].Squared()) {
					pairs.First, pairs.Second, pairs.Squared = append(pairs.First, i), append(pairs.Second, j), append(pairs.Squared, n.Squared())
				}
			}
		}
		return pairs
	})
}

func (o *Options) usesProducts() bool { return o.Kernel == "polynomial" || o.Kernel == "sigmoid" }

// weigh makes edges of the pairs, and uses them up. It settles the Gain.
func (o *Options) weigh(ctx context.Context, points *encode.Encoded, pairs []nearest.Pairs) ([]graph.Edges, error) {
	var lengths []float64
	if o.usesProducts() {
		mean := 0.0
		for i := range points.Nodes {
			lengths = append(lengths, points.SquaredLength(i))
			mean += lengths[i] / float64(len(points.Nodes))
		}
		o.Gain = cmp.Or(o.Gain, 1/cmp.Or(mean, 1))
	}
	weight := func(i, j int32, squared float64) float64 {
		if o.Kernel == "gaussian" {
			return max(faintest, math.Exp(-squared/o.Sigma/o.Sigma/2))
		}
		// A negative base means unlike, whatever the degree.
		base := max(0, o.Gain*(lengths[i]+lengths[j]-squared)/2+o.Offset)
		if o.Kernel == "sigmoid" {
			return math.Tanh(base)
		}
		return math.Pow(base, float64(o.Degree))
	}
	edges := make([]graph.Edges, len(pairs))
	err := work.Each(ctx, len(pairs), func(_, list int) {
		p, e := pairs[list], &edges[list]
		if e.Sources, e.Targets = p.First, p.Second; o.Kernel != "none" {
			e.Weights = make([]float64, len(p.First))
		}
		for at, i := range p.First {
			if e.Weights != nil {
				e.Weights[at] = float64(float32(weight(i, p.Second[at], float64(p.Squared[at])))) // it has no more digits than the distance
			}
			e.Sources[at], e.Targets[at] = points.Nodes[i], points.Nodes[p.Second[at]]
		}
	})
	if slices.ContainsFunc(edges, func(e graph.Edges) bool { return slices.Contains(e.Weights, math.Inf(1)) }) {
		return nil, fmt.Errorf("a polynomial of degree %d gives weights too large to hold; lower --degree or --gain", o.Degree)
	}
	return edges, err
}
