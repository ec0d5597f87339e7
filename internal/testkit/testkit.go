// Package testkit holds what the tests of several packages share.
package testkit

import (
	"context"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Must returns the value of a call that the test needs to succeed.
func Must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// File writes content to a fresh file with the given name, and returns its path.
func File(t testing.TB, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
	return path
}

// Root is the folder of the module.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "..", "..")
}

// Case is the path of a small graph or partition with a known answer.
func Case(name string) string { return filepath.Join(Root(), "testdata", "cases", name+".csv") }

// Shared is the path of a file among the public data sets, which are not part
// of the repository. Without them the test is skipped, or in CI fails.
func Shared(t testing.TB, name string) string {
	t.Helper()
	folder := os.Getenv("RINGFINDER_SHARED")
	if folder == "" {
		folder = filepath.Join("..", "shared")
	}
	if !filepath.IsAbs(folder) {
		folder = filepath.Join(Root(), folder)
	}
	path := filepath.Join(folder, name)
	if _, err := os.Stat(path); err != nil {
		Lacks(t, path+" is missing; set RINGFINDER_SHARED to the folder of data sets")
	}
	return path
}

// Lacks skips a test that cannot run here, or in CI fails it.
func Lacks(t testing.TB, why string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatal(why)
	}
	t.Skip("skipped: " + why)
}

// Threads is the test's context, limited to n threads.
func Threads(t testing.TB, n int) context.Context { return work.WithThreads(t.Context(), n) }

// CancelledAfter is a context that is cancelled once it has been checked n times.
func CancelledAfter(t testing.TB, n int64) context.Context {
	c := &countdown{Context: t.Context()}
	c.left.Store(n)
	return c
}

type countdown struct {
	context.Context
	left atomic.Int64
}

func (c *countdown) Err() error {
	if c.left.Add(-1) < 0 {
		return context.Canceled
	}
	return nil
}

// Random is a seeded source.
func Random(seed int) *rand.Rand { return rand.New(rand.NewPCG(uint64(seed), 0)) }

// ShuffleRows shuffles the lines of a table below its header.
func ShuffleRows(text string, seed int) string {
	lines := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	rows := lines[1:]
	Random(seed).Shuffle(len(rows), func(i, j int) { rows[i], rows[j] = rows[j], rows[i] })
	return strings.Join(lines, "\n") + "\n"
}

// Near checks a number to within 1e-9.
func Near(t testing.TB, what string, got, want float64) {
	t.Helper()
	if !(math.Abs(got-want) <= 1e-9) {
		t.Errorf("%s = %.12g, want %.12g", what, got, want)
	}
}

// Fails checks that err is an error whose message has every one of the parts.
func Fails(t testing.TB, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("no error, want one with %q", parts)
	}
	Contains(t, err.Error(), parts...)
}

// Contains checks that text has every one of the parts.
func Contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is missing from: %.2000s", part, text)
		}
	}
}
