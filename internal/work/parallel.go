// Package work runs loops on several threads, reports their progress and
// supplies seeded random numbers. Nothing here lets the number of threads
// reach a result: chunk bounds and random streams depend on the items alone.
package work

import (
	"cmp"
	"context"
	"runtime"
	"sync"
	"sync/atomic"
)

// MaxThreads bounds the per-thread scratch space that a mistyped count could ask for.
const MaxThreads = 1024

type threadsKey struct{}

// WithThreads limits the work done under ctx to n threads; 0 means every core.
func WithThreads(ctx context.Context, n int) context.Context {
	return context.WithValue(ctx, threadsKey{}, n)
}

// Threads is the number of workers that loops under ctx may use.
func Threads(ctx context.Context) int {
	if n, _ := ctx.Value(threadsKey{}).(int); n > 0 {
		return min(n, MaxThreads)
	}
	return runtime.GOMAXPROCS(0)
}

// Each calls do for 0..n-1. Calls with the same worker number never overlap,
// so it can index scratch space. Once ctx is cancelled the remaining calls are
// skipped, and the caller must not use what the loop was to fill.
func Each(ctx context.Context, n int, do func(worker, i int)) error {
	if team := freeTeam(ctx, n); team != nil {
		defer team.busy.Store(false)
		team.Each(n, func(worker, i int) {
			if ctx.Err() == nil {
				do(worker, i)
			}
		})
		return ctx.Err()
	}
	var next atomic.Int64
	loop := func(worker int) {
		for ctx.Err() == nil {
			i := int(next.Add(1)) - 1
			if i >= n {
				return
			}
			do(worker, i)
		}
	}
	var group sync.WaitGroup
	for worker := 1; worker < min(Threads(ctx), n); worker++ {
		group.Go(func() { loop(worker) })
	}
	loop(0)
	group.Wait()
	return ctx.Err()
}

// Ranges is Each over 0..n-1 cut into pieces of the given size.
func Ranges(ctx context.Context, n, size int, do func(worker, lo, hi int)) error {
	return Each(ctx, Pieces(n, size), func(worker, i int) {
		do(worker, i*size, min(n, (i+1)*size))
	})
}

// Gather is Ranges for loops that produce something; results are in range order.
func Gather[T any](ctx context.Context, n, size int, do func(worker, lo, hi int) T) ([]T, error) {
	results := make([]T, Pieces(n, size))
	err := Ranges(ctx, n, size, func(worker, lo, hi int) { results[lo/size] = do(worker, lo, hi) })
	return results, err
}

// Pieces is how many pieces of the given size cover n items.
func Pieces(n, size int) int { return (n + size - 1) / size }

// All runs independent jobs side by side and returns the error of the first, in
// the order given, that failed.
func All(ctx context.Context, jobs ...func() error) error {
	errs := make([]error, len(jobs))
	if err := Each(ctx, len(jobs), func(_, i int) { errs[i] = jobs[i]() }); err != nil {
		return err
	}
	for _, err := range errs {
		if err != nil {
			return err
		}
	}
	return nil
}

// PerWorker holds one lazily made value for each worker.
type PerWorker[T any] struct {
	values []*T
	fresh  func() *T
}

// NewPerWorker prepares scratch space for loops under ctx. A nil fresh makes zero values.
func NewPerWorker[T any](ctx context.Context, fresh func() *T) *PerWorker[T] {
	if fresh == nil {
		fresh = func() *T { return new(T) }
	}
	return &PerWorker[T]{make([]*T, Threads(ctx)), fresh}
}

// Get returns the worker's own value.
func (p *PerWorker[T]) Get(worker int) *T {
	if p.values[worker] == nil {
		p.values[worker] = p.fresh()
	}
	return p.values[worker]
}

// Uneven runs jobs that come largest first. The first, and those that are large, take all threads
// in turn; the rest take one each. It returns the error of the first, in order, that failed.
func Uneven(ctx context.Context, n int, isLarge func(i int) bool, do func(ctx context.Context, i int) error) error {
	first := 0
	for ; first < n && (first == 0 || isLarge(first)); first++ {
		if err := do(ctx, first); err != nil {
			return err
		}
	}
	alone, errs := Alone(ctx), make([]error, n-first)
	if err := Each(ctx, len(errs), func(_, i int) { errs[i] = do(alone, first+i) }); err != nil {
		return err
	}
	return cmp.Or(errs...)
}
