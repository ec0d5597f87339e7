package table

import (
	"bytes"
	"context"

	"github.com/ringfinder/ringfinder/internal/work"
)

// needsGuard reports whether a spreadsheet would run the cell as a formula. A
// cell that only looks guarded is guarded again, so that Unguard is exact.
func needsGuard(cell []byte) bool {
	for len(cell) > 0 && (cell[0] == '\'' || cell[0] == ' ') {
		cell = cell[1:]
	}
	if len(cell) == 0 {
		return false
	}
	switch cell[0] {
	case '=', '@', '\t', '\r', '\n':
		return true
	case '+', '-':
		digits := bytes.Replace(cell[1:], []byte("."), nil, 1)
		return len(digits) == 0 || len(bytes.TrimLeft(digits, "0123456789")) > 0
	}
	return false
}

// Unguard undoes the apostrophe that a Sheet puts before a would-be formula.
func Unguard(cell []byte) []byte {
	if len(cell) > 0 && cell[0] == '\'' && needsGuard(cell) {
		return cell[1:]
	}
	return cell
}

// Unguarded gives the cells of a column that may have come from a result file. Only CSV is ever guarded.
func (b *Batch) Unguarded(column int) func(row int) []byte {
	cells := b.Column(column)
	if text, ok := b.table.Parts[b.Part].source.(*textSource); !ok || text.dialect == recordDialect {
		return cells.At
	}
	return func(row int) []byte { return Unguard(cells.At(row)) }
}

// UnguardedRows is Rows for a list that may have been copied from a result file.
func (t *Table) UnguardedRows(ctx context.Context, columns ...int) ([]Row, error) {
	parts, err := Scan(ctx, t, columns, func(b *Batch) ([]Row, error) {
		rows := b.rows(columns)
		for at, c := range columns {
			cell := b.Unguarded(c)
			for r := range rows {
				if text := cell(r); len(text) != len(rows[r].Cells[at]) {
					rows[r].Cells[at] = string(text)
				}
			}
		}
		return rows, nil
	})
	return work.Join(parts), err
}

// OtherGuarding is how else an id may be spelled, if it is not known whether a guard was put on it or taken off.
func OtherGuarding(id string) []string {
	if !needsGuard([]byte(id)) {
		return nil
	}
	return []string{"'" + id, string(Unguard([]byte(id)))}
}
