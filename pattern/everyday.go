package pattern

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/table"
)

// This file tells honest payments from the rest: wages and rent, shops, and friends.

// markRoutine marks, among one pair's payments, like amounts that come a week, a
// fortnight or a month apart. Chance gives such a gap often, so most gaps must be
// of that kind; and where there is only one, a month between all but equal amounts.
func markRoutine(pair []payment, day table.Time) {
	const lookAhead = 6
	beats, gaps := 0, 0
	for i := range pair {
		for j := i + 1; j < min(len(pair), i+lookAhead) && pair[j].time != table.NoTime; j++ {
			days, ratio := float64(pair[j].time-pair[i].time)/float64(day), pair[j].amount/pair[i].amount
			if ratio < 0.75 || ratio > 1/0.75 || days == 0 {
				continue
			}
			monthly := 26 <= days && days <= 35
			if gaps++; monthly || math.Abs(days-7) <= 0.6 || math.Abs(days-14) <= 1.2 {
				pair[i].routine, pair[j].routine = true, true
				if beats++; monthly && math.Abs(ratio-1) < 0.02 {
					beats++
				}
			}
			break
		}
	}
	for i := 0; (beats < 2 || 2*beats <= gaps) && i < len(pair); i++ {
		pair[i].routine = false
	}
}

// isPublic reports whether an account with that many partners, of which a pattern
// has some, is a shop, an exchange or an employer that the pattern merely uses.
func isPublic(partners int32, inPattern int) bool { return int(partners) > 12+4*inPattern }

// amongFriends comes off the strength of a flow between accounts with an everyday
// life together: the payee also pays the payer, or is also paid far smaller sums.
// It is less for large sums, which friends seldom pass on.
func (p *payments) amongFriends(chosen []int32) (discount float64) {
	const looked = 32
	for _, i := range chosen {
		x := p.all[i]
		_, back := slices.BinarySearchFunc(p.all[p.start[x.to]:p.start[x.to+1]], x.from, func(y payment, to int32) int { return int(y.to - to) })
		if back || slices.ContainsFunc(p.all[max(p.start[x.from], i-looked):min(p.start[x.from+1], i+looked)], func(y payment) bool {
			return y.to == x.to && y.amount < incidental*x.amount && max(y.time-x.time, x.time-y.time) > longestStay*p.day
		}) {
			discount += (ordinary - p.sizes.largeness(x.currency, x.amount, len(chosen))/2) / float64(len(chosen))
		}
	}
	return discount
}
