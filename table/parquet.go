package table

import (
	"context"
	"fmt"
	"io"
	"math"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/ringfinder/ringfinder/internal/work"
)

const parquetBatchRows = 16 << 10

// parquetSource decodes the wanted columns of a Parquet file into text.
type parquetSource struct {
	table   *Table
	stream  io.Reader // the file from its start, for the hash
	file    *parquet.File
	leaves  []parquet.LeafColumn
	group   int   // the next row group to open
	left    int64 // rows left in the open one
	row     int
	readers []parquet.ColumnChunkValueReader
}

// decoding turns the panics with which parquet-go meets some damaged files into errors.
func decoding(path string, decode func() error) (err error) {
	defer func() {
		if cause := recover(); cause != nil {
			err = unreadable(path, fmt.Errorf("%v", cause))
		}
	}()
	if err := decode(); err != nil {
		return unreadable(path, err)
	}
	return nil
}

func openParquet(t *Table, stream io.Reader) error {
	s := &parquetSource{table: t, stream: stream}
	err := decoding(t.Path, func() (err error) {
		if s.file, err = parquet.OpenFile(t.file, t.size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
			return err
		}
		for _, path := range s.file.Schema().Columns() {
			if leaf, _ := s.file.Schema().Lookup(path...); leaf.MaxRepetitionLevel == 0 { // lists and maps are no columns
				s.leaves, t.Columns = append(s.leaves, leaf), append(t.Columns, strings.TrimSpace(strings.Join(path, ".")))
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	if len(t.Columns) == 0 {
		return &Error{File: t.Path, Problem: "has only lists and maps", Fix: "export one row for each item"}
	}
	if s.file.NumRows() > MaxRows {
		return &Error{File: t.Path, Problem: fmt.Sprintf("has more than %d rows", MaxRows), Fix: "split it"}
	}
	t.source = s
	return s.takeSample()
}

func (s *parquetSource) takeSample() error {
	peek, b, columns := *s, &Batch{table: s.table}, s.table.AllColumns()
	defer peek.closeReaders()
	if err := peek.decode(context.Background(), b, columns, sampleRows); err != nil && err != io.EOF {
		return err
	}
	for _, row := range b.rows(columns) {
		s.table.Sample = append(s.table.Sample, row.Cells)
	}
	return nil
}

func (s *parquetSource) fetch(ctx context.Context, b *Batch, columns []int) error {
	err := s.decode(ctx, b, columns, parquetBatchRows)
	if err == nil {
		s.table.read.Store(int64(float64(s.table.size) * float64(s.row) / float64(s.file.NumRows())))
	} else if err == io.EOF && s.table.digest != nil {
		if _, err := io.Copy(io.Discard, s.stream); err != nil {
			return unreadable(s.table.Path, err)
		}
	}
	return err
}

func (s *parquetSource) split(*Batch) error { return nil }

func (s *parquetSource) decode(ctx context.Context, b *Batch, columns []int, most int64) error {
	for s.left <= 0 {
		if err := s.nextGroup(columns); err != nil {
			return err
		}
	}
	rows := int(min(s.left, most))
	b.Lines = b.Lines[:0]
	for r := range rows {
		b.Lines = append(b.Lines, int32(s.row+r+1))
	}
	s.row, s.left = s.row+rows, s.left-int64(rows)
	if b.columns == nil {
		b.columns = make([]Cells, len(s.leaves))
	}
	var jobs []func() error
	for c, reader := range s.readers {
		if reader != nil {
			jobs = append(jobs, func() error {
				return decoding(s.table.Path, func() error {
					return readCells(&b.columns[c], reader, rows, valueFormat(s.leaves[c].Node.Type()))
				})
			})
		}
	}
	return work.All(ctx, jobs...)
}

func (s *parquetSource) nextGroup(columns []int) error {
	s.closeReaders()
	if s.group == len(s.file.RowGroups()) {
		return io.EOF
	}
	return decoding(s.table.Path, func() error {
		group := s.file.RowGroups()[s.group]
		s.group, s.left = s.group+1, group.NumRows()
		s.readers = make([]parquet.ColumnChunkValueReader, len(s.leaves))
		for _, c := range columns {
			s.readers[c] = parquet.NewColumnChunkValueReader(group.ColumnChunks()[s.leaves[c].ColumnIndex])
		}
		return nil
	})
}

func (s *parquetSource) closeReaders() {
	for _, reader := range s.readers {
		if reader != nil {
			reader.Close()
		}
	}
	s.readers = nil
}

func readCells(cells *Cells, reader parquet.ValueReader, rows int, format appendValue) error {
	text, spans := cells.text[:0], cells.spans[:0]
	values := make([]parquet.Value, 1024)
	for len(spans) < rows {
		n, err := reader.ReadValues(values[:min(len(values), rows-len(spans))])
		if n == 0 {
			return fmt.Errorf("a column ends early: %w", err)
		}
		for _, v := range values[:n] {
			lo := len(text)
			if !v.IsNull() {
				text = format(text, v)
			}
			spans = append(spans, span{uint32(lo), uint32(len(text))})
		}
		if uint64(len(text)) > math.MaxUint32 {
			return fmt.Errorf("%d cells hold more than 4 GB", rows)
		}
	}
	*cells = Cells{text, spans, 1}
	return nil
}
