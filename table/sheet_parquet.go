package table

import (
	"context"
	"fmt"
	"io"
	"math"
	"slices"

	"github.com/parquet-go/parquet-go"

	"github.com/ringfinder/ringfinder/internal/work"
)

// orderedGroup keeps the columns in their order, which a parquet.Group would make alphabetical.
type orderedGroup struct {
	parquet.Group
	fields []parquet.Field
}

func (g orderedGroup) Fields() []parquet.Field { return g.fields }

func (s Sheet) writeParquet(ctx context.Context, w io.Writer) error {
	kinds := [...]parquet.Node{TextKind: parquet.String(), IntKind: parquet.Optional(parquet.Int(64)), FloatKind: parquet.Optional(parquet.Leaf(parquet.DoubleType))}
	group := orderedGroup{Group: parquet.Group{}}
	for _, column := range s.Columns {
		if group.Group[column.Name] != nil {
			return fmt.Errorf("two columns are named %q, which Parquet does not allow", column.Name)
		}
		group.Group[column.Name] = kinds[column.Kind()]
		group.fields = append(group.fields, parquet.Group{column.Name: kinds[column.Kind()]}.Fields()...)
	}
	const groupRows = 1 << 20
	writer := parquet.NewWriter(w, parquet.NewSchema("ringfinder", group), parquet.Compression(&parquet.Snappy))
	for first := 0; first < s.Rows; first += groupRows {
		jobs := make([]func() error, len(s.Columns))
		for c, out := range writer.ColumnWriters() {
			jobs[c] = func() error { return s.Columns[c].writeParquet(out, c, first, min(s.Rows, first+groupRows)) }
		}
		if err := work.All(ctx, jobs...); err != nil {
			return err
		}
		if err := writer.Flush(); err != nil {
			return err
		}
	}
	return writer.Close()
}

func (c *Column) writeParquet(out *parquet.ColumnWriter, position, lo, hi int) error {
	values := make([]parquet.Value, min(1024, hi-lo))
	var text []byte
	for ; lo < hi; lo += len(values) {
		text, values = text[:0], values[:min(len(values), hi-lo)]
		for i := range values {
			if values[i] = parquet.NullValue().Level(0, 0, position); c.text != nil {
				start := len(text)
				text = c.text(slices.Grow(text, 1), lo+i)
				values[i] = parquet.ByteArrayValue(text[start:]).Level(0, 0, position)
			} else if c.integer != nil {
				if n := c.integer(lo + i); n != Absent {
					values[i] = parquet.Int64Value(int64(n)).Level(0, 1, position)
				}
			} else if x := c.real(lo + i); !math.IsNaN(x) {
				values[i] = parquet.DoubleValue(x).Level(0, 1, position)
			}
		}
		if _, err := out.WriteRowValues(values); err != nil {
			return err
		}
	}
	return nil
}
