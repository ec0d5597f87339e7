package event

import (
	"slices"
	"unicode/utf8"

	"github.com/cespare/xxhash/v2"
)

// building reduces normal addresses, one at a time, to a canonical text without the unit.
type building struct {
	text             []byte
	nameFrom, nameTo int // where in text the street's name is, if that is known
	words            [][]byte
	scratch          []byte
}

// key is the same for addresses that differ at most in the street's name.
func (b *building) key(address []byte) (uint64, bool) {
	if !b.read(address) {
		return 0, false
	}
	b.scratch = append(append(append(b.scratch[:0], b.text[:b.nameFrom]...), '|'), b.text[b.nameTo:]...)
	return xxhash.Sum64(b.scratch), true
}

// read is false for what names no building: a token, or a place with no number.
func (b *building) read(address []byte) bool {
	b.text, b.words, b.nameFrom, b.nameTo = b.text[:0], b.words[:0], 0, 0
	start := 0
	for i, c := range address {
		if c == ' ' {
			b.words, start = append(b.words, address[start:i]), i+1
		} else if 0xe4 <= c && c <= 0xe9 { // the first byte of a Chinese character
			return b.readChinese(address)
		}
	}
	b.words = append(b.words, address[start:])
	return len(b.words) > 1 && b.readWords()
}

func (b *building) readWords() bool {
	numbered, lostNumber, afterStreet := false, false, false
	var previous []byte
	for rest := b.words; len(rest) > 0; {
		if n := unitLength(rest, numbered); n > 0 {
			rest, lostNumber = rest[n:], lostNumber || !numbered
			continue
		} else if b.nameTo > 0 && isBareUnit(previous, rest, afterStreet) {
			rest = rest[1:]
			continue
		}
		word := rest[0]
		short, isStreet := abbreviate(word)
		if isStreet && !numbered && lostNumber {
			return false // in Flat 12 Elm St, the number may be the house's
		}
		if isStreet && numbered && b.nameTo == 0 && len(b.text) > b.nameFrom {
			b.nameTo, afterStreet = len(b.text), !numbersItsRoads(previous)
		} else {
			afterStreet = afterStreet && isDirection(short)
		}
		if len(b.text) > 0 {
			b.text = append(b.text, ' ')
		}
		if short == "" {
			b.text = append(b.text, word...)
		} else {
			b.text = append(b.text, short...)
		}
		if !numbered && hasDigits(word) {
			numbered, b.nameFrom = true, len(b.text)
		}
		previous, rest = word, rest[1:]
	}
	if b.nameTo == 0 {
		b.nameFrom = 0
	}
	return numbered
}

// unitLength is how many of the first words name a unit: apt 4 b, apt4b, 2nd floor.
func unitLength(words [][]byte, afterHouse bool) int {
	first, n := words[0], 1
	if len(words) > 1 && (string(words[1]) == "floor" || string(words[1]) == "flr" || string(words[1]) == "fl") && isOrdinal(first) {
		return 2
	}
	letters := 0
	for letters < len(first) && first[letters]-'a' < 26 {
		letters++
	}
	if !isUnitWord(first[:letters]) {
		return 0
	}
	label := first[letters:]
	if len(label) == 0 {
		if n < len(words) && (string(words[n]) == "no" || string(words[n]) == "number") {
			n++
		}
		if n == len(words) {
			return 0
		}
		label, n = words[n], n+1
	}
	if !isUnitLabel(label) { // Flat Rock Rd, Miami FL 33101
		return 0
	}
	if n < len(words) && (isLetter(words[n]) || afterHouse && isLetter(label) && len(words[n]) < 4 && words[n][0]-'0' <= 9) {
		n++
	}
	return n
}

// isBareUnit spots #4, whose sign a normal address has lost, after the street or as the last word after a ZIP code.
func isBareUnit(previous []byte, words [][]byte, afterStreet bool) bool {
	word := words[0]
	switch {
	case !afterStreet:
		_, isNumber := number(previous)
		return isNumber && len(previous) == 5 && len(words) == 1 && len(word) < 4 && word[0]-'0' <= 9
	case isLetter(word):
		return !isDirection(string(word))
	case !isUnitLabel(word) || word[0]-'0' > 9 || isOrdinal(word): // N1 is a postcode
		return false
	}
	// So are four digits, unless a longer one follows.
	return len(word) < 4 || slices.ContainsFunc(words[1:], func(w []byte) bool { return len(w) > 4 && hasDigits(w) })
}

func hasDigits(word []byte) bool {
	return slices.ContainsFunc(word, func(c byte) bool { return c-'0' <= 9 })
}
func isLetter(word []byte) bool { return len(word) == 1 && word[0]-'a' < 26 }

func isUnitLabel(word []byte) bool { return isLetter(word) || len(word) <= 4 && hasDigits(word) }

func isOrdinal(word []byte) bool {
	if word[0]-'0' > 9 {
		short, _ := abbreviate(word)
		return short != "" && short[0]-'0' <= 9 || string(word) == "ground" || string(word) == "top"
	}
	switch string(word[max(0, len(word)-2):]) {
	case "st", "nd", "rd", "th":
		return true
	}
	return false
}

// readChinese keeps the house and the block, and drops the entrance, the floor and the room.
func (b *building) readChinese(address []byte) bool {
	house, block, inside := false, false, false
	for len(address) > 0 {
		start := len(b.text)
		var rest []byte
		if b.text, rest = appendLabel(b.text, address); len(rest) == len(address) {
			_, size := utf8.DecodeRune(address)
			if address[0] != ' ' || !inside {
				b.text, inside = append(b.text, address[:size]...), false
			}
			address = address[size:]
			continue
		}
		length := len(b.text) - start
		part, size := partAfterLabel(rest)
		switch {
		case part == "":
			// A bare number after the block is a room. Numerals stay as they are in names, as in 三里屯.
			if b.text = b.text[:start]; address[0] >= utf8.RuneSelf || length > 4 || !(inside && (block || length > 2) && (len(rest) == 0 || rest[0] == ' ')) {
				b.text, inside = append(b.text, address[:len(address)-len(rest)]...), false
			}
		case part == "室" && (house || block) || part == "号" && block && inside:
			b.text, inside = b.text[:start], true
		default:
			b.text = append(b.text, part...)
			house, block, inside = house || part == "号", block || part == "栋", part != "弄"
			if part == "室" { // with no house before it, this is all the number there is
				b.text = append(b.text[:len(b.text)-len(part)], rest[:size]...)
			}
		}
		address = rest[size:]
	}
	return hasDigits(b.text) || block
}

// appendLabel appends the letters and digits, or else the Chinese number, at the start of text.
func appendLabel(dst, text []byte) (_, rest []byte) {
	n := 0
	for n < len(text) && (text[n]-'0' <= 9 || text[n]-'a' < 26) {
		n++
	}
	if n > 0 {
		return append(dst, text[:n]...), text[n:]
	}
	return appendChineseNumber(dst, text)
}
