package table

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

const (
	// MaxRowBytes is the longest row of a text file.
	MaxRowBytes = 16 << 20
	// MaxRows is the most rows, or lines, in one table.
	MaxRows = math.MaxInt32 - MaxRowBytes
	// MaxColumns is the most columns in one table.
	MaxColumns = 100_000
)

// blockBytes is how much text makes a batch: it should stay in a core's cache.
const blockBytes = 512 << 10

// textSource cuts CSV and TSV into blocks of whole records.
type textSource struct {
	layout
	path   string
	stream io.Reader
	start  []byte // the first block, in which the layout was found
	carry  []byte // read, but not yet handed out
	line   int    // the line on which carry starts
	ended  bool
	ragged bool // rows may have any number of cells
}

func decoder(name string) (transform.Transformer, error) {
	if name == "" {
		return unicode.BOMOverride(transform.Nop), nil
	}
	encoding, err := htmlindex.Get(name)
	if err != nil {
		return nil, fmt.Errorf("%q is not an encoding; use a name such as gbk, big5, shift_jis or windows-1252", name)
	}
	return unicode.BOMOverride(encoding.NewDecoder()), nil
}

func openText(t *Table, file *bufio.Reader) (err error) {
	var stream io.Reader = file
	if magic, _ := file.Peek(2); string(magic) == "\x1f\x8b" {
		if stream, err = gzip.NewReader(file); err != nil {
			return unreadable(t.Path, err)
		}
	}
	decode, _ := decoder(t.options.Encoding) // Validate has passed
	s := &textSource{path: t.Path, stream: transform.NewReader(stream, decode)}
	for found := false; !found; {
		if s.start, err = s.fill(s.start, max(1<<20, len(s.start))); err != nil {
			return err
		}
		if s.layout, found = findLayout(s.start, s.ended); !found && (s.ended || len(s.start) >= MaxRowBytes) {
			return s.noHeader()
		}
	}
	if err := s.checkEncoding(s.start[:s.rows.offset], 1); err != nil {
		return err
	}
	if len(s.columns) > MaxColumns {
		return &Error{File: t.Path, Line: s.header.line, Problem: fmt.Sprintf("has more than %d columns", MaxColumns), Fix: "keep the ones you need"}
	}
	s.carry, s.line = s.start[s.rows.offset:], s.rows.line
	t.Columns, t.HeaderLine, t.Titles, t.Sample, t.source = s.columns, s.header.line, s.titles, s.sample, s
	return nil
}

func (s *textSource) noHeader() error {
	if len(bytes.TrimSpace(s.start)) == 0 {
		return &Error{File: s.path, Problem: "is empty", Fix: "a table needs at least a header line"}
	}
	if err := s.checkEncoding(s.start[:min(len(s.start), 1000)], 1); err != nil {
		return err
	}
	return &Error{File: s.path, Line: 1, Value: s.lineAt(s.start, 0), Problem: "is not a header line",
		Fix: fmt.Sprintf("close its quotes, and keep it under %d MB", MaxRowBytes>>20)}
}

func (s *textSource) keepHeader() { s.carry, s.line = s.start[s.header.offset:], s.header.line }

// fill appends up to n more bytes of the stream to text.
func (s *textSource) fill(text []byte, n int) ([]byte, error) {
	text = slices.Grow(text, n)
	for limit := len(text) + n; len(text) < limit && !s.ended; {
		// Not io.ReadFull: it would pass off a truncated gzip file as a short last block.
		got, err := s.stream.Read(text[len(text):limit])
		text = text[:len(text)+got]
		if s.ended = err == io.EOF; err != nil && !s.ended {
			return nil, unreadable(s.path, err)
		}
	}
	return text, nil
}

