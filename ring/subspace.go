package ring

import (
	"cmp"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/metric"
)

const (
	leastSameness = 5 // nats; less is not worth the reader's time
	// How common a combination of values is comes from the first accounts, whose order is that of a hash.
	sampledAccounts = 1 << 15
)

// trait is an attribute, with how many accounts have each of its values.
type trait struct {
	*event.Trait
	counts  []int32
	stated  int
	sampled radix.Groups // by value
}

func countTraits(e *link.Evidence) (traits []trait) {
	if !e.Clues.Has(link.Attributes) {
		return nil
	}
	for _, t := range e.Traits {
		counted := trait{t, make([]int32, t.Values.Len()), 0, radix.Group(t.Of[:min(len(t.Of), sampledAccounts)], t.Values.Len())}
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
	share    float64 // of the other accounts
	surprise float64
}

func (l likeness) lacks(account int32) bool { return l.Of[account] != l.value }

// subspace is values of several attributes that most of a group has all at once.
type subspace struct {
	values  []likeness
	holders int     // members that have them all
	share   float64 // of the other accounts, that do
}

// surpriseOf is a log-likelihood ratio, less the cost of choosing the attributes and their values.
func (j *judge) surpriseOf(holders, members int, share float64, attributes int) float64 {
	return metric.Surprise(holders, members, share) + math.Log(share) - float64(attributes)*math.Log(float64(len(j.traits)))
}

// sameness adds up the surprise of the values that are odd one by one.
func sameness(majorities []likeness) (surprise float64) {
	for i, l := range majorities {
		if l.surprise >= leastSameness {
			surprise += l.surprise / float64(i+1) // attributes often say one thing twice, as a city and its country do
		}
	}
	return surprise
}

// subspaceOf also finds values that are odd only together, as a common browser, channel and age are. It is empty if there
// are none. It is evidence only: in the score, it ranked no better than sameness.
func (j *judge) subspaceOf(accounts []int32, majorities []likeness) subspace {
	var values []likeness
	holders, unrelated, best := accounts, 1.0, math.Inf(-1)
	for _, l := range majorities {
		left := slices.DeleteFunc(slices.Clone(holders), l.lacks)
		if surprise := j.surpriseOf(len(left), len(accounts), unrelated*l.share, len(values)+1); 2*len(left) > len(accounts) && surprise > best {
			holders, values, unrelated, best = left, append(values, l), unrelated*l.share, surprise
		}
	}
	// Values seldom meet less often than by chance, so most groups need no look at the sample.
	if len(values) < 2 || best < leastSameness {
		return subspace{}
	}
	share := j.shareWithAll(values, accounts, unrelated)
	if j.surpriseOf(len(holders), len(accounts), share, len(values)) < leastSameness {
		return subspace{}
	}
	return subspace{values, len(holders), share}
}

// majorities lists the values that most of the accounts have and that are rarer outside, the oddest first.
func (j *judge) majorities(accounts []int32) (found []likeness) {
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
		l := likeness{trait: t, value: values[len(values)/2]} // a majority, if there is one, covers the middle
		inside, n := int(sorted.Place(values, l.value+1)-sorted.Place(values, l.value)), len(values)
		l.share = float64(int(t.counts[l.value])-inside+1) / float64(t.stated-n+2)
		if 2*inside > len(accounts) && float64(inside) > l.share*float64(n) {
			l.surprise = j.surpriseOf(inside, n, l.share, 1)
			found = append(found, l)
		}
	}
	slices.SortStableFunc(found, func(a, b likeness) int { return cmp.Compare(b.surprise, a.surprise) })
	return found
}

// shareWithAll is the share of other accounts that have all the values. unrelated is what it would be by chance.
func (j *judge) shareWithAll(values []likeness, members []int32, unrelated float64) float64 {
	rarest, sampled, count := slices.MinFunc(values, func(a, b likeness) int { return cmp.Compare(a.share, b.share) }), min(j.Accounts.Len(), sampledAccounts), 0
	for _, a := range rarest.sampled.Of(int(rarest.value)) {
		if !slices.ContainsFunc(values, func(l likeness) bool { return l.lacks(a) }) && !sorted.Has(members, a) {
			count++
		}
	}
	// One account more than was seen, since a sample cannot show that a combination is rarer than that.
	return min(rarest.share, max(unrelated, float64(count+1)/float64(sampled-int(sorted.Place(members, int32(sampled)))+2)))
}
