package table

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"strings"

	"github.com/tidwall/gjson"
)

// jsonShape is a valid line with its plain values cut out. A line that has the same
// text between values of its own is then valid too, and needs no parser. Programs
// write nearly every line in the shape of the one before.
type jsonShape struct {
	between [][]byte // before each value, and after the last
	names   []string
	values  []jsonValue // of the last line that matched
}

type jsonValue struct {
	text   []byte
	quoted bool
	kind   jsonKind
}

// learn takes the shape of a valid line, which must outlive it, and that line's values. A list stays part of the shape.
func (s *jsonShape) learn(line []byte) {
	s.between, s.names, s.values = s.between[:0], s.names[:0], s.values[:0]
	at := 0
	eachValue("", gjson.Parse(borrow(line)), func(name string, v gjson.Result) {
		value, start, end := jsonValue{line[v.Index:][:len(v.Raw)], v.Type == gjson.String, kindOf(v)}, v.Index, v.Index+len(v.Raw)
		if value.quoted {
			value.text = []byte(v.Str)
		} else if value.kind == jsonList {
			start = end
		}
		s.between, s.names, s.values, at = append(s.between, line[at:start]), append(s.names, name), append(s.values, value), end
	})
	s.between = append(s.between, line[at:])
}

// match reports whether the line has this shape, and if so sets values.
func (s *jsonShape) match(line []byte) bool {
	for i := range s.values {
		rest, ok := bytes.CutPrefix(line, s.between[i])
		v := &s.values[i]
		if line = rest; !ok || len(line) == 0 {
			return false
		} else if v.kind == jsonList {
			continue
		}
		if v.kind, v.quoted = jsonPlain, line[0] == '"'; v.quoted {
			end := 1 + plainStringEnd(line[1:])
			if end == len(line) || line[end] != '"' {
				return false
			}
			v.text, line = line[1:end], line[end+1:]
			continue
		}
		end := 0
		for end < len(line) && line[end] != ',' && line[end] != '}' && line[end] > ' ' {
			end++
		}
		if v.text, line = line[:end], line[end:]; string(v.text) == "null" {
			v.kind = jsonNull
		} else if !isLiteral(v.text) {
			return false
		}
	}
	return len(s.between) > 0 && bytes.Equal(line, s.between[len(s.values)])
}

// plainStringEnd finds the first quote, backslash or control character.
func plainStringEnd(text []byte) (at int) {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		word := binary.LittleEndian.Uint64(text[at:])
		quotes, slashes := word^(ones*'"'), word^(ones*'\\')
		if found := ((quotes-ones)&^quotes | (slashes-ones)&^slashes | (word-ones*' ')&^word) & highs; found != 0 {
			return at + bits.TrailingZeros64(found)>>3
		}
	}
	for at < len(text) && text[at] != '"' && text[at] != '\\' && text[at] >= ' ' {
		at++
	}
	return at
}

// isLiteral recognises a number, true or false.
func isLiteral(text []byte) bool {
	return len(text) > 0 && (isDigit(text[0]) || strings.IndexByte("-tf", text[0]) >= 0) && gjson.ValidBytes(text)
}
