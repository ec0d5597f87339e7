package ring

import (
	"cmp"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/pattern"
)

// proposal is a group from any search, with its score on its own.
type proposal struct {
	accounts, victims []int32
	score             float64
	linked            bool
}

// merge lets the strongest proposal take its accounts first, so that each account
// is in one group. A later one joins a group that is much the same; otherwise it
// keeps what is left. A weak proposal adds nobody to a ring, and takes no ring's victim.
func (j *judge) merge(linked []*candidate) *joiner {
	var proposals []proposal
	for _, c := range linked {
		proposals = append(proposals, proposal{c.accounts, nil, c.score, true})
	}
	for i, p := range j.patterns {
		if len(p.Members) >= Smallest && j.worth[i] > 0 {
			accounts := p.Accounts()
			proposals = append(proposals, proposal{slices.Concat(accounts, j.accomplices(p)), p.Victims, j.worth[i] + j.circumstances(accounts, j.worth[i]), false})
		}
	}
	slices.SortStableFunc(proposals, func(a, b proposal) int { return cmp.Compare(b.score, a.score) })

	groupOf, victim := work.Filled(j.Accounts.Len(), graph.Unassigned), work.Large[bool](j.Accounts.Len())
	sets, sizes := graph.NewSets(len(proposals)), make([]int, len(proposals))
	var weak [][]int32
	for i, p := range proposals {
		if p.score < knob("PIECE", 2.5) {
			if p.linked {
				weak = append(weak, p.accounts)
			}
			continue
		}
		var free, met []int32
		for _, a := range p.accounts {
			if groupOf[a] != graph.Unassigned {
				met = append(met, sets.Root(groupOf[a]))
			} else if !victim[a] || p.score >= StrongScore {
				free = append(free, a)
			}
		}
		slices.Sort(met)
		home := int32(i)
		for lo, hi := 0, 0; lo < len(met); lo = hi {
			for hi = lo; hi < len(met) && met[hi] == met[lo]; hi++ {
			}
			if other, common := met[lo], hi-lo; common >= 2 && (2*common >= len(p.accounts) || p.score >= FairScore && 4*common >= min(len(p.accounts), sizes[other])) {
				sets.Join(home, other)
				home, sizes[min(home, other)] = min(home, other), sizes[home]+sizes[other]
			}
		}
		if home == int32(i) && len(free) < Smallest {
			continue
		}
		for _, a := range free {
			groupOf[a] = home
		}
		sizes[home] += len(free)
		for _, a := range p.victims {
			victim[a] = true
		}
	}
	for a, g := range groupOf {
		if g != graph.Unassigned {
			groupOf[a] = sets.Root(g)
		}
	}
	return &joiner{Evidence: j.Evidence, pieceOf: graph.Partition(groupOf).Prune(Smallest), victim: victim, weak: weak}
}

// accomplices are first payers who would pass for victims, but were opened along with the mules.
func (j *judge) accomplices(p *pattern.Pattern) (found []int32) {
	const rare = 0.02
	if len(p.Victims) == 0 {
		return nil
	}
	era := eraOf(j.Evidence, p.Accounts())
	if era.share > rare {
		return nil
	}
	for _, a := range p.Victims {
		if max(j.OpenedShare(era.first, a), j.OpenedShare(a, era.last)) <= 3*era.share {
			found = append(found, a)
		}
	}
	if 2*len(found) <= len(p.Victims) { // among many victims, some are that old by chance
		return nil
	}
	return found
}
