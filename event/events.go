package event

import (
	"math"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// Events is every table of a run, as typed columns.
type Events struct {
	Accounts *ids.List    // in scrambled order, so that no tie is broken by an id's size
	Opened   []table.Time // by account: its creation, or else its first event
	Clock    table.Clock
	AsOf     table.Time // after which rows were left out, or table.NoTime
	// HasCreated is false when every opening time is merely a first event.
	HasCreated bool
	// AccountsAreCards says that account ids are card numbers, to be masked for people.
	AccountsAreCards bool
	// NoAccounts are ids that stand for many people or for none, such as NULL. They link nobody.
	NoAccounts []int32
	Tables     []*Table
	Fields     []*Field
	Traits     []*Trait // sorted by name
	Currencies *ids.List
	Notes      []string // what was assumed or looked wrong
}

// Table is one source, with the roles that were used, and its rows.
type Table struct {
	Source          // its Path has no password
	Name     string // as the evidence cites it
	Guessed  bool
	Unused   []string // columns with no role, or to ignore
	SHA256   string   // of the file; of a query's rows; or of the parts' hashes, one a line
	Parts    []Part
	Skipped  int // rows with no account
	Rejected int // bad rows that were set aside

	// One entry a row. All but the first two are nil without their role.
	Lines          []int32
	Accounts       []int32
	Counterparties []int32      // ids.None where the cell is empty
	Openings       []table.Time // when the row says the account was created
	Times          []table.Time // the time, or else the account's creation
	Amounts        []float64    // NaN where the cell is empty
	Currencies     []int32      // ids.None where none is stated
}

// Rows is the number of rows read.
func (t *Table) Rows() int { return len(t.Accounts) }

// TimeAt is the time of a row, or table.NoTime.
func (t *Table) TimeAt(row int) table.Time {
	if t.Times == nil {
		return table.NoTime
	}
	return t.Times[row]
}

// RecordsPurchases reports whether the table's times are those of purchases or
// payments, and not of logins, which signing up often is too.
func (t *Table) RecordsPurchases() bool {
	return t.Time != "" && t.Time != t.Created && (t.Amount != "" || len(t.Target) > 0 || t.Created != "")
}

// UsualSign is −1 if the table writes most of its amounts as debits, and else 1.
func (t *Table) UsualSign() float64 {
	balance := 0
	for _, amount := range t.Amounts {
		if amount < 0 {
			balance--
		} else if amount > 0 {
			balance++
		}
	}
	return math.Copysign(1, float64(balance))
}

// Field is one sort of identifier or target, gathered from every column that holds it.
type Field struct {
	Name    string
	Kind    Kind
	Target  bool
	Values  *ids.List // in no fixed order: sort before letting the order matter
	Columns []*Column
	zeroed  bool // a spreadsheet has zeroed the last digits of a column's long numbers

	// The rest is set only by NearFields, whose values are groups of Base's values.
	Near      Nearness
	Base      *Field
	Spellings []int32 // by group: how many distinct values of Base it has
	Dense     []bool  // by group: whether it is a tight run of three or more numbers
}

// Column is one column of a Field.
type Column struct {
	Table  *Table
	Name   string
	Values []int32 // by row; ids.None where the cell is empty
}

// Until is the time of the latest row, or table.NoTime.
func (e *Events) Until() table.Time {
	latest := table.NoTime
	for _, t := range e.Tables {
		for _, at := range t.Times {
			latest = table.Later(latest, at)
		}
	}
	return latest
}

// Label is an account's id as people may see it.
func (e *Events) Label(account int32) string { return e.Mask(e.Accounts.At(account)) }

// Mask hides an account id that is a card number.
func (e *Events) Mask(id string) string {
	if e.AccountsAreCards {
		return table.MaskLongNumbers(id)
	}
	return id
}
