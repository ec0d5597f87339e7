package pattern

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/link"
)

// flow names the parts in connected relays, and the shape that they make.
func (p *payments) flow(clue link.Clue, relays []relay) *Pattern {
	pattern := &Pattern{Clue: clue}
	relays, least := p.withoutStrays(relays)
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
	moved = sorted.Distinct(moved)
	pattern.Strength = meanStrength(mules.Members) - p.amongFriends(moved)
	pattern.Pieces, pattern.Payments = float64(len(mules.Members))-1, p.export(moved)
	// Passing money on again and again counts too, if it is to the same few.
	pattern.Pieces += max(0, min(2, math.Log(float64(len(relays))/float64(max(len(mules.Members), 2*len(collects))))))
	widestIn, widestOut := 0, 0
	for payee, from := range collects {
		from = sorted.Distinct(from)
		if widestIn = max(widestIn, len(from)); !isPublic(p.payers[payee], len(from)) {
			pattern.Members = append(pattern.Members, Member{payee, from[0], Collector, mules.Member(from[0]).Strength})
		}
	}
	// Wages spent on rent also go from one payer through many accounts, but never meet again.
	pattern.Soft = widestIn == 1 && len(funds) == 1
	inflows := 0
	for payer, to := range funds {
		if funds[payer] = sorted.Distinct(to); mules.Member(payer) == nil {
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

// withoutStrays drops passages that joined a flow by chance: a mule's everyday payments,
// and a victim's, whose receipts happened to add up to what it lost. It also gives the least payment that matters.
func (p *payments) withoutStrays(relays []relay) (kept []relay, least float64) {
	const farWeaker = 4
	var amounts, surprises []float64
	var mules []int32
	for _, x := range relays {
		amounts, surprises, mules = append(amounts, x.amount/float64(len(x.out))), append(surprises, x.surprise), append(mules, x.account)
	}
	slices.Sort(amounts)
	slices.Sort(surprises)
	amount, surprise, mules := amounts[len(amounts)/2], surprises[len(surprises)/2], sorted.Distinct(mules)
	kept = slices.DeleteFunc(slices.Clone(relays), func(x relay) bool {
		return x.amount < incidental*amount || x.surprise < surprise-farWeaker && sorted.Has(mules, p.all[x.out[0]].to) &&
			!slices.ContainsFunc(x.in, func(i int32) bool { return sorted.Has(mules, p.all[i].from) })
	})
	if len(kept) == 0 {
		kept = relays
	}
	return kept, incidental * incidental * amount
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
