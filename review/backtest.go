package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/metric"
	"github.com/ringfinder/ringfinder/table"
)

// Scorecard is a run against confirmed outcomes. Accounts given to the run as known count nowhere in it.
type Scorecard struct {
	Accounts  int `json:"accounts"`
	Bad       int `json:"bad"`
	Known     int `json:"known_left_out"`
	Absent    int `json:"bad_not_in_run"` // they count nowhere either
	TrueRings int `json:"true_rings,omitempty"`

	Run       Score   `json:"run"`
	Baselines []Score `json:"baselines"`
}

// Score is how well one ranking of the accounts finds the bad ones. Ties count
// as the mean over all their orders, and accounts that are not listed tie last.
type Score struct {
	Name             string  `json:"name"`
	AveragePrecision float64 `json:"average_precision"`
	PrecisionAt100   float64 `json:"precision_at_100"`
	PrecisionAtBad   float64 `json:"precision_at_bad"` // in the first n, n being the number of bad accounts
	// RingsRecovered is the true rings that a group matches with a Jaccard index of one half or more.
	RingsRecovered *int `json:"rings_recovered,omitempty"`
}

// hubCaps are the limits tried for the components baseline; it is given its best.
var hubCaps = []int{2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 50, 100, 200, 1000, math.MaxInt}

type backtest struct {
	*Scorecard
	index   *store.Index
	known   []bool
	bad     []bool
	inTruth graph.Partition // nil without true rings
}

// Backtest scores the run in dir, members by rank and then leads, beside the simple baselines.
func Backtest(ctx context.Context, dir string, truth *Truth) (*Scorecard, error) {
	run, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	b := &backtest{Scorecard: &Scorecard{}, index: run.Index}
	if b.mark(truth); b.Bad == 0 {
		return nil, errors.New("no account that the truth calls bad is in the run, other than those given as known; check that the ids are written alike")
	}
	place, groups, err := readRanking(ctx, run)
	if err != nil {
		return nil, err
	}
	b.Run = b.score("this run", place, groups)
	b.Baselines = []Score{b.score("chance", make([]uint64, len(place)), nil), b.score("count of shared values and partners", b.byTies(), nil)}
	components, err := b.components(ctx)
	b.Baselines = append(b.Baselines, components...)
	return b.Scorecard, err
}

func (b *backtest) mark(truth *Truth) {
	accounts := b.index.Accounts()
	b.known, b.bad = make([]bool, accounts.Len()), make([]bool, accounts.Len())
	for _, a := range b.index.Known {
		b.known[a] = true
	}
	if truth.Rings != nil {
		b.inTruth = work.Filled(accounts.Len(), graph.Unassigned)
	}
	rings, absent := map[string]int32{}, map[string]bool{}
	for i, a := range event.FindAccounts(accounts, truth.Accounts) {
		if a == ids.None {
			absent[truth.Accounts[i]] = true
		} else if !b.known[a] && !b.bad[a] {
			b.bad[a] = true
			if b.Bad++; b.inTruth != nil && truth.Rings[i] != "" {
				if _, ok := rings[truth.Rings[i]]; !ok {
					rings[truth.Rings[i]] = int32(len(rings))
				}
				b.inTruth[a] = rings[truth.Rings[i]]
			}
		}
	}
	b.Known, b.Accounts, b.Absent, b.TrueRings = len(b.index.Known), accounts.Len()-len(b.index.Known), len(absent), len(rings)
}

