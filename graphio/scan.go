package graphio

import (
	"bufio"
	"fmt"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

// pieces cuts a builder's text into lines or tokens, each valid until the next.
type pieces struct {
	*builder
	scanner *bufio.Scanner
}

func (b *builder) cut(split bufio.SplitFunc) pieces {
	scanner := bufio.NewScanner(b)
	scanner.Buffer(make([]byte, 64<<10), table.MaxRowBytes)
	scanner.Split(split)
	return pieces{b, scanner}
}

// piece is nil at the end of the text, and after a fault.
func (p pieces) piece() []byte {
	if p.ok() && p.scanner.Scan() {
		return p.scanner.Bytes()
	} else if p.scanner.Err() == bufio.ErrTooLong {
		p.fail(nil, fmt.Sprintf("has a line or a value of more than %d MB", table.MaxRowBytes>>20), "check its line ends and quotes")
	}
	return nil
}

var isBlank = [256]bool{' ': true, '\t': true, '\r': true, '\n': true, '\f': true, '\v': true}

// lines reads the formats that are lines of fields, with % before a comment.
type lines struct {
	pieces
	whole []byte // the current line
	rest  []byte // from its next field on
}

func (b *builder) lines() *lines { return &lines{pieces: b.cut(bufio.ScanLines)} }

// nextRaw moves to the next line, whatever it holds.
func (l *lines) nextRaw() bool {
	l.line++
	l.whole = l.piece()
	if l.skip(l.whole, 0); l.whole == nil {
		l.line--
	}
	return l.whole != nil
}

// nextOrBlank moves to the next line that is no comment.
func (l *lines) nextOrBlank() bool {
	for l.nextRaw() {
		if !l.startsWith('%') {
			return true
		}
	}
	return false
}

// next moves to the next line that has a field.
func (l *lines) next() bool {
	for l.nextOrBlank() {
		if l.more() {
			return true
		}
	}
	return false
}

func (l *lines) skip(text []byte, at int) {
	for at < len(text) && isBlank[text[at]] {
		at++
	}
	l.rest = text[at:]
}

// more reports whether the line has another field.
func (l *lines) more() bool { return len(l.rest) > 0 && l.ok() }

func (l *lines) startsWith(c byte) bool { return len(l.rest) > 0 && l.rest[0] == c }

// field is empty at the end of the line.
func (l *lines) field() []byte {
	text, end := l.rest, 0
	for end < len(text) && !isBlank[text[end]] {
		end++
	}
	l.skip(text, end)
	return text[:end]
}

// needed is a field that must be there.
func (l *lines) needed(what string) []byte {
	if len(l.rest) == 0 {
		l.fail(l.whole, "lacks "+what, "complete the line; if the file is cut short, copy it again")
	}
	return l.field()
}

func (l *lines) number(what string) int {
	field := l.needed(what)
	n, ok := parseWhole(field)
	if !ok {
		l.fail(field, "is not "+what, "use a whole number, 0 or more")
		return 0
	}
	return n
}

// node reads a number from 1 to count, and counts it from 0.
func (l *lines) node(count int) int32 {
	field := l.needed("a node")
	n, ok := parseWhole(field)
	if !ok || n < 1 || n > count {
		l.fail(field, "is not a node", "use a number from 1 to "+words.Number(count)+", or correct the header")
		return 0
	}
	return int32(n - 1)
}

// end checks that the line holds nothing more.
func (l *lines) end() {
	if l.more() {
		l.fail(l.rest, "is more than the line should hold", "delete it, or correct the header")
	}
}
