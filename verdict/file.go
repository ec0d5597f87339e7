package verdict

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/ringfinder/ringfinder/internal/database"
)

// applicationID marks the file as ours: "RFVD".
const applicationID = 0x52465644

// migrations[i] takes the schema from version i to the next. Never change one: add another.
var migrations = []string{`
	CREATE TABLE verdicts (
		id        INTEGER PRIMARY KEY AUTOINCREMENT,
		decision  TEXT NOT NULL CHECK (decision IN ('confirm', 'dismiss', 'harmless', 'note')),
		ring      TEXT NOT NULL,
		account   TEXT NOT NULL,
		field     TEXT NOT NULL,
		value     TEXT NOT NULL,
		note      TEXT NOT NULL,
		made_by   TEXT NOT NULL,
		made_at   INTEGER NOT NULL, -- milliseconds since 1970
		undone_by TEXT NOT NULL DEFAULT '',
		undone_at INTEGER,
		seen      TEXT NOT NULL     -- JSON: the ring's members, grade and score when it was decided on
	) STRICT`,
}

// File is an open file of verdicts. Several programs may have one open.
type File struct {
	path string
	db   *sql.DB
	info fs.FileInfo
}

// Open opens the file, and brings its schema up to date. With create it makes one, private to its owner, if there is none.
func Open(ctx context.Context, path string, create bool) (*File, error) {
	if _, err := os.Stat(path); errors.Is(err, fs.ErrNotExist) && create {
		// SQLite gives its side files the mode of this one.
		made, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
		if err != nil {
			return nil, err
		}
		made.Close()
	}
	info, err := os.Stat(path)
	if err != nil {
		return nil, err
	}
	// A rollback journal keeps all that is committed in the one file, so that copying it is a backup. EXTRA also syncs the journal's removal.
	db, err := database.OpenSQLite(path, "mode=rw&_txlock=immediate&_pragma=busy_timeout(10000)&_pragma=synchronous(EXTRA)")
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(1)
	f := &File{path, db, info}
	if err := f.migrate(ctx); err != nil {
		db.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return f, nil
}

type querier interface {
	QueryRowContext(ctx context.Context, query string, args ...any) *sql.Row
}

func schemaVersion(ctx context.Context, q querier) (version int, err error) {
	var id, tables int
	err = q.QueryRowContext(ctx, "SELECT *, (SELECT count(*) FROM sqlite_schema) FROM pragma_user_version, pragma_application_id").Scan(&version, &id, &tables)
	switch {
	case err != nil:
		return 0, fmt.Errorf("cannot be read as verdicts (%w); restore it from a copy, or name another with --verdicts", err)
	case id != applicationID && (tables > 0 || version != 0), version < 0:
		return 0, errors.New("is some other database, so it is left alone; name another with --verdicts")
	case version > len(migrations):
		return 0, fmt.Errorf("was written by a newer ringfinder (schema %d; this one knows %d); upgrade", version, len(migrations))
	}
	return version, nil
}

// migrate takes all its steps or none.
func (f *File) migrate(ctx context.Context) error {
	if version, err := schemaVersion(ctx, f.db); err != nil || version == len(migrations) {
		return err
	}
	tx, err := f.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer tx.Rollback()
	version, err := schemaVersion(ctx, tx) // another program may have been quicker
	for ; err == nil && version < len(migrations); version++ {
		_, err = tx.ExecContext(ctx, fmt.Sprintf("%s; PRAGMA application_id = %d; PRAGMA user_version = %d", migrations[version], applicationID, version+1))
	}
	if err != nil {
		return err
	}
	return tx.Commit()
}

// Moved reports whether its path now leads to another file, or to none.
func (f *File) Moved() bool {
	now, err := os.Stat(f.path)
	return errors.Is(err, fs.ErrNotExist) || err == nil && !os.SameFile(now, f.info)
}

// Close closes the file.
func (f *File) Close() error { return f.db.Close() }

// Add stores a verdict, and returns it with its id and time.
func (f *File) Add(ctx context.Context, v Verdict) (Verdict, error) {
	seen, err := json.Marshal(v.Seen)
	if err != nil {
		return v, err
	}
	v.At = time.UnixMilli(time.Now().UnixMilli()).UTC()
	result, err := f.db.ExecContext(ctx, "INSERT INTO verdicts (decision, ring, account, field, value, note, made_by, made_at, seen) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)",
		v.Decision, v.Ring, v.Account, v.Field, v.Value, v.Note, v.By, v.At.UnixMilli(), string(seen))
	if err == nil {
		v.ID, err = result.LastInsertId()
	}
	return v, err
}

// Undo marks a verdict as undone, unless it is already.
func (f *File) Undo(ctx context.Context, id int64, by string) error {
	_, err := f.db.ExecContext(ctx, "UPDATE verdicts SET undone_by = ?, undone_at = ? WHERE id = ? AND undone_at IS NULL", by, time.Now().UnixMilli(), id)
	return err
}

// Update brings a log, which may be nil, up to date with the file. It leaves the one given as it was.
func (f *File) Update(ctx context.Context, log []Verdict) (_ []Verdict, changed bool, err error) {
	var last int64
	undone := 0
	for _, v := range log {
		if last = v.ID; !v.UndoneAt.IsZero() {
			undone++
		}
	}
	var kept, undoneNow int // fewer are kept if an older copy was written over the file
	if err := f.db.QueryRowContext(ctx, "SELECT count(*), count(undone_at) FROM verdicts WHERE id <= ?", last).Scan(&kept, &undoneNow); err != nil {
		return nil, false, fmt.Errorf("%s: %w", f.path, err)
	} else if changed = kept != len(log) || undoneNow != undone; changed {
		log, last = nil, 0
	}
	rows, err := f.db.QueryContext(ctx, "SELECT id, decision, ring, account, field, value, note, made_by, made_at, undone_by, undone_at, seen FROM verdicts WHERE id > ? ORDER BY id", last)
	if err != nil {
		return nil, false, fmt.Errorf("%s: %w", f.path, err)
	}
	defer rows.Close()
	for log = log[:len(log):len(log)]; rows.Next(); changed = true {
		var v Verdict
		var made int64
		var undone sql.NullInt64
		var seen []byte
		if err = rows.Scan(&v.ID, &v.Decision, &v.Ring, &v.Account, &v.Field, &v.Value, &v.Note, &v.By, &made, &v.UndoneBy, &undone, &seen); err == nil {
			err = json.Unmarshal(seen, &v.Seen)
		}
		if err != nil {
			return nil, false, fmt.Errorf("%s: verdict %d: %w", f.path, v.ID, err)
		}
		if v.At = time.UnixMilli(made).UTC(); undone.Valid {
			v.UndoneAt = time.UnixMilli(undone.Int64).UTC()
		}
		log = append(log, v)
	}
	return log, changed, rows.Err()
}

// Read is the whole log of a file.
func Read(ctx context.Context, path string) ([]Verdict, error) {
	f, err := Open(ctx, path, false)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no file of verdicts %s; `ringfinder serve --verdicts` makes one", path)
	} else if err != nil {
		return nil, err
	}
	defer f.Close()
	log, _, err := f.Update(ctx, nil)
	return log, err
}
