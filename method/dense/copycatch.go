package dense

import (
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/table"
)

// Lockstep is a group of accounts and the waves in which they acted.
type Lockstep struct {
	Accounts []int32   // sorted
	Surprise []float64 // beside Accounts: the log-odds, in nats, that each belongs
	Waves    []Wave    // by object and time
}

// Wave is a stretch of one object's actions.
type Wave struct {
	Object   int32
	From, To int32 // the actions From to To−1
	Members  int   // how many of the group acted in it
}

// AnyTime, as a window, makes each wave a whole object, whatever its times.
const AnyTime = table.NoTime

const (
	copyCatchRounds = 6
	likeliestHit    = 0.9  // a member may always miss a wave
	strayGap        = 0.05 // a wave ends at a gap in which this many members would act by chance
	widestWave      = 1 << 14
)

// waveRule is the least that makes a wave: a share of the group, a number of it, and how many times what chance would give.
type waveRule struct {
	share  float64
	fewest int
	lift   float64
}

var (
	fullWave  = waveRule{0.25, 2, 3}
	blockWave = waveRule{0.08, 2, 3}
)

// CopyCatch refines a sorted group: it finds the waves in which many of the accounts
// acted on one object, then the accounts that are in enough of those waves, and
// repeats. A wave has no pause longer than window. Every account returned is in
// waves on two objects or more; the result is empty if fewer than three are.
//
// Paper: Beutel, Xu, Guruswami, Palow and Faloutsos (2013), doi:10.1145/2488388.2488400.
// Cost: the actions of the group and of its waves, each round.
// Unlike the paper, a wave's width and the number of waves come from the data, and
// an account needs no fixed share of the waves. It belongs when its hits and misses
// are likelier for a member than for an account that acts as often at random, by
// more than the odds against being a member. Only its best wave on each object counts.
func (x *Actions) CopyCatch(accounts []int32, window table.Time) Lockstep {
	if window == AnyTime {
		return x.refine(accounts, window, blockWave)
	}
	return x.refine(accounts, window, fullWave)
}

func (x *Actions) refine(accounts []int32, window table.Time, rule waveRule) (l Lockstep) {
	for range copyCatchRounds {
		if l = x.recruit(x.findWaves(accounts, window, rule), len(accounts)); len(l.Accounts) < 3 {
			return Lockstep{}
		}
		if slices.Equal(l.Accounts, accounts) {
			break
		}
		accounts = l.Accounts
	}
	return l
}

func (x *Actions) findWaves(accounts []int32, window table.Time, rule waveRule) (waves []Wave) {
	var own []int32
	breadth := 0
	for _, a := range accounts {
		if actions := x.Of(a); len(actions) > 0 {
			own, breadth = append(own, actions...), breadth+int(x.Breadth[a])
		}
	}
	sortLarge(own)
	widestGap := int32(max(10, strayGap*float64(x.Len())/float64(max(1, breadth))))
	least := max(rule.fewest, min(3, len(accounts)-1), int(math.Ceil(rule.share*float64(len(accounts)))))
	for lo, hi := 0, 0; lo < len(own); lo = hi {
		object := x.Objects[own[lo]]
		for hi = lo + 1; hi < len(own) && x.Objects[own[hi]] == object; hi++ {
			if window != AnyTime && (own[hi]-own[hi-1] > widestGap || !x.within(own[hi-1], own[hi], window)) {
				break
			}
		}
		if hi-lo < least {
			continue
		}
		run, w := own[lo:hi], Wave{Object: object, From: x.Start[object], To: x.Start[object+1]}
		if window != AnyTime {
			run = x.trim(run)
			if w.From, w.To = x.widen(run); hi < len(own) {
				w.To = min(w.To, own[hi])
			}
		}
		// A stretch that as many would be in by chance says nothing, and may be a whole hot object.
		expected := float64(w.To-w.From) * float64(breadth) / float64(x.Len())
		if w.Members = x.distinct(run); w.Members >= least && rule.lift*expected < float64(w.Members) && int(w.To-w.From) < widestWave+4*len(run) {
			if last := len(waves) - 1; last >= 0 {
				w.From = max(w.From, waves[last].To)
			}
			waves = append(waves, w)
		}
	}
	return waves
}

