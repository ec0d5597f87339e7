package link

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Pair is two accounts, the lower first.
type Pair struct{ A, B int32 }

func comparePairs(p, q Pair) int { return int(cmp.Or(p.A-q.A, p.B-q.B)) }

// PartnersAbove lists the account's pairs with accounts of higher numbers.
func (e *Evidence) PartnersAbove(account int32) []Pair {
	from, _ := slices.BinarySearchFunc(e.Partners, Pair{account, 0}, comparePairs)
	to := from
	for to < len(e.Partners) && e.Partners[to].A == account {
		to++
	}
	return e.Partners[from:to]
}

// AtOneAddress reports whether two accounts, the lower first, share an address that few others have.
func (e *Evidence) AtOneAddress(a, b int32) bool {
	_, ok := slices.BinarySearchFunc(e.households, Pair{a, b}, comparePairs)
	return ok
}

func partners(events *event.Events, allow *allowList) []Pair {
	var keys []uint64
	for _, t := range events.Tables {
		for row, b := range t.Counterparties {
			if a := t.Accounts[row]; b != ids.None && a != b && !allow.hasAccount(a) && !allow.hasAccount(b) {
				keys = append(keys, uint64(min(a, b))<<32|uint64(max(a, b)))
			}
		}
	}
	radix.Sort(keys, nil)
	keys = slices.Compact(keys)
	pairs := make([]Pair, len(keys))
	for i, key := range keys {
		pairs[i] = Pair{int32(key >> 32), int32(key)}
	}
	return pairs
}

// transferLinks weighs a transfer by how few accounts make any, how few partners
// the busier of the two has, and how close together the two were opened.
func (e *Evidence) transferLinks(ctx context.Context, _ []*fieldSummary) ([][]Link, error) {
	degree, active := work.Large[int32](e.Accounts.Len()), 0
	for _, p := range e.Partners {
		degree[p.A]++
		degree[p.B]++
	}
	for _, d := range degree {
		active += int(min(d, 1))
	}
	return work.Gather(ctx, len(e.Partners), 1<<15, func(_, lo, hi int) (links []Link) {
		for i := lo; i < hi; i++ {
			p := e.Partners[i]
			closeness := -math.Log(2 * e.OpenedChance(p.A, p.B, 2))
			if !e.HasCreated && e.Opened[p.A] == e.Opened[p.B] { // this transfer may be the first event of both
				closeness = 0
			}
			busier := int(max(degree[p.A], degree[p.B]))
			weight := transferBonus + rarity(active, min(busier+1, publicSize), len(degree)) - math.Log(float64(busier)) + closeness
			if e.AtOneAddress(p.A, p.B) {
				weight -= householdDiscount + kinTiming
			}
			if timing := OpenedTogether.ifNotable(closeness); weight > Weakest {
				links = append(links, newLink(p.A, p.B, weight, Transfer, int32(i), timing))
			}
		}
		return links
	})
}
