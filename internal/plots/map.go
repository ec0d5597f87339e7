package plots

import (
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/words"
)

const mostLinks = 100 // lines on the map; more would hide the heavy ones

// drawMap draws the tallied communities as discs, with the weight between them.
func (s *scene) drawMap(tallies []tally) figure {
	const (
		gap         = 0.3 // around a disc, where the largest has radius 1
		leastRadius = 2.5 // pixels
	)
	radius := func(k int32) float64 { return math.Sqrt(float64(s.size(k)) / float64(s.size(0))) }
	discs := make([]body, len(tallies))
	var links []tie
	for a := range int32(len(tallies)) {
		discs[a].radius = radius(a) + gap
		for b, weight := range tallies[a].towards {
			if weight > 0 && a < int32(b) {
				links = append(links, tie{a, int32(b), weight})
			}
		}
	}
	drawn := mainLinks(links)
	for _, l := range drawn {
		weight := max(l.weight/drawn[0].weight, 1e-9)
		discs[l.a].springs = append(discs[l.a].springs, spring{l.b, weight})
		discs[l.b].springs = append(discs[l.b].springs, spring{l.a, weight})
	}
	settleDiscs(discs)
	c, scale := fit(discs, wholeWidth, tallest-100, 90)
	pixels := func(k int32) float64 { return max(scale*radius(k), leastRadius) }
	// Lines stop at rims and discs are clear, so a line that only passes a disc shows as such.
	rim := func(from, to int32) point {
		way := discs[to].minus(discs[from].point)
		return discs[from].plus(way.times(pixels(from) / way.length()))
	}
	for _, l := range slices.Backward(drawn) {
		width := max(0.8, min(10, pixels(drawn[0].b))*(l.weight/drawn[0].weight))
		c.hover("link", fmt.Sprintf("Weight between %s and %s: %s", s.name(l.a), s.name(l.b), number(l.weight)), func() {
			c.lines("edge grey", width, rim(l.a, l.b), rim(l.b, l.a))
		})
	}
	notes := []string{"The graph is too large to draw node by node. A disc is a community, with an area in proportion to its members; point at it for its name and size."}
	enlarged := false
	for k := range int32(len(discs)) {
		at, r := discs[k].point, pixels(k)
		size := words.Number(s.size(k))
		enlarged = enlarged || r == leastRadius
		c.hover(colour(k), s.describe(k), func() {
			c.circle("disc clear", at, r)
			if name := shortened(s.name(k), max(6, int(2*r/letterWidth)-1)); r >= 18 && textWidth(size) < 1.7*r {
				c.text("name", at.minus(point{0, 7}), name)
				c.text("count", at.plus(point{0, 7}), size)
			} else if textWidth(name) < 2*r {
				c.text("name", at, name)
			}
		})
	}
	if enlarged {
		notes = append(notes, "The smallest are enlarged to be seen.")
	}
	if len(tallies) < s.cover.Len() {
		notes = append(notes, s.largest(len(tallies)))
	}
	return c.figure("Map of the communities", append(notes, s.linkNotes(drawn, len(links))...)...)
}

// mainLinks keeps the heaviest links, and each disc's own heaviest, so that none looks cut off that is not.
func mainLinks(links []tie) (kept []tie) {
	var linked [mostListed]bool
	for i, l := range heaviest(links, len(links)) {
		if i < mostLinks || !linked[l.a] || !linked[l.b] {
			kept, linked[l.a], linked[l.b] = append(kept, l), true, true
		}
	}
	return kept
}

func (s *scene) linkNotes(drawn []tie, links int) (notes []string) {
	if links == 0 {
		return []string{"No edge leads from one of them to another."}
	}
	notes = append(notes, "The width of a line is the weight between two; the widest is "+number(drawn[0].weight)+".")
	if len(drawn) < links {
		notes = append(notes, fmt.Sprintf("Of %s, only the %d heaviest and the heaviest of each disc are drawn.", words.Count(links, "line"), mostLinks))
	}
	if s.overlapping > 0 {
		notes = append(notes, "Shared members are not drawn; an edge counts for the largest community of each end that the other end is not in.")
	}
	return notes
}
