package ring

import (
	"fmt"
	"math"
	"strings"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
)

// What makes the strength of a lead.
const (
	leastLead     = 4
	besideRing    = 5 // added to a link whose other end is in a ring
	byTransfer    = 2 // off a transfer, which ties less than a value does
	lonePattern   = 4 // off money passed on by one account alone, which is often honest
	weakGroup     = 4 // a member of a group too weak to list has this, and weakGroupRate for each point of its score
	weakGroupRate = 2
)

// Lead is a suspicious account that is in no ring.
type Lead struct {
	Account   int32
	Score     float32 // comparable among leads only
	Ring      int32   // the rank of the ring that its link leads to, or 0
	NearKnown bool
	link      int32 // its best in Evidence.Links, or -1
	pattern   int32 // its best among the queue's patterns, or -1
	group     int32 // the size of its group, if that was too weak to list
}

// findLeads ranks the accounts in no ring by the most that can be said against each.
func (j *judge) findLeads(rings []Ring, ringOf graph.Partition, weak []*candidate) []Lead {
	victim := work.Large[bool](len(ringOf))
	for _, r := range rings {
		for _, v := range r.Victims {
			victim[v.Account] = true
		}
	}
	all := work.Filled(len(ringOf), Lead{link: -1, pattern: -1})
	for i, l := range j.Links {
		weight := l.Weight
		if ringOf[l.A] != graph.Unassigned || ringOf[l.B] != graph.Unassigned {
			weight += besideRing
		}
		if l.Field == link.Transfer {
			weight -= byTransfer
		}
		for _, a := range [2]int32{l.A, l.B} {
			if weight > all[a].Score {
				all[a].Score, all[a].link = weight, int32(i)
			}
		}
	}
	for i, p := range j.patterns {
		lonely := 0.0
		if p.Pieces == 0 && p.Kind != pattern.Split {
			lonely = lonePattern
		}
		for _, m := range p.Members {
			strength := float32(min(m.Strength, p.Strength) - lonely)
			if p.Clue == link.Fans { // its hub stands out, whoever the others are
				strength = float32(m.Strength)
			}
			if strength > all[m.Account].Score {
				all[m.Account].Score, all[m.Account].pattern = strength, int32(i)
			}
		}
	}
	for _, c := range weak {
		for _, a := range c.accounts {
			l := &all[a]
			l.Score, l.group = max(l.Score*float32(c.home.doubt()), float32(weakGroup+weakGroupRate*c.score)*float32(min(1, c.score))), int32(len(c.accounts))
		}
	}
	var keys []uint64
	var accounts []int32
	for a := range int32(len(all)) {
		if ringOf[a] != graph.Unassigned || victim[a] || j.known.isKnown(a) {
			continue
		}
		l, alone := &all[a], j.signals.Strength(a)
		score := max(float64(l.Score), alone) + min(float64(l.Score), alone)/2
		if score < leastLead && alone <= ordinary {
			*l, score = Lead{link: -1, pattern: -1}, 0
		}
		if l.Score = float32(score + j.known.leadBonus(a)); l.Score > 0 {
			keys, accounts = append(keys, uint64(^math.Float32bits(l.Score))), append(accounts, a)
		}
	}
	radix.Sort(keys, accounts)
	leads := make([]Lead, len(accounts))
	for i, a := range accounts {
		l := all[a]
		if l.Account, l.NearKnown = a, j.known.leadBonus(a) > 0; l.link >= 0 {
			l.Ring = ringOf[j.Links[l.link].Other(a)] + 1
		}
		leads[i] = l
	}
	return leads
}

// LeadReason says why the account is a lead.
func (q *Queue) LeadReason(e *link.Evidence, l Lead) string {
	var reasons []string
	if l.pattern >= 0 {
		reasons = append(reasons, describePart(e, q.found.Patterns[l.pattern], l.Account))
	}
	if l.link >= 0 {
		reasons = append(reasons, describeLink(e, e.Links[l.link], l.Account))
	}
	if l.group > 0 {
		reasons = append(reasons, fmt.Sprintf("Is in a group of %s that is too ordinary to list.", words.Number(int(l.group))))
	}
	for _, s := range q.found.Signals.Append(nil, l.Account) {
		reasons = append(reasons, describeSignal(e, s))
	}
	if l.NearKnown {
		reasons = append(reasons, "Is near known bad accounts, by the values, targets and transfers between them.")
	}
	return strings.Join(reasons, " ")
}
