package store

import (
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/ringfinder/ringfinder/internal/testkit"
)

func files(rings string) []File {
	return []File{{RingsFile, func(w io.Writer) error {
		if _, err := io.WriteString(w, rings); rings != "broken" {
			return err
		}
		return errors.New("disk full")
	}}, {ManifestFile, Manifest{}.Write}}
}

func content(path ...string) string { return string(testkit.Must(os.ReadFile(filepath.Join(path...)))) }

func TestReplaceKeepsWhatItMust(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new", "run")
	testkit.Fails(t, RunFolder.Replace(t.Context(), dir, files("broken")...), "disk full")
	if _, err := os.Stat(dir); err == nil {
		t.Error("a failed first run left its folder")
	}
	if err := RunFolder.Replace(t.Context(), dir, files("first")...); err != nil {
		t.Fatal(err)
	}
	os.WriteFile(filepath.Join(dir, "notes.txt"), []byte("mine"), 0o666)
	testkit.Fails(t, RunFolder.Replace(t.Context(), dir, files("broken")...), "disk full")
	if content(dir, RingsFile) != "first" {
		t.Error("a failed run damaged the earlier one")
	}
	if err := RunFolder.Replace(t.Context(), dir, files("second")...); err != nil || content(dir, RingsFile) != "second" ||
		content(dir, "notes.txt") != "mine" || len(testkit.Must(os.ReadDir(dir))) != 3 {
		t.Errorf("the second run is not there, or not alone with the notes: %v", err)
	}
}

func TestNoWriteTouchesTheVerdicts(t *testing.T) {
	dir := t.TempDir()
	path, long := filepath.Join(dir, VerdictsFile), time.Now().Add(-2*abandonedAge)
	if err := errors.Join(RunFolder.Replace(t.Context(), dir, files("first")...), os.WriteFile(path, []byte("kept"), 0o600), os.Chtimes(path, long, long)); err != nil {
		t.Fatal(err)
	}
	before := testkit.Must(os.Stat(path))
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	testkit.Fails(t, RunFolder.Replace(t.Context(), dir, files("broken")...), "disk full")
	testkit.Fails(t, RunFolder.Replace(ctx, dir, File{RingsFile, func(io.Writer) error { cancel(); return nil }}, files("")[1]), "canceled")
	for _, killed := range []string{stagingPrefix + "1", readyName} {
		if err := errors.Join(os.Mkdir(filepath.Join(dir, killed), 0o700), os.WriteFile(filepath.Join(dir, killed, RingsFile), nil, 0o600),
			os.Chtimes(filepath.Join(dir, killed), long, long), RunFolder.Replace(t.Context(), dir, files("next")...)); err != nil {
			t.Fatal(err)
		}
	}
	after := testkit.Must(os.Stat(path))
	if !os.SameFile(before, after) || !after.ModTime().Equal(before.ModTime()) || content(path) != "kept" || len(testkit.Must(os.ReadDir(dir))) != 3 {
		t.Error("the verdicts were touched, or something was left beside them")
	}
}

func TestOtherFoldersAreLeftAlone(t *testing.T) {
	for name, text := range map[string]string{
		RingsFile: "my own", ManifestFile: `{"format": "another tool's"}`,
	} {
		path := testkit.File(t, name, text)
		testkit.Fails(t, RunFolder.Replace(t.Context(), filepath.Dir(path), files("new")...), "not a ringfinder run")
		if testkit.Fails(t, RunFolder.Replace(t.Context(), path, files("new")...), "cannot be a run folder"); content(path) != text {
			t.Errorf("%s was changed", name)
		}
	}
	newer := testkit.File(t, ManifestFile, `{"format": "ringfinder run", "format_version": 99}`)
	testkit.Fails(t, RunFolder.CheckTarget(filepath.Dir(newer)), "newer ringfinder")
}

func TestAMoveCutShortIsFinished(t *testing.T) {
	dir := t.TempDir()
	if err := errors.Join(RunFolder.Replace(t.Context(), dir, files("old")...), os.Mkdir(filepath.Join(dir, readyName), 0o777),
		os.WriteFile(filepath.Join(dir, readyName, RingsFile), []byte("new"), 0o666), RunFolder.CheckTarget(dir)); err != nil || content(dir, RingsFile) != "new" {
		t.Errorf("the run is still %q: %v", content(dir, RingsFile), err)
	}
}
