package dense

import (
	"context"
	"slices"

	"github.com/ringfinder/ringfinder/internal/work"
)

// peelHeap is an indexed min-heap of nodes; of equal keys the smaller node comes first.
type peelHeap struct {
	entries []heapEntry
	place   []int32 // where each node is in entries
}

type heapEntry struct {
	key  float64
	node int32
}

// heapWidth children share a cache line or two, and halve the depth of a binary heap.
const heapWidth = 4

func (a heapEntry) before(b heapEntry) bool {
	return a.key < b.key || a.key == b.key && a.node < b.node
}

func newPeelHeap(n int) *peelHeap { return &peelHeap{place: work.Large[int32](n)} }

// peel takes the nodes away one at a time, least key first, and returns, sorted,
// those left when the density was highest; none if it was never above zero.
// remove must call set for each node still there whose key it changes.
func (h *peelHeap) peel(ctx context.Context, nodes []int32, key func(u int32) float64, remove func(u int32), density func(size int) float64) ([]int32, error) {
	h.entries = slices.Grow(h.entries[:0], len(nodes))[:len(nodes)]
	for i, u := range nodes {
		h.rise(i, heapEntry{key(u), u})
	}
	best, bestSize := 0.0, 0
	for size := len(nodes); size > 0; size-- {
		if size%checkEvery == 0 && ctx.Err() != nil {
			break
		}
		if d := density(size); d > best {
			best, bestSize = d, size
		}
		u, last := h.entries[0].node, h.entries[size-1]
		if h.entries = h.entries[:size-1]; size > 1 {
			h.sink(0, last)
		}
		nodes[size-1] = u // so every state of the peel is a prefix of nodes
		remove(u)
	}
	slices.Sort(nodes[:bestSize])
	return nodes[:bestSize], ctx.Err()
}

// set raises or lowers the key of u.
func (h *peelHeap) set(u int32, key float64) {
	if i := int(h.place[u]); key < h.entries[i].key {
		h.rise(i, heapEntry{key, u})
	} else {
		h.sink(i, heapEntry{key, u})
	}
}

func (h *peelHeap) put(i int, e heapEntry) { h.entries[i], h.place[e.node] = e, int32(i) }

func (h *peelHeap) rise(i int, e heapEntry) {
	for ; i > 0 && e.before(h.entries[(i-1)/heapWidth]); i = (i - 1) / heapWidth {
		h.put(i, h.entries[(i-1)/heapWidth])
	}
	h.put(i, e)
}

func (h *peelHeap) sink(i int, e heapEntry) {
	for {
		next, least := i, e
		for child := heapWidth*i + 1; child < min(heapWidth*(i+1)+1, len(h.entries)); child++ {
			if h.entries[child].before(least) {
				next, least = child, h.entries[child]
			}
		}
		if h.put(i, least); next == i {
			return
		}
		i = next
	}
}
