package ids

import (
	"context"
	"encoding/binary"
	"errors"
	"hash/maphash"
	"math"
	"math/bits"
	"strconv"
	"sync"
	"sync/atomic"

	"github.com/ringfinder/ringfinder/internal/work"
)

// None is the code, and the number, of an empty id.
const None int32 = -1

const (
	shardBits   = 6
	shardCount  = 1 << shardBits
	numberLimit = 100_000_000 // codes below it are the id's own value
	shardLimit  = (math.MaxInt32 - numberLimit) / shardCount
)

var errTooMany = errors.New("more than 2 billion distinct ids, or 250 GB of them; split the input")

// Interner gives each distinct id a provisional code. Many goroutines may add
// at once. Small plain numbers, the commonest ids, skip hashing altogether.
type Interner struct {
	seed    maphash.Seed // random, so that no input can be built to collide
	numbers []uint64     // a bit for each small number seen
	largest atomic.Int32
	shards  [shardCount]shard
	full    atomic.Bool
	scratch sync.Pool
}

// NewInterner returns an empty Interner.
func NewInterner() *Interner {
	in := &Interner{seed: maphash.MakeSeed(), numbers: make([]uint64, numberLimit/64)}
	in.scratch.New = func() any { return new([shardCount][]pending) }
	return in
}

// Add sets codes[i] to the code of id(i). Thousands of ids a call work best.
func (in *Interner) Add(codes []int32, id func(i int) []byte) {
	queues := in.scratch.Get().(*[shardCount][]pending)
	defer in.scratch.Put(queues)
	largest := int32(0)
	for i := range codes {
		text := id(i)
		if n, ok := smallNumber(text); ok {
			codes[i], largest = n, max(largest, n)
			if word, bit := &in.numbers[n>>6], uint64(1)<<(n&63); atomic.LoadUint64(word)&bit == 0 {
				atomic.OrUint64(word, bit)
			}
		} else if len(text) == 0 {
			codes[i] = None
		} else {
			hash := maphash.Bytes(in.seed, text)
			queue := &queues[hash%shardCount]
			*queue = append(*queue, pending{uint32(hash >> 32), int32(i)})
		}
	}
	for seen := in.largest.Load(); seen < largest && !in.largest.CompareAndSwap(seen, largest); {
		seen = in.largest.Load()
	}
	// Shards that another goroutine holds wait for the second round.
	for _, wait := range []bool{false, true} {
		for k := range queues {
			s := &in.shards[k]
			if len(queues[k]) == 0 {
				continue
			} else if wait {
				s.Lock()
			} else if !s.TryLock() {
				continue
			}
			s.reserve(len(queues[k]))
			s.warm(queues[k])
			for _, p := range queues[k] {
				codes[p.at] = numberLimit + int32(s.place(p.hash, id(int(p.at)))<<shardBits) + int32(k)
			}
			if s.count >= shardLimit || len(s.pages) >= mostPages {
				in.full.Store(true)
				s.slots, s.pages, s.count = nil, nil, 0
			}
			s.Unlock()
			queues[k] = queues[k][:0]
		}
	}
}

// smallNumber reads a number below numberLimit written the one plain way: "7", but not "007".
func smallNumber(id []byte) (int32, bool) {
	if uint(len(id)-1) >= 8 || id[0] == '0' && len(id) > 1 {
		return 0, false
	}
	const zeros = 0x3030303030303030
	var word uint64
	if cap(id) >= 8 {
		word = binary.LittleEndian.Uint64(id[:8])
	} else {
		for i, c := range id {
			word |= uint64(c) << (8 * i)
		}
	}
	word = (word ^ zeros) << (64 - 8*len(id))
	if (word|(word+0x7676767676767676))&0x8080808080808080 != 0 {
		return 0, false
	}
	word = (word * (1 + 10<<8)) >> 8 & 0x00ff00ff00ff00ff
	word = (word * (1 + 100<<16)) >> 16 & 0x0000ffff0000ffff
	return int32((word * (1 + 10000<<32)) >> 32), true
}

// Number ends the interning: it numbers the ids in the given order and replaces
// every code in columns by its id's number.
func (in *Interner) Number(ctx context.Context, order Order, columns ...[]int32) (*List, error) {
	list, codes, err := in.seal()
	if err != nil {
		return nil, err
	}
	if order != Natural || int(codes.shardStart[0]) < list.Len() {
		sorted := work.Sequence(list.Len())
		list.Sort(sorted, order)
		list = list.Pick(sorted)
		codes.final = work.Large[int32](len(sorted))
		for number, i := range sorted {
			codes.final[i] = int32(number)
		}
	}
	return list, codes.replace(ctx, columns)
}

// NumberAnyhow is Number without the sort. The numbering changes from run to
// run, so callers must Sort the few ids that they keep.
func (in *Interner) NumberAnyhow(ctx context.Context, columns ...[]int32) (*List, error) {
	list, codes, err := in.seal()
	if err != nil {
		return nil, err
	}
	return list, codes.replace(ctx, columns)
}

// codeBook maps provisional codes to numbers.
type codeBook struct {
	numbers    []uint64
	before     []int32 // small numbers below each word of numbers
	shardStart [shardCount]int32
	final      []int32 // a further renumbering, or nil
}

// seal lists the small numbers by value and then each shard, and frees the shards.
func (in *Interner) seal() (*List, *codeBook, error) {
	if in.full.Load() {
		return nil, nil, errTooMany
	}
	book := &codeBook{numbers: in.numbers[:in.largest.Load()/64+1]}
	book.before = make([]int32, len(book.numbers))
	count := 0
	for w, word := range book.numbers {
		book.before[w] = int32(count)
		count += bits.OnesCount64(word)
	}
	size := 8 * count
	for k := range in.shards {
		s := &in.shards[k]
		book.shardStart[k] = int32(count)
		count += int(s.count)
		size += s.textBytes
	}
	list := &List{work.Large[byte](size)[:0], work.Large[int64](count)[:0]}
	var digits [8]byte
	for w, word := range book.numbers {
		for ; word != 0; word &= word - 1 {
			list.Append(strconv.AppendInt(digits[:0], int64(w*64+bits.TrailingZeros64(word)), 10))
		}
	}
	for k := range in.shards {
		s := &in.shards[k]
		s.moveTo(list)
	}
	return list, book, nil
}

func (b *codeBook) replace(ctx context.Context, columns [][]int32) error {
	const piece = 1 << 16
	var pieces [][]int32
	for _, column := range columns {
		for lo := 0; lo < len(column); lo += piece {
			pieces = append(pieces, column[lo:min(lo+piece, len(column))])
		}
	}
	return work.Each(ctx, len(pieces), func(_, p int) {
		for i, code := range pieces[p] {
			if code == None {
				continue
			} else if code < numberLimit {
				code = b.before[code>>6] + int32(bits.OnesCount64(b.numbers[code>>6]&(1<<(code&63)-1)))
			} else {
				code -= numberLimit
				code = b.shardStart[code%shardCount] + code>>shardBits
			}
			if b.final != nil {
				code = b.final[code]
			}
			pieces[p][i] = code
		}
	})
}
