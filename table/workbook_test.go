package table

import (
	"archive/zip"
	"bytes"
	"fmt"
	"io"
	"math"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

// book has excelize, which shares no code with the reader, write a workbook.
func book(t *testing.T, fill func(f *excelize.File)) string {
	f, path := excelize.NewFile(), filepath.Join(t.TempDir(), "book.xlsx")
	fill(f)
	if err := f.SaveAs(path); err != nil {
		t.Fatal(err)
	}
	return path
}

func zipped(members ...string) string {
	var b bytes.Buffer
	archive := zip.NewWriter(&b)
	for i := 0; i < len(members); i += 2 {
		io.WriteString(testkit.Must(archive.Create(members[i])), members[i+1])
	}
	archive.Close()
	return b.String()
}

// bareBook is the least that makes a workbook of the given rows.
func bareBook(rows, strings string) string {
	return zipped("xl/workbook.xml", `<workbook><sheets><sheet name="S" r:id="a"/></sheets></workbook>`,
		"xl/_rels/workbook.xml.rels", `<Relationships><Relationship Id="a" Type="x/worksheet" Target="/xl/s.xml"/><Relationship Type="x/sharedStrings" Target="t.xml"/></Relationships>`,
		"xl/s.xml", "<x:worksheet><x:sheetData>"+rows+"</x:sheetData></x:worksheet>", "xl/t.xml", "<sst>"+strings+"</sst>")
}

func TestCellsReadAsTheyAreMeant(t *testing.T) {
	moment := time.Date(2024, 3, 4, 15, 30, 1, 0, time.UTC)
	cases := []struct {
		value  any
		format string
		want   string
	}{
		{"007", "", "007"},
		{"1234567890123456789", "", "1234567890123456789"},
		{int64(1234567890123456789), "", "1234567890123456789"},
		{int64(13800138001), "0.00E+00", "13800138001"},
		{7, "00000", "00007"},
		{1234.5, `#,##0.00\ "days"`, "1234.5"},
		{0.1 + 0.7, "General", "0.8"},
		{-5, `0;[Red]\-0`, "-5"},
		{moment, "dd/mm/yyyy", "2024-03-04T15:30:01Z"},
		{moment, "", "2024-03-04T15:30:01Z"},
		{45355, `yyyy"年"m"月"d"日"`, "2024-03-04"},
		{0.5, "h:mm", "12:00:00"},
		{true, "", "true"},
		{" a\r\nb ", "", " a\r\nb "},
	}
	path := book(t, func(f *excelize.File) {
		f.SetCellValue("Sheet1", "C2", "Logins, March 2024")
		f.SetSheetRow("Sheet1", "B4", &[]string{"id", "value", "note"})
		for i, c := range cases {
			cell := fmt.Sprint("C", 5+i)
			f.SetSheetRow("Sheet1", fmt.Sprint("B", 5+i), &[]any{i, c.value})
			if c.format != "" {
				f.SetCellStyle("Sheet1", cell, cell, testkit.Must(f.NewStyle(&excelize.Style{CustomNumFmt: &c.format})))
			}
		}
	})
	got, lines, err := readAll(t, path, Options{})
	if err != nil || !reflect.DeepEqual(got[0], []string{"", "id", "value", "note"}) || lines[len(lines)-1] != 4+len(cases) {
		t.Fatalf("%q on lines %v: %v", got, lines, err)
	}
	for i, c := range cases {
		if got[1+i][2] != c.want {
			t.Errorf("%v shown as %s is read as %q, want %q", c.value, c.format, got[1+i][2], c.want)
		}
	}
}

func TestDatesFrom1904(t *testing.T) {
	path := book(t, func(f *excelize.File) {
		from1904 := true
		f.SetWorkbookProps(&excelize.WorkbookPropsOptions{Date1904: &from1904})
		f.SetSheetCol("Sheet1", "A1", &[]any{"day", time.Date(2024, 3, 4, 0, 0, 0, 0, time.UTC)})
	})
	if got, _, err := readAll(t, path, Options{}); err != nil || got[1][0] != "2024-03-04" {
		t.Errorf("%q, %v", got, err)
	}
}

func TestStoredNumbersAndTypedTextShareAColumn(t *testing.T) {
	path := book(t, func(f *excelize.File) { f.SetSheetCol("Sheet1", "A1", &[]any{"sum", 1.234, "1.234", "2.000,5"}) })
	if got := numbersOf(t, path, Options{}, 0); got != "[1.234 1234 2000.5]" {
		t.Error(got)
	}
}

func TestChoosingASheet(t *testing.T) {
	withSheets := func(filled ...string) string {
		return book(t, func(f *excelize.File) {
			for _, name := range filled {
				f.NewSheet(name)
				f.SetSheetCol(name, "A1", &[]string{"id", name})
			}
			f.SetSheetVisible("Lookups", false)
		})
	}
	one, two := withSheets("Logins", "Lookups"), withSheets("Logins", "Orders #2")
	for _, c := range []struct{ path, sheet, want string }{{one, "", "Logins"}, {one, "lookups", "Lookups"}, {two + "#Orders #2", "", "Orders #2"}, {two + "#Logins", "Orders #2", "Logins"}} {
		if got, _, err := readAll(t, c.path, Options{Sheet: c.sheet}); err != nil || got[1][0] != c.want {
			t.Errorf("%v: %q, %v", c, got, err)
		}
	}
	for path, part := range map[string]string{two: "has the sheets Logins, Orders #2; choose one with --sheet", two + "#Cards": `"Cards" is not a sheet`, withSheets(): "is empty",
		testkit.File(t, "t.csv", "a\n1\n") + "#Cards": "is not a workbook"} {
		_, _, err := readAll(t, path, Options{})
		testkit.Fails(t, err, part)
	}
}

func TestOtherWritersHabits(t *testing.T) {
	path := testkit.File(t, "t", bareBook(`<x:row><x:c t="s"><x:v>0</x:v></x:c><x:c t="inlineStr"><x:is><x:t>b</x:t></x:is></x:c></x:row>`+
		`<x:row><x:c><x:v>1.2345678901234568E+17</x:v></x:c><x:c t="str"><x:f>A1</x:f><x:v>x</x:v></x:c></x:row><x:row><x:c><x:v>1.38E+10</x:v></x:c><x:c t="e"><x:v>#N/A</x:v></x:c></x:row>`,
		`<si><r><t>山</t></r><r><rPr/><t>田</t></r><rPh><t>ヤマダ</t></rPh></si>`))
	got, _, err := readAll(t, path, Options{})
	if want := [][]string{{"山田", "b"}, {"1.2345678901234568E+17", "x"}, {"13800000000", "#N/A"}}; err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%q, %v", got, err)
	}
}

