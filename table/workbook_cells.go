package table

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/internal/xmlscan"
)

const sheetRows, sheetColumns = 1 << 20, 1 << 14 // Excel's limits

// numberFormat is what a cell's style adds to the meaning of its number.
type numberFormat struct {
	date, clock bool
	digits      int // zeros are put in front up to this many, as in 00000
}

func (w *workbook) readFormats(member string) error {
	type format struct {
		ID   int    `xml:"numFmtId,attr"`
		Code string `xml:"formatCode,attr"`
	}
	var styles struct {
		Custom []format `xml:"numFmts>numFmt"`
		Cells  []format `xml:"cellXfs>xf"`
	}
	err := w.decode(member, &styles)
	custom := map[int]numberFormat{}
	for _, f := range styles.Custom {
		custom[f.ID] = customFormat(f.Code)
	}
	for _, cell := range styles.Cells {
		f, ok := custom[cell.ID]
		if !ok {
			f = builtInFormat(cell.ID)
		}
		w.formats = append(w.formats, f)
	}
	return err
}

// builtInFormat follows ECMA-376, part 1, 18.8.30. From 27 to 36 and 50 to 58 they are East Asian.
func builtInFormat(id int) numberFormat {
	clock := 18 <= id && id <= 21 || id == 32 || id == 33 || 45 <= id && id <= 47
	return numberFormat{clock: clock, date: !clock && (14 <= id && id <= 22 || 27 <= id && id <= 36 || 50 <= id && id <= 58)}
}

var formatLiterals = regexp.MustCompile(`"[^"]*"|\\.|_.|\*.|\[[^\]]*\]|general|e[+-]`)

func customFormat(code string) numberFormat {
	code, _, _ = strings.Cut(formatLiterals.ReplaceAllString(strings.ToLower(code), ""), ";")
	clock := strings.ContainsAny(code, "hs")
	switch {
	case strings.ContainsAny(code, "yd") || strings.Contains(code, "m") && !clock:
		return numberFormat{date: true}
	case clock:
		return numberFormat{clock: true}
	case strings.Trim(code, "0-() ") == "": // with or without marks, as in 000-00-0000
		return numberFormat{digits: min(strings.Count(code, "0"), 30)}
	}
	return numberFormat{}
}

// sheetReader turns the cells of a sheet into records.
type sheetReader struct {
	*workbook
	out          *recordWriter
	shared       []byte
	sharedEnds   []int
	row, width   int
	value, plain []byte
	merges       []merge      // still to come
	merged       []mergedCell // by column
}

func (w *workbook) writeRows(member string, out *recordWriter) error {
	r := &sheetReader{workbook: w, out: out, sharedEnds: []int{0}}
	err := work.All(w.file.ctx, r.readStrings, func() (err error) {
		r.merges, err = w.readMerges(member)
		return err
	})
	if err != nil {
		return err
	}
	return w.walk(member, func(s *xmlscan.Scanner) (err error) {
		if string(s.Name()) == "sheetData" {
			for err == nil && s.Child(2) {
				err = r.writeRow(s)
			}
		}
		return err
	})
}

func (r *sheetReader) readStrings() error {
	if r.strings == "" {
		return nil
	}
	return r.walk(r.strings, func(s *xmlscan.Scanner) error {
		r.shared = appendRichText(r.shared, s)
		r.sharedEnds = append(r.sharedEnds, len(r.shared))
		return r.file.ctx.Err()
	})
}

func (r *sheetReader) fault(value []byte, problem, fix string) error {
	return &Error{File: r.file.Path, Line: r.row, Value: string(value), Problem: problem, Fix: cmp.Or(fix, "open the workbook in a spreadsheet and save it again")}
}

func (r *sheetReader) writeRow(s *xmlscan.Scanner) (err error) {
	r.row++
	if given := s.Attr("r"); given != nil {
		number, _ := strconv.Atoi(string(given))
		if number < r.row || number > 16*sheetRows {
			return r.fault(given, "is not the number of a later row", "")
		}
		for ; r.row < number && err == nil; r.row++ {
			err = r.out.endRow()
		}
	}
	for r.startMerges(); err == nil && s.Child(3); {
		if string(s.Name()) == "c" {
			err = r.writeCell(s)
		}
	}
	// Every row is as wide as the widest so far, so that the cells of a batch never outgrow its text.
	if r.width = max(r.width, r.out.cells); r.out.cells > 0 {
		r.padTo(r.width)
	}
	return cmp.Or(err, r.out.endRow())
}

