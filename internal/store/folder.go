// Package store writes and reads run folders.
package store

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// A run is written into a staging folder inside the run folder. Renaming that to
// readyName is the moment the new run replaces the old; its files are then moved
// up, and whoever next opens the folder finishes a move that was cut short. The
// folder itself is never renamed or emptied: it may be a mount point, the working
// folder, or hold the user's own notes.
const (
	stagingPrefix = ".ringfinder-staging-"
	readyName     = ".ringfinder-ready"
	abandonedAge  = time.Hour
)

// File is a file of a run, and how to write it.
type File struct {
	Name  string
	Write func(io.Writer) error
}

// SheetFile is a table as CSV. It adds the cells that it guards to the count.
func SheetFile(ctx context.Context, name string, sheet table.Sheet, guarded *atomic.Int64) File {
	return File{name, func(w io.Writer) error {
		n, err := sheet.Write(ctx, w, "csv")
		guarded.Add(int64(n))
		return err
	}}
}

// Kind is a kind of folder, known by its manifest.
type Kind struct {
	name  string
	check func(dir string) error // errNotRun if dir is not of this kind
}

// The kinds of folder.
var (
	RunFolder = Kind{"a ringfinder run", func(dir string) error {
		_, err := ReadManifest(dir)
		return err
	}}
	EvolutionFolder = Kind{"a result of evolve", checkEvolution}
)

// CheckTarget reports whether dir may be written to: it must be new, empty or of this kind.
func (k Kind) CheckTarget(dir string) error {
	if dir == "" {
		return errors.New("the run folder has no name")
	}
	entries, err := os.ReadDir(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return fmt.Errorf("%s cannot be a run folder (%w); choose another --out", dir, errors.Unwrap(err))
	}
	if err := finishMove(dir); err != nil {
		return err
	}
	for _, entry := range entries {
		if name := entry.Name(); strings.HasPrefix(name, stagingPrefix) || name == ".DS_Store" {
			continue
		}
		err := k.check(dir)
		if errors.Is(err, errNotRun) {
			return fmt.Errorf("%s holds other files and is not %s, so it is left alone; choose a new or empty folder for --out", dir, k.name)
		}
		return err
	}
	return nil
}

// Replace writes the files into dir, side by side. If it fails, an earlier run
// there is as it was. The last file is written after the others are complete.
func (k Kind) Replace(ctx context.Context, dir string, files ...File) (err error) {
	if err := k.CheckTarget(dir); err != nil {
		return err
	}
	_, missing := os.Stat(dir)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	_ = os.Chmod(dir, 0o700) // it may be another's, such as a mount point; the files are private in any case
	removeAbandoned(dir)
	staging, err := os.MkdirTemp(dir, stagingPrefix)
	if err != nil {
		return err
	}
	defer func() {
		if os.RemoveAll(staging); err != nil && missing != nil {
			os.Remove(dir)
		}
	}()
	jobs := make([]func() error, len(files))
	for i, f := range files {
		jobs[i] = func() error { return writeDurably(filepath.Join(staging, f.Name), f.Write) }
	}
	last := len(jobs) - 1
	if err = work.All(ctx, jobs[:last]...); err == nil {
		err = work.All(ctx, jobs[last])
	}
	if err == nil {
		err = os.Rename(staging, filepath.Join(dir, readyName))
	}
	if err != nil {
		return fmt.Errorf("the run was not written to %s: %w", dir, err)
	}
	return finishMove(dir)
}

func writeDurably(path string, write func(io.Writer) error) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if err = write(file); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}

// IsMoving reports whether a new run is whole in dir, but not all of it has been moved up yet.
func IsMoving(dir string) bool {
	_, err := os.Stat(filepath.Join(dir, readyName))
	return err == nil
}

func finishMove(dir string) error {
	ready := filepath.Join(dir, readyName)
	entries, err := os.ReadDir(ready)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	// A reader may be finishing the same move, so what is gone has been moved.
	done := func(err error) error {
		if errors.Is(err, fs.ErrNotExist) {
			return nil
		}
		return err
	}
	for _, entry := range entries {
		if err == nil {
			err = done(os.Rename(filepath.Join(ready, entry.Name()), filepath.Join(dir, entry.Name())))
		}
	}
	if err != nil {
		return fmt.Errorf("the new run is whole in %s but could not be moved up (%w); close any program that has its files open, and try again", ready, err)
	}
	return done(os.Remove(ready))
}

// removeAbandoned clears what killed runs left. A recent one may still be at work.
func removeAbandoned(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && strings.HasPrefix(entry.Name(), stagingPrefix) && time.Since(info.ModTime()) > abandonedAge {
			os.RemoveAll(filepath.Join(dir, entry.Name()))
		}
	}
}
