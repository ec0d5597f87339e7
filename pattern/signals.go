package pattern

import (
	"context"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

// Signal is something that sets one account apart, with no other account in view.
type Signal struct {
	Field    *link.Sharing // the field in which it holds Count values; nil if it acted Delay after opening
	Count    int
	Delay    table.Time
	Strength float64 // on the scale of a link's weight
}

// Signals holds every account's signals. A nil one has none.
type Signals struct {
	fields []manyValues
	delays []table.Time // by account; table.NoTime unless it was hasty
	hasty  []table.Time // the same, sorted
	acted  int
}

type manyValues struct {
	*link.Sharing
	strength []float64 // by count
}

const (
	fewestMany  = 4
	hasty       = 10 * 60_000 // from opening to the first purchase
	scripted    = 60_000      // nobody fills a basket and pays this fast
	scriptBonus = 3
	// Some accounts are in the tail of any distribution, so that much of their rarity is no surprise.
	everyTail   = 1.5
	leastSignal = 2
)

func findSignals(ctx context.Context, e *link.Evidence) (*Signals, error) {
	if !e.Clues.Has(link.Signals) {
		return nil, nil
	}
	s := &Signals{}
	for _, field := range e.Shared {
		reach := graph.Partition(field.Held).Sizes()
		if len(reach) <= fewestMany {
			continue
		}
		many, holders := manyValues{field, make([]float64, len(reach))}, len(field.Held)-int(reach[0])
		for count, more := len(reach)-1, int32(0); count >= fewestMany; count-- {
			more += reach[count]
			many.strength[count] = -math.Log(max(1e-4, float64(more)/float64(holders))) - everyTail
		}
		s.fields = append(s.fields, many)
	}
	if e.HasCreated && e.Clock == table.Calendar {
		s.timeFirstActs(e)
	}
	return s, ctx.Err()
}

// timeFirstActs measures from each account's stated opening to its first purchase or payment.
func (s *Signals) timeFirstActs(e *link.Evidence) {
	n := e.Accounts.Len()
	first, stated := work.Filled(n, table.NoTime), work.Large[bool](n)
	for _, t := range e.Tables {
		for row, opened := range t.Openings {
			stated[t.Accounts[row]] = stated[t.Accounts[row]] || opened != table.NoTime
		}
		if t.RecordsPurchases() {
			for row, time := range t.Times {
				first[t.Accounts[row]] = min(first[t.Accounts[row]], time)
			}
		}
	}
	for a, time := range first {
		if first[a] = table.NoTime; stated[a] && time != table.NoTime && !e.IsAllowed(int32(a)) {
			// On a clock of dates, the same day is no haste.
			if s.acted++; time >= e.Opened[a] && time-e.Opened[a] <= hasty && time%e.Clock.Day() != 0 {
				first[a], s.hasty = time-e.Opened[a], append(s.hasty, time-e.Opened[a])
			}
		}
	}
	slices.Sort(s.hasty)
	s.delays = first
}

// Append appends the account's signals to list.
func (s *Signals) Append(list []Signal, account int32) []Signal {
	if s == nil {
		return list
	}
	for _, f := range s.fields {
		if count := f.Held[account]; f.strength[count] >= leastSignal {
			list = append(list, Signal{Field: f.Sharing, Count: int(count), Strength: f.strength[count]})
		}
	}
	if s.delays != nil && s.delays[account] != table.NoTime {
		delay := s.delays[account]
		asFast, _ := slices.BinarySearch(s.hasty, max(delay, scripted)+1)
		strength := -math.Log(max(1e-3, float64(asFast)/float64(s.acted))) - everyTail
		if delay <= scripted {
			strength += scriptBonus
		}
		if strength >= leastSignal {
			list = append(list, Signal{Delay: delay, Strength: strength})
		}
	}
	return list
}

// Strength is that of the account's strongest signal, and half that of the others.
func (s *Signals) Strength(account int32) float64 {
	var buffer [4]Signal
	most, sum := 0.0, 0.0
	for _, signal := range s.Append(buffer[:0], account) {
		most, sum = max(most, signal.Strength), sum+signal.Strength
	}
	return (most + sum) / 2
}
