package table

import (
	"bytes"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// layout is where a text file's table starts and how it is punctuated.
type layout struct {
	dialect
	Header
	top, head, first position // the first line that is no comment; the header; the first row
	topCells         []string
}

type position struct{ offset, line int }

type peeked struct {
	start, end position
	cells      []string
}

// enoughLines is how many lines show a file's dialect and titles.
const enoughLines = 100

// findLayout looks at the start of a file. It reports false if there is no header.
func findLayout(start []byte, whole bool, options Options) (layout, bool) {
	if options.Vectors && countsVectors(start) {
		l := layout{dialect: dialect{delimiter: ' ', newline: '\n', literal: true}}
		return l, l.takeHeader(start, whole, 1)
	}
	l, width := findDialect(start, whole, options.Blanks)
	records := l.peek(start, whole, enoughLines)
	comments := 0
	for len(records) > 1 && (isComment(records[0].cells, width) || l.delimiter == ' ' && isComment([]string{records[0].cells[0] + " "}, 0)) {
		records, comments = records[1:], comments+1
	}
	if len(records) == 0 {
		return l, false
	}
	l.top, l.topCells = records[0].start, records[0].cells
	for line := range strings.Lines(string(start[:l.top.offset])) {
		if line = strings.TrimSpace(line); line != "" {
			l.Comments = append(l.Comments, line)
		}
	}
	l.Titles = countTitles(records, width)
	header := records[l.Titles].cells
	l.padded = len(header) > 1 && l.delimiter != ' '
	for _, cell := range header[1:] {
		l.padded = l.padded && strings.HasPrefix(cell, " ")
	}
	return l, l.takeHeader(start, whole, comments+l.Titles)
}

// countsVectors recognises word2vec text, whose first line is the number of rows and of numbers in each.
func countsVectors(start []byte) bool {
	lines := bytes.SplitN(start, []byte{'\n'}, 3)
	counts := strings.Fields(string(lines[0][:min(len(lines[0]), 100)]))
	return len(lines) > 1 && len(counts) == 2 && bareNumber.MatchString(counts[0]) && counts[1] != "1" && counts[1] == strconv.Itoa(len(bytes.Fields(lines[1]))-1)
}

// takeHeader takes the header from the record that follows the given number of titles, and the sample from those after it.
func (l *layout) takeHeader(start []byte, whole bool, titles int) bool {
	records := l.peek(start, whole, titles+1)
	if len(records) <= titles {
		return false
	}
	header := records[titles]
	l.head, l.first, l.HeaderLine = header.start, header.end, header.start.line
	records = l.peek(start[header.end.offset:], whole, sampleSize(len(header.cells)))
	for _, name := range header.cells {
		l.Columns = append(l.Columns, strings.TrimSpace(name))
	}
	for _, r := range records {
		if l.dialect == recordDialect { // a sheet leaves out the empty cells that end a row
			l.Columns = append(l.Columns, make([]string, max(0, len(r.cells)-len(l.Columns)))...)
		}
	}
	for _, r := range records {
		if short := len(l.Columns) - len(r.cells); short <= 0 || l.dialect == recordDialect {
			l.Sample = append(l.Sample, append(r.cells, make([]string, max(0, short))...)[:len(l.Columns)])
		}
	}
	return true
}

// findDialect chooses the delimiter that cuts the most lines into equally many cells.
func findDialect(start []byte, whole, blanks bool) (l layout, width int) {
	l.dialect, width = dialect{delimiter: ',', newline: '\n'}, 1
	if bytes.IndexByte(start, '\n') < 0 && bytes.IndexByte(start, '\r') >= 0 {
		l.newline = '\r'
	}
	agreeing := 0
	for _, delimiter := range []byte(",;|\t") {
		d := dialect{delimiter: delimiter, newline: l.newline, padded: true}
		records := d.peek(start, whole, enoughLines)
		// Where both cut every line alike, a tab is no text, and nor is a semicolon beside commas that are.
		w, n := usualWidth(records)
		if n > agreeing || n == agreeing && n > 0 && (w > width || delimiter == '\t' || delimiter == ';' && l.delimiter == ',' && commasAreText(records)) {
			l.delimiter, width, agreeing = delimiter, w, n
		}
	}
	if !blanks {
		return l, width
	}
	spaced := dialect{delimiter: ' ', newline: l.newline, comments: true}
	records := spaced.peek(start, whole, enoughLines)
	all := func(is func(cells []string) bool) bool {
		return len(records) > 0 && !slices.ContainsFunc(records, func(r peeked) bool { return len(r.cells) < 2 || !is(r.cells) })
	}
	// Among numbers, tabs and spaces may be mixed, and no id can be taken for a comment.
	if all(func(cells []string) bool {
		return count(cells, bareNumber.MatchString) == len(cells) && !strings.Contains(cells[0], ",")
	}) {
		l.dialect = spaced
		return l, len(records[0].cells)
	}
	if w, _ := usualWidth(records); w > 1 && width == 1 || all(func(cells []string) bool { return len(cells) == 3 && strings.HasPrefix(cells[2], "{") }) {
		spaced.comments = false
		l.dialect, width = spaced, w
	}
	return l, width
}

var (
	bareNumber = regexp.MustCompile(`^[-+]?([0-9.]+|[0-9]+,[0-9]+)([eE][-+]?[0-9]+)?$`)
	textComma  = regexp.MustCompile(`^[^,]*(, [^,]*)*$|^[^,]*[0-9],[0-9][^,]*$`)
)

// commasAreText reports whether each comma is followed by a space, or is the only one of a number.
func commasAreText(records []peeked) bool {
	return !slices.ContainsFunc(records, func(r peeked) bool { return count(r.cells, textComma.MatchString) < len(r.cells) })
}

// peek parses up to n records that are not blank, stopping at any fault.
func (d dialect) peek(start []byte, whole bool, n int) []peeked {
	if !whole {
		start = start[:d.wholeRecords(start)]
	}
	text := start
	if bytes.Contains(start, []byte(`""`)) { // record undoes these in place
		text = bytes.Clone(start)
	}
	var records []peeked
	var spans []span
	for at := (position{0, 1}); at.offset < len(text) && len(records) < n; {
		var next, lines int
		var fault recordFault
		if spans, next, lines, fault = d.record(text, at.offset, spans[:0]); fault == textAfterQuote && lines == 1 { // such as a title: "Big" shop
			rest, _, _ := bytes.Cut(text[next:], []byte{d.newline})
			spans, next = append(spans[:0], span{uint32(at.offset), uint32(next + len(rest))}), min(len(text), next+len(rest)+1)
		} else if fault != noFault {
			break
		}
		r := peeked{start: at, end: position{next, at.line + lines}}
		if at = r.end; !isBlank(text, spans) {
			r.cells = cellStrings(text, spans[:min(len(spans), MaxColumns+1)])
			records = append(records, r)
		}
	}
	return records
}

func cellStrings(text []byte, spans []span) []string {
	cells := make([]string, len(spans))
	for c, s := range spans {
		cells[c] = string(text[s.lo:s.hi])
	}
	return cells
}

// usualWidth is the commonest number of cells above one, and how many records have it.
func usualWidth(records []peeked) (width, agreeing int) {
	records = slices.DeleteFunc(slices.Clone(records), func(r peeked) bool { return isComment(r.cells, 0) })
	counts := map[int]int{}
	for _, r := range records {
		if w := len(r.cells); w > 1 {
			if counts[w]++; counts[w] >= agreeing {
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
