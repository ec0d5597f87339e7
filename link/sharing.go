package link

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// Sharing is the values of one field that two or more accounts hold. Values are
// numbered in scrambled order, and each one's holders are sorted.
type Sharing struct {
	Field    *event.Field
	Values   *ids.List
	Start    []int32      // value v's holders are Start[v] to Start[v+1]
	Accounts []int32      // the holders
	First    []table.Time // when each first used the value
	Days     []int32      // and for how many days after
	Numbers  []int32      // by the field's own number of a value: its number here, or ids.None
	Lone     int          // values that one account holds
	Held     []int32      // by account: how many values it holds, shared or not; nil for places, targets and near values
	Dropped  []Dropped
	// DroppedCodes has the field's own number of each. They depend on the order of the rows, so no Survey holds them.
	DroppedCodes []int32

	groups []int32 // the field's own number of each value; only for near fields
}

// Dropped is a shared value that links nobody.
type Dropped struct {
	Field    string  `json:"field"`
	Value    string  `json:"value"`
	Accounts int     `json:"accounts"`
	Why      string  `json:"why"`
	Holders  []int32 `json:"-"`
}

// Reasons to drop a value.
const (
	Placeholder = "placeholder"
	Ruined      = "rounded by a spreadsheet"
	Allowed     = "on the allow list"
)

// Len is the number of shared values.
func (s *Sharing) Len() int { return len(s.Start) - 1 }

// Holders lists the accounts that hold value v.
func (s *Sharing) Holders(v int32) []int32 { return s.Accounts[s.Start[v]:s.Start[v+1]] }

// Show is value v as people may see it.
func (s *Sharing) Show(v int32) string { return s.Field.Kind.Show(s.Values.At(v)) }

type use struct {
	time    table.Time
	account int32
	days    int32 // from then to its last use
}

// share groups a field's rows by value. Most values have one holder, and those
// are set aside in the first pass, before anything is sorted.
func share(ctx context.Context, f *event.Field, events *event.Events, allow *allowList) (*Sharing, error) {
	s := &Sharing{Field: f}
	shared, rows := s.findShared(allow)
	f.Values.Sort(shared, ids.Scrambled)
	verdicts, err := s.judgeValues(ctx, shared, allow)
	if err != nil {
		return nil, err
	}
	// Dropped values go last, so that cutting them off leaves the numbering whole.
	var kept, dropped []int32
	for i, v := range shared {
		if verdicts[i] == "" {
			kept = append(kept, v)
		} else {
			dropped, s.Dropped = append(dropped, v), append(s.Dropped, Dropped{Field: f.Name, Value: f.Kind.Show(f.Values.At(v)), Why: verdicts[i]})
		}
	}
	s.Numbers, s.Start = work.Filled(f.Values.Len(), ids.None), work.Large[int32](len(shared)+1)
	for number, v := range slices.Concat(kept, dropped) {
		s.Numbers[v], s.Start[number+1] = int32(number), s.Start[number]+rows[v].count
	}
	if err := s.listHolders(ctx, s.gatherUses(allow), events.Clock.Day()); err != nil {
		return nil, err
	}
	for i, v := range dropped {
		holders := s.Holders(s.Numbers[v])
		s.Dropped[i].Accounts, s.Dropped[i].Holders, s.Numbers[v] = len(holders), holders, ids.None
	}
	s.DroppedCodes = dropped
	end := s.Start[len(kept)]
	s.Values, s.Start, s.Accounts, s.First = f.Values.Pick(kept), s.Start[:len(kept)+1], s.Accounts[:end], s.First[:end]
	if f.Near != "" {
		s.groups = kept
	} else if !f.Target && !f.Kind.IsPlace() {
		s.countHeld(rows, events.Accounts.Len())
	}
	return s, nil
}

func (s *Sharing) countHeld(rows []valueRows, accounts int) {
	s.Held = work.Large[int32](accounts)
	for _, r := range rows {
		if r.holder > 0 {
			s.Held[r.holder-1]++
		}
	}
	for _, a := range s.Accounts {
		s.Held[a]++
	}
}

type valueRows struct {
	holder int32 // 1 + the only account so far, or several
	count  int32
}

const several = -1

