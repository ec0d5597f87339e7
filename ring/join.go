package ring

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
)

const (
	joinRounds   = 3
	strongPair   = 6.5 // two accounts linked this strongly are a piece, though no ring
	privateValue = 8   // the most holders of a value that ties any two of them
	ownedValue   = 64  // the most holders of a value that a piece can take over

	// In log-odds that two pieces are one ring:
	joinBar         = 1
	twiceTheTies    = 1.5
	mostCoincidence = 4
)

// tie is a private value or a transfer that reaches out of a piece.
type tie struct {
	valueKey
	holders []int32
}

// habit counts where the pieces' ties of one sort lead.
type habit struct{ inside, across, loose float64 }

// join grows the pieces of rings into whole ones. A tie too ordinary to mean
// anything between two strangers means much between two suspect groups, since few
// accounts are in one. How much is measured on the data, for each sort of tie.
func (g *grouping) join(ctx context.Context) error {
	g.addPairs()
	for range joinRounds {
		ties, habits, err := g.survey(ctx)
		if err != nil {
			return err
		}
		before, pieces := len(g.loose), g.pieceOf.Groups()
		sets := graph.NewSets(len(pieces))
		g.joinPieces(ties, habits, pieces, sets)
		g.takeIn(ties, habits, sets)
		g.renumber(sets)
		if len(g.loose) == before {
			break
		}
	}
	g.pieceOf.Prune(Smallest)
	return nil
}

// keepWeak restores the weak groups, less the accounts that pieces took.
func (g *grouping) keepWeak() {
	next := int32(g.pieceOf.Count())
	for _, accounts := range g.weak {
		for _, a := range accounts {
			if g.pieceOf[a] == graph.Unassigned && !g.victim[a] {
				g.pieceOf[a] = next
			}
		}
		next++
	}
	g.pieceOf.Prune(Smallest)
}

func (g *grouping) addPairs() {
	next := int32(g.pieceOf.Count())
	for _, l := range g.Links {
		if float64(l.Weight) >= strongPair && !g.AtOneAddress(l.A, l.B) && g.pieceOf[l.A] == graph.Unassigned && g.pieceOf[l.B] == graph.Unassigned && !g.victim[l.A] && !g.victim[l.B] {
			g.pieceOf[l.A], g.pieceOf[l.B] = next, next
			next++
		}
	}
}

// survey lists the ties that reach out of a piece, and counts the habits of each field, and last of transfers.
func (g *grouping) survey(ctx context.Context) ([]tie, []habit, error) {
	ties, habits := make([][]tie, len(g.Shared)+1), make([]habit, len(g.Shared)+1)
	err := work.Each(ctx, len(ties), func(_, f int) {
		var met []int32
		look := func(key valueKey, holders []int32) {
			met = met[:0]
			for _, a := range holders {
				if g.pieceOf[a] != graph.Unassigned {
					met = append(met, g.pieceOf[a])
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
		case f == len(g.Shared):
			for i := 0; i < len(g.Partners) && g.Clues.Has(link.Dealings); i++ {
				look(valueKey{link.Transfer, int32(i)}, []int32{g.Partners[i].A, g.Partners[i].B})
			}
		case f >= len(g.Exact()) || g.Clues.Has(link.SharedValues):
			for s, v := g.Shared[f], int32(0); int(v) < s.Len(); v++ {
				if len(s.Holders(v)) <= ownedValue && (s.Field.Near == "" || s.IsVaried(v)) {
					look(valueKey{int8(f), v}, s.Holders(v))
				}
			}
		}
	})
	return work.Join(ties), habits, err
}

func habitOf(field int8, habits []habit) habit { return habits[(int(field)+len(habits))%len(habits)] }

func (t tie) link(a, b int32) link.Link {
	return link.Link{A: min(a, b), B: max(a, b), Field: t.field, Value: t.value}
}

// joinPieces joins two pieces if their ties, and their openings, make that likelier than not.
func (g *grouping) joinPieces(ties []tie, habits []habit, pieces [][]int32, sets graph.Sets) {
	type meeting struct {
		odds float64
		ties int // only those with no account in common: a household's many are one
		ends []int32
		link link.Link
	}
	members, meetings := 0, map[[2]int32]*meeting{}
	for _, p := range pieces {
		members += len(p)
	}
	perOutsider := float64(members) / float64(len(g.pieceOf)-members+1)
	for _, t := range ties {
		if len(t.holders) > privateValue {
			continue
		}
		// Had the ties that leave pieces landed at random, this many would run between two.
		h := habitOf(t.field, habits)
		byChance := h.loose * perOutsider / 2
		odds, seen := math.Log((max(0, h.across-byChance)+0.5)/(byChance+0.5)), [][2]int32(nil)
		for _, a := range t.holders {
			for _, b := range t.holders {
				if key := [2]int32{g.pieceOf[a], g.pieceOf[b]}; 0 <= key[0] && key[0] < key[1] && !slices.Contains(seen, key) {
					seen = append(seen, key)
					x := entry(meetings, key)
					if x.ties < privateValue && !slices.Contains(x.ends, a) && !slices.Contains(x.ends, b) {
						x.ties, x.ends = x.ties+1, append(x.ends, a, b)
					}
					if x.link == (link.Link{}) || odds > x.odds {
						x.odds, x.link = odds, t.link(a, b)
					}
				}
			}
		}
	}
	eras := newEras(g.Evidence, pieces)
	for _, key := range slices.SortedFunc(maps.Keys(meetings), func(x, y [2]int32) int { return int(cmp.Or(x[0]-y[0], x[1]-y[1])) }) {
		// Large pieces meet by chance more often.
		x, smaller := meetings[key], min(len(pieces[key[0]]), len(pieces[key[1]]))
		coincidence := min(mostCoincidence, eras.coincidence(key[0], key[1]))
		if x.link.Field == link.Transfer && !g.isLoyal(link.Transfer, habits) { // friends who pay each other often joined together
			coincidence = min(coincidence, joinBar)
		}
		odds := x.odds + twiceTheTies*math.Log2(float64(x.ties)) + coincidence - math.Log(max(1, float64(smaller)/privateValue))
		if odds > joinBar && sets.Join(key[0], key[1]) {
			g.loose = append(g.loose, x.link)
		}
	}
	for p, q := range eras.atOneSitting {
		// With no tie at all, they must at least work alike: on IPs both, or on devices both.
		if field := g.tiedBy[eras.of[p].first]; field != nil && field == g.tiedBy[eras.of[q].first] && sets.Join(p, q) {
			g.loose = append(g.loose, link.Link{A: eras.of[p].first, B: eras.of[q].first, Field: sameSitting, Timing: link.OpenedTogether})
		}
	}
}
