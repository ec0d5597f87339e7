package link

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/work"
)

// pattern is the set of fields in which two accounts share a small value.
type pattern uint64

// holding is an account's place among the holders of a small value.
type holding struct {
	value int32
	field int8
	place int8
}

// meeting is another holder of one of an account's small values.
type meeting struct {
	other int32
	holding
	otherPlace int8
}

type smallBatch struct {
	links      []Link
	patterns   []pattern // beside links
	households []Pair
	accounts   map[pattern]int // how many accounts have a pair with each pattern
}

// smallValueLinks weighs every pair on a small value by how rare it is to share
// exactly those fields: a card with an address and an IP is a family, and
// common; a card and nothing else is not.
func (e *Evidence) smallValueLinks(ctx context.Context, fields []*fieldSummary) ([][]Link, error) {
	n, fields := e.Accounts.Len(), fields[:e.exact]
	start, holdings := smallHoldings(n, fields)
	var addresses pattern
	for _, f := range fields {
		if f.Field.Kind == event.Address {
			addresses |= 1 << f.index
		}
	}
	batches, err := work.Gather(ctx, n, 4096, func(_, lo, hi int) smallBatch {
		b := smallBatch{accounts: map[pattern]int{}}
		var meetings []meeting
		var seen []pattern
		for a := lo; a < hi; a++ {
			meetings, seen = meet(meetings[:0], holdings[start[a]:start[a+1]], fields), seen[:0]
			for len(meetings) > 0 {
				k, p := 0, pattern(0)
				for ; k < len(meetings) && meetings[k].other == meetings[0].other; k++ {
					p |= 1 << meetings[k].field
				}
				if !slices.Contains(seen, p) {
					seen = append(seen, p)
					b.accounts[p]++
				}
				if int32(a) < meetings[0].other {
					if p&addresses != 0 {
						b.households = append(b.households, Pair{int32(a), meetings[0].other})
					}
					b.links, b.patterns = append(b.links, e.pairLink(int32(a), meetings[:k], p, addresses, fields)), append(b.patterns, p)
				}
				meetings = meetings[k:]
			}
		}
		return b
	})
	if err != nil {
		return nil, err
	}
	accounts := map[pattern]int{}
	for _, b := range batches {
		e.households = append(e.households, b.households...)
		for p, count := range b.accounts {
			accounts[p] += count
		}
	}
	return work.Gather(ctx, len(batches), 1, func(_, i, _ int) []Link {
		kept := batches[i].links[:0]
		for at, l := range batches[i].links {
			own := len(fields[l.Field].Holders(l.Value))
			base := max(fields[l.Field].leastRarity(own), rarity(accounts[batches[i].patterns[at]], own, n))
			if l.Weight += float32(base); l.Weight > Weakest {
				kept = append(kept, l)
			}
		}
		return kept
	})
}

// smallHoldings lists each account's small values.
func smallHoldings(n int, fields []*fieldSummary) (start []int32, holdings []holding) {
	each := func(visit func(account int32, h holding)) {
		for _, f := range fields {
			for v := range int32(f.Len()) {
				if holders := f.Holders(v); len(holders) <= smallValue {
					for place, a := range holders {
						visit(a, holding{v, int8(f.index), int8(place)})
					}
				}
			}
		}
	}
	start = work.Large[int32](n + 2)
	each(func(a int32, _ holding) { start[a+2]++ })
	for a := 2; a < len(start); a++ {
		start[a] += start[a-1]
	}
	holdings = work.Large[holding](int(start[n+1]))
	each(func(a int32, h holding) {
		holdings[start[a+1]] = h
		start[a+1]++
	})
	return start, holdings
}

// meet lists the other holders of the given values, by account.
func meet(meetings []meeting, holdings []holding, fields []*fieldSummary) []meeting {
	for _, h := range holdings {
		for place, other := range fields[h.field].Holders(h.value) {
			if int8(place) != h.place {
				meetings = append(meetings, meeting{other, h, int8(place)})
			}
		}
	}
	slices.SortStableFunc(meetings, func(x, y meeting) int { return int(x.other - y.other) })
	return meetings
}

// pairLink returns the link of a's best meeting with one other account. Its
// weight still lacks the rarity of their pattern.
func (e *Evidence) pairLink(a int32, meetings []meeting, p, addresses pattern, fields []*fieldSummary) Link {
	b, best := meetings[0].other, Link{Weight: float32(math.Inf(-1))}
	opened := e.OpenedChance(a, b, 2)
	severalFields := p&(p-1) != 0
	for _, m := range meetings {
		f := fields[m.field]
		first, others := f.Start[m.value], len(f.Holders(m.value))-1
		used := f.used.between(f.used.moments[first+int32(m.place)], f.used.moments[first+int32(m.otherPlace)], 2)
		chance, timing := opened, OpenedTogether
		if used < opened {
			chance, timing = used, UsedTogether
		}
		// Either may come first, and each of the other holders had the same chance.
		weight := -math.Log(2 * float64(others) * chance)
		if severalFields {
			weight -= kinTiming
		}
		if weight, timing = f.timed(weight, timing); !f.place {
			weight += companyBonus * math.Log(float64(others))
		}
		if float32(weight) > best.Weight {
			best = newLink(a, b, weight, f.index, m.value, timing)
		}
	}
	if severalFields && p&addresses != 0 && !e.OpenedInARow(a, b, 2) {
		best.Weight -= householdDiscount
	}
	return best
}
