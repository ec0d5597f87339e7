package table

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math"
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// Part is one file of a table, or the result of its query.
type Part struct {
	Path   string
	Name   string // short, but with the folders that tell it from the other parts
	Inner  string // the sheet, or the table of a database
	SHA256 string // once it has been scanned, if the options asked for it

	file   *File
	source source
	// places gives each column of the table its position among the source's columns
	// and then the keys, or -1 if the part lacks it.
	places []int
	keys   []partitionKey
}

// partitionKey is a column that a folder's name holds, as in day=2024-03-04/.
type partitionKey struct{ name, value string }

// A source hands out batches in two steps, so that the slow one runs in parallel.
type source interface {
	header() *Header
	// begin starts a pass over the rows. After the last pass, a pipe need not be kept.
	begin(last bool) error
	// fetch takes the next stretch of the file, or returns io.EOF. Calls never overlap.
	fetch(ctx context.Context, b *Batch) error
	// split turns what fetch took into cells.
	split(b *Batch) error
}

var errEmpty = errors.New("is empty")

func (t *Table) openParts(ctx context.Context, where location) error {
	if where.server != nil {
		return t.addPart(&Part{Path: t.Path, Name: t.Name, file: &File{Path: t.Path, ctx: ctx, server: where.server}}, where.inner)
	}
	for _, path := range where.files {
		file, err := OpenFile(ctx, path, t.options)
		if err != nil {
			return err
		}
		p := &Part{Path: file.Path, Name: t.Name, file: file}
		if where.root != "" {
			below, _ := filepath.Rel(where.root, path)
			p.Name, p.keys = filepath.ToSlash(filepath.Join(shortName(where.root), below)), partitionKeys(below)
		}
		// Spark leaves empty parts.
		if err := t.addPart(p, where.inner); err != nil && !(errors.Is(err, errEmpty) && len(where.files) > 1) {
			return err
		}
		if len(where.files) > 1 {
			file.rest()
		}
	}
	if len(t.Parts) == 0 {
		return emptyError(t.Path)
	}
	return nil
}

func emptyError(path string) error {
	return &Error{File: path, Problem: errEmpty.Error(), Fix: "a table needs at least a header line", cause: errEmpty}
}

func partitionKeys(path string) (keys []partitionKey) {
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(path)), "/") {
		if name, value, ok := strings.Cut(folder, "="); ok && name != "" {
			if plain, err := url.PathUnescape(value); value == "__HIVE_DEFAULT_PARTITION__" {
				value = ""
			} else if err == nil {
				value = plain
			}
			keys = append(keys, partitionKey{name, value})
		}
	}
	return keys
}

func (t *Table) addPart(p *Part, inner string) (err error) {
	if t.options.Hash {
		p.file.digest = sha256.New()
	}
	if p.source, inner, err = openSource(p.file, t.options, inner); err != nil {
		p.file.Close()
		return err
	}
	h := p.source.header()
	if inner != "" {
		p.Inner, p.Name = inner, p.Name+"#"+inner
		if !strings.HasSuffix(p.Path, "#"+inner) {
			p.Path += "#" + inner
		}
		if len(t.Parts) == 0 {
			t.Name += "#" + inner
		}
	}
	names := slices.Clone(h.Columns)
	p.keys = slices.DeleteFunc(p.keys, func(key partitionKey) bool { return len(named(h.Columns, key.name)) > 0 })
	for _, key := range p.keys {
		names = append(names, key.name)
	}
	if t.Parts = append(t.Parts, p); len(t.Parts) == 1 {
		t.Header, p.places = *h, sequence(len(names))
		t.Columns, t.Sample = names, nil
	} else if err := t.align(p, names); err != nil {
		return err
	}
	if len(t.Columns) > MaxColumns {
		return tooManyColumns(p.Path, h.HeaderLine)
	}
	if text, ok := p.source.(*textSource); ok && h.Titles > 0 && len(t.Notes) < 10 {
		t.Notes = append(t.Notes, fmt.Sprintf("%s: the header is line %d; what is above it, from %s on, was passed over", p.Path, h.HeaderLine, quoteBriefly(MaskCards(strings.Trim(strings.Join(text.topCells, " "), " ")))))
	}
	t.takeSample(p)
	return nil
}

func tooManyColumns(path string, line int) error {
	return &Error{File: path, Line: line, Problem: fmt.Sprintf("has more than %d columns", MaxColumns), Fix: "keep the ones you need"}
}

// openSource tells the format by the first bytes. It also returns the sheet or table that it chose, if worth naming.
func openSource(f *File, options Options, inner string) (_ source, chosen string, err error) {
	if f.records {
		s, err := openRecords(f)
		return s, "", err
	} else if f.server != nil || f.startsWith(sqliteMagic) {
		return openQuery(f, options, inner)
	} else if options.Query != "" {
		return nil, "", &Error{File: f.Path, Problem: "is not a database, so it cannot answer a query", Fix: "give the query only to a database; a config gives each table its own"}
	}
	if book, err := openWorkbook(f); err != nil {
		return nil, "", err
	} else if book != nil {
		return book.openSheet(options, inner)
	} else if options.Sheet != "" || inner != "" {
		return nil, "", &Error{File: f.Path, Problem: "is not a workbook, so it has no sheets", Fix: "name a sheet after its own workbook, as in book.xlsx#Orders"}
	}
	if f.startsWith(parquetMagic) {
		s, err := openParquet(f)
		return s, "", err
	}
	head, err := f.Head()
	var s source
	switch {
	case err != nil:
	case bytes.HasPrefix(head, []byte(parquetMagic+"\x15")): // packed once more; a page header follows the magic
		if f, err = f.unpackedCopy(); err == nil {
			s, err = openParquet(f)
		}
	case len(head) < 100 && string(bytes.Join(bytes.Fields(head), nil)) == "[]":
		err = emptyError(f.Path)
	case isJSON(head):
		s, err = openJSON(f, head)
	case isMarkup(head):
		err = &Error{File: f.Path, Problem: "is HTML or XML, not a table", Fix: "open it in a spreadsheet and save it as .xlsx or CSV; `ringfinder detect` reads GraphML and GEXF"}
	default:
		s, err = openText(f, options)
	}
	return s, "", err
}