func (s *textSource) fetch(_ context.Context, b *Batch, _ []int) (err error) {
	text, whole := append(b.text[:0], s.carry...), 0
	for whole == 0 {
		if len(text) > MaxRowBytes {
			return &Error{File: s.path, Line: s.line, Value: s.lineAt(text, 0),
				Problem: fmt.Sprintf("starts a row of more than %d MB", MaxRowBytes>>20), Fix: "look for a quote that is never closed"}
		}
		if text, err = s.fill(text, max(blockBytes, len(text))); err != nil {
			return err
		}
		if len(text) == 0 {
			return io.EOF
		}
		if whole = len(text); !s.ended {
			whole = s.wholeRecords(text)
		}
	}
	b.text, b.firstLine = text[:whole], s.line
	s.start, s.carry = nil, bytes.Clone(text[whole:])
	if s.line += bytes.Count(b.text, []byte{s.newline}); s.line > MaxRows {
		return &Error{File: s.path, Problem: fmt.Sprintf("has more than %d lines", MaxRows), Fix: "split it"}
	}
	return nil
}

func (s *textSource) split(b *Batch) error {
	width := len(s.columns)
	b.Lines, b.spans = b.Lines[:0], b.spans[:0]
	err := s.checkEncoding(b.text, b.firstLine)
	if err == nil {
		err = s.splitRows(b)
	}
	b.columns = b.columns[:0]
	for c := range width {
		b.columns = append(b.columns, Cells{b.text, b.spans[min(c, len(b.spans)):], width})
	}
	return err
}

func (s *textSource) splitRows(b *Batch) error {
	text, spans, rowLines, width := b.text, b.spans, b.Lines, len(s.columns)
	defer func() { b.spans, b.Lines = spans, rowLines }()
	for at, line := 0, b.firstLine; at < len(text); {
		grown, next, lines, fault := s.record(text, at, spans)
		cells := grown[len(spans):]
		switch {
		case fault == noFault && isBlank(text, cells):
		case fault == noFault && (len(cells) == width || len(cells) > width && isBlank(text, cells[width:])):
			spans, rowLines = grown[:len(spans)+width], append(rowLines, int32(line))
		case fault == noFault && s.ragged:
			spans, rowLines = append(grown, make([]span, width)...)[:len(spans)+width], append(rowLines, int32(line))
		default:
			return s.brokenRow(s.lineAt(text, at), line, len(cells), fault)
		}
		at, line = next, line+lines
	}
	return nil
}

func (s *textSource) brokenRow(row string, line, cells int, fault recordFault) error {
	err := &Error{File: s.path, Line: line, Value: row, Fix: `close the quote, and write a quote inside a quoted cell as ""`}
	switch fault {
	case unclosedQuote:
		err.Problem = "opens a quote that is never closed"
	case textAfterQuote:
		err.Problem = "has text after a closing quote"
	default:
		err.Problem = fmt.Sprintf("has %d cells, but line %d has %d", cells, s.header.line, len(s.columns))
		if err.Fix = "complete or delete the row"; cells > len(s.columns) {
			err.Fix = fmt.Sprintf("put quotes around any cell that holds a %q", s.delimiter)
		}
	}
	return err
}

func (s *textSource) checkEncoding(text []byte, firstLine int) error {
	bad := bytes.IndexByte(text, 0)
	if bad < 0 {
		if utf8.Valid(text) {
			return nil
		}
		for bad = 0; ; {
			r, size := utf8.DecodeRune(text[bad:])
			if r == utf8.RuneError && size == 1 {
				break
			}
			bad += size
		}
	}
	return &Error{File: s.path, Line: firstLine + bytes.Count(text[:bad], []byte{s.newline}),
		Value:   s.lineAt(text, bytes.LastIndexByte(text[:bad], s.newline)+1),
		Problem: "is not UTF-8 text", Fix: "save it as UTF-8, or name its encoding, as in --encoding gbk or --encoding windows-1252"}
}

func (s *textSource) lineAt(text []byte, at int) string {
	line, _, _ := bytes.Cut(text[at:min(len(text), at+1000)], []byte{s.newline})
	return string(bytes.TrimRight(line, "\r"))
}
