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
	for at := range min(len(records), mostTitles) {
		cells := records[at].cells
		if at+2 < len(records) && isBand(cells, records[at+1].cells, records[at+2].cells, used) {
			return at + 1
		}
		filled := count(cells, isFilled)
		// A data frame's header starts with an empty cell, but a title set over the middle leaves most of them empty.
		if cells[max(0, margin)] == "" && filled+1 >= used || 2*filled > used {
			if 2*count(cells, isName) > filled || at > 0 && isHeaderOf(cells, records[at+1:]) {
				return at
			}
			break
		}
	}
	return 0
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

func isBlank(text []byte, cells []span) bool {
	for _, s := range cells {
		if s.lo < s.hi && (text[s.lo]-'!' < 94 || len(bytes.TrimSpace(text[s.lo:s.hi])) > 0) {
			return false
		}
	}
	return true
}
