package cli

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/review"
	"github.com/ringfinder/ringfinder/table"
)

// replayFlags ask backtest how early each ring would have been caught.
type replayFlags struct {
	ringfinder.ReplayOptions
	every, config, allow string
}

func (f *replayFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.every, "every", "", "also repeat the search as of the end of each such `span`, such as 7d, to say how early each ring is caught")
	flags.IntVar(&f.Top, "top", 100, "with --every: how many rings of each queue would have been looked at")
	flags.StringVar(&f.config, "config", "", "with --every: `file` that lists the run's tables, if they have moved")
	flags.StringVar(&f.allow, "allow", "", "with --every: the run's allow `file`, if it had one")
}

func (f *replayFlags) prepare(flags *pflag.FlagSet) (err error) {
	if f.every == "" && slices.ContainsFunc([]string{"top", "config", "allow"}, flags.Changed) {
		return usagef("--top, --config and --allow go with --every")
	} else if f.Top < 1 {
		return usagef("--top must be 1 or more")
	} else if f.Every, err = table.ParseSpan(f.every); err != nil && f.every != "" {
		return usageError{err}
	}
	return nil
}

func (f *replayFlags) run(j *job, dir string, truth *review.Truth, reading table.Options) (_ []ringfinder.Catch, err error) {
	if f.every == "" {
		return nil, nil
	}
	if f.config != "" {
		config, err := event.LoadConfig(f.config)
		if err != nil {
			return nil, err
		}
		if f.Tables = config.Tables; f.allow == "" {
			f.allow = config.Allow
		}
	}
	if f.allow != "" {
		if f.Allow, err = event.ReadAllowed(j.ctx, f.allow, reading); err != nil {
			return nil, err
		}
	}
	collectOften()
	j.summary.Options["every"], j.summary.Options["top"] = f.every, f.Top
	return ringfinder.Replay(j.ctx, dir, truth, f.ReplayOptions)
}

func (f *replayFlags) print(j *job, catches []ringfinder.Catch) {
	var rows [][]string
	var leads, ahead []float64
	for _, c := range catches {
		row := []string{table.MaskCards(c.Ring), words.Number(c.Size), "never", "", "", c.Until, "", ""}
		if c.Caught != "" {
			leads, ahead = append(leads, c.Lead), append(ahead, c.Ahead)
			row[2], row[3], row[4], row[6], row[7] = c.Caught, strconv.Itoa(c.Rank), words.Number(c.Found), fmt.Sprintf("%.0f", c.Lead), words.Percent(c.Ahead)
		}
		rows = append(rows, row)
	}
	if rows == nil {
		return
	}
	fmt.Fprintln(j.out)
	printTable(j.out, []string{"ring", ">size", "caught", ">rank", ">members", "confirmed, or last row", ">days or steps early", ">rows to come"}, rows)
	fmt.Fprintln(j.out)
	if printLine(j.out, "Searching every %s, the first %s would have held %s of %s.", f.every, words.Count(f.Top, "ring"), words.Number(len(leads)), words.Number(len(rows))); leads != nil {
		printLine(j.out, "At the median that is %.0f days or steps early, with %s of the members' rows still to come.", sorted.Median(leads), words.Percent(sorted.Median(ahead)))
	}
}
