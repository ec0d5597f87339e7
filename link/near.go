package link

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	nearDiscount = 1 // near is weaker than equal
	// Three aliases of one mailbox, or a tight run of numbers, are made by one hand, however many there are.
	madeRarity = 6
)

// Exact returns the fields of Shared whose values are equal. Those after them are near.
func (e *Evidence) Exact() []*Sharing { return e.Shared[:e.exact] }

// shareNear adds a field for each way in which a field's values can be near one another.
func (e *Evidence) shareNear(ctx context.Context) error {
	fields, err := e.NearFields(ctx, e.allow.valuesOf)
	if err != nil {
		return err
	}
	fields = fields[:min(len(fields), math.MaxInt8-len(e.Shared))]
	near, jobs := make([]*Sharing, len(fields)), make([]func() error, len(fields))
	for i, f := range fields {
		jobs[i] = func() (err error) {
			near[i], err = share(ctx, f, e.Accounts.Len(), &allowList{accounts: e.Allowed})
			return err
		}
	}
	err = work.All(ctx, jobs...)
	e.Shared = append(e.Shared, near...)
	return err
}

// nearValueLinks treats each group of near values as a busy value, whatever its
// size, so that a common name or a carrier's subnet links only accounts that crowd onto it.
func (e *Evidence) nearValueLinks(ctx context.Context, fields []*fieldSummary) (parts [][]Link, _ error) {
	for _, f := range fields[e.exact:] {
		spellings, made := make([]int32, f.Len()), make([]bool, f.Len())
		var reach [run + 1]int
		for group, v := range f.Numbers {
			if v >= 0 {
				spellings[v] = f.Field.Spellings[group]
				made[v] = f.Field.Dense[group] || f.Field.Near == event.Alias && spellings[v] >= 3
				for k := range min(run, int(spellings[v])) + 1 {
					reach[k] += len(f.Holders(v))
				}
			}
		}
		found, err := e.runLinks(ctx, f, func(v int32) (base float64, ok bool) {
			n := len(f.Holders(v))
			// Where few spellings have many holders, it is equal values that tie them.
			if 3*int(spellings[v]) < 2*n || n < 3 && f.Field.Near != event.Alias {
				return 0, false
			}
			base = taper(rarity(reach[min(run, int(spellings[v]), n)], min(n, publicSize), f.accounts), n)
			if made[v] {
				base = max(base, madeRarity)
			}
			return base - nearDiscount, true
		})
		if err != nil {
			return nil, err
		}
		parts = append(parts, found...)
	}
	return parts, nil
}
