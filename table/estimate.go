package table

import (
	"context"
	"io"
)

// Size is the bytes of the table's files, as they are stored. A pipe or a query has none.
func (t *Table) Size() (bytes int64) {
	for _, p := range t.Parts {
		bytes += p.file.size
	}
	return bytes
}

// EstimateRows goes by the first few megabytes, after which the table can still be read. It is 0 if the table has no Size,
// or a fault that reading it will report.
func (t *Table) EstimateRows(ctx context.Context) (rows float64) {
	const enough = 8 << 20
	c, b := &cursor{Table: t, columns: []int{0}, total: t.Size()}, &Batch{table: t}
	for c.total > 0 {
		if err := c.fetch(ctx, b); err == io.EOF {
			break
		} else if err != nil || b.split() != nil {
			return 0
		}
		rows += float64(b.Len())
		if done := c.done + t.Parts[c.part].file.read.Load(); done >= enough {
			return rows * float64(c.total) / float64(done)
		}
	}
	return rows
}
