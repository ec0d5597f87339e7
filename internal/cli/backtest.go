package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/review"
)

func backtestCommand() *cobra.Command {
	command := &cobra.Command{
		Use:   "backtest RUN --truth FILE",
		Short: "Score a run against confirmed outcomes, beside the simple baselines",
		Long: `Ranks all accounts as the run does (members by their ring's rank, then leads,
then the rest) and scores that against the truth: a list of bad accounts, or
accounts with a flag (1 and 0, fraud and normal) or with the name of their ring.
Accounts that the run was given as known are left out.

With --every, it also repeats the search as of the end of each period, and says
how early each confirmed ring would have been caught. That needs the run's tables.`,
		Example: "  ringfinder backtest run --truth confirmed.csv\n  ringfinder backtest run --truth confirmed.csv --every 30d",
		Args:    needs(1, "a run folder"),
	}
	var options review.TruthOptions
	flags := command.Flags()
	path := flags.String("truth", "", "`file` of confirmed outcomes")
	flags.StringVar(&options.Label, "label", "", "`column` of the truth that holds the outcome, if its name does not show it")
	flags.StringVar(&options.Bad, "bad", "", "the `label` that means fraud, if the labels do not show it")
	var replay replayFlags
	replay.add(flags)
	addReadingFlags(flags, &options.Options)
	asJSON := flags.Bool("json", false, "print JSON")
	return computes(command, func(j *job, args []string) error {
		if *path == "" {
			return usagef("name the confirmed outcomes with --truth")
		}
		if err := cmp.Or(j.prepareReading(&options.Options), j.protect(append(runFiles(args[0]), *path, replay.config, replay.allow)), replay.prepare(flags)); err != nil {
			return err
		}
		truth, err := review.ReadTruth(j.ctx, *path, options)
		if err != nil {
			return err
		}
		if err := j.saveRejects(); err != nil {
			return err
		}
		j.say("%s: %s", *path, truth.Reading)
		j.lap(&j.summary.Seconds.Read)
		card, err := review.Backtest(j.ctx, args[0], truth)
		if err != nil {
			return err
		}
		catches, err := replay.run(j, args[0], truth, options.ForLists())
		if err != nil {
			return err
		}
		if j.doneComputing(); card.Absent > 0 {
			j.warn(fmt.Sprintf("the run's tables lack %s of the truth; the scores leave them out", words.Count(card.Absent, "bad account")))
		}
		maps.Copy(j.summary.Counts, map[string]int{"accounts": card.Accounts, "bad": card.Bad, "known": card.Known})
		j.summary.Scores = map[string]any{"average_precision": card.Run.AveragePrecision, "precision_at_100": card.Run.PrecisionAt100, "baselines": card.Baselines, "catches": catches}
		if *asJSON {
			return writeJSON(j.out, struct {
				*review.Scorecard
				Catches []ringfinder.Catch `json:"catches,omitempty"`
			}{card, catches})
		}
		printScorecard(j.out, card)
		replay.print(j, catches)
		return nil
	})
}

func printScorecard(w io.Writer, card *review.Scorecard) {
	printLine(w, "%s bad among %s.", words.Number(card.Bad), words.Count(card.Accounts, "account"))
	if card.Known > 0 {
		printLine(w, "Left out: %s given as known.", words.Count(card.Known, "account"))
	}
	headings := []string{"ranking", ">average precision", ">bad in first 100", ">in first " + words.Number(card.Bad)}
	if card.TrueRings > 0 {
		headings = append(headings, ">rings of "+words.Number(card.TrueRings))
	}
	var rows [][]string
	for _, s := range append([]review.Score{card.Run}, card.Baselines...) {
		recovered := ""
		if s.RingsRecovered != nil {
			recovered = words.Number(*s.RingsRecovered)
		}
		row := []string{s.Name, fmt.Sprintf("%.3f", s.AveragePrecision), fmt.Sprintf("%.0f%%", 100*s.PrecisionAt100), fmt.Sprintf("%.0f%%", 100*s.PrecisionAtBad), recovered}
		rows = append(rows, row[:len(headings)])
	}
	fmt.Fprintln(w)
	printTable(w, headings, rows)
}
