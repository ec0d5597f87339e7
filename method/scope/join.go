package scope

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
)

// join puts the pieces' results side by side.
func join(pieces *graph.Cover, results []*method.Result) *method.Result {
	all, n := &method.Result{}, pieces.Nodes
	if len(results) == 1 { // those of different pieces cannot be set side by side
		all.Figures, all.Losses, all.Model = results[0].Figures, results[0].Losses, results[0].Model
		if own := results[0].Vectors; own != nil {
			all.Vectors = &method.Vectors{Dimensions: own.Dimensions, Values: make([]float32, n*own.Dimensions)}
			for at, u := range pieces.Of(0) {
				copy(all.Vectors.Of(int(u)), own.Of(at))
			}
		}
	}
	depth, overlaps := 0, false
	for _, r := range results {
		depth, overlaps, all.Names = max(depth, len(r.Levels)), r.Cover != nil, r.Names
		for _, warning := range r.Warnings {
			if len(all.Warnings) < 5 && !slices.Contains(all.Warnings, warning) {
				all.Warnings = append(all.Warnings, warning)
			}
		}
	}
	side := func(of func(r *method.Result) *graph.Cover) *graph.Cover {
		joined := &graph.Cover{Nodes: n, Start: []int32{0}}
		for piece, r := range results {
			own := of(r)
			for c := range int32(own.Len()) {
				for _, u := range own.Of(c) {
					joined.Members = append(joined.Members, pieces.Of(int32(piece))[u])
				}
				joined.Start = append(joined.Start, int32(len(joined.Members)))
			}
			joined.Strengths = append(joined.Strengths, own.Strengths...)
		}
		return joined
	}
	cover := side((*method.Result).Communities)
	if all.Partition, _ = cover.Partition(); overlaps {
		all.Cover = cover
	}
	for level := range depth { // a piece with fewer levels stays at its last
		p, _ := side(func(r *method.Result) *graph.Cover {
			if level < len(r.Levels) {
				return r.Levels[level].Cover()
			}
			return r.Communities()
		}).BySize(1).Partition()
		all.Levels = append(all.Levels, p)
	}
	for piece, r := range results {
		for i, scores := range r.Scores {
			if i > 0 && len(results) > 1 { // the first is of a node's own community, and the rest are by the piece's numbers
				break
			} else if piece == 0 {
				all.Scores = append(all.Scores, method.Scores{Name: scores.Name, Values: work.Filled(n, float32(math.NaN()))})
			}
			for at, u := range pieces.Of(int32(piece)) {
				all.Scores[i].Values[u] = scores.Values[at]
			}
		}
	}
	return all
}
