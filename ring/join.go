package ring

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
)

var (
	joinRounds = int(knob("JR", 3))
	strongPair = knob("JP", 6.5) // two accounts linked this strongly are a piece, though no ring
	// A sort of tie takes in single accounts if this share of the pieces' ties of that sort stay inside them.
	leastLoyalty = knob("JL", 0.8)
	leastVote    = knob("JV", 0.34) // of an account's ties, the share that must lead to the piece that takes it in
	valueShare   = knob("JS", 0.34) // of a value's holders, the share that lets a piece take the rest
	joinBar      = knob("JB", 1)    // log-odds
	secondTie    = knob("J2", 1.5)
)

const (
	privateValue = 8  // the most holders of a value that ties any two of them
	ownedValue   = 64 // the most holders of a value that a piece can take over
)

// joiner grows the pieces of rings into whole ones. A tie too ordinary to mean
// anything between two strangers means much between two suspect groups, since few
// accounts are in one. How much is measured on the data, for each sort of tie.
type joiner struct {
	*link.Evidence
	pieceOf graph.Partition
	weak    [][]int32 // groups too weak to join anything; they keep the accounts that no piece takes
	swept   []int32   // the accounts that a sweep grouped
	victim  []bool
	loose   []link.Link // the ties that joined pieces or took an account in
}

// tie is a private value or a transfer that reaches out of a piece.
type tie struct {
	valueKey
	holders []int32
}

// habit counts where the pieces' ties of one sort lead.
type habit struct{ inside, across, loose float64 }

func (j *joiner) join(ctx context.Context) error {
	j.addPairs()
	for range joinRounds {
		ties, habits, err := j.survey(ctx)
		if err != nil {
			return err
		}
		before, pieces := len(j.loose), j.pieceOf.Groups()
		sets := graph.NewSets(len(pieces))
		j.joinPieces(ties, habits, pieces, sets)
		j.takeIn(ties, habits, sets)
		number := sets.Partition()
		for a, p := range j.pieceOf {
			if p != graph.Unassigned {
				j.pieceOf[a] = number[p]
			}
		}
		if len(j.loose) == before {
			break
		}
	}
	j.pieceOf.Prune(Smallest)
	return nil
}

// keepWeak restores the weak groups, less the accounts that pieces took.
func (j *joiner) keepWeak() {
	next := int32(j.pieceOf.Count())
	for _, accounts := range j.weak {
		for _, a := range accounts {
			if j.pieceOf[a] == graph.Unassigned && !j.victim[a] {
				j.pieceOf[a] = next
			}
		}
		next++
	}
	j.pieceOf.Prune(Smallest)
}

func (j *joiner) addPairs() {
	next := int32(j.pieceOf.Count())
	for _, l := range j.Links {
		if float64(l.Weight) >= strongPair && !j.AtOneAddress(l.A, l.B) && j.pieceOf[l.A] == graph.Unassigned && j.pieceOf[l.B] == graph.Unassigned && !j.victim[l.A] && !j.victim[l.B] {
			j.pieceOf[l.A], j.pieceOf[l.B] = next, next
			next++
		}
	}
}

// survey lists the ties that reach out of a piece, and counts the habits of each field, and last of transfers.
func (j *joiner) survey(ctx context.Context) ([]tie, []habit, error) {
	ties, habits := make([][]tie, len(j.Shared)+1), make([]habit, len(j.Shared)+1)
	err := work.Each(ctx, len(ties), func(_, f int) {
		var met []int32
		look := func(key valueKey, holders []int32) {
			met = met[:0]
			for _, a := range holders {
				if j.pieceOf[a] != graph.Unassigned {
					met = append(met, j.pieceOf[a])
				}
			}
			if len(met) == 0 {
				return
			}
			slices.Sort(met)
			members, pieces := len(met), len(slices.Compact(met))
			if h := &habits[f]; len(holders) <= privateValue {
				h.inside, h.across, h.loose = h.inside+float64(members-pieces), h.across+float64(pieces-1), h.loose+float64(len(holders)-members)
			}
			if (pieces > 1 || members < len(holders)) && (len(holders) <= privateValue || members >= Smallest) {
				ties[f] = append(ties[f], tie{key, slices.Clone(holders)})
			}
		}
		switch {
		case f == len(j.Shared):
			for i := 0; i < len(j.Partners) && j.Clues.Has(link.Dealings); i++ {
				look(valueKey{link.Transfer, int32(i)}, []int32{j.Partners[i].A, j.Partners[i].B})
			}
		case f >= len(j.Exact()) || j.Clues.Has(link.SharedValues):
			for s, v := j.Shared[f], int32(0); int(v) < s.Len(); v++ {
				if len(s.Holders(v)) <= ownedValue {
					look(valueKey{int8(f), v}, s.Holders(v))
				}
			}
		}
	})
	return work.Join(ties), habits, err
}

func (t tie) habit(habits []habit) habit { return habits[(int(t.field)+len(habits))%len(habits)] }

func (t tie) link(a, b int32) link.Link {
	return link.Link{A: min(a, b), B: max(a, b), Field: t.field, Value: t.value}
}

