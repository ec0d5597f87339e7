package plots

import (
	"context"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/sorted"
)

const (
	mostInsides     = 6
	mostInsideNodes = 150
	mostInsideLines = 1_500
	mostInvited     = 8 // neighbours that a node brings in at a turn, so that a hub does not fill the drawing
)

// drawInsides draws a part of each of the largest communities.
func (s *scene) drawInsides(ctx context.Context, tallies []tally) (figures []figure, err error) {
	for k := range int32(min(len(tallies), mostInsides)) {
		if s.size(k) == 1 {
			break
		}
		nodes := s.neighbourhood(s.cover.Of(k), tallies[k].best)
		n, err := newNetwork(ctx, nodes, make(graph.Partition, len(nodes)), s.tiesAmong(nodes), thirdWidth, thirdWidth)
		if err != nil {
			return nil, err
		}
		notes := []string{"Every member is drawn."}
		if len(nodes) < s.size(k) {
			notes[0] = fmt.Sprintf("Only %d are drawn.", len(nodes))
		}
		notes = append(notes, n.drawTies(mostInsideLines, func(int32) string { return colour(k) })...)
		s.drawNodes(n, func(int32) []int32 { return []int32{k} })
		figures = append(figures, n.figure(s.describe(k), notes...))
	}
	return figures, nil
}

// neighbourhood picks members outwards from the best connected, as a random few would have no edges among them.
func (s *scene) neighbourhood(members []int32, best []member) (picked []int32) {
	var turns [][]int32 // the neighbours that picked nodes have yet to invite
	invite := func(u int32) bool {
		if len(picked) == mostInsideNodes || !sorted.Has(members, u) || slices.Contains(picked, u) {
			return false
		}
		picked, turns = append(picked, u), append(turns, s.g.Neighbours(u))
		return true
	}
	if len(best) > 0 {
		invite(best[0].node)
	}
	for next := 0; len(picked) < min(len(members), mostInsideNodes); {
		if len(turns) == 0 {
			invite(members[next])
			next++
			continue
		}
		row := turns[0]
		for invited := 0; len(row) > 0 && invited < mostInvited; row = row[1:] {
			if invite(row[0]) {
				invited++
			}
		}
		if turns = turns[1:]; len(row) > 0 {
			turns = append(turns, row)
		}
	}
	return picked
}

// tiesAmong looks up each pair, which costs the same however many edges a hub has.
func (s *scene) tiesAmong(nodes []int32) (ties []tie) {
	for a, u := range nodes {
		for b, v := range nodes[:a] {
			if i, found := slices.BinarySearch(s.g.Neighbours(u), v); found {
				ties = append(ties, tie{int32(a), int32(b), s.g.Weight(u, i)})
			}
		}
	}
	return ties
}
