package table

import (
	"math"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/parquet-go/parquet-go"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

var awkward = []string{"=1+1", "+SUM(A1)", "-2+3", "@x", "\t=x", "'=already", "-7", "+1.5", "'plain", "a;=b", `say "hi", twice`, "two\nlines", "007", "张三"}

func awkwardSheet() Sheet {
	return Sheet{Rows: len(awkward), Columns: []Column{
		Text("node", func(r int) string { return awkward[r] }),
		Int("community", func(r int) int { return -r }),
		Float("a", func(r int) float64 { return []float64{math.NaN(), 0.5}[r%2] }),
	}}
}

func TestEveryFormatReadsBackExactly(t *testing.T) {
	for name, guards := range map[string]int{"x.csv": 6, "x.tsv": 6, "x.csv.gz": 6, "x.parquet": 0} {
		path := filepath.Join(t.TempDir(), name)
		if guarded := testkit.Must(awkwardSheet().Save(t.Context(), path)); guarded != guards {
			t.Errorf("%s: %d cells guarded, want %d", name, guarded, guards)
		}
		rows, _, err := readAll(t, path, Options{})
		if err != nil || !reflect.DeepEqual(rows[0], []string{"node", "community", "a"}) || rows[1][2] != "" || rows[2][1] != "-1" || rows[2][2] != "0.5" {
			t.Fatalf("%s: %q, %v", name, rows, err)
		}
		for r, want := range awkward {
			got := rows[r+1][0]
			if guards > 0 {
				if r < guards && got[0] != '\'' {
					t.Errorf("%s: %q would run as a formula", name, got)
				}
				got = string(Unguard([]byte(got)))
			}
			if got != want {
				t.Errorf("%s: %q came back as %q", name, want, got)
			}
		}
	}
}

func TestRawCSVAndJSONLinesAreExact(t *testing.T) {
	sheet, path := awkwardSheet(), filepath.Join(t.TempDir(), "x.jsonl")
	testkit.Must(sheet.Save(t.Context(), path))
	testkit.Contains(t, string(testkit.Must(os.ReadFile(path))), `{"node":"=1+1","community":0,"a":null}`+"\n", `"two\nlines"`)
	var b strings.Builder
	sheet.Raw = true
	testkit.Must(sheet.Write(t.Context(), &b, "csv"))
	testkit.Contains(t, b.String(), "\n=1+1,0,\n")
}

func TestParquetTypesReadAsTheirText(t *testing.T) {
	type row struct {
		ID      uint64    `parquet:"id"`
		Float   float64   `parquet:"float"`
		Price   int64     `parquet:"price,decimal(2:10)"`
		Day     int32     `parquet:"day,date"`
		At      time.Time `parquet:"at,timestamp(microsecond)"`
		Missing *string   `parquet:"missing"`
		Tags    []string  `parquet:"tags,list"`
	}
	rows := make([]row, 40_000)
	rows[39_999] = row{math.MaxUint64, 12345, -1250, 19786, time.Date(2024, 3, 4, 15, 30, 0, 0, time.UTC), nil, []string{"a", "b"}}
	path := filepath.Join(t.TempDir(), "x.parquet")
	if err := parquet.WriteFile(path, rows, parquet.MaxRowsPerRowGroup(25_000)); err != nil {
		t.Fatal(err)
	}
	table := testkit.Must(Open(t.Context(), path, Options{}))
	defer table.Close()
	got := testkit.Must(table.Rows(t.Context(), 0, 1, 2, 3, 4, 5))
	want := Row{40_000, []string{"18446744073709551615", "12345", "-12.50", "2024-03-04", "2024-03-04T15:30:00Z", ""}}
	if !reflect.DeepEqual(got[len(got)-1], want) {
		t.Errorf("got %v, want %v", got[len(got)-1], want)
	}
	if len(table.Columns) != 6 {
		t.Errorf("a list is among the columns %q", table.Columns)
	}
}

func TestMaskCards(t *testing.T) {
	for text, want := range map[string]string{
		"4111111111111111":            "411111******1111",
		"paid by 4111-1111-1111-1111": "paid by 411111******1111",
		"4111111111111112":            "4111111111111112",
		"VISA4111.1111.1111.1111":     "VISA411111******1111",
		"4111111111111111 12 Main":    "411111******1111 12 Main",
		"411111111111":                "411111111111",
	} {
		if got := MaskCards(text); got != want {
			t.Errorf("MaskCards(%q) = %q, want %q", text, got, want)
		}
	}
}
