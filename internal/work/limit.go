package work

import (
	"context"
	"fmt"
	"math"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/prometheus/procfs"
)

// Where the system does not say how much memory there is, work is refused only beyond this.
const assumedMemory = 256 << 30

// machineMemory is that of the machine, or of the container if that has less.
var machineMemory = sync.OnceValue(func() float64 {
	total, err := memlimit.FromSystem()
	if err != nil {
		total = assumedMemory
	}
	if limit, err := memlimit.FromCgroup(); err == nil && limit > 0 {
		total = min(total, limit)
	}
	return float64(total)
})

// Memory is the bytes that the program may use: the machine's, the container's or GOMEMLIMIT, whichever is least.
func Memory() float64 { return min(float64(debug.SetMemoryLimit(-1)), machineMemory()) }

// LimitMemory has the collector work harder before the system would end the program, unless GOMEMLIMIT already does.
func LimitMemory() {
	if debug.SetMemoryLimit(-1) == math.MaxInt64 {
		debug.SetMemoryLimit(int64(0.9 * machineMemory()))
	}
}

// Gigabytes words an amount of memory.
func Gigabytes(bytes float64) string {
	if bytes < 1e9 {
		return fmt.Sprintf("%.2f GB", bytes/1e9)
	}
	return fmt.Sprintf("%.1f GB", bytes/1e9)
}

// Fits refuses a job that needs more than Memory.
func Fits(bytes float64, job, wayOut string) error {
	const small = 64 << 20
	if bytes > small && bytes > Memory() {
		return fmt.Errorf("%s would take %s of memory, and there is %s; %s", job, Gigabytes(bytes), Gigabytes(Memory()), wayOut)
	}
	return nil
}

// WithinMemory cancels do once what the collector cannot free nearly fills Memory. That gives a message where the system would give none.
func WithinMemory[T any](ctx context.Context, wayOut string, do func(context.Context) (T, error)) (T, error) {
	const full = 0.9
	ctx, cancel := context.WithCancel(ctx)
	var watching sync.WaitGroup
	var exhausted error
	watching.Go(func() {
		have, live := Memory(), []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		isFull := func() bool {
			metrics.Read(live)
			return float64(live[0].Value.Uint64()) > full*have && resident() > full*have
		}
		for tick := time.Tick(20 * time.Millisecond); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
			}
			if !isFull() {
				continue
			} else if runtime.GC(); isFull() { // the figure is that of the last collection, which may have seen an earlier job
				exhausted = fmt.Errorf("this needs more than the %s of memory that there is, so it was stopped; %s", Gigabytes(have), wayOut)
				cancel()
				return
			}
		}
	})
	result, err := do(ctx)
	cancel()
	if watching.Wait(); err != nil && exhausted != nil {
		err = exhausted
	}
	return result, err
}

// resident leaves out what is allocated but never touched, which the heap counts. It is infinite where the system does not say.
func resident() float64 {
	if self, err := procfs.Self(); err == nil {
		if stat, err := self.Stat(); err == nil {
			return float64(stat.ResidentMemory())
		}
	}
	return math.Inf(1)
}
