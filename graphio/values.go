package graphio

import (
	"bytes"
	"html"
	"strconv"
	"unicode/utf8"

	"github.com/ringfinder/ringfinder/table"
)

func spelledKind(value []byte) table.Kind {
	if len(value) > 1 && (value[0] == '-' || value[0] == '+') && allDigits(value[1:]) || allDigits(value) {
		return table.IntKind
	} else if _, ok := parseReal(value); ok {
		return table.FloatKind
	}
	return table.TextKind
}

func allDigits(text []byte) bool {
	for _, c := range text {
		if c-'0' > 9 {
			return false
		}
	}
	return true
}

// parseWhole reads a number of up to 18 digits, which cannot overflow.
func parseWhole(text []byte) (n int, ok bool) {
	for _, c := range text {
		if c-'0' > 9 {
			return 0, false
		}
		n = 10*n + int(c-'0')
	}
	return n, len(text) > 0 && len(text) <= 18
}

// parseReal reads a decimal number, INF or NAN.
func parseReal(text []byte) (float64, bool) {
	if x, _, ok := table.PlainNumber(text); ok || len(text) == 0 {
		return x, ok
	} else if first := text[0] | 0x20; isLetter(first) && first != 'i' && first != 'n' { // a failure in strconv allocates
		return 0, false
	} else if bytes.ContainsAny(text, "_xX") { // Go's own spellings
		return 0, false
	}
	x, err := strconv.ParseFloat(string(text), 64)
	return x, err == nil
}

func parseBool(word []byte) (value, ok bool) {
	value = string(word) == "1" || bytes.EqualFold(word, []byte("true"))
	return value, value || string(word) == "0" || bytes.EqualFold(word, []byte("false"))
}

// unescape appends text with its &#34; and, if named, its &quot; decoded. Any other & stands for itself.
func unescape(dst, text []byte, named bool) []byte {
	const longestEntity = 12
	for {
		at := bytes.IndexByte(text, '&')
		if at < 0 {
			return append(dst, text...)
		}
		dst, text = append(dst, text[:at]...), text[at:]
		entity := text[:bytes.IndexByte(text[:min(len(text), longestEntity)], ';')+1]
		if r, ok := decodeEntity(entity, named); ok {
			dst, text = utf8.AppendRune(dst, r), text[len(entity):]
		} else {
			dst, text = append(dst, '&'), text[1:]
		}
	}
}

// decodeEntity reads numbers itself, since HTML takes some of them for Windows-1252.
func decodeEntity(entity []byte, named bool) (rune, bool) {
	if digits, ok := bytes.CutPrefix(entity, []byte("&#")); ok {
		base := 10
		if digits[0] == 'x' || digits[0] == 'X' {
			digits, base = digits[1:], 16
		}
		code, err := strconv.ParseUint(string(digits[:len(digits)-1]), base, 31)
		return rune(code), err == nil && utf8.ValidRune(rune(code))
	} else if !named {
		return 0, false
	}
	decoded := html.UnescapeString(string(entity))
	r, size := utf8.DecodeRuneInString(decoded)
	return r, size > 0 && size == len(decoded)
}
