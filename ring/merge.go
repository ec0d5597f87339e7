package ring

import (
	"cmp"
	"iter"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/sorted"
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
	field             *link.Sharing // that most holds it together, if any
	linked            bool          // it came from links, not from a pattern
}

// proposals lists the patterns and the linked groups, strongest first.
func (j *judge) proposals(linked []*candidate) (all []proposal) {
	paidIn := work.Large[bool](j.Accounts.Len())
	for i, p := range j.patterns {
		if worth := j.worth[i]; len(p.Members) >= Smallest && worth > 0 {
			accounts, accomplices := p.Accounts(), j.accomplices(p)
			for _, a := range p.Victims {
				paidIn[a] = paidIn[a] || worth >= FairScore && !sorted.Has(accomplices, a)
			}
			score := worth + j.circumstances(accounts, worth) + j.known.ringBonus(accounts)
			all = append(all, proposal{append(accounts, accomplices...), p.Victims, score, p.Field, false})
		}
	}
	for _, c := range linked {
		all = append(all, proposal{c.without(paidIn), nil, c.score, c.mainField(j.Evidence), true})
	}
	slices.SortStableFunc(all, func(a, b proposal) int { return cmp.Compare(b.score, a.score) })
	return all
}

// merge lets each proposal in turn take the accounts that are still free. It joins
// an earlier group that has half of it, or a quarter of either if it is fair itself.
// Only a strong one can take an earlier group's victim.
func merge(e *link.Evidence, proposals []proposal) *grouping {
	n := e.Accounts.Len()
	g := &grouping{Evidence: e, pieceOf: work.Filled(n, graph.Unassigned), victim: work.Large[bool](n), tiedBy: map[int32]*link.Sharing{}}
	sets, sizes := graph.NewSets(len(proposals)), make([]int, len(proposals))
	for i, p := range proposals {
		if p.score < leastPiece {
			if p.linked {
				g.weak = append(g.weak, p.accounts)
			}
			continue
		}
		var free, met []int32
		for _, a := range p.accounts {
			if g.pieceOf[a] != graph.Unassigned {
				met = append(met, sets.Root(g.pieceOf[a]))
			} else if !g.victim[a] || p.score >= StrongScore {
				free = append(free, a)
			}
		}
		home := int32(i)
		for other, common := range tally(met) {
			if common >= 2 && (2*common >= len(p.accounts) || p.score >= FairScore && 4*common >= min(len(p.accounts), sizes[other])) {
				sets.Join(home, other)
				home, sizes[min(home, other)] = min(home, other), sizes[home]+sizes[other]
			}
		}
		if home == int32(i) && len(free) < Smallest {
			continue
		}
		for _, a := range free {
			g.pieceOf[a], g.tiedBy[a] = home, proposals[home].field
		}
		sizes[home] += len(free)
		for _, a := range p.victims {
			g.victim[a] = true
		}
	}
	g.renumber(sets)
	g.pieceOf.Prune(Smallest)
	return g
}

// renumber gives the pieces that sets has joined one number.
func (g *grouping) renumber(sets graph.Sets) {
	number := sets.Partition()
	for a, p := range g.pieceOf {
		if p != graph.Unassigned {
			g.pieceOf[a] = number[p]
		}
	}
}

// tally sorts numbers, and yields each with how often it occurs.
func tally(numbers []int32) iter.Seq2[int32, int] {
	slices.Sort(numbers)
	return func(yield func(int32, int) bool) {
		for lo, hi := 0, 0; lo < len(numbers); lo = hi {
			for hi = lo; hi < len(numbers) && numbers[hi] == numbers[lo]; hi++ {
			}
			if !yield(numbers[lo], hi-lo) {
				return
			}
		}
	}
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