func readRanking(ctx context.Context, run *store.Run) (place []uint64, groups graph.Partition, err error) {
	accounts := run.Index.Accounts()
	place, groups = work.Filled(accounts.Len(), uint64(math.MaxUint32)), work.Filled(accounts.Len(), graph.Unassigned)
	for _, file := range []string{store.MembersFile, store.LeadsFile} {
		rows, err := run.Rows(ctx, file, "account", "rank")
		if err != nil {
			return nil, nil, err
		}
		listed := make([]string, len(rows))
		for i, row := range rows {
			listed[i] = row.Cells[0]
		}
		for i, a := range accounts.Find(listed...) {
			rank, err := strconv.Atoi(rows[i].Cells[1])
			if a == ids.None || err != nil || rank < 1 || rank > len(place) {
				return nil, nil, notAsWritten(run.Dir, file, rows[i].Line, listed[i])
			}
			if place[a] = uint64(rank); file == store.MembersFile {
				groups[a] = int32(rank - 1)
			}
		}
	}
	return place, groups, nil
}

func notAsWritten(dir, file string, line int, value string) error {
	return &table.Error{File: filepath.Join(dir, file), Line: line, Value: value, Problem: "is not as the run wrote it", Fix: "restore the file, or repeat the run"}
}

func (b *backtest) score(name string, place []uint64, groups graph.Partition) Score {
	places, bad := make([]uint64, 0, b.Accounts), make([]bool, 0, b.Accounts)
	for a, known := range b.known {
		if !known {
			places, bad = append(places, place[a]), append(bad, b.bad[a])
		} else if groups != nil {
			groups[a] = graph.Unassigned
		}
	}
	ranking := metric.Rank(places, bad)
	s := Score{name, ranking.AveragePrecision(), ranking.PrecisionAt(100), ranking.PrecisionAt(b.Bad), nil}
	if groups != nil && b.inTruth != nil {
		s.RingsRecovered = new(metric.Recovered(b.inTruth, groups))
	}
	return s
}

func (b *backtest) byTies() []uint64 {
	place := work.Filled(len(b.bad), uint64(math.MaxUint32))
	lift := func(accounts []int32) {
		for _, a := range accounts {
			place[a]--
		}
	}
	for v := range b.index.Values {
		if v.LeftOut == "" {
			lift(v.Holders)
		}
	}
	lift(b.index.PairA)
	lift(b.index.PairB)
	return place
}

// components ranks accounts by the size of their connected component: with every
// tie, and with the hub cap and the choice on transfers that do best on this truth.
func (b *backtest) components(ctx context.Context) ([]Score, error) {
	var sweeps [2][]Score
	err := work.Each(ctx, min(2, 1+len(b.index.PairA)), func(_, i int) { sweeps[i] = b.sweepCaps(ctx, i == 0) })
	if err != nil {
		return nil, err
	}
	plain := sweeps[0][len(hubCaps)-1]
	plain.Name = "components by size"
	return []Score{plain, slices.MaxFunc(slices.Concat(sweeps[:]...), func(x, y Score) int {
		return cmp.Compare(x.AveragePrecision, y.AveragePrecision)
	})}, nil
}

func (b *backtest) sweepCaps(ctx context.Context, transfers bool) (scores []Score) {
	n := len(b.bad)
	sets, partners, place := graph.NewSets(n), make([]int, n), make([]uint64, n)
	for i, a := range b.index.PairA {
		partners[a]++
		partners[b.index.PairB[i]]++
	}
	for _, limit := range hubCaps {
		for v := range b.index.Values {
			for i := 1; i < len(v.Holders) && len(v.Holders) <= limit && v.LeftOut == ""; i++ {
				sets.Join(v.Holders[0], v.Holders[i])
			}
		}
		for i, a := range b.index.PairA {
			if other := b.index.PairB[i]; transfers && max(partners[a], partners[other]) <= limit {
				sets.Join(a, other)
			}
		}
		groups := sets.Partition()
		sizes := groups.Sizes()
		for a, g := range groups {
			place[a] = uint64(n - int(sizes[g]))
		}
		name := fmt.Sprintf("components, best hub cap (%d)", limit)
		if limit == math.MaxInt {
			name = "components, best hub cap (none)"
		}
		if !transfers {
			name += ", no transfers"
		}
		if scores = append(scores, b.score(name, place, groups)); ctx.Err() != nil {
			break
		}
	}
	return scores
}
