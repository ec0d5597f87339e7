package plots

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/track"
)

const mostLanes, mostColumns = 24, 40

// lane is one track in a flow diagram.
type lane struct {
	id, peak int
	sizes    map[int]int // by step
	interest int         // its warnings, merges and splits
	kin      []int       // the ids that it merged with or split from or into
	middle   float64
	last     int // the step at which it was last drawn
}

// lanes picks the tracks of a mode that are most worth drawing, and puts kin side by side.
func (p EvolutionPage) lanes(mode string, first int) (chosen []*lane, all int) {
	byID := map[int]*lane{}
	for t := first; t < len(p.Steps); t++ {
		step := p.Steps[t]
		for k, id := range step.IDs {
			if id != track.None && p.modes[id] == mode {
				byID[id] = cmp.Or(byID[id], &lane{id: id, sizes: map[int]int{}, last: -1})
				byID[id].sizes[t], byID[id].peak = len(step.Communities[k].Members), max(byID[id].peak, len(step.Communities[k].Members))
			}
		}
		for _, a := range step.Alerts {
			if l := byID[step.IDs[a.Community]]; l != nil {
				l.interest = 2
			}
		}
		for _, e := range step.Events {
			for _, id := range append([]int{e.ID}, e.Others...) {
				if l := byID[id]; l != nil && e.Kind != track.Growth && e.Kind != track.Shrink {
					l.interest, l.kin = max(1, l.interest), append(append(l.kin, e.ID), e.Others...)
				}
			}
		}
	}
	// Half of the lanes go to the largest, and the rest first to those that something befell.
	weight := func(l *lane) int { return l.peak * len(l.sizes) }
	ranked := slices.SortedFunc(maps.Values(byID), func(a, b *lane) int { return cmp.Or(weight(b)-weight(a), a.id-b.id) })
	slices.SortStableFunc(ranked[min(mostLanes/2, len(ranked)):], func(a, b *lane) int { return b.interest - a.interest })
	ranked = ranked[:min(mostLanes, len(ranked))]
	slices.SortFunc(ranked, func(a, b *lane) int { return a.id - b.id })
	var place func(l *lane)
	place = func(l *lane) {
		if slices.Contains(ranked, l) && !slices.Contains(chosen, l) {
			chosen = append(chosen, l)
			for _, id := range l.kin {
				place(byID[id])
			}
		}
	}
	for _, l := range ranked {
		place(l)
	}
	return chosen, len(byID)
}

// drawFlows gives each track a lane, as thick as it is large, with a ribbon wherever many members go to another.
func (p EvolutionPage) drawFlows(mode string) []figure {
	const left, gap, leastHeight = 50, 5, 13
	first := max(0, len(p.Steps)-mostColumns)
	lanes, all := p.lanes(mode, first)
	if lanes == nil {
		return nil
	}
	peaks, bottom, byID := 0, 22.0, map[int]*lane{}
	for _, l := range lanes {
		peaks += l.peak
	}
	scale := min(400, 50*float64(len(lanes))) / float64(peaks)
	for _, l := range lanes {
		height := max(leastHeight, scale*float64(l.peak))
		l.middle, bottom, byID[l.id] = bottom+height/2, bottom+height+gap, l
	}
	c, width := newCanvas(wholeWidth, bottom), (wholeWidth-left-20)/float64(len(p.Steps)-first)
	x := func(t int) float64 { return left + width*(float64(t-first)+0.5) }
	for t := first; t < len(p.Steps); t += int(math.Ceil((textWidth(p.times[t]) + 8) / width)) {
		c.lines("guide", 1, point{x(t), 16}, point{x(t), bottom})
		c.text("", point{min(x(t), wholeWidth-textWidth(p.times[t])/2), 7}, p.times[t])
	}
	for t := first; t < len(p.Steps); t++ {
		for _, f := range p.Steps[t].Flows {
			from, to := byID[f.From], byID[f.To]
			if from == nil || to == nil || from.last < 0 || from != to && 8*f.Members < min(from.sizes[from.last], to.sizes[t]) {
				continue
			}
			a, b := point{x(from.last), from.middle}, point{x(t), to.middle}
			c.hover(colour(f.From), fmt.Sprintf("%s from %s to %s", words.Count(f.Members, "member"), p.name(f.From), p.name(f.To)), func() {
				if from.last < t-1 {
					c.lines("asleep", 1.5, a, point{x(t - 1), a.y})
					a.x = x(t - 1)
				}
				c.ribbon(map[bool]string{true: "ribbon", false: "ribbon across"}[from == to], a, b, max(0.5, scale*float64(f.Members)/2))
			})
		}
		for _, l := range lanes {
			if l.sizes[t] > 0 {
				l.last = t
			}
		}
	}
	for _, l := range lanes {
		c.text("end name", point{left - 4, l.middle}, fmt.Sprint("#", l.id))
		for _, t := range slices.Sorted(maps.Keys(l.sizes)) {
			c.hover(colour(l.id), fmt.Sprintf("%s at %s: %s", p.name(l.id), p.times[t], words.Count(l.sizes[t], "member")), func() {
				c.rect("fill", around(point{x(t), l.middle}, min(5, width/5), max(1, scale*float64(l.sizes[t])/2)))
			})
		}
	}
	for t := first; t < len(p.Steps); t++ {
		tips := map[int]string{}
		for _, a := range p.Steps[t].Alerts {
			tips[p.Steps[t].IDs[a.Community]] += string(a.Kind) + ": " + a.Reason + "\n"
		}
		for _, l := range lanes {
			if tips[l.id] != "" {
				c.hover("", tips[l.id], func() { c.add(`<path class="alarm" d="M%.1f %.1fl7 12h-14z"/>`, x(t)+min(14, width/2), l.middle-6) })
			}
		}
	}
	title, notes := "Communities over time", []string{"A lane is a community, as thick as it is large; a ribbon between lanes is members that moved, and a red triangle a warning. Point at any for its numbers."}
	if len(p.Modes) > 1 && mode != "" {
		title += ": " + shortened(mode, longestName)
	}
	if all > len(lanes) {
		notes = append(notes, fmt.Sprintf("Of %s, these are the largest and some that changed.", words.Number(all)))
	}
	if first > 0 {
		notes = append(notes, fmt.Sprintf("Only the last %d snapshots are drawn.", mostColumns))
	}
	return []figure{c.figure(title, notes...)}
}

// ribbon is a band that leaves a and reaches b level.
func (c *canvas) ribbon(class string, a, b point, half float64) {
	c.add(`<path class="%s" d="M%.1[2]f %.1[4]fC%.1[8]f %.1[4]f %.1[8]f %.1[6]f %.1[3]f %.1[6]fV%.1[7]fC%.1[8]f %.1[7]f %.1[8]f %.1[5]f %.1[2]f %.1[5]fZ"/>`,
		class, a.x, b.x, a.y-half, a.y+half, b.y-half, b.y+half, (a.x+b.x)/2)
}
