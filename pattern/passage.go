package pattern

import (
	"cmp"
	"math"
	"slices"
)

// passage is money that came to an account and soon left it, less a small cut:
// one payment for one, several gathered into one, or one scattered into several.
type passage struct {
	account  int32
	in, out  []int32 // payments
	amount   float64 // that left
	surprise float64
}

const (
	leastPassed   = 0.7  // of what came in
	mostPassed    = 1.03 // a little of the account's own may go with it
	longestStay   = 10   // days, from the last receipt
	recentSingles = 4    // receipts that one payment may pass on alone
	mostGathered  = 64   // payments on either side of a passage
	leastPassage  = 3    // nats
	mostPassage   = 12
	mostByAmount  = 6 // rich accounts have many large amounts, so size alone counts only so far
)

type passageScratch struct {
	found []passage
	cut   int // accounts that had more than mostGathered receipts to add up
}

// passagesOf finds an account's most surprising passages, which have no payment in
// common, and their joint surprise given how many payments it had to choose from.
func (p *payments) passagesOf(a int32, scratch *passageScratch) (kept []passage, surprise float64) {
	in, out := p.received.Of(int(a)), p.made.Of(int(a))
	// An account this busy has so many payments to choose from that no passage could surprise.
	if len(in) == 0 || float64(len(in))*float64(len(out)) > math.Exp(mostByAmount)*float64(len(p.all)+imagined) {
		return nil, 0
	}
	found, before, cut := scratch.found[:0], 0, false
	for o, first := range out {
		for before < len(in) && p.all[in[before]].time <= p.all[first].time {
			before++
		}
		if before == 0 || p.all[first].time-p.all[in[before-1]].time > longestStay*p.day {
			continue
		}
		best := passage{surprise: leastPassage}
		try := func(in []int32) {
			if x := p.match(a, in, out[o:min(len(out), o+mostGathered)], best.surprise); x.out != nil {
				best = x
			}
		}
		// A longer stretch is ever likelier by chance, so the search ends when no amount could make up for it.
		for i := before - 1; i >= 0 && float64(len(in))*p.chance(in[i], first) < math.Exp(mostByAmount-leastPassage); i-- {
			if i < before-mostGathered {
				cut = true
				break
			}
			if try(in[i:before]); i < before-1 && i >= before-recentSingles {
				try(in[i : i+1])
			}
		}
		if best.out != nil {
			found = append(found, best)
		}
	}
	if scratch.found = found; cut {
		scratch.cut++
	}
	return keepApart(found, len(out))
}

// match passes the receipts on through some of the next payments, if that is more surprising than least.
func (p *payments) match(a int32, in, next []int32, least float64) passage {
	best := passage{surprise: least}
	currency, came := p.all[in[0]].currency, 0.0
	for _, i := range in {
		if came += p.all[i].amount; p.all[i].currency != currency {
			return best
		}
	}
	left := 0.0
	for n, o := range next {
		if left += p.all[o].amount; !(left <= mostPassed*came) || p.all[o].currency != currency {
			break
		}
		if left < leastPassed*came {
			continue
		}
		// Of the many ways to take several payments, one fits more easily; and any two sums are alike.
		byTime, amountCounts := -math.Log(float64(len(p.received.Of(int(a))))*p.chance(in[0], o)*float64(min(3, len(in))*min(3, n+1))), 1.0
		if len(in) > 1 && n > 0 {
			amountCounts = 0.5
		}
		if byTime+amountCounts*mostByAmount <= best.surprise || p.returns(in, next[:n+1], left) {
			break
		}
		surprise := byTime + amountCounts*p.alikeness(currency, came, left)
		if surprise > best.surprise {
			best = passage{a, in, next[:n+1], left, surprise}
		}
	}
	return best
}

// alikeness is the surprise of an amount so near another. A fee of up to 5% counts as none.
func (p *payments) alikeness(currency int32, came, left float64) float64 {
	return min(mostByAmount, -math.Log(p.sizes.share(currency, min(left, came/1.05), max(left, came), 2)))
}

// returns is true of a refund or a loan repaid: much of the money goes back to a payer.
func (p *payments) returns(in, out []int32, left float64) bool {
	for _, o := range out {
		if 3*p.all[o].amount > left && slices.ContainsFunc(in, func(i int32) bool { return p.all[i].from == p.all[o].to && 3*p.all[i].amount > left }) {
			return true
		}
	}
	return false
}

func keepApart(found []passage, payments int) (kept []passage, surprise float64) {
	if len(found) == 0 {
		return nil, 0
	}
	// Of two readings of one payment, the one that accounts for more of them is the better.
	fit := func(x passage) float64 { return x.surprise + float64(len(x.in)+len(x.out)) }
	slices.SortStableFunc(found, func(x, y passage) int { return cmp.Compare(fit(y), fit(x)) })
	used := map[int32]bool{}
	for _, x := range found {
		both := slices.Concat(x.in, x.out)
		if !slices.ContainsFunc(both, func(i int32) bool { return used[i] }) {
			for _, i := range both {
				used[i] = true
			}
			x.surprise = min(mostPassage, x.surprise)
			kept = append(kept, x)
		}
	}
	slices.SortStableFunc(kept, func(x, y passage) int { return cmp.Compare(y.surprise, x.surprise) })
	for n, x := range kept {
		gain := x.surprise - math.Log(float64(payments-n)/float64(n+1))
		if n > 0 {
			gain -= leastPassage
		}
		if gain <= 0 {
			return kept[:n], surprise
		}
		surprise += gain
	}
	return kept, surprise
}