func TestBrokenWorkbooks(t *testing.T) {
	const header = `<row><c t="str"><v>a</v></c></row>`
	whole := bareBook(header+strings.Repeat(`<row><c><v>1</v></c></row>`, 100), "")
	for content, part := range map[string]string{
		bareBook(header+`<row r="7"><c><f>1+1</f></c></row>`, ""):   "t:7: has a formula whose result was never saved",
		bareBook(header+`<row><c t="s"><v>3</v></c></row>`, ""):     `t:2: "3" is not the number of a shared string`,
		bareBook(header+`<row r="1"/>`, ""):                         "is not the number of a later row",
		bareBook(header+`<row><c r="ZZZZ2"><v>1</v></c></row>`, ""): "is not the place of a later cell",
		bareBook(header+`<row><c><v>1</v></row>`, ""):               "is damaged",
		whole[:len(whole)-30]:                                       "is damaged or cut short",
		"\xd0\xcf\x11\xe0 and so on":                                "save it as .xlsx",
		zipped("mimetype", "ods", "content.xml", ""):                "save it as .xlsx",
		"<html><table><tr><td>a</td></tr></table></html>":           "is HTML or XML",
	} {
		_, _, err := readAll(t, testkit.File(t, "t", content), Options{})
		testkit.Fails(t, err, part)
	}
}

