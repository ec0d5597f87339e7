// Package table reads and writes tables: CSV and TSV, plain or gzipped, and
// Parquet. Reading is parallel and allocates nothing per row. Every cell is
// text until its reader asks for a number or a time.
package table

import (
	"bufio"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"hash"
	"io"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Options settle what a file cannot say for itself.
type Options struct {
	Encoding  string `yaml:"encoding,omitempty" json:"encoding,omitempty"`     // such as gbk; the default is UTF-8, or UTF-16 with its mark
	DateOrder string `yaml:"date_order,omitempty" json:"date_order,omitempty"` // dmy or mdy, when no date in a column shows it
	Decimal   string `yaml:"decimal,omitempty" json:"decimal,omitempty"`       // point or comma, when no number in a column shows it
}

// Validate checks that the options hold values that exist.
func (o Options) Validate() error {
	if o.DateOrder != "" && o.DateOrder != "dmy" && o.DateOrder != "mdy" {
		return fmt.Errorf("%q is not a date order; use dmy or mdy", o.DateOrder)
	}
	if o.Decimal != "" && o.Decimal != "point" && o.Decimal != "comma" {
		return fmt.Errorf("%q is not a decimal mark; use point or comma", o.Decimal)
	}
	_, err := decoder(o.Encoding)
	return err
}

// Table is an open file whose header has been read. It can be scanned once.
type Table struct {
	Path       string
	Columns    []string
	HeaderLine int        // 0 in Parquet
	Titles     int        // title and comment lines passed over above the header
	Sample     [][]string // the first rows

	options Options
	file    *os.File
	size    int64
	read    atomic.Int64
	digest  hash.Hash
	source  source
}

// A source hands out batches in two steps, so that the slow one runs in parallel.
type source interface {
	// fetch takes the next stretch of the file, or returns io.EOF. Calls never overlap.
	fetch(ctx context.Context, b *Batch, columns []int) error
	// split turns what fetch took into cells.
	split(b *Batch) error
}

const sampleRows = 1000

// Open reads the header of the table at path. The content, not the name, gives the format.
func Open(path string, options Options) (*Table, error) {
	return open(&Table{Path: path, options: options})
}

// OpenHashed is Open for a table whose SHA256 will be asked for.
func OpenHashed(path string, options Options) (*Table, error) {
	return open(&Table{Path: path, options: options, digest: sha256.New()})
}

func open(t *Table) (*Table, error) {
	err := t.options.Validate()
	if err != nil {
		return nil, err
	}
	if t.file, err = os.Open(t.Path); err != nil {
		return nil, unreadable(t.Path, err)
	}
	if info, err := t.file.Stat(); err == nil && info.Mode().IsRegular() {
		t.size = info.Size()
	}
	stream := bufio.NewReaderSize(meter{t}, 64<<10)
	magic, _ := stream.Peek(4) // a failure recurs at the next read
	switch string(magic) {
	case "PAR1":
		err = openParquet(t, stream)
	case "PK\x03\x04", "\xd0\xcf\x11\xe0":
		err = &Error{File: t.Path, Problem: "is a workbook or an archive", Fix: "save the table as CSV or Parquet"}
	default:
		err = openText(t, stream)
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	return t, nil
}

// meter counts and hashes the bytes of the file as they pass.
type meter struct{ *Table }

func (m meter) Read(p []byte) (int, error) {
	n, err := m.file.Read(p)
	m.read.Add(int64(n))
	if m.digest != nil {
		m.digest.Write(p[:n])
	}
	return n, err
}

// Close releases the file.
func (t *Table) Close() { t.file.Close() }

// SHA256 is the hash of the file of a table that came from OpenHashed and has been scanned.
func (t *Table) SHA256() string { return hex.EncodeToString(t.digest.Sum(nil)) }

// KeepHeader makes the header line the first row, for a file that has no header.
func (t *Table) KeepHeader() {
	if text, ok := t.source.(*textSource); ok {
		text.keepHeader()
	}
}

// AsList reads a file that has no header as people type lists: every line but a
// comment is a row, however many cells it has. The first few cells are the columns.
func (t *Table) AsList() {
	if text, ok := t.source.(*textSource); ok {
		t.Columns = append(t.Columns, make([]string, max(0, 8-len(t.Columns)))...)
		text.columns, text.ragged, text.header = t.Columns, true, text.top
		text.keepHeader()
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
func (t *Table) AllColumns() []int {
	columns := make([]int, len(t.Columns))
	for c := range columns {
		columns[c] = c
	}
	return columns
}

// Size is the length of the file in bytes, or 0 for a pipe, which cannot be opened again.
func (t *Table) Size() int64 { return t.size }

// Lookup returns the position of the first of names that is a column, or -1.
func (t *Table) Lookup(names ...string) int {
	for _, name := range names {
		if found := t.named(name); len(found) > 0 {
			return found[0]
		}
	}
	return -1
}

// Column returns the position of the one column with this name.
func (t *Table) Column(name string) (int, error) {
	found := t.named(name)
	if len(found) == 1 {
		return found[0], nil
	}
	err := &Error{File: t.Path, Line: t.HeaderLine, Value: name, Problem: "names more than one column", Fix: "rename one of them"}
	if len(found) == 0 {
		err.Problem, err.Fix = "is not a column", "the columns are "+MaskCards(strings.Join(t.Columns, ", "))
	}
	return -1, err
}

func (t *Table) named(name string) []int {
	var exact, folded []int
	key := Fold(name)
	for c, column := range t.Columns {
		if column == name {
			exact = append(exact, c)
		} else if Fold(column) == key {
			folded = append(folded, c)
		}
	}
	if exact != nil {
		return exact
	}
	return folded
}

// Scan calls visit on batches of rows, in parallel, and returns the results in
// file order. Only the given columns may be read, and the batch is reused when
// visit returns. Of several errors, the one earliest in the file is returned.
func Scan[T any](ctx context.Context, t *Table, columns []int, visit func(b *Batch) (T, error)) ([]T, error) {
	var (
		mutex    sync.Mutex
		results  []T
		ended    bool
		failure  error
		failedAt int
	)
	stage := "reading " + filepath.Base(t.Path)
	fetch := func(b *Batch) (at int, err error) {
		mutex.Lock()
		defer mutex.Unlock()
		if ended {
			return 0, io.EOF
		}
		if err = t.source.fetch(ctx, b, columns); err == io.EOF {
			ended = true
			return 0, err
		}
		ended = err != nil
		results = append(results, *new(T))
		work.Report(ctx, stage, t.read.Load(), t.size)
		return len(results) - 1, err
	}
	err := work.Each(ctx, work.Threads(ctx), func(int, int) {
		b := &Batch{table: t}
		for ctx.Err() == nil {
			at, err := fetch(b)
			if err == io.EOF {
				return
			}
			var result T
			if err == nil {
				// The rows before a broken one are visited too: they may hold an earlier fault.
				splitErr := t.source.split(b)
				if result, err = visit(b); err == nil {
					err = splitErr
				}
			}
			mutex.Lock()
			results[at] = result
			if err != nil && (failure == nil || at < failedAt) {
				ended, failure, failedAt = true, err, at
			}
			mutex.Unlock()
		}
	})
	if err != nil {
		return nil, err
	}
	return results, failure
}

// Rows reads the given columns of a small table as text, with each row's line.
func (t *Table) Rows(ctx context.Context, columns ...int) ([]Row, error) {
	parts, err := Scan(ctx, t, columns, func(b *Batch) ([]Row, error) { return b.rows(columns), nil })
	return work.Join(parts), err
}

// ReadColumns reads the named columns of a small table as text.
func ReadColumns(ctx context.Context, path string, names ...string) ([]Row, error) {
	t, err := Open(path, Options{})
	if err != nil {
		return nil, err
	}
	defer t.Close()
	columns := make([]int, len(names))
	for i, name := range names {
		if columns[i], err = t.Column(name); err != nil {
			return nil, err
		}
	}
	return t.Rows(ctx, columns...)
}

// Row is a row of text.
type Row struct {
	Line  int
	Cells []string
}
