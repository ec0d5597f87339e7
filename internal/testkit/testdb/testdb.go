// Package testdb fills the databases that tests and benchmarks read.
package testdb

import (
	"crypto/rand"
	"database/sql"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	_ "github.com/go-sql-driver/mysql" // these register the drivers
	_ "github.com/jackc/pgx/v5/stdlib"
	_ "modernc.org/sqlite"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

// Engines are the kinds of database.
var Engines = []string{"sqlite", "postgres", "mysql"}

// DB is an empty database of a test's own, with a connection that can write.
type DB struct {
	*sql.DB
	Address  string // as a user would give it
	Password string
	t        testing.TB
}

// New makes a database. The servers are those that .ci/databases starts.
func New(t testing.TB, engine string) *DB {
	t.Helper()
	if engine == "sqlite" {
		path := filepath.Join(t.TempDir(), "shop #1?.db")
		return open(t, "sqlite", (&url.URL{Scheme: "file", Path: filepath.ToSlash(path)}).String(), path, "")
	}
	server := os.Getenv("RINGFINDER_" + strings.ToUpper(engine))
	if server == "" {
		testkit.Lacks(t, "there is no "+engine+" server; run the tests under .ci/databases")
	}
	u := testkit.Must(url.Parse(server))
	password, _ := u.User.Password()
	connect := func() *DB {
		if engine == "mysql" {
			return open(t, "mysql", fmt.Sprintf("%s:%s@tcp(%s)%s?time_zone=%%27%%2B00:00%%27", u.User.Username(), password, u.Host, u.Path), u.String(), password)
		}
		return open(t, "pgx", u.String(), u.String(), password)
	}
	name := "shop_" + strings.ToLower(rand.Text()[:8])
	connect().Do("CREATE DATABASE " + name + map[string]string{"mysql": " CHARACTER SET utf8mb4"}[engine])
	u.Path = "/" + name
	return connect()
}

func open(t testing.TB, driver, source, address, password string) *DB {
	db := &DB{testkit.Must(sql.Open(driver, source)), address, password, t}
	t.Cleanup(func() { db.Close() })
	return db
}

// Do runs statements that must succeed.
func (db *DB) Do(statements ...string) {
	db.t.Helper()
	for _, statement := range statements {
		if _, err := db.Exec(statement); err != nil {
			db.t.Fatalf("%.200s: %v", statement, err)
		}
	}
}

// Insert adds rows to a table. An empty cell is NULL. No cell may hold a backslash.
func (db *DB) Insert(table string, rows [][]string) {
	db.t.Helper()
	for chunk := range slices.Chunk(rows, 2000) {
		var tuples []string
		for _, row := range chunk {
			cells := make([]string, len(row))
			for c, cell := range row {
				if cells[c] = "'" + strings.ReplaceAll(cell, "'", "''") + "'"; cell == "" {
					cells[c] = "NULL"
				}
			}
			tuples = append(tuples, "("+strings.Join(cells, ",")+")")
		}
		db.Do("INSERT INTO " + table + " VALUES " + strings.Join(tuples, ","))
	}
}
