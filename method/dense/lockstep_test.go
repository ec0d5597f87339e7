package dense

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/ringfinder/ringfinder/internal/testkit"
	"github.com/ringfinder/ringfinder/table"
)

const (
	actMinute table.Time = 60_000
	actDay               = 24 * 60 * actMinute
	crowdSize            = 3000
)

type act struct {
	account, object int32
	time            table.Time
}

type acts []act

// drawActs has each account act four times on average, on any object at any time.
func drawActs(r *rand.Rand, accounts, objects int32, span table.Time) (list acts) {
	for range 4 * accounts {
		list = append(list, act{r.Int32N(accounts), r.Int32N(objects), table.Time(r.Int64N(int64(span)))})
	}
	return list
}

// inStep adds a wave of ten minutes on each object, which each account joins with the given chance.
func (list acts) inStep(r *rand.Rand, accounts []int32, chance float64, objects ...int32) acts {
	for _, object := range objects {
		start := table.Time(r.Int64N(int64(300 * actDay)))
		for _, a := range accounts {
			if r.Float64() < chance {
				list = append(list, act{a, object, start + table.Time(r.Int64N(int64(10*actMinute)))})
			}
		}
	}
	return list
}

func (list acts) retimed(change func(table.Time) table.Time) acts {
	list = slices.Clone(list)
	for i := range list {
		list[i].time = change(list[i].time)
	}
	return list
}

func (list acts) sorted(ctx context.Context) *Actions {
	var accounts, objects []int32
	var times []table.Time
	for _, x := range list {
		accounts, objects, times = append(accounts, x.account), append(objects, x.object), append(times, x.time)
	}
	return testkit.Must(NewActions(ctx, accounts, objects, times))
}

func (list acts) trap(ctx context.Context, o SynchroTrapOptions) (groups [][]int32, hot int) {
	groups, hot, err := list.sorted(ctx).SynchroTrap(ctx, o)
	slices.SortFunc(testkit.Must(groups, err), slices.Compare)
	return groups, hot
}

// locksteps refines every group that SynchroTrap proposes.
func (list acts) locksteps(ctx context.Context) (found []Lockstep) {
	x := list.sorted(ctx)
	seeds, _ := list.trap(ctx, DefaultSynchroTrap())
	for _, seed := range seeds {
		if l := x.CopyCatch(seed, 2*actDay); l.Accounts != nil {
			found = append(found, l)
		}
	}
	return found
}

func accountsFrom(first, n int32) (accounts []int32) {
	for a := range n {
		accounts = append(accounts, first+a)
	}
	return accounts
}

func crowdWithGroups(seed int) acts {
	r := testkit.Random(seed)
	list := drawActs(r, crowdSize, 100, 365*actDay)
	for g := range int32(8) {
		list = list.inStep(r, accountsFrom(370*g, 4+2*g), 0.75, accountsFrom(5*g, 3+g%4)...)
	}
	return list
}

// plainSynchroTrap compares every two actions. No two on one object may have the same time.
func plainSynchroTrap(list acts, n int32, o SynchroTrapOptions) (groups [][]int32, hot int) {
	list = slices.SortedFunc(slices.Values(list), func(x, y act) int { return cmp.Or(cmp.Compare(x.object, y.object), cmp.Compare(x.time, y.time)) })
	objects, nearest := map[int32]map[int32]bool{}, map[[2]int32]map[int32]int{}
	for _, x := range list {
		if objects[x.account] == nil {
			objects[x.account] = map[int32]bool{}
		}
		objects[x.account][x.object] = true
	}
	for i, x := range list {
		for j := i + 1; j < len(list); j++ {
			y, pair := list[j], [2]int32{min(x.account, list[j].account), max(x.account, list[j].account)}
			switch {
			case x.object != y.object || y.time-x.time > o.Window:
			case j-i == o.Nearest+1 && len(objects[x.account]) >= o.Matches: // the others are never searched
				hot++
			case j-i > o.Nearest || x.account == y.account:
			case nearest[pair] == nil:
				nearest[pair] = map[int32]int{x.object: j - i}
			default:
				nearest[pair][x.object] = min(j-i, cmp.Or(nearest[pair][x.object], j-i))
			}
		}
	}
	label := accountsFrom(0, n)
	for pair, matches := range nearest {
		d, e, m := float64(len(objects[pair[0]])), float64(len(objects[pair[1]])), float64(len(matches))
		surprise := -math.Log(float64(len(objects)))
		for _, k := range matches {
			surprise += math.Log(float64(len(list)) / (2 * float64(k) * d * e))
		}
		if len(matches) >= o.Matches && m/(d+e-m) >= o.Similarity && surprise >= o.Surprise {
			from, to := label[pair[0]], label[pair[1]]
			for a := range label {
				if label[a] == from {
					label[a] = to
				}
			}
		}
	}
	for l := range n {
		if group := slices.DeleteFunc(accountsFrom(0, n), func(a int32) bool { return label[a] != l }); len(group) >= o.Smallest {
			groups = append(groups, group)
		}
	}
	slices.SortFunc(groups, slices.Compare)
	return groups, hot
}

