package event

import (
	"bytes"
	"context"
	"fmt"
	"slices"
	"sync"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// plan says which columns of one file are read, and as what.
type plan struct {
	*reader
	table      *Table
	file       *file
	single     map[string]int // the column of each role that has one
	fields     []fieldColumn
	attributes []int // planTraits chooses among them
	traits     []traitColumn
	wanted     []int
}

type fieldColumn struct {
	position int
	field    *Field
	column   *Column
}

func (r *reader) plan(t *Table, file *file) (*plan, error) {
	p := &plan{reader: r, table: t, file: file, single: map[string]int{}}
	roleOf := map[int]string{}
	for _, slot := range t.Slots() {
		for _, name := range slot.Columns() {
			c, err := file.Column(name)
			if err != nil {
				return nil, err
			}
			other, taken := roleOf[c]
			if taken && !(other == roleCreated && slot.Role == roleTime) {
				return nil, &table.Error{File: t.Path, Line: file.HeaderLine, Value: name,
					Problem: "is given as both " + other + " and " + slot.Role, Fix: "give each column one role"}
			}
			roleOf[c] = slot.Role
			p.add(slot, c)
		}
	}
	for c, name := range file.Columns {
		if !slices.Contains(p.wanted, c) && roleOf[c] != roleAttribute && name != "" {
			t.Unused = append(t.Unused, name)
		}
	}
	if len(r.Fields) > MaxFields {
		return nil, &table.Error{File: t.Path, Problem: fmt.Sprintf("brings the link and target fields to more than %d", MaxFields), Fix: "name the ones that matter"}
	}
	r.Notes = append(r.Notes, file.Notes...)
	for _, role := range []string{roleAccount, roleCounterparty} {
		if c, ok := p.single[role]; ok {
			kind, _ := kindByName(spaced(file.Columns[c]))
			r.AccountsAreCards = r.AccountsAreCards || kind == Card
		}
	}
	return p, nil
}

func (p *plan) add(slot Slot, c int) {
	switch slot.Role {
	case roleIgnore:
		return
	case roleAttribute:
		p.attributes = append(p.attributes, c)
		return
	case roleLink, roleTarget:
		f, column := p.field(p.file, c, slot.Role == roleTarget), &Column{Table: p.table, Name: p.file.Columns[c]}
		f.Columns, p.fields = append(f.Columns, column), append(p.fields, fieldColumn{c, f, column})
	default:
		p.single[slot.Role] = c
	}
	if !slices.Contains(p.wanted, c) {
		p.wanted = append(p.wanted, c)
	}
}

// batch is the typed form of a table.Batch.
type batch struct {
	lines, accounts, counterparties, currencies []int32
	values, traits                              [][]int32
	created, times                              table.Times
	amounts                                     table.Typed[float64]
	rounding                                    []table.Rounding // by field, and then by column of accounts
	part, skipped                               int
}

func (p *plan) read(ctx context.Context) error {
	batches, err := table.Scan(ctx, p.file.Table, p.wanted, p.parse)
	if err != nil {
		return err
	}
	t := p.table
	t.recordParts(p.file.Table, batches)
	p.file.Close() // a pipe's bytes are held until now
	p.noteRounding(batches)
	t.Rejected = p.file.Rejected()
	if t.Rejected > 0 {
		p.note("%s: %s set aside, of %s", t.Path, words.Count(t.Rejected, "bad row"), words.Number(t.Rejected+t.Parts[len(t.Parts)-1].end))
	}
	for _, b := range batches {
		t.Skipped += b.skipped
	}
	if t.Skipped > 0 {
		p.note("%s: %d rows with no account were skipped", t.Path, t.Skipped)
	}
	join := func(column *[]int32, part func(*batch) []int32) func() error {
		return func() error {
			if *column = work.Join(collect(batches, part)); len(*column) == 0 {
				*column = nil
			}
			return nil
		}
	}
	jobs := []func() error{
		func() error { return p.joinTimes(batches) },
		func() (err error) {
			if _, ok := p.single[roleAmount]; ok {
				t.Amounts, err = p.file.Numbers(collect(batches, func(b *batch) table.Typed[float64] { return b.amounts }))
			}
			return err
		},
		join(&t.Lines, func(b *batch) []int32 { return b.lines }),
		join(&t.Accounts, func(b *batch) []int32 { return b.accounts }),
		join(&t.Counterparties, func(b *batch) []int32 { return b.counterparties }),
		join(&t.Currencies, func(b *batch) []int32 { return b.currencies }),
	}
	for i, f := range p.fields {
		jobs = append(jobs, join(&f.column.Values, func(b *batch) []int32 { return b.values[i] }))
	}
	for i, c := range p.traits {
		jobs = append(jobs, join(&c.column.Values, func(b *batch) []int32 { return b.traits[i] }))
	}
	return work.All(ctx, jobs...)
}

func collect[T any](batches []*batch, part func(*batch) T) []T {
	parts := make([]T, len(batches))
	for i, b := range batches {
		parts[i] = part(b)
	}
	return parts
}

func (p *plan) joinTimes(batches []*batch) (err error) {
	if p.table.Openings, err = p.joinTimeColumn(roleCreated, collect(batches, func(b *batch) table.Times { return b.created })); err != nil {
		return err
	}
	if p.table.Times, err = p.joinTimeColumn(roleTime, collect(batches, func(b *batch) table.Times { return b.times })); p.table.Times == nil {
		p.table.Times = p.table.Openings
	}
	return err
}

func (p *plan) joinTimeColumn(role string, parts []table.Times) ([]table.Time, error) {
	c, ok := p.single[role]
	if !ok {
		return nil, nil
	}
	times, clock, err := p.file.Times(parts)
	if err != nil || clock == table.NoClock {
		return nil, err
	}
	if p.Clock != table.NoClock && clock != p.Clock {
		holds := map[table.Clock]string{table.Calendar: "dates", table.Steps: "step numbers"}
		return nil, &table.Error{File: p.table.Path, Line: p.file.HeaderLine, Value: p.file.Columns[c],
			Problem: fmt.Sprintf("holds %s, but %s holds %s", holds[clock], p.clockFrom, holds[p.Clock]), Fix: "use one clock, or leave out one of the two"}
	}
	p.Clock, p.clockFrom = clock, p.file.Columns[c]+" in "+p.table.Path
	return times, nil
}

func (p *plan) accountColumns() []int {
	if c, ok := p.single[roleCounterparty]; ok {
		return []int{p.single[roleAccount], c}
	}
	return []int{p.single[roleAccount]}
}

// check parses the cells that can be wrong.
func (p *plan) check(b *table.Batch, out *batch) (err error) {
	if err := b.RejectEmpty(p.single[roleAccount], "is not an account", "fill it in, pass over such rows with --skip-blank-accounts"); err != nil {
		return err
	}
	if c, ok := p.single[roleAmount]; ok {
		if out.amounts, err = b.Numbers(c, "is not an amount", "write a finite number, such as 1234.50"); err != nil {
			return err
		}
	}
	if c, ok := p.single[roleCreated]; ok {
		if out.created, err = b.Times(c); err != nil {
			return err
		}
	}
	if c, ok := p.single[roleTime]; ok {
		out.times, err = b.Times(c)
	}
	return err
}

func (p *plan) parse(b *table.Batch) (*batch, error) {
	out, account := &batch{part: b.Part}, p.single[roleAccount]
	b.DropRepeatedHeaders(p.wanted)
	if p.table.SkipBlankAccounts && !b.Rejecting() {
		out.skipped = b.DropWhere(b.Column(account).IsBlank)
	}
	if err := b.Vet(func() error { return p.check(b, out) }); err != nil {
		return nil, err
	}
	for _, f := range p.fields {
		out.rounding = append(out.rounding, b.Rounding(f.position))
	}
	for _, c := range p.accountColumns() {
		out.rounding = append(out.rounding, b.Rounding(c))
	}
	intern := func(in *ids.Interner, id func(row int) []byte) []int32 {
		codes := make([]int32, b.Len())
		in.Add(codes, id)
		return codes
	}
	out.lines, out.accounts = slices.Clone(b.Lines), intern(p.accounts, b.Column(account).At)
	if c, ok := p.single[roleCounterparty]; ok {
		out.counterparties = intern(p.accounts, b.Column(c).At)
	}
	normal := normalLists.Get().(*ids.List)
	defer normalLists.Put(normal)
	normalise := func(appendCell func(dst []byte, row int) []byte) func(row int) []byte {
		normal.Text, normal.Ends = normal.Text[:0], normal.Ends[:0]
		for row := range b.Len() {
			normal.Text = appendCell(normal.Text, row)
			normal.Ends = append(normal.Ends, int64(len(normal.Text)))
		}
		return func(row int) []byte { return normal.Bytes(int32(row)) }
	}
	for _, f := range p.fields {
		cells, kind := b.Column(f.position), f.field.Kind
		out.values = append(out.values, intern(p.values[f.field], normalise(func(dst []byte, row int) []byte {
			return kind.AppendNormal(dst, cells.At(row))
		})))
	}
	for _, c := range p.traits {
		cells := b.Column(c.position)
		out.traits = append(out.traits, intern(c.values, func(row int) []byte { return bytes.TrimSpace(cells.At(row)) }))
	}
	if c, ok := p.single[roleAmount]; ok {
		out.currencies = intern(p.currencies, normalise(p.currencyOf(b, c)))
	}
	return out, nil
}

var normalLists = sync.Pool{New: func() any { return new(ids.List) }}

// currencyOf takes the currency from its column, or else from a sign beside the amount.
func (p *plan) currencyOf(b *table.Batch, amount int) func(dst []byte, row int) []byte {
	c, ok := p.single[roleCurrency]
	if !ok {
		return func(dst []byte, row int) []byte { return append(dst, table.Currency(b.Column(amount).At(row))...) }
	}
	return func(dst []byte, row int) []byte {
		start := len(dst)
		dst = append(dst, bytes.TrimSpace(b.Column(c).At(row))...)
		for i := start; i < len(dst); i++ {
			if dst[i]-'a' < 26 {
				dst[i] -= 'a' - 'A'
			}
		}
		return dst
	}
}
