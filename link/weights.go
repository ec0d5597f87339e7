package link

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/work"
)

// The constants of the model, in nats unless they count accounts. docs/method.md
// explains them, and docs/benchmarks.md says on which data they were chosen.
const (
	smallValue = 8  // the most accounts on a value whose pairs are all weighed
	run        = 5  // accounts in a row that show a burst on a busier value
	publicSize = 16 // beyond this many accounts a value looks ever more like a kiosk or a placeholder

	// In small data a few rings make each other look common. So a card, device, phone
	// or mailbox with a run of accounts is at least this rare, while there are so few such values.
	fewValuesRarity = 5
	fewValues       = 20

	rarest = 0.001

	mostTiming    = 6.5 // no single coincidence in time may carry a link alone
	notableTiming = 1.5 // less is not worth mentioning to the reader

	publicSlope       = 1.5 // times ln(holders / publicSize), off the rarity of a busier value
	luckyRun          = 0.5 // off a run's timing, since the tightest of several is taken
	placeDiscount     = 1   // off both the rarity and the timing of an IP or an address
	kinTiming         = 2   // off the timing of a pair that shares several fields: relatives sign up together
	householdDiscount = 3   // off a pair that shares an address and more
	companyBonus      = 0.3 // times ln(other holders): six on a card is odder than two
	transferBonus     = 1   // a transfer is an act of both accounts, never an accident of the data
)

// rarity is the surprise of being among count of total. The own accounts being
// judged are left out, or in a small data set a ring would make itself common.
func rarity(count, own, total int) float64 {
	return -math.Log(max(rarest, float64(max(0, count-own)+1)/float64(total)))
}

// fieldSummary is what the clues need to know of a whole field.
type fieldSummary struct {
	*Sharing
	index         int
	place         bool
	accounts      int      // in the whole run
	used          Timeline // of first uses, beside Sharing.First
	crowded       int      // holdings on values that have a run of accounts: most for IPs, few for cards
	crowdedValues int
}

func (e *Evidence) summarise(ctx context.Context) ([]*fieldSummary, error) {
	fields := make([]*fieldSummary, len(e.Shared))
	err := work.Each(ctx, len(fields)+1, func(_, i int) {
		if i == len(fields) {
			e.opened = NewTimeline(e.Opened)
			return
		}
		s := e.Shared[i]
		f := &fieldSummary{Sharing: s, index: i, accounts: len(e.Opened), place: s.Field.Kind.IsPlace(), used: NewTimeline(s.First)}
		for v := range int32(s.Len()) {
			if n := len(s.Holders(v)); n >= run {
				f.crowded, f.crowdedValues = f.crowded+n, f.crowdedValues+1
			}
		}
		fields[i] = f
	})
	return fields, err
}

// leastRarity is the floor under the rarity of a value with n holders.
func (f *fieldSummary) leastRarity(n int) float64 {
	if n < run || f.place || f.Field.Kind == event.Other {
		return 0
	}
	return fewValuesRarity - max(0, 2*math.Log(float64(f.crowdedValues)/fewValues))
}

// timed turns the surprise of a closeness in time into what it adds to a link in
// this field. Being far apart takes nothing away: rings also buy old accounts.
func (f *fieldSummary) timed(surprise float64, timing Timing) (float64, Timing) {
	discount := 0.0
	if f.place {
		discount = placeDiscount
	}
	surprise = min(mostTiming, max(0, surprise-discount))
	return surprise - discount, timing.ifNotable(surprise)
}

func (t Timing) ifNotable(surprise float64) Timing {
	if surprise < notableTiming {
		return Untimed
	}
	return t
}
