package table

import (
	"bytes"
	"crypto/sha256"
	"encoding/csv"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

// readAll returns the header and then every row, with the rows' lines.
func readAll(t testing.TB, path string, options Options) (cells [][]string, lines []int, err error) {
	table, err := Open(t.Context(), path, options)
	if err != nil {
		return nil, nil, err
	}
	defer table.Close()
	rows, err := table.Rows(testkit.Threads(t, 3), table.AllColumns()...)
	cells = append(cells, table.Columns)
	for _, row := range rows {
		cells, lines = append(cells, row.Cells), append(lines, row.Line)
	}
	return cells, lines, err
}

func gzipped(text string) string {
	var b bytes.Buffer
	w := gzip.NewWriter(&b)
	w.Write([]byte(text))
	w.Close()
	return b.String()
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "user,city,n\n007,北京,1\nb,\"x, y\",2\n"
	want := [][]string{{"user", "city", "n"}, {"007", "北京", "1"}, {"b", "x, y", "2"}}
	for name, content := range map[string]string{
		"clean":           clean,
		"no last newline": strings.TrimSuffix(clean, "\n"),
		"CRLF and a mark": "\ufeff" + strings.ReplaceAll(clean, "\n", "\r\n"),
		"CR":              strings.ReplaceAll(clean, "\n", "\r"),
		"UTF-16":          testkit.Must(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)),
		"gzip":            gzipped(clean),
		"tabs":            "user\tcity\tn\n007\t北京\t1\nb\tx, y\t2\n",
		"semicolons":      "sep=;\nuser;city;n\n007;北京;1\nb;x, y;2\n",
		"title":           "Accounts report\nMarch,,\n\n" + clean,
		"two headers":     "Who,,Details\nuser,city,n\n007,北京,1\nb,\"x, y\",2\n",
		"blank rows":      "user,city,n\n\n007,北京,1\n,,\nb,\"x, y\",2\n  \n",
		"typed spaces":    "user, city, n\n007, 北京, 1\nb, \"x, y\", 2\n",
		"trailing commas": "user,city,n\n007,北京,1,\nb,\"x, y\",2,\n",
	} {
		if got, _, err := readAll(t, testkit.File(t, "t.csv", content), Options{}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
	gbk := testkit.File(t, "t.csv", testkit.Must(simplifiedchinese.GBK.NewEncoder().String(clean)))
	_, _, err := readAll(t, gbk, Options{})
	testkit.Fails(t, err, "t.csv:2", "--encoding")
	if got, _, _ := readAll(t, gbk, Options{Encoding: "gbk"}); !reflect.DeepEqual(got, want) {
		t.Errorf("GBK: got %q", got)
	}
}

func TestSparseRowsAreNotTitles(t *testing.T) {
	for content, rows := range map[string]int{"u1,\nu2,\nu3,chargeback\nu4,\n": 4, "account,\nu1,\nu2,\n": 3, "user,device,,,\nu1,d1,,,\nu2,d2,,,\n": 3} {
		if got, _, err := readAll(t, testkit.File(t, "t.csv", content), Options{}); len(got) != rows || err != nil {
			t.Errorf("%q read as %q, %v", content, got, err)
		}
	}
}

func TestBrokenFilesNameTheLine(t *testing.T) {
	long := "a,b\n" + strings.Repeat("1234567,1234567\n", 200_000)
	for content, parts := range map[string][]string{
		"":                                    {"is empty"},
		"a,b\n1,2\n3\n4,5\n":                  {":3:", `"3"`, "has 1 cell,"},
		"a,b\n\"x\ny\",2\n3,4,5\n":            {":4:", `"3,4,5"`, "quotes"},
		"a,b\n1,2\n\"3,4\n5,6\n":              {":3:", "never closed"},
		"a,b\n\"1\"x,2\n":                     {":2:", "after a closing quote"},
		"a,b\n4111111111111111,2,3\n":         {"411111******1111"},
		long + "1\n" + long[4:] + "2\n":       {":200002:", `"1"`},
		gzipped(long)[:len(gzipped(long))-20]: {"cut short"},
		"PK\x03\x04":                          {"damaged"},
		"PAR1 and nothing else":               {"damaged"},
		"a,b\n\"" + strings.Repeat(long, 12):  {":2:", "more than 16 MB"},
	} {
		_, _, err := readAll(t, testkit.File(t, "t.csv", content), Options{})
		testkit.Fails(t, err, append(parts, "t.csv")...)
	}
}

// What encoding/csv writes must read back cell for cell and line for line, wherever the blocks are cut.
func TestAgreesWithEncodingCSV(t *testing.T) {
	r := testkit.Random(1)
	pieces := []string{"a", "long enough to pass a word", ",", "\"", "\n", " ", "é", ";", ""}
	want := [][]string{{"one", "two", "three"}}
	for range 120_000 {
		row := []string{"", "", "x"}
		for range r.IntN(8) {
			row[r.IntN(3)] += pieces[r.IntN(len(pieces))]
		}
		want = append(want, row)
	}
	var b bytes.Buffer
	csv.NewWriter(&b).WriteAll(want)
	path := testkit.File(t, "t.csv", b.String())
	got, lines, err := readAll(t, path, Options{})
	if err != nil || !reflect.DeepEqual(got, want) || b.Len() < 4*blockBytes {
		t.Fatalf("read %d rows of %d, in %d bytes: %v", len(got), len(want), b.Len(), err)
	}
	sum := fmt.Sprintf("%x", sha256.Sum256(b.Bytes()))
	twin := csv.NewReader(&b)
	twin.Read()
	for _, line := range lines {
		twin.Read()
		if want, _ := twin.FieldPos(0); line != want {
			t.Fatalf("a row on line %d is said to be on %d", want, line)
		}
	}
	hashed := testkit.Must(Open(t.Context(), path, Options{Hash: true}))
	defer hashed.Close()
	if hashed.Rows(t.Context(), 0); hashed.Parts[0].SHA256 != sum {
		t.Error("wrong hash")
	}
}

func FuzzRecord(f *testing.F) {
	for _, seed := range []string{"a,b\n1,2\n", "\"a\"\"\",\"\n\"\n", "5\" screen,x\n\"open", ",,\n"} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		d := dialect{delimiter: ',', newline: '\n'}
		whole, ends := d.wholeRecords(text), map[int]bool{0: true}
		var got [][]string
		for at, own := 0, bytes.Clone(text); at < len(text); {
			cells, next, _, fault := d.record(own, at, nil)
			if fault != noFault {
				return
			}
			var row []string
			for _, s := range cells {
				row = append(row, string(own[s.lo:s.hi]))
			}
			if text[at] != '\n' {
				got = append(got, row)
			}
			at, ends[next] = next, true
		}
		if !ends[whole] {
			t.Fatalf("a block is cut at %d, inside a record", whole)
		}
		twin := csv.NewReader(bytes.NewReader(text))
		twin.FieldsPerRecord = -1
		if want, err := twin.ReadAll(); err == nil && !bytes.ContainsRune(text, '\r') && !reflect.DeepEqual(got, want) {
			t.Fatalf("got %q, want %q", got, want)
		}
	})
}
