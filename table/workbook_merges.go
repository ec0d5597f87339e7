package table

import (
	"bytes"
	"io"
	"regexp"
	"slices"

	"github.com/ringfinder/ringfinder/internal/xmlscan"
)

// merge is a cell that stands for those below it too, as a pivot table's labels do.
type merge struct{ column, first, last int }

// cellPlace reads a reference such as B7. Columns count from 0 and rows from 1.
func cellPlace(reference []byte) (column, row int) {
	letters := 0
	for column = -1; letters < min(4, len(reference)) && reference[letters]-'A' < 26; letters++ {
		column = 26*(column+1) + int(reference[letters]-'A')
	}
	row, _ = smallInteger(reference[letters:])
	return column, row
}

// readMerges lists the merges that span rows, from the top. A sheet has them after all
// its cells, so it is unpacked once more, but parsed only from where they start.
func (w *workbook) readMerges(member string) (merges []merge, err error) {
	stream, err := w.open(member)
	if err != nil {
		return nil, err
	}
	defer stream.Close()
	const overlap = 64
	buffer := make([]byte, 256<<10)
	for n := 0; ; copy(buffer, buffer[len(buffer)-overlap:]) {
		if n, err = io.ReadFull(stream, buffer[overlap:]); err != nil && n == 0 || w.file.ctx.Err() != nil {
			return nil, nil // any fault recurs when the cells are read
		}
		if at := mergesTag.FindIndex(tailFrom(buffer[:overlap+n], "mergeCells")); at != nil {
			buffer = tailFrom(buffer[:overlap+n], "mergeCells")[at[0]:]
			break
		}
	}
	s := xmlscan.New(io.MultiReader(bytes.NewReader(buffer), stream))
	for s.Child(0); s.Child(1); {
		from, to, _ := bytes.Cut(s.Attr("ref"), []byte(":"))
		column, first := cellPlace(from)
		if _, last := cellPlace(to); last > first && column >= 0 && column < sheetColumns {
			merges = append(merges, merge{column, first, last})
		}
	}
	slices.SortFunc(merges, func(a, b merge) int { return a.first - b.first })
	return merges, w.damaged(member, s.Err())
}

var mergesTag = regexp.MustCompile(`<(\w+:)?mergeCells[\s>]`)

// tailFrom is the text from shortly before a word, or nil. It spares the regular expression nearly all blocks.
func tailFrom(text []byte, word string) []byte {
	if at := bytes.Index(text, []byte(word)); at >= 0 {
		return text[max(0, at-20):]
	}
	return nil
}

// mergedCell is what a merge that is under way repeats.
type mergedCell struct {
	last  int
	value []byte // as a record spells it
}

// startMerges notes the merges that begin by the current row.
func (r *sheetReader) startMerges() {
	for ; len(r.merges) > 0 && r.merges[0].first <= r.row; r.merges = r.merges[1:] {
		m := r.merges[0]
		r.merged = append(r.merged, make([]mergedCell, max(0, m.column+1-len(r.merged)))...)
		r.merged[m.column] = mergedCell{last: m.last}
	}
}

// padTo fills the row up to a column, with empty cells or what a merge carries down.
func (r *sheetReader) padTo(column int) {
	for c := r.out.cells; c < column; c++ {
		if c < len(r.merged) && r.row <= r.merged[c].last {
			r.out.plain(r.merged[c].value)
		} else {
			r.out.plain(nil)
		}
	}
}
