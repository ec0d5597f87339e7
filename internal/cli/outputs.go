package cli

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/ringfinder/ringfinder/internal/store"
)

// protect refuses, before any work, an output or a summary that would replace an
// input or one another, and a summary that has no folder to go to.
func (j *job) protect(inputs []string, outputs ...string) error {
	for i, output := range append(outputs, j.summaryPath) {
		if slices.ContainsFunc(slices.Concat(inputs, outputs[:i]), func(other string) bool { return sameFile(output, other) }) {
			return usagef("%s is also read or written by this command, and would be overwritten; choose another name", output)
		}
	}
	if slices.ContainsFunc(outputs, func(output string) bool { return j.summaryPath != "" && sameFile(filepath.Dir(output), j.summaryPath) }) {
		return usagef("--summary needs the name of a file, not of the folder %s", j.summaryPath)
	}
	if slices.ContainsFunc(outputs, func(output string) bool { return sameFile(filepath.Dir(output), filepath.Dir(j.summaryPath)) }) {
		return nil // that folder is about to be made, or is checked for the output
	}
	return checkFolder(j.summaryPath)
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err == nil {
		second, _ := os.Stat(b)
		return (first.Mode().IsRegular() || first.IsDir()) && os.SameFile(first, second)
	}
	fullA, _ := filepath.Abs(a)
	fullB, _ := filepath.Abs(b)
	return a != "" && fullA == fullB
}

// checkFolder fails early for an output file whose folder does not exist.
func checkFolder(path string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	return nil
}

func runFiles(dir string) (paths []string) {
	for _, name := range store.Files {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
