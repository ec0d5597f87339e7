package table

import (
	"bytes"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/klauspost/compress/zstd"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func awkwardText(random *rand.Rand) (text string) {
	pieces := []string{"a", "007", ",", ";", "\"", "'", "\n", "\r", "\t", " ", "\\", "<", "&", "张", "😀", "\x01", "\x1e", "\x1f", "_x000D_", "_x0041", "{"}
	for range random.IntN(6) {
		text += pieces[random.IntN(len(pieces))]
	}
	return text
}

func numbersOf(t *testing.T, path string, options Options, column int) string {
	t.Helper()
	table := testkit.Must(Open(t.Context(), path, options))
	defer table.Close()
	parts := testkit.Must(Scan(t.Context(), table, []int{column}, func(b *Batch) (Typed[float64], error) { return b.Numbers(column, "", "") }))
	return fmt.Sprint(testkit.Must(table.Numbers(parts)))
}

func checkShape(t *testing.T, path string, options Options) {
	cells, lines, err := readAll(t, path, options)
	if _, ours := errors.AsType[*Error](err); err != nil && !ours {
		t.Fatalf("a fault has no file: %v", err)
	}
	if err == nil && (len(cells[0]) == 0 || len(slices.Compact(slices.Clone(lines))) != len(cells)-1 || !slices.IsSorted(lines)) {
		t.Fatalf("%q on lines %v", cells, lines)
	}
}

func zstdPacked(text string) string {
	return string(testkit.Must(zstd.NewWriter(nil)).EncodeAll([]byte(text), nil))
}

func written(t *testing.T, format string, rows ...[]string) string {
	sheet := Sheet{Rows: len(rows) - 1}
	for c, name := range rows[0] {
		sheet.Columns = append(sheet.Columns, Text(name, func(r int) string { return rows[r+1][c] }))
	}
	var b bytes.Buffer
	testkit.Must(sheet.Write(t.Context(), &b, format))
	return b.String()
}

func pipeIn(t *testing.T, content io.Reader) {
	r, w, _ := os.Pipe()
	go func() {
		io.Copy(w, content)
		w.Close()
	}()
	stdin := os.Stdin
	os.Stdin = r
	t.Cleanup(func() { os.Stdin = stdin; r.Close() })
}

func TestEveryFormatAndPackingFromAFileOrAPipe(t *testing.T) {
	want := [][]string{{"user", "device"}}
	for row := range 70_000 {
		want = append(want, []string{fmt.Sprintf("%07d", row), fmt.Sprintf("d%x", row*2654435761)})
	}
	csv, parquet := written(t, "csv", want...), written(t, "parquet", want...)
	for name, content := range map[string]string{
		"csv": csv, "zstd": zstdPacked(csv[:999]) + zstdPacked(csv[999:]), "zip": zipped("__MACOSX/._t.csv", "", "t.csv", csv), "parquet": parquet, "parquet.gz": gzipped(parquet),
		"jsonl.zst": zstdPacked(written(t, "jsonl", want...)), "xlsx": written(t, "xlsx", want...),
	} {
		pipeIn(t, strings.NewReader(content))
		for _, path := range []string{testkit.File(t, "t", content), Stdin} {
			table := testkit.Must(Open(t.Context(), path, Options{Hash: true}))
			previewed := testkit.Must(Preview(t.Context(), table, []int{1}, func(b *Batch) ([]Row, error) { return b.rows([]int{1}), nil }))
			rows := testkit.Must(table.Rows(t.Context(), 0, 1))
			if table.Close(); len(rows) != 70_000 || len(slices.Concat(previewed...)) != 70_000 || !slices.Equal(rows[69_999].Cells, want[70_000]) || !slices.Equal(table.Sample[7], want[8]) {
				t.Errorf("%s from %s: %d rows", name, path, len(rows))
			}
			if table.Parts[0].SHA256 != fmt.Sprintf("%x", sha256.Sum256([]byte(content))) {
				t.Errorf("%s from %s: wrong hash", name, path)
			}
		}
		_, _, err := readAll(t, testkit.File(t, "t", content[:len(content)-len(content)/3-9]), Options{})
		if name != "csv" {
			testkit.Fails(t, err, "cut short")
		}
	}
}

