package recipe

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// survey is the events in the shape that the links need, and the links found so far.
type survey struct {
	accounts            int
	born                []table.Time
	births              sample[table.Time]
	identities, targets []field
	transfers           []transfer // in time order
	day                 table.Time
	surprise            map[pair]float64
}

// field lists, for each value, the earliest use of it by each account.
type field [][]use

type use struct {
	account int32
	time    table.Time
}

type transfer struct {
	payer, payee int32
	time         table.Time
	amount       float64 // NaN if unknown
}

func newSurvey(e *event.Events) *survey {
	s := &survey{accounts: e.Accounts.Len(), born: e.Opened, births: newSample(e.Opened, table.NoTime), day: 86_400_000, surprise: map[pair]float64{}}
	if e.Clock == table.Steps {
		s.day = 1000 // one step
	}
	nobody := map[int32]bool{ids.None: true}
	for _, a := range e.NoAccounts {
		nobody[a] = true
	}
	for _, f := range e.Fields {
		if f.Target {
			s.targets = append(s.targets, gather(f, nobody))
		} else {
			s.identities = append(s.identities, gather(f, nobody))
		}
	}
	for _, t := range e.Tables {
		for row, payee := range t.Counterparties {
			payer, amount := t.Accounts[row], math.NaN()
			if t.Amounts != nil {
				amount = t.Amounts[row]
			}
			if payer != payee && !nobody[payer] && !nobody[payee] {
				s.transfers = append(s.transfers, transfer{payer, payee, t.TimeAt(row), amount})
			}
		}
	}
	slices.SortFunc(s.transfers, func(x, y transfer) int {
		return cmp.Or(cmp.Compare(x.time, y.time), cmp.Compare(x.payer, y.payer), cmp.Compare(x.payee, y.payee), cmp.Compare(x.amount, y.amount))
	})
	return s
}

func gather(f *event.Field, nobody map[int32]bool) field {
	values := make(field, f.Values.Len())
	for _, c := range f.Columns {
		for row, v := range c.Values {
			if a := c.Table.Accounts[row]; v != ids.None && !nobody[a] {
				values[v] = append(values[v], use{a, c.Table.TimeAt(row)})
			}
		}
	}
	for v, uses := range values {
		if f.IsPlaceholder(f.Values.Bytes(int32(v))) {
			uses = nil
		}
		slices.SortFunc(uses, func(x, y use) int { return cmp.Or(cmp.Compare(x.account, y.account), cmp.Compare(x.time, y.time)) })
		values[v] = slices.CompactFunc(uses, func(x, y use) bool { return x.account == y.account })
	}
	return values
}

// sample is every observed value of a quantity. Judging gaps by rank absorbs
// campaigns, the rhythm of the day and coarse clocks.
type sample[T cmp.Ordered] struct {
	sorted  []T
	missing T
}

func newSample[T cmp.Ordered](values []T, missing T) sample[T] {
	sorted := slices.DeleteFunc(slices.Clone(values), func(v T) bool { return v == missing })
	slices.Sort(sorted)
	return sample[T]{sorted, missing}
}

// share is the part of the sample from x to y, ends included; at most a half, which it is if an end is missing.
func (s sample[T]) share(x, y T) float64 {
	if x == s.missing || y == s.missing {
		return 0.5
	}
	lo, _ := slices.BinarySearch(s.sorted, min(x, y))
	hi := sort.Search(len(s.sorted), func(i int) bool { return s.sorted[i] > max(x, y) })
	return min(0.5, float64(hi-lo)/float64(len(s.sorted)))
}

// closeness is the chance that two accounts were opened as close together as these.
func (s *survey) closeness(p pair) float64 { return 2 * s.births.share(s.born[p.a], s.born[p.b]) }

// pair is two accounts, the lower first.
type pair struct{ a, b int32 }

func pairOf(a, b int32) pair { return pair{min(a, b), max(a, b)} }

func (p pair) compare(q pair) int { return cmp.Or(cmp.Compare(p.a, q.a), cmp.Compare(p.b, q.b)) }

type link struct {
	pair
	w float64
}

// link keeps a pair's largest surprise, if it is above 0.
func (s *survey) link(p pair, w float64) {
	if w > 0 && w > s.surprise[p] {
		s.surprise[p] = w
	}
}

func (s *survey) strongestFirst() []link {
	links := make([]link, 0, len(s.surprise))
	for p, w := range s.surprise {
		links = append(links, link{p, w})
	}
	slices.SortFunc(links, func(x, y link) int { return cmp.Or(cmp.Compare(y.w, x.w), x.compare(y.pair)) })
	return links
}
