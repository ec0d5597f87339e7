package dense

import (
	"cmp"
	"context"
	"errors"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// SynchroTrapOptions say when two accounts are linked.
type SynchroTrapOptions struct {
	Window     table.Time // two actions on one object match when at most this far apart
	Nearest    int        // and when at most this many places apart, which bounds the cost of a hot object
	Matches    int        // the fewest objects on which a linked pair matches
	Similarity float64    // the least Jaccard index: objects matched, over objects that either acted on
	Surprise   float64    // the least surprise of the matches, in nats; −Inf for no such test
	Smallest   int        // the fewest accounts in a group
}

// DefaultSynchroTrap links by surprise, not by similarity, which camouflage dilutes.
func DefaultSynchroTrap() SynchroTrapOptions {
	return SynchroTrapOptions{Window: 48 * 3600_000, Nearest: 10, Matches: 2, Surprise: 3, Smallest: 3}
}

// SynchroTrap links accounts that act on the same objects at the same times, and
// returns the connected groups. hot counts the actions whose window held more
// than Nearest later ones.
//
// Paper: Cao, Yang, Yu and Palow (2014), doi:10.1145/2660267.2660269.
// Cost: O(Nearest · actions), however hot an object is.
// Unlike the paper, a pair matches at most once on an object, so that a shared
// subscription is one match; and its matches can be tested against chance. A match
// k places apart has the surprise ln(M / 2k·d·d′), with M actions in all and d, d′
// objects for the two accounts; from the sum comes ln(accounts), for the choice of partner.
func (x *Actions) SynchroTrap(ctx context.Context, o SynchroTrapOptions) (groups [][]int32, hot int, err error) {
	if o.Window < 0 || o.Nearest < 1 || o.Matches < 1 || o.Smallest < 2 {
		return nil, 0, errors.New("SynchroTrap needs a window of 0 or more, Nearest and Matches of 1 or more, and Smallest of 2 or more")
	}
	windows := work.Large[window](x.Len())
	cut, err := work.Gather(ctx, len(x.Start)-1, 16, func(_, lo, hi int) int { return x.measure(windows, int32(lo), int32(hi), o) })
	for _, count := range cut {
		hot += count
	}
	sets := graph.NewSets(len(x.Breadth))
	matchers := work.NewPerWorker(ctx, func() *matcher { return &matcher{Actions: x, SynchroTrapOptions: o, windows: windows} })
	err = cmp.Or(err, work.Ranges(ctx, len(sets), 2048, func(worker, lo, hi int) {
		m := matchers.Get(worker)
		for a := int32(lo); a < int32(hi); a++ {
			if int(x.Breadth[a]) >= o.Matches {
				m.meet(a)
				m.link(a, sets)
			}
		}
	}))
	if err != nil {
		return nil, 0, err
	}
	return sets.Partition().Prune(o.Smallest).Groups(), hot, nil
}

// window is the actions that one action can match: from to to−1. Found in one
// pass in order, it spares the pass by account most of its cache misses.
type window struct{ object, from, to int32 }

func (x *Actions) measure(windows []window, firstObject, endObject int32, o SynchroTrapOptions) (hot int) {
	reach := int32(min(o.Nearest, x.Len()))
	for object := firstObject; object < endObject; object++ {
		from, to, end := x.Start[object], x.Start[object], x.Start[object+1]
		for i := from; i < end; i++ {
			for from < i && !x.within(from, i, o.Window) {
				from++
			}
			for to = max(to, i+1); to < end && x.within(i, to, o.Window); to++ {
			}
			if to-i-1 > reach && int(x.Breadth[x.Accounts[i]]) >= o.Matches {
				hot++
			}
			windows[i] = window{object, i - min(i-from, reach), i + 1 + min(to-i-1, reach)}
		}
	}
	return hot
}

// matcher holds one account's meetings with accounts of higher numbers.
type matcher struct {
	*Actions
	SynchroTrapOptions
	windows, own []window
	meetings     []meeting
	warmed       int32 // keeps the compiler from dropping the early loads
}

type meeting struct{ other, object, places int32 }

func (m *matcher) meet(a int32) {
	m.meetings, m.own = m.meetings[:0], m.own[:0]
	actions := m.Of(a)
	// Two short loops of independent loads, so that their cache misses overlap.
	for _, i := range actions {
		m.own = append(m.own, m.windows[i])
	}
	for _, w := range m.own {
		m.warmed += m.Accounts[w.from] + m.Accounts[w.to-1]
	}
	for at, w := range m.own {
		for j := w.from; j < w.to; j++ {
			if b := m.Accounts[j]; b > a {
				m.meetings = append(m.meetings, meeting{b, w.object, max(j-actions[at], actions[at]-j)})
			}
		}
	}
}

func (m *matcher) link(a int32, sets graph.Sets) {
	meetings := m.meetings
	if m.Matches > 1 {
		meetings = repeated(meetings)
	}
	slices.SortFunc(meetings, func(p, q meeting) int { return int(cmp.Or(p.other-q.other, p.object-q.object)) })
	for i := 0; i < len(meetings); {
		b, matches, surprise := meetings[i].other, 0, -math.Log(float64(m.active))
		for i < len(meetings) && meetings[i].other == b {
			object, places := meetings[i].object, meetings[i].places
			for ; i < len(meetings) && meetings[i].other == b && meetings[i].object == object; i++ {
				places = min(places, meetings[i].places)
			}
			matches++
			surprise += math.Log(float64(m.Len()) / (2 * float64(places) * float64(m.Breadth[a]) * float64(m.Breadth[b])))
		}
		if matches >= m.Matches && surprise >= m.Surprise && float64(matches) >= m.Similarity*float64(int(m.Breadth[a]+m.Breadth[b])-matches) {
			sets.Join(a, b)
		}
	}
}

// repeated drops most meetings with accounts that are met only once, which is
// nearly all of them, by a filter small enough to stay in the nearest cache.
func repeated(meetings []meeting) []meeting {
	var once, twice [64]uint64
	for _, m := range meetings {
		word, bit := m.other>>6&63, uint64(1)<<(m.other&63)
		twice[word] |= once[word] & bit
		once[word] |= bit
	}
	return slices.DeleteFunc(meetings, func(m meeting) bool { return twice[m.other>>6&63]>>(m.other&63)&1 == 0 })
}
