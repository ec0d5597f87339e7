package track

import (
	"cmp"
	"slices"

	"github.com/ringfinder/ringfinder/internal/words"
)

// Kind is a kind of Event or of Alert.
type Kind string

// The kinds of event. A track that goes on within a tenth of its size has none.
const (
	Birth   Kind = "birth" // not in the first snapshot
	Growth  Kind = "growth"
	Shrink  Kind = "shrink"
	Merge   Kind = "merge" // the Others end in it
	Split   Kind = "split" // the Others are new, and come of it
	Dormant Kind = "dormant"
	Return  Kind = "return"
	Death   Kind = "death"
)

// Event is something that befell a track.
type Event struct {
	Kind         Kind
	ID           int
	Size, Before int   // members now, and when it was last seen
	Others       []int // ids, in increasing order
	// Missed is how many earlier steps running lacked it. A death dates from the first of them.
	Missed int
}

func (m *matching) nameEvents() {
	absorbed, children := map[int][]int{}, map[*Track][]int{}
	for _, t := range m.Tracks {
		_, lives := m.heirs[t]
		gone := Event{Kind: Dormant, ID: t.ID, Before: len(t.Front), Missed: t.Missed}
		switch {
		case lives:
		case m.from[t] != nil:
			into := m.from[t][0].community
			absorbed[into] = append(absorbed[into], t.ID)
		case t.Missed+1 >= m.Patience:
			gone.Kind = Death
			fallthrough
		case t.Missed == 0:
			m.Events = append(m.Events, gone)
		}
	}
	for _, c := range m.order {
		if m.heirOf[c] == nil && m.into[c] != nil {
			parent := m.into[c][0].track
			children[parent] = append(children[parent], m.IDs[c])
		} else if m.heirOf[c] == nil && m.Steps > 0 {
			m.Events = append(m.Events, Event{Kind: Birth, ID: m.IDs[c], Size: len(m.communities[c].Members)})
		}
	}
	for _, c := range m.order {
		t := m.heirOf[c]
		if t == nil {
			continue
		}
		size, before := len(m.communities[c].Members), len(t.Front)
		add := func(happened bool, kind Kind, others []int) {
			if happened {
				m.Events = append(m.Events, Event{kind, t.ID, size, before, others, t.Missed})
			}
		}
		alone := absorbed[c] == nil && children[t] == nil && t.Missed == 0
		add(t.Missed > 0, Return, nil)
		add(absorbed[c] != nil, Merge, absorbed[c])
		add(children[t] != nil, Split, children[t])
		add(alone && 10*size > 11*before, Growth, nil)
		add(alone && 10*size < 9*before, Shrink, nil)
	}
	slices.SortStableFunc(m.Events, func(a, b Event) int { return cmp.Compare(a.ID, b.ID) })
}

// Date is the step at which the event happened, given that at which it was noticed.
func (e Event) Date(noticed int) int {
	if e.Kind == Death {
		return noticed - e.Missed
	}
	return noticed
}

// Describe words the event, and calls other tracks by the given names.
func (e Event) Describe(name func(id int) string) string {
	const mostNamed = 5
	var others []string
	for _, id := range e.Others[:min(mostNamed, len(e.Others))] {
		others = append(others, name(id))
	}
	if len(e.Others) > mostNamed {
		others = append(others, words.Count(len(e.Others)-mostNamed, "other"))
	}
	now := words.Count(e.Size, "member")
	change := words.Number(e.Before) + " to " + now + "."
	switch e.Kind {
	case Birth:
		return "Appeared with " + now + "."
	case Growth:
		return "Grew from " + change
	case Shrink:
		return "Shrank from " + change
	case Merge:
		return "Took in " + words.List(others) + ", and went from " + change
	case Split:
		return "Gave rise to " + words.List(others) + ", and went from " + change
	case Return:
		return "Came back with " + now + ", after being missed " + words.Count(e.Missed, "time") + "."
	case Dormant:
		return "Went missing, with " + words.Count(e.Before, "member") + "."
	}
	return "Stayed missing, and so ended, with " + words.Count(e.Before, "member") + "."
}
