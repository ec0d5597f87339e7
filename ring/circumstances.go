package ring

import (
	"math"
)

// What each member's circumstances add, for each nat of them.
const (
	samenessWeight = 0.25
	signalWeight   = 0.5
	eraWeight      = 0.1 // small, since links hold most of the timing already
	openingWeight  = 0.5 // for patterns, which hold none
)

// circumstances is what a group gains for members that were opened together, are oddly
// alike, or stand out one by one. None of that ties accounts, so it can at most double what does.
func (j *judge) circumstances(accounts []int32, worth float64) float64 {
	n, apart := float64(len(accounts)), 0.0
	alike := sameness(j.majorities(accounts)) / n
	for _, a := range accounts {
		apart += min(strongest, j.signals.Strength(a)) / n
	}
	together := max(0, min(6, -math.Log(eraOf(j.Evidence, accounts).share)-1))
	return min(worth, (samenessWeight*min(alike, ordinary)+signalWeight*apart)*math.Pow(n-1, tieGrowth)+eraWeight*together*math.Pow(n-2, tieGrowth))
}

// openedTogether is what each member of a pattern gains if most were opened in a short stretch.
// Links have their timing already. A first event is no opening: the pattern itself may be it.
func (j *judge) openedTogether(accounts []int32) float64 {
	if !j.HasCreated {
		return 0
	}
	share := eraOf(j.Evidence, accounts).share
	// Of few accounts, some are close by chance.
	return openingWeight * max(0, min(ordinary, -math.Log(share)-1-6/float64(len(accounts))))
}
