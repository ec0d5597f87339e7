package table

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strings"

	"github.com/parquet-go/parquet-go"

	"github.com/ringfinder/ringfinder/internal/work"
)

const parquetMagic = "PAR1"

// parquetSource decodes the wanted columns of a Parquet file into text.
type parquetSource struct {
	Header
	stored  *File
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

func openParquet(f *File) (*parquetSource, error) {
	size, err := f.length(math.MaxInt64)
	if err != nil {
		return nil, err
	}
	s, unpacked := &parquetSource{stored: f}, 0.0
	var lists []string
	err = decoding(f.Path, func() (err error) {
		if s.file, err = parquet.OpenFile(storage{f}, size, parquet.SkipPageIndex(true), parquet.SkipBloomFilters(true)); err != nil {
			return err
		}
		for _, path := range s.file.Schema().Columns() {
			if leaf, _ := s.file.Schema().Lookup(path...); leaf.MaxRepetitionLevel == 0 {
				s.leaves, s.Columns = append(s.leaves, leaf), append(s.Columns, strings.TrimSpace(strings.Join(path, ".")))
			} else {
				lists = append(lists, path[0])
			}
		}
		for _, group := range s.file.Metadata().RowGroups {
			unpacked += float64(max(group.TotalByteSize, group.NumRows))
		}
		return checkExpansion(f.Path, unpacked, size)
	})
	if err = cmp.Or(err, s.noteLists(f.Path, slices.Compact(lists))); err != nil {
		return nil, err
	}
	if s.file.NumRows() > MaxRows {
		return nil, &Error{File: f.Path, Problem: fmt.Sprintf("has more than %d rows", MaxRows), Fix: "split it"}
	}
	defer s.closeReaders()
	return s, sampleSource(f, s)
}

func (s *parquetSource) header() *Header { return &s.Header }

func (s *parquetSource) begin(bool) error {
	s.group, s.left, s.row = 0, 0, 0
	return nil
}

func (s *parquetSource) split(*Batch) error { return nil }

func (s *parquetSource) fetch(ctx context.Context, b *Batch) error {
	for s.left <= 0 {
		if err := s.nextGroup(b.wanted); err != nil {
			return err
		}
	}
	most := min(16<<10, 16*sampleSize(len(b.wanted)))
	if s.row == 0 { // all that a sample needs
		most = sampleSize(len(s.Columns))
	}
	rows := int(min(s.left, int64(most)))
	for r := range rows {
		b.Lines = append(b.Lines, int32(s.row+r+1))
	}
	s.row, s.left = s.row+rows, s.left-int64(rows)
	s.stored.read.Store(int64(float64(s.stored.size) * float64(s.row) / float64(s.file.NumRows())))
	if b.owner != s {
		b.own, b.owner = make([]Cells, len(s.leaves)), s
	}
	var jobs []func() error
	for c, reader := range s.readers {
		if reader != nil {
			jobs = append(jobs, func() error {
				return decoding(s.stored.Path, func() error {
					return readCells(&b.own[c], reader, rows, s.leaves[c].Node.Type())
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
	return decoding(s.stored.Path, func() error {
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

func readCells(cells *Cells, reader parquet.ValueReader, rows int, kind parquet.Type) error {
	text, spans, format := cells.text[:0], cells.spans[:0], valueFormat(kind)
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
	*cells = Cells{text, spans, 1, !holdsText(kind)}
	return nil
}
