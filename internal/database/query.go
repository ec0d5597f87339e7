package database

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"
)

// Kind is what a column's type adds to the Go type of its values.
type Kind int

// The kinds.
const (
	Other   Kind = iota
	Decimal      // a number, given as text
	Float32
	Date
	Padded // text with spaces added up to a fixed length
)

var kinds = map[string]Kind{"NUMERIC": Decimal, "DECIMAL": Decimal, "FLOAT4": Float32, "DATE": Date, "BPCHAR": Padded}

// Column is a column of a Result.
type Column struct {
	Name string
	Kind Kind
}

// Result is the rows of a running query.
type Result struct {
	Name    string // the table, or the first that the query names
	Columns []Column
	Values  []any // of the current row
	// Cancel stops the query. Unlike the methods, it may be called from any goroutine.
	Cancel func()

	db      *sql.DB
	session *sql.Conn
	rows    *sql.Rows
	targets []any
	err     error

	connection int64 // MySQL's number for the session, until its query has ended
}

var queryWords = map[string]bool{"select": true, "with": true, "table": true, "values": true}

// inspect refuses what is plainly not one query, and names its first table. The
// read-only session stops all changes to the data; this also stops the statements
// that such a session allows, which write a file or change a setting.
func (e *engine) inspect(query string) (table string, err error) {
	notOne := errors.New("is only ever read, so the query must be a single SELECT")
	last, selects := "", []bool{false} // for each open bracket, whether a SELECT is in it
	// Comments, quoted text, words and marks.
	tokens := regexp.MustCompile(`(?s)` + e.lexicon + `|--[^\n]*|/\*(?:[^!M].*?)??\*/|'[^']*'|"[^"]*"|` + "`[^`]*`" + `|[\pL\pN_$.]+|\S`)
	for _, token := range tokens.FindAllString(query, -1) {
		word := strings.ToLower(token)
		switch {
		case strings.HasPrefix(word, "--"), strings.HasPrefix(word, "/*"), len(word) > 1 && word[0] == '#', last == "" && word == "(", word == "\ufeff":
			continue
		case last == "" && !queryWords[word], last == ";" && word != ";", last == "into" && (word == "outfile" || word == "dumpfile"):
			return "", notOne
		case word == "select":
			selects[len(selects)-1] = true
		case word == "(":
			selects = append(selects, false)
		case word == ")" && len(selects) > 1:
			selects = selects[:len(selects)-1]
		case table == "" && last == "from" && selects[len(selects)-1]:
			table = strings.Trim(token, "\"`")
		}
		last = word
	}
	if last == "" {
		return "", notOne
	}
	return cmp.Or(table, "query"), nil
}

// Query starts the query, or with none reads the table, or with neither the database's only table.
func (a *Address) Query(ctx context.Context, query, table string) (_ *Result, err error) {
	r := &Result{Name: table}
	if query != "" {
		if r.Name, err = a.engine.inspect(query); err != nil {
			return nil, err
		}
	}
	ctx, r.Cancel = context.WithCancel(ctx)
	defer func() {
		if err != nil {
			r.Close()
		}
	}()
	if err := r.connect(ctx, a); err != nil {
		return nil, fmt.Errorf("cannot be opened (%s)%s", strings.Join(strings.Fields(err.Error()), " "), a.advice())
	}
	if query == "" {
		if query, err = r.wholeTable(ctx, a.engine); err != nil {
			return nil, err
		}
	}
	if r.rows, err = r.session.QueryContext(ctx, query); err != nil {
		return nil, refused(err)
	}
	types, err := r.rows.ColumnTypes()
	r.Values = make([]any, len(types))
	for c, t := range types {
		kind := kinds[t.DatabaseTypeName()]
		if a.engine == &sqlite && kind != Date { // there, any column may hold any value
			kind = Other
		}
		r.Columns, r.targets = append(r.Columns, Column{t.Name(), kind}), append(r.targets, &r.Values[c])
	}
	return r, err
}

func refused(err error) error {
	return fmt.Errorf("the query failed (%w); try it in the database's own client", err)
}

func (a *Address) advice() string {
	if a.engine == &sqlite {
		return "; check that the file is whole and readable"
	}
	return "; check the address, and the password, which may also be in " + a.engine.passwordVariable
}

func (r *Result) connect(ctx context.Context, a *Address) (err error) {
	if r.db, err = a.engine.open(a); err != nil {
		return err
	}
	r.session, err = r.db.Conn(ctx)
	for _, statement := range a.engine.setUp {
		if err == nil {
			_, err = r.session.ExecContext(ctx, statement)
		}
	}
	if err == nil && a.engine == &mySQL {
		err = r.session.QueryRowContext(ctx, "SELECT connection_id()").Scan(&r.connection)
	}
	return err
}

// wholeTable is the query for the table that r names, or for the only one.
func (r *Result) wholeTable(ctx context.Context, e *engine) (string, error) {
	rows, err := r.session.QueryContext(ctx, e.tables)
	if err != nil {
		return "", refused(err)
	}
	defer rows.Close()
	var tables []string
	for rows.Next() {
		tables = append(tables, "")
		if err := rows.Scan(&tables[len(tables)-1]); err != nil {
			return "", refused(err)
		}
	}
	if r.Name == "" && len(tables) == 1 {
		r.Name = tables[0]
	}
	if r.Name == "" {
		return "", fmt.Errorf("needs a --query, or a table's name after a #; the tables are %s", strings.Join(tables[:min(len(tables), 60)], ", "))
	}
	parts := []string{r.Name}
	if e != &sqlite {
		parts = strings.SplitN(r.Name, ".", 2)
	}
	for i, part := range parts {
		parts[i] = e.quote + strings.ReplaceAll(part, e.quote, e.quote+e.quote) + e.quote
	}
	return "SELECT * FROM " + strings.Join(parts, "."), rows.Err()
}

// Next moves to the next row, and sets Values.
func (r *Result) Next() bool {
	if r.err != nil || !r.rows.Next() {
		if r.Err() == nil {
			r.connection = 0
		}
		return false
	}
	r.err = r.rows.Scan(r.targets...)
	return r.err == nil
}

// Err is why the rows ended early, if they did.
func (r *Result) Err() error {
	if err := errors.Join(r.err, r.rows.Err()); err != nil {
		return refused(err)
	}
	return nil
}

// Close ends the query and the session. Nothing is committed.
func (r *Result) Close() {
	r.Cancel() // or the driver would first read the rows that are left
	if r.rows != nil {
		r.rows.Close()
	}
	if r.session != nil {
		r.session.Close()
	}
	if r.connection != 0 { // its driver only hangs up, and the server would work on
		ctx, cancel := context.WithTimeout(context.Background(), time.Second)
		defer cancel()
		r.db.ExecContext(ctx, fmt.Sprint("KILL QUERY ", r.connection))
	}
	if r.db != nil {
		r.db.Close()
	}
}
