package evolution

import (
	"context"
	"slices"
	"sort"

	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/kernel"
	"github.com/ringfinder/ringfinder/internal/linalg"
	"github.com/ringfinder/ringfinder/internal/nearest"
	"github.com/ringfinder/ringfinder/internal/work"
)

// A snapshot has settled when a sweep gains under this share of its objective. Going on to a tenth of it only stirs columns of noise.
const leastGain = 1e-5

// solver maximises, over an embedding C with orthonormal columns for each mode and snapshot,
//
//	Σ |Cᵢᵀ·Rᵢⱼ·Cⱼ|² + Σ bᵢ·|Cᵢᵀ·Cᵢ before|²
//
// by giving each C in turn its best value. So the sum never falls, but its optimum is local.
type solver struct {
	*Network
	Options
	frames []*frame
}

// objective is the terms that a snapshot's embeddings have a part in.
func (f *frame) objective(p pull) (sum float64) {
	for _, term := range slices.Concat(f.byRelation, f.byMode) {
		sum += term
	}
	for mode, b := range p.before {
		sum += b * f.kept[mode]
	}
	for mode := 0; mode < len(p.after) && f.after != nil; mode++ {
		sum += p.after[mode] * f.after.kept[mode]
	}
	return sum
}

// sweep updates each mode once, and reports whether the snapshot has settled.
func (s *solver) sweep(ctx context.Context, f *frame, p pull, first bool) (settled bool, err error) {
	before, exact := f.objective(p), false
	for mode := range s.Modes {
		var least float64
		if least, exact, err = s.update(ctx, f, mode, p); err != nil {
			return false, err
		} else if p.before == nil {
			f.lastEigenvalue[mode] = least
		}
	}
	now := f.objective(p)
	return !first && now-before <= leastGain*now || exact && len(s.Modes) == 1 && p.after == nil, nil
}

func (s *solver) settle(ctx context.Context, f *frame, p pull) (err error) {
	for sweeps, settled := 0, false; sweeps < s.Sweeps && !settled && err == nil; sweeps++ {
		settled, err = s.sweep(ctx, f, p, sweeps == 0)
	}
	return err
}

// static solves each snapshot alone, from a random start.
func (s *solver) static(ctx context.Context) error {
	s.frames = make([]*frame, len(s.Snapshots))
	return s.eachSnapshot(ctx, "clustering each snapshot", work.Sequence(len(s.frames)), func(ctx context.Context, t int) (err error) {
		if s.frames[t], err = s.newFrame(ctx, t); err != nil {
			return err
		}
		return s.settle(ctx, s.frames[t], pull{})
	})
}

// online goes on from static: it solves each snapshot with the one before held. It returns the last one's temporal weights.
func (s *solver) online(ctx context.Context) (weights []float64, err error) {
	seen := make([][]float64, len(s.Modes)) // in increasing order
	for t, f := range s.frames {
		work.Report(ctx, "following the past", int64(t), int64(len(s.frames)))
		weights = make([]float64, len(s.Modes))
		for mode, value := range f.lastEigenvalue {
			if value > 0 {
				seen[mode] = slices.Insert(seen[mode], sort.SearchFloat64s(seen[mode], value), value)
			}
			if weights[mode] = s.TemporalWeight; !s.Raw && len(seen[mode]) > 0 {
				weights[mode] *= (seen[mode][len(seen[mode])/2] + seen[mode][(len(seen[mode])-1)/2]) / 2
			}
		}
		if t > 0 {
			f.before, f.rowsBefore = s.frames[t-1], f.rowsIn(s.Snapshots[t-1])
			if err := s.settle(work.WithProgress(ctx, nil), f, pull{before: weights}); err != nil {
				return nil, err
			}
		}
	}
	return weights, nil
}

// regularize goes on from online, with both neighbours. Even and odd snapshots take turns, so that each half can be
// done side by side, and one is left alone while it and its neighbours have settled.
func (s *solver) regularize(ctx context.Context, weights []float64) error {
	for _, f := range s.frames[1:] {
		f.before.after, f.before.rowsAfter = f, f.before.rowsIn(f.Snapshot)
	}
	moving := work.Filled(len(s.frames), true)
	for sweeps := 0; sweeps < s.Sweeps && len(s.frames) > 1 && slices.Contains(moving, true); sweeps++ {
		work.Report(ctx, "looking both ways", int64(sweeps), 0)
		for half := range int32(2) {
			due := slices.DeleteFunc(work.Sequence(len(s.frames)), func(t int32) bool {
				return t%2 != half || !slices.Contains(moving[max(0, t-1):min(len(moving), int(t)+2)], true)
			})
			err := s.eachSnapshot(work.WithProgress(ctx, nil), "", due, func(ctx context.Context, t int) error {
				settled, err := s.sweep(ctx, s.frames[t], pull{weights, weights}, false)
				moving[t] = !settled
				return err
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

// covers reads each snapshot's communities off its embeddings, mode by mode.
func (s *solver) covers(ctx context.Context) ([]*graph.Cover, error) {
	covers := make([]*graph.Cover, len(s.frames))
	return covers, s.eachSnapshot(ctx, "reading the communities", work.Sequence(len(s.frames)), func(ctx context.Context, t int) error {
		f, first := s.frames[t], int32(0)
		all := graph.Partition(work.Filled(len(f.Nodes), graph.Unassigned))
		for mode, k := range s.K {
			rows, labels, err := s.cluster(ctx, f.of(mode).FirstCols(k), k)
			if err != nil {
				return err
			}
			for i, row := range rows {
				all[f.bounds[mode]+int(row)] = first + labels[i]
			}
			first += int32(k)
		}
		covers[t] = all.Cover()
		return nil
	})
}

// cluster is k-means on the rows that are not 0. The centres of very many come from a sample.
func (s *solver) cluster(ctx context.Context, points *linalg.Dense, k int) (rows []int32, _ graph.Partition, err error) {
	rows = slices.DeleteFunc(work.Sequence(points.Rows), func(row int32) bool { return kernel.MaxAbs(points.Row(int(row))) == 0 })
	if len(rows) == 0 {
		return nil, nil, nil
	} else if len(rows) < points.Rows {
		points = points.Pick(rows)
	}
	if !s.Raw {
		points.UnitRows()
	}
	fitted, most := points, max(20_000, 200*k)
	if points.Rows > 2*most {
		sample, random := work.Sequence(points.Rows), work.Stream(s.Seed)
		random.Shuffle(sample)
		fitted = points.Pick(sample[:most])
	}
	clusters, err := nearest.KMeans{K: min(k, len(rows)), Seed: s.Seed}.Run(ctx, fitted)
	if err != nil {
		return nil, nil, err
	} else if fitted == points {
		return rows, clusters.Partition, nil
	}
	return rows, nearest.Assign(ctx, points, clusters.Centres), ctx.Err()
}
