package table

import (
	"bytes"
	"io"
)

// Sheets and query results are read as delimited text, so that titles, blank rows
// and headers mean the same everywhere. In that text every string is quoted and
// nothing else is, and a line is a row, whatever its cells hold.
var recordDialect = dialect{delimiter: 0x1f, newline: 0x1e}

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
