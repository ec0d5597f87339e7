// Package table is the one reader and the one writer of tables. It reads delimited
// text, JSON Lines, Parquet, workbooks and SQL queries, from a file, a pipe, a
// folder or a glob. Reading is parallel and allocates nothing per row. Every cell
// is text until its reader asks for a number or a time.
package table

import (
	"context"
	"math"
	"strings"
)

const (
	// MaxRowBytes is the longest row of text.
	MaxRowBytes = 16 << 20
	// MaxRows is the most rows, or lines, in one file.
	MaxRows = math.MaxInt32 - MaxRowBytes
	// MaxColumns is the most columns in one table.
	MaxColumns = 100_000
	// MaxNesting is the deepest nesting of a JSON value.
	MaxNesting = 200
)

// Table is an open input whose header has been read. Preview may go over its rows
// many times, and then Scan once.
type Table struct {
	Path string // as messages name it, with no password
	Name string // the last element of Path, with any sheet
	Header
	Parts []*Part

	options    Options
	rejected   int
	headerless bool
}

// Header is what the start of a table shows.
type Header struct {
	Columns    []string
	HeaderLine int        // 0 where the names are no row, as in Parquet
	Titles     int        // lines passed over above the header, but for comments
	Comments   []string   // the first lines, if they start with # or %
	Sample     [][]string // the first rows
	Notes      []string   // what a reader should know, such as what is not a column
}

// sampleSize is how many rows of that width make the Sample.
func sampleSize(columns int) int { return max(10, min(1000, 2_000_000/max(1, columns))) }

// Open reads the header of the table at path, which may be a file, Stdin, a folder
// or glob of parts, or a database's address. A # at its end names a sheet or a
// database's table. The content, not the name, gives the format. Reading fails once
// ctx is cancelled.
func Open(ctx context.Context, path string, options Options) (*Table, error) {
	if err := options.Validate(); err != nil {
		return nil, err
	}
	where, err := locate(path)
	if err != nil {
		return nil, err
	}
	t := &Table{Path: where.path, Name: where.name, options: options}
	if err := t.openParts(ctx, where); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Table reads the file as a table, which then owns it.
func (f *File) Table(options Options) (*Table, error) {
	t := &Table{Path: f.Path, Name: shortName(f.Path), options: options}
	if err := t.addPart(&Part{Path: f.Path, Name: t.Name, file: f}, ""); err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// Close releases the input.
func (t *Table) Close() {
	for _, p := range t.Parts {
		p.file.Close()
	}
}

// IsSmall reports whether the input is stored in fewer than the given bytes.
func (t *Table) IsSmall(bytes int64) bool {
	for _, p := range t.Parts {
		size, _ := p.file.length(bytes) // a failure recurs at the next read
		bytes -= size
	}
	return bytes > 0
}

// IsVectors reports whether the table is word2vec text.
func (t *Table) IsVectors() bool {
	text, ok := t.Parts[0].source.(*textSource)
	return ok && text.literal
}

// Rejected is how many rows Scan has set aside.
func (t *Table) Rejected() int { return t.rejected }

// KeepHeader makes the header line the first row, for a file that has no header.
func (t *Table) KeepHeader() {
	for _, p := range t.Parts {
		p.keepHeader()
	}
	t.headerless = true
}

// AsList reads a file that has no header as people type lists: every line but a
// comment is a row, however many cells it has. The first few cells are the columns.
func (t *Table) AsList() {
	if t.HeaderLine == 0 {
		return
	}
	t.Columns = append(t.Columns, make([]string, max(0, 8-len(t.Columns)))...)
	for _, p := range t.Parts {
		if text, ok := p.source.(*textSource); ok {
			text.asList(len(t.Columns))
			p.places = sequence(len(t.Columns))
		}
	}
}

// Fold reduces a column name to what tells it apart: not case, spaces or underscores.
func Fold(name string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" _-\u00a0\u3000\r\n", r) {
			return -1
		}
		return r
	}, strings.ToLower(name))
}

// AllColumns lists the position of every column.
func (t *Table) AllColumns() []int { return sequence(len(t.Columns)) }

func sequence(n int) []int {
	positions := make([]int, n)
	for i := range positions {
		positions[i] = i
	}
	return positions
}

// Lookup returns the position of the first of names that is a column, or -1.
func (t *Table) Lookup(names ...string) int {
	for _, name := range names {
		if found := named(t.Columns, name); len(found) > 0 {
			return found[0]
		}
	}
	return -1
}

// Column returns the position of the one column with this name.
func (t *Table) Column(name string) (int, error) {
	found := named(t.Columns, name)
	if len(found) == 1 {
		return found[0], nil
	}
	err := &Error{File: t.Path, Line: t.HeaderLine, Value: name, Problem: "names more than one column", Fix: "rename one of them"}
	if len(found) == 0 {
		err.Problem, err.Fix = "is not a column", "the columns are "+listBriefly(t.Columns)
	}
	return -1, err
}

// named finds a name among names: as it is spelled, or else folded.
func named(names []string, name string) []int {
	var exact, folded []int
	key := Fold(name)
	for at, other := range names {
		if other == name {
			exact = append(exact, at)
		} else if Fold(other) == key {
			folded = append(folded, at)
		}
	}
	if exact != nil {
		return exact
	}
	return folded
}
