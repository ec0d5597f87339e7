package ringfinder_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/testkit/testdb"
	"github.com/ringfinder/ringfinder/table"
)

// shopTable is one of the example's tables, as text.
type shopTable struct {
	name    string
	columns []string
	rows    [][]string
}

func shopTables(t *testing.T) (tables []shopTable) {
	for _, name := range []string{"signups", "logins", "orders", "transfers"} {
		file := testkit.Must(table.Open(t.Context(), filepath.Join("examples", "shop", name+".csv"), table.Options{}))
		s := shopTable{name: name, columns: file.Columns}
		for _, row := range testkit.Must(file.Rows(t.Context(), file.AllColumns()...)) {
			s.rows = append(s.rows, row.Cells)
		}
		file.Close()
		tables = append(tables, s)
	}
	return tables
}

func isTimeColumn(name string) bool { return strings.HasSuffix(name, "time") }

func (s shopTable) save(t *testing.T, path string, rows [][]string) string {
	sheet := table.Sheet{Rows: len(rows), Raw: true}
	for c, name := range s.columns {
		kind := map[bool]table.Kind{true: table.FloatKind}[name == "amount"]
		sheet.Columns = append(sheet.Columns, table.Parsed(name, kind, func(r int) string { return rows[r][c] }))
	}
	os.MkdirAll(filepath.Dir(path), 0o777)
	testkit.Must(sheet.Save(t.Context(), path))
	return path
}

// addSheet stores times and amounts as a spreadsheet does, under a title.
func (s shopTable) addSheet(book *excelize.File) {
	book.NewSheet(s.name)
	book.SetCellStr(s.name, "A1", "Export of 4 March 2024")
	book.SetSheetRow(s.name, "A3", &s.columns)
	for r, row := range s.rows {
		cells := make([]any, len(row))
		for c, cell := range row {
			if cells[c] = cell; isTimeColumn(s.columns[c]) {
				cells[c] = testkit.Must(time.Parse(time.DateTime, cell))
			} else if s.columns[c] == "amount" {
				cells[c] = testkit.Must(strconv.ParseFloat(cell, 64))
			}
		}
		book.SetSheetRow(s.name, fmt.Sprint("A", 4+r), &cells)
	}
}

func (s shopTable) load(db *testdb.DB) {
	var definitions []string
	for _, name := range s.columns {
		kind := "TEXT"
		if name == "amount" {
			kind = "DECIMAL(12,2)"
		} else if isTimeColumn(name) {
			kind = "TIMESTAMP NULL"
		}
		definitions = append(definitions, name+" "+kind)
	}
	db.Do("CREATE TABLE " + s.name + " (" + strings.Join(definitions, ", ") + ")")
	db.Insert(s.name, s.rows)
}

// runOf finds rings with no roles given, and returns the run's files by name.
func runOf(t *testing.T, tables []shopTable, source func(s shopTable) event.Source) map[string]string {
	var options ringfinder.FindOptions
	for _, s := range tables {
		options.Tables = append(options.Tables, source(s))
	}
	found, err := ringfinder.Find(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	dir, files := t.TempDir(), map[string]string{}
	testkit.Must(found.Save(t.Context(), dir, ringfinder.SaveOptions{}))
	for _, entry := range testkit.Must(os.ReadDir(dir)) {
		files[entry.Name()] = string(testkit.Must(os.ReadFile(filepath.Join(dir, entry.Name()))))
	}
	return files
}

func TestEverySourceGivesTheSameRings(t *testing.T) {
	tables := shopTables(t)
	want := runOf(t, tables, func(s shopTable) event.Source {
		return event.Source{Path: filepath.Join("examples", "shop", s.name+".csv")}
	})
	if strings.Count(want["rings.csv"], "\n") < 10 {
		t.Fatalf("too few rings to compare: %s", want["rings.csv"])
	}
	check := func(t *testing.T, source func(s shopTable) event.Source) map[string]string {
		got := runOf(t, tables, source)
		for _, name := range []string{"rings.csv", "members.csv", "leads.csv"} {
			if got[name] != want[name] {
				t.Errorf("%s differs:\n%.600s\nwant\n%.600s", name, got[name], want[name])
			}
		}
		return got
	}
	for _, extension := range []string{".parquet", ".xlsx", ".jsonl", ".jsonl.gz", ".tsv.zst"} {
		t.Run(extension, func(t *testing.T) {
			check(t, func(s shopTable) event.Source {
				return event.Source{Path: s.save(t, filepath.Join(t.TempDir(), s.name+extension), s.rows)}
			})
		})
	}
	t.Run("one workbook", func(t *testing.T) {
		book, path := excelize.NewFile(), filepath.Join(t.TempDir(), "shop.xlsx")
		for _, s := range tables {
			s.addSheet(book)
		}
		book.SaveAs(path)
		got := check(t, func(s shopTable) event.Source { return event.Source{Path: path + "#" + s.name} })
		testkit.Contains(t, got["evidence.csv"], ",shop.xlsx#transfers,")
	})
	t.Run("parts", func(t *testing.T) {
		dir := t.TempDir()
		got := check(t, func(s shopTable) event.Source {
			s.save(t, filepath.Join(dir, s.name, "part-0.csv"), s.rows[:700])
			s.save(t, filepath.Join(dir, s.name, "part-1.csv"), s.rows[700:])
			return event.Source{Path: filepath.Join(dir, s.name)}
		})
		checkCitations(t, dir, got["evidence.csv"])
	})
	for _, engine := range testdb.Engines {
		t.Run(engine, func(t *testing.T) {
			db := testdb.New(t, engine)
			got := check(t, func(s shopTable) event.Source {
				if s.load(db); s.name == "logins" {
					return event.Source{Path: db.Address + "#logins"}
				}
				return event.Source{Path: db.Address, Options: table.Options{Query: "SELECT * FROM " + s.name + " ORDER BY 2 DESC"}}
			})
			testkit.Contains(t, got["run.json"], "SELECT * FROM orders", "#logins")
			for name, content := range got {
				if db.Password != "" && strings.Contains(content, db.Password[5:]) {
					t.Errorf("the password is in %s", name)
				}
			}
		})
	}
}

// checkCitations opens the part and the line that each fact cites, and looks there for its account.
func checkCitations(t *testing.T, dir, evidence string) {
	lines := map[string][]string{}
	for _, row := range testkit.Must(table.ReadColumns(t.Context(), testkit.File(t, "evidence.csv", evidence), "account", "file", "line")) {
		account, file := row.Cells[0], row.Cells[1]
		if lines[file] == nil {
			lines[file] = strings.Split(string(testkit.Must(os.ReadFile(filepath.Join(dir, file)))), "\n")
		}
		testkit.Contains(t, lines[file][testkit.Must(strconv.Atoi(row.Cells[2]))-1], account)
	}
	if len(lines) < 6 {
		t.Errorf("only %d parts are cited", len(lines))
	}
}
