package event

import (
	"bytes"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// MaxTraits is the most attributes that are read in a run.
const MaxTraits = 64

// Trait is an attribute of accounts, gathered from every column of one name.
type Trait struct {
	Name   string
	Values *ids.List // trimmed, in natural order; some account has each
	Of     []int32   // by account: the value in its earliest row that has one, or ids.None

	tables  []*Table
	rows    []int32 // by account: the row of its value, counting through the tables
	ofCards bool    // the name speaks of cards, so a mistyped number is masked too
}

// Show returns a value as people may see it.
func (t *Trait) Show(value int32) string {
	if t.ofCards {
		return Card.Show(t.Values.At(value))
	}
	return Other.Show(t.Values.At(value))
}

// Source returns the row that gave an account its value.
func (t *Trait) Source(account int32) (*Table, int32) {
	tables, row := t.tables, t.rows[account]
	for int(row) >= tables[0].Rows() {
		tables, row = tables[1:], row-int32(tables[0].Rows())
	}
	return tables[0], row
}

// traitColumns is a trait while it is still held by row.
type traitColumns struct {
	name    string
	values  *ids.Interner
	columns []*Column
}

type traitColumn struct {
	position int
	values   *ids.Interner
	column   *Column
}

// planTraits adds the attribute columns to the plans. It goes by name, so that
// the order of the tables does not decide which are left out.
func (r *reader) planTraits(plans []*plan) {
	byName := map[string]*traitColumns{}
	for _, p := range plans {
		for _, c := range p.attributes {
			byName[table.Fold(p.file.Columns[c])] = nil
		}
	}
	names := slices.Sorted(maps.Keys(byName))
	if len(names) > MaxTraits {
		r.note("there are %d attributes, and only the first %d by name are read; name the ones that matter", len(names), MaxTraits)
	}
	for _, name := range names[:min(len(names), MaxTraits)] {
		byName[name] = &traitColumns{values: ids.NewInterner()}
		r.traits = append(r.traits, byName[name])
	}
	for _, p := range plans {
		for _, c := range p.attributes {
			column := &Column{Table: p.table, Name: p.file.Columns[c]}
			t := byName[table.Fold(column.Name)]
			if t == nil {
				p.table.Unused = append(p.table.Unused, column.Name)
				continue
			}
			if t.columns = append(t.columns, column); t.name == "" || column.Name < t.name {
				t.name = column.Name
			}
			p.traits, p.wanted = append(p.traits, traitColumn{c, t.values, column}), append(p.wanted, c)
		}
	}
}

// settleTraits sets Traits. The rows behind them go with the reader.
func (r *reader) settleTraits(ctx context.Context) error {
	traits, jobs := make([]*Trait, len(r.traits)), []func() error{}
	for i, t := range r.traits {
		jobs = append(jobs, func() error {
			var columns [][]int32
			for _, c := range t.columns {
				columns = append(columns, c.Values)
			}
			values, err := t.values.NumberAnyhow(ctx, columns...)
			if err != nil {
				return err
			}
			slices.SortStableFunc(t.columns, func(a, b *Column) int { return strings.Compare(a.Table.Path, b.Table.Path) })
			of, rows := t.earliest(values, r.Accounts.Len())
			if traits[i] = newTrait(t.name, values, of); traits[i] != nil {
				traits[i].rows = rows
				for _, c := range t.columns {
					traits[i].tables = append(traits[i].tables, c.Table)
				}
			}
			return nil
		})
	}
	if err := work.All(ctx, jobs...); err != nil {
		return err
	}
	r.Traits = slices.DeleteFunc(traits, func(t *Trait) bool { return t == nil })
	slices.SortFunc(r.Traits, func(a, b *Trait) int { return strings.Compare(a.Name, b.Name) })
	return nil
}

// earliest picks each account's value. Rows with no time come last, and of tied rows the least text wins.
func (t *traitColumns) earliest(values *ids.List, accounts int) (of, rows []int32) {
	var buffer [80]byte
	blank := make([]bool, values.Len())
	for v := range int32(values.Len()) {
		blank[v] = placeholderWords[string(appendLower(buffer[:0], values.Bytes(v)))]
	}
	of, rows = work.Filled(accounts, ids.None), work.Large[int32](accounts)
	when, before := work.Large[table.Time](accounts), 0
	for _, c := range t.columns {
		for row, v := range c.Values {
			if v == ids.None || blank[v] {
				continue
			}
			a, at := c.Table.Accounts[row], c.Table.TimeAt(row)
			if of[a] == ids.None || at < when[a] || at == when[a] && bytes.Compare(values.Bytes(v), values.Bytes(of[a])) < 0 {
				of[a], when[a], rows[a] = v, at, int32(before+row)
			}
		}
		before += len(c.Values)
	}
	return of, rows
}

// newTrait keeps the values that accounts have. It is nil if they tell no accounts apart, or nearly all.
func newTrait(name string, values *ids.List, of []int32) *Trait {
	const mostDistinct = 0.9
	number, holders := work.Filled(values.Len(), ids.None), 0
	var kept []int32
	for _, v := range of {
		if v == ids.None {
			continue
		}
		if holders++; number[v] == ids.None {
			number[v], kept = 0, append(kept, v)
		}
	}
	if len(kept) < 2 || float64(len(kept)) > mostDistinct*float64(holders) {
		return nil
	}
	values.Sort(kept, ids.Natural)
	for i, v := range kept {
		number[v] = int32(i)
	}
	for a, v := range of {
		if v != ids.None {
			of[a] = number[v]
		}
	}
	kind, _ := kindByName(spaced(name))
	return &Trait{Name: name, Values: values.Pick(kept), Of: of, ofCards: kind == Card}
}
