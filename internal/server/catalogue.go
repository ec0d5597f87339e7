package server

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/review"
)

// Only so many runs are kept in memory; an older one is read when it is asked for.
const mostLoaded = 3

// folder is a run on disk.
type folder struct {
	name, dir string
	written   time.Time
	stamp     string
}

// served is a run in memory. A new run in its folder replaces it whole.
type served struct {
	folder
	*review.Run
	overview json.RawMessage   // nil for a run that has no pages
	pages    []json.RawMessage // by ring
	book     *book
	standing atomic.Pointer[standings]
	texts    func() []string // by ring: what a search looks in
}

// catalogue knows the run folders, and has the newest in memory.
type catalogue struct {
	Options
	state   atomic.Pointer[listing]
	loading sync.Mutex // held while anything is read or replaced
	books   map[string]*book
	failed  map[string]string // by folder: the stamp that could not be read
}

type listing struct {
	folders []folder // the newest first, and those made of uploads last; but for one that cannot be read
	loaded  []*served
}

func newCatalogue(options Options) *catalogue {
	c := &catalogue{Options: options, books: map[string]*book{}, failed: map[string]string{}}
	c.state.Store(&listing{})
	return c
}

func (c *catalogue) madeRuns() string { return filepath.Join(c.Workspace, "runs") }

// stat reports whether dir holds a run. The times and sizes of its files tell one run from the next, and a whole one from a copy under way.
func stat(dir string) (f folder, isRun bool) {
	info, err := os.Stat(filepath.Join(dir, store.ManifestFile))
	if err != nil {
		return f, false
	}
	full, _ := filepath.Abs(dir)
	f = folder{name: filepath.Base(full), dir: full, written: info.ModTime()}
	for _, name := range store.Files {
		if info, err := os.Stat(filepath.Join(dir, name)); err == nil {
			f.stamp += fmt.Sprintln(info.ModTime().UnixNano(), info.Size())
		}
	}
	return f, true
}

// HoldsRuns reports whether dir is a folder of runs, or may become one: it has no file but for hidden ones and verdicts.
func HoldsRuns(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && (slices.ContainsFunc(entries, func(e fs.DirEntry) bool { _, isRun := stat(filepath.Join(dir, e.Name())); return isRun }) ||
		!slices.ContainsFunc(entries, func(e fs.DirEntry) bool { return !e.IsDir() && e.Name()[0] != '.' && e.Name() != store.VerdictsFile }))
}

func (c *catalogue) scan() (folders []folder) {
	for _, dir := range append(slices.Clone(c.Runs), c.madeRuns()) {
		inside := []string{dir}
		if _, isRun := stat(dir); !isRun {
			entries, _ := os.ReadDir(dir)
			for _, entry := range entries {
				inside = append(inside, filepath.Join(dir, entry.Name()))
			}
		}
		for _, dir := range inside {
			f, isRun := stat(dir)
			if !isRun || strings.HasPrefix(f.name, ".ringfinder") || slices.ContainsFunc(folders, func(other folder) bool { return other.dir == f.dir }) {
				continue
			}
			for base, n := f.name, 2; slices.ContainsFunc(folders, func(other folder) bool { return other.name == f.name }); n++ {
				f.name = fmt.Sprint(base, "-", n)
			}
			folders = append(folders, f)
		}
	}
	// An analyst's trial must not change what other systems are told.
	made, _ := filepath.Abs(c.madeRuns())
	uploaded := func(f folder) int { return map[bool]int{true: 1}[filepath.Dir(f.dir) == made] }
	slices.SortStableFunc(folders, func(a, b folder) int { return cmp.Or(uploaded(a)-uploaded(b), b.written.Compare(a.written)) })
	return folders
}

