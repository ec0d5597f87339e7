package graphio

import (
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/table"
)

var timeNames = []string{"time", "timestamp", "datetime", "date", "ts", "t", "step", "snapshot", "year", "day", "period", "时间", "日期"}

func isTimeLike(cell string) bool { return table.IsNumber(cell) || table.IsTime(cell) }

// chooseTime takes the column that is named for it; or the only one of dates; or, with no header, the last, as SNAP and KONECT have it.
func (f *edgeTable) chooseTime(options Options) (err error) {
	if options.Time != "" {
		f.time, err = f.Column(options.Time)
		return err
	}
	dated := slices.DeleteFunc(f.AllColumns(), func(c int) bool {
		return !slices.ContainsFunc(f.Sample, func(row []string) bool { return table.IsTime(row[c]) || unixTime.MatchString(row[c]) && c > 1 })
	})
	switch f.time = f.Lookup(timeNames...); {
	case f.time >= 0:
	case len(dated) == 1:
		f.time = dated[0]
	case len(f.Columns) > 2 && isTimeLike(f.Columns[len(f.Columns)-1]):
		f.time = len(f.Columns) - 1
	default:
		return &table.Error{File: f.Path, Line: f.HeaderLine, Value: strings.Join(f.Columns, ","), Problem: "does not show which column holds the time", Fix: "call it time, or name it with --time"}
	}
	return nil
}

func (f *edgeTable) checkTimes(b *table.Batch, e *edgeBatch) (err error) {
	e.times, err = b.Times(f.time)
	for row := 0; err == nil && row < b.Len(); row++ {
		if e.times.IsMissing(row) {
			err = b.Reject(row, f.time, "is not a time", "fill it in")
		}
	}
	return err
}

func (f *edgeTable) joinTimes(batches []edgeBatch) error {
	n, parts := f.network, make([]table.Times, len(batches))
	for i := range batches {
		parts[i], batches[i].times = batches[i].times, table.Times{}
	}
	times, clock, err := f.Times(parts)
	if n.Clock = clock; err != nil {
		return err
	} else if slices.Contains(times, table.NoTime) {
		return &table.Error{File: f.Path, Value: "0", Problem: "stands for no time among the dates of column " + f.Columns[f.time], Fix: "fill in or remove those rows"}
	}
	for _, list := range n.Edges {
		n.Times, times = append(n.Times, times[:len(list.Sources)]), times[len(list.Sources):]
	}
	return nil
}
