package main

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method/evolution"
	"github.com/ringfinder/ringfinder/track"
)

// The groups to which something happens at eventStep. The rest are left alone.
const (
	merging, absorbed, splitting, dying, doubling, tightening, sleeping, infected = 0, 1, 2, 3, 4, 5, 6, 7
	groupCount, splitOff, newborn                                                 = 40, 40, 41
	eventStep, stepCount                                                          = 5, 8
)

// eventful is groups of 20 to 60 over time. In each step a node draws five edges within its group and one at random,
// and a tenth of the nodes move, of which three tenths are replaced by new ones.
type eventful struct {
	groups [][][]int32 // by step
	edges  []graph.Edges
	known  []string
	nodes  int
	random work.Random
}

func newEventful(seed uint64) *eventful {
	e, groups := &eventful{random: work.Stream(seed)}, make([][]int32, newborn+1)
	for g := range groupCount {
		groups[g] = e.fresh(20 + e.random.Below(41))
	}
	for t := range stepCount {
		if t > 0 {
			groups = e.stir(groups)
		}
		if t == eventStep {
			half, bad := len(groups[splitting])/2, e.fresh(2)
			groups[merging], groups[absorbed], groups[dying] = append(groups[merging], groups[absorbed]...), nil, nil
			groups[splitting], groups[splitOff] = slices.Clone(groups[splitting][:half]), groups[splitting][half:]
			groups[newborn], groups[doubling] = e.fresh(25), append(groups[doubling], e.fresh(len(groups[doubling]))...)
			groups[infected], e.known = append(groups[infected], bad...), []string{fmt.Sprint(bad[0]), fmt.Sprint(bad[1])}
		}
		active := slices.Clone(groups)
		if t == eventStep-2 || t == eventStep-1 {
			active[sleeping] = nil
		}
		e.groups, e.edges = append(e.groups, active), append(e.edges, e.link(active, t >= eventStep))
	}
	return e
}

func (e *eventful) fresh(n int) []int32 {
	e.nodes += n
	return work.Sequence(e.nodes)[e.nodes-n:]
}

func (e *eventful) stir(groups [][]int32) [][]int32 {
	next := make([][]int32, len(groups))
	for g, members := range groups {
		for _, u := range members {
			to := g
			if e.random.Float() < 0.1 && !slices.Contains(e.known, fmt.Sprint(u)) {
				for to = e.random.Below(len(groups)); groups[to] == nil; {
					to = e.random.Below(len(groups))
				}
				if e.random.Float() < 0.3 {
					u = e.fresh(1)[0]
				}
			}
			next[to] = append(next[to], u)
		}
	}
	return next
}

func (e *eventful) link(groups [][]int32, tightened bool) (edges graph.Edges) {
	all := slices.Concat(groups...)
	for g, members := range groups {
		draws := 5
		if g == tightening && tightened {
			draws = 15
		}
		for _, u := range members {
			for i := range draws + 1 {
				among := map[bool][]int32{true: members, false: all}[i < draws]
				if v := among[e.random.Below(len(among))]; v != u {
					edges.Sources, edges.Targets = append(edges.Sources, u), append(edges.Targets, v)
				}
			}
		}
	}
	return edges
}

// happening is an event or a warning of a true group.
type happening struct {
	kind        track.Kind
	step, group int
}

var plantedHappenings = []happening{
	{track.Birth, eventStep, newborn}, {track.Death, eventStep, dying}, {track.Split, eventStep, splitting}, {track.Merge, eventStep, merging}, {track.Return, eventStep, sleeping},
	{track.Surge, eventStep, doubling}, {track.Influx, eventStep, doubling}, {track.Tightening, eventStep, tightening}, {track.Contagion, eventStep, infected}, {track.Reawakening, eventStep, sleeping},
}

// These follow from what was planted, so they are not false.
var impliedHappenings = []happening{{track.Influx, eventStep, newborn}, {track.Dormant, eventStep, dying}, {track.Dormant, eventStep - 2, sleeping}}

// eventTally counts what was found of each planted happening, and what was found besides.
type eventTally struct {
	found                                 []float64
	falseEvents, falseAlerts, communities int
}

func (tally *eventTally) add(ctx context.Context, name string, k []int, seed uint64) error {
	e, options := newEventful(seed), evolution.Default()
	n, err := cut(ctx, "1", "", inSteps("node", "node", e.nodes, e.edges))
	if err != nil {
		return err
	}
	n.Modes[0].Known, options.K = e.known, k
	m, err := ringfinder.NewMethod(name)
	if err != nil {
		options.Variant = name
	}
	h, err := ringfinder.Evolve(ctx, n, m, options)
	if err != nil {
		return err
	}
	groupOf := map[int]int{} // by id, as of its last sighting
	met := make([]bool, len(plantedHappenings))
	judge := func(found happening, isFalse *int) {
		if at := slices.Index(plantedHappenings, found); at >= 0 && !met[at] {
			tally.found[at], met[at] = tally.found[at]+1, true
		} else if !slices.Contains(impliedHappenings, found) {
			*isFalse++
		}
	}
	for t, step := range h.Steps {
		for _, c := range step.Tracked() {
			groupOf[step.IDs[c]], tally.communities = e.groupOf(h, t, step.Communities[c].Members), tally.communities+min(t, 1)
		}
		for _, event := range step.Events {
			if group := groupOf[event.ID]; event.Kind == track.Split && group == splitOff {
				judge(happening{event.Kind, t, splitting}, &tally.falseEvents)
			} else if event.Kind != track.Growth && event.Kind != track.Shrink {
				judge(happening{event.Kind, event.Date(t), group}, &tally.falseEvents)
			}
		}
		for _, alert := range step.Alerts {
			judge(happening{alert.Kind, t, groupOf[step.IDs[alert.Community]]}, &tally.falseAlerts)
		}
	}
	return nil
}

// groupOf is the true group that has the most of some nodes.
func (e *eventful) groupOf(h *ringfinder.Evolution, t int, members []int32) int {
	counts := make([]int, newborn+1)
	for _, u := range members {
		id, _ := strconv.Atoi(h.Modes[0].Nodes.At(u))
		counts[slices.IndexFunc(e.groups[t], func(group []int32) bool { return slices.Contains(group, int32(id)) })]++
	}
	return slices.Index(counts, slices.Max(counts))
}

func plantedEvents(ctx context.Context, name string, k []int, seeds int) (*eventTally, error) {
	tally := &eventTally{found: make([]float64, len(plantedHappenings))}
	for seed := range seeds {
		if err := tally.add(ctx, name, k, uint64(seed+1)); err != nil {
			return nil, err
		}
	}
	return tally, nil
}

func (s *settings) eventsTable(ctx context.Context) error {
	const seeds = 50
	var names []string
	for _, planted := range plantedHappenings {
		names = append(names, string(planted.kind))
	}
	printHead([]string{"method"}, append(names, "all, as a share", "false events in 1,000", "false warnings in 1,000")...)
	for _, name := range []string{"louvain:resolution=2", "leiden:resolution=2", "leiden", "lpa", evolution.Online} {
		tally, err := plantedEvents(ctx, name, map[string][]int{evolution.Online: {groupCount}}[name], seeds)
		if err != nil {
			return err
		}
		cells := []string{name}
		for _, count := range tally.found {
			cells = append(cells, fmt.Sprint(count))
		}
		printRow(cells, mean(tally.found)/seeds, 1000*float64(tally.falseEvents)/float64(tally.communities), 1000*float64(tally.falseAlerts)/float64(tally.communities))
	}
	return nil
}