func TestSynchroTrapAgreesWithAPlainTwin(t *testing.T) {
	groups, hots := 0, 0
	for seed := range 200 {
		r := testkit.Random(seed)
		list := drawActs(r, 60, 4+r.Int32N(20), 1)
		for i, at := range r.Perm(len(list)) {
			list[i].time = table.Time(at - 100)
		}
		o := SynchroTrapOptions{Window: table.Time(r.IntN(50)), Nearest: 1 + r.IntN(5), Matches: 1 + r.IntN(3), Similarity: 0.125 * float64(r.IntN(4)),
			Surprise: []float64{math.Inf(-1), -1.5, 0.5}[r.IntN(3)], Smallest: 2 + r.IntN(2)}
		got, hot := list.trap(t.Context(), o)
		want, wantHot := plainSynchroTrap(list, 60, o)
		wantSame(t, fmt.Sprintf("groups and hot actions with %+v", o), fmt.Sprint(got, hot), fmt.Sprint(want, wantHot))
		groups, hots = groups+len(got), hots+hot
	}
	if groups < 100 || hots < 100 {
		t.Errorf("only %d groups and %d hot actions were compared", groups, hots)
	}
}

func TestLockstepIgnoresTheEpochRowOrderAndThreads(t *testing.T) {
	for _, tick := range []table.Time{1, actDay} {
		list := crowdWithGroups(1).retimed(func(at table.Time) table.Time { return at / tick * tick })
		want := list.locksteps(testkit.Threads(t, 1))
		if len(want) < 5 {
			t.Fatalf("only %d groups with a tick of %d", len(want), tick)
		}
		for _, shift := range []table.Time{12345, -150 * actDay, -30_000 * actDay} {
			wantSame(t, "shifted", list.retimed(func(at table.Time) table.Time { return at + shift }).locksteps(t.Context()), want)
		}
		for _, threads := range []int{2, 8} {
			testkit.Random(threads).Shuffle(len(list), func(i, j int) { list[i], list[j] = list[j], list[i] })
			wantSame(t, "shuffled", list.locksteps(testkit.Threads(t, threads)), want)
		}
	}
}

func TestAStricterSynchroTrapOnlySplitsGroups(t *testing.T) {
	list, loose := crowdWithGroups(2), SynchroTrapOptions{Window: 20 * actDay, Nearest: 10, Matches: 2, Surprise: -2, Smallest: 2}
	before, _ := list.trap(t.Context(), loose)
	for name, tighten := range map[string]func(*SynchroTrapOptions){
		"Window":     func(o *SynchroTrapOptions) { o.Window = actMinute },
		"Nearest":    func(o *SynchroTrapOptions) { o.Nearest = 1 },
		"Matches":    func(o *SynchroTrapOptions) { o.Matches = 4 },
		"Similarity": func(o *SynchroTrapOptions) { o.Similarity = 0.4 },
		"Surprise":   func(o *SynchroTrapOptions) { o.Surprise = 4 },
		"Smallest":   func(o *SynchroTrapOptions) { o.Smallest = 8 },
	} {
		o := loose
		tighten(&o)
		after, _ := list.trap(t.Context(), o)
		if len(after) == 0 || len(slices.Concat(after...)) >= len(slices.Concat(before...)) {
			t.Errorf("%s leaves %d groups of %d", name, len(after), len(before))
		}
		for _, group := range after {
			if !slices.ContainsFunc(before, func(old []int32) bool {
				return !slices.ContainsFunc(group, func(a int32) bool { return !slices.Contains(old, a) })
			}) {
				t.Errorf("%s makes the new group %v", name, group)
			}
		}
	}
}

