package cli

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/review"
	"github.com/ringfinder/ringfinder/ring"
)

func explainCommand() *cobra.Command {
	command := &cobra.Command{
		Use:     "explain RUN ACCOUNT",
		Short:   "Say why an account is in a ring, or why not",
		Example: "  ringfinder explain run u0001234",
		Args:    needs(2, "a run folder and an account"),
	}
	asJSON := command.Flags().Bool("json", false, "print JSON")
	return computes(command, func(j *job, args []string) error {
		if err := j.protect(runFiles(args[0])); err != nil {
			return err
		}
		x, err := review.Explain(j.ctx, args[0], args[1])
		if err != nil {
			return err
		}
		if j.doneComputing(); *asJSON {
			return writeJSON(j.out, x)
		}
		printExplanation(j.out, x)
		return nil
	})
}

func printExplanation(w io.Writer, x *review.Explanation) {
	switch x.Status {
	case review.Member:
		role := x.Role + " member of"
		if x.Role == ring.Mule || x.Role == ring.Collector {
			role = x.Role + " in"
		}
		printLine(w, "%s is a %s ring %s.", x.Account, role, cmp.Or(x.Ring, &review.Ring{}).ID)
	case review.Victim:
		printLine(w, "%s is no member, but a likely victim of ring %s.", x.Account, cmp.Or(x.Ring, &review.Ring{}).ID)
	case review.Lead:
		printLine(w, "%s is in no ring, but is a lead (rank %d): it stands out, but not with enough others for a ring.", x.Account, x.Rank)
	default:
		printLine(w, "%s is in no ring, and is not a lead.", x.Account)
	}
	if printLine(w, "%s", x.Reason); x.Known && x.Status == review.Member {
		printLine(w, "It was given as known to be bad.")
	}
	if r := x.Ring; r != nil {
		if fmt.Fprintln(w); x.Status == review.Lead {
			printLine(w, "That account is in a ring.")
		}
		about := []string{fmt.Sprintf("rank %d, score %.1f", r.Rank, r.Score), r.Grade, r.Kind}
		if r.AtRisk != "" {
			about = append(about, r.AtRisk+" at risk")
		}
		printLine(w, "Ring %s: %s.", r.ID, strings.Join(slices.DeleteFunc(about, func(s string) bool { return s == "" }), ", "))
		printLine(w, "%s", strings.TrimSpace(r.Reason+" "+r.Findings))
		printLine(w, "Innocent reading to rule out: %s", r.Honest)
	}
	const most = 30
	var rows [][]string
	for _, s := range x.Shared[:min(most, len(x.Shared))] {
		with := strings.Join(s.Some, ", ") + andMore(s.Others-len(s.Some))
		if s.Ignored != "" {
			with = "ignored: " + s.Ignored
		}
		rows = append(rows, []string{s.Field, s.Value, words.Number(s.Others), s.Source, with})
	}
	if rows != nil {
		fmt.Fprintln(w)
		printTable(w, []string{"field", "shared value", ">others", "evidence at", "with"}, rows)
	}
	if len(x.Shared) > most {
		printLine(w, "...%s; --json lists all.", andMore(len(x.Shared)-most))
	}
	if n := len(x.Partners); n > 0 {
		fmt.Fprintln(w)
		printLine(w, "Transfers with %s%s.", strings.Join(x.Partners[:min(most, n)], ", "), andMore(max(0, n-most)))
	}
}
