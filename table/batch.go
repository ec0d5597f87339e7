package table

import (
	"bytes"
	"fmt"
)

// Batch is a stretch of consecutive rows.
type Batch struct {
	Lines   []int32 // the line on which each row starts
	table   *Table
	columns []Cells

	text      []byte // what a text source fetched
	firstLine int
	spans     []span
}

type span struct{ lo, hi uint32 }

// Cells is one column of a batch.
type Cells struct {
	text   []byte
	spans  []span
	stride int
}

// At returns the cell in the given row, valid as long as the batch is.
func (c *Cells) At(row int) []byte {
	s := c.spans[row*c.stride]
	return c.text[s.lo:s.hi]
}

// Len is the number of rows.
func (b *Batch) Len() int { return len(b.Lines) }

// Column returns the cells of the table's column c.
func (b *Batch) Column(c int) *Cells { return &b.columns[c] }

// Fault is an Error about one cell.
func (b *Batch) Fault(row, column int, problem, fix string) *Error {
	err := &Error{File: b.table.Path, Line: int(b.Lines[row]), Value: string(b.Column(column).At(row)), Fix: fix}
	if err.Problem = fmt.Sprintf("in column %s %s", b.table.Columns[column], problem); err.Value == "" {
		err.Problem = fmt.Sprintf("the empty cell in column %s %s", b.table.Columns[column], problem)
	}
	return err
}

// DropWhere removes the rows for which drop is true and returns how many there were.
func (b *Batch) DropWhere(drop func(row int) bool) int {
	kept := 0
	for row := range b.Lines {
		if drop(row) {
			continue
		}
		if kept < row {
			b.Lines[kept] = b.Lines[row]
			for _, c := range b.columns {
				if len(c.spans) > 0 {
					c.spans[kept*c.stride] = c.spans[row*c.stride]
				}
			}
		}
		kept++
	}
	dropped := len(b.Lines) - kept
	b.Lines = b.Lines[:kept]
	return dropped
}

// DropRepeatedHeaders removes rows in which the given columns hold their own
// names, as where exports were joined end to end, and returns how many there were.
func (b *Batch) DropRepeatedHeaders(columns []int) int {
	last := columns[len(columns)-1]
	cells, name := b.Column(last), b.table.Columns[last]
	repeats := func(row int) bool {
		for _, c := range columns {
			if string(bytes.TrimPrefix(b.Column(c).At(row), []byte("\ufeff"))) != b.table.Columns[c] {
				return false
			}
		}
		return true
	}
	for row := range b.Lines {
		if string(cells.At(row)) == name {
			return b.DropWhere(repeats)
		}
	}
	return 0
}

func (b *Batch) rows(columns []int) []Row {
	rows := make([]Row, b.Len())
	for r := range rows {
		rows[r] = Row{int(b.Lines[r]), make([]string, len(columns))}
		for at, c := range columns {
			rows[r].Cells[at] = string(b.Column(c).At(r))
		}
	}
	return rows
}
