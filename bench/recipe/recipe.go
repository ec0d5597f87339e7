// Package recipe is a baseline: a plain, fixed way from events to ranked rings,
// which the product is measured against and shares no detecting code with.
//
// Each link between two accounts gets a surprise w, in nats: how rare its kind is,
// plus how oddly close in time. Rings are cut from the maximum spanning forest of
// the links and ranked by w. It reads no label and has no setting. Do not tune it:
// its worth as a yardstick is that it stays put.
//
// Cost: O(rows log rows) time, on one thread; O(rows) memory.
package recipe

import (
	"cmp"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
)

const leastLead = 2 // the surprise for which an account in no ring is still listed

// Rank gives each account a place, lower being more suspicious, and its ring or
// graph.Unassigned. Rings come first, their members tied, then leads; the rest tie last.
func Rank(e *event.Events) (place []uint64, rings graph.Partition) {
	s := newSurvey(e)
	s.linkSmallValues()
	s.linkBusyValues()
	s.linkLockstep()
	s.linkPartners()
	s.linkRelays()
	s.linkSplits()
	links := s.strongestFirst()

	found := findRings(s.accounts, links)
	slices.SortStableFunc(found, func(a, b *ring) int { return cmp.Compare(b.score, a.score) })
	place, rings = slices.Repeat([]uint64{math.MaxUint32}, s.accounts), slices.Repeat(graph.Partition{graph.Unassigned}, s.accounts)
	for i, r := range found {
		for _, a := range r.members {
			rings[a] = int32(i)
		}
	}
	rings = s.fillIn(rings)

	// Equal scores and equal surprises share a place, so that no numbering breaks a tie.
	ringPlace, last := make([]uint64, len(found)), uint64(0)
	for i, r := range found {
		if i > 0 && r.score < found[i-1].score {
			last++
		}
		ringPlace[i] = last
	}
	for a, r := range rings {
		if r != graph.Unassigned {
			place[a] = ringPlace[r]
		}
	}
	for i, l := range links {
		if l.w < leastLead {
			break
		} else if i == 0 || l.w < links[i-1].w {
			last++
		}
		place[l.a], place[l.b] = min(place[l.a], last), min(place[l.b], last)
	}
	return place, rings
}

// fillIn gives a ring the unplaced accounts of each identifier of whose accounts it
// holds three or more, and at least half. The better ring wins a contested account.
func (s *survey) fillIn(rings graph.Partition) graph.Partition {
	filled := slices.Clone(rings)
	for _, values := range s.identities {
		for _, uses := range values {
			if len(uses) <= 3 {
				continue
			}
			held := map[int32]int{}
			for _, u := range uses {
				held[rings[u.account]]++
			}
			for r, n := range held {
				if r == graph.Unassigned || n < 3 || 2*n < len(uses) {
					continue
				}
				for _, u := range uses {
					if a := u.account; rings[a] == graph.Unassigned && (filled[a] == graph.Unassigned || r < filled[a]) {
						filled[a] = r
					}
				}
			}
		}
	}
	return filled
}
