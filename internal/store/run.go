package store

import (
	"cmp"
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
	r, err := OpenManifest(dir)
	if err != nil {
		return nil, err
	}
	return r, r.ReadIndex()
}

// OpenManifest leaves the index for ReadIndex.
func OpenManifest(dir string) (*Run, error) {
	_ = finishMove(dir) // dir may be no folder at all; the manifest's error says so better
	manifest, err := ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	return &Run{Dir: dir, Manifest: manifest}, nil
}

// ReadIndex sets the Index.
func (r *Run) ReadIndex() (err error) {
	r.Index, err = readIndex(filepath.Join(r.Dir, IndexFile))
	return err
}

// VerdictsPath is the file of verdicts that the run was made with, or else the one in its folder, which may not be there yet.
func (r *Run) VerdictsPath() string {
	path := filepath.FromSlash(cmp.Or(r.Manifest.Options.Verdicts, VerdictsFile))
	if filepath.IsAbs(path) {
		return path
	}
	dir, err := filepath.EvalSymlinks(r.Dir) // the path leads from where the folder truly is
	if err != nil {
		dir = r.Dir
	}
	return filepath.Join(dir, path)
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
