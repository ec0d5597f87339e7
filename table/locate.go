package table

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/ringfinder/ringfinder/internal/database"
)

// MaxParts is the most files in one table.
const MaxParts = 100_000

// location is what a path stands for.
type location struct {
	path, name string // for people
	inner      string // what follows #: a sheet, or a table of a database
	server     *database.Address
	files      []string
	pattern    string
	root       string // the folder of the files, if they are parts
}

// Redact is a path as it may be shown and stored: a database's address loses its password.
func Redact(path string) string { return database.Redact(path) }

// LocalPath turns an address such as sqlite:shop.db into the path of its file. Other paths stay as they are.
func LocalPath(path string) string {
	if file, ok := database.SQLiteFile(path); ok {
		return file
	}
	return path
}

// IsLocal reports whether the path is one of the file system, and so may be relative to a folder.
func IsLocal(path string) bool { return path != Stdin && !database.IsAddress(path) }

// IsOneFile reports whether OpenFile can open the path, as against a folder, a glob, a sheet or a server.
func IsOneFile(path string) bool {
	info, err := os.Stat(path)
	return path == Stdin || err == nil && !info.IsDir()
}

// Holds reports whether the folder or glob at path would take in a new file.
func Holds(path, file string) bool {
	where, _ := locate(path)
	root, _ := filepath.Abs(where.root)
	file, _ = filepath.Abs(file)
	below, err := filepath.Rel(root, file)
	return where.root != "" && err == nil && filepath.IsLocal(below) && where.takes(filepath.ToSlash(below)) && doublestar.MatchUnvalidated(where.pattern, filepath.ToSlash(below))
}

// Files lists the files that Open would read. It lists none where Open would fail to find any.
func Files(path string) []string {
	where, _ := locate(path)
	return where.files
}

func locate(path string) (where location, err error) {
	if path == Stdin {
		return location{path: stdinName, name: stdinName, files: []string{Stdin}}, nil
	}
	if path = LocalPath(path); database.IsAddress(path) {
		if where.server, err = database.Parse(path); err != nil {
			return where, &Error{File: Redact(path), Problem: err.Error()}
		}
		where.path, where.name, where.inner = Redact(path), where.server.Database, where.server.Table
		return where, nil
	}
	where.path = path
	path, where.inner = CutInner(path)
	where.name = shortName(path)
	switch info, statErr := os.Stat(path); {
	case statErr == nil && info.IsDir():
		err = where.expand(path, "**")
	case statErr != nil && isPattern(path):
		root, pattern := doublestar.SplitPattern(filepath.ToSlash(path))
		where.name = filepath.ToSlash(filepath.Join(shortName(root), pattern))
		err = where.expand(filepath.FromSlash(root), pattern)
	default:
		where.files = []string{path}
	}
	return where, err
}

// CutInner splits book.xlsx#Orders. The file's own name may hold a # too, and so may the sheet's.
func CutInner(path string) (file, inner string) {
	name := len(path) - len(filepath.Base(path))
	for at := len(path); at > name; at = strings.LastIndexByte(path[:at], '#') {
		if exists(path[:at]) {
			return path[:at], strings.TrimPrefix(path[at:], "#")
		}
	}
	if at := strings.IndexByte(path[max(0, name):], '#'); at > 0 && isPattern(path[:name+at]) {
		return path[:name+at], path[name+at+1:]
	}
	return path, ""
}

func isPattern(path string) bool { return strings.ContainsAny(path, "*?[{") && Redact(path) == path }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func shortName(path string) string { return filepath.Base(path) }

// expand lists the files under root that match, but for what tools leave beside data.
func (l *location) expand(root, pattern string) error {
	l.root, l.pattern = root, pattern
	err := doublestar.GlobWalk(os.DirFS(root), pattern, func(name string, _ fs.DirEntry) error {
		if l.takes(name) {
			l.files = append(l.files, filepath.Join(root, filepath.FromSlash(name)))
		}
		if len(l.files) > MaxParts {
			return &Error{File: l.path, Problem: fmt.Sprintf("has more than %d files", MaxParts), Fix: "merge them, or choose fewer"}
		}
		return nil
	}, doublestar.WithFilesOnly(), doublestar.WithFailOnIOErrors())
	switch slices.Sort(l.files); {
	case err == doublestar.ErrBadPattern:
		return &Error{File: l.path, Problem: "is no file, and no valid pattern", Fix: "close its brackets"}
	case err != nil:
		return unreadable(l.path, err)
	case len(l.files) == 0:
		return &Error{File: l.path, Problem: "has no file to read", Fix: "check the folder or the pattern; names that start with . or _ are passed over"}
	}
	return nil
}

// takes passes over what is aside, unless the pattern spells out its dot or underscore.
func (l *location) takes(name string) bool {
	return !slices.ContainsFunc(strings.Split(name, "/"), func(element string) bool {
		return isAside(element) && !strings.Contains("/"+l.pattern, "/"+element[:1])
	})
}

// AreRegularFiles reports whether a path names only files that can be read again: no pipe, device or server.
func AreRegularFiles(path string) bool {
	files := Files(path)
	return IsLocal(path) && len(files) > 0 && !slices.ContainsFunc(files, func(file string) bool {
		info, err := os.Stat(file)
		return err != nil || !info.Mode().IsRegular()
	})
}
