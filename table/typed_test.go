package table

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func column(t *testing.T, options Options, cells string) *Table {
	table := testkit.Must(Open(t.Context(), testkit.File(t, "t.csv", "id\tx\n1\t"+strings.ReplaceAll(cells, "|", "\n1\t")+"\n"), options))
	t.Cleanup(table.Close)
	return table
}

func readTimes(t *testing.T, options Options, cells string) (string, error) {
	table := column(t, options, cells)
	parts, err := Scan(t.Context(), table, []int{1}, func(b *Batch) (Times, error) { return b.Times(1) })
	if err != nil {
		return "", err
	}
	times, clock, err := table.Times(parts)
	var texts []string
	for _, time := range times {
		texts = append(texts, clock.Format(time))
	}
	return strings.Join(texts, "|"), err
}

func readNumbers(t *testing.T, options Options, cells string) (string, error) {
	table := column(t, options, cells)
	parts, err := Scan(t.Context(), table, []int{1}, func(b *Batch) (Typed[float64], error) { return b.Numbers(1, "is not a number", "") })
	if err != nil {
		return "", err
	}
	numbers, err := table.Numbers(parts)
	return fmt.Sprint(numbers), err
}

func TestTimes(t *testing.T) {
	const day, afternoon = "2024-03-04T00:00:00Z", "2024-03-04T15:30:00Z"
	for want, spellings := range map[string][]string{
		day: {"2024-03-04", "2024/3/4", "04.03.2024", "2024年3月4日", "4 Mar 2024", "March 4th, 2024", "04-Mar-24", "20240304", "2024030400", "45355", " 2024-03-04 "},
		afternoon: {afternoon, "2024-03-04 15:30", "2024-03-04T23:30:00+08:00", "2024-03-04 10:30:00.000 -0500", "2024-03-04 15:30:00 UTC", "Mon, 4 Mar 2024 3:30 PM",
			"2024年3月4日 下午3:30", "1709566200", "1709566200.0", "1709566200000", "1709566200000000", "1709566200000000000", "20240304153000", "202403041530", "20240304153000000", "45355,6458333", "45355.645833",
			"2024-03-04 10:30 EST", "2024-03-04 16:30:00 Europe/Berlin", "2024-03-04T23:30+08:00[Asia/Shanghai]", "Mon Mar 04 2024 23:30:00 GMT+0800 (China Standard Time)", "2024-03-04 23:30:00 +0800 CST",
			"Mon Mar 04 15:30:00 +0000 2024", "Mon Mar  4 15:30:00 UTC 2024", "Mon Mar 4 15:30:00 2024", "04/Mar/2024:15:30:00 +0000", "04-MAR-24 03.30.00.000000 PM", "20240304T153000Z", "20240304 15:30:00", "2024 年 3 月 4 日 15时30分", "2024. 3. 4. 15:30"},
		day + "|2024-03-13T00:00:00Z": {"04/03/2024|13/03/2024", "3/4/2024|3/13/2024"},
		day + "|":                     {"2024-03-04|", "2024-03-04|NULL", "2024-03-04|1900-01-01", "1709510400|0", "2024-03-04|0000-00-00 00:00:00", "2024-03-04|9999-12-31"},
		"0|1|2.5|20240304":            {"0|1|2.5|20240304"},
	} {
		for _, cells := range spellings {
			if got, err := readTimes(t, Options{}, cells); got != want || err != nil {
				t.Errorf("%q read as %q, %v; want %q", cells, got, err, want)
			}
		}
	}
	for cells, parts := range map[string][]string{
		"2024-03-04|2024-02-30":      {"t.csv:3", `"2024-02-30"`, "not a time"},
		"2024-03-04|soon":            {"t.csv:3", `"soon"`},
		"03/03/2024|04/03/2024":      {"t.csv:3", "--date-order"},
		"13/03/2024|03/13/2024":      {"t.csv:3", "month first"},
		"2024-03-04|17":              {"t.csv:3", `"17"`, "step"},
		"2024-03-04 10:00 CST":       {"t.csv:2", "needs its offset"},
		"2024-03-04 10:00 Mars/Base": {"t.csv:2"},
	} {
		_, err := readTimes(t, Options{}, cells)
		testkit.Fails(t, err, parts...)
	}
	if got, _ := readTimes(t, Options{DateOrder: "mdy"}, "03/04/2024"); got != day {
		t.Errorf("with mdy: %s", got)
	}
}

