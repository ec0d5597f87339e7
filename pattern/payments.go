package pattern

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method/dense"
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

// imagined payments, spread over a year and over all sizes, are added to the real
// ones. Without them, a file that held nothing but one flow would make it look normal.
const imagined = 100

// chance is that of a payment falling from payment i to payment j, at most a half.
func (p *payments) chance(i, j int32) float64 {
	year, n := math.Abs(float64(p.all[j].time-p.all[i].time))/float64(365*p.day), float64(len(p.all))
	return min(0.5, (n*p.clock.Chance(i, j)+imagined*min(1, year))/(n+imagined))
}

// export lists payments in time order.
func (p *payments) export(chosen []int32) []Payment {
	chosen = sorted.Distinct(chosen)
	list := make([]Payment, len(chosen))
	for i, at := range chosen {
		x := p.all[at]
		list[i] = Payment{x.from, x.to, x.time, x.amount, x.currency, Row{p.e.Tables[x.table], x.row}}
	}
	slices.SortStableFunc(list, func(a, b Payment) int { return cmp.Compare(a.Time, b.Time) })
	return list
}

func (p *payments) columns(chosen []int32) dense.Payments {
	n := len(chosen)
	c := dense.Payments{From: work.Large[int32](n), To: work.Large[int32](n), Time: work.Large[table.Time](n), Amount: work.Large[float64](n)}
	for row, i := range chosen {
		x := &p.all[i]
		c.From[row], c.To[row], c.Time[row], c.Amount[row] = x.from, x.to, x.time, min(x.amount, 1e100) // the most that the searches can add up
	}
	return c
}
