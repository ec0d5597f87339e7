package track

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/testkit"
)

// nodes takes pairs of a first and a last.
func nodes(ends ...int32) (c Community) {
	for pair := range slices.Chunk(ends, 2) {
		for u := pair[0]; u <= pair[1]; u++ {
			c.Members = append(c.Members, u)
		}
	}
	c.Tightness = 1
	return c
}

func with(c Community, change func(*Community)) Community {
	change(&c)
	return c
}

func story(snapshots ...[]Community) string {
	tracker, lines := &Tracker{Options: Default()}, []string{}
	for _, snapshot := range snapshots {
		step := tracker.Advance(snapshot)
		line := fmt.Sprint(step.IDs)
		for _, e := range step.Events {
			line += strings.TrimSuffix(fmt.Sprintf(" %s %d%v", e.Kind, e.ID, e.Others), "[]")
		}
		for _, a := range step.Alerts {
			line += fmt.Sprintf(" %s! %v/%v", a.Kind, a.Value, a.Usual)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "; ")
}

func TestStories(t *testing.T) {
	type all = []Community
	ten, other := nodes(1, 10), nodes(101, 120)
	tight := with(ten, func(c *Community) { c.Tightness = 2.5 })
	known := func(c Community, n int) Community { return with(c, func(c *Community) { c.Known = n }) }
	for want, snapshots := range map[string][][]Community{
		"[0 -1]; [0 -1]; [0 -1]":                               slices.Repeat([]all{{ten, nodes(20, 21)}}, 3),
		"[0]; [1 0] split 0[1]; [0] merge 0[1]":                {{ten}, {nodes(7, 10), nodes(1, 6)}, {ten}},
		"[0]; [0 1] growth 0 birth 1; [0 1] shrink 0":          {{ten}, {nodes(1, 12), other}, {ten, other}},
		"[0]; [] dormant 0; [0] return 0":                      {{ten}, nil, {ten}},
		"[0]; [] dormant 0; []; [0] return 0 reawakening! 2/0": {{ten}, nil, nil, {ten}},
		"[0]; [] dormant 0; []; [] death 0; [1] birth 1":       {{ten}, nil, nil, nil, {ten}},
		"[0]; [0]; [0] growth 0 surge! 80/10; [0]; [0]":        {{ten}, {ten}, {nodes(1, 80)}, {nodes(1, 80)}, {nodes(1, 80)}},
		"[0]; [0] growth 0; [0]":                               {{ten}, {nodes(1, 40)}, {nodes(1, 40)}},
		"[0 1]; [0 1]; [1] merge 1[0]; [1]":                    {{ten, other}, {ten, other}, {nodes(1, 10, 101, 120)}, {nodes(1, 10, 101, 120)}},
		"[0]; [0]; [0] tightening! 2.5/1; [0]":                 {{ten}, {ten}, {tight}, {tight}},
		"[0]; [0]; [0]; [0]":                                   {{ten}, {known(ten, 1)}, {known(ten, 5)}, {ten}},
		"[0]; [0] contagion! 2/0; [0]":                         {{ten}, {known(ten, 2)}, {known(ten, 2)}},
		"[0 1]; [1] merge 1[0] contagion! 1/0":                 {{known(ten, 1), other}, {known(nodes(1, 10, 101, 120), 1)}},
		"[0 1]; [0 1]":                                         {{nodes(1, 10), nodes(11, 20)}, {nodes(1, 6, 11, 14), nodes(7, 10, 15, 20)}},
		"[0]; [0 1 2 3 4 5] split 0[1 2 3 4 5]":                {{nodes(1, 18)}, {nodes(1, 3), nodes(4, 6), nodes(7, 9), nodes(10, 12), nodes(13, 15), nodes(16, 18)}},
		"[0 1]; [0 1]; [1] merge 1[0] surge! 43/20":            {{nodes(1, 3), other}, {nodes(1, 3), other}, {nodes(1, 3, 101, 140)}},
		"[0]; [0 1] birth 1 influx! 20/2":                      {{ten}, {with(ten, func(c *Community) { c.Fresh, c.FreshRate = 5, 0.5 }), with(other, func(c *Community) { c.Fresh, c.FreshRate = 20, 0.1 })}},
	} {
		if got := story(snapshots...); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
	}
}

func TestIdsAreNeverReusedAndOrderDoesNotMatter(t *testing.T) {
	for seed := range 100 {
		r, plain, shuffled, ended := testkit.Random(seed), &Tracker{Options: Default()}, &Tracker{Options: Default()}, map[int]bool{}
		for range 12 {
			var snapshot []Community
			for range r.IntN(8) { // they may overlap
				first := r.Int32N(60)
				snapshot = append(snapshot, nodes(first, first+r.Int32N(15)))
			}
			slices.SortFunc(snapshot, func(a, b Community) int { return slices.Compare(a.Members, b.Members) })
			snapshot = slices.CompactFunc(snapshot, func(a, b Community) bool { return slices.Equal(a.Members, b.Members) })
			reversed := slices.Clone(snapshot)
			slices.Reverse(reversed)
			step, again := plain.Advance(snapshot), shuffled.Advance(reversed)
			if slices.Reverse(again.IDs); !slices.Equal(step.IDs, again.IDs) || !reflect.DeepEqual(step.Events, again.Events) || !reflect.DeepEqual(step.Flows, again.Flows) {
				t.Fatalf("seed %d: the order matters", seed)
			}
			var used []int32
			for _, id := range step.IDs {
				if ended[id] || id != None && slices.Contains(used, int32(id)) {
					t.Fatalf("seed %d: %d is used again", seed, id)
				} else if id != None {
					used = append(used, int32(id))
				}
			}
			for _, e := range step.Events {
				for _, id := range map[Kind][]int{Merge: e.Others, Death: {e.ID}}[e.Kind] {
					ended[id] = true
				}
			}
			if len(plain.Tracks)+len(ended) != plain.NextID || len(sorted.Distinct(used)) > len(plain.Tracks) {
				t.Fatalf("seed %d: a track vanished without a merge or a death", seed)
			}
		}
	}
}

func TestTheBinomialTail(t *testing.T) {
	testkit.Near(t, "three heads or more in four", chanceOfAtLeast(3, 4, 0.5), 5.0/16)
	testkit.Near(t, "the certain and the impossible", chanceOfAtLeast(5, 9, 1)-chanceOfAtLeast(5, 9, 0), 1)
}
