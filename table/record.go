package table

import (
	"bytes"
	"encoding/binary"
	"math/bits"
)

// dialect is the punctuation of a delimited text file. Quoting follows RFC 4180,
// except that a quote inside an unquoted cell (5" screen) is an ordinary
// character. encoding/csv, which copies every row, is its twin in the tests.
type dialect struct {
	delimiter byte // a space stands for any run of spaces and tabs
	newline   byte // '\n', or '\r' in files from old Macs
	padded    bool // cells are typed with spaces around them: a, b, c
	comments  bool // between blanks, a line that starts with # or % is a comment even with no space after that
	literal   bool // between blanks, quotes and braces are ordinary characters
}

// A recordFault says why a record is not well formed.
type recordFault int

const (
	noFault recordFault = iota
	unclosedQuote
	textAfterQuote
)

// record appends the cells of the record that starts at text[at]. It returns where
// the next one starts and how many lines this one took. Doubled quotes are
// undone in place.
func (d dialect) record(text []byte, at int, cells []span) (_ []span, next, lines int, fault recordFault) {
	if d.delimiter == ' ' {
		cells, next = d.spacedRecord(text, at, cells)
		return cells, next, 1, noFault
	}
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	delimiters, newlines := ones*uint64(d.delimiter), ones*uint64(d.newline)
	lines = 1
	for {
		if d.padded {
			at = skipSpaces(text, at)
		}
		lo, hi := at, at
		if at < len(text) && text[at] == '"' {
			closing, doubled := closingQuote(text, at)
			if closing < 0 {
				return cells, len(text), lines, unclosedQuote
			}
			lo, hi, at = at+1, closing, skipSpaces(text, closing+1)
			lines += bytes.Count(text[lo:hi], []byte{d.newline})
			if doubled {
				hi = lo + copy(text[lo:hi], bytes.ReplaceAll(text[lo:hi], []byte(`""`), []byte(`"`)))
			}
			for at < len(text) && text[at] == '\r' && d.newline == '\n' {
				at++
			}
			if at < len(text) && text[at] != d.delimiter && text[at] != d.newline {
				return append(cells, span{uint32(lo), uint32(hi)}), at, lines, textAfterQuote
			}
		} else {
			for ; at+8 <= len(text); at += 8 { // eight bytes at a time: the lowest zero byte of either word
				word := binary.LittleEndian.Uint64(text[at:])
				a, b := word^delimiters, word^newlines
				if found := ((a-ones)&^a | (b-ones)&^b) & highs; found != 0 {
					at += bits.TrailingZeros64(found) >> 3
					break
				}
			}
			for at < len(text) && text[at] != d.delimiter && text[at] != d.newline {
				at++
			}
			for hi = at; hi > lo && (text[hi-1] == '\r' || d.padded && text[hi-1] == ' '); {
				hi--
			}
		}
		cells = append(cells, span{uint32(lo), uint32(hi)})
		if at >= len(text) || text[at] == d.newline {
			return cells, min(at+1, len(text)), lines, noFault
		}
		at++
	}
}

// spacedRecord is record for cells between blanks. A cell may be in quotes, and one
// in braces takes the rest of the line, as in networkx's a b {'weight': 2}.
func (d dialect) spacedRecord(text []byte, at int, cells []span) (_ []span, next int) {
	end := len(text)
	if found := bytes.IndexByte(text[at:], d.newline); found >= 0 {
		end = at + found
	}
	for first := len(cells); at < end; at++ {
		lo := at
		switch c := text[at]; {
		case c <= ' ':
			continue
		case d.literal:
		case len(cells) == first && (c == '#' || c == '%') && (d.comments || at+1 == end || text[at+1] <= ' '):
			at = end
			continue
		case c == '{' && len(cells) == first+2:
			at += len(bytes.TrimSpace(text[at:end]))
		case c == '"':
			if closing := bytes.IndexByte(text[at+1:end], '"'); closing >= 0 {
				at += 1 + closing
				cells = append(cells, span{uint32(lo + 1), uint32(at)})
				continue
			}
		}
		for at < end && text[at] > ' ' {
			at++
		}
		cells = append(cells, span{uint32(lo), uint32(at)})
	}
	return cells, min(end+1, len(text))
}

func skipSpaces(text []byte, at int) int {
	for at < len(text) && text[at] == ' ' {
		at++
	}
	return at
}

// closingQuote finds the quote that ends the cell opened at text[opening], or -1.
func closingQuote(text []byte, opening int) (closing int, doubled bool) {
	for at := opening + 1; ; at += 2 {
		found := bytes.IndexByte(text[at:], '"')
		if found < 0 {
			return -1, doubled
		}
		if at += found; at+1 == len(text) || text[at+1] != '"' {
			return at, doubled
		}
		doubled = true
	}
}

// wholeRecords is the length of the whole records with which text starts.
func (d dialect) wholeRecords(text []byte) int {
	if d.delimiter == ' ' {
		return bytes.LastIndexByte(text, d.newline) + 1
	}
	whole := 0
	for at := 0; ; {
		quote := bytes.IndexByte(text[at:], '"')
		if quote < 0 {
			quote = len(text) - at
		}
		if last := bytes.LastIndexByte(text[at:at+quote], d.newline); last >= 0 {
			whole = at + last + 1
		}
		if at += quote; at == len(text) {
			return whole
		}
		if d.startsCell(text, at) {
			if at, _ = closingQuote(text, at); at < 0 {
				return whole
			}
		}
		at++
	}
}

func (d dialect) startsCell(text []byte, at int) bool {
	for d.padded && at > 0 && text[at-1] == ' ' {
		at--
	}
	return at == 0 || text[at-1] == d.delimiter || text[at-1] == d.newline
}
