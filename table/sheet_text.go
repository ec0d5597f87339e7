package table

import (
	"bytes"
	"context"
	"io"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

func (s Sheet) writeDelimited(ctx context.Context, w io.Writer, delimiter byte) (int, error) {
	var guarded atomic.Int64
	finish := func(line []byte, start int) []byte {
		if !s.Raw && needsGuard(line[start:]) {
			line = append(line[:start], "'"+string(line[start:])...)
			guarded.Add(1)
		}
		return quoteFrom(line, start)
	}
	var header []byte
	for _, column := range s.Columns {
		header = append(finish(append(header, column.Name...), len(header)), delimiter)
	}
	header[len(header)-1] = '\n'
	if _, err := w.Write(header); err != nil {
		return 0, err
	}
	err := s.WriteRows(ctx, w, func(line []byte, row int) []byte {
		for c := range s.Columns {
			start := len(line)
			if line = s.Columns[c].Append(line, row); s.Columns[c].text != nil {
				line = finish(line, start)
			}
			line = append(line, delimiter)
		}
		line[len(line)-1] = '\n'
		return line
	})
	return int(guarded.Load()), err
}

// quoteFrom quotes the cell line[start:] if any common delimiter would split it:
// a spreadsheet set to semicolons must not find a formula in its second half.
func quoteFrom(line []byte, start int) []byte {
	for _, c := range line[start:] {
		if c == ',' || c == '"' || c == ';' || c < ' ' {
			escaped := bytes.ReplaceAll(line[start:], []byte(`"`), []byte(`""`))
			return append(append(append(line[:start], '"'), escaped...), '"')
		}
	}
	return line
}

func (s Sheet) writeJSON(ctx context.Context, w io.Writer) error {
	keys := make([][]byte, len(s.Columns))
	for c, column := range s.Columns {
		keys[c] = append(gjson.AppendJSONString([]byte{','}, column.Name), ':')
	}
	keys[0][0] = '{'
	return s.WriteRows(ctx, w, func(line []byte, row int) []byte {
		for c := range s.Columns {
			line = append(line, keys[c]...)
			start := len(line)
			if line = s.Columns[c].Append(line, row); s.Columns[c].text != nil {
				line = EscapeFrom(line, start, func(dst, text []byte) []byte { return gjson.AppendJSONString(dst, borrow(text)) })
			} else if len(line) == start {
				line = append(line, "null"...)
			}
		}
		return append(line, "}\n"...)
	})
}

// EscapeFrom replaces line[start:] by what escape appends for it, with no second buffer.
func EscapeFrom(line []byte, start int, escape func(dst, text []byte) []byte) []byte {
	end := len(line)
	line = escape(line, line[start:end])
	return append(line[:start], line[end:]...)
}
