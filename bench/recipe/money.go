package recipe

import (
	"math"
	"sort"

	"github.com/ringfinder/ringfinder/table"
)

// linkPartners links payer and payee, the more if they have few partners and were opened together.
func (s *survey) linkPartners() {
	pairs, partners := map[pair]bool{}, map[int32]int{}
	for _, t := range s.transfers {
		if p := pairOf(t.payer, t.payee); !pairs[p] {
			pairs[p] = true
			partners[p.a]++
			partners[p.b]++
		}
	}
	active := float64(len(partners)) / float64(s.accounts)
	for p := range pairs {
		s.link(p, -math.Log(active*float64(max(partners[p.a], partners[p.b]))*s.closeness(p)))
	}
}

// priced lists, in time order, the transfers that have both a time and an amount.
func (s *survey) priced() (transfers []transfer) {
	for _, t := range s.transfers {
		if t.time != table.NoTime && t.amount > 0 {
			transfers = append(transfers, t)
		}
	}
	return transfers
}

// linkRelays links an account to the one to which it passes most of one of its last three
// receipts. The first payer, often a victim, is not linked.
func (s *survey) linkRelays() {
	const recent, leastPassed = 3, 0.8
	var allTimes []table.Time
	var allAmounts []float64
	transfers, receipts, payments := s.priced(), make([][]transfer, s.accounts), make([]int, s.accounts)
	for _, t := range transfers {
		allTimes, allAmounts = append(allTimes, t.time), append(allAmounts, t.amount)
		receipts[t.payee] = append(receipts[t.payee], t)
		payments[t.payer]++
	}
	times, amounts := newSample(allTimes, table.NoTime), newSample(allAmounts, 0)
	for _, out := range transfers {
		received := receipts[out.payer]
		before := sort.Search(len(received), func(i int) bool { return received[i].time > out.time })
		for _, in := range received[max(0, before-recent):before] {
			if in.payer != out.payee && out.amount <= in.amount && out.amount >= leastPassed*in.amount {
				chance := times.share(in.time, out.time) * amounts.share(out.amount, out.amount/leastPassed)
				s.link(pairOf(out.payer, out.payee), -math.Log(float64(len(received)*payments[out.payer])*chance))
			}
		}
	}
}

// linkSplits links a payer who sends one amount to one payee several times in a day.
func (s *survey) linkSplits() {
	const mostCounted = 5
	repeats, most := map[transfer]int{}, map[[2]int32]int{}
	for _, t := range s.priced() {
		t.time /= s.day
		repeats[t]++
		paying := [2]int32{t.payer, t.payee}
		most[paying] = max(most[paying], min(repeats[t], mostCounted))
	}
	var reaching [mostCounted + 1]float64
	for _, k := range most {
		for ; k > 0; k-- {
			reaching[k]++
		}
	}
	for paying, k := range most {
		s.link(pairOf(paying[0], paying[1]), -math.Log(reaching[k]/reaching[1]))
	}
}
