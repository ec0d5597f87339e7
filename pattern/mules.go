package pattern

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/sorted"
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
		if n := len(sorted.Distinct(mules)); n < fewest || partners != nil && isPublic(partners[ends[lo].party], n) {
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
