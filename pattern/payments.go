package pattern

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

// payments is every timed transfer between two accounts, by payer, payee and
// time. A payment is named by its place in all.
type payments struct {
	e              *link.Evidence
	day            table.Time
	all            []payment
	start          []int32      // account a's payments are start[a] to start[a+1]
	made, received radix.Groups // by account, in time order; without the routine ones
	payers, payees []int32      // by account: how many distinct ones it has
	routine        []int32      // by account: how many routine payments it made or received
	clock          link.Timeline
	sizes          sizes
}

type payment struct {
	from, to int32
	time     table.Time
	amount   float64
	row      int32
	currency int32
	table    int32
	routine  bool // wages, rent and the like
}

func (f *Found) searchPayments(ctx context.Context, e *link.Evidence) error {
	if len(e.Partners) == 0 {
		return nil
	}
	p := &payments{e: e, day: e.Clock.Day()}
	searches := []struct {
		clue link.Clue
		run  func(context.Context, *Found) error
	}{{link.Mules, p.findMules}, {link.Cycles, p.findCycles}, {link.FlowScope, p.findBulkFlows}, {link.Split, p.findSplits}, {link.Fans, p.findFans}, {link.KCore, p.findCores}}
	for _, search := range searches {
		if !e.Clues.Has(search.clue) {
			continue
		}
		if p.start == nil {
			if err := p.load(ctx); err != nil {
				return err
			}
		}
		if err := search.run(ctx, f); err != nil {
			return err
		}
	}
	return nil
}

func (p *payments) load(ctx context.Context) error {
	n := p.e.Accounts.Len()
	p.gather()
	p.payers, p.payees, p.routine = work.Large[int32](n), work.Large[int32](n), work.Large[int32](n)
	err := work.Ranges(ctx, n, 4096, func(_, lo, hi int) {
		for a := lo; a < hi; a++ {
			own := p.all[p.start[a]:p.start[a+1]]
			slices.SortFunc(own, func(x, y payment) int {
				if x.to != y.to {
					return int(x.to - y.to)
				}
				return cmp.Or(cmp.Compare(x.time, y.time), cmp.Compare(x.amount, y.amount), int(x.currency-y.currency),
					cmp.Compare(p.e.Tables[x.table].Path, p.e.Tables[y.table].Path), int(x.row-y.row))
			})
			for lo, hi := range p.pairs(int32(a)) {
				p.payees[a]++
				markRoutine(p.all[lo:hi], p.day)
			}
		}
	})
	if err != nil {
		return err
	}
	times, from, to := work.Large[table.Time](len(p.all)), work.Filled(len(p.all), ids.None), work.Filled(len(p.all), ids.None)
	for i, x := range p.all {
		if i == 0 || x.from != p.all[i-1].from || x.to != p.all[i-1].to {
			p.payers[x.to]++
		}
		if times[i] = x.time; x.routine {
			p.routine[x.from]++
			p.routine[x.to]++
		} else if x.time != table.NoTime {
			from[i], to[i] = x.from, x.to
		}
	}
	inTimeOrder := func(groups *radix.Groups, accounts []int32) func() error {
		return func() error {
			*groups = radix.Group(accounts, n)
			for a := range n {
				if own := groups.Of(a); len(own) > 1 {
					slices.SortFunc(own, func(i, j int32) int { return cmp.Or(cmp.Compare(times[i], times[j]), int(i-j)) })
				}
			}
			return nil
		}
	}
	return work.All(ctx, inTimeOrder(&p.made, from), inTimeOrder(&p.received, to), func() error {
		p.clock, p.sizes = link.NewTimeline(times), newSizes(p.all)
		return nil
	})
}

// gather copies the transfers, by payer. A row whose sign is not its table's usual one is a reversal.
func (p *payments) gather() {
	var payers []int32
	signs := make([]float64, len(p.e.Tables))
	for i, t := range p.e.Tables {
		if t.Counterparties != nil {
			signs[i] = t.UsualSign()
		}
		for row, b := range t.Counterparties {
			a := t.Accounts[row]
			if b == ids.None || a == b || p.e.IsAllowed(a) || p.e.IsAllowed(b) || t.Amounts != nil && signs[i]*t.Amounts[row] <= 0 {
				a = ids.None
			}
			payers = append(payers, a)
		}
	}
	byPayer := radix.Group(payers, p.e.Accounts.Len())
	p.start, p.all = byPayer.Start, work.Large[payment](len(byPayer.Items))
	for at, row := range byPayer.Items {
		i := 0
		for ; int(row) >= len(p.e.Tables[i].Counterparties); i++ {
			row -= int32(len(p.e.Tables[i].Counterparties))
		}
		t := p.e.Tables[i]
		x := payment{from: t.Accounts[row], to: t.Counterparties[row], time: t.TimeAt(int(row)), amount: math.NaN(), row: row, currency: ids.None, table: int32(i)}
		if t.Amounts != nil {
			x.amount, x.currency = signs[i]*t.Amounts[row], t.Currencies[row]
		}
		p.all[at] = x
	}
}

// pairs yields the bounds of the account's payments to each of its payees.
func (p *payments) pairs(a int32) func(yield func(lo, hi int32) bool) {
	return func(yield func(lo, hi int32) bool) {
		for lo, hi := p.start[a], int32(0); lo < p.start[a+1]; lo = hi {
			for hi = lo + 1; hi < p.start[a+1] && p.all[hi].to == p.all[lo].to; hi++ {
			}
			if !yield(lo, hi) {
				return
			}
		}
	}
}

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

// imagined payments, spread over a year and over all sizes, are added to the real
// ones. Without them, a file that held nothing but one flow would make it look normal.
const imagined = 100

// chance is that of a payment falling from payment i to payment j, at most a half.
func (p *payments) chance(i, j int32) float64 {
	year, n := math.Abs(float64(p.all[j].time-p.all[i].time))/float64(365*p.day), float64(len(p.all))
	return min(0.5, (n*p.clock.Chance(i, j)+imagined*min(1, year))/(n+imagined))
}

// isPublic reports whether an account with that many partners, of which a pattern
// has some, is a shop, an exchange or an employer that the pattern merely uses.
func isPublic(partners int32, inPattern int) bool { return int(partners) > 12+4*inPattern }

// export lists payments in time order.
func (p *payments) export(chosen []int32) []Payment {
	chosen = distinct(chosen)
	list := make([]Payment, len(chosen))
	for i, at := range chosen {
		x := p.all[at]
		list[i] = Payment{x.from, x.to, x.time, x.amount, x.currency, Row{p.e.Tables[x.table], x.row}}
	}
	slices.SortStableFunc(list, func(a, b Payment) int { return cmp.Compare(a.Time, b.Time) })
	return list
}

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
