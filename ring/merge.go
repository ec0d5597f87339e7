package ring

import (
	"cmp"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
)

// leastPiece is the lowest score of a group that others may join.
const leastPiece = 2.5

// grouping gives each suspect account one group, and remembers how.
type grouping struct {
	*link.Evidence
	pieceOf graph.Partition
	victim  []bool                  // by account: it paid into a flow
	tiedBy  map[int32]*link.Sharing // by account: the field that most holds its group together; nil for transfers and deeds
	weak    [][]int32               // groups too weak to join anything; they keep the accounts that no piece takes
	loose   []link.Link             // the ties that joined pieces or took an account in
	swept   []int32                 // the accounts that a sweep grouped
	owners  []cardOwner
	caps    []pattern.Cap
}

// proposal is a group from any search, with its score on its own.
type proposal struct {
	accounts, victims []int32
	score             float64
	field             *link.Sharing
	linked            bool
}

// merge lets the strongest proposal take its accounts first, so that each account
// is in one group. A later one joins a group that is much the same; otherwise it
// keeps what is left. A weak proposal adds nobody to a ring, and takes no ring's victim.
func (j *judge) merge(linked []*candidate) *grouping {
	var proposals []proposal
	paidIn := work.Large[bool](j.Accounts.Len())
	for i, p := range j.patterns {
		if len(p.Members) >= Smallest && j.worth[i] > 0 {
			accounts := p.Accounts()
			accomplices := j.accomplices(p)
			for _, a := range p.Victims {
				paidIn[a] = paidIn[a] || j.worth[i] >= FairScore && !has(accomplices, a)
			}
			proposals = append(proposals, proposal{slices.Concat(accounts, accomplices), p.Victims, j.worth[i] + j.circumstances(accounts, j.worth[i]) + j.known.ringBonus(accounts), p.Field, false})
		}
	}
	for _, c := range linked {
		proposals = append(proposals, proposal{c.without(paidIn), nil, c.score, c.mainField(j.Evidence), true})
	}
	slices.SortStableFunc(proposals, func(a, b proposal) int { return cmp.Compare(b.score, a.score) })

	groupOf, victim := work.Filled(j.Accounts.Len(), graph.Unassigned), work.Large[bool](j.Accounts.Len())
	tiedBy := map[int32]*link.Sharing{}
	sets, sizes := graph.NewSets(len(proposals)), make([]int, len(proposals))
	var weak [][]int32
	for i, p := range proposals {
		if p.score < leastPiece {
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
			groupOf[a], tiedBy[a] = home, proposals[home].field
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
	return &grouping{Evidence: j.Evidence, pieceOf: graph.Partition(groupOf).Prune(Smallest), victim: victim, weak: weak, tiedBy: tiedBy}
}

func (c *candidate) mainField(e *link.Evidence) *link.Sharing {
	links := make([]int, len(e.Shared)+1) // transfers first
	for _, l := range c.tree {
		links[int(l.Field)+1]++
	}
	if f := slices.Index(links, slices.Max(links)); f > 0 {
		return e.Shared[f-1]
	}
	return nil
}

// without leaves out the marked accounts, unless more than a transfer ties them in.
func (c *candidate) without(marked []bool) []int32 {
	if !slices.ContainsFunc(c.accounts, func(a int32) bool { return marked[a] }) {
		return c.accounts
	}
	shares := make([]bool, len(c.accounts))
	for _, l := range c.links {
		if l.Field != link.Transfer && l.Weight > ordinary {
			shares[l.A], shares[l.B] = true, true
		}
	}
	var kept []int32
	for at, a := range c.accounts {
		if shares[at] || !marked[a] {
			kept = append(kept, a)
		}
	}
	return kept
}

// accomplices are first payers who would pass for victims, but are known to be bad, or were opened along with the mules.
func (j *judge) accomplices(p *pattern.Pattern) (found []int32) {
	const rare = 0.02
	if len(p.Victims) == 0 {
		return nil
	}
	known := slices.DeleteFunc(slices.Clone(p.Victims), func(a int32) bool { return !j.known.isKnown(a) })
	era := eraOf(j.Evidence, p.Accounts())
	if era.share > rare || !j.HasCreated || 2*len(p.Victims) > len(p.Members) {
		return known
	}
	for _, a := range p.Victims {
		if j.known.isKnown(a) || max(j.OpenedShare(era.first, a), j.OpenedShare(a, era.last)) <= 3*era.share {
			found = append(found, a)
		}
	}
	if 2*len(found) <= len(p.Victims) { // among many victims, some are that old by chance
		return known
	}
	return found
}