func TestCopyCatchMeetsItsDefinition(t *testing.T) {
	checked := 0
	for seed := range 12 {
		list, r := crowdWithGroups(seed), testkit.Random(seed)
		list = append(list, list[len(list)-100:].retimed(func(at table.Time) table.Time { return at + 1 })...) // some act twice
		x, window := list.sorted(t.Context()), []table.Time{2 * actDay, 5 * actMinute}[seed%2]
		for g := range int32(40) {
			l := x.CopyCatch(accountsFrom(370*(g%8), 3+r.Int32N(16)), window)
			if l.Accounts == nil {
				continue
			}
			if checked++; len(l.Accounts) < 3 || !slices.IsSorted(l.Accounts) || len(l.Surprise) != len(l.Accounts) || slices.Min(l.Surprise) <= 0 {
				t.Fatalf("seed %d: %+v", seed, l)
			}
			hits, end := map[int32][]int32{}, int32(0)
			for _, w := range l.Waves {
				from, to, inside := list[x.Rows[w.From]].time, list[x.Rows[w.To-1]].time, map[int32]bool{}
				for _, row := range list {
					if row.object == w.Object && from <= row.time && row.time <= to && slices.Contains(l.Accounts, row.account) {
						inside[row.account], hits[row.account] = true, append(hits[row.account], w.Object)
					}
				}
				if len(inside) != w.Members || w.From < end {
					t.Fatalf("seed %d: %+v holds %d members, and the wave before it ends at %d", seed, w, len(inside), end)
				}
				for end = w.From + 1; end < w.To; end++ {
					if pause := x.Times[end] - x.Times[end-1]; pause > window {
						t.Fatalf("seed %d: %+v has a pause of %d in a window of %d", seed, w, pause, window)
					}
				}
			}
			for _, a := range l.Accounts {
				if len(slices.Compact(hits[a])) < 2 {
					t.Fatalf("seed %d: %d is in waves on fewer than two objects: %+v", seed, a, l)
				}
			}
		}
	}
	if checked < 200 {
		t.Errorf("only %d results were checked", checked)
	}
}

func TestCopyCatchRecoversACamouflagedGroupFromAPart(t *testing.T) {
	for seed := range 5 {
		r, group := testkit.Random(seed), accountsFrom(500, 20)
		list := drawActs(r, crowdSize, 100, 365*actDay).inStep(r, group, 0.9, 1, 2, 3, 4, 5, 6)
		for _, x := range drawActs(r, 40, 100, 365*actDay) {
			list = append(list, act{group[x.account/2], x.object, x.time})
		}
		// By chance a member or two miss too many waves.
		if got := list.sorted(t.Context()).CopyCatch([]int32{7, 500, 501, 502, 503, 504, 2000}, 2*actDay).Accounts; len(got) < 18 || got[0] < 500 || got[len(got)-1] > 519 {
			t.Errorf("seed %d: got %v, want %v", seed, got, group)
		}
	}
}

func TestHonestCrowdsAreNotInLockstep(t *testing.T) {
	r := testkit.Random(3)
	byDate := func(at table.Time) table.Time { return at / actDay * actDay }
	subscribed := drawActs(r, crowdSize, 100, 365*actDay)
	for _, a := range accountsFrom(0, 300) {
		for month := range table.Time(12) {
			subscribed = append(subscribed, act{a, 100, 30*month*actDay + table.Time(a)*1000})
		}
	}
	for name, list := range map[string]acts{
		"a flash sale":    drawActs(r, crowdSize, 100, 365*actDay).inStep(r, accountsFrom(0, crowdSize), 0.2, 7),
		"a subscription":  subscribed,
		"a year of dates": drawActs(r, crowdSize, 100, 365*actDay).retimed(byDate),
	} {
		if found := list.locksteps(t.Context()); found != nil {
			t.Errorf("%s gives %d groups, first %+v", name, len(found), found[0])
		}
	}
}

// With few objects, chance makes the odd trio on any clock. Ties in time must add nothing to that.
func TestACoarseClockAddsNoFalseGroups(t *testing.T) {
	count := func(tick table.Time) (accounts int) {
		for seed := range 5 {
			list := drawActs(testkit.Random(seed), crowdSize, 8, 3*actDay)
			for _, l := range list.retimed(func(at table.Time) table.Time { return at / tick * tick }).locksteps(t.Context()) {
				accounts += len(l.Accounts)
			}
		}
		return accounts
	}
	if fine, coarse := count(1), count(actDay); coarse > 2*fine+10 {
		t.Errorf("%d accounts are in step by their dates, and %d by their times", coarse, fine)
	}
}

// A slow wave's margin can reach past a quick one that follows it.
func TestWavesOnOneObjectNeverOverlap(t *testing.T) {
	const hour = 3600_000
	var accounts, objects []int32
	var times []table.Time
	add := func(account, object int32, at table.Time) {
		accounts, objects, times = append(accounts, account), append(objects, object), append(times, at)
	}
	for a := range int32(3) {
		add(a, 0, table.Time(a)*40*hour)
		add(a, 0, 130*hour+table.Time(a))
		add(a, 1, table.Time(a))
		add(a, 2, table.Time(a))
	}
	add(3, 0, 131*hour)
	for a := range int32(2000) {
		add(a+4, 3+a%50, table.Time(a)*hour)
	}
	waves := testkit.Must(NewActions(t.Context(), accounts, objects, times)).CopyCatch([]int32{0, 1, 2}, 48*hour).Waves
	if len(waves) != 4 || waves[0].To > waves[1].From {
		t.Errorf("waves %v", waves)
	}
}
