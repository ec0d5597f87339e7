package table

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"math"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/klauspost/compress/zip"

	"github.com/ringfinder/ringfinder/internal/xmlscan"
)

// workbook is an open .xlsx file. Its sheets are read here and not by excelize,
// whose stream gives a cell either raw, so that a date is a number and 007 is 7,
// or as shown, so that a long id is 1.23E+18.
type workbook struct {
	file     *File
	members  map[string]*zip.File
	sheets   []sheetEntry
	strings  string // the member that holds the shared strings
	formats  []numberFormat
	from1904 bool
}

type sheetEntry struct {
	name, member string
	hidden       bool
}

// openWorkbook returns nil for a file that is no workbook.
func openWorkbook(f *File) (*workbook, error) {
	if !f.startsWith(zipMagic) {
		return nil, nil
	}
	archive, err := f.archive()
	if err != nil {
		return nil, err
	}
	w := &workbook{file: f, members: map[string]*zip.File{}}
	for _, m := range archive.File {
		w.members[strings.ToLower(strings.ReplaceAll(m.Name, `\`, "/"))] = m
	}
	if w.members["xl/workbook.xml"] == nil {
		return nil, nil
	}
	var book struct {
		Settings struct {
			From1904 bool `xml:"date1904,attr"`
		} `xml:"workbookPr"`
		Sheets []struct {
			Name  string `xml:"name,attr"`
			State string `xml:"state,attr"`
			ID    string `xml:"id,attr"`
		} `xml:"sheets>sheet"`
	}
	var index struct {
		Links []struct {
			ID     string `xml:"Id,attr"`
			Type   string `xml:"Type,attr"`
			Target string `xml:"Target,attr"`
		} `xml:"Relationship"`
	}
	if err := cmp.Or(w.decode("xl/workbook.xml", &book), w.decode("xl/_rels/workbook.xml.rels", &index)); err != nil {
		return nil, err
	}
	worksheets := map[string]string{}
	for _, link := range index.Links {
		member, absolute := strings.CutPrefix(strings.ToLower(link.Target), "/")
		if !absolute {
			member = path.Join("xl", member)
		}
		switch path.Base(link.Type) {
		case "worksheet":
			worksheets[link.ID] = member
		case "sharedStrings":
			w.strings = member
		case "styles":
			err = cmp.Or(err, w.readFormats(member))
		}
	}
	for _, sheet := range book.Sheets {
		if member, ok := worksheets[sheet.ID]; ok { // and not a chart
			w.sheets = append(w.sheets, sheetEntry{sheet.Name, member, sheet.State != "" && sheet.State != "visible"})
		}
	}
	w.from1904 = book.Settings.From1904
	return w, err
}

func (w *workbook) open(member string) (io.ReadCloser, error) {
	m := w.members[member]
	if m == nil {
		return nil, unreadable(w.file.Path, fmt.Errorf("%s is missing", member))
	}
	stream, err := m.Open()
	if err != nil {
		return nil, unreadable(w.file.Path, err)
	}
	return stream, nil
}

// decode reads one of the small members.
func (w *workbook) decode(member string, into any) error {
	stream, err := w.open(member)
	if err != nil {
		return err
	}
	defer stream.Close()
	if err := xml.NewDecoder(io.LimitReader(stream, 4*MaxRowBytes)).Decode(into); err != nil {
		return unreadable(w.file.Path, fmt.Errorf("%s: %w", member, err))
	}
	return nil
}

// walk calls visit on each child of a large member's root.
func (w *workbook) walk(member string, visit func(s *xmlscan.Scanner) error) error {
	stream, err := w.open(member)
	if err != nil {
		return err
	}
	defer stream.Close()
	s := xmlscan.New(stream)
	for s.Child(0) {
		for s.Child(1) {
			if err := visit(s); err != nil {
				return cmp.Or(w.damaged(member, s.Err()), err)
			}
		}
	}
	return w.damaged(member, s.Err())
}

func (w *workbook) damaged(member string, err error) error {
	if err == nil {
		return nil
	}
	return unreadable(w.file.Path, fmt.Errorf("%s: %w", member, err))
}

// openSheet reads the sheet named, or else the only visible one that holds more than notes.
func (w *workbook) openSheet(options Options, inner string) (_ source, name string, err error) {
	sheet, err := w.choose(cmp.Or(inner, options.Sheet))
	if err != nil {
		return nil, "", err
	}
	size, _ := w.file.length(math.MaxInt64) // known since the archive was opened
	records := w.file.derive(writeRecords(func(r *recordWriter) error { return w.writeRows(sheet.member, r) }))
	records.spool.most = FreeBytes + MaxExpansion*size // a shared string can stand in any number of cells
	if len(w.sheets) > 1 {
		name = sheet.name
		records.Path += "#" + name
	}
	s, err := openDelimited(records, func(start []byte, whole bool) (layout, bool) {
		l, width := layout{dialect: recordDialect}, 0
		peeked := l.peek(start, whole, enoughLines)
		for _, r := range peeked {
			width = max(width, len(r.cells))
		}
		if l.Titles = countTitles(peeked, width); len(peeked) > 0 {
			l.top, l.topCells = peeked[0].start, peeked[0].cells
		}
		return l, l.takeHeader(start, whole, l.Titles)
	})
	if err == nil && name != "" && inner+options.Sheet == "" {
		s.Notes = append(s.Notes, fmt.Sprintf("%s: of its %d sheets, %s was read", w.file.Path, len(w.sheets), name))
	}
	return s, name, err
}

var notesSheet = regexp.MustCompile(`^(readme|notes?|about|info|information|cover|legend|metadata|instructions|datadictionary|说明|备注)$`)

func (w *workbook) choose(name string) (sheetEntry, error) {
	candidates := w.sheets
	if name == "" {
		candidates = slices.DeleteFunc(slices.Clone(candidates), func(s sheetEntry) bool { return s.hidden || len(w.sheets) > 1 && w.isEmpty(s) })
		if data := slices.DeleteFunc(slices.Clone(candidates), func(s sheetEntry) bool { return notesSheet.MatchString(Fold(s.name)) }); len(data) == 1 {
			candidates = data
		}
	}
	names := make([]string, len(candidates))
	for i, s := range candidates {
		names[i] = s.name
	}
	switch found := named(names, name); {
	case name == "" && len(candidates) == 0:
		return sheetEntry{}, emptyError(w.file.Path)
	case name == "" && len(candidates) == 1:
		return candidates[0], nil
	case name == "":
		return sheetEntry{}, &Error{File: w.file.Path, Problem: "has the sheets " + listBriefly(names),
			Fix: fmt.Sprintf("choose one with --sheet NAME, or as in \"%s#%s\"", shortName(w.file.Path), names[0])}
	case len(found) == 1:
		return candidates[found[0]], nil
	}
	return sheetEntry{}, &Error{File: w.file.Path, Value: name, Problem: "is not a sheet", Fix: "the sheets are " + listBriefly(names)}
}

func (w *workbook) isEmpty(sheet sheetEntry) bool {
	filled := errors.New("a cell has content")
	return nil == w.walk(sheet.member, func(s *xmlscan.Scanner) error {
		if string(s.Name()) != "sheetData" {
			return nil
		}
		for s.Child(2) {
			for s.Child(3) {
				if s.Child(4) {
					return filled
				}
			}
		}
		return nil
	})
}
