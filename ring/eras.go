package ring

import (
	"cmp"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/link"
)

// era is the shortest stretch in which most of a group was opened.
type era struct {
	first, last int32   // accounts
	share       float64 // of all accounts, opened in it
}

// eraOf takes two thirds of the accounts, and at least three if there are as many.
func eraOf(e *link.Evidence, accounts []int32) era {
	byAge := oldestFirst(e, accounts)
	best := era{share: 1}
	for n, i := max(min(Smallest, len(byAge)), (2*len(byAge)+2)/3), 0; i+n <= len(byAge); i++ {
		if share := e.OpenedChance(byAge[i], byAge[i+n-1], n); share < best.share {
			best = era{byAge[i], byAge[i+n-1], share}
		}
	}
	return best
}

func oldestFirst(e *link.Evidence, accounts []int32) []int32 {
	return slices.SortedStableFunc(slices.Values(accounts), func(a, b int32) int { return cmp.Compare(e.Opened[a], e.Opened[b]) })
}

// eras compares when pieces were opened.
type eras struct {
	*link.Evidence
	of    []era
	sizes []int
}

// A piece opened over more than this share of all openings has no era to speak of.
const longestEra = 0.15

func newEras(e *link.Evidence, pieces [][]int32) eras {
	x := eras{e, make([]era, len(pieces)), make([]int, len(pieces))}
	for p, accounts := range pieces {
		x.of[p], x.sizes[p] = eraOf(e, accounts), len(accounts)
	}
	return x
}

// coincidence is the log of how much likelier two pieces' eras are if they are one ring.
func (x eras) coincidence(p, q int32) float64 {
	a, b := x.of[p], x.of[q]
	if max(a.share, b.share) > longestEra {
		return 0
	}
	both := max(a.share, b.share, x.OpenedChance(a.first, b.last, 0), x.OpenedChance(b.first, a.last, 0))
	return max(-1.5, -math.Log(4*both))
}

// atOneSitting yields pairs of groups whose eras overlap, though so short that hardly any two in the data should.
func (x eras) atOneSitting(yield func(p, q int32) bool) {
	const brief, compared = 0.002, 4
	var short []int32
	for p, era := range x.of {
		if era.share < brief && x.sizes[p] >= Smallest {
			short = append(short, int32(p))
		}
	}
	slices.SortStableFunc(short, func(p, q int32) int { return cmp.Compare(x.Opened[x.of[p].first], x.Opened[x.of[q].first]) })
	for i, q := range short {
		for _, p := range short[max(0, i-compared):i] {
			if x.HasCreated && x.Opened[x.of[q].first] <= x.Opened[x.of[p].last] && x.coincidence(p, q) > math.Log(float64(len(short)))+joinBar && !yield(p, q) {
				return
			}
		}
	}
}
