package table

import (
	"context"
	"io"
	"math"
	"strconv"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Sheet is a table to write. Its cells are asked for by row, from many goroutines.
type Sheet struct {
	Name    string // in a workbook
	Rows    int
	Columns []Column
	Raw     bool // write CSV cells that a spreadsheet would run as formulas unguarded
}

// Column is a column of a Sheet, made by Text, Bytes, Int or Float.
type Column struct {
	Name    string
	text    func(dst []byte, row int) []byte
	integer func(row int) int
	real    func(row int) float64
	single  bool // see Shortened
}

// Kind is what a Column holds.
type Kind int

// The kinds of column.
const (
	TextKind Kind = iota
	IntKind
	FloatKind
)

// Text is a column of text.
func Text(name string, cell func(row int) string) Column {
	return Column{Name: name, text: func(dst []byte, row int) []byte { return append(dst, cell(row)...) }}
}

// Bytes is Text without the copy.
func Bytes(name string, cell func(row int) []byte) Column {
	return Column{Name: name, text: func(dst []byte, row int) []byte { return append(dst, cell(row)...) }}
}

// Absent leaves a cell of an Int column empty.
const Absent = math.MinInt

// Int is a column of whole numbers.
func Int(name string, cell func(row int) int) Column { return Column{Name: name, integer: cell} }

// Float is a column of finite numbers; NaN leaves the cell empty.
func Float(name string, cell func(row int) float64) Column { return Column{Name: name, real: cell} }

// Shortened is a Float column whose numbers, as text, have no more digits than 32 bits hold.
func (c Column) Shortened() Column {
	c.single = true
	return c
}

// Parsed is a column of the given kind whose cells are at hand as text. One that is no number is left empty.
func Parsed(name string, kind Kind, cell func(row int) string) Column {
	switch kind {
	case IntKind:
		return Int(name, func(row int) int {
			if n, err := strconv.Atoi(cell(row)); err == nil {
				return n
			}
			return Absent
		})
	case FloatKind:
		return Float(name, func(row int) float64 {
			if x, err := strconv.ParseFloat(cell(row), 64); err == nil && !math.IsInf(x, 0) {
				return x
			}
			return math.NaN()
		})
	}
	return Text(name, cell)
}

// Kind is what the column holds.
func (c *Column) Kind() Kind {
	switch {
	case c.text != nil:
		return TextKind
	case c.integer != nil:
		return IntKind
	}
	return FloatKind
}

// Append appends a cell as text, and nothing for an empty one.
func (c *Column) Append(dst []byte, row int) []byte {
	bits := 64
	if c.single {
		bits = 32
	}
	if c.text != nil {
		return c.text(dst, row)
	} else if c.integer != nil {
		if n := c.integer(row); n != Absent {
			return strconv.AppendInt(dst, int64(n), 10)
		}
	} else if x := c.real(row); math.Abs(x) >= 1e21 || x != 0 && math.Abs(x) < 1e-9 {
		return strconv.AppendFloat(dst, x, 'e', -1, bits)
	} else if !math.IsNaN(x) {
		return strconv.AppendFloat(dst, x, 'f', -1, bits)
	}
	return dst
}

// WriteRows has appendRow format each row, in parallel, and writes them in order.
func (s Sheet) WriteRows(ctx context.Context, w io.Writer, appendRow func(dst []byte, row int) []byte) error {
	piece := max(1, min(8192, 1<<17/max(1, len(s.Columns))))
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
