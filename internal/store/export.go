package store

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

// TableFiles lists the tables of a run, in the order in which people read them.
var TableFiles = []string{RingsFile, MembersFile, VictimsFile, LeadsFile, EvidenceFile, AlertsFile}

// Table is one of a run's tables, read back.
type Table struct {
	Name    string
	Columns []string
	Rows    []table.Row
	kinds   map[string]table.Kind
}

// Table reads a table whole, with the values as they were before guarding.
func (r *Run) Table(ctx context.Context, file string) (*Table, error) {
	t := &Table{Name: strings.TrimSuffix(file, ".csv"), kinds: map[string]table.Kind{}}
	for _, column := range Sheets(&link.Evidence{Events: &event.Events{}}, &ring.Queue{})[file].Columns {
		t.Columns, t.kinds[column.Name] = append(t.Columns, column.Name), column.Kind()
	}
	path := filepath.Join(r.Dir, file)
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && (file == VictimsFile && r.Manifest.Counts.Victims == 0 || file == AlertsFile && r.Manifest.Counts.Runs == 0) {
		return t, nil // format 1 does not require these
	}
	stored, err := table.Open(ctx, path, table.Options{})
	if err != nil {
		return nil, err
	}
	stored.Close()
	t.Columns = stored.Columns
	if t.Rows, err = r.Rows(ctx, file, t.Columns...); err != nil {
		return nil, err
	}
	for c, name := range t.Columns {
		for _, row := range t.Rows {
			if _, err := strconv.ParseFloat(row.Cells[c], 64); err != nil && row.Cells[c] != "" && t.kinds[name] != table.TextKind {
				return nil, &table.Error{File: path, Line: row.Line, Value: row.Cells[c], Problem: "in column " + name + " is not a number", Fix: "restore the file, or repeat the run"}
			}
		}
	}
	return t, nil
}

// Cell returns a reader of the named column. A column that the table lacks is empty.
func (t *Table) Cell(name string) func(row int) string {
	c := slices.Index(t.Columns, name)
	return func(row int) string {
		if c < 0 {
			return ""
		}
		return t.Rows[row].Cells[c]
	}
}

// Sheet is the table with each column of the kind that it was written as.
func (t *Table) Sheet() table.Sheet {
	sheet := table.Sheet{Name: t.Name, Rows: len(t.Rows)}
	for _, name := range t.Columns {
		sheet.Columns = append(sheet.Columns, table.Parsed(name, t.kinds[name], t.Cell(name)))
	}
	return sheet
}
