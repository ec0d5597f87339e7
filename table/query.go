package table

import (
	"bytes"
	"fmt"
	"strconv"
	"time"

	"github.com/ringfinder/ringfinder/internal/database"
)

const sqliteMagic = "SQLite format 3\x00"

// openQuery makes the result of a query the file's content, so that its hash is that of the rows.
func openQuery(f *File, options Options, table string) (_ source, name string, err error) {
	switch {
	case options.Sheet != "":
		return nil, "", &Error{File: f.Path, Problem: "is a database, so it has no sheets", Fix: "give a --query, or name a table after a #"}
	case options.Query != "" && table != "":
		return nil, "", &Error{File: f.Path, Problem: "names a table and has a query too", Fix: "keep one of the two"}
	case f.spool != nil:
		return nil, "", &Error{File: f.Path, Problem: "is an SQLite database, which cannot come through a pipe", Fix: "name its file"}
	case f.server == nil:
		f.server = database.SQLite(f.Path)
	}
	fail := func(err error) error {
		if err == nil || f.ctx.Err() != nil {
			return f.ctx.Err()
		}
		return &Error{File: f.Path, Problem: MaskCards(err.Error())}
	}
	result, err := f.server.Query(f.ctx, options.Query, table)
	if err != nil {
		return nil, "", fail(err)
	}
	f.size, f.encoding = 0, ""
	f.spool = newSpool(f.ctx, writeRecords(func(r *recordWriter) error { return fail(writeResult(r, result)) }))
	f.spool.abort = result.Cancel
	s, err := openRecords(f)
	return s, result.Name, err
}

func writeResult(r *recordWriter, result *database.Result) error {
	defer result.Close()
	for _, column := range result.Columns {
		r.text([]byte(column.Name))
	}
	var plain []byte
	for err := r.endRow(); result.Next(); err = r.endRow() {
		if err != nil {
			return err
		}
		for c, value := range result.Values {
			plain = writeValue(r, plain[:0], value, result.Columns[c].Kind)
		}
	}
	return result.Err()
}

// writeValue spells a value as the Parquet reader does, so that both give the same ids. It returns its scratch space.
func writeValue(r *recordWriter, plain []byte, value any, kind database.Kind) []byte {
	switch v := value.(type) {
	case nil:
	case string:
		return writeSpelled(r, append(plain, v...), kind)
	case []byte:
		return writeSpelled(r, append(plain, v...), kind)
	case int64:
		plain = strconv.AppendInt(plain, v, 10)
	case float32:
		plain = appendFloat(plain, float64(v), 32, 1<<24)
	case float64:
		if kind == database.Float32 {
			plain = appendFloat(plain, v, 32, 1<<24)
		} else {
			plain = appendFloat(plain, v, 64, 1<<53)
		}
	case time.Time:
		if kind == database.Date && v.Equal(v.Truncate(24*time.Hour)) {
			plain = v.AppendFormat(plain, time.DateOnly)
		} else {
			plain = v.UTC().AppendFormat(plain, time.RFC3339Nano)
		}
	default:
		plain = fmt.Append(plain, v)
	}
	r.plain(plain)
	return plain
}

func writeSpelled(r *recordWriter, text []byte, kind database.Kind) []byte {
	switch kind {
	case database.Decimal:
		r.plain(text)
	case database.Padded:
		r.text(bytes.TrimRight(text, " "))
	default:
		r.text(text)
	}
	return text
}
