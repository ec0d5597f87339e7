package review

import (
	"context"
	"errors"
	"path/filepath"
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
		if part < 0 && t.Name != f.File {
			continue
		}
		for _, t.Path = range r.placesOf(t.Path) {
			if table.AreRegularFiles(t.Path) {
				if cells, err := r.readRow(ctx, t, max(0, part), f.Line); err == nil {
					return cells, nil
				}
			}
		}
	}
	return nil, ErrNoSource
}

// placesOf lists where an input may be. A relative path led from the folder that the search was
// started in, which the run does not record, but which is nearly always above the run's own.
func (r *Run) placesOf(path string) []string {
	places := []string{path}
	if dir, err := filepath.Abs(r.Dir); err == nil && table.IsLocal(path) && !filepath.IsAbs(path) {
		for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
			places = append(places, filepath.Join(filepath.Dir(dir), path))
		}
	}
	return places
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
	type partRow struct {
		part  int
		cells []Cell
	}
	found, err := table.Scan(ctx, source, columns, func(b *table.Batch) (own partRow, _ error) {
		if row, has := slices.BinarySearch(b.Lines, int32(line)); has {
			own = partRow{b.Part, slices.Clone(cells)}
			for i, c := range cells {
				own.cells[i].Value = r.mask(c, string(b.Column(columns[i]).At(row)))
			}
		}
		return own, nil
	})
	if err != nil {
		return nil, err
	}
	want := event.Part{SHA256: t.SHA256}
	if len(t.Parts) > 0 {
		want = t.Parts[part]
	}
	// A folder may have gained or lost files since, so the part is known by its bytes, and among equals by its name.
	found = slices.DeleteFunc(found, func(row partRow) bool { return row.cells == nil || source.Parts[row.part].SHA256 != want.SHA256 })
	if len(found) == 0 {
		return nil, ErrNoSource
	}
	return found[max(0, slices.IndexFunc(found, func(row partRow) bool { return source.Parts[row.part].Name == want.Name }))].cells, nil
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
