package ring

import (
	"cmp"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/table"
)

// movement is a member's payment, or a victim's. from and to are members, or -1.
type movement struct {
	from, to int
	time     table.Time
	amount   float64
}

// atRisk follows one currency's movements in time, and adds up the money that is
// new to the ring: a member's payment is covered first by what it has had from
// victims and members. So 1,000 passed through five mules is 1,000.
func atRisk(movements []movement, members int) (risk float64) {
	slices.SortFunc(movements, func(a, b movement) int {
		return cmp.Or(cmp.Compare(a.time, b.time), a.from-b.from, a.to-b.to, cmp.Compare(a.amount, b.amount))
	})
	movements = withoutReversed(movements)
	held, largest := make([]float64, members), 0.0
	for lo, hi := 0, 0; lo < len(movements); lo = hi {
		// Within one recorded time the order is not known, so receipts come first.
		for hi = lo; hi < len(movements) && movements[hi].time == movements[lo].time; hi++ {
			m := &movements[hi]
			if math.IsNaN(m.amount) { // a payment of no stated amount is taken to pass on what was held
				m.amount = held[m.from]
			}
			if m.to >= 0 {
				held[m.to] += m.amount
			}
		}
		for _, m := range movements[lo:hi] {
			covered := 0.0
			if m.from >= 0 {
				covered = min(held[m.from], m.amount)
				held[m.from] -= covered
			}
			risk, largest = risk+m.amount-covered, max(largest, m.amount)
		}
	}
	return tidy(max(risk, largest)) // a cycle within one recorded time would cover itself
}

// withoutReversed drops each negative movement, and one like movement that it undoes.
func withoutReversed(movements []movement) []movement {
	undone := map[movement]int{}
	for _, m := range movements {
		if m.amount < 0 {
			undone[movement{m.from, m.to, 0, -m.amount}]++
		}
	}
	return slices.DeleteFunc(movements, func(m movement) bool {
		if m.time = 0; undone[m] > 0 {
			undone[m]--
			return true
		}
		return m.amount < 0
	})
}
