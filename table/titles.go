package table

import (
	"bytes"
	"slices"
	"strings"
)

// countTitles counts the title lines above a table of the given
// width. A sparse line is a title only if a line of names follows soon, since it
// may as well be a row whose other cells are empty.
func countTitles(records []peeked, width int) int {
	const mostTitles = 20
	used, margin := 0, width // a table may start some columns in
	for _, r := range records {
		used, margin = max(used, min(width, count(r.cells, isFilled))), min(margin, slices.IndexFunc(r.cells, isFilled))
	}
	first := records[:min(len(records), mostTitles)]
	if at := slices.IndexFunc(first, namesEnds); at >= 0 {
		return at
	}
	for at := 1; at < len(first); at++ {
		if standsApart(records, at, used) {
			return at
		}
	}
	bare := 0 // lines with no delimiter, which cannot be rows
	for at, r := range first {
		cells, filled := r.cells, count(r.cells, isFilled)
		if at+2 < len(records) && isBand(cells, records[at+1].cells, records[at+2].cells, used) && !recurs(records[at+1].cells, records[:at+1], records[at+2:]) {
			return at + 1
		}
		// A data frame's header starts with an empty cell, but a title set over the middle leaves most of them empty.
		if cells[max(0, margin)] == "" && filled+1 >= used && len(cells) > 1 || 2*filled > used {
			if (2*count(cells, isName) > filled || isHeaderOf(cells, records[at+1:])) && (at == bare || !recurs(cells, records[at+1:])) {
				return at
			}
			return bare
		}
		if len(cells) == 1 && at == bare && strings.Contains(strings.TrimSpace(cells[0]), " ") {
			bare++
		}
	}
	return 0
}

func namesEnds(r peeked) bool {
	return len(named(r.cells, "source")) == 1 && len(named(r.cells, "target")) == 1
}

// standsApart recognises a header below titles as wide as itself: it follows a blank line, and is all names
// where the rows have digits. No line above may be like those rows.
func standsApart(records []peeked, at, width int) bool {
	r, below := records[at], records[at+1:min(len(records), at+6)]
	wordy := func(r peeked) bool { return count(r.cells, IsWordy) == len(r.cells) }
	likeRows := func(above peeked) bool {
		return count(above.cells, isFilled) == width && slices.EqualFunc(above.cells, below[0].cells, func(a, b string) bool { return IsWordy(a) == IsWordy(b) })
	}
	return r.start.line > records[at-1].end.line && !slices.Equal(r.cells, records[0].cells) && count(r.cells, isName) == width && len(below) > 0 && !slices.ContainsFunc(below, wordy) &&
		!slices.ContainsFunc(records[:at], likeRows) && !recurs(r.cells, records[:at], records[at+1:])
}

// recurs reports whether most cells of a line are also in other lines, as is true of some data but not of a header.
// A line that comes again whole is a repeated header.
func recurs(cells []string, others ...[]peeked) bool {
	elsewhere := map[string]bool{}
	for _, r := range slices.Concat(others...) {
		for c := 0; c < len(r.cells) && (c > 0 || !slices.Equal(r.cells, cells)); c++ {
			elsewhere[r.cells[c]] = isFilled(r.cells[c])
		}
	}
	return 2*count(cells, func(cell string) bool { return elsewhere[cell] }) > count(cells, isFilled)
}

// isHeaderOf recognises names with digits, such as f1 and f2, by the numbers below them.
func isHeaderOf(cells []string, below []peeked) bool {
	return len(below) > 0 && count(cells, IsNumber) == 0 && 2*count(below[0].cells, IsNumber) >= len(cells)
}

// isBand recognises titles over groups of columns: names with gaps, above a full line of names and then data.
func isBand(line, next, after []string, width int) bool {
	filled := count(line, isFilled)
	dataWords := count(after, isName)
	if len(line) > 1 && !slices.ContainsFunc(line[1:], func(cell string) bool { return !isFilled(cell) }) {
		dataWords *= 2 // a gap at the start alone is as likely a data frame's index, so more is asked
	}
	return filled < width && count(line, isName) == filled && count(next, isName) == width && dataWords < count(after, isFilled)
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

func isVisible(c byte) bool { return '!' <= c && c <= '~' }

func isBlank(text []byte, cells []span) bool {
	for _, s := range cells {
		if s.lo < s.hi && (isVisible(text[s.lo]) || len(bytes.TrimSpace(text[s.lo:s.hi])) > 0) {
			return false
		}
	}
	return true
}