func TestAPipeThatStaysSilentCanBeStopped(t *testing.T) {
	silent, _ := io.Pipe()
	defer silent.Close()
	pipeIn(t, silent)
	ctx, cancel := context.WithCancel(t.Context())
	go cancel()
	if _, err := Open(ctx, Stdin, Options{}); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func folder(t *testing.T, files ...string) string {
	dir := filepath.Join(t.TempDir(), "logins")
	for i := 0; i < len(files); i += 2 {
		path := filepath.Join(dir, files[i])
		os.MkdirAll(filepath.Dir(path), 0o777)
		if err := os.WriteFile(path, []byte(files[i+1]), 0o666); err != nil {
			t.Fatal(err)
		}
	}
	return dir
}

func TestPartsAreOneTable(t *testing.T) {
	want := [][]string{{"user", "ip"}, {"u1", "x"}, {"u2", "y"}, {"u3", "z"}}
	mixed := folder(t, "a.csv", "user,ip\nu1,x\n", "b.csv.gz", gzipped("Report\nIP;User\ny;u2\n"), "c/d.parquet", written(t, "parquet", want[0], want[3]),
		"_SUCCESS", "", ".a.csv.crc", "\x00", "_temporary/e.csv", "other\n1\n", "empty.csv", "")
	for name, path := range map[string]string{
		"a folder":    mixed,
		"a glob":      filepath.Join(mixed, "**", "[a-d].*"),
		"a split one": folder(t, "xaa", "user,ip\nu1,x\n", "xab", "u2,y\nu3,z\n"),
		"JSON":        folder(t, "1", `{"user":"u1","ip":"x"}`, "2", `{"ip":"y","user":"u2"}`+"\n"+`{"user":"u3","ip":"z"}`),
	} {
		if got, _, err := readAll(t, path, Options{}); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: %q, %v", name, got, err)
		}
	}
	for path, want := range map[string]string{
		folder(t, "day=2024-03-04/at=15%3A30/p", "user\nu1\n", "day=__HIVE_DEFAULT_PARTITION__/at=/p", "user\nu2\n"): `[["user" "day" "at"] ["u1" "2024-03-04" "15:30"] ["u2" "" ""]]`,
		folder(t, "a", "user,ip,city,os\nu1,1,Rome,iOS\n", "b", "u2,2,,\nann,3,Paris,Linux\n"):                       `[["user" "ip" "city" "os"] ["u1" "1" "Rome" "iOS"] ["u2" "2" "" ""] ["ann" "3" "Paris" "Linux"]]`,
		folder(t, "a", "ann,bob\nbob,cat\n", "b", "cat,dan\n", "c", "[]"):                                            `[["ann" "bob"] ["bob" "cat"] ["cat" "dan"]]`,
		folder(t, "1", `{"id":1,"Os":"x"}`+"\n"+`{"id":2,"ID":3,"os":"y"}`):                                          `[["id" "Os" "ID"] ["1" "x" ""] ["2" "y" "3"]]`,
		folder(t, "1", `{"user":"u1"}`, "2", `{"ip":"y","user":"u2"}`):                                               `[["user" "ip"] ["u1" ""] ["u2" "y"]]`,
	} {
		if got, _, err := readAll(t, path, Options{}); err != nil || fmt.Sprintf("%q", got) != want {
			t.Errorf("%q, %v", got, err)
		}
	}
	for path, parts := range map[string][]string{
		folder(t, "a.csv", "user,ip\nu1,x\n", "b.csv", "user,ip2\nu2,y\n"):                               {"b.csv:1: has the columns user, ip2, but", "a.csv has user, ip", "one by one"},
		folder(t, "a.csv", "user,ip\nu1,x\n", "b.csv", "user,ip\nu2,y\nu3\n"):                            {"b.csv:3:"},
		folder(t, "a", "user,device,ip\nu1,d1,1.2.3.4\n", "b", "buyer,address1,card\nu2,1 Main St,c2\n"): {"b:1: has the columns buyer"},
		folder(t, "_SUCCESS", ""):     {"has no file to read"},
		filepath.Join(mixed, "*.tsv"): {"has no file to read"},
	} {
		_, _, err := readAll(t, path, Options{})
		testkit.Fails(t, err, parts...)
	}
}

func TestPartsMustAgreeOnTheirDecimalMark(t *testing.T) {
	table := testkit.Must(Open(t.Context(), folder(t, "a", "id\tsum\n1\t1.5\n", "b", "id\tsum\n1\t2,5\n"), Options{}))
	defer table.Close()
	_, err := table.Numbers(testkit.Must(Scan(t.Context(), table, []int{1}, func(b *Batch) (Typed[float64], error) { return b.Numbers(1, "", "") })))
	testkit.Fails(t, err, `b:2: "2,5"`, "one way")
}

