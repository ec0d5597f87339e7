package table

import (
	"fmt"
	"io"
)

// Batch is a stretch of consecutive rows, all of one part.
type Batch struct {
	Part    int     // among the table's
	Lines   []int32 // the line on which each row starts
	table   *Table
	columns []Cells
	marked  map[int]bool // rejected, but not yet removed
	rejects []Reject
	fault   *Error // of the whole table

	// The rest is the source's.
	wanted       []int // in order
	own          []Cells
	owner        source // whose buffers own holds, where they are its alone
	text, values []byte
	firstLine    int
	spans        []span
}

type span struct{ lo, hi uint32 }

// Cells is one column of a batch.
type Cells struct {
	text   []byte
	spans  []span
	stride int
	typed  bool // a cell with no quote before it was stored as a number or a time, not as text
}

func constantCells(value string) Cells {
	return Cells{text: []byte(value), spans: []span{{0, uint32(len(value))}}}
}

// split cuts the fetched rows into cells, and puts the part's columns in the table's order.
func (b *Batch) split() error {
	p := b.table.Parts[b.Part]
	err := p.source.split(b)
	b.columns = b.columns[:0]
	for _, at := range p.places {
		switch {
		case at < 0:
			b.columns = append(b.columns, constantCells(""))
		case at < len(b.own):
			b.columns = append(b.columns, b.own[at])
		default:
			b.columns = append(b.columns, constantCells(p.keys[at-len(b.own)].value))
		}
	}
	return err
}

// At returns the cell in the given row, valid as long as the batch is.
func (c *Cells) At(row int) []byte {
	s := c.spans[row*c.stride]
	return c.text[s.lo:s.hi]
}

// IsBlank reports whether the cell in the given row has nothing but spaces.
func (c *Cells) IsBlank(row int) bool { return isBlank(c.text, c.spans[row*c.stride:][:1]) }

func (c *Cells) isTyped(row int) bool {
	lo := c.spans[row*c.stride].lo
	return c.typed && (lo == 0 || c.text[lo-1] != '"')
}

// Len is the number of rows.
func (b *Batch) Len() int { return len(b.Lines) }

// Column returns the cells of the table's column c.
func (b *Batch) Column(c int) *Cells { return &b.columns[c] }

// Fault is an Error about one cell.
func (b *Batch) Fault(row, column int, problem, fix string) *Error {
	err := &Error{File: b.table.Parts[b.Part].Path, Line: int(b.Lines[row]), Value: string(b.Column(column).At(row)), Fix: fix}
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

// sampleSource fills the Sample of a source that has no quicker way to its first rows.
func sampleSource(f *File, s source) error {
	h := s.header()
	columns, size := sequence(len(h.Columns)), sampleSize(len(h.Columns))
	lenient := &Table{Header: *h, Parts: []*Part{{Path: f.Path, source: s, places: columns}}, options: Options{Rejects: &Rejects{}}}
	b := &Batch{table: lenient, wanted: columns}
	err := s.begin(false)
	for rejected := 0; err == nil && len(h.Sample)+rejected < size; rejected = len(b.rejects) {
		b.Lines = b.Lines[:0]
		if err = s.fetch(f.ctx, b); err == nil {
			err = b.split()
		}
		b.Lines = b.Lines[:min(b.Len(), size-len(h.Sample))]
		for _, row := range b.rows(columns) {
			h.Sample = append(h.Sample, row.Cells)
		}
	}
	if err == io.EOF {
		return nil
	}
	return err
}

// noteLists tells of the nested values that were left out, or fails if nothing else is there.
func (h *Header) noteLists(path string, lists []string) error {
	if len(h.Columns) == 0 {
		return &Error{File: path, Problem: "has no plain values, outside lists and maps", Fix: "export one row for each item"}
	} else if len(lists) > 0 {
		h.Notes = append(h.Notes, fmt.Sprintf("%s: lists and maps are not columns, so these are not read: %s", path, listBriefly(lists)))
	}
	return nil
}
