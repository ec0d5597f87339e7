package dense

import (
	"context"
	"errors"
	"math/bits"
	"slices"

	"github.com/ringfinder/ringfinder/internal/radix"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/table"
)

// Actions is who acted on which object, and when, sorted by object and time.
// An action is named by its place in these columns. Treat them as read-only.
type Actions struct {
	Accounts, Objects []int32
	Times             []table.Time
	Rows              []int32 // each action's place in the input
	Start             []int32 // object o's actions are Start[o] to Start[o+1]
	Breadth           []int32 // by account: how many distinct objects it acted on

	byAccount radix.Groups
	active    int // accounts that acted at all
}

// NewActions sorts the given rows. times may be nil; a row with a negative object is left out.
func NewActions(ctx context.Context, accounts, objects []int32, times []table.Time) (*Actions, error) {
	if len(accounts) != len(objects) || times != nil && len(times) != len(accounts) {
		return nil, errors.New("the accounts, objects and times of actions must be columns of one length")
	}
	if len(accounts) == 0 {
		return &Actions{Start: []int32{0}, byAccount: radix.Group(nil, 0)}, nil
	}
	if slices.Min(accounts) < 0 {
		return nil, errors.New("an action's account cannot be a negative number")
	}
	if times == nil {
		times = work.Filled(len(accounts), table.NoTime)
	}
	byObject := radix.Group(objects, max(0, int(slices.Max(objects))+1))
	n := len(byObject.Items)
	x := &Actions{Accounts: work.Large[int32](n), Objects: work.Large[int32](n), Times: work.Large[table.Time](n), Rows: byObject.Items, Start: byObject.Start}
	scratch := work.NewPerWorker[[]uint64](ctx, nil)
	err := work.Ranges(ctx, byObject.Len(), 16, func(worker, lo, hi int) {
		for o := lo; o < hi; o++ {
			sortByTime(byObject.Of(o), o, accounts, times, scratch.Get(worker))
			for at := x.Start[o]; at < x.Start[o+1]; at++ {
				x.Accounts[at], x.Objects[at], x.Times[at] = accounts[x.Rows[at]], int32(o), times[x.Rows[at]]
			}
		}
	})
	if err != nil {
		return nil, err
	}
	x.byAccount = radix.Group(x.Accounts, int(slices.Max(accounts))+1)
	x.Breadth = work.Filled(x.byAccount.Len(), int32(0))
	last := work.Filled(len(x.Breadth), int32(-1))
	for at, a := range x.Accounts {
		if last[a] < 0 {
			x.active++
		}
		if last[a] != x.Objects[at] {
			last[a] = x.Objects[at]
			x.Breadth[a]++
		}
	}
	return x, nil
}

// sortByTime shuffles equal times anew for each object. In the order of their
// numbers, the same accounts would be neighbours everywhere on a coarse clock.
func sortByTime(rows []int32, object int, accounts []int32, times []table.Time, scratch *[]uint64) {
	keys, earliest := (*scratch)[:0], table.NoTime
	for _, row := range rows {
		earliest = min(earliest, times[row])
	}
	for _, row := range rows {
		keys = append(keys, uint64(times[row]-earliest))
	}
	radix.Sort(keys, rows)
	salt := work.Stream(uint64(object))
	multiplier := uint32(salt.Uint64()) | 1
	for lo, hi := range radix.Runs(keys) {
		if hi-lo > 1 {
			for i := lo; i < hi; i++ { // each step is one to one, so no two accounts tie
				keys[i] = uint64(bits.Reverse32((uint32(accounts[rows[i]])+multiplier)*multiplier) * multiplier)
			}
			radix.Sort(keys[lo:hi], rows[lo:hi])
		}
	}
	*scratch = keys
}

// Len is the number of actions.
func (x *Actions) Len() int { return len(x.Accounts) }

// Of lists an account's actions, by object and time.
func (x *Actions) Of(account int32) []int32 {
	if int(account) >= x.byAccount.Len() {
		return nil
	}
	return x.byAccount.Of(int(account))
}

// within reports whether action j, which is not before i, is at most window after it.
func (x *Actions) within(i, j int32, window table.Time) bool {
	return x.Times[j] != table.NoTime && x.Times[j]-x.Times[i] <= window
}
