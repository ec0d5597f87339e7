package store

import (
	"context"
	"fmt"
	"path/filepath"

	"github.com/ringfinder/ringfinder/table"
)

// Run is an open run folder.
type Run struct {
	Dir      string
	Manifest *Manifest
	Index    *Index
}

// Open reads a run's manifest and index.
func Open(dir string) (*Run, error) {
	_ = finishMove(dir) // dir may be no folder at all; the manifest's error says so better
	manifest, err := ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	index, err := readIndex(filepath.Join(dir, IndexFile))
	return &Run{dir, manifest, index}, err
}

// Rows reads the named columns of one of the run's tables, with the values as they were before guarding.
func (r *Run) Rows(ctx context.Context, file string, names ...string) ([]table.Row, error) {
	path := filepath.Join(r.Dir, file)
	rows, err := table.ReadColumns(ctx, path, names...)
	if err != nil {
		return nil, err
	}
	counts := r.Manifest.Counts
	if want, ok := map[string]int{RingsFile: counts.Rings, MembersFile: counts.Members, VictimsFile: counts.Victims, LeadsFile: counts.Leads}[file]; ok && want != len(rows) {
		return nil, &table.Error{File: path, Problem: fmt.Sprintf("has %d rows, but the run wrote %d", len(rows), want), Fix: "restore it, or repeat the run"}
	}
	for _, row := range rows {
		for i, cell := range row.Cells {
			if !r.Manifest.Options.RawCSV && cell != "" && cell[0] == '\'' {
				row.Cells[i] = string(table.Unguard([]byte(cell)))
			}
		}
	}
	return rows, nil
}