func isMarkup(head []byte) bool {
	start := strings.ToLower(string(bytes.TrimSpace(head[:min(len(head), 100)])))
	return slices.ContainsFunc([]string{"<?xml", "<!doctype", "<html", "<table", "<graphml", "<gexf"}, func(tag string) bool { return strings.HasPrefix(start, tag) })
}

// unpackedCopy holds the unpacked bytes in memory, for a format that is not read in order.
func (f *File) unpackedCopy() (*File, error) {
	stream, err := f.unpacked()
	if err != nil {
		return nil, err
	}
	unpacked := f.derive(func(w io.Writer) error {
		_, err := io.Copy(w, stream)
		return err
	})
	_, err = unpacked.length(math.MaxInt64)
	return unpacked, err
}

// align finds the table's columns among those of a further part.
func (t *Table) align(p *Part, names []string) error {
	if slices.Equal(names, t.Columns) {
		p.places = sequence(len(names))
		return nil
	}
	own := map[string][]int{}
	for at, name := range names {
		own[Fold(name)] = append(own[Fold(name)], at)
	}
	taken, shared := make([]bool, len(names)), 0
	for _, name := range t.Columns {
		at, key := -1, Fold(name)
		if left := own[key]; len(left) > 0 {
			at, own[key], taken[left[0]] = left[0], left[1:], true
			shared++
		}
		p.places = append(p.places, at)
	}
	_, isJSON := p.source.(*jsonSource)
	switch {
	case shared == len(names) && shared == len(t.Columns):
	case isJSON && t.HeaderLine == 0 && 2*shared >= min(len(names), len(t.Columns)): // a key that is always null is often left out
		t.widen(p, names, taken)
	case t.continuesIn(p):
		text := p.source.(*textSource)
		text.head, text.Titles = text.top, 0
		p.keepHeader()
	default:
		return &Error{File: p.Path, Line: p.source.header().HeaderLine, Problem: fmt.Sprintf("has the columns %s, but %s has %s", listBriefly(names), t.Parts[0].Path, listBriefly(t.Columns)),
			Fix: "the parts of a table must have the same columns; name different tables one by one"}
	}
	return nil
}

func (t *Table) widen(p *Part, names []string, taken []bool) {
	for at, name := range names {
		if taken[at] {
			continue
		}
		t.Columns = append(t.Columns, name)
		for _, other := range t.Parts {
			other.places = append(other.places, -1)
		}
		p.places[len(p.places)-1] = at
		for r := range t.Sample {
			t.Sample[r] = append(t.Sample[r], "")
		}
	}
}

// continuesIn reports whether a part's first line is a row, as where one file was cut into many. It must have no word
// where the rows so far have none, and something that a header would not have: a number, or a value of other rows.
func (t *Table) continuesIn(p *Part) bool {
	text, ok := p.source.(*textSource)
	if !ok || t.HeaderLine == 0 || len(text.topCells) != len(text.Columns) || len(text.Columns)+len(p.keys) != len(t.Columns) {
		return false
	}
	rows, likeData := slices.Concat(t.Sample, text.Sample), false
	for c, cell := range text.topCells {
		wordless := !slices.ContainsFunc(t.Sample, func(row []string) bool { return isName(row[c]) })
		if isName(cell) && wordless && (len(t.Sample) > 0 || !IsWordy(t.Columns[c])) {
			return false
		}
		likeData = likeData || IsNumber(cell) || !IsWordy(cell) && wordless && 2*count(text.topCells, isName) <= len(text.topCells) ||
			isFilled(cell) && slices.ContainsFunc(rows, func(row []string) bool { return slices.Contains(row, cell) })
	}
	return likeData
}

// IsFolderKey reports whether a column comes from the names of folders, as in day=2024-03-04/.
func (t *Table) IsFolderKey(name string) bool {
	return slices.ContainsFunc(t.Parts[0].keys, func(key partitionKey) bool { return key.name == name })
}

func (p *Part) keepHeader() {
	if text, ok := p.source.(*textSource); ok && text.HeaderLine > 0 {
		text.first, p.places = text.head, sequence(len(text.Columns)+len(p.keys))
	}
}

// takeSample moves the part's first rows into the table's.
func (t *Table) takeSample(p *Part) {
	h := p.source.header()
	for _, own := range h.Sample[:max(0, min(len(h.Sample), sampleSize(len(t.Columns))-len(t.Sample)))] {
		row := make([]string, len(t.Columns))
		for c, at := range p.places {
			if at >= len(own) {
				row[c] = p.keys[at-len(own)].value
			} else if at >= 0 {
				row[c] = own[at]
			}
		}
		t.Sample = append(t.Sample, row)
	}
	h.Sample = nil
}
