package review

import (
	"context"
	"errors"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

// Cell is one of a source row.
type Cell struct {
	Column string `json:"column"`
	Role   string `json:"role"`
	Value  string `json:"value"`
}

// ErrNoSource is what Row fails with. It names no path, since those who ask may be elsewhere.
var ErrNoSource = errors.New("the table is no longer where and as the run read it, or it was no file")

// Row reads the row that a fact cites, if its file is as the run read it. It has only the columns that had a role, and card numbers are masked.
func (r *Run) Row(ctx context.Context, f Fact) ([]Cell, error) {
	for _, t := range r.Manifest.Tables {
		part := slices.IndexFunc(t.Parts, func(p event.Part) bool { return p.Name == f.File })
		if (part >= 0 || t.Name == f.File) && table.AreRegularFiles(t.Path) {
			cells, err := r.readRow(ctx, t, max(0, part), f.Line)
			if err != nil || cells == nil {
				break
			}
			return cells, nil
		}
	}
	return nil, ErrNoSource
}

func (r *Run) readRow(ctx context.Context, t link.TableSurvey, part, line int) (cells []Cell, err error) {
	if t.Hash = true; t.Rejected > 0 {
		t.Rejects = &table.Rejects{}
	}
	source, err := table.Open(ctx, t.Path, t.Options)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	var columns []int
	for _, slot := range t.Slots() {
		for _, name := range slot.Columns() {
			if c := source.Lookup(name); c >= 0 && slot.Role != "ignore" && !slices.Contains(columns, c) {
				columns, cells = append(columns, c), append(cells, Cell{Column: name, Role: slot.Role})
			}
		}
	}
	found, err := table.Scan(ctx, source, columns, func(b *table.Batch) (bool, error) {
		row, has := slices.BinarySearch(b.Lines, int32(line))
		for i := 0; i < len(columns) && has && b.Part == part; i++ {
			cells[i].Value = r.mask(cells[i], string(b.Column(columns[i]).At(row)))
		}
		return has && b.Part == part, nil
	})
	want := t.SHA256
	if len(t.Parts) > 0 {
		want = t.Parts[part].SHA256
	}
	if err != nil || !slices.Contains(found, true) || source.Parts[part].SHA256 != want {
		return nil, ErrNoSource
	}
	return cells, nil
}

func (r *Run) mask(c Cell, value string) string {
	kind := event.KindByName(c.Column)
	for _, f := range r.Index.Fields() {
		if slices.Contains(f.Columns, c.Column) {
			kind = f.Kind
		}
	}
	if c.Role == "account" || c.Role == "counterparty" {
		return r.events.Mask(value)
	}
	return kind.Show(value)
}
