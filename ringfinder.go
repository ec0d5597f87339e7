// Package ringfinder finds fraud rings in raw event tables, and communities in graphs.
//
// [Find] is the whole way from tables to a ranked queue of explained rings.
// [Detect] runs one community method on a graph, and [Score] judges a partition.
// Package review questions a saved run. The stages of Find can also be called
// one by one: event.Read, link.Build and ring.Find, which calls pattern.Find.
//
// The same data, options and seed give the same result, whatever the order of
// the rows or the number of threads. Every call stops when its context is cancelled.
package ringfinder

import (
	"context"

	"github.com/ringfinder/ringfinder/internal/work"
)

// Version is the version of the program and the library.
const Version = "0.1.0"

// WithThreads limits the work done under ctx to n threads; 0 means every core.
func WithThreads(ctx context.Context, n int) context.Context { return work.WithThreads(ctx, n) }

// WithProgress has listen called, from any goroutine, as work under ctx advances.
// total is 0 when it is not known.
func WithProgress(ctx context.Context, listen func(stage string, done, total int64)) context.Context {
	return work.WithProgress(ctx, listen)
}
