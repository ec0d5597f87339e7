package table

import (
	"bytes"
	"strings"
)

// layout is where a text file's table starts and how it is punctuated.
type layout struct {
	dialect
	top, header, rows position // the first line that is no comment; the header; what follows it
	columns           []string
	titles            int
	sample            [][]string
}

type position struct{ offset, line int }

type peeked struct {
	start, end position
	cells      []string
}

// findLayout looks at the start of a file. It reports false if there is no header.
func findLayout(start []byte, whole bool) (layout, bool) {
	const enough = 100
	newline := byte('\n')
	if bytes.IndexByte(start, '\n') < 0 && bytes.IndexByte(start, '\r') >= 0 {
		newline = '\r'
	}
	// The delimiter is the one that cuts the most lines into equally many cells.
	l := layout{dialect: dialect{delimiter: ',', newline: newline}}
	width, agreeing := 1, 0
	for _, delimiter := range []byte(",\t;|") {
		d := dialect{delimiter: delimiter, newline: newline, padded: true}
		if w, n := usualWidth(d.peek(start, whole, enough)); n > agreeing || n == agreeing && w > width {
			l.delimiter, width, agreeing = delimiter, w, n
		}
	}
	records := l.peek(start, whole, enough)
	comments := 0
	for comments+1 < len(records) && isComment(records[comments].cells, width) {
		comments++
	}
	if l.titles = comments + countTitles(records[comments:], width); len(records) > 0 {
		l.top = records[comments].start
	}
	records = records[l.titles:]
	if len(records) == 0 {
		return l, false
	}
	l.padded = len(records[0].cells) > 1
	for _, cell := range records[0].cells[1:] {
		l.padded = l.padded && strings.HasPrefix(cell, " ")
	}
	records = l.peek(start, whole, l.titles+1+sampleRows)
	if len(records) <= l.titles {
		return l, false
	}
	header := records[l.titles]
	l.header, l.rows = header.start, header.end
	for _, name := range header.cells {
		l.columns = append(l.columns, strings.TrimSpace(name))
	}
	for _, r := range records[l.titles+1:] {
		if len(r.cells) >= len(l.columns) {
			l.sample = append(l.sample, r.cells[:len(l.columns)])
		}
	}
	return l, true
}

// peek parses up to n records that are not blank, stopping at any fault.
func (d dialect) peek(start []byte, whole bool, n int) []peeked {
	if !whole {
		start = start[:d.wholeRecords(start)]
	}
	text := bytes.Clone(start)
	var records []peeked
	var spans []span
	for at := (position{0, 1}); at.offset < len(text) && len(records) < n; {
		var next, lines int
		var fault recordFault
		if spans, next, lines, fault = d.record(text, at.offset, spans[:0]); fault != noFault {
			break
		}
		r := peeked{start: at, end: position{next, at.line + lines}}
		if at = r.end; isBlank(text, spans) {
			continue
		}
		for _, s := range spans {
			r.cells = append(r.cells, string(text[s.lo:s.hi]))
		}
		records = append(records, r)
	}
	return records
}

// usualWidth is the commonest number of cells above one, and how many records have it.
func usualWidth(records []peeked) (width, agreeing int) {
	counts := map[int]int{}
	for _, r := range records {
		if w := len(r.cells); w > 1 {
			if counts[w]++; counts[w] > agreeing {
				width, agreeing = w, counts[w]
			}
		}
	}
	// A one-column list can have a comma here and there.
	if agreeing == 0 || 2*agreeing < len(records) && len(records[0].cells) == 1 && len(records[len(records)-1].cells) == 1 {
		return 1, 0
	}
	return width, agreeing
}

// countTitles counts the title lines above a table of the given
// width. A sparse line is a title only if a line of names follows soon, since it
// may as well be a row whose other cells are empty.
func countTitles(records []peeked, width int) int {
	const mostTitles = 20
	used := 0
	for _, r := range records {
		used = max(used, min(width, count(r.cells, isFilled)))
	}
	for at := range min(len(records), mostTitles) {
		cells := records[at].cells
		if at+2 < len(records) && isBand(cells, records[at+1].cells, records[at+2].cells, used) {
			return at + 1
		}
		if filled := count(cells, isFilled); cells[0] == "" || 2*filled > used {
			if 2*count(cells, isName) > filled {
				return at
			}
			break
		}
	}
	return 0
}

// isBand recognises titles over groups of columns: names with gaps, above a full line of names and then data.
func isBand(line, next, after []string, width int) bool {
	filled := count(line, isFilled)
	return filled < width && count(line, isName) == filled && count(next, isName) == width && 2*count(after, isName) < count(after, isFilled)
}

func isComment(cells []string, width int) bool {
	marked := strings.HasPrefix(cells[0], "# ") || strings.HasPrefix(cells[0], "% ")
	return marked && (len(cells) != width || count(cells, isFilled) == 1)
}

func isFilled(cell string) bool { return strings.TrimSpace(cell) != "" }

// IsWordy reports whether a cell has no digit and no @, as is true of headers and categories but of few ids.
func IsWordy(cell string) bool { return !strings.ContainsAny(cell, "0123456789@") }

func isName(cell string) bool { return isFilled(cell) && IsWordy(cell) }

func count(cells []string, is func(string) bool) (n int) {
	for _, cell := range cells {
		if is(cell) {
			n++
		}
	}
	return n
}

func isBlank(text []byte, cells []span) bool {
	for _, s := range cells {
		if s.lo < s.hi && (text[s.lo] > ' ' || len(bytes.TrimSpace(text[s.lo:s.hi])) > 0) {
			return false
		}
	}
	return true
}
