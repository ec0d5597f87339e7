package table

import (
	"context"
	"io"
	"slices"
	"sync"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Scan calls visit on batches of rows, in parallel, and returns the results in
// file order. Only the given columns may be read, and the batch is reused when
// visit returns. Of several errors, the one earliest in the table is returned.
func Scan[T any](ctx context.Context, t *Table, columns []int, visit func(b *Batch) (T, error)) ([]T, error) {
	if t.options.Rejects != nil {
		columns = t.AllColumns() // a rejected row is written whole
	}
	type visited struct {
		result  T
		kept    int
		rejects []Reject
	}
	batches, err := pass(ctx, &cursor{Table: t, columns: columns, last: true}, func(b *Batch) (visited, error) {
		result, err := visit(b)
		slices.SortStableFunc(b.rejects, func(x, y Reject) int { return x.Line - y.Line })
		return visited{result, b.Len(), b.rejects}, err
	})
	if err != nil {
		return nil, err
	}
	results, kept := make([]T, len(batches)), 0
	var rejects []Reject
	for i, b := range batches {
		results[i], kept, rejects = b.result, kept+b.kept, append(rejects, b.rejects...)
	}
	if t.rejected = len(rejects); t.rejected > 0 && kept == 0 {
		return nil, rejects[0].Error // the fault is then with the table, not with some rows
	} else if t.rejected > 0 {
		t.options.Rejects.Rows = append(t.options.Rejects.Rows, rejects...)
	}
	return results, nil
}

// Preview is a Scan after which the table can be read again. It records no rejects.
func Preview[T any](ctx context.Context, t *Table, columns []int, visit func(b *Batch) (T, error)) ([]T, error) {
	return pass(ctx, &cursor{Table: t, columns: columns}, visit)
}

// cursor is a pass's place among the parts.
type cursor struct {
	*Table
	columns     []int
	last        bool
	part        int
	wanted      []int // the columns in the terms of that part; nil until it has begun
	done, total int64
}

func (c *cursor) fetch(ctx context.Context, b *Batch) error {
	for ; c.part < len(c.Parts); c.part, c.wanted = c.part+1, nil {
		p := c.Parts[c.part]
		if c.wanted == nil {
			if err := c.begin(p); err != nil {
				return err
			}
		}
		b.Part, b.Lines, b.wanted, b.rejects = c.part, b.Lines[:0], c.wanted, nil
		if err := p.source.fetch(ctx, b); err != io.EOF {
			work.Report(ctx, "reading "+c.Name, c.done+p.file.read.Load(), c.total)
			return err
		}
		var err error
		if p.SHA256, err = p.file.sum(); err != nil {
			return err
		}
		if c.done += p.file.size; len(c.Parts) > 1 {
			p.file.rest()
		}
	}
	return io.EOF
}

func (c *cursor) begin(p *Part) error {
	c.wanted = []int{}
	for _, column := range c.columns {
		if at := p.places[column]; at >= 0 && at < len(p.source.header().Columns) {
			c.wanted = append(c.wanted, at)
		}
	}
	slices.Sort(c.wanted)
	c.wanted = slices.Compact(c.wanted)
	if err := p.file.wake(); err != nil {
		return err
	}
	return p.source.begin(c.last)
}

func pass[T any](ctx context.Context, c *cursor, visit func(b *Batch) (T, error)) ([]T, error) {
	var (
		mutex    sync.Mutex
		results  []T
		ended    bool
		failure  error
		failedAt int
	)
	c.total = c.Size()
	fetch := func(b *Batch) (at int, err error) {
		mutex.Lock()
		defer mutex.Unlock()
		if ended {
			return 0, io.EOF
		}
		err = c.fetch(ctx, b)
		if ended = err != nil; err != io.EOF {
			results = append(results, *new(T))
		}
		return len(results) - 1, err
	}
	err := work.Each(ctx, work.Threads(ctx), func(int, int) {
		b := &Batch{table: c.Table}
		for ctx.Err() == nil {
			at, err := fetch(b)
			if err == io.EOF {
				return
			}
			var result T
			if err == nil {
				// The rows before a broken one are visited too: they may hold an earlier fault.
				splitErr := b.split()
				if result, err = visit(b); b.fault != nil {
					err = b.fault
				} else if err == nil {
					err = splitErr
				}
			}
			mutex.Lock()
			results[at] = result
			if err != nil && (failure == nil || at < failedAt) {
				ended, failure, failedAt = true, err, at
			}
			mutex.Unlock()
		}
	})
	if err != nil {
		return nil, err
	}
	return results, failure
}

// Row is a row of text.
type Row struct {
	Line  int
	Cells []string
}

// Rows reads the given columns of a small table as text, with each row's line.
func (t *Table) Rows(ctx context.Context, columns ...int) ([]Row, error) {
	parts, err := Scan(ctx, t, columns, func(b *Batch) ([]Row, error) { return b.rows(columns), nil })
	return work.Join(parts), err
}

// ReadColumns reads the named columns of a small table as text.
func ReadColumns(ctx context.Context, path string, names ...string) ([]Row, error) {
	t, err := Open(ctx, path, Options{})
	if err != nil {
		return nil, err
	}
	defer t.Close()
	columns := make([]int, len(names))
	for i, name := range names {
		if columns[i], err = t.Column(name); err != nil {
			return nil, err
		}
	}
	return t.Rows(ctx, columns...)
}
