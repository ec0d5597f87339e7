package ids

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"sync"

	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	entryHeader = 8 // an entry is its place in the shard, its length and its text
	pageBits    = 16
	mostPages   = 1<<(32-pageBits) - 1
)

// shard is an open-addressing hash table over pages of text. Pages never move,
// so growing copies only the slots.
type shard struct {
	sync.Mutex
	slots     []uint64 // 32 bits of hash, then 1 + the entry's page and offset; 0 is free
	pages     [][]byte
	count     uint32
	textBytes int
	warmed    uint64   // keeps the compiler from dropping the loads in warm
	_         [48]byte // keeps neighbouring shards off one cache line
}

// pending is an id that waits for its shard.
type pending struct {
	hash uint32
	at   int32
}

// reserve keeps the table at most two thirds full after more insertions.
func (s *shard) reserve(more int) {
	need := (int(s.count) + more) * 3 / 2
	if need < len(s.slots) {
		return
	}
	old := s.slots
	s.slots = work.Large[uint64](1 << bits.Len(uint(need)))
	clear(s.slots) // fresh memory that is read before it is written faults twice
	mask := uint32(len(s.slots) - 1)
	for _, slot := range old {
		if slot != 0 {
			at := uint32(slot>>32) & mask
			for s.slots[at] != 0 {
				at = (at + 1) & mask
			}
			s.slots[at] = slot
		}
	}
}

func (s *shard) entry(slot uint64) []byte {
	address := uint32(slot) - 1
	return s.pages[address>>pageBits][address&(1<<pageBits-1):]
}

func entryText(entry []byte) []byte {
	return entry[entryHeader:][:binary.LittleEndian.Uint32(entry[4:])]
}

// warm touches the memory that place will need. These loads do not depend on
// each other, so the processor overlaps their cache misses; in place it cannot.
func (s *shard) warm(queue []pending) {
	mask, sum := uint32(len(s.slots)-1), uint64(0)
	for _, p := range queue {
		sum += s.slots[p.hash&mask] + s.slots[(p.hash+2)&mask]
	}
	var found [64]uint64
	for len(queue) > 0 {
		some := queue[:min(len(queue), len(found))]
		queue = queue[len(some):]
		for i, p := range some {
			at := p.hash & mask
			for s.slots[at] != 0 && uint32(s.slots[at]>>32) != p.hash {
				at = (at + 1) & mask
			}
			found[i] = s.slots[at]
		}
		for _, slot := range found[:len(some)] {
			if slot != 0 {
				entry := s.entry(slot)
				sum += uint64(entry[0] + entry[min(len(entry)-1, 3*entryHeader)])
			}
		}
	}
	s.warmed = sum
}

// place returns the id's place in the shard, adding it if it is new.
func (s *shard) place(hash uint32, id []byte) uint32 {
	mask := uint32(len(s.slots) - 1)
	at := hash & mask
	for ; s.slots[at] != 0; at = (at + 1) & mask {
		if slot := s.slots[at]; uint32(slot>>32) == hash {
			if entry := s.entry(slot); bytes.Equal(entryText(entry), id) {
				return binary.LittleEndian.Uint32(entry)
			}
		}
	}
	last, need := len(s.pages)-1, entryHeader+len(id)
	if last < 0 || len(s.pages[last])+need > cap(s.pages[last]) {
		last++ // the first pages are small, for small inputs; a long id gets a page of its own
		s.pages = append(s.pages, make([]byte, 0, max(need, 1<<min(pageBits, 8+last))))
	}
	page := s.pages[last]
	s.slots[at] = uint64(hash)<<32 | uint64(uint32(last<<pageBits+len(page)+1))
	s.pages[last] = append(binary.LittleEndian.AppendUint64(page, uint64(len(id))<<32|uint64(s.count)), id...)
	s.count, s.textBytes = s.count+1, s.textBytes+len(id)
	return s.count - 1
}

// moveTo appends the shard's ids to list, in the order of their places, and frees them.
func (s *shard) moveTo(list *List) {
	for _, page := range s.pages {
		for len(page) > 0 {
			id := entryText(page)
			list.Append(id)
			page = page[entryHeader+len(id):]
		}
	}
	s.slots, s.pages = nil, nil
}
