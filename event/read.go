package event

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// MaxFields is the most link and target fields in a run.
const MaxFields = 64

// reader is the state shared by the tables of a run while they are read.
type reader struct {
	*Events
	accounts, currencies *ids.Interner
	fieldByKey           map[string]*Field
	values               map[*Field]*ids.Interner
	traits               []*traitColumns
	clockFrom            string // the column that set Clock
	zeroedAccounts       bool   // as Field.zeroed
}

// Read reads the sources, guessing any roles that they leave open.
func Read(ctx context.Context, sources ...Source) (*Events, error) {
	return ReadAsOf(ctx, "", sources...)
}

// ReadAsOf is Read without the rows that are later than a time, unless that is "".
func ReadAsOf(ctx context.Context, asOf string, sources ...Source) (*Events, error) {
	r, files, err := openTables(ctx, sources)
	defer closeAll(files)
	if err != nil {
		return nil, err
	}
	// Every header is checked before any rows are read, so that a typo fails at once.
	plans := make([]*plan, len(files))
	for i, file := range files {
		if plans[i], err = r.plan(r.Tables[i], file); err != nil {
			return nil, err
		}
	}
	r.nameFields()
	r.planTraits(plans)
	if err := checkMemory(ctx, plans); err != nil {
		return nil, err
	}
	for _, p := range plans {
		if err := p.read(ctx); err != nil {
			return nil, err
		}
	}
	if err := r.check(); err != nil {
		return nil, err
	}
	work.Report(ctx, "numbering accounts", 0, 0)
	if err := r.number(ctx); err != nil {
		return nil, err
	}
	if asOf != "" {
		if err := r.dropLater(ctx, asOf); err != nil {
			return nil, err
		}
	}
	jobs := []func() error{func() error { r.dateAccounts(); return r.settleTraits(ctx) }}
	for _, f := range r.Fields {
		jobs = append(jobs, func() error { f.mergeSpellings(); return nil })
	}
	if err := work.All(ctx, jobs...); err != nil {
		return nil, err
	}
	r.findOddAccounts()
	return r.Events, nil
}

// GuessRoles settles the roles as Read would, from the first rows alone.
func GuessRoles(ctx context.Context, sources ...Source) (tables []*Table, notes []string, err error) {
	r, files, err := openTables(ctx, sources)
	if closeAll(files); err != nil {
		return nil, nil, err
	}
	return r.Tables, r.Notes, nil
}

func closeAll(files []*file) {
	for _, f := range files {
		f.Close()
	}
}

// openTables reads the headers and settles the roles. Even with an error, it returns the files that must be closed.
func openTables(ctx context.Context, sources []Source) (r *reader, files []*file, err error) {
	if len(sources) == 0 {
		return nil, files, errors.New("there is no table to read")
	}
	r = &reader{Events: &Events{AsOf: table.NoTime}, accounts: ids.NewInterner(), currencies: ids.NewInterner(),
		fieldByKey: map[string]*Field{}, values: map[*Field]*ids.Interner{}}
	for i, source := range sources {
		if source.Path == table.Stdin && slices.ContainsFunc(sources[:i], func(s Source) bool { return s.Path == table.Stdin }) {
			return nil, files, errors.New("standard input can be only one of the tables")
		}
		source.Hash = true
		t, err := table.Open(ctx, source.Path, source.Options)
		if err != nil {
			return nil, files, err
		}
		source.Path = t.Path
		files, r.Tables = append(files, &file{Table: t}), append(r.Tables, &Table{Source: source})
	}
	nameTables(r.Tables, files)
	if err := dealRoles(r.Tables, files); err != nil {
		return nil, files, err
	}
	for i, f := range files {
		if err := f.takeSamples(ctx, r.Tables[i].Roles); err != nil {
			return nil, files, err
		}
	}
	if r.Notes, err = settleRoles(r.Tables, files); err != nil {
		return nil, files, err
	}
	return r, files, nil
}

func (r *reader) note(format string, values ...any) {
	r.Notes = append(r.Notes, fmt.Sprintf(format, values...))
}

