package ring

import (
	"cmp"
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

// cardOwner is an account whose card a ring took up.
type cardOwner struct {
	account int32
	thief   int32 // the member that used it first
	card    valueKey
}

// setApart takes bystanders out of the groups: the relatives and colleagues of a
// member, who become a group of their own, and the owners of stolen cards.
func (g *grouping) setApart(ctx context.Context, candidates []*candidate, known *suspicion) (changed bool, err error) {
	type result struct {
		households [][]int32
		owners     []cardOwner
		adrift     []int32
	}
	held := work.Large[bool](len(g.pieceOf))
	for _, l := range g.loose {
		if g.pieceOf[l.A] == g.pieceOf[l.B] {
			held[l.A], held[l.B] = true, true
		}
	}
	results := make([]result, len(candidates))
	err = work.Ranges(ctx, len(candidates), 64, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			if c := candidates[i]; c.score >= LeastScore && len(c.accounts) > Smallest {
				around := c.neighbours()
				results[i] = result{c.households(g.Evidence, around), c.cardOwners(g.Evidence, around, known), c.adrift(held)}
			}
		}
	})
	next := int32(len(candidates))
	for _, r := range results {
		for _, household := range r.households {
			for _, a := range household {
				g.pieceOf[a] = next
			}
			next++
		}
		for _, owner := range r.owners {
			g.pieceOf[owner.account] = graph.Unassigned
		}
		for _, a := range r.adrift {
			g.pieceOf[a], changed = graph.Unassigned, true
		}
		g.owners = append(g.owners, r.owners...)
	}
	g.pieceOf.Prune(Smallest)
	return changed || len(g.owners) > 0 || int(next) > len(candidates), err
}

// neighbours lists each member's links within the group, between accounts. One that acts in a pattern has none listed: it stays.
func (c *candidate) neighbours() map[int32][]link.Link {
	around := make(map[int32][]link.Link, len(c.accounts))
	for _, l := range c.links {
		l.A, l.B = c.accounts[l.A], c.accounts[l.B]
		around[l.A], around[l.B] = append(around[l.A], l), append(around[l.B], l)
	}
	for _, p := range c.parts {
		for i := 0; i < len(p.Members) && p.worth >= LeastScore && p.Field == nil; i++ {
			delete(around, p.Members[i].Account)
		}
	}
	return around
}

// adrift lists the members that nothing holds any more, since those they came with went to other groups.
func (c *candidate) adrift(held []bool) []int32 {
	for _, l := range c.tree {
		held[c.accounts[l.A]], held[c.accounts[l.B]] = true, true
	}
	for _, p := range c.parts {
		for _, a := range slices.Concat(p.Accounts(), p.Victims) {
			if c.has(a) {
				held[a] = true
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(c.accounts), func(a int32) bool { return held[a] })
}

// households finds, for each home or workplace of a minority of the group, those of its people that are tied only to one another.
func (c *candidate) households(e *link.Evidence, around map[int32][]link.Link) (found [][]int32) {
	for _, o := range c.overlaps {
		s := e.Shared[o.field]
		if !isHome(s, o.value) || o.inside < Smallest || 2*o.inside > len(c.accounts) || c.inUse(e, s, o.value) < settledDays*e.Clock.Day() {
			continue
		}
		var household []int32
		for _, a := range s.Holders(o.value) {
			if around[a] != nil && !slices.ContainsFunc(around[a], func(l link.Link) bool {
				return l.Weight > ordinary && !sorted.Has(s.Holders(o.value), l.Other(a))
			}) {
				household = append(household, a)
			}
		}
		// If many of them are tied to the rest, it is the ring's own place.
		if 2*len(household) > o.inside {
			found = append(found, household)
		}
	}
	return found
}

// cardOwners finds accounts that had a card to themselves long before two members or
// more took it up at about one time, and that nothing else ties to the group.
func (c *candidate) cardOwners(e *link.Evidence, around map[int32][]link.Link, known *suspicion) (found []cardOwner) {
	const aloneDays, timesLonger = 7, 3
	for _, o := range c.overlaps {
		s := e.Shared[o.field]
		if s.Field.Kind != event.Card || o.inside < Smallest || len(s.Holders(o.value)) > ownedValue {
			continue
		}
		holders, first := s.Holders(o.value), s.First[s.Start[o.value]:]
		order := work.Sequence(len(holders))
		slices.SortStableFunc(order, func(x, y int32) int { return cmp.Compare(first[x], first[y]) })
		owner, thief, last := holders[order[0]], holders[order[1]], first[order[len(order)-1]]
		alone := first[order[1]] - first[order[0]]
		if last == table.NoTime || alone < aloneDays*e.Clock.Day() || alone < timesLonger*(last-first[order[1]]) || !c.has(thief) || known.isKnown(owner) {
			continue
		}
		if around[owner] != nil && !slices.ContainsFunc(around[owner], func(l link.Link) bool {
			other := l.Other(owner)
			return l.Timing == link.OpenedTogether && l.Weight > strongest || l.Weight > ordinary && (valueKey{l.Field, l.Value}) != o.valueKey && !e.AtOneAddress(min(owner, other), max(owner, other))
		}) {
			found = append(found, cardOwner{owner, thief, o.valueKey})
		}
	}
	return found
}
