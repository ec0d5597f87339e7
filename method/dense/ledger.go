package dense

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// ledger lists each account's payments in time order. A payment goes by its
// place in the order of time, payer, payee and amount, which shuffling the rows
// does not change.
type ledger struct {
	p              Payments
	rows           []int32 // of p, by place
	paid, received statements
}

// statements holds one side of every account's payments.
type statements struct {
	start []int32
	hops  []hop
}

// hop is a payment as one of its ends sees it.
type hop struct {
	time         table.Time
	amount       float64 // NaN if it is not to be compared
	other, place int32
}

func newLedger(ctx context.Context, p Payments, accounts int, compareAmounts bool) (*ledger, error) {
	l := &ledger{p: p, rows: work.Large[int32](len(p.From))[:0]}
	for row, t := range p.Time {
		if t != table.NoTime && p.From[row] != p.To[row] {
			l.rows = append(l.rows, int32(row))
		}
	}
	sortRowsBy(l.rows, work.Large[uint64](len(l.rows)),
		func(row int32) uint64 { return uint64(p.Time[row]) ^ 1<<63 },
		func(row int32) uint64 { return uint64(p.From[row])<<32 | uint64(p.To[row]) },
		func(row int32) uint64 { return math.Float64bits(p.amountOr(int(row), 0)) })
	if !compareAmounts {
		l.p.Amount = nil
	}
	if len(l.rows) < checkEvery {
		ctx = work.WithThreads(ctx, 1)
	}
	return l, work.All(ctx,
		func() error { l.paid = l.statements(p.From, p.To, accounts); return nil },
		func() error { l.received = l.statements(p.To, p.From, accounts); return nil })
}

// sortRowsBy sorts by the first key, and what ties by the next. keys is scratch space.
func sortRowsBy(rows []int32, keys []uint64, by ...func(row int32) uint64) {
	if len(rows) < 2 || len(by) == 0 {
		return
	}
	for i, row := range rows {
		keys[i] = by[0](row)
	}
	radix.Sort(keys, rows)
	for lo, hi := range radix.Runs(keys) {
		sortRowsBy(rows[lo:hi], keys[lo:hi], by[1:]...)
	}
}

func (l *ledger) hop(place int32, other []int32) hop {
	row := l.rows[place]
	return hop{l.p.Time[row], l.p.amountOr(int(row), math.NaN()), other[row], place}
}

func (l *ledger) statements(own, other []int32, accounts int) statements {
	owners := work.Large[int32](len(l.rows))
	for place, row := range l.rows {
		owners[place] = own[row]
	}
	groups, hops := radix.Group(owners, accounts), work.Large[hop](len(l.rows))
	for i, place := range groups.Items {
		hops[i] = l.hop(place, other)
	}
	return statements{groups.Start, hops}
}

// between returns the account's payments from one time to another, both included.
func (s statements) between(account int32, from, to table.Time) []hop {
	hops := s.hops[s.start[account]:s.start[account+1]]
	return until(since(hops, from), to)
}

func since(hops []hop, t table.Time) []hop { return hops[countBefore(hops, t):] }
func until(hops []hop, t table.Time) []hop { return hops[:countBefore(hops, t+1)] }

func countBefore(hops []hop, t table.Time) int {
	lo, hi := 0, len(hops)
	for lo < hi {
		if mid := (lo + hi) >> 1; hops[mid].time < t {
			lo = mid + 1
		} else {
			hi = mid
		}
	}
	return lo
}
