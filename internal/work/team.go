package work

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
	"time"
)

// Team runs thousands of very short parallel loops in a row. Its workers spin
// between loops, because waking a thread takes longer than such a loop does.
type Team struct {
	current  atomic.Pointer[round]
	closed   atomic.Bool
	busy     atomic.Bool // with a loop of a context
	workers  sync.WaitGroup
	sleepers atomic.Int32
	change   *sync.Cond
}

// After spinning this long a thread sleeps: the one that it waits for may need its core.
const patience = 300 * time.Microsecond

type round struct {
	n          int64
	do         func(worker, i int)
	next, done atomic.Int64
}

// NewTeam starts the workers. Close it as soon as the loops are over.
func NewTeam(ctx context.Context) *Team {
	t := &Team{change: sync.NewCond(&sync.Mutex{})}
	t.current.Store(&round{})
	for worker := 1; worker < min(Threads(ctx), runtime.GOMAXPROCS(0)); worker++ {
		t.workers.Go(func() {
			for !t.closed.Load() {
				r := t.current.Load()
				r.help(worker)
				t.wake()
				t.await(func() bool { return t.current.Load() != r || t.closed.Load() })
			}
		})
	}
	return t
}

type teamKey struct{}

// WithTeam has one Team run the loops under ctx, until stop is called. The number of threads must not be changed below it, but to 1.
func WithTeam(ctx context.Context) (_ context.Context, stop func()) {
	if HasTeam(ctx) || Threads(ctx) == 1 {
		return ctx, func() {}
	}
	team := NewTeam(ctx)
	return context.WithValue(ctx, teamKey{}, team), team.Close
}

// HasTeam reports whether the loops under ctx are cheap to start.
func HasTeam(ctx context.Context) bool { return ctx.Value(teamKey{}) != nil }

// freeTeam claims the team of ctx for a loop of n items, if it has one that is not in an outer loop.
func freeTeam(ctx context.Context, n int) *Team {
	if team, _ := ctx.Value(teamKey{}).(*Team); team != nil && n > 1 && Threads(ctx) > 1 && team.busy.CompareAndSwap(false, true) {
		return team
	}
	return nil
}

// Each calls do for 0..n-1 and returns when every call has.
func (t *Team) Each(n int, do func(worker, i int)) {
	r := &round{n: int64(n), do: do}
	t.current.Store(r)
	t.wake()
	r.help(0)
	t.await(func() bool { return r.done.Load() == r.n })
}

// Close stops the workers.
func (t *Team) Close() {
	t.closed.Store(true)
	t.wake()
	t.workers.Wait()
}

func (r *round) help(worker int) {
	for r.next.Load() < r.n {
		if i := r.next.Add(1) - 1; i < r.n {
			r.do(worker, int(i))
			r.done.Add(1)
		}
	}
}

func (t *Team) await(ready func() bool) {
	var since time.Time
	for spins := 1; !ready(); spins++ {
		if spins%4096 != 0 {
			continue
		} else if runtime.Gosched(); since.IsZero() {
			since = time.Now()
		} else if time.Since(since) > patience {
			t.change.L.Lock()
			for t.sleepers.Add(1); !ready(); {
				t.change.Wait()
			}
			t.sleepers.Add(-1)
			t.change.L.Unlock()
		}
	}
}

func (t *Team) wake() {
	if t.sleepers.Load() > 0 {
		t.change.L.Lock()
		t.change.Broadcast()
		t.change.L.Unlock()
	}
}