// joinPieces joins two pieces if their ties, and their openings, make that likelier than not.
func (j *joiner) joinPieces(ties []tie, habits []habit, pieces [][]int32, sets graph.Sets) {
	type bond struct {
		odds float64
		ties int // that have no account in common, as a household's do
		ends []int32
		link link.Link
	}
	members, bonds := 0, map[[2]int32]*bond{}
	for _, p := range pieces {
		members += len(p)
	}
	perOutsider := float64(members) / float64(len(j.pieceOf)-members+1)
	for _, t := range ties {
		if len(t.holders) > privateValue {
			continue
		}
		// Had the ties that leave pieces landed at random, this many would run between two.
		h := t.habit(habits)
		byChance := h.loose * perOutsider / 2
		odds, seen := math.Log((max(0, h.across-byChance)+0.5)/(byChance+0.5)), [][2]int32(nil)
		for _, a := range t.holders {
			for _, b := range t.holders {
				if key := [2]int32{j.pieceOf[a], j.pieceOf[b]}; 0 <= key[0] && key[0] < key[1] && !slices.Contains(seen, key) {
					seen = append(seen, key)
					x := entry(bonds, key)
					if x.ties < 8 && !slices.Contains(x.ends, a) && !slices.Contains(x.ends, b) {
						x.ties, x.ends = x.ties+1, append(x.ends, a, b)
					}
					if x.link == (link.Link{}) || odds > x.odds {
						x.odds, x.link = odds, t.link(a, b)
					}
				}
			}
		}
	}
	eras := newEras(j.Evidence, pieces)
	for _, key := range slices.SortedFunc(maps.Keys(bonds), func(x, y [2]int32) int { return int(cmp.Or(x[0]-y[0], x[1]-y[1])) }) {
		// Large pieces meet by chance more often.
		x, smaller := bonds[key], min(len(pieces[key[0]]), len(pieces[key[1]]))
		odds := x.odds + secondTie*math.Log2(float64(x.ties)) + min(knob("JT", 4), eras.coincidence(key[0], key[1])) - knob("JZ", 1)*math.Log(max(1, float64(smaller)/privateValue))
		if odds > joinBar && sets.Join(key[0], key[1]) {
			j.loose = append(j.loose, x.link)
		}
	}
	for p, q := range eras.atOneSitting {
		if sets.Join(p, q) {
			j.loose = append(j.loose, link.Link{A: eras.of[p].first, B: eras.of[q].first, Field: sameSitting, Timing: link.OpenedTogether})
		}
	}
}

// takeIn gives a piece the rest of a value that it mostly holds, and single
// accounts whose ties mostly lead to it, if those are of a sort that rings keep to themselves.
func (j *joiner) takeIn(ties []tie, habits []habit, sets graph.Sets) {
	type vote struct {
		account, piece int32
		weight         float64
		link           link.Link
	}
	var votes []vote
	for _, t := range ties {
		piece, member, inside := j.mostOf(t.holders, sets)
		h, weight := t.habit(habits), float64(inside)/float64(len(t.holders)-1)
		owned := t.field != link.Transfer && inside >= Smallest && float64(inside) >= j.leastShare(t.field)*float64(len(t.holders))
		if owned {
			weight = math.Inf(1)
		} else if len(t.holders) > privateValue || h.inside+h.across < leastLoyalty*(h.inside+h.across+h.loose) || t.field != link.Transfer && j.Shared[t.field].Field.Kind.IsPlace() {
			continue
		}
		for _, a := range t.holders {
			if j.pieceOf[a] == graph.Unassigned && !j.victim[a] {
				votes = append(votes, vote{a, piece, weight, t.link(a, member)})
			}
		}
	}
	if len(votes) == 0 {
		return
	}
	all := j.countTies(habits)
	slices.SortStableFunc(votes, func(x, y vote) int { return int(cmp.Or(x.account-y.account, sets.Root(x.piece)-sets.Root(y.piece))) })
	for lo, hi, best := 0, 0, 0.0; lo < len(votes); lo = hi {
		v, sum := votes[lo], 0.0
		if lo == 0 || votes[lo-1].account != v.account {
			best = 0
		}
		for hi = lo; hi < len(votes) && votes[hi].account == v.account && sets.Root(votes[hi].piece) == sets.Root(v.piece); hi++ {
			sum += votes[hi].weight
		}
		if sum > best && sum >= leastVote*float64(all[v.account]) {
			best, j.pieceOf[v.account], j.loose = sum, v.piece, append(j.loose, v.link)
		}
	}
}

// leastShare is how much of a value a piece must hold to take the rest. Strangers meet at places.
func (j *joiner) leastShare(field int8) float64 {
	switch f := j.Shared[field].Field; {
	case f.Kind.IsPlace() && f.Near != "":
		return 1
	case f.Kind.IsPlace() || f.Near != "" || f.Kind == event.Other:
		return knob("JA", 0.5)
	}
	return valueShare
}

// mostOf finds the piece that has the most of the holders, one of them, and their number.
func (j *joiner) mostOf(holders []int32, sets graph.Sets) (piece, member int32, inside int) {
	counts := map[int32]int{}
	for _, a := range holders {
		if j.pieceOf[a] != graph.Unassigned {
			p := sets.Root(j.pieceOf[a])
			if counts[p]++; counts[p] > inside {
				piece, member, inside = p, a, counts[p]
			}
		}
	}
	return piece, member, inside
}

// countTies counts each account's ties of the sorts that can take it in.
func (j *joiner) countTies(habits []habit) []int32 {
	all := work.Large[int32](len(j.pieceOf))
	for f, h := range habits {
		switch {
		case h.inside == 0 || h.inside+h.across < leastLoyalty*(h.inside+h.across+h.loose):
		case f == len(j.Shared):
			for _, p := range j.Partners {
				all[p.A]++
				all[p.B]++
			}
		case !j.Shared[f].Field.Kind.IsPlace():
			for s, v := j.Shared[f], int32(0); int(v) < s.Len(); v++ {
				for _, a := range s.Holders(v)[:len(s.Holders(v))*min(1, privateValue/len(s.Holders(v)))] {
					all[a]++
				}
			}
		}
	}
	return all
}
