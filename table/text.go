package table

import (
	"bytes"
	"context"
	"fmt"
)

// textSource reads delimited text: CSV and its like, and the records of sheets and queries.
type textSource struct {
	layout
	blocks blocks
	ragged bool // rows may have any number of cells
}

func openText(f *File, options Options) (*textSource, error) {
	return openDelimited(f, func(start []byte, whole bool) (layout, bool) { return findLayout(start, whole, options) })
}

// openDelimited reads on until find can tell the layout.
func openDelimited(f *File, find func(start []byte, whole bool) (layout, bool)) (s *textSource, err error) {
	s = &textSource{blocks: blocks{file: f, newline: '\n'}}
	if err := s.blocks.rewind(position{}, false); err != nil {
		return nil, err
	}
	var start []byte
	for found := false; !found; {
		if start, err = s.blocks.fill(start, max(256<<10, len(start))); err != nil {
			return nil, err
		}
		enough := s.blocks.ended || len(start) >= MaxRowBytes
		if s.layout, found = find(start, s.blocks.ended); !found && enough {
			return nil, s.noHeader(start)
		}
		found = found && (enough || len(s.Sample) >= sampleSize(len(s.Columns))/2 || len(s.Sample) > 1 && len(start) >= 1<<20)
	}
	s.blocks.newline, s.blocks.stream, s.ragged = s.newline, nil, s.dialect == recordDialect
	return s, s.blocks.checkEncoding(start[:s.first.offset], 1)
}

func (s *textSource) noHeader(start []byte) error {
	if s.blocks.newline = s.newline; len(bytes.Trim(start, " \t\r\n\"\x1f"+string(s.newline))) == 0 {
		return emptyError(s.blocks.file.Path)
	}
	if err := s.blocks.checkEncoding(start[:min(len(start), 1000)], 1); err != nil {
		return err
	}
	return &Error{File: s.blocks.file.Path, Line: 1, Value: s.blocks.lineAt(start, 0), Problem: "is not a header line",
		Fix: fmt.Sprintf("close its quotes, and keep it under %d MB", MaxRowBytes>>20)}
}

func (s *textSource) header() *Header { return &s.Header }

func (s *textSource) asList(width int) {
	s.Columns = append(s.Columns, make([]string, max(0, width-len(s.Columns)))...)
	s.ragged, s.first = true, s.top
}

func (s *textSource) begin(last bool) error { return s.blocks.rewind(s.first, last) }

func (s *textSource) fetch(_ context.Context, b *Batch) error {
	return s.blocks.next(b, blockBytes, s.wholeRecords)
}

func (s *textSource) split(b *Batch) error {
	width := len(s.Columns)
	b.spans = b.spans[:0]
	err := s.blocks.checkEncoding(b.text, b.firstLine)
	if err == nil {
		err = s.splitRows(b)
	}
	b.own, b.owner = b.own[:0], s
	for c := range width {
		b.own = append(b.own, Cells{b.text, b.spans[min(c, len(b.spans)):], width, s.dialect == recordDialect})
	}
	return err
}

func (s *textSource) splitRows(b *Batch) error {
	text, spans, rowLines, width := b.text, b.spans, b.Lines, len(s.Columns)
	defer func() { b.spans, b.Lines = spans, rowLines }()
	for at, line := 0, b.firstLine; at < len(text); {
		grown, next, lines, fault := s.record(text, at, spans)
		cells := grown[len(spans):]
		switch {
		case fault == noFault && len(cells) == width && cells[0].lo < cells[0].hi && isVisible(text[cells[0].lo]): // nearly every row
			spans, rowLines = grown, append(rowLines, int32(line))
		case fault == noFault && isBlank(text, cells):
		case fault == noFault && (len(cells) == width || len(cells) > width && isBlank(text, cells[width:])):
			spans, rowLines = grown[:len(spans)+width], append(rowLines, int32(line))
		case fault == noFault && s.ragged:
			spans, rowLines = append(grown, make([]span, width)...)[:len(spans)+width], append(rowLines, int32(line))
		default:
			broken := s.brokenRow(s.blocks.lineAt(text, at), line, len(cells), fault)
			// A quote that runs over lines leaves no telling where the next row starts.
			if fault == unclosedQuote || fault == textAfterQuote && lines > 1 {
				return broken
			}
			row := joinCells(cellStrings(text, cells))
			if fault == textAfterQuote {
				rest, _, _ := bytes.Cut(text[next:], []byte{s.newline})
				row, next = row+string(rest), next+len(rest)+1
			}
			if err := b.rejectLine(broken, row); err != nil {
				return err
			}
		}
		at, line = next, line+lines
	}
	return nil
}

func (s *textSource) brokenRow(row string, line, cells int, fault recordFault) *Error {
	err := &Error{File: s.blocks.file.Path, Line: line, Value: row, Fix: `close the quote, and write a quote inside a quoted cell as ""`}
	switch fault {
	case unclosedQuote:
		err.Problem = "opens a quote that is never closed"
	case textAfterQuote:
		err.Problem = "has text after a closing quote"
	default:
		err.Problem = fmt.Sprintf("has %d cell%s, but line %d has %d", cells, "s"[:min(1, cells-1)], s.head.line, len(s.Columns))
		if err.Fix = "complete or delete the row"; s.delimiter == ' ' {
			err.Fix = "give every line the same cells"
		} else if cells > len(s.Columns) {
			err.Fix = fmt.Sprintf("put quotes around any cell that holds a %q", s.delimiter)
		}
		err.Fix += orReject
	}
	return err
}
