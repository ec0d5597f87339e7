// Package track follows communities from one snapshot to the next: it keeps their ids, names what befell them, and warns.
//
// Each step reads only that snapshot and what earlier ones left, so a later snapshot changes no earlier id or warning.
//
// Paper: Greene, Doyle and Cunningham (ASONAM 2010). Unlike there, an id passes to one community only, and a community is
// also linked to a front if they share most of the smaller, so that fivefold growth is no birth. The warnings are our own.
// Cost: O(members) time a step, for communities that do not overlap.
package track

import (
	"cmp"
	"slices"
)

// Smallest is the fewest members of a community that is tracked.
const Smallest = 3

// None is the id of a community that is too small to track.
const None = -1

// Options steer a Tracker.
type Options struct {
	Overlap   float64 // a community and a front are linked if their Jaccard index is above this
	Patience  int     // a track dies when it has been missed so many times running
	Sightings int     // how many it takes to know what is usual for a track
}

// Default returns the default options.
func Default() Options { return Options{Overlap: 0.2, Patience: 3, Sightings: 2} }

// Community is one of a snapshot. Nodes have the same numbers in every snapshot.
type Community struct {
	Members []int32 // in increasing order
	// Tightness is its inner weight for a member, over the snapshot's weight for a node.
	Tightness float64
	Known     int     // members that are known to be bad
	Fresh     int     // members that were never seen before
	FreshRate float64 // the share of such nodes in the snapshot
}

// Track is a chain of communities, of which Front is the latest.
type Track struct {
	ID     int
	Front  []int32
	Missed int // steps since then
	Known  int
	// The last sightings since it was last upset by a merge, a split or a warning.
	Sizes, Tightnesses []float64
}

// Tracker holds all that later steps need of earlier ones.
type Tracker struct {
	Options
	Tracks []*Track // the living, by id
	NextID int
	Steps  int

	lastHolder []int32 // by node, between steps all 0
}

// Step is what one snapshot showed.
type Step struct {
	IDs    []int // by community
	Events []Event
	Alerts []Alert
	Flows  []Flow
}

// Flow is the members that a community has of a front.
type Flow struct{ From, To, Members int }

// link ties a community to a front. One that is not firm rests only on holding most of the smaller.
type link struct {
	track     *Track
	community int
	shared    int
	jaccard   float64
	firm      bool
}

// matching is one step under way.
type matching struct {
	*Tracker
	Step
	communities []Community
	order       []int             // of the communities that are large enough, by their members
	into        [][]link          // by community, the best first
	from        map[*Track][]link // likewise
	heirOf      []*Track          // by community
	heirs       map[*Track]int
}

// Advance takes the communities of the next snapshot, in any order.
func (t *Tracker) Advance(communities []Community) Step {
	m := &matching{Tracker: t, communities: communities, into: make([][]link, len(communities)), from: map[*Track][]link{},
		heirOf: make([]*Track, len(communities)), heirs: map[*Track]int{}, Step: Step{IDs: slices.Repeat([]int{None}, len(communities))}}
	for c := range communities {
		if len(communities[c].Members) >= Smallest {
			m.order = append(m.order, c)
		}
	}
	slices.SortStableFunc(m.order, func(a, b int) int { return slices.Compare(communities[a].Members, communities[b].Members) })
	overlaps := m.overlaps()
	m.inherit(overlaps)
	for _, o := range overlaps {
		m.Flows = append(m.Flows, Flow{o.track.ID, m.IDs[o.community], o.shared})
	}
	m.nameEvents()
	upset := m.warn()
	m.moveFronts(upset)
	return m.Step
}

// overlaps lists every front and community that share a node, by falling Jaccard index.
func (m *matching) overlaps() (all []link) {
	type holder struct{ track, earlier int32 }
	holders := make([]holder, 1)
	for i, track := range m.Tracks {
		for _, u := range track.Front {
			if int(u) >= len(m.lastHolder) {
				m.lastHolder = append(m.lastHolder, make([]int32, int(u)+1-len(m.lastHolder))...)
			}
			holders, m.lastHolder[u] = append(holders, holder{int32(i), m.lastHolder[u]}), int32(len(holders))
		}
	}
	shared, met := make([]int, len(m.Tracks)), []int32(nil)
	for _, c := range m.order {
		members := m.communities[c].Members
		for _, u := range members {
			if int(u) >= len(m.lastHolder) {
				break
			}
			for at := m.lastHolder[u]; at != 0; at = holders[at].earlier {
				i := holders[at].track
				if shared[i]++; shared[i] == 1 {
					met = append(met, i)
				}
			}
		}
		for _, i := range met {
			jaccard := float64(shared[i]) / float64(len(members)+len(m.Tracks[i].Front)-shared[i])
			all, shared[i] = append(all, link{m.Tracks[i], c, shared[i], jaccard, jaccard > m.Overlap}), 0
		}
		met = met[:0]
	}
	for _, track := range m.Tracks {
		for _, u := range track.Front {
			m.lastHolder[u] = 0
		}
	}
	slices.SortStableFunc(all, func(a, b link) int { return cmp.Or(cmp.Compare(b.jaccard, a.jaccard), a.track.ID-b.track.ID) })
	return all
}

// inherit gives each id to the best community that is still free, and fresh ids to the rest.
func (m *matching) inherit(overlaps []link) {
	for _, l := range overlaps {
		if smaller := min(len(l.track.Front), len(m.communities[l.community].Members)); !l.firm && (l.shared < Smallest || 2*l.shared <= smaller) {
			continue
		}
		m.into[l.community], m.from[l.track] = append(m.into[l.community], l), append(m.from[l.track], l)
		if _, taken := m.heirs[l.track]; !taken && m.heirOf[l.community] == nil {
			m.heirs[l.track], m.heirOf[l.community], m.IDs[l.community] = l.community, l.track, l.track.ID
		}
	}
	for _, c := range m.order {
		if m.heirOf[c] == nil {
			m.IDs[c] = m.NextID
			m.NextID++
		}
	}
}

func (m *matching) moveFronts(upset []bool) {
	const remembered = 3
	m.Tracks = slices.DeleteFunc(m.Tracks, func(t *Track) bool {
		_, lives := m.heirs[t]
		t.Missed++
		return !lives && (m.from[t] != nil || t.Missed >= m.Patience)
	})
	for _, c := range m.order {
		t, community := m.heirOf[c], m.communities[c]
		if t == nil {
			t = &Track{ID: m.IDs[c]}
			m.Tracks = append(m.Tracks, t)
		}
		forgotten := max(0, len(t.Sizes)+1-remembered)
		if upset[c] {
			forgotten = len(t.Sizes)
		}
		t.Front, t.Missed, t.Known = community.Members, 0, community.Known
		t.Sizes, t.Tightnesses = append(t.Sizes[forgotten:], float64(len(t.Front))), append(t.Tightnesses[forgotten:], community.Tightness)
	}
	m.Steps++
}
