package link

import (
	"context"
	"math"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/work"
)

const (
	nearDiscount  = 1   // near is weaker than equal
	strongestNear = 6.5 // a firm hands out consecutive numbers too, and all on one day
	// Three aliases of one mailbox, or a tight run of numbers, are made by one hand, however many there are.
	aliasRarity, runRarity = 7.5, 6
)

// Exact returns the fields of Shared whose values are equal. Those after them are near.
func (e *Evidence) Exact() []*Sharing { return e.Shared[:e.exact] }

// Spellings is how many distinct values are in group v of a near field.
func (s *Sharing) Spellings(v int32) int { return int(s.Field.Spellings[s.groups[v]]) }

// IsVaried reports whether group v of a near field has a spelling to every two holders,
// or three spellings of one small address or mailbox. If not, it is equal values that tie them.
func (s *Sharing) IsVaried(v int32) bool {
	n, oneThing := len(s.Holders(v)), s.Field.Near == event.Respelled || s.Field.Near == event.Alias
	return 2*s.Spellings(v) > n || oneThing && s.Spellings(v) >= 3 && n <= publicSize
}

// mayTie spares the work on most groups of a near field, before their holders are known:
// chance pairs, common names, and the subnets of busy IPs.
func (s *Sharing) mayTie(group int, rows int32) bool {
	const commonName, mostRowsEach = 256, 64
	if s.Field.Near == "" || s.Field.Near == event.Alias {
		return true
	}
	spellings := s.Field.Spellings[group]
	return spellings >= 3 && (s.Field.Near != event.Subnet || rows < mostRowsEach*spellings) &&
		(s.Field.Near != event.Series || spellings <= commonName || s.Field.Dense[group])
}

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
			near[i], err = share(ctx, f, e.Events, &allowList{accounts: e.Allowed})
			return err
		}
	}
	err = work.All(ctx, jobs...)
	e.Shared, e.Warnings = append(e.Shared, near...), e.allow.warnings() // an entry may match a near value only
	return err
}

// nearValueLinks treats each group of near values as a busy value, whatever its
// size, so that a common name or a carrier's subnet links only accounts that crowd onto it.
func (e *Evidence) nearValueLinks(ctx context.Context, fields []*fieldSummary) (parts [][]Link, _ error) {
	for _, f := range fields[e.exact:] {
		var reach [run + 1]int
		for v := range int32(f.Len()) {
			for k := range min(run, f.Spellings(v)) + 1 {
				reach[k] += len(f.Holders(v))
			}
		}
		found, err := e.runLinks(ctx, f, func(v int32) (base float64, ok bool) {
			n, spellings := len(f.Holders(v)), f.Spellings(v)
			if !f.IsVaried(v) || n < 3 && f.Field.Near != event.Alias {
				return 0, false
			}
			base = taper(rarity(reach[min(run, spellings, n)], min(n, publicSize), f.accounts), n)
			if f.Field.Near == event.Alias && spellings >= 3 {
				base = max(base, aliasRarity)
			} else if f.Field.Dense[f.groups[v]] {
				base = max(base, runRarity)
			}
			return base - nearDiscount, true
		})
		if err != nil {
			return nil, err
		}
		for _, links := range found {
			for i := 0; i < len(links) && f.Field.Near != event.Alias; i++ {
				links[i].Weight = min(links[i].Weight, strongestNear)
			}
		}
		parts = append(parts, found...)
	}
	return parts, nil
}
