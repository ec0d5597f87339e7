package ring

import (
	"math"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
)

const (
	leastLead  = 3 // the weakest link that makes a lead
	besideRing = 3 // added to a link whose other end is in a ring
)

// Lead is a suspicious account that is in no ring.
type Lead struct {
	Account   int32
	Score     float32 // comparable among leads only
	Ring      int32   // the rank of the ring that its link leads to, or 0
	NearKnown bool
	link      int32 // its best in Evidence.Links, or -1
}

func findLeads(e *link.Evidence, ringOf graph.Partition, known *suspicion) []Lead {
	score, best := work.Large[float32](len(ringOf)), work.Filled(len(ringOf), int32(-1))
	for i, l := range e.Links {
		weight := l.Weight
		if ringOf[l.A] != graph.Unassigned || ringOf[l.B] != graph.Unassigned {
			weight += besideRing
		}
		for _, a := range [2]int32{l.A, l.B} {
			if weight >= leastLead && weight > score[a] {
				score[a], best[a] = weight, int32(i)
			}
		}
	}
	var keys []uint64
	var accounts []int32
	for a := range int32(len(ringOf)) {
		if score[a] += float32(known.leadBonus(a)); score[a] > 0 && ringOf[a] == graph.Unassigned && !known.isKnown(a) {
			keys, accounts = append(keys, uint64(^math.Float32bits(score[a]))), append(accounts, a)
		}
	}
	radix.Sort(keys, accounts)
	leads := make([]Lead, len(accounts))
	for i, a := range accounts {
		if leads[i] = (Lead{Account: a, Score: score[a], NearKnown: known.leadBonus(a) > 0, link: best[a]}); best[a] >= 0 {
			leads[i].Ring = ringOf[e.Links[best[a]].Other(a)] + 1
		}
	}
	return leads
}

// Reason says why the account is a lead.
func (l Lead) Reason(e *link.Evidence) string {
	const nearKnown = "Is near known bad accounts, by the values, targets and transfers between them."
	if l.link < 0 {
		return nearKnown
	}
	reason := describeLink(e, e.Links[l.link], l.Account)
	if l.NearKnown {
		reason += " " + nearKnown
	}
	return reason
}
