package table

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"strconv"
	"strings"
	"sync/atomic"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/klauspost/compress/zip"
)

const (
	cellLetters = 32767 // the most that Excel keeps in a cell

	xmlStart   = `<?xml version="1.0" encoding="UTF-8" standalone="yes"?>` + "\n"
	sheetSpace = `xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"`
	linkKinds  = "http://schemas.openxmlformats.org/officeDocument/2006/relationships"
	linksStart = `<Relationships xmlns="http://schemas.openxmlformats.org/package/2006/relationships">`
	mediaType  = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	// Style 1 is the bold header. Style 2 is Text, so that an id stays one when its cell is edited.
	workbookStyles = `<styleSheet ` + sheetSpace + `><fonts count="2"><font><sz val="11"/><name val="Calibri"/></font><font><b/><sz val="11"/><name val="Calibri"/></font></fonts>` +
		`<fills count="2"><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
		`<borders count="1"><border><left/><right/><top/><bottom/><diagonal/></border></borders>` +
		`<cellStyleXfs count="1"><xf numFmtId="0" fontId="0" fillId="0" borderId="0"/></cellStyleXfs>` +
		`<cellXfs count="3"><xf numFmtId="0" fontId="0" fillId="0" borderId="0" xfId="0"/>` +
		`<xf numFmtId="49" fontId="1" fillId="0" borderId="0" xfId="0" applyFont="1" applyNumberFormat="1"/>` +
		`<xf numFmtId="49" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/></cellXfs>` +
		`<cellStyles count="1"><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`
)

// WriteWorkbook writes the sheets as one .xlsx file, with all text in text cells.
// It is written here and not by excelize, which cuts long cells and replaces control
// characters without a word. What a workbook cannot hold is an error.
func WriteWorkbook(ctx context.Context, w io.Writer, sheets ...Sheet) error {
	var types, entries, links strings.Builder
	for i, s := range sheets {
		if s.Rows >= sheetRows || len(s.Columns) > sheetColumns {
			return fmt.Errorf("%s has %d rows and %d columns, but a workbook holds %d and %d; write .parquet or .csv instead", cmp.Or(s.Name, "the table"), s.Rows, len(s.Columns), sheetRows-1, sheetColumns)
		}
		fmt.Fprintf(&types, `<Override PartName="/xl/worksheets/sheet%d.xml" ContentType="%sworksheet+xml"/>`, i+1, mediaType)
		fmt.Fprintf(&entries, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, escapeCell(nil, []byte(cmp.Or(s.Name, "Sheet"+strconv.Itoa(i+1)))), i+1)
		fmt.Fprintf(&links, `<Relationship Id="rId%d" Type="%s/worksheet" Target="worksheets/sheet%[1]d.xml"/>`, i+1, linkKinds)
	}
	archive := zip.NewWriter(w)
	create := func(name, start string) (io.Writer, error) {
		// A fixed date, so that the same result gives the same bytes.
		member, err := archive.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Deflate, Modified: time.Date(1980, 1, 1, 0, 0, 0, 0, time.UTC)})
		if err == nil {
			_, err = io.WriteString(member, xmlStart+start)
		}
		return member, err
	}
	for _, member := range [][2]string{
		{"[Content_Types].xml", `<Types xmlns="http://schemas.openxmlformats.org/package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Default Extension="xml" ContentType="application/xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + mediaType + `sheet.main+xml"/><Override PartName="/xl/styles.xml" ContentType="` + mediaType + `styles+xml"/>` + types.String() + `</Types>`},
		{"_rels/.rels", linksStart + `<Relationship Id="rId1" Type="` + linkKinds + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook ` + sheetSpace + ` xmlns:r="` + linkKinds + `"><bookViews><workbookView/></bookViews><sheets>` + entries.String() + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", linksStart + links.String() + `<Relationship Id="rId0" Type="` + linkKinds + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/styles.xml", workbookStyles},
	} {
		if _, err := create(member[0], member[1]); err != nil {
			return err
		}
	}
	for i, s := range sheets {
		member, err := create(fmt.Sprintf("xl/worksheets/sheet%d.xml", i+1), `<worksheet `+sheetSpace+`>`)
		if err == nil {
			err = s.writeWorksheet(ctx, member)
		}
		if err != nil {
			return err
		}
	}
	return archive.Close()
}

