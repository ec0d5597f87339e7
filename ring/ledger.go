package ring

import (
	"cmp"
	"context"
	"maps"
	"math"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
	"github.com/ringfinder/ringfinder/table"
)

// ledger finds the input rows of each ring.
type ledger struct {
	ringOf graph.Partition
	books  []book
	uses   []currencyUse // by 1 + currency
}

// currencyUse sums up a currency's rows in the whole run. Whole numbers add up alike in any order.
type currencyUse struct{ rows, exponents int }

// typical is about the geometric mean of its amounts.
func (u currencyUse) typical() float64 {
	return math.Exp2(float64(u.exponents) / float64(max(1, u.rows)))
}

// book is one table's rows, by the ring of the account and of the counterparty.
type book struct {
	*event.Table
	sign           float64
	made, received radix.Groups
	links          []linkColumn
}

type linkColumn struct {
	field   int8
	values  []int32
	numbers []int32
}

func newLedger(ctx context.Context, e *link.Evidence, ringOf graph.Partition, rings int) (*ledger, error) {
	byRing := func(accounts []int32) radix.Groups {
		keys := work.Large[int32](len(accounts))
		for row, a := range accounts {
			if keys[row] = graph.Unassigned; a != ids.None {
				keys[row] = ringOf[a]
			}
		}
		return radix.Group(keys, rings)
	}
	l := &ledger{ringOf, make([]book, len(e.Tables)), make([]currencyUse, e.Currencies.Len()+1)}
	for _, t := range e.Tables {
		for row, currency := range t.Currencies {
			_, exponent := math.Frexp(t.Amounts[row])
			l.uses[currency+1].rows++
			l.uses[currency+1].exponents += exponent
		}
	}
	return l, work.Each(ctx, len(e.Tables), func(_, i int) {
		t := e.Tables[i]
		l.books[i] = book{Table: t, sign: t.UsualSign(), made: byRing(t.Accounts), received: byRing(t.Counterparties)}
		for f, s := range e.Shared {
			for _, c := range s.Field.Columns {
				if c.Table == t {
					l.books[i].links = append(l.books[i].links, linkColumn{int8(f), c.Values, s.Numbers})
				}
			}
		}
	})
}

// tracer collects one ring's rows.
type tracer struct {
	*dossier
	uses     map[useKey]*Rows
	payments map[paymentKey]*payments
	money    map[int32]*[flows][]float64 // amounts by currency and flow
	moved    map[int32][]movement        // by currency
	blank    []movement                  // with no amount, and so of any currency
}

type useKey struct {
	value  *Value
	member int
}

type paymentKey struct{ from, to, currency int32 }

type payments struct {
	Rows
	amounts []float64
}

const (
	spent = iota
	out
	inside
	in
	flows
)

// trace fills in all that the rows of ring r show: uses, activity, payments and money.
func (l *ledger) trace(d *dossier, r int) {
	t := tracer{d, map[useKey]*Rows{}, map[paymentKey]*payments{}, map[int32]*[flows][]float64{}, map[int32][]movement{}, nil}
	for i := range l.books {
		b := &l.books[i]
		for _, row := range b.made.Of(r) {
			t.addRow(b, int(row))
			if b.Counterparties == nil || b.Counterparties[row] == ids.None {
				t.addMoney(b, row, spent)
			} else if l.ringOf[b.Counterparties[row]] != int32(r) {
				t.addMoney(b, row, out)
			} else {
				t.addMoney(b, row, inside)
				t.addPayment(b, row)
			}
		}
		for _, row := range b.received.Of(r) {
			if l.ringOf[b.Accounts[row]] != int32(r) {
				t.addMoney(b, row, in)
			}
		}
	}
	t.finish(l.uses)
}

func (r *Rows) add(b *book, row int) {
	time := b.TimeAt(row)
	if r.Count++; r.Count == 1 {
		r.Last = time
	}
	if r.Count == 1 || time < r.First || time == r.First && cite(b.Table, row).File < r.Source.File {
		r.First, r.Source = time, cite(b.Table, row)
	}
	r.Last = table.Later(r.Last, time)
}

