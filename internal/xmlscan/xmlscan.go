// Package xmlscan walks the elements of a large XML document in constant memory.
// It adds streaming, nesting and entities to tdewolff's lexer, which is several
// times as fast as encoding/xml. Names lose their prefix, and no DTD is read.
package xmlscan

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strconv"
	"unicode/utf8"

	"github.com/tdewolff/parse/v2"
	"github.com/tdewolff/parse/v2/xml"
)

const (
	// MaxDepth is the deepest nesting of elements.
	MaxDepth = 200
	// MaxTokenBytes is the longest tag, or text of one element.
	MaxTokenBytes = 16 << 20
)

// SyntaxError is XML that is not well formed, or is past a limit.
type SyntaxError struct {
	Line    int
	Problem string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("line %d %s", e.Line, e.Problem) }

// Scanner stands on one start tag at a time. What it returns is valid until it moves.
//
//	for depth := s.Depth(); s.Child(depth); { … s.Name(), s.Attr("id"), s.Text(nil) … }
type Scanner struct {
	stream io.Reader
	ended  bool
	buffer []byte
	lexed  []byte // a copy for the lexer, which overwrites the line ends in attributes
	input  *parse.Input
	lexer  *xml.Lexer
	err    error

	start, counted, line int // where the last token starts; how far lines are counted

	name       []byte
	attributes []attribute
	void       bool   // the tag ends in />, and its end is still to be reported
	open       []byte // the names of the open elements, end to end
	starts     []int
	decoded    []byte
}

type attribute struct{ name, value []byte }

// New starts before the root element, at depth 0. The stream must be UTF-8.
func New(stream io.Reader) *Scanner {
	s := &Scanner{stream: stream, line: 1}
	s.refill()
	return s
}

// Err is the first fault met: a *SyntaxError, or the stream's own error.
func (s *Scanner) Err() error { return s.err }

// Depth is the number of open elements, the current one included.
func (s *Scanner) Depth() int { return len(s.starts) }

// Name is the name of the current element.
func (s *Scanner) Name() []byte { return s.name[bytes.IndexByte(s.name, ':')+1:] }

// Attr is the value of an attribute of the current element, or nil if it has none.
func (s *Scanner) Attr(name string) []byte {
	for _, a := range s.attributes {
		if string(a.name) == name {
			return a.value
		}
	}
	return nil
}

// Line is the line on which the current element starts.
func (s *Scanner) Line() int {
	s.line, s.counted = s.line+bytes.Count(s.buffer[s.counted:s.start], []byte{'\n'}), s.start
	return s.line
}

// Child moves to the next child of the element that is open at the given depth,
// passing over all else. It reports false at that element's end, or at a fault.
func (s *Scanner) Child(depth int) bool {
	for s.err == nil && s.Depth() >= depth {
		switch kind, _ := s.next(); {
		case kind == xml.ErrorToken:
			return false
		case kind == xml.StartTagToken && s.Depth() == depth+1:
			return true
		}
	}
	return false
}

// Text appends all the text within the current element, and moves to its end.
func (s *Scanner) Text(dst []byte) []byte {
	for depth, most := s.Depth(), len(dst)+MaxTokenBytes; s.err == nil && s.Depth() >= max(1, depth); {
		switch kind, text := s.next(); kind {
		case xml.TextToken:
			dst = s.unescape(dst, unixLines(text))
		case xml.CDATAToken:
			dst = append(dst, unixLines(text)...)
		}
		if len(dst) > most {
			s.fail("holds a text of more than %d MB", MaxTokenBytes>>20)
		}
	}
	return dst
}

func (s *Scanner) fail(format string, values ...any) {
	if s.err == nil {
		s.err = &SyntaxError{s.Line(), fmt.Sprintf(format, values...)}
	}
}

// next takes one token, and keeps track of the open elements.
func (s *Scanner) next() (kind xml.TokenType, text []byte) {
	if s.void {
		s.void = false
		s.closeElement()
		return xml.EndTagToken, nil
	}
	// A token that reaches the end of the buffer may go on, so it is taken again.
	for kind, text = s.lex(); !s.ended && s.input.Offset() >= len(s.buffer); kind, text = s.lex() {
		s.refill()
	}
	switch {
	case kind == xml.ErrorToken && s.input.Offset() < len(s.buffer):
		s.fail("holds a zero byte")
	case kind == xml.ErrorToken && s.Depth() > 0:
		s.fail("is the last, but <%s> is still open", s.innermost())
	case kind == xml.ErrorToken && s.start < len(s.buffer):
		s.fail("is the last, but a tag is still open")
	case kind == xml.StartTagToken:
		s.openElement(text)
	case kind == xml.EndTagToken && (s.Depth() == 0 || !bytes.Equal(text, s.innermost())):
		s.fail("closes <%.60s>, which is not the open element", text)
	case kind == xml.EndTagToken:
		s.closeElement()
	}
	if s.err != nil {
		return xml.ErrorToken, nil
	}
	return kind, text
}

