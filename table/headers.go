package table

import (
	"bytes"
	"slices"
)

// nameEnds are the first and last letters of a table's column names: a quick test of whether a cell could be one.
type nameEnds struct{ first, last [256]bool }

func endsOf(columns []string) *nameEnds {
	ends := &nameEnds{}
	for _, name := range columns {
		if name != "" {
			ends.first[name[0]|0x20], ends.last[name[len(name)-1]|0x20] = true, true
		}
	}
	for _, c := range []byte("\" \xef") { // a quote, a space or a byte-order mark
		ends.first[c|0x20], ends.last[c|0x20] = true, true
	}
	return ends
}

// DropRepeatedHeaders removes rows in which the given columns hold their own names, as
// where exports were joined end to end. If they hold each other's, the Scan fails.
func (b *Batch) DropRepeatedHeaders(columns []int) {
	t := b.table
	if t.HeaderLine == 0 || t.headerless {
		return
	}
	cells, ends, repeats := b.Column(columns[0]), endsOf(t.Columns), map[int]bool{}
	for row := range b.Lines {
		if cell := cells.At(row); len(cell) == 0 || !ends.last[cell[len(cell)-1]|0x20] || !ends.first[cell[0]|0x20] {
			continue
		}
		own, names := 0, []string{}
		for _, c := range columns {
			// What follows a byte-order mark was not unquoted.
			name := Fold(string(bytes.Trim(b.Column(c).At(row), "\ufeff\"")))
			if name == "" || slices.Contains(names, name) || !slices.ContainsFunc(t.Columns, func(column string) bool { return len(column) >= len(name) && Fold(column) == name }) {
				break
			} else if names = append(names, name); name == Fold(t.Columns[c]) {
				own++
			}
		}
		if own == len(columns) {
			repeats[row] = true
		} else if len(names) == len(columns) && len(columns) > 1 && b.fault == nil {
			b.fault = &Error{File: t.Parts[b.Part].Path, Line: int(b.Lines[row]), Problem: "repeats the header, with the columns in another order",
				Fix: "keep the joined exports as files of their own, and give their folder"}
		}
	}
	if len(repeats) > 0 {
		b.DropWhere(func(row int) bool { return repeats[row] })
	}
}