// sortLarge sorts by counting when that pays: a block's seed may have a million actions.
func sortLarge(actions []int32) {
	if len(actions) < 1<<12 {
		slices.Sort(actions)
		return
	}
	keys := make([]uint64, len(actions))
	for i, at := range actions {
		keys[i] = uint64(at)
	}
	radix.Sort(keys, actions)
}

// trim drops actions at either end that lie far off the middle half of a run.
func (x *Actions) trim(run []int32) []int32 {
	if len(run) < 4 {
		return run
	}
	from, to := x.Times[run[len(run)/4]], x.Times[run[len(run)-1-len(run)/4]]
	reach := (to - from) * table.Time(2+40/len(run))
	for x.Times[run[0]] < from-reach {
		run = run[1:]
	}
	for x.Times[run[len(run)-1]] > to+reach {
		run = run[:len(run)-1]
	}
	return run
}

// widen adds about two gaps' time to each end of a run, where members not yet found may be.
func (x *Actions) widen(run []int32) (from, to int32) {
	first, last := run[0], run[len(run)-1]
	object, gaps := x.Objects[first], int32(max(1, len(run)-1))
	margin, most := 2*(x.Times[last]-x.Times[first])/table.Time(gaps), 2+2*(last-first)/gaps
	for from = first; from > max(x.Start[object], first-most) && x.within(from-1, first, margin); from-- {
	}
	for to = last + 1; to < min(x.Start[object+1], last+1+most) && x.within(last, to, margin); to++ {
	}
	return from, to
}

func (x *Actions) distinct(actions []int32) int {
	accounts := make([]int32, len(actions))
	for i, at := range actions {
		accounts[i] = x.Accounts[at]
	}
	return len(sorted.Distinct(accounts))
}

// recruit finds the accounts that belong to the waves of a group of the given size.
func (x *Actions) recruit(waves []Wave, size int) (l Lockstep) {
	if len(waves) < 2 {
		return l
	}
	var hits []uint64 // account and wave
	// A hit is worth gain[w], less the log of the account's chances. With none on an object, its fullest wave was missed.
	gain, allMissed := make([]float64, len(waves)), -math.Log(float64(x.active)/float64(size))
	for lo, hi := 0, 0; lo < len(waves); lo = hi {
		most := 0
		for hi = lo; hi < len(waves) && waves[hi].Object == waves[lo].Object; hi++ {
			most = max(most, waves[hi].Members)
		}
		missed := math.Log1p(-min(likeliestHit, float64(most)/float64(size+1)))
		allMissed += missed
		for w := lo; w < hi; w++ {
			gain[w] = math.Log(float64(waves[w].Members)/float64(size+1)*float64(x.Len())/float64(waves[w].To-waves[w].From)/float64(hi-lo)) - missed
			for _, a := range x.Accounts[waves[w].From:waves[w].To] {
				hits = append(hits, uint64(a)<<32|uint64(w))
			}
		}
	}
	radix.Sort(hits, nil)
	hits = slices.Compact(hits)
	members := make([]int, len(waves))
	for lo, hi := 0, 0; lo < len(hits); lo = hi {
		a, objects, surprise := int32(hits[lo]>>32), 0, allMissed
		for hi = lo; hi < len(hits) && int32(hits[hi]>>32) == a; objects++ {
			best := math.Inf(-1)
			for object := waves[uint32(hits[hi])].Object; hi < len(hits) && int32(hits[hi]>>32) == a && waves[uint32(hits[hi])].Object == object; hi++ {
				best = max(best, gain[uint32(hits[hi])])
			}
			surprise += best
		}
		if objects < 2 {
			continue
		}
		for hit := range objects { // each hit leaves one action fewer for the next
			surprise -= math.Log(float64(int(x.Breadth[a]) - hit))
		}
		if surprise > 0 {
			l.Accounts, l.Surprise = append(l.Accounts, a), append(l.Surprise, surprise)
			for _, hit := range hits[lo:hi] {
				members[uint32(hit)]++
			}
		}
	}
	for w, wave := range waves {
		if wave.Members = members[w]; wave.Members > 1 {
			l.Waves = append(l.Waves, wave)
		}
	}
	return l
}
