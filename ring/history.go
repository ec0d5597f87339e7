package ring

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/cespare/xxhash/v2"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/track"
)

// What a ring is to the previous run.
const (
	New       = "new"       // its id was not listed there
	Merged    = "merged"    // it took in another ring
	Grown     = "grown"     // it has a member that it lacked
	Unchanged = "unchanged" // it has no new member, though it may have lost some
)

// A ring that is missing keeps its claim to its id for so many runs. The first of its sightings is kept, and the latest of the rest.
const patience, mostSightings = 30, 50

// History is what a run hands on to the next. Its JSON is part of the format of a run folder.
type History struct {
	Runs  int       `json:"runs"`
	Rings []Tracked `json:"rings"` // those that are listed or may come back, the oldest first
	// Ended has the ids that are never to be used again, each with the ring that it merged into, or "".
	Ended map[string]string `json:"ended"`
}

// Tracked is a ring as it was last listed.
type Tracked struct {
	ID          string     `json:"ring"`
	Members     []string   `json:"members"`
	Missed      int        `json:"missed,omitempty"` // runs since then
	Known       int        `json:"known,omitempty"`
	Sizes       []float64  `json:"usual_sizes"`
	Tightnesses []float64  `json:"usual_tightnesses"`
	Past        []Sighting `json:"past"`
}

// Sighting is a ring in one run. Of several runs in a row that changed nothing, only the last has one.
type Sighting struct {
	Run     int     `json:"run"`  // from 1
	Time    string  `json:"time"` // up to which the run's data went
	Rank    int     `json:"rank"`
	Score   float64 `json:"score"`
	Grade   string  `json:"grade"`
	Size    int     `json:"size"`
	Status  string  `json:"status"`
	Change  string  `json:"change,omitempty"`
	Verdict string  `json:"verdict,omitempty"`
}

// Previous is an earlier run on the same population.
type Previous struct {
	History
	Accounts *ids.List
}

// succession matches the rings of a queue to those of the previous run.
type succession struct {
	*Queue
	previous *Previous
	tracker  *track.Tracker
	fronts   [][]int32 // by number in the tracker, which is the place in previous.Rings for those that were there
	names    []string  // likewise
	step     track.Step
	events   map[int][]track.Event
}

// follow gives the rings their ids and says what changed. Without a previous run, all are new and none raises an alert.
func (q *Queue) follow(e *link.Evidence, previous *Previous, verdicts *Verdicts) {
	s := &succession{Queue: q, previous: cmp.Or(previous, &Previous{}), events: map[int][]track.Event{}}
	s.restore(e.Accounts)
	s.step = s.tracker.Advance(s.communities(e))
	s.nameNew()
	q.heed(verdicts)
	for _, event := range s.step.Events {
		for _, id := range append([]int{event.ID}, event.Others...) {
			s.events[id] = append(s.events[id], event)
		}
	}
	now := e.Clock.Format(e.Until())
	for r := range q.Rings {
		s.describe(&q.Rings[r], s.step.IDs[r], now)
	}
	if previous != nil {
		s.alert()
	}
	s.record()
}

// restore numbers the earlier members as this run does, and those that it lacks after its own.
func (s *succession) restore(accounts *ids.List) {
	options := track.Default()
	options.Patience, options.Sightings = patience, 1
	s.tracker = &track.Tracker{Options: options, NextID: len(s.previous.Rings), Steps: s.previous.Runs}
	var members []string
	for _, t := range s.previous.Rings {
		members = append(members, t.Members...)
	}
	numbers, absent := accounts.Find(members...), 0
	for i, a := range numbers {
		if a == ids.None {
			numbers[i], absent = int32(accounts.Len()+absent), absent+1
		}
	}
	if absent > 0 && absent == len(numbers) {
		s.Warnings = append(s.Warnings, "no member of the previous run's rings is in these tables; check that it is of the same accounts, with ids written alike")
	}
	for id, t := range s.previous.Rings {
		s.fronts, s.names, numbers = append(s.fronts, sorted.Distinct(numbers[:len(t.Members)])), append(s.names, t.ID), numbers[len(t.Members):]
		s.tracker.Tracks = append(s.tracker.Tracks, &track.Track{ID: id, Front: s.fronts[id], Missed: t.Missed, Known: t.Known,
			Sizes: slices.Clone(t.Sizes), Tightnesses: slices.Clone(t.Tightnesses)})
	}
}

func (s *succession) communities(e *link.Evidence) []track.Community {
	fresh, freshCount := s.freshAccounts(e.Accounts)
	rows := 0
	for _, t := range e.Tables {
		rows += t.Rows()
	}
	all := make([]track.Community, len(s.Rings))
	for r := range s.Rings {
		ring, c := &s.Rings[r], &all[r]
		for _, m := range ring.Members {
			if c.Members = append(c.Members, m.Account); fresh != nil && fresh[m.Account] {
				c.Fresh++
			}
		}
		slices.Sort(c.Members)
		c.Known, c.FreshRate = ring.Known, float64(freshCount)/float64(e.Accounts.Len())
		c.Tightness = float64(ring.innerRows()) / float64(len(c.Members)) / (float64(rows) / float64(e.Accounts.Len()))
	}
	return all
}