// refresh reads the newest run and any loaded one that has changed. Unless it is strict, it goes on with what it had where that fails.
func (c *catalogue) refresh(ctx context.Context, strict bool) error {
	c.loading.Lock()
	defer c.loading.Unlock()
	was, now := c.state.Load(), &listing{}
	for _, f := range c.scan() {
		at := slices.IndexFunc(was.loaded, func(run *served) bool { return run.dir == f.dir })
		var run *served
		if at >= 0 {
			run = was.loaded[at]
		}
		if (run != nil && run.folder != f || run == nil && now.loaded == nil) && c.failed[f.dir] != f.stamp {
			if fresh, err := c.load(ctx, f); err == nil {
				if run = fresh; was.loaded != nil {
					run.Prepare() // until then the last run answers, so that no look-up has to wait
				}
			} else if strict {
				return err
			} else {
				c.failed[f.dir] = f.stamp
				c.Log.Error("cannot read a run", "run", f.name, "error", err)
			}
		}
		if run != nil {
			now.folders, now.loaded = append(now.folders, run.folder), append(now.loaded, run)
		} else if c.failed[f.dir] != f.stamp {
			now.folders = append(now.folders, f)
		}
	}
	now.loaded = now.loaded[:min(mostLoaded, len(now.loaded))]
	c.state.Store(now)
	for _, b := range c.books {
		if err := b.refresh(ctx); err != nil && strict {
			return err
		}
	}
	return nil
}

// load tries again if the run was replaced while it was read.
func (c *catalogue) load(ctx context.Context, f folder) (run *served, err error) {
	for range 3 {
		run, err = c.read(ctx, f)
		now, _ := stat(f.dir)
		if now.name = f.name; now == f && !store.IsMoving(f.dir) {
			if err == nil {
				c.Log.Info("serving", "run", f.name, "rings", len(run.Rings), "accounts", run.Manifest.Accounts)
				go run.Prepare()
			}
			return run, err
		} else if now.dir != "" {
			f = now
		}
	}
	return nil, fmt.Errorf("%s keeps changing while it is read", f.dir)
}

func (c *catalogue) read(ctx context.Context, f folder) (_ *served, err error) {
	run := &served{folder: f}
	if run.Run, err = review.Open(ctx, f.dir); err != nil {
		return nil, err
	}
	run.texts = sync.OnceValue(run.searchTexts)
	path := filepath.Join(f.dir, store.PagesFile)
	if text, err := os.ReadFile(path); err == nil {
		for line := range bytes.Lines(text) {
			run.pages = append(run.pages, line)
		}
		if len(run.pages) != 1+len(run.Rings) || !bytes.HasSuffix(text, []byte("}\n")) {
			return nil, fmt.Errorf("%s is damaged; copy the run folder again, or repeat the run", path)
		}
		run.overview, run.pages = run.pages[0], run.pages[1:]
	} else if !errors.Is(err, fs.ErrNotExist) { // format 1 does not require it
		return nil, err
	}
	if path = c.Verdicts; path == "" {
		if _, err := ringfinder.VerdictsOf(f.dir); err != nil {
			return nil, err
		}
		path = run.VerdictsPath()
	}
	if c.books[path] == nil {
		c.books[path] = newBook(path, c.Log)
	}
	run.book = c.books[path]
	return run, run.book.refresh(ctx)
}

func (c *catalogue) list() []folder { return c.state.Load().folders }

// named is a run in memory; "" is the newest.
func (c *catalogue) named(name string) (*served, error) {
	find := func() *served {
		for _, run := range c.state.Load().loaded {
			if name == "" || run.name == name {
				return run
			}
		}
		return nil
	}
	if run := find(); run != nil {
		return run, nil
	} else if name == "" {
		return nil, huma.Error404NotFound("there is no run yet")
	}
	c.loading.Lock()
	defer c.loading.Unlock()
	was := c.state.Load()
	at := slices.IndexFunc(was.folders, func(f folder) bool { return f.name == name })
	if run := find(); run != nil {
		return run, nil
	} else if at < 0 {
		return nil, huma.Error404NotFound("there is no such run; /api/runs lists them")
	}
	run, err := c.load(context.Background(), was.folders[at])
	if err == nil {
		c.state.Store(&listing{was.folders, append(slices.Clone(was.loaded[:min(mostLoaded-1, len(was.loaded))]), run)})
	}
	return run, err
}

func (c *catalogue) close() {
	c.loading.Lock()
	defer c.loading.Unlock()
	for _, b := range c.books {
		b.close()
	}
}
