package table

import (
	"bytes"
	"context"
	"io"
)

// Sheets and query results are read as delimited text, so that titles, blank rows
// and headers mean the same everywhere. In that text every string is quoted and
// nothing else is, and a line ends in a zero byte, which no cell holds, so that it is a row.
var recordDialect = dialect{delimiter: 0x1f, newline: 0}

// recordWriter takes the rows of a source that has typed cells, its header first.
type recordWriter struct {
	w      io.Writer
	buffer []byte
	cells  int
}

// plain adds a number or a time, spelled as programs do. An empty one is a missing value.
func (r *recordWriter) plain(cell []byte) {
	r.separate()
	r.buffer = append(r.buffer, cell...)
}

// text adds a string. Bytes that are not text are written in hexadecimal.
func (r *recordWriter) text(cell []byte) {
	r.separate()
	start := len(r.buffer) + 1
	if r.buffer = appendText(append(r.buffer, '"'), cell); bytes.IndexByte(r.buffer[start:], '"') >= 0 {
		r.buffer = append(r.buffer[:start], bytes.ReplaceAll(r.buffer[start:], []byte(`"`), []byte(`""`))...)
	}
	r.buffer = append(r.buffer, '"')
}

func (r *recordWriter) separate() {
	if r.cells++; r.cells > 1 {
		r.buffer = append(r.buffer, recordDialect.delimiter)
	}
}

// endRow ends a row. It fails when the reader has gone.
func (r *recordWriter) endRow() error {
	if r.buffer, r.cells = append(r.buffer, recordDialect.newline), 0; len(r.buffer) < 64<<10 {
		return nil
	}
	return r.flush()
}

func (r *recordWriter) flush() error {
	_, err := r.w.Write(r.buffer)
	r.buffer = r.buffer[:0]
	return err
}

// writeRecords adapts a producer of rows to a stream.
func writeRecords(produce func(r *recordWriter) error) func(io.Writer) error {
	return func(w io.Writer) error {
		r := &recordWriter{w: w}
		if err := produce(r); err != nil {
			return err
		}
		return r.flush()
	}
}

// openRecords reads records whose first is surely the header.
func openRecords(f *File) (*textSource, error) {
	return openDelimited(f, func(start []byte, whole bool) (layout, bool) {
		l := layout{dialect: recordDialect}
		found := l.takeHeader(start, whole, 0)
		l.HeaderLine, l.first.line = 0, 1
		return l, found
	})
}

// Table opens the sheet for reading, under the given name.
func (s Sheet) Table(ctx context.Context, name string, options Options) (*Table, error) {
	f := &File{Path: name, ctx: ctx, records: true, spool: newSpool(ctx, writeRecords(func(r *recordWriter) (err error) {
		var cell []byte
		for row := -1; row < s.Rows && err == nil; row++ {
			for _, column := range s.Columns {
				if row < 0 {
					r.text([]byte(column.Name))
				} else if cell = column.Append(cell[:0], row); column.text != nil {
					r.text(cell)
				} else {
					r.plain(cell)
				}
			}
			err = r.endRow()
		}
		return err
	}))}
	return f.Table(options)
}
