package table

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"unicode/utf8"
)

// blockBytes is how much text makes a batch: it should stay in a core's cache.
const blockBytes = 512 << 10

// blocks cuts a stream of text into blocks of whole rows.
type blocks struct {
	file    *File
	newline byte
	stream  io.Reader
	carry   []byte // read, but not yet handed out
	line    int    // the line on which carry starts
	ended   bool
}

// rewind goes back to a position near the start of the file.
func (s *blocks) rewind(to position, last bool) (err error) {
	if last {
		s.file.forget()
	}
	s.carry, s.line, s.ended = nil, to.line, false
	if s.stream, err = s.file.decoded(); err != nil {
		return err
	}
	if _, err := io.CopyN(io.Discard, s.stream, int64(to.offset)); err != nil {
		return unreadable(s.file.Path, err)
	}
	return nil
}

// fill appends up to n more bytes of the stream to text.
func (s *blocks) fill(text []byte, n int) ([]byte, error) {
	for limit := len(text) + n; len(text) < limit && !s.ended; {
		if len(text) == cap(text) { // by steps, as most files are far shorter than a block
			text = slices.Grow(text, min(limit-len(text), max(32<<10, 3*len(text))))
		}
		// Not io.ReadFull: it would pass off a truncated gzip file as a short last block.
		got, err := s.stream.Read(text[len(text):min(limit, cap(text))])
		text = text[:len(text)+got]
		if s.ended = err == io.EOF; err != nil && !s.ended {
			return nil, unreadable(s.file.Path, err)
		}
	}
	return text, nil
}

// next gives b about size bytes. wholeRows is the length of the whole rows with which a text starts.
func (s *blocks) next(b *Batch, size int, wholeRows func(text []byte) int) (err error) {
	text, whole := append(b.text[:0], s.carry...), 0
	for whole == 0 {
		if len(text) > MaxRowBytes {
			return &Error{File: s.file.Path, Line: s.line, Value: s.lineAt(text, 0),
				Problem: fmt.Sprintf("starts a row of more than %d MB", MaxRowBytes>>20), Fix: "look for a quote that is never closed, or a missing line break"}
		}
		if text, err = s.fill(text, min(max(size, len(text)), MaxRowBytes+1-len(text))); err != nil {
			return err
		}
		if len(text) == 0 {
			s.stream = nil // a decoder holds megabytes, and a table may have thousands of parts
			return io.EOF
		}
		if whole = len(text); !s.ended {
			whole = wholeRows(text)
		}
	}
	b.text, b.firstLine, s.carry = text[:whole], s.line, append(s.carry[:0], text[whole:]...)
	if s.line += bytes.Count(b.text, []byte{s.newline}); s.line > MaxRows {
		return &Error{File: s.file.Path, Problem: fmt.Sprintf("has more than %d lines", MaxRows), Fix: "split it"}
	}
	return nil
}

// checkEncoding refuses what is not text. A decoder writes U+FFFD for bytes that
// its encoding lacks, and different ids would then become one.
func (s *blocks) checkEncoding(text []byte, firstLine int) error {
	if s.newline == recordDialect.newline {
		return nil // they were checked as they were written
	}
	bad := bytes.IndexByte(text, 0)
	if bad < 0 && s.file.encoding != "" {
		bad = bytes.Index(text, []byte("\ufffd"))
	}
	if bad < 0 && utf8.Valid(text) {
		return nil
	}
	for at := 0; bad < 0; {
		r, size := utf8.DecodeRune(text[at:])
		if r == utf8.RuneError && size == 1 {
			bad = at
		}
		at += size
	}
	err := s.file.notText(firstLine+bytes.Count(text[:bad], []byte{s.newline}), s.lineAt(text, bytes.LastIndexByte(text[:bad], s.newline)+1))
	if text[bad] == 0 {
		err.Problem, err.Fix = "has a zero byte, so it is not UTF-8 text", "remove it; or, if the file is UTF-16 with no mark, give --encoding utf-16le"
	}
	return err
}

func (s *blocks) lineAt(text []byte, at int) string {
	line, _, _ := bytes.Cut(text[at:min(len(text), at+1000)], []byte{s.newline})
	return string(bytes.TrimRight(line, "\r"))
}
