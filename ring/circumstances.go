package ring

import (
	"cmp"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/link"
)

// What each member's circumstances add, for each nat of them.
const (
	samenessWeight = 0.25
	signalWeight   = 0.5
	eraWeight      = 0.1 // small, since links hold most of the timing already
	openingWeight  = 0.5 // for patterns, which hold none

	leastSameness = 5 // nats; less is not worth the reader's time
)

// circumstances is what a group gains for members that were opened together, are oddly
// alike, or stand out one by one. None of that ties accounts, so it can at most double what does.
func (j *judge) circumstances(accounts []int32, worth float64) float64 {
	n, alike, apart := float64(len(accounts)), 0.0, 0.0
	for _, s := range j.sameness(accounts) {
		alike += s.surprise / n
	}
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

// trait is an attribute, with how many accounts have each of its values.
type trait struct {
	*event.Trait
	counts []int32
	stated int
}

func countTraits(e *link.Evidence) (traits []trait) {
	if !e.Clues.Has(link.Attributes) {
		return nil
	}
	for _, t := range e.Traits {
		counted := trait{t, make([]int32, t.Values.Len()), 0}
		for _, v := range t.Of {
			if v != ids.None {
				counted.counts[v]++
				counted.stated++
			}
		}
		traits = append(traits, counted)
	}
	return traits
}

// likeness is a value of an attribute that most of a group has.
type likeness struct {
	*trait
	value    int32
	inside   int
	share    float64 // of the other accounts
	surprise float64
}

// sameness lists the attributes in which the group is oddly alike, the oddest first.
// The surprise is a log-likelihood ratio, less the cost of choosing the attribute and the value.
func (j *judge) sameness(accounts []int32) (found []likeness) {
	var values []int32
	for i := range j.traits {
		t := &j.traits[i]
		values = values[:0]
		for _, a := range accounts {
			if t.Of[a] != ids.None {
				values = append(values, t.Of[a])
			}
		}
		if len(values) == 0 {
			continue
		}
		slices.Sort(values)
		s := likeness{trait: t, value: values[len(values)/2]} // a majority, if there is one, covers the middle
		from, _ := slices.BinarySearch(values, s.value)
		to, _ := slices.BinarySearch(values, s.value+1)
		s.inside = to - from
		k, n := float64(s.inside), float64(len(values))
		s.share = (float64(t.counts[s.value]) - k + 1) / (float64(t.stated) - n + 2)
		if 2*s.inside <= len(accounts) || k/n <= s.share {
			continue
		}
		s.surprise = k*math.Log(k/n/s.share) + math.Log(s.share/float64(len(j.traits)))
		if k < n {
			s.surprise += (n - k) * math.Log((1-k/n)/(1-s.share))
		}
		if s.surprise >= leastSameness {
			found = append(found, s)
		}
	}
	slices.SortStableFunc(found, func(a, b likeness) int { return cmp.Compare(b.surprise, a.surprise) })
	// Attributes often say one thing twice, as a city and its country do.
	for i := range found {
		found[i].surprise /= float64(i + 1)
	}
	return found
}
