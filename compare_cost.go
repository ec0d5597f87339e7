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

// costOf returns how long do takes, and the peak of the heap above what was live before it.
// At the usual setting garbage may double the heap, and the peak would depend on when the
// collector happened to run. Collecting is cheap here, since graphs hold few pointers.
func costOf(do func()) (seconds float64, bytes int64) {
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
		start := time.Now()
		do()
		seconds = time.Since(start).Seconds()
	}()
	runtime.ReadMemStats(&after) // exact, which matters for a run too short to be sampled
	return seconds, int64(max(<-peak, after.HeapAlloc, before.HeapAlloc) - before.HeapAlloc)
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
