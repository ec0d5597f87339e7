package table

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"

	"github.com/klauspost/compress/gzip"

	"github.com/ringfinder/ringfinder/internal/atomicfile"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Sheet is a table to write. Its cells are asked for by row, from many goroutines.
type Sheet struct {
	Rows    int
	Columns []Column
	Raw     bool // write CSV cells that a spreadsheet would run as formulas unguarded
}

// Column is a column of a Sheet, made by Text, Bytes, Int or Float.
type Column struct {
	name    string
	text    func(dst []byte, row int) []byte
	integer func(row int) int
	real    func(row int) float64
}

// Text is a column of text.
func Text(name string, cell func(row int) string) Column {
	return Column{name: name, text: func(dst []byte, row int) []byte { return append(dst, cell(row)...) }}
}

// Bytes is Text without the copy.
func Bytes(name string, cell func(row int) []byte) Column {
	return Column{name: name, text: func(dst []byte, row int) []byte { return append(dst, cell(row)...) }}
}

// Int is a column of whole numbers.
func Int(name string, cell func(row int) int) Column { return Column{name: name, integer: cell} }

// Float is a column of numbers; NaN leaves the cell empty.
func Float(name string, cell func(row int) float64) Column { return Column{name: name, real: cell} }

func (c *Column) appendCell(dst []byte, row int) []byte {
	switch {
	case c.text != nil:
		return c.text(dst, row)
	case c.integer != nil:
		return strconv.AppendInt(dst, int64(c.integer(row)), 10)
	}
	if x := c.real(row); !math.IsNaN(x) {
		return strconv.AppendFloat(dst, x, 'f', -1, 64)
	}
	return dst
}

// CheckOutputName says, before the work is done, whether Save knows the format of path.
func CheckOutputName(path string) error {
	switch extension(path) {
	case ".csv", ".tsv", ".txt", "", ".jsonl", ".parquet":
		return nil
	}
	return fmt.Errorf("cannot write %s; end the name in .csv, .tsv, .jsonl (each may add .gz) or .parquet", path)
}

func extension(path string) string {
	return filepath.Ext(strings.TrimSuffix(strings.ToLower(path), ".gz"))
}

// Save writes the sheet in the format that path's extension names, replacing
// any earlier file only when the new one is whole. It returns how many cells were guarded.
func (s Sheet) Save(ctx context.Context, path string) (guarded int, err error) {
	if err := CheckOutputName(path); err != nil {
		return 0, err
	}
	write := func(w io.Writer) (err error) {
		switch extension(path) {
		case ".parquet":
			err = s.writeParquet(ctx, w)
		case ".jsonl":
			err = s.writeRows(ctx, w, s.appendJSON)
		case ".tsv":
			guarded, err = s.writeDelimited(ctx, w, '\t')
		default:
			guarded, err = s.WriteCSV(ctx, w)
		}
		return err
	}
	err = atomicfile.Write(path, func(w io.Writer) error {
		if !strings.EqualFold(filepath.Ext(path), ".gz") {
			return write(w)
		}
		zipped := gzip.NewWriter(w)
		if err := write(zipped); err != nil {
			return err
		}
		return zipped.Close()
	})
	return guarded, err
}

// WriteCSV writes the sheet with a header, and returns how many cells were guarded.
func (s Sheet) WriteCSV(ctx context.Context, w io.Writer) (guarded int, err error) {
	return s.writeDelimited(ctx, w, ',')
}

func (s Sheet) writeDelimited(ctx context.Context, w io.Writer, delimiter byte) (int, error) {
	names := make([]string, len(s.Columns))
	for c, column := range s.Columns {
		names[c] = column.name
	}
	if _, err := io.WriteString(w, strings.Join(names, string(delimiter))+"\n"); err != nil {
		return 0, err
	}
	var guarded atomic.Int64
	err := s.writeRows(ctx, w, func(line []byte, row int) []byte {
		for c := range s.Columns {
			start := len(line)
			if line = s.Columns[c].appendCell(line, row); s.Columns[c].text != nil {
				if !s.Raw && needsGuard(line[start:]) {
					line = append(line[:start], "'"+string(line[start:])...)
					guarded.Add(1)
				}
				line = quoteFrom(line, start)
			}
			line = append(line, delimiter)
		}
		line[len(line)-1] = '\n'
		return line
	})
	return int(guarded.Load()), err
}

// quoteFrom quotes the cell line[start:] if any common delimiter would split it:
// a spreadsheet set to semicolons must not find a formula in its second half.
func quoteFrom(line []byte, start int) []byte {
	for _, c := range line[start:] {
		if c == ',' || c == '"' || c == ';' || c < ' ' {
			escaped := bytes.ReplaceAll(line[start:], []byte(`"`), []byte(`""`))
			return append(append(append(line[:start], '"'), escaped...), '"')
		}
	}
	return line
}

func (s Sheet) appendJSON(line []byte, row int) []byte {
	separator := byte('{')
	for _, column := range s.Columns {
		line = append(strconv.AppendQuote(append(line, separator), column.name), ':')
		start := len(line)
		if line = column.appendCell(line, row); column.text != nil {
			quoted, _ := json.Marshal(string(line[start:])) // a string always marshals
			line = append(line[:start], quoted...)
		} else if len(line) == start {
			line = append(line, "null"...)
		}
		separator = ','
	}
	return append(line, "}\n"...)
}

// writeRows formats rows in parallel, a wave at a time, and writes them in order.
func (s Sheet) writeRows(ctx context.Context, w io.Writer, appendRow func([]byte, int) []byte) error {
	const piece = 8192
	buffers := make([][]byte, 2*work.Threads(ctx))
	for first := 0; first < s.Rows; first += piece * len(buffers) {
		rows := min(s.Rows-first, piece*len(buffers))
		err := work.Ranges(ctx, rows, piece, func(_, lo, hi int) {
			text := buffers[lo/piece][:0]
			for row := lo; row < hi; row++ {
				text = appendRow(text, first+row)
			}
			buffers[lo/piece] = text
		})
		for i := 0; i < work.Pieces(rows, piece) && err == nil; i++ {
			_, err = w.Write(buffers[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