func (s *Sharing) findShared(allow *allowList) (shared []int32, rows []valueRows) {
	rows = work.Large[valueRows](s.Field.Values.Len())
	for _, c := range s.Field.Columns {
		accounts := c.Table.Accounts
		for row, v := range c.Values {
			if v == ids.None || allow.hasAccount(accounts[row]) {
				continue
			}
			r := &rows[v]
			holder := accounts[row] + 1
			if r.count > 0 && r.holder != holder {
				holder = several
			}
			r.holder, r.count = holder, r.count+1
		}
	}
	for v, r := range rows {
		if r.holder == several && s.mayTie(v, r.count) {
			shared = append(shared, int32(v))
		} else if r.count > 0 {
			s.Lone++
		}
	}
	return shared, rows
}

// judgeValues gives each value the reason to drop it, if there is one.
func (s *Sharing) judgeValues(ctx context.Context, values []int32, allow *allowList) ([]string, error) {
	if s.Field.Near != "" { // its values were judged one by one
		return make([]string, len(values)), nil
	}
	verdicts, allowed := make([]string, len(values)), allow.valuesOf(s.Field)
	err := work.Ranges(ctx, len(values), 1<<14, func(_, lo, hi int) {
		for i := lo; i < hi; i++ {
			switch value := s.Field.Values.Bytes(values[i]); {
			case allowed(value):
				verdicts[i] = Allowed
			case s.Field.IsPlaceholder(value):
				verdicts[i] = Placeholder
			case s.Field.IsRuined(value):
				verdicts[i] = Ruined
			}
		}
	})
	return verdicts, err
}

func (s *Sharing) gatherUses(allow *allowList) []use {
	uses, next := work.Large[use](int(s.Start[s.Len()])), slices.Clone(s.Start)
	for _, c := range s.Field.Columns {
		for row, v := range c.Values {
			if v == ids.None {
				continue
			}
			if number, account := s.Numbers[v], c.Table.Accounts[row]; number != ids.None && !allow.hasAccount(account) {
				uses[next[number]] = use{time: c.Table.TimeAt(row), account: account}
				next[number]++
			}
		}
	}
	return uses
}

// listHolders keeps each account's first use of each value.
func (s *Sharing) listHolders(ctx context.Context, uses []use, day table.Time) error {
	counts := work.Large[int32](s.Len())
	scratch := work.NewPerWorker[sorter](ctx, nil)
	err := work.Ranges(ctx, s.Len(), 1024, func(worker, lo, hi int) {
		for v := lo; v < hi; v++ {
			counts[v] = int32(firstUses(uses[s.Start[v]:s.Start[v+1]], day, scratch.Get(worker)))
		}
	})
	total := 0
	for _, count := range counts {
		total += int(count)
	}
	s.Accounts, s.First, s.Days = work.Large[int32](total)[:0], work.Large[table.Time](total)[:0], work.Large[int32](total)[:0]
	for v, count := range counts {
		from := s.Start[v]
		s.Start[v] = int32(len(s.Accounts))
		for _, u := range uses[from:][:count] {
			s.Accounts, s.First, s.Days = append(s.Accounts, u.account), append(s.First, u.time), append(s.Days, u.days)
		}
	}
	s.Start[s.Len()] = int32(total)
	return err
}

// firstUses moves each account's earliest use to the front, in account order, and counts them.
func firstUses(uses []use, day table.Time, scratch *sorter) int {
	order := scratch.sort(len(uses), func(i int) uint64 { return uint64(uses[i].account) })
	scratch.uses = append(scratch.uses[:0], uses...)
	n, last := 0, table.NoTime
	for _, i := range order {
		if u := scratch.uses[i]; n > 0 && uses[n-1].account == u.account {
			first := &uses[n-1]
			first.time, last = min(first.time, u.time), table.Later(last, u.time)
			first.days = int32((last - first.time) / day)
		} else {
			uses[n], last = u, u.time
			n++
		}
	}
	return n
}

// sorter is one thread's space for sorting positions by a key, ties in order.
type sorter struct {
	keys  []uint64
	order []int32
	uses  []use
}

func (s *sorter) sort(n int, key func(i int) uint64) []int32 {
	s.keys, s.order = s.keys[:0], s.order[:0]
	for i := range n {
		s.keys, s.order = append(s.keys, key(i)), append(s.order, int32(i))
	}
	radix.Sort(s.keys, s.order)
	return s.order
}