// field returns the field to which a link or target column belongs.
func (r *reader) field(file *file, column int, target bool) *Field {
	name := file.Columns[column]
	kind, key := Other, "target:"+table.Fold(name)
	if !target {
		kind, key = identify(name, file.samples[column])
	}
	// Columns of one name are one field, even if their values look different.
	sameName := fmt.Sprint(target, table.Fold(name))
	f := cmp.Or(r.fieldByKey[sameName], r.fieldByKey[key])
	if f == nil {
		f = &Field{Kind: kind, Target: target}
		r.fieldByKey[key], r.values[f], r.Fields = f, ids.NewInterner(), append(r.Fields, f)
	}
	r.fieldByKey[sameName] = f
	return f
}

// nameFields gives each field the name of its plainest column, and sorts the
// fields, so that the order of the tables changes nothing. A field of signup_ip
// and login_ip must not go by the name of either.
func (r *reader) nameFields() {
	for _, f := range r.Fields {
		var names, plain []string
		for _, c := range f.Columns {
			names = append(names, c.Name)
			if _, rest := kindByName(spaced(c.Name)); rest == "" && !vocabularyOnce().occasion.MatchString(spaced(c.Name)) {
				plain = append(plain, c.Name)
			}
		}
		switch f.Name = slices.Min(names); {
		case !slices.ContainsFunc(names, func(name string) bool { return table.Fold(name) != table.Fold(f.Name) }):
		case plain != nil:
			f.Name = slices.Min(plain)
		case f.Kind == Email || f.Kind == Phone || f.Kind.IsPlace():
			f.Name = strings.ToLower(string(f.Kind))
		default:
			f.Name = strings.Join(slices.Compact(slices.Sorted(slices.Values(names))), "/")
		}
	}
	slices.SortStableFunc(r.Fields, func(a, b *Field) int { return strings.Compare(a.Name, b.Name) })
}

func (r *reader) check() error {
	cells := 0
	for _, f := range r.Fields {
		for _, c := range f.Columns {
			cells += len(c.Values)
		}
	}
	for _, t := range r.Tables {
		cells += t.Rows()
	}
	if cells > math.MaxInt32 {
		return fmt.Errorf("the tables hold %d accounts and identifiers, and the limit is %d; split them by period or region", cells, math.MaxInt32)
	}
	return refuseRepeats(r.Tables)
}

func (r *reader) idColumns() (accounts, currencies [][]int32) {
	for _, t := range r.Tables {
		accounts, currencies = append(accounts, t.Accounts, t.Counterparties), append(currencies, t.Currencies)
	}
	return accounts, currencies
}

func (f *Field) codes() (columns [][]int32) {
	for _, c := range f.Columns {
		columns = append(columns, c.Values)
	}
	return columns
}

func (r *reader) number(ctx context.Context) error {
	jobs := []func() error{func() (err error) {
		accounts, currencies := r.idColumns()
		if r.Currencies, err = r.currencies.Number(ctx, ids.Natural, currencies...); err == nil {
			r.Accounts, err = r.accounts.Number(ctx, ids.Scrambled, accounts...)
		}
		return err
	}}
	for _, f := range r.Fields {
		jobs = append(jobs, func() (err error) {
			f.Values, err = r.values[f].NumberAnyhow(ctx, f.codes()...)
			return err
		})
	}
	return work.All(ctx, jobs...)
}

// lowerTimes keeps each account's earliest.
func lowerTimes(earliest []table.Time, accounts []int32, times []table.Time) {
	for row := range min(len(accounts), len(times)) {
		if a := accounts[row]; a != ids.None {
			earliest[a] = min(earliest[a], times[row])
		}
	}
}

// dateAccounts sets Opened to the earliest creation time given, or else the first event.
func (r *reader) dateAccounts() {
	r.Opened = work.Filled(r.Accounts.Len(), table.NoTime)
	for _, t := range r.Tables {
		lowerTimes(r.Opened, t.Accounts, t.Openings)
	}
	r.HasCreated = slices.ContainsFunc(r.Opened, func(t table.Time) bool { return t != table.NoTime })
	if !slices.Contains(r.Opened, table.NoTime) {
		return
	}
	first := work.Filled(r.Accounts.Len(), table.NoTime)
	for _, t := range r.Tables {
		lowerTimes(first, t.Accounts, t.Times)
		lowerTimes(first, t.Counterparties, t.Times)
	}
	for a, opened := range r.Opened {
		if opened == table.NoTime {
			r.Opened[a] = first[a]
		}
	}
}
