package work

import "context"

// Progress hears what is being done and how much of it is; total is 0 when
// unknown. It may be called from any goroutine.
type Progress func(stage string, done, total int64)

type progressKey struct{}

// WithProgress sends the progress of work under ctx to listen.
func WithProgress(ctx context.Context, listen Progress) context.Context {
	return context.WithValue(ctx, progressKey{}, listen)
}

// Report tells the listener of ctx, if it has one.
func Report(ctx context.Context, stage string, done, total int64) {
	if listen, _ := ctx.Value(progressKey{}).(Progress); listen != nil {
		listen(stage, done, total)
	}
}

// Alone is ctx for one of many small jobs that run side by side: it has one thread, and reports no progress.
func Alone(ctx context.Context) context.Context { return WithProgress(WithThreads(ctx, 1), nil) }
