package pattern

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
)

const (
	leastMule = 3.5 // the least joint surprise of an account's passages
	// A payment under this share of the mean on its side of a passage is everyday life that fell in between.
	incidental = 0.25
	// A payer who funds this many mules, and a good part of them, is running them, and no victim.
	fewestFunded = 3
	// Mules with a payer or a payee in common work together if they are at most this many days apart.
	longestLull  = 30
	tiedPayments = 16 // the most hops that are followed within one recorded time
)

// relay is a passage, with the joint surprise of all its account's.
type relay struct {
	passage
	strength float64
}

// findMules joins passages into flows. One passage may be chance, or a gift
// collected and handed over; passages that feed one another, or that have a
// private payer or payee in common, are neither.
func (p *payments) findMules(ctx context.Context, f *Found) error {
	var cut atomic.Int64
	parts, err := work.Gather(ctx, p.made.Len(), 2048, func(_, lo, hi int) (relays []relay) {
		var scratch passageScratch
		for a := int32(lo); a < int32(hi); a++ {
			if passages, strength := p.passagesOf(a, &scratch); strength >= leastMule {
				for _, x := range passages {
					x.in, x.out = p.substantial(x.in), p.substantial(x.out)
					relays = append(relays, relay{x, strength})
				}
			}
		}
		cut.Add(int64(scratch.cut))
		return relays
	})
	if err != nil {
		return err
	}
	f.capped(link.Mules, "receipts", int(cut.Load()), fmt.Sprintf("for %s, only the last %d receipts before a payment were added up", words.Count(int(cut.Load()), "account"), mostGathered))
	relays := work.Join(parts)
	flows := p.joinRelays(relays)
	patterns := make([]*Pattern, len(flows))
	err = work.Ranges(ctx, len(flows), 64, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			patterns[i] = p.flow(link.Mules, pick(relays, flows[i]))
		}
	})
	f.Patterns = append(f.Patterns, patterns...)
	return err
}

func (p *payments) substantial(side []int32) []int32 {
	if len(side) <= 1 {
		return side
	}
	return p.atLeast(side, incidental*p.total(side)/float64(len(side)))
}

func (p *payments) atLeast(side []int32, least float64) []int32 {
	return slices.DeleteFunc(slices.Clone(side), func(i int32) bool { return p.all[i].amount < least })
}

func (p *payments) total(chosen []int32) (sum float64) {
	for _, i := range chosen {
		sum += p.all[i].amount
	}
	return sum
}

// end is a relay's dealing with a payer or a payee.
type end struct{ party, relay, payment int32 }

func (p *payments) joinRelays(relays []relay) [][]int32 {
	sets := graph.NewSets(len(relays))
	var payers, payees, own []end
	passedOn := map[int32]int32{} // by payment: the relay that it enters
	for r, x := range relays {
		for _, i := range x.in {
			payers, passedOn[i] = append(payers, end{p.all[i].from, int32(r), i}), int32(r)
		}
		own = append(own, end{x.account, int32(r), x.out[0]})
	}
	for r, x := range relays {
		for _, o := range x.out {
			if next, ok := passedOn[o]; ok {
				sets.Join(int32(r), next)
			}
			payees = append(payees, end{p.all[o].to, int32(r), o})
		}
	}
	p.joinAt(own, nil, 1, relays, sets)
	p.joinAt(payers, p.payees, fewestFunded, relays, sets) // one victim may fall for two rings
	p.joinAt(payees, p.payers, 1, relays, sets)
	return sets.Partition().Groups()
}

// joinAt joins relays that meet at a party of the fewest mules or more, near in time and alike in size, unless its partners show it to be public.
func (p *payments) joinAt(ends []end, partners []int32, fewest int, relays []relay, sets graph.Sets) {
	const alike, compared = 8, 4
	slices.SortFunc(ends, func(x, y end) int {
		return cmp.Or(int(x.party-y.party), cmp.Compare(p.all[x.payment].time, p.all[y.payment].time), int(x.payment-y.payment))
	})
	var mules []int32
	for lo, hi := 0, 0; lo < len(ends); lo = hi {
		for hi, mules = lo, mules[:0]; hi < len(ends) && ends[hi].party == ends[lo].party; hi++ {
			mules = append(mules, relays[ends[hi].relay].account)
		}
		if n := len(distinct(mules)); n < fewest || partners != nil && isPublic(partners[ends[lo].party], n) {
			continue
		}
		for j := lo + 1; j < hi; j++ {
			for i := max(lo, j-compared); i < j; i++ {
				x, y := p.all[ends[i].payment], p.all[ends[j].payment]
				if y.time-x.time <= longestLull*p.day && x.amount <= alike*y.amount && y.amount <= alike*x.amount {
					sets.Join(ends[i].relay, ends[j].relay)
				}
			}
		}
	}
}

