package work

import (
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// Team runs thousands of very short parallel loops in a row. Its workers spin
// between loops, because waking a thread takes longer than such a loop does.
type Team struct {
	current atomic.Pointer[round]
	closed  atomic.Bool
	workers sync.WaitGroup
}

type round struct {
	n          int64
	do         func(worker, i int)
	next, done atomic.Int64
}

// NewTeam starts the workers. Close it as soon as the loops are over.
func NewTeam(ctx context.Context) *Team {
	t := &Team{}
	t.current.Store(&round{})
	for worker := 1; worker < min(Threads(ctx), runtime.GOMAXPROCS(0)); worker++ {
		t.workers.Go(func() {
			for spins := 0; !t.closed.Load(); spins++ {
				t.current.Load().help(worker)
				yieldSometimes(spins)
			}
		})
	}
	return t
}

// Each calls do for 0..n-1 and returns when every call has.
func (t *Team) Each(n int, do func(worker, i int)) {
	r := &round{n: int64(n), do: do}
	t.current.Store(r)
	r.help(0)
	for spins := 0; r.done.Load() < r.n; spins++ {
		yieldSometimes(spins)
	}
}

// Close stops the workers.
func (t *Team) Close() {
	t.closed.Store(true)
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

func yieldSometimes(spins int) {
	if spins%4096 == 4095 {
		runtime.Gosched()
	}
}
