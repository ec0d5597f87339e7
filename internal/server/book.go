package server

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"sync"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/verdict"
)

// book is a file of verdicts and its copy in memory. The file is made at the first verdict.
type book struct {
	path    string
	log     *slog.Logger
	current atomic.Pointer[bookView]

	sync.Mutex
	file      *verdict.File
	lastError string
}

// bookView never changes.
type bookView struct {
	log   []verdict.Verdict
	state func() verdict.State
}

func newBook(path string, log *slog.Logger) *book {
	b := &book{path: path, log: log}
	b.show(nil)
	return b
}

func (b *book) show(log []verdict.Verdict) {
	b.current.Store(&bookView{log, sync.OnceValue(func() verdict.State { return verdict.Sum(log) })})
}

func (b *book) view() *bookView { return b.current.Load() }

// refresh sees what other programs have written.
func (b *book) refresh(ctx context.Context) error {
	err := b.change(ctx, nil)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	b.Lock()
	defer b.Unlock()
	if err != nil && err.Error() != b.lastError && ctx.Err() == nil {
		b.lastError = err.Error()
		b.log.Error("cannot read the verdicts", "error", err)
	}
	return err
}

// change goes on even if the client has left, so that the copy never lags the file.
func (b *book) change(ctx context.Context, write func(context.Context, *verdict.File) error) (err error) {
	b.Lock()
	defer b.Unlock()
	if b.file != nil && b.file.Moved() { // it was restored from a copy, or its folder was made anew
		b.file.Close()
		b.file = nil
		b.show(nil)
	}
	if ctx = context.WithoutCancel(ctx); b.file == nil {
		if b.file, err = verdict.Open(ctx, b.path, write != nil); err != nil {
			return err
		}
	}
	if write != nil {
		if err := write(ctx, b.file); err != nil {
			return err
		}
	}
	log, changed, err := b.file.Update(ctx, b.view().log)
	if changed {
		b.show(log)
	}
	return err
}

func (b *book) close() {
	b.Lock()
	defer b.Unlock()
	if b.file != nil {
		b.file.Close()
	}
}

// standings is where each ring of a run stands, by one view of its verdicts.
type standings struct {
	*bookView
	of []Standing // by ring
}

// Standing is where a ring stands with those who review it.
type Standing struct {
	Verdict  string `json:"verdict" enum:"open,confirmed,dismissed,reopened"`
	Reopened string `json:"reopened,omitempty" doc:"what has changed since it was dismissed"`
}

func (run *served) standings() *standings {
	view := run.book.view()
	if known := run.standing.Load(); known != nil && known.bookView == view {
		return known
	}
	fresh := &standings{view, make([]Standing, len(run.Rings))}
	for place := range fresh.of {
		if fresh.of[place].Verdict = ring.Open; len(view.log) > 0 {
			fresh.of[place].Verdict, fresh.of[place].Reopened = view.state().Rings.Standing(run.Seen(place))
		}
	}
	run.standing.Store(fresh)
	return fresh
}