// However rows are spoiled, each is either read or rejected with its line, and never both.
func TestNoRowIsLost(t *testing.T) {
	random := testkit.Random(4)
	for format, forms := range map[string][]string{
		"csv":   {"r%d,1.5", "r%d", "r%d,1,2", "r%d,much", `"r%d"x,1`, ",%d"},
		"jsonl": {`{"id":"r%d","sum":1.5}`, `{"id":"r%d"`, `{"id":["r%d"]}`, `{"id":"r%d","sum":"much"}`, `%d`, `{"sum":%d}`},
	} {
		lines, bad := []string{map[string]string{"csv": "id,sum"}[format]}, map[int]bool{}
		for line := 2; line < 150_000; line++ {
			form := 0
			if bad[line] = line > 2 && random.IntN(50) == 0; bad[line] {
				form = 1 + random.IntN(len(forms)-1)
			}
			lines = append(lines, fmt.Sprintf(forms[form], line))
		}
		rejects := &Rejects{}
		table := testkit.Must(Open(t.Context(), testkit.File(t, "t", strings.Join(lines, "\n")), Options{Rejects: rejects}))
		kept := slices.Concat(testkit.Must(Scan(t.Context(), table, []int{0, 1}, func(b *Batch) ([]Row, error) {
			err := b.Vet(func() error {
				_, err := b.Numbers(1, "is no sum", "")
				return errors.Join(err, b.RejectEmpty(0, "is no id", ""))
			})
			return b.rows([]int{0}), err
		}))...)
		table.Close()
		for _, row := range kept {
			if bad[row.Line] || row.Cells[0] != fmt.Sprint("r", row.Line) {
				t.Fatalf("%s: kept %v", format, row)
			}
		}
		for i, r := range rejects.Rows {
			if !bad[r.Line] || !strings.Contains(r.Row, fmt.Sprint(r.Line)) || i > 0 && rejects.Rows[i-1].Line >= r.Line {
				t.Fatalf("%s: rejected %q: %v", format, r.Row, r.Error)
			}
		}
		if len(kept)+table.Rejected() != len(lines)-1 || table.Rejected() != len(rejects.Rows) {
			t.Errorf("%s: %d kept and %d rejected, of %d", format, len(kept), len(rejects.Rows), len(lines)-1)
		}
	}
	_, _, err := readAll(t, testkit.File(t, "t", "a,b\n1,2\n\"3,4\n5,6\n"), Options{Rejects: &Rejects{}})
	testkit.Fails(t, err, "t:3:", "never closed")
}

type endless string

func (e endless) Read(p []byte) (n int, err error) {
	for n+len(e) <= len(p) {
		n += copy(p[n:], e)
	}
	return n, nil
}

func TestInputPastALimitIsRefused(t *testing.T) {
	frame := zstdPacked(strings.Repeat(" ", 1<<20) + "\n")
	for content, part := range map[string]string{
		"a,b\n1," + strings.Repeat("x", MaxRowBytes+1):           "t:2: \"1,xxx",
		strings.Repeat("c,", MaxColumns) + "c\n":                 "more than 100000 columns",
		zstdPacked("a,b\n1,2\n") + strings.Repeat(frame, 30_000): "unpacks to more than 500 times its size",
		bareBook(`<row><c><v>1</v></c></row>`+strings.Repeat(`<row><c t="s"><v>0</v></c></row>`, 30_000), "<si><t>"+strings.Repeat(" ", 30_000)+"</t></si>"): "unpacks to more than 500 times its size",
	} {
		_, _, err := readAll(t, testkit.File(t, "t", content), Options{})
		testkit.Fails(t, err, part)
	}
	pipeIn(t, endless("x"))
	_, _, err := readAll(t, Stdin, Options{})
	testkit.Fails(t, err, "standard input:1:", "16 MB")
}

func TestAWrongEncodingMergesNoIDs(t *testing.T) {
	_, _, err := readAll(t, testkit.File(t, "t", "id,x\n\x81 ,1\n\x82 ,2\n"), Options{Encoding: "gbk"})
	testkit.Fails(t, err, "t:2:", "is not gbk text")
}

