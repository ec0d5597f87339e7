package ringfinder

import (
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync"
	"time"
)

// The heap and the collector's setting belong to the whole process.
var measuring sync.Mutex

// memoryOf returns the peak of the heap during do, above what was live before it. At the usual
// setting garbage may double the heap, and the peak would depend on when the collector happened
// to run. Collecting so often slows some methods, so the run is not one that is timed.
func memoryOf(do func()) int64 {
	const garbagePercent = 5
	measuring.Lock()
	defer measuring.Unlock()
	defer debug.SetGCPercent(debug.SetGCPercent(garbagePercent))
	runtime.GC()
	runtime.GC() // pooled objects outlive one collection
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	done, peak := make(chan struct{}), make(chan uint64, 1)
	go func() { peak <- watchHeap(done) }()
	func() {
		defer close(done)
		do()
	}()
	runtime.ReadMemStats(&after) // exact, which matters for a run too short to be sampled
	return int64(max(<-peak, after.HeapAlloc, before.HeapAlloc) - before.HeapAlloc)
}

func watchHeap(done <-chan struct{}) (peak uint64) {
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	for tick := time.Tick(time.Millisecond); ; {
		select {
		case <-done:
			return peak
		case <-tick:
			metrics.Read(sample)
			peak = max(peak, sample[0].Value.Uint64())
		}
	}
}
