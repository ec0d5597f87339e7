package evolution

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/track"
)

// History is the communities of every snapshot, under ids that last.
type History struct {
	*Network
	Steps    []Step // by snapshot
	K        []int
	ByMode   bool // each community is of one mode; otherwise it may span them
	Warnings []string
}

// Step is what one snapshot showed. The IDs, and the Community of an alert, go by the places in Cover.
type Step struct {
	track.Step
	Cover        *graph.Cover      // over the snapshot's rows
	Communities  []track.Community // the same in the network's numbers, with their measures
	Interactions []Interaction
}

func (h *History) follow(ctx context.Context, covers []*graph.Cover, options track.Options) ([]Step, error) {
	steps, known := make([]Step, len(covers)), make([]bool, h.Len())
	err := h.eachSnapshot(ctx, "measuring communities", work.Sequence(len(steps)), func(ctx context.Context, t int) (err error) {
		steps[t].Cover, steps[t].Communities = covers[t], make([]track.Community, covers[t].Len())
		return h.measure(ctx, h.Snapshots[t], &steps[t])
	})
	if err != nil {
		return nil, err
	}
	for _, mode := range h.Modes {
		for _, u := range mode.Nodes.Find(mode.Known...) {
			if u != ids.None {
				known[mode.First+u] = true
			}
		}
	}
	tracker, seen := &track.Tracker{Options: options}, make([]bool, h.Len())
	for t, s := range h.Snapshots {
		freshRates := make([]float64, len(h.Modes))
		for mode := range freshRates {
			own := s.Nodes[s.bounds[mode]:s.bounds[mode+1]]
			freshRates[mode] = float64(len(own)-count(seen, own)) / float64(max(1, len(own)))
		}
		for k := range steps[t].Communities {
			c, rows := &steps[t].Communities[k], covers[t].Of(int32(k))
			c.Members = make([]int32, len(rows))
			for i, row := range rows {
				c.Members[i] = s.Nodes[row]
			}
			c.Known, c.Fresh = count(known, c.Members), len(rows)-count(seen, c.Members)
			for mode, rate := range freshRates {
				c.FreshRate += rate * float64(len(s.part(rows, mode))) / float64(max(1, len(rows)))
			}
		}
		for _, u := range s.Nodes {
			seen[u] = true
		}
		steps[t].Step = tracker.Advance(steps[t].Communities)
	}
	return steps, ctx.Err()
}

func count(marked []bool, nodes []int32) (n int) {
	for _, u := range nodes {
		if marked[u] {
			n++
		}
	}
	return n
}

// part is those of some rows, in increasing order, that are of one mode.
func (s *Snapshot) part(rows []int32, mode int) []int32 {
	return rows[sorted.Place(rows, int32(s.bounds[mode])):sorted.Place(rows, int32(s.bounds[mode+1]))]
}

// warnFrom replaces the alerts by those of communities that were found from the past alone.
// Each is put to the community shown that has the most of its members.
func (h *History) warnFrom(ctx context.Context, past []*graph.Cover, options track.Options) error {
	steps, err := h.follow(ctx, past, options)
	for t, step := range steps {
		shown := &h.Steps[t]
		if shown.Alerts = step.Alerts; step.Alerts == nil {
			continue
		}
		place, _ := shown.Cover.Partition()
		for i, alert := range shown.Alerts {
			shared := make([]int, shown.Cover.Len())
			for _, row := range step.Cover.Of(int32(alert.Community)) {
				if place[row] != graph.Unassigned {
					shared[place[row]]++
				}
			}
			shown.Alerts[i].Community = slices.Index(shared, slices.Max(shared))
		}
	}
	return err
}

// Tracked lists the places of the step's communities that have an id, in the order of those.
func (s *Step) Tracked() []int32 {
	places := slices.DeleteFunc(work.Sequence(len(s.IDs)), func(k int32) bool { return s.IDs[k] == track.None })
	slices.SortFunc(places, func(a, b int32) int { return s.IDs[a] - s.IDs[b] })
	return places
}

// ModeName is that of a community. It is empty if communities may span several.
func (h *History) ModeName(c track.Community) string {
	if !h.ByMode && len(h.Modes) > 1 {
		return ""
	}
	return h.Modes[h.ModeOf(c.Members[0])].Name
}

// ModeNames has the ModeName of each id.
func (h *History) ModeNames() (names []string) {
	for _, step := range h.Steps {
		for _, k := range step.Tracked() {
			if step.IDs[k] == len(names) {
				names = append(names, h.ModeName(step.Communities[k]))
			}
		}
	}
	return names
}