// lex takes one token, with all the attributes of a tag.
func (s *Scanner) lex() (xml.TokenType, []byte) {
	s.start = s.input.Offset()
	kind, _ := s.lexer.Next()
	text := s.lexer.Text()
	if kind != xml.StartTagToken && kind != xml.StartTagPIToken {
		return kind, text
	}
	s.attributes = s.attributes[:0]
	for {
		switch part, _ := s.lexer.Next(); part {
		case xml.AttributeToken:
			s.attributes = append(s.attributes, attribute{s.lexer.Text(), s.lexer.AttrVal()})
		case xml.ErrorToken:
			return part, nil
		default:
			s.void = part == xml.StartTagCloseVoidToken && kind == xml.StartTagToken
			return kind, text
		}
	}
}

// refill keeps the last token, reads on, and starts the lexer again at that token.
func (s *Scanner) refill() {
	const block = 256 << 10
	s.Line()
	s.buffer = s.buffer[:copy(s.buffer, s.buffer[s.start:])]
	s.start, s.counted, s.void = 0, 0, false
	if s.ended = len(s.buffer) > MaxTokenBytes; s.ended {
		s.fail("starts a tag or a text of more than %d MB", MaxTokenBytes>>20)
	}
	limit := len(s.buffer) + max(block, len(s.buffer))
	for s.buffer = slices.Grow(s.buffer, limit-len(s.buffer)); len(s.buffer) < limit && !s.ended; {
		n, err := s.stream.Read(s.buffer[len(s.buffer):limit])
		if s.buffer, s.ended = s.buffer[:len(s.buffer)+n], err != nil; s.ended && err != io.EOF {
			s.err = err
		}
	}
	s.lexed = append(slices.Grow(s.lexed[:0], len(s.buffer)+1), s.buffer...) // with room for the lexer's end mark
	s.input = parse.NewInputBytes(s.lexed)
	s.lexer = xml.NewLexer(s.input)
}

func (s *Scanner) innermost() []byte { return s.open[s.starts[len(s.starts)-1]:] }

func (s *Scanner) closeElement() {
	last := len(s.starts) - 1
	s.open, s.starts = s.open[:s.starts[last]], s.starts[:last]
}

func (s *Scanner) openElement(name []byte) {
	const longestName = 1000
	if s.Depth() == MaxDepth {
		s.fail("is nested more than %d deep", MaxDepth)
	} else if len(name) == 0 || len(name) > longestName {
		s.fail("has a < that starts no tag")
	}
	s.name, s.starts, s.open, s.decoded = name, append(s.starts, len(s.open)), append(s.open, name...), s.decoded[:0]
	for i := range s.attributes {
		a := &s.attributes[i]
		if len(a.value) < 2 || a.value[0] != '"' && a.value[0] != '\'' {
			s.fail("has no quoted value for the attribute %.60s", a.name)
			return
		}
		if a.value = a.value[1 : len(a.value)-1]; slices.Contains(a.value, '&') {
			start := len(s.decoded)
			s.decoded = s.unescape(s.decoded, a.value)
			a.value = s.decoded[start:]
		}
	}
}

var entities = map[string]rune{"lt": '<', "gt": '>', "amp": '&', "quot": '"', "apos": '\''}

func (s *Scanner) unescape(dst, text []byte) []byte {
	for {
		at := bytes.IndexByte(text, '&')
		if at < 0 {
			return append(dst, text...)
		}
		name, rest, closed := bytes.Cut(text[at+1:], []byte{';'})
		r, known := entities[string(name)]
		if digits, numeric := bytes.CutPrefix(name, []byte{'#'}); numeric {
			base := 10
			if hex, ok := bytes.CutPrefix(digits, []byte{'x'}); ok {
				digits, base = hex, 16
			}
			code, err := strconv.ParseUint(string(digits), base, 31)
			r, known = rune(code), err == nil && code > 0 && utf8.ValidRune(rune(code))
		}
		if !closed || !known {
			s.fail("has %.12q, which is no entity such as &amp;", text[at:])
			return dst
		}
		dst, text = utf8.AppendRune(append(dst, text[:at]...), r), rest
	}
}

// unixLines ends every line with a line feed alone, as XML demands.
func unixLines(text []byte) []byte {
	if bytes.IndexByte(text, '\r') < 0 {
		return text
	}
	return bytes.ReplaceAll(bytes.ReplaceAll(text, []byte("\r\n"), []byte("\n")), []byte("\r"), []byte("\n"))
}
