package table

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"reflect"
	"strings"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/internal/testkit/testdb"
)

func eachEngine(t *testing.T, test func(t *testing.T, engine string, db *testdb.DB)) {
	for _, engine := range testdb.Engines {
		t.Run(engine, func(t *testing.T) { test(t, engine, testdb.New(t, engine)) })
	}
}

func TestDatabaseTypesReadAsTheirText(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine string, db *testdb.DB) {
		own := map[string][]string{
			"sqlite":   {"TEXT", "BLOB", "DATETIME", "x'00ff'", "'2024-03-04 23:30:00+08:00'", "DOUBLE"},
			"postgres": {"CHAR(8)", "BYTEA", "TIMESTAMPTZ", `'\x00ff'`, "'2024-03-04 23:30:00+08:00'", "REAL"},
			"mysql":    {"CHAR(8)", "VARBINARY(8)", "TIMESTAMP NULL", "x'00ff'", "'2024-03-04 15:30:00'", "FLOAT"},
		}[engine]
		db.Do(fmt.Sprintf("CREATE TABLE logins (id BIGINT, code %s, note TEXT, raw %s, at %s, day DATE, sum DECIMAL(10,3), big DOUBLE PRECISION, small %s)", own[0], own[1], own[2], own[5]),
			fmt.Sprintf("INSERT INTO logins VALUES (9007199254740993, '007', 'a,\"b\"\n\x1e\x1f张😀', %s, %s, '2024-03-04', 1.234, 1e15, 0.1)", own[3], own[4]),
			"INSERT INTO logins (id) VALUES (2)")
		cells, lines, err := readAll(t, db.Address, Options{Query: "SELECT * FROM logins ORDER BY id DESC;"})
		if err != nil {
			t.Fatal(err)
		}
		cells[1][4] = strings.NewReplacer("T", " ", "Z", "").Replace(cells[1][4])
		want := [][]string{strings.Fields("id code note raw at day sum big small"),
			{"9007199254740993", "007", "a,\"b\"\n\x1e\x1f张😀", "00ff", "2024-03-04 15:30:00", "2024-03-04", "1.234", "1000000000000000", "0.1"}, {"2", "", "", "", "", "", "", "", ""}}
		if !reflect.DeepEqual(cells, want) || lines[0] != 1 {
			t.Errorf("got %q on lines %v", cells, lines)
		}
		if got := numbersOf(t, db.Address+"#logins", Options{Decimal: "comma"}, 6); got != "[1.234 NaN]" {
			t.Errorf("a stored 1.234 is read as %s", got)
		}
	})
}

func TestADatabaseIsNeverChanged(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine string, db *testdb.DB) {
		db.Do("CREATE TABLE logins (id INT)", "INSERT INTO logins VALUES (1)")
		// The last ones look like queries, so that only the database can refuse them.
		attempts := append([]string{"DELETE FROM logins", "DROP TABLE logins", "SELECT 1; COMMIT; DELETE FROM logins"}, map[string][]string{
			"sqlite":   {"WITH x AS (SELECT 1) DELETE FROM logins RETURNING id", "SELECT 1 AS ['];DELETE FROM logins --']"},
			"postgres": {"WITH x AS (DELETE FROM logins RETURNING id) SELECT * FROM x", "SELECT wipe()", `SELECT E'\''; COMMIT; DELETE FROM logins --'`},
			"mysql":    {"SELECT wipe()", `SELECT '\''; COMMIT; DELETE FROM logins -- '`},
		}[engine]...)
		db.Do(map[string][]string{
			"postgres": {"CREATE FUNCTION wipe() RETURNS INT AS 'DELETE FROM logins RETURNING id' LANGUAGE SQL"},
			"mysql":    {"CREATE FUNCTION wipe() RETURNS INT BEGIN DELETE FROM logins; RETURN 1; END"},
		}[engine]...)
		for _, query := range attempts {
			if _, _, err := readAll(t, db.Address, Options{Query: query}); err == nil {
				t.Errorf("%s was run", query)
			}
		}
		if _, _, err := readAll(t, db.Address+"#logins; DELETE FROM logins", Options{}); err == nil {
			t.Error("a table's name was run as SQL")
		}
		if cells, _, err := readAll(t, db.Address, Options{}); err != nil || len(cells) != 2 {
			t.Errorf("the table now reads %v, %v", cells, err)
		}
	})
}

func TestDatabaseFaultsAreClearAndHoldNoPassword(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine string, db *testdb.DB) {
		db.Do("CREATE TABLE logins (id INT)", "CREATE TABLE orders (id INT)")
		fails := func(path, query string, parts ...string) {
			t.Helper()
			_, _, err := readAll(t, path, Options{Query: query})
			if testkit.Fails(t, err, parts...); db.Password != "" && strings.Contains(fmt.Sprintf("%v %#v", err, err), db.Password[5:]) {
				t.Errorf("the password is in: %v", err)
			}
		}
		fails(db.Address, "", "needs a --query", "logins, orders")
		fails(db.Address, "SELECT nothing FROM logins", "the query failed", "nothing")
		fails(db.Address+"#logins", "SELECT 1", "keep one of the two")
		if engine == "sqlite" {
			return
		}
		u := testkit.Must(url.Parse(db.Address))
		fails(strings.Replace(db.Address, "@", "wrong@", 1), "SELECT 1", "cannot be opened", "analyst@127.0.0.1", "the password")
		fails(fmt.Sprintf("%s://analyst:%s@%s%s", u.Scheme, db.Password, u.Host, u.Path), "SELECT 1", "is not a valid address", "%2F")
		fails(db.Address+"?sslmode=sometimes", "SELECT 1", "ssl")

		t.Setenv(map[string]string{"postgres": "PGPASSWORD", "mysql": "MYSQL_PWD"}[engine], db.Password)
		if _, _, err := readAll(t, Redact(db.Address)+"#orders", Options{}); err != nil {
			t.Errorf("with the password in the environment: %v", err)
		}
	})
}

func TestAQueryThatFailsLateIsNoShortTable(t *testing.T) {
	db := testdb.New(t, "postgres")
	_, _, err := readAll(t, db.Address, Options{Query: "SELECT n, 1 / (300000 - n) FROM generate_series(1, 400000) n"})
	testkit.Fails(t, err, "division by zero")
}

func TestAnEndlessQueryCanBeStopped(t *testing.T) {
	eachEngine(t, func(t *testing.T, engine string, db *testdb.DB) {
		query := "WITH RECURSIVE c(n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM c) SELECT n FROM c"
		if engine == "mysql" {
			query = "SELECT seq FROM seq_1_to_999999999999"
		}
		db.Do("CREATE TABLE logins (id INT)")
		ctx, cancel := context.WithCancel(t.Context())
		table := testkit.Must(Open(ctx, db.Address, Options{Query: query}))
		defer table.Close()
		if _, err := Scan(ctx, table, []int{0}, func(*Batch) (int, error) { cancel(); return 0, nil }); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
	})
}