func (r *sheetReader) writeCell(s *xmlscan.Scanner) error {
	column := r.out.cells
	if reference := s.Attr("r"); reference != nil {
		column, _ = cellPlace(reference)
	}
	if column < r.out.cells || column >= sheetColumns {
		return r.fault(s.Attr("r"), "is not the place of a later cell", "")
	}
	var kind [3]byte // s, str, inl(ineStr), b, e, d, or a number
	var format numberFormat
	copy(kind[:], s.Attr("t"))
	if style, ok := smallInteger(s.Attr("s")); ok && style < len(r.formats) {
		format = r.formats[style]
	}
	formula := false
	for r.value = r.value[:0]; s.Child(4); {
		switch string(s.Name()) {
		case "v":
			r.value = s.Text(r.value)
		case "is":
			r.value = appendRichText(r.value, s)
		case "f":
			formula = true
		}
	}
	if len(r.value) == 0 && formula && string(kind[:]) != "str" {
		return r.fault(nil, "has a formula whose result was never saved", "")
	} else if len(r.value) == 0 {
		return nil
	}
	r.padTo(column)
	start := len(r.out.buffer) + min(1, column)
	err := r.writeValue(string(bytes.TrimRight(kind[:], "\x00")), format)
	if err == nil && column < len(r.merged) && r.row < r.merged[column].last && r.merged[column].value == nil {
		r.merged[column].value = bytes.Clone(r.out.buffer[start:])
	}
	return err
}

func (r *sheetReader) writeValue(kind string, format numberFormat) error {
	switch kind {
	case "s":
		at, ok := smallInteger(r.value)
		if !ok || at+1 >= len(r.sharedEnds) {
			return r.fault(r.value, "is not the number of a shared string", "")
		}
		r.out.text(r.shared[r.sharedEnds[at]:r.sharedEnds[at+1]])
	case "b":
		r.out.plain(strconv.AppendBool(r.plain[:0], string(r.value) == "1"))
	case "", "n":
		x, err := strconv.ParseFloat(borrow(bytes.TrimSpace(r.value)), 64)
		if err != nil {
			return r.fault(r.value, "is stored as a number, but is none", "")
		}
		r.plain = r.appendNumber(r.plain[:0], x, format)
		r.out.plain(r.plain)
	case "str":
		r.out.text(unescapeCell(r.value, 0))
	default:
		r.out.text(r.value)
	}
	if len(r.out.buffer) > 2*MaxRowBytes {
		return r.fault(nil, fmt.Sprintf("starts a row of more than %d MB", MaxRowBytes>>20), "keep the columns you need")
	}
	return nil
}

func (r *sheetReader) appendNumber(dst []byte, x float64, format numberFormat) []byte {
	const year10000 = 2958466
	if (format.date || format.clock) && x >= 0 && x < year10000 {
		return r.appendDay(dst, x, format.clock && x < 1)
	}
	// Whole numbers keep the digits that were stored, which may be more than a float has.
	if len(bytes.TrimLeft(r.value, "0123456789")) == 0 {
		for range format.digits - len(r.value) {
			dst = append(dst, '0')
		}
		return append(dst, r.value...)
	}
	if x != math.Trunc(x) { // Excel works to 15 digits and stores 17, so that 8.1 is 8.0999999999999996
		x, _ = strconv.ParseFloat(borrow(strconv.AppendFloat(dst, x, 'e', 14, 64)), 64)
	}
	for range format.digits - len(appendFloat(dst, x, 64, 1<<53)) {
		dst = append(dst, '0')
	}
	return appendFloat(dst, x, 64, 1<<53)
}

func (r *sheetReader) appendDay(dst []byte, days float64, clockOnly bool) []byte {
	const year1904, march1900 = 1462, 61
	if r.from1904 {
		days += year1904
	} else if days < march1900 {
		days++ // spreadsheets count a 29 February 1900
	}
	t, layout := time.UnixMilli(int64(math.Round((days-spreadsheetEpoch)*perStep))).UTC(), time.RFC3339Nano
	if clockOnly {
		layout = time.TimeOnly
	} else if days == math.Trunc(days) {
		layout = time.DateOnly
	}
	return t.AppendFormat(dst, layout)
}

func smallInteger(digits []byte) (n int, ok bool) {
	for _, c := range digits {
		if n = 10*n + int(c-'0'); !isDigit(c) || n > math.MaxInt32 {
			return 0, false
		}
	}
	return n, len(digits) > 0
}

// appendRichText joins the runs of a string, but not the readings that Japanese text carries.
func appendRichText(dst []byte, s *xmlscan.Scanner) []byte {
	for depth := s.Depth(); s.Child(depth); {
		switch string(s.Name()) {
		case "t":
			dst = unescapeCell(s.Text(dst), len(dst))
		case "r":
			dst = appendRichText(dst, s)
		}
	}
	return dst
}

var cellEscape = regexp.MustCompile(`_x[0-9A-Fa-f]{4}_`)

// unescapeCell undoes, in text[from:], the _x000D_ by which workbooks write control characters.
func unescapeCell(text []byte, from int) []byte {
	if !bytes.Contains(text[from:], []byte("_x")) {
		return text
	}
	return append(text[:from], cellEscape.ReplaceAllFunc(text[from:], func(escape []byte) []byte {
		code, _ := strconv.ParseUint(string(escape[2:6]), 16, 16)
		return []byte(string(rune(code)))
	})...)
}