func (t *tracer) addRow(b *book, row int) {
	member := int(t.memberOf[b.Accounts[row]])
	m := &t.ring.Members[member]
	if b.Openings != nil && b.Openings[row] == m.Opened && m.Opened != table.NoTime && m.OpenedAt == (Row{}) {
		m.OpenedAt = cite(b.Table, row)
	}
	if b.Time != "" && b.TimeAt(row) != table.NoTime {
		m.Activity = append(m.Activity, b.Times[row])
	}
	if last := len(m.Signals) - 1; last >= 0 && m.Signals[last].Field == "" && b.RecordsPurchases() && b.TimeAt(row) != table.NoTime {
		m.Signals[last].add(b, row)
	}
	for _, c := range b.links {
		if c.values[row] == ids.None {
			continue
		}
		for i := range m.Signals {
			if m.Signals[i].Field == t.Shared[c.field].Field.Name {
				m.Signals[i].add(b, row)
			}
		}
		if value := t.valueOf[valueKey{c.field, c.numbers[c.values[row]]}]; value != nil {
			entry(t.uses, useKey{value, member}).add(b, row)
		}
	}
}

func entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

func (b *book) amount(row int32) (amount float64, currency int32, ok bool) {
	if b.Amounts == nil || math.IsNaN(b.Amounts[row]) {
		return 0, ids.None, false
	}
	return b.sign * b.Amounts[row], b.Currencies[row], true
}

func (t *tracer) addMoney(b *book, row int32, flow int) {
	amount, currency, ok := b.amount(row)
	if ok {
		amounts := entry(t.money, currency)
		amounts[flow] = append(amounts[flow], amount)
	}
	m := movement{t.member(b.Accounts[row]), -1, b.TimeAt(int(row)), amount}
	if flow == inside {
		m.to = t.member(b.Counterparties[row])
	}
	switch {
	case flow == in || m.from == m.to:
	case ok && amount > 0 && t.leading != nil && len(t.deeds) > 0 && !t.deeds[pattern.Row{Table: b.Table, Row: row}]: // the members' everyday life
	case ok:
		t.moved[currency] = append(t.moved[currency], m)
	case flow == inside && b.Amounts != nil:
		m.amount = math.NaN()
		t.blank = append(t.blank, m)
	}
}

func (t *tracer) addPayment(b *book, row int32) {
	from, to := t.memberOf[b.Accounts[row]], t.memberOf[b.Counterparties[row]]
	if from == to {
		return
	}
	amount, currency, ok := b.amount(row)
	p := entry(t.payments, paymentKey{from, to, currency})
	if p.add(b, int(row)); ok {
		p.amounts = append(p.amounts, amount)
	}
}

// finish moves what was collected into the ring, in an order that the rows' own order cannot change.
func (t *tracer) finish(uses []currencyUse) {
	r := t.ring
	for key, rows := range t.uses {
		key.value.Uses = append(key.value.Uses, Use{key.member, *rows})
	}
	for _, v := range r.Values {
		slices.SortFunc(v.Uses, func(a, b Use) int { return a.Member - b.Member })
	}
	for _, m := range r.Members {
		slices.Sort(m.Activity)
	}
	for _, key := range slices.SortedFunc(maps.Keys(t.payments), func(a, b paymentKey) int {
		return int(cmp.Or(a.from-b.from, a.to-b.to, a.currency-b.currency))
	}) {
		p, amount := t.payments[key], math.NaN()
		if p.amounts != nil {
			amount = sum(p.amounts)
		}
		r.Payments = append(r.Payments, Payment{int(key.from), int(key.to), amount, t.currency(key.currency), p.Rows})
	}
	for _, x := range t.stolen {
		if x.Amount > 0 {
			t.moved[x.Currency] = append(t.moved[x.Currency], movement{-1, t.member(x.To), x.Time, x.Amount})
		}
	}
	for _, currency := range slices.Sorted(maps.Keys(t.money)) {
		a := t.money[currency]
		r.Money = append(r.Money, Money{t.currency(currency), sum(a[spent]), sum(a[out]), sum(a[inside]), sum(a[in]), atRisk(append(t.moved[currency], t.blank...), len(r.Members)), uses[currency+1]})
	}
	slices.SortStableFunc(r.Money, func(a, b Money) int {
		return cmp.Or(cmp.Compare(b.AtRisk/b.use.typical(), a.AtRisk/a.use.typical()), b.use.rows-a.use.rows)
	})
}

func sum(amounts []float64) (total float64) {
	slices.Sort(amounts)
	for _, amount := range amounts {
		total += amount
	}
	return tidy(total)
}

// tidy drops the rounding noise of a sum of decimals, and keeps it finite.
func tidy(x float64) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(max(-1e300, min(x, 1e300)), 'e', 12, 64), 64)
	return x
}
