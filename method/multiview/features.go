package multiview

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/encode"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/similarity"
)

// featureViews lists each node's nearest in each table, and one more, whose distance sets β.
//
// A node that is identical to an earlier one in every view has only that one as its neighbour, and is
// nobody else's. So copies stay together, and many of them are not cut off from the rest.
func featureViews(ctx context.Context, in method.Input, neighbours int, remarks *method.Remarks) ([]view, error) {
	nodes := in.IDs()
	searches, kind := make([]searched, len(in.Features)), make([]int32, in.Len())
	if len(in.GraphViews()) > 0 {
		kind = work.Sequence(len(kind))
	}
	for number, t := range in.Features {
		o := in.SimilarityOptions()
		if o.Scale == encode.Auto && encode.IsBag(t) {
			o.Scale = encode.Rows
		}
		points, err := encode.Table(ctx, t, nodes, encode.Options{Scale: o.Scale, Weights: o.Weights, SkipEmpty: true})
		if err != nil {
			return nil, err
		}
		lists, err := nearest.Search(ctx, points.Points, neighbours+1, o.Exact, in.Seed)
		if err != nil {
			return nil, err
		}
		remarks.Add(method.Remarks{Warnings: similarity.RecallNotes(lists.Recall)})
		searches[number] = searched{lists, points.Nodes}
		searches[number].refine(kind)
	}
	if err := method.CheckDistinct(graph.Partition(kind).Compact().Count(), in.K); err != nil {
		return nil, err
	}
	views := make([]view, len(searches))
	for number, s := range searches {
		views[number] = s.view(kind, neighbours+1)
	}
	return views, nil
}

// searched is the neighbours in one table.
type searched struct {
	*nearest.Lists
	nodes []int32 // of its points
}

// refine leaves as each node's kind the first node that had the same kind, and is identical to it here too.
func (s searched) refine(kind []int32) {
	here, first := work.Filled(len(kind), graph.Unassigned), map[[2]int32]int32{}
	for point, u := range s.nodes {
		here[u] = s.First[point]
	}
	for u := range int32(len(kind)) {
		key := [2]int32{kind[u], here[u]}
		if _, seen := first[key]; !seen {
			first[key] = u
		}
		kind[u] = first[key]
	}
}

func (s searched) view(kind []int32, count int) view {
	stands := graph.Partition(slices.Clone(s.First))
	for point, u := range s.nodes {
		if kind[u] != u {
			stands[point] = graph.Unassigned
		}
	}
	alike, v, point := stands.Cover(), view{linalg.NewSparse(len(kind)), []float32{}}, int32(0)
	for u := range int32(len(kind)) {
		add := func(other int32, squared float32) {
			v.Add(other, 0)
			v.squared = append(v.squared, squared)
		}
		addAlike := func(first int32, squared float32) {
			for _, other := range alike.Of(first) {
				if len(v.Index) == int(v.Offsets[u])+count {
					break
				} else if other != point {
					add(s.nodes[other], squared)
				}
			}
		}
		if int(point) < len(s.nodes) && s.nodes[point] == u {
			if first := s.First[point]; kind[u] != u {
				add(kind[u], 0)
			} else {
				addAlike(first, 0)
				for _, n := range s.Of(first) {
					addAlike(n.Point(), n.Squared())
				}
			}
			point++
		}
		v.EndRow()
	}
	return v
}