// freshAccounts marks those that the previous run lacked, by hashes of 64 bits.
func (s *succession) freshAccounts(accounts *ids.List) (fresh []bool, count int) {
	if s.previous.Accounts == nil {
		return nil, 0
	}
	var keys []uint64
	var numbers []int32
	for _, list := range []*ids.List{s.previous.Accounts, accounts} {
		for a := range int32(list.Len()) {
			keys, numbers = append(keys, xxhash.Sum64(list.Bytes(a))), append(numbers, int32(len(numbers)-s.previous.Accounts.Len()))
		}
	}
	radix.Sort(keys, numbers)
	fresh = make([]bool, accounts.Len())
	for lo := range radix.Runs(keys) {
		if numbers[lo] >= 0 { // the sort is stable, so an earlier account would stand first
			fresh[numbers[lo]], count = true, count+1
		}
	}
	return fresh, count
}

// innerRows counts the rows in which members share a value, pay one another or act together.
func (r *Ring) innerRows() (rows int) {
	for _, v := range r.Values {
		for _, use := range v.Uses {
			rows += use.Count
		}
	}
	for _, p := range r.Payments {
		rows += p.Count
	}
	for _, w := range r.Waves {
		rows += len(w.Acts)
	}
	return rows
}

// nameNew names each new ring after its oldest member, so that even runs that know nothing of each other mostly agree.
func (s *succession) nameNew() {
	taken := map[string]bool{}
	for _, name := range s.names {
		taken[name] = true
	}
	for name := range s.previous.Ended {
		taken[name] = true
	}
	s.names = append(s.names, make([]string, s.tracker.NextID-len(s.names))...)
	for r, id := range s.step.IDs {
		for number := uint32(xxhash.Sum64String(s.Rings[r].Members[0].ID)); s.names[id] == ""; number++ {
			if name := fmt.Sprintf("R%08x", number); !taken[name] {
				s.names[id], taken[name] = name, true
			}
		}
		s.Rings[r].ID = s.names[id]
	}
}

func (s *succession) describe(r *Ring, id int, now string) {
	var front []int32
	var changes []string
	if r.Status = New; id < len(s.fronts) {
		r.Status, front, r.Past = Unchanged, s.fronts[id], slices.Clone(s.previous.Rings[id].Past)
	}
	for m := range r.Members {
		if r.Members[m].Joined = !sorted.Has(front, r.Members[m].Account); r.Members[m].Joined {
			r.Joined++
		}
	}
	if r.Left = len(front) - (len(r.Members) - r.Joined); front != nil && r.Joined > 0 {
		r.Status, changes = Grown, append(changes, words.Count(r.Joined, "member")+" joined.")
	}
	if r.Left > 0 {
		changes = append(changes, words.Count(r.Left, "member")+" left.")
	}
	for _, event := range s.events[id] {
		switch {
		case event.ID != id:
			changes = append(changes, "Split from "+s.names[event.ID]+".")
		case event.Kind == track.Growth || event.Kind == track.Shrink || event.Kind == track.Birth:
		default:
			if changes = append(changes, event.Describe(func(id int) string { return s.names[id] })); event.Kind == track.Return {
				r.Status = New
			} else if event.Kind == track.Merge {
				r.Status = Merged
			}
		}
	}
	r.Change = strings.Join(changes, " ")
	if last := len(r.Past) - 1; last > 0 && r.Change+r.Past[last].Change == "" && r.Past[last].Grade == r.Grade && r.Past[last].Verdict == r.Verdict {
		r.Past = r.Past[:last]
	} else if len(r.Past) >= mostSightings {
		r.Past = slices.Delete(r.Past, 1, 2)
	}
	r.Past = append(r.Past, Sighting{s.previous.Runs + 1, now, r.Rank, r.Score, r.Grade, len(r.Members), r.Status, r.Change, r.Verdict})
}

func (s *succession) record() {
	s.History = History{Runs: s.previous.Runs + 1, Rings: []Tracked{}, Ended: map[string]string{}}
	maps.Copy(s.History.Ended, s.previous.Ended)
	for _, event := range s.step.Events {
		if event.Kind == track.Death {
			s.History.Ended[s.names[event.ID]] = ""
		}
		for i := 0; i < len(event.Others) && event.Kind == track.Merge; i++ {
			s.History.Ended[s.names[event.Others[i]]] = s.names[event.ID]
		}
	}
	listed := map[int]*Ring{}
	for r, id := range s.step.IDs {
		listed[id] = &s.Rings[r]
	}
	for _, t := range s.tracker.Tracks {
		kept := Tracked{ID: s.names[t.ID], Missed: t.Missed, Known: t.Known, Sizes: t.Sizes, Tightnesses: t.Tightnesses}
		if r := listed[t.ID]; r == nil {
			kept.Members, kept.Past = s.previous.Rings[t.ID].Members, s.previous.Rings[t.ID].Past
			if t.Missed == 1 {
				s.Gone++
			}
		} else {
			kept.Members, kept.Past = r.memberIDs(), r.Past
		}
		s.History.Rings = append(s.History.Rings, kept)
	}
}
