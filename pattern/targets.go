package pattern

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method/dense"
	"github.com/ringfinder/ringfinder/table"
)

// targets is the actions on one target field. Fields are searched apart, since
// the merchant and the product of one order are not two coincidences.
type targets struct {
	*dense.Actions
	e      *link.Evidence
	field  *link.Sharing
	window table.Time // the longest pause within a wave
}

func (f *Found) searchTargets(ctx context.Context, e *link.Evidence, field *link.Sharing) error {
	if !slices.ContainsFunc([]link.Clue{link.Lockstep, link.Fraudar, link.DCube}, e.Clues.Has) || field.Len() < 2 {
		return nil
	}
	t, err := newTargets(ctx, e, field)
	if err != nil {
		return err
	}
	if e.Clues.Has(link.Lockstep) && e.Clock != table.NoClock {
		options := dense.DefaultSynchroTrap()
		options.Window = t.window
		seeds, hot, err := t.SynchroTrap(ctx, options)
		if err == nil {
			err = t.refine(ctx, f, link.Lockstep, seeds, t.window)
		}
		if err != nil {
			return err
		}
		f.capped(link.Lockstep, "hot windows", hot, fmt.Sprintf("%s on %s had more than %d others soon after, and were compared with the nearest %[3]d only",
			words.Count(hot, "action"), field.Field.Name, options.Nearest))
	}
	return t.searchBlocks(ctx, f)
}

func newTargets(ctx context.Context, e *link.Evidence, field *link.Sharing) (t *targets, err error) {
	var accounts, objects []int32
	var times []table.Time
	for _, c := range field.Field.Columns {
		accounts, objects, times = append(accounts, c.Table.Accounts...), slices.Grow(objects, len(c.Values)), slices.Grow(times, len(c.Values))
		for row, v := range c.Values {
			if v != ids.None {
				v = field.Numbers[v]
			}
			if e.IsAllowed(c.Table.Accounts[row]) {
				v = ids.None
			}
			objects, times = append(objects, v), append(times, c.Table.TimeAt(row))
		}
	}
	t = &targets{e: e, field: field, window: 2 * e.Clock.Day()}
	t.Actions, err = dense.NewActions(ctx, accounts, objects, times)
	return t, err
}

// refine turns seed groups into patterns.
func (t *targets) refine(ctx context.Context, f *Found, clue link.Clue, seeds [][]int32, window table.Time) error {
	parts, err := work.Gather(ctx, len(seeds), 16, func(_, lo, hi int) (found []*Pattern) {
		for _, seed := range seeds[lo:hi] {
			groups, _ := t.Unravel(ctx, seed, window) // its only error is that of ctx, which Gather returns
			for _, group := range groups {
				found = append(found, t.pattern(clue, group, window))
			}
		}
		return found
	})
	f.Patterns = append(f.Patterns, work.Join(parts)...)
	return err
}

func (t *targets) pattern(clue link.Clue, group dense.Lockstep, window table.Time) *Pattern {
	p := &Pattern{Kind: Lockstep, Clue: clue, Pieces: float64(len(group.Accounts) - 2)}
	if window == dense.AnyTime {
		p.Kind, p.Soft = DenseBlock, true
	}
	leader := group.Accounts[slices.Index(group.Surprise, slices.Max(group.Surprise))]
	for _, a := range group.Accounts {
		p.Members = append(p.Members, Member{Account: a, With: leader})
	}
	inside, all := 0, 0
	for _, w := range group.Waves {
		wave := Wave{Field: t.field, Target: w.Object}
		for at := w.From; at < w.To; at++ {
			if p.Member(t.Accounts[at]) == nil {
				wave.Outside++
			} else {
				wave.Acts = append(wave.Acts, Act{t.Accounts[at], t.Times[at], t.row(at)})
			}
		}
		p.Waves, inside, all = append(p.Waves, wave), inside+len(wave.Acts), all+int(w.To-w.From)
	}
	slices.SortStableFunc(p.Waves, func(a, b Wave) int { return cmp.Compare(a.Acts[0].Time, b.Acts[0].Time) })
	// Repetition is evidence too, which matters in a group too small to have much else.
	targets := make([]int32, len(p.Waves))
	for i, w := range p.Waves {
		targets[i] = w.Target
	}
	p.Pieces += max(0, min(3, float64(len(sorted.Distinct(targets))-4)/4))
	purity, occasions := float64(inside)/float64(all), t.occasions(p.Waves)
	for i, surprise := range group.Surprise {
		p.Members[i].Strength = strengthOnTargets(p.Kind, occasions*surprise, purity)
		p.Strength += p.Members[i].Strength / float64(len(p.Members))
	}
	return p
}

// occasions is the share of the acts that were made apart. One basket of five things is one choice, not five.
func (t *targets) occasions(waves []Wave) float64 {
	type occasion struct {
		account int32
		time    table.Time
	}
	seen, acts := map[occasion]bool{}, 0
	for _, w := range waves {
		for _, act := range w.Acts {
			if acts++; act.Time == table.NoTime || t.e.Clock.IsCoarse(act.Time) {
				act.Time = table.Time(-acts) // so coarse a clock cannot tell a basket
			}
			seen[occasion{act.Account, act.Time}] = true
		}
	}
	return float64(len(seen)) / float64(acts)
}

// strengthOnTargets discounts waves that are mostly other people's, as at flash
// sales with regulars; and blocks with no timing, since people do have tastes in common.
func strengthOnTargets(kind Kind, surprise, purity float64) float64 {
	strength := min(strongest, 2+surprise/2)
	if kind == DenseBlock {
		strength = min(7, 1+surprise/3)
	}
	return strength + 2*math.Log(min(1, 2*purity))
}

func (t *targets) row(action int32) Row {
	row := t.Rows[action]
	columns := t.field.Field.Columns
	for int(row) >= len(columns[0].Values) {
		row, columns = row-int32(len(columns[0].Values)), columns[1:]
	}
	return Row{columns[0].Table, row}
}
