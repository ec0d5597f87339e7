package ringfinder

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/review"
	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

// MaxReplays is the most searches that Replay makes.
const MaxReplays = 1000

// ReplayOptions steer Replay.
type ReplayOptions struct {
	Every table.Span
	Top   int             // only so many first rings of each queue count
	Allow []event.Allowed // the run's allow list, which it does not keep
	// Tables, if not nil, stand for those that the run names, which may have moved. They must hold the same data.
	Tables []event.Source
}

// Catch says how early a confirmed ring would have been listed.
type Catch struct {
	Ring   string `json:"ring"`
	Size   int    `json:"size"`
	Caught string `json:"caught,omitempty"` // empty if never
	Rank   int    `json:"rank,omitempty"`
	Found  int    `json:"members_found,omitempty"` // of its members, in the ring that was listed
	// Until is when it was confirmed, if the truth says so, and else its members' last row. Lead is the days or steps from Caught to then.
	Until string  `json:"until"`
	Lead  float64 `json:"lead"`
	// Ahead is the share of its members' rows that came after it was caught.
	Ahead float64 `json:"rows_ahead"`

	until, caught table.Time
	times         []table.Time
}

// Replay repeats the search of the run in dir as of the end of each period, and says when each confirmed ring is first
// listed: when three of its accounts make up most of a ring. Known accounts are left out of these searches, being hindsight.
func Replay(ctx context.Context, dir string, truth *review.Truth, options ReplayOptions) ([]Catch, error) {
	if !slices.ContainsFunc(truth.Rings, func(name string) bool { return name != "" }) {
		return nil, errors.New("to say how early each ring is caught, the truth must name the rings, in a column ring")
	}
	manifest, err := store.ReadManifest(dir)
	if err != nil {
		return nil, err
	}
	find, err := optionsOfRun(manifest, options)
	if err != nil {
		return nil, err
	}
	events, err := event.ReadAsOf(ctx, find.AsOf, find.Tables...)
	if err != nil {
		return nil, fmt.Errorf("%w; to repeat the search, start where find did, or name its tables with --config", err)
	} else if events.Clock == table.NoClock {
		return nil, errors.New("the run's tables have no times")
	} else if err := checkSameTables(manifest, events); err != nil {
		return nil, err
	}
	catches, ringOf, first, err := trueRings(events, truth)
	if err != nil {
		return nil, err
	}
	periods, err := options.Every.From(events.Clock, first, false)
	if err != nil {
		return nil, err
	}
	clock, last := events.Clock, events.Until()
	count, open := periods.Of(last)+1, len(catches)
	if count > MaxReplays {
		return nil, fmt.Errorf("that is %d searches, and the limit is %d; choose a longer --every", count, MaxReplays)
	}
	for period := int64(0); period < count && open > 0; period++ {
		work.Report(ctx, "repeating the search", period, count)
		at := min(last, periods.Start(period+1))
		find.AsOf = clock.Exactly(at)
		found, err := Find(work.WithProgress(ctx, nil), find)
		if err != nil {
			return nil, err
		}
		for _, r := range found.Rings[:min(options.Top, len(found.Rings))] {
			if c, count := mostOf(r, ringOf); count >= ring.Smallest && 2*count > len(r.Members) && catches[c].Caught == "" {
				catches[c].Caught, catches[c].caught, catches[c].Rank, catches[c].Found, open = clock.Format(at), at, r.Rank, count, open-1
			}
		}
	}
	for i := range catches {
		c := &catches[i]
		if c.Until = clock.Format(c.until); c.Caught != "" && len(c.times) > 0 {
			later, _ := slices.BinarySearch(c.times, c.caught+1)
			c.Lead, c.Ahead = float64(c.until-c.caught)/float64(clock.Day()), float64(len(c.times)-later)/float64(len(c.times))
		}
	}
	return catches, nil
}

func optionsOfRun(manifest *store.Manifest, options ReplayOptions) (find FindOptions, err error) {
	o := manifest.Options
	find = FindOptions{Tables: options.Tables, Allow: options.Allow, Only: o.Only, ByMoney: o.ByMoney, Seed: o.Seed, AsOf: o.AsOf}
	if want, got := cmp.Or(o.Allow, &store.List{}), cmp.Or(allowDigest(options.Allow), &store.List{}); *want != *got {
		return find, fmt.Errorf("the run had an allow list of %d entries; give the same with --allow", want.Entries)
	}
	for i := 0; i < len(manifest.Tables) && options.Tables == nil; i++ {
		if find.Tables = append(find.Tables, manifest.Tables[i].Source); manifest.Tables[i].Rejected > 0 {
			find.Tables[i].Rejects = &table.Rejects{}
		}
	}
	if find.Method, err = NewMethodForFind(o.Method); find.Method != nil {
		for _, option := range method.Options(find.Method) {
			if value, ok := o.MethodOptions[option.Name]; ok && err == nil {
				err = SetOption(find.Method, option.Name, fmt.Sprint(value))
			}
		}
	}
	return find, err
}

func checkSameTables(manifest *store.Manifest, events *event.Events) error {
	for _, was := range manifest.Tables {
		if !slices.ContainsFunc(events.Tables, func(t *event.Table) bool { return t.SHA256 == was.SHA256 }) {
			return fmt.Errorf("%s is no longer as the run read it; repeat the run, or name the tables as they were with --config", was.Path)
		}
	}
	return nil
}

// trueRings also gives the place of each account's ring, and the earliest time of any member.
func trueRings(events *event.Events, truth *review.Truth) (catches []Catch, ringOf map[string]int, first table.Time, err error) {
	ringOf, first = map[string]int{}, table.NoTime
	places, byAccount := map[string]int{}, work.Filled(events.Accounts.Len(), graph.Unassigned)
	for i, a := range event.FindAccounts(events.Accounts, truth.Accounts) {
		name := truth.Rings[i]
		if name == "" || a == ids.None || byAccount[a] != graph.Unassigned {
			continue
		} else if _, has := places[name]; !has {
			places[name], catches = len(catches), append(catches, Catch{Ring: name, until: table.NoTime})
		}
		c := &catches[places[name]]
		c.Size, byAccount[a], ringOf[events.Accounts.At(a)] = c.Size+1, int32(places[name]), places[name]
		if truth.Confirmed != nil && truth.Confirmed[i] != "" {
			at, err := events.Clock.Parse(truth.Confirmed[i])
			if err != nil {
				return nil, nil, 0, fmt.Errorf("the confirmation of %s: %w", events.Label(a), err)
			}
			c.until = min(c.until, at)
		}
	}
	for _, t := range events.Tables {
		for row, at := range t.Times {
			if c := byAccount[t.Accounts[row]]; c != graph.Unassigned && at != table.NoTime {
				catches[c].times, first = append(catches[c].times, at), min(first, at)
			}
		}
	}
	for i := range catches {
		if c := &catches[i]; len(c.times) > 0 {
			if slices.Sort(c.times); c.until == table.NoTime {
				c.until = c.times[len(c.times)-1]
			}
		}
	}
	if first == table.NoTime {
		return nil, nil, 0, errors.New("no account of a confirmed ring has a row with a time")
	}
	return catches, ringOf, first, nil
}

// mostOf is the true ring that has the most of a listed one's members, and how many.
func mostOf(r ring.Ring, ringOf map[string]int) (best, count int) {
	counts := map[int]int{}
	for _, m := range r.Members {
		if c, bad := ringOf[m.ID]; bad {
			if counts[c]++; counts[c] > count {
				best, count = c, counts[c]
			}
		}
	}
	return best, count
}