func TestCalendarAgreesWithPackageTime(t *testing.T) {
	r := testkit.Random(1)
	for range 20_000 {
		want := time.Unix(r.Int64N(6e9)-2e9, 0).UTC()
		if got := parseTime([]byte(want.Format(time.DateTime))).value[0]; got != Time(want.UnixMilli()) && want.Format(time.DateOnly) != "1970-01-01" {
			t.Fatalf("%v read as %v", want, time.UnixMilli(int64(got)).UTC())
		}
	}
}

func TestNumbers(t *testing.T) {
	for cells, want := range map[string]string{
		"1234.5|-2|1e3|.5||N/A":        "[1234.5 -2 1000 0.5 NaN NaN]",
		"$1,234.50|(12.00)|5 USD|￥７":   "[1234.5 -12 5 7]",
		"1.234|1.234,5 €|1 000|0,5":    "[1234 1234.5 1000 0.5]",
		"1,234|2.5|12,34,567|1'000.25": "[1234 2.5 1.234567e+06 1000.25]",
		"1.234|0.125":                  "[1.234 0.125]",
		"1.234":                        "[1.234]",
	} {
		if got, err := readNumbers(t, Options{}, cells); got != want || err != nil {
			t.Errorf("%q read as %s, %v; want %s", cells, got, err, want)
		}
	}
	for cells, part := range map[string]string{"7|1,234": "--decimal", "1.5|2,5": "decimal comma", "7|5K": `"5K"`, "7|inf": `"inf"`, "7|1e999": "1e999", "7|1,2,3": "1,2,3"} {
		_, err := readNumbers(t, Options{}, cells)
		testkit.Fails(t, err, "t.csv:3", part)
	}
	if got, _ := readNumbers(t, Options{Decimal: "comma"}, "1,234"); got != "[1.234]" {
		t.Errorf("with a decimal comma: %s", got)
	}
}

func FuzzCells(f *testing.F) {
	for _, seed := range []string{"2024-03-04T15:30:00.25+08:00", "4 Mar 24", "(1.234,5 €)", "1e18", "-"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, cell []byte) {
		if r := parseNumber(cell); r.fits[0] && r.value[0]-r.value[0] != 0 && !IsMissing([]byte(strings.TrimSpace(string(cell)))) {
			t.Errorf("%q is read as %v", cell, r.value[0])
		}
		if r := parseTime(cell); r.fits[0] && r.value[0] != NoTime && !isStep(r.value[0]) && time.UnixMilli(int64(r.value[0])).Year() > 9999 {
			t.Errorf("%q is read as %v", cell, r.value[0])
		}
	})
}

func checkPlainNumber(t *testing.T, cell string) bool {
	got, _, ok := PlainNumber([]byte(cell))
	if want, err := strconv.ParseFloat(cell, 64); ok && (err != nil || math.Float64bits(got) != math.Float64bits(want)) {
		t.Fatalf("%s is read as %v, want %v", cell, got, want)
	}
	return ok
}

func TestPlainNumbersAgreeWithStrconv(t *testing.T) {
	random := testkit.Random(7)
	for range 300_000 {
		digits := strconv.FormatUint(random.Uint64N(1e19)>>random.IntN(12), 10)
		point := random.IntN(len(digits))
		if !checkPlainNumber(t, digits[:point]+"."+digits[point:]) || !checkPlainNumber(t, "-0."+strings.Repeat("0", random.IntN(8))+digits) {
			t.Fatalf("%s was given up", digits)
		}
		checkPlainNumber(t, strconv.FormatUint(1<<53+random.Uint64N(1<<53), 10)+".000"[:2+random.IntN(3)]) // half of these are ties
	}
}

func FuzzPlainNumber(f *testing.F) {
	f.Add("-0.0012345678901234567")
	f.Fuzz(func(t *testing.T, cell string) { checkPlainNumber(t, cell) })
}
