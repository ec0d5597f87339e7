package ringfinder

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/ringfinder/ringfinder/internal/store"
)

// VerdictsOf is the file of verdicts on the run in dir. It is "" if nobody has made any, and an error if the file that the run was made with is gone.
func VerdictsOf(dir string) (string, error) {
	run, err := store.OpenManifest(dir)
	if err != nil {
		return "", err
	}
	_, err = os.Stat(run.VerdictsPath())
	if errors.Is(err, fs.ErrNotExist) && run.Manifest.Options.Verdicts == "" {
		return "", nil
	} else if err != nil {
		return "", fmt.Errorf("the verdicts on %s cannot be read (%w); say where they are now with --verdicts FILE", dir, err)
	}
	return run.VerdictsPath(), nil
}

// pathFrom leads from a folder, which need not be there yet, to a file. So the two can be moved together.
func pathFrom(dir, file string) string {
	relative, err := filepath.Rel(resolved(dir), resolved(file))
	if err != nil {
		return resolved(file)
	}
	return filepath.ToSlash(relative)
}

// resolved is a path from the root, without symbolic links as far as it exists.
func resolved(path string) string {
	path, _ = filepath.Abs(path)
	if actual, err := filepath.EvalSymlinks(path); err == nil || path == filepath.Dir(path) {
		return cmp.Or(actual, path)
	}
	return filepath.Join(resolved(filepath.Dir(path)), filepath.Base(path))
}
