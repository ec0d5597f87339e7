package event

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// dropLater leaves the tables as if they had been exported at that time. It comes after the ids have been
// numbered, and before anything is worked out from them, so nothing is left of a later row.
func (r *reader) dropLater(ctx context.Context, asOf string) (err error) {
	if r.Clock == table.NoClock {
		return errors.New("--as-of needs times, and no table has any; give a column as --time or --created")
	} else if r.AsOf, err = r.Clock.Parse(asOf); err != nil {
		return fmt.Errorf("--as-of: %w", err)
	}
	first, opened := table.NoTime, work.Filled(r.Accounts.Len(), table.NoTime)
	for _, t := range r.Tables {
		lowerTimes(opened, t.Accounts, t.Openings)
	}
	isLater := func(t table.Time) bool { return t != table.NoTime && t > r.AsOf }
	dropped, undated, left := 0, 0, 0
	for _, t := range r.Tables {
		var kept []int32
		for row, a := range t.Accounts {
			at := t.TimeAt(row)
			if first = min(first, at); at != table.NoTime && !isLater(at) {
				kept = append(kept, int32(row))
			} else if at == table.NoTime && !isLater(opened[a]) && (t.Counterparties == nil || t.Counterparties[row] == ids.None || !isLater(opened[t.Counterparties[row]])) {
				kept, undated = append(kept, int32(row)), undated+1
			}
		}
		dropped, left = dropped+t.Rows()-len(kept), left+len(kept)
		r.keepRows(t, kept)
	}
	if left == 0 {
		return fmt.Errorf("no row is as early as %s; the first is at %s", r.Clock.Format(r.AsOf), r.Clock.Format(first))
	}
	if r.note("as of %s: %s left out", r.Clock.Format(r.AsOf), words.Count(dropped, "later row")); undated > 0 {
		r.note("there is no time on %s, which were kept although they may be later", words.Count(undated, "row"))
	}
	accounts, currencies := r.idColumns()
	r.Accounts, r.Currencies = onlyUsed(r.Accounts, accounts), onlyUsed(r.Currencies, currencies)
	return work.Each(ctx, len(r.Fields), func(_, i int) { r.Fields[i].Values = onlyUsed(r.Fields[i].Values, r.Fields[i].codes()) })
}

func (r *reader) keepRows(t *Table, rows []int32) {
	for p := range t.Parts {
		before := 0
		if p > 0 {
			before = t.Parts[p-1].end
		}
		t.Parts[p].end, _ = slices.BinarySearch(rows, int32(t.Parts[p].end))
		t.Parts[p].Rows = t.Parts[p].end - before
	}
	t.Lines, t.Accounts, t.Counterparties, t.Currencies = pick(t.Lines, rows), pick(t.Accounts, rows), pick(t.Counterparties, rows), pick(t.Currencies, rows)
	t.Times, t.Openings, t.Amounts = pick(t.Times, rows), pick(t.Openings, rows), pick(t.Amounts, rows)
	var columns []*Column
	for _, f := range r.Fields {
		columns = append(columns, f.Columns...)
	}
	for _, trait := range r.traits {
		columns = append(columns, trait.columns...)
	}
	for _, c := range columns {
		if c.Table == t {
			c.Values = pick(c.Values, rows)
		}
	}
}

// pick copies, since two roles may share one column.
func pick[T any](column []T, rows []int32) []T {
	if column == nil || len(rows) == 0 {
		return nil
	}
	picked := work.Large[T](len(rows))
	for i, row := range rows {
		picked[i] = column[row]
	}
	return picked
}

// onlyUsed drops the ids that no column has, and renumbers the columns. The order stays.
func onlyUsed(list *ids.List, columns [][]int32) *ids.List {
	number := work.Filled(list.Len(), ids.None)
	each := func(change func(code int32) int32) {
		for _, column := range columns {
			for row, code := range column {
				if code != ids.None {
					column[row] = change(code)
				}
			}
		}
	}
	each(func(code int32) int32 { number[code] = 0; return code })
	used := slices.DeleteFunc(work.Sequence(list.Len()), func(code int32) bool { return number[code] == ids.None })
	for i, code := range used {
		number[code] = int32(i)
	}
	each(func(code int32) int32 { return number[code] })
	return list.Pick(used)
}
