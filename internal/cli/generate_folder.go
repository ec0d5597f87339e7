package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/internal/atomicfile"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

const (
	// generatedMark is the file by which a folder of generated data is known, and may be replaced.
	generatedMark   = "GENERATED.txt"
	markOpening     = "Synthetic data; no real person or account. Made by:\nringfinder generate "
	generatedConfig = "ringfinder.yaml"
)

// generatedFolder is where generate writes. Files in neither list are the user's.
type generatedFolder struct {
	dir           string
	earlier, next []string
}

// openGenerated checks that writing a kind to dir would harm no file of the user's.
func openGenerated(dir, kind string, filesOf map[string][]string) (*generatedFolder, error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	f := &generatedFolder{dir: dir, next: filesOf[kind]}
	mark, _ := os.ReadFile(filepath.Join(dir, generatedMark)) // without one, no file is ours
	if line, ours := strings.CutPrefix(strings.ReplaceAll(string(mark), "\r", ""), markOpening); ours {
		earlierKind, _, _ := strings.Cut(line, " ")
		f.earlier = filesOf[earlierKind]
	}
	for _, entry := range entries {
		if f.earlier == nil {
			return nil, fmt.Errorf("%s holds other files, so it is left alone; choose a new or empty folder for --out", dir)
		} else if name := entry.Name(); slices.Contains(f.next, name) && !slices.Contains(f.earlier, name) {
			return nil, fmt.Errorf("%s was not generated, so it is left alone; move it, or choose another folder for --out", filepath.Join(dir, name))
		}
	}
	return f, nil
}

// holds reports whether replace would remove an input.
func (f *generatedFolder) holds(input string) bool {
	return slices.ContainsFunc(f.earlier, func(name string) bool {
		return slices.ContainsFunc(table.Files(input), func(file string) bool { return sameFile(filepath.Join(f.dir, name), file) })
	})
}

// replace writes the files aside and then moves them in, so that an interrupted run leaves the earlier data whole.
func (f *generatedFolder) replace(j *job, command string, files []generate.File) error {
	if err := os.MkdirAll(f.dir, 0o777); err != nil {
		return err
	}
	aside, err := os.MkdirTemp(f.dir, ".generating-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(aside)
	if err := f.write(j, aside, command, files); err != nil {
		return err
	}
	for _, name := range f.earlier {
		if err := os.Remove(filepath.Join(f.dir, name)); err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
	}
	for _, name := range append([]string{generatedMark}, f.next...) {
		if err := os.Rename(filepath.Join(aside, name), filepath.Join(f.dir, name)); err != nil {
			return err
		}
	}
	for _, file := range files {
		j.say("%s: %s", filepath.Join(f.dir, file.Name), words.Count(file.Rows, "row"))
		j.summary.Counts[file.Name] = file.Rows
	}
	return nil
}

func (f *generatedFolder) write(j *job, dir, command string, files []generate.File) error {
	var config event.Config
	for _, file := range files {
		path := filepath.Join(dir, file.Name)
		j.progress.update("writing "+file.Name, 0, 0)
		if _, err := file.Save(j.ctx, path); err != nil {
			return err
		}
		if !file.Truth {
			config.Tables = append(config.Tables, event.Source{Path: path})
		}
	}
	if slices.Contains(f.next, generatedConfig) {
		if err := config.Save(filepath.Join(dir, generatedConfig)); err != nil {
			return err
		}
	}
	return atomicfile.WriteBytes(filepath.Join(dir, generatedMark), []byte(markOpening+command+"\n"))
}
