package plots

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method/evolution"
	"github.com/ringfinder/ringfinder/track"
)

const mostHappenings, mostInGrid = 100, 10

// EvolutionPage is what Evolution shows.
type EvolutionPage struct {
	Title    string
	Facts    []Fact
	Warnings []string
	*evolution.History

	times, modes []string // by step; by id
}

type evolutionBody struct {
	Flows, Interactions []figure
	Lists               []happenings
}

type happenings struct {
	Title, Note string
	First       bool // it stands above the drawings
	Rows        []happening
}

type happening struct{ Time, Kind, Colour, Community, Text string }

// Evolution writes a page with the warnings, a flow diagram of the communities over time, and their events.
func Evolution(w io.Writer, page EvolutionPage) error {
	page.modes = page.ModeNames()
	for _, s := range page.Snapshots {
		page.times = append(page.times, page.Clock.Format(s.Start))
	}
	for _, zeros := range []string{"Z", ":00", "T00:00"} {
		if !slices.ContainsFunc(page.times, func(t string) bool { return !strings.HasSuffix(t, zeros) }) {
			for t := range page.times {
				page.times[t] = strings.TrimSuffix(page.times[t], zeros)
			}
		}
	}
	for t := range page.times {
		page.times[t] = strings.Replace(page.times[t], "T", " ", 1)
	}
	alerts, events := page.happenings()
	body := evolutionBody{Interactions: page.interactions(), Lists: []happenings{
		latest("Warnings", "warning", "alerts.csv", "Each comes from its own snapshot and earlier ones only.", alerts),
		latest("Events", "event", "events.csv", "A community is the same as an earlier one if they share enough members.", events)}}
	body.Lists[0].First = len(alerts) <= 12
	for _, mode := range page.Modes {
		if page.ByMode || len(page.Modes) == 1 {
			body.Flows = append(body.Flows, page.drawFlows(mode.Name)...)
		}
	}
	body.Flows = append(body.Flows, page.drawFlows("")...)
	headline := fmt.Sprintf("%s among %s of %s, in %s from %s to %s.", words.Count(len(page.modes), "community"), words.Count(page.Len(), "node"),
		words.Count(len(page.Modes), "mode"), words.Count(len(page.Steps), "snapshot"), page.times[0], page.times[len(page.times)-1])
	return frame{page.Title, headline, page.Facts, page.Warnings, body}.write(w, "evolution.html")
}

func latest(title, noun, file, note string, all []happening) happenings {
	slices.Reverse(all)
	switch {
	case all == nil:
		note = "There are none."
	case len(all) > mostHappenings:
		note += fmt.Sprintf(" These are the latest %d of %s; %s has them all.", mostHappenings, words.Count(len(all), noun), file)
	default:
		note += " The latest is first."
	}
	return happenings{Title: title, Note: note, Rows: all[:min(mostHappenings, len(all))]}
}

func (p EvolutionPage) name(id int) string {
	if id == track.None {
		return "too small to track"
	} else if len(p.Modes) == 1 {
		return fmt.Sprint("#", id)
	}
	return strings.TrimSpace(fmt.Sprint(shortened(p.modes[id], 14), " #", id))
}

func (p EvolutionPage) happenings() (alerts, events []happening) {
	for t, step := range p.Steps {
		for _, a := range step.Alerts {
			id := step.IDs[a.Community]
			alerts = append(alerts, happening{p.times[t], string(a.Kind), colour(id), p.name(id), a.Reason})
		}
		for _, e := range step.Events {
			events = append(events, happening{p.times[e.Date(t)], string(e.Kind), colour(e.ID), p.name(e.ID), e.Describe(func(id int) string { return fmt.Sprint("#", id) })})
		}
	}
	return alerts, events
}

func (p EvolutionPage) interactions() (figures []figure) {
	step := p.Steps[len(p.Steps)-1]
	for r, ends := range p.Relations {
		own := slices.DeleteFunc(slices.Clone(step.Interactions), func(x evolution.Interaction) bool {
			return x.Relation != r || step.IDs[x.From] == track.None || step.IDs[x.To] == track.None
		})
		if len(own) == 0 {
			continue
		}
		weightiest := func(end func(evolution.Interaction) int32) []int {
			weights := map[int]float64{}
			for _, x := range own {
				weights[step.IDs[end(x)]] += x.Weight
			}
			all := slices.SortedFunc(maps.Keys(weights), func(a, b int) int { return cmp.Or(cmp.Compare(weights[b], weights[a]), a-b) })
			return slices.Sorted(slices.Values(all[:min(mostInGrid, len(all))]))
		}
		rows, cols := weightiest(func(x evolution.Interaction) int32 { return x.From }), weightiest(func(x evolution.Interaction) int32 { return x.To })
		const left, top, height = 44, 18, 22
		c, width := newCanvas(thirdWidth, top+height*float64(len(rows))), min(60, (thirdWidth-left)/float64(len(cols)))
		centre := func(i, j int) point { return point{left + width*(float64(j)+0.5), top + height*(float64(i)+0.5)} }
		for i, id := range rows {
			c.text("end name", point{left - 6, centre(i, 0).y}, fmt.Sprint("#", id))
		}
		for j, id := range cols {
			c.text("name small", point{centre(0, j).x, 7}, fmt.Sprint("#", id))
		}
		greatest := slices.MaxFunc(own, func(a, b evolution.Interaction) int { return cmp.Compare(a.Lift, b.Lift) }).Lift
		for _, x := range own {
			if i, j := slices.Index(rows, step.IDs[x.From]), slices.Index(cols, step.IDs[x.To]); i >= 0 && j >= 0 {
				c.hover("", fmt.Sprintf("%s to %s: weight %s, which is %s of the first one’s", p.name(rows[i]), p.name(cols[j]), number(x.Weight), percent(x.Share)), func() {
					c.rect(heat(x.Lift/greatest), around(centre(i, j), width/2-1, height/2-1))
					c.text("count small", centre(i, j), fmt.Sprintf("%.1f", x.Lift))
				})
			}
		}
		figures = append(figures, c.figure(shortened(p.Modes[ends[0]].Name, 20)+" (rows) and "+shortened(p.Modes[ends[1]].Name, 20)))
	}
	return figures
}
