package ring

import (
	"cmp"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
)

const (
	// Of the pieces' ties of a sort, the share that must lead to pieces. Members also pay outsiders, so less is asked of transfers.
	loyalValues, loyalTransfers = 0.8, 0.7
	leastVote                   = 0.34 // of an account's ties, the share that must lead to the piece that takes it in
)

// takeIn gives a piece the rest of a value that it holds much of. It also gives it
// single accounts whose ties lead to it, if those are of a sort that rings keep to themselves.
func (g *grouping) takeIn(ties []tie, habits []habit, sets graph.Sets) {
	type vote struct {
		account, piece int32
		weight         float64
		link           link.Link
	}
	var votes []vote
	for _, t := range ties {
		piece, member, inside := g.mostOf(t.holders, sets)
		weight := float64(inside) / float64(len(t.holders)-1)
		if t.field != link.Transfer && inside >= Smallest && float64(inside) >= g.ownedShare(g.Shared[t.field], member)*float64(len(t.holders)) {
			weight = math.Inf(1)
		} else if len(t.holders) > privateValue || !g.isLoyal(t.field, habits) {
			continue
		}
		for _, a := range t.holders {
			if g.pieceOf[a] == graph.Unassigned && !g.victim[a] {
				votes = append(votes, vote{a, piece, weight, t.link(a, member)})
			}
		}
	}
	if len(votes) == 0 {
		return
	}
	all := g.countLoyalTies(habits)
	slices.SortStableFunc(votes, func(x, y vote) int { return int(cmp.Or(x.account-y.account, x.piece-y.piece)) })
	for lo, hi, best := 0, 0, 0.0; lo < len(votes); lo = hi {
		v, sum := votes[lo], 0.0
		if lo == 0 || votes[lo-1].account != v.account {
			best = 0
		}
		for hi = lo; hi < len(votes) && votes[hi].account == v.account && votes[hi].piece == v.piece; hi++ {
			sum += votes[hi].weight
		}
		if sum > best && sum >= leastVote*float64(all[v.account]) {
			best, g.pieceOf[v.account], g.loose = sum, v.piece, append(g.loose, v.link)
		}
	}
}

// ownedShare is how much of a value the member's piece must hold to take the rest.
func (g *grouping) ownedShare(s *link.Sharing, member int32) float64 {
	switch f := s.Field; {
	case f.Kind.IsPlace() && f.Near != "" && g.tiedBy[member] != s: // the rest are its neighbours
		return 1
	case f.Kind.IsPlace() || f.Near != "" || f.Kind == event.Other: // strangers may meet there
		return 0.5
	}
	return 0.34
}

// isLoyal reports whether the pieces' ties in a field, or their transfers, seldom lead to anyone else.
func (g *grouping) isLoyal(field int8, habits []habit) bool {
	h := habitOf(field, habits)
	loyalty := (h.inside + h.across) / (h.inside + h.across + h.loose)
	if field == link.Transfer {
		return loyalty >= loyalTransfers
	}
	return loyalty >= loyalValues && !g.Shared[field].Field.Kind.IsPlace()
}

// mostOf finds the piece that has the most of the holders, one of them, and their number.
func (g *grouping) mostOf(holders []int32, sets graph.Sets) (piece, member int32, inside int) {
	counts := map[int32]int{}
	for _, a := range holders {
		if g.pieceOf[a] != graph.Unassigned {
			p := sets.Root(g.pieceOf[a])
			if counts[p]++; counts[p] > inside {
				piece, member, inside = p, a, counts[p]
			}
		}
	}
	return piece, member, inside
}

func (g *grouping) countLoyalTies(habits []habit) []int32 {
	all := work.Large[int32](len(g.pieceOf))
	if g.isLoyal(link.Transfer, habits) {
		for _, p := range g.Partners {
			all[p.A]++
			all[p.B]++
		}
	}
	for f, s := range g.Shared {
		for v, loyal := int32(0), g.isLoyal(int8(f), habits); loyal && int(v) < s.Len(); v++ {
			if holders := s.Holders(v); len(holders) <= privateValue {
				for _, a := range holders {
					all[a]++
				}
			}
		}
	}
	return all
}
