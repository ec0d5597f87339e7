package table

import (
	"context"
	"io"
	"math"
	"reflect"

	"github.com/parquet-go/parquet-go"
)

func (s Sheet) writeParquet(ctx context.Context, w io.Writer) error {
	// A struct, because a parquet.Group would put the columns in alphabetical order.
	fields := make([]reflect.StructField, len(s.Columns))
	for c, column := range s.Columns {
		kind := reflect.TypeFor[*float64]()
		if column.text != nil {
			kind = reflect.TypeFor[string]()
		} else if column.integer != nil {
			kind = reflect.TypeFor[int64]()
		}
		fields[c] = reflect.StructField{Name: "X" + column.name, Type: kind, Tag: reflect.StructTag(`parquet:"` + column.name + `"`)}
	}
	schema := parquet.SchemaOf(reflect.New(reflect.StructOf(fields)).Interface())
	writer := parquet.NewWriter(w, schema, parquet.Compression(&parquet.Snappy), parquet.MaxRowsPerRowGroup(1<<20))
	const piece = 1024
	rows := make([]parquet.Row, piece)
	for first := 0; first < s.Rows; first += piece {
		n := min(piece, s.Rows-first)
		for r := range n {
			rows[r] = rows[r][:0]
			for c := range s.Columns {
				rows[r] = append(rows[r], s.Columns[c].parquetValue(first+r, c))
			}
		}
		if _, err := writer.WriteRows(rows[:n]); err != nil {
			return err
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return writer.Close()
}

func (c *Column) parquetValue(row, position int) parquet.Value {
	switch {
	case c.text != nil:
		return parquet.ByteArrayValue(c.text(nil, row)).Level(0, 0, position)
	case c.integer != nil:
		return parquet.Int64Value(int64(c.integer(row))).Level(0, 0, position)
	}
	if x := c.real(row); !math.IsNaN(x) {
		return parquet.DoubleValue(x).Level(0, 1, position)
	}
	return parquet.NullValue().Level(0, 0, position)
}