func TestWorkbooksReadBackExactly(t *testing.T) {
	random := testkit.Random(3)
	want := [][]string{{"id", "count", "score"}}
	for row := range 20_000 {
		want = append(want, []string{"=" + awkwardText(random), fmt.Sprint(row), fmt.Sprint(float64(row) / 8)})
	}
	want[5][2] = ""
	path := filepath.Join(t.TempDir(), "t.xlsx")
	testkit.Must(Sheet{Rows: len(want) - 1, Columns: []Column{Text("id", func(r int) string { return want[r+1][0] }), Int("count", func(r int) int { return r }),
		Parsed("score", FloatKind, func(r int) string { return want[r+1][2] })}}.Save(t.Context(), path))
	got, lines, err := readAll(t, path, Options{})
	if err != nil || len(got) != len(want) || lines[19_999] != 20_001 {
		t.Fatalf("read %d rows of %d: %v", len(got), len(want), err)
	}
	for r := range want {
		if !slices.Equal(got[r], want[r]) {
			t.Fatalf("got %q, want %q", got[r], want[r])
		}
	}
	twin := testkit.Must(excelize.OpenFile(path))
	defer twin.Close()
	for r, row := range testkit.Must(twin.GetRows("Sheet1")) {
		if row[0] != want[r][0] && !strings.Contains(want[r][0], "_x") || row[1] != want[r][1] { // excelize misreads some runs of escapes
			t.Fatalf("excelize reads row %d as %q, want %q", r, row, want[r])
		}
	}
	if kind := testkit.Must(twin.GetCellType("Sheet1", "A2")); kind != excelize.CellTypeInlineString || testkit.Must(twin.GetCellFormula("Sheet1", "A2")) != "" {
		t.Errorf("text is in a cell of type %v", kind)
	}
}

func TestWhatAWorkbookCannotHoldIsRefused(t *testing.T) {
	testkit.Fails(t, WriteWorkbook(t.Context(), io.Discard, Sheet{Rows: sheetRows, Columns: []Column{Float("x", func(int) float64 { return math.NaN() })}}), "1048575", ".parquet")
	testkit.Fails(t, WriteWorkbook(t.Context(), io.Discard, Sheet{Rows: 1, Columns: []Column{Text("x", func(int) string { return strings.Repeat("😀", 20_000) })}}), "32767")
}

// Any sheet gives rows as wide as its header, in order, or an Error.
func FuzzWorksheet(f *testing.F) {
	f.Add(`<row r="2"><c r="B2" t="s"><v>0</v></c><c s="1"><v>1.5</v></c></row><row><c t="inlineStr"><is><t>_x000D_</t></is></c></row>`, `<si><t>a</t></si>`)
	f.Fuzz(func(t *testing.T, rows, strings string) {
		checkShape(t, testkit.File(t, "t", bareBook(rows, strings)), Options{})
	})
}

func FuzzCellEscapes(f *testing.F) {
	f.Add("_x0041_x0042_\x01<\r")
	f.Fuzz(func(t *testing.T, text string) {
		text = "x" + strings.ToValidUTF8(strings.ReplaceAll(text, "\x00", ""), "")
		got, _, err := readAll(t, testkit.File(t, "t", bareBook(`<row><c t="str"><v>id</v></c></row><row><c t="s"><v>0</v></c></row>`, "<si><t>"+string(escapeCell(nil, []byte(text)))+"</t></si>")), Options{})
		if err != nil || got[1][0] != text {
			t.Errorf("%q is read as %q: %v", text, got, err)
		}
	})
}

func TestMergedCellsStandForEachOfTheirRows(t *testing.T) {
	path := book(t, func(f *excelize.File) {
		for r, row := range [][]any{{"device", "user", "day"}, {"d\"1", "u1", 5}, {nil, "u2"}, {nil, "u3", 6}, {nil, "u4"}} {
			f.SetSheetRow("Sheet1", fmt.Sprint("A", r+1), &row)
		}
		f.MergeCell("Sheet1", "A2", "A4")
		f.MergeCell("Sheet1", "C2", "C3")
	})
	got, _, err := readAll(t, path, Options{})
	if want := `[[device user day] [d"1 u1 5] [d"1 u2 5] [d"1 u3 6] [ u4 ]]`; err != nil || fmt.Sprint(got) != want {
		t.Errorf("%v, %v", got, err)
	}
}