// flow names the parts in connected relays, and the shape that they make.
func (p *payments) flow(clue link.Clue, relays []relay) *Pattern {
	pattern := &Pattern{Clue: clue}
	// A mule's everyday payments may pass through it by chance.
	amounts := make([]float64, len(relays))
	for i, x := range relays {
		amounts[i] = x.amount / float64(len(x.out))
	}
	slices.Sort(amounts)
	relays = slices.DeleteFunc(relays, func(x relay) bool { return x.amount < incidental*amounts[len(amounts)/2] })
	least := incidental * incidental * amounts[len(amounts)/2]
	var moved []int32
	funds, collects := map[int32][]int32{}, map[int32][]int32{} // by payer and by payee: the mules
	for _, x := range relays {
		pattern.Members = append(pattern.Members, Member{x.account, p.all[x.out[0]].to, Mule, min(strongest, x.strength)})
		x.out = p.atLeast(x.out, min(least, x.amount/float64(len(x.out)+1)))
		for _, i := range x.in {
			funds[p.all[i].from] = append(funds[p.all[i].from], x.account)
		}
		for _, o := range x.out {
			collects[p.all[o].to] = append(collects[p.all[o].to], x.account)
		}
		moved = append(append(moved, x.in...), x.out...)
	}
	mules := Pattern{Members: slices.Clone(pattern.settle().Members)}
	moved = distinct(moved)
	pattern.Strength = meanStrength(mules.Members) - p.amongFriends(moved)
	pattern.Pieces, pattern.Payments = float64(len(mules.Members))-1, p.export(moved)
	// Passing money on again and again counts too, if it is to the same few.
	pattern.Pieces += max(0, min(2, math.Log(float64(len(relays))/float64(max(len(mules.Members), 2*len(collects))))))
	widestIn, widestOut := 0, 0
	for payee, from := range collects {
		from = distinct(from)
		if widestIn = max(widestIn, len(from)); !isPublic(p.payers[payee], len(from)) {
			pattern.Members = append(pattern.Members, Member{payee, from[0], Collector, mules.Member(from[0]).Strength})
		}
	}
	// Wages spent on rent also go from one payer through many accounts, but never meet again.
	pattern.Soft = widestIn == 1 && len(funds) == 1
	inflows := 0
	for payer, to := range funds {
		if funds[payer] = distinct(to); mules.Member(payer) == nil {
			inflows += len(funds[payer])
		}
	}
	for payer, to := range funds {
		switch {
		case isPublic(p.payees[payer], len(to)):
		case len(to) >= fewestFunded && (4*len(to) >= inflows || len(to) >= 2*fewestFunded):
			widestOut = max(widestOut, len(to))
			pattern.Members = append(pattern.Members, Member{payer, to[0], Core, pattern.Strength})
		default:
			pattern.Victims = append(pattern.Victims, payer)
		}
	}
	switch pattern.settle(); {
	case comesBack(pattern.Payments):
		pattern.Kind = Cycle
		for i := range pattern.Members {
			pattern.Members[i].Role = Core
		}
	case widestOut >= fewestFunded && len(pattern.Victims) < widestOut || len(collects) >= fewestFunded*len(mules.Members):
		pattern.Kind = FanOut
	case widestIn >= 2 || len(pattern.Victims) >= 3:
		pattern.Kind = FanIn
	default:
		pattern.Kind = PassThrough
	}
	return pattern
}

// comesBack reports whether payments, in time order, carry money through two
// accounts or more and back to a first payer. Equal times are in no telling order.
func comesBack(payments []Payment) bool {
	for _, x := range payments[:min(tiedPayments, len(payments))] {
		if x.Time == payments[0].Time && reaches(payments, x.From) {
			return true
		}
	}
	return false
}

func reaches(payments []Payment, origin int32) bool {
	hops := map[int32]int{origin: 0}
	for lo, hi := 0, 0; lo < len(payments); lo = hi {
		for hi = lo; hi < len(payments) && payments[hi].Time == payments[lo].Time; hi++ {
		}
		for j := range (hi - lo) * min(hi-lo, tiedPayments) {
			x := payments[lo+j%(hi-lo)]
			if n, reached := hops[x.From]; reached && x.To == origin && n >= 2 {
				return true
			} else if _, seen := hops[x.To]; reached && !seen {
				hops[x.To] = n + 1
			}
		}
	}
	return false
}