func TestBlanksSeparateCellsOnlyWhenAsked(t *testing.T) {
	for content, want := range map[string]string{
		"% sym, unweighted\n1  2\t3\r\n# later\n 4 5 6 \n": `[["1" "2" "3"] ["4" "5" "6"]]`,
		"# Nodes, edges\nann #bob\n\"c d\" e\n":            `[["ann" "#bob"] ["c d" "e"]]`,
		"a b {'weight': 2, 'x': 1}\nb c {}\n":              `[["a" "b" "{'weight': 2, 'x': 1}"] ["b" "c" "{}"]]`,
		"Ann Lee\tBob Day\nBob Day\tCat Fox\n":             `[["Ann Lee" "Bob Day"] ["Bob Day" "Cat Fox"]]`,
		"a b\n# the end of\nb c\n":                         `[["a" "b"] ["b" "c"]]`,
		"1 2 0,5\n2 3 1,5\n":                               `[["1" "2" "0,5"] ["2" "3" "1,5"]]`,
		"Lee, J\tDoe, A\nDoe, A\tFox, K\n":                 `[["Lee, J" "Doe, A"] ["Doe, A" "Fox, K"]]`,
		"Lee, J;Doe, A\nDoe, A;Fox, K\n":                   `[["Lee, J" "Doe, A"] ["Doe, A" "Fox, K"]]`,
		"a,x;y,1\nb,x;z,2\n":                               `[["a" "x;y" "1"] ["b" "x;z" "2"]]`,
		"alice,bob,\nbob,carol,friend\ncarol,dan,2\n":      `[["alice" "bob" ""] ["bob" "carol" "friend"] ["carol" "dan" "2"]]`,
		"Report,Transfers\nsource,target\nann,bob\n":       `[["source" "target"] ["ann" "bob"]]`,
		"Report,Logins\nOwner,Ann\n\nuser,ip,ts\nu1,x,5\n": `[["user" "ip" "ts"] ["u1" "x" "5"]]`,
		"user,ip\nu1,1\n\nann,none\nu2,2\n":                `[["user" "ip"] ["u1" "1"] ["ann" "none"] ["u2" "2"]]`,
		"Sign-ups,,\nuser,email,via\nu1,a@b,email\n":       `[["user" "email" "via"] ["u1" "a@b" "email"]]`,
		"My graph\n1,2\n2,3\n":                             `[["1" "2"] ["2" "3"]]`,
		"\"Big\" shop\nuser,ip\nu1,2\n":                    `[["user" "ip"] ["u1" "2"]]`,
		"2 3\na 1 2 3\nb 4 5 6\n":                          `[["a" "1" "2" "3"] ["b" "4" "5" "6"]]`,
	} {
		if got, _, err := readAll(t, testkit.File(t, "t", content), Options{Blanks: true, Vectors: strings.HasPrefix(content, "2 3")}); err != nil || fmt.Sprintf("%q", got) != want {
			t.Errorf("%q: %q, %v", content, got, err)
		}
	}
	if got, _, _ := readAll(t, testkit.File(t, "t", "1 Main St\n2 High St\n"), Options{}); len(got[0]) != 1 {
		t.Errorf("addresses were cut: %q", got)
	}
}

// Any bytes give rows as wide as their header, in order, or an Error.
func FuzzOpen(f *testing.F) {
	for _, seed := range []string{"Title\n\na;b\n1;\"2\"\n", "% bip\n1 2 {x}\n\"3\" 4\n", "sep=;\r\na;b\r\n", `{"a":1}`, "\xff\xfea\x00"} {
		f.Add(seed, true, false)
	}
	f.Fuzz(func(t *testing.T, content string, blanks, lenient bool) {
		options := Options{Blanks: blanks}
		if lenient {
			options.Rejects = &Rejects{}
		}
		checkShape(t, testkit.File(t, "t", content), options)
	})
}

func TestRoundedIDs(t *testing.T) {
	for id, want := range map[string]bool{"1.23E+18": true, "1,23457E+17": true, "1E+15": true, "1.2345e+018": true, "1.2345678901234567E18": true,
		"1e+05": false, "1.000000000000000000e+00": false, "5.55E+09": true, "1e3": false, "12e18": false, "1.2.3e18": false, "a1E+15": false} {
		if IsRuined([]byte(id)) != want {
			t.Errorf("IsRuined(%s) is %v", id, !want)
		}
	}
	for cells, want := range map[string]string{
		"110101199003071000|110101199003072000|11010119900307123X": "110101199003071000",
		"110101199003071000|110101199003072000|110101199003071234": "",
		"110101199003071000|110101199003071000":                    "", // one id proves nothing
		"1700000001000000|1700000002000000|1700000003000000000":    "", // times, in small units
	} {
		found := testkit.Must(Scan(t.Context(), column(t, Options{}, cells), []int{1}, func(b *Batch) (Rounding, error) { return b.Rounding(1), nil }))
		if got := found[0].Zeroed(); got != want {
			t.Errorf("%s: %q", cells, got)
		}
	}
}
