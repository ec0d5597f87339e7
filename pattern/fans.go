package pattern

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
)

const (
	fewestInFan  = 4
	fanPause     = 3 // days without a payment end a burst
	strongestFan = 5.2
	widestFan    = 10   // pieces
	briefFan     = 0.15 // the largest share of all payments that may fall within a burst
)

// findFans finds accounts that many paid, or that paid many, in one burst. A gift
// collection has just that shape, so only the size of the amounts gives it strength.
func (p *payments) findFans(ctx context.Context, f *Found) error {
	parts, err := work.Gather(ctx, p.made.Len(), 4096, func(_, lo, hi int) (found []*Pattern) {
		for a := int32(lo); a < int32(hi); a++ {
			for _, fan := range [2]*Pattern{p.fan(FanIn, a, p.received.Of(int(a))), p.fan(FanOut, a, p.made.Of(int(a)))} {
				if fan != nil {
					found = append(found, fan)
				}
			}
		}
		return found
	})
	f.Patterns = append(f.Patterns, work.Join(parts)...)
	return err
}

func (p *payments) fan(kind Kind, hub int32, own []int32) *Pattern {
	// An employer's bonus or a landlord's deposits are outside the routine, but the hub has one.
	if len(own) < fewestInFan || 3*int(p.routine[hub]) > len(own) {
		return nil
	}
	var burst []int32
	for lo, hi := 0, 0; lo < len(own); lo = hi {
		for hi = lo + 1; hi < len(own) && p.all[own[hi]].time-p.all[own[hi-1]].time <= fanPause*p.day; hi++ {
		}
		if hi-lo > len(burst) {
			burst = own[lo:hi]
		}
	}
	if len(burst) < fewestInFan || 2*len(burst) < len(own) || p.chance(burst[0], burst[len(burst)-1]) > briefFan {
		return nil
	}
	currency := p.all[burst[0]].currency
	burst = p.substantial(slices.DeleteFunc(slices.Clone(burst), func(i int32) bool { return p.all[i].currency != currency || !(p.all[i].amount > 0) }))
	pattern := &Pattern{Kind: kind, Clue: link.Fans, Soft: true}
	for _, i := range burst {
		x := p.all[i]
		pattern.Members = append(pattern.Members, Member{x.from ^ x.to ^ hub, hub, Core, 1 + p.sizes.largeness(currency, x.amount, len(burst))})
	}
	if len(pattern.settle().Members) < fewestInFan {
		return nil
	}
	// One account is the cause of it all, so the payments are not separate evidence.
	// And those who pay an account that passes it on are likelier its victims than its partners.
	pattern.Strength, pattern.Pieces = min(strongestFan, meanStrength(pattern.Members)), min(widestFan, float64(len(pattern.Members)-1))
	hubStrength := pattern.Strength
	if kind == FanIn && p.passesOn(hub, burst) {
		pattern.Strength = ordinary - 1
	}
	for i := range pattern.Members {
		pattern.Members[i].Strength = min(pattern.Members[i].Strength, pattern.Strength)
	}
	pattern.Payments = p.export(burst)
	role := Core
	if kind == FanIn {
		role = Collector
	}
	pattern.Members = append(pattern.Members, Member{hub, pattern.Members[0].Account, role, hubStrength})
	return pattern.settle()
}

// passesOn reports whether the account paid out half of the receipts, or more, soon after.
func (p *payments) passesOn(a int32, in []int32) bool {
	first, last, left := p.all[in[0]], p.all[in[len(in)-1]], 0.0
	for _, o := range p.made.Of(int(a)) {
		if x := p.all[o]; first.time <= x.time && x.time <= last.time+longestStay*p.day && x.currency == first.currency && x.amount > 0 {
			left += x.amount
		}
	}
	return 2*left >= p.total(in)
}