func (s Sheet) writeWorksheet(ctx context.Context, w io.Writer) error {
	letters, names := make([]string, len(s.Columns)), make([]Column, len(s.Columns))
	var widths []byte
	for c, column := range s.Columns {
		for n := c + 1; n > 0; n = (n - 1) / 26 {
			letters[c] = string(rune('A'+(n-1)%26)) + letters[c]
		}
		names[c] = Text("", func(int) string { return column.Name })
		widths = fmt.Appendf(widths, `<col min="%d" max="%[1]d" width="%d" customWidth="1"/>`, c+1, s.fittingWidth(c))
	}
	var tooLong atomic.Bool
	appendRow := func(line []byte, columns []Column, row int, style string) []byte {
		var digits [8]byte
		number := strconv.AppendInt(digits[:0], int64(row+2), 10)
		line = append(append(append(line, `<row r="`...), number...), `">`...)
		for c := range columns {
			cell, opening, closing := len(line), `"><v>`, `</v></c>`
			if columns[c].text != nil {
				opening, closing = style, `</t></is></c>`
			}
			line = append(append(append(append(line, `<c r="`...), letters[c]...), number...), opening...)
			start := len(line)
			if line = columns[c].Append(line, row); len(line) == start {
				line = line[:cell]
				continue
			} else if len(line)-start > cellLetters && len(utf16.Encode([]rune(string(line[start:])))) > cellLetters {
				tooLong.Store(true)
			}
			line = append(EscapeFrom(line, start, escapeCell), closing...)
		}
		return append(line, "</row>"...)
	}
	const textCell = `" t="inlineStr"><is><t xml:space="preserve">`
	area := fmt.Sprintf("A1:%s%d", letters[len(letters)-1], s.Rows+1)
	_, err := fmt.Fprintf(w, `<dimension ref="%s"/><sheetViews><sheetView workbookViewId="0"><pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>`+
		`<cols>%s</cols><sheetData>%s`, area, widths, appendRow(nil, names, -1, `" s="1`+textCell))
	if err == nil {
		err = s.WriteRows(ctx, w, func(line []byte, row int) []byte { return appendRow(line, s.Columns, row, `" s="2`+textCell) })
	}
	if err == nil {
		_, err = fmt.Fprintf(w, `</sheetData><autoFilter ref="%s"/></worksheet>`, area)
	}
	if err == nil && tooLong.Load() {
		err = fmt.Errorf("a cell has more than %d characters, which a workbook cannot hold; write .parquet or .csv instead", cellLetters)
	}
	return err
}

// fittingWidth shows a column's name beside its filter button, and most of its first cells.
func (s Sheet) fittingWidth(c int) int {
	const widest = 70
	letters := len(s.Columns[c].Name) + 3
	for row := range min(s.Rows, 200) {
		letters = max(letters, len(s.Columns[c].Append(nil, row)))
	}
	return min(widest, letters+2)
}

// escapeCell appends text as a workbook's XML spells it. It is the inverse of unescapeCell.
func escapeCell(dst, text []byte) []byte {
	for at, r := range borrow(text) {
		switch {
		case r == '<' || r == '>' || r == '&' || r == '"' || r == '\r':
			dst = fmt.Appendf(dst, "&#%d;", r)
		case r < ' ' && r != '\n' && r != '\t' || r == 0xfffe || r == 0xffff,
			r == '_' && at+7 <= len(text) && text[at+1] == 'x' && len(strings.TrimLeft(string(text[at+2:at+6]), "0123456789abcdefABCDEF")) == 0:
			dst = fmt.Appendf(dst, "_x%04X_", r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}
