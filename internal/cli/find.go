package cli

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

type findFlags struct {
	tableFlags
	out, known, method              string
	methodOptions                   methodFlags
	only, skip                      []string
	order, asOf, previous, verdicts string
	top                             int
	rawCSV                          bool
}

func findCommand() *cobra.Command {
	f := &findFlags{methodOptions: methodFlags{}}
	command := &cobra.Command{
		Use:   "find [TABLE...] --out RUN",
		Short: "Find, rank and explain fraud rings in event tables",
		Long: `Reads tables and finds groups of accounts that share identifiers, act in lockstep
or move money together. It writes a run folder: rings.csv, members.csv,
victims.csv, leads.csv, evidence.csv and report.html. With no roles given, they
are guessed and printed.

A table is CSV or its like, XLSX, JSON Lines or Parquet, plain or packed; a folder
or a quoted glob of parts; - for standard input; or a database.

A score says how unusual a ring is in this data. It is not a probability of fraud.`,
		Example: `  ringfinder find signups.csv logins.csv orders.csv --out run
  ringfinder find logins.csv --account user_id --link device,ip --time ts --out run
  ringfinder find export.xlsx#Signups export.xlsx#Orders 'logins/*.jsonl.zst' --out run
  ringfinder find postgres://analyst@db/shop --query 'SELECT * FROM logins' --out run
  ringfinder find --config ringfinder.yaml --known chargebacks.csv --out run
  ringfinder find --config ringfinder.yaml --previous run --out run
  ringfinder find transfers.csv --only cycles,mules --order money --out run`,
	}
	flags := command.Flags()
	flags.StringVar(&f.out, "out", "", "run `folder` to write: new, empty, or an earlier run to replace")
	f.tableFlags.add(flags)
	flags.StringVar(&f.known, "known", "", "`file` of confirmed bad accounts; they lift the rings and leads near them")
	flags.StringVar(&f.previous, "previous", "", "earlier run `folder`, which may be --out: rings keep its ids, and changes raise alerts")
	flags.StringVar(&f.verdicts, "verdicts", "", "`file` of verdicts from serve to heed, or none (default: those on --previous, or else on --out)")
	flags.StringVar(&f.asOf, "as-of", "", "leave out the rows that are later than this `time`")
	flags.StringSliceVar(&f.only, "only", nil, "use only these `clues`: "+link.AllClues().String())
	flags.StringSliceVar(&f.skip, "skip", nil, "leave out these `clues`")
	flags.StringVar(&f.order, "order", "", "rank the rings by `score` (the default) or by money at risk: money")
	flags.IntVar(&f.top, "top", 10, "how many rings to print")
	flags.BoolVar(&f.rawCSV, "raw-csv", false, "do not guard CSV cells that a spreadsheet would run as formulas")
	flags.StringVar(&f.method, "method", "", "`name` of the way to group accounts: tree (the default), or one of 'ringfinder methods'")
	f.methodOptions.add(flags, ringfinder.NewMethodForFind, func(m method.Method) bool { return m.Spec().Partitions() })
	return computes(command, f.run)
}

func (f *findFlags) run(j *job, paths []string) error {
	options, err := f.prepare(j, paths)
	if err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	collectOften()
	found, err := ringfinder.Find(j.ctx, options)
	if err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Compute)
	j.summary.Seconds.Read += found.ReadTime.Seconds()
	j.summary.Seconds.Compute -= found.ReadTime.Seconds()
	describeInput(j, found.Survey)
	guarded, err := found.Save(j.ctx, f.out, ringfinder.SaveOptions{RawCSV: f.rawCSV})
	if err != nil {
		return err
	}
	j.progress.stop()
	if err := j.saveRejects(); err != nil {
		return err
	}
	j.warnGuarded(guarded)
	j.summary.Options["tables"] = found.Survey.Tables
	maps.Copy(j.summary.Counts, map[string]int{"rows": found.Survey.Rows, "accounts": found.Survey.Accounts, "links": len(found.Evidence.Links),
		"rings": len(found.Rings), "strong": found.Strong(), "members": found.Members(), "leads": len(found.Leads), "known": len(found.Known), "guarded_cells": guarded, "alerts": len(found.Alerts)})
	for _, limit := range found.Caps {
		j.say("Cut short: %s.", limit.Text)
	}
	j.summary.Caps = found.Caps
	if found.Thin != "" {
		j.warn(found.Thin)
	}
	f.printQueue(j, found, options.ByMoney)
	return nil
}

// prepare does all that can fail before the tables are read.
func (f *findFlags) prepare(j *job, paths []string) (options ringfinder.FindOptions, err error) {
	if f.out == "" {
		return options, usagef("name the run folder with --out")
	}
	config, err := f.load(j, paths)
	if err != nil {
		return options, err
	}
	config.Known = cmp.Or(f.known, config.Known)
	options.Tables, options.Seed, options.AsOf, options.Previous = config.Tables, j.seed, f.asOf, f.previous
	if _, err := table.NoClock.Parse(f.asOf); err != nil && f.asOf != "" {
		return options, usagef("--as-of: %w", err)
	}
	j.summary.Options["as_of"], j.summary.Options["previous"] = f.asOf, f.previous
	if options.Method, err = f.chooseMethod(j, config); err != nil {
		return options, err
	}
	if options.Only, err = f.chooseClues(config); err != nil {
		return options, usageError{err}
	}
	order := cmp.Or(f.order, config.Order, "score")
	if options.ByMoney = order == "money"; !options.ByMoney && order != "score" {
		return options, usagef("the order must be score or money, not %q", order)
	}
	j.summary.Options["only"], j.summary.Options["order"] = options.Only, order
	if err := cmp.Or(store.RunFolder.CheckTarget(f.out), j.protect(append(inputPaths(config), f.config), runFiles(f.out)...)); err != nil {
		return options, err
	} else if err := j.protect(runFiles(f.previous)); err != nil && f.previous != "" && !sameFile(f.previous, f.out) {
		return options, err
	}
	if earlier, err := store.ReadManifest(f.out); err == nil && earlier.Counts.Runs > 1 && f.previous == "" {
		return options, usagef("%s holds the history of %d runs, which this would lose; add --previous %[1]s, or choose another --out", f.out, earlier.Counts.Runs)
	}
	if options.Verdicts, err = f.chooseVerdicts(j); err != nil {
		return options, err
	}
	if config.Known != "" {
		if options.Known, err = event.ReadAccounts(j.ctx, config.Known, f.options.ForLists()); err != nil {
			return options, err
		}
	}
	options.Allow, err = f.readAllowed(j, config)
	j.summary.Options["known"], j.summary.Options["allow"] = config.Known, config.Allow
	return options, err
}

func (f *findFlags) chooseVerdicts(j *job) (path string, err error) {
	if f.verdicts != "none" {
		path = f.verdicts
	}
	for _, reviewed := range []string{f.previous, f.out} {
		if _, notRun := store.ReadManifest(reviewed); f.verdicts == "" && path == "" && reviewed != "" && notRun == nil {
			if path, err = ringfinder.VerdictsOf(reviewed); err != nil {
				return "", err
			}
		}
	}
	own := filepath.Join(f.out, store.VerdictsFile)
	if _, err := os.Stat(own); err == nil && path != "" && !sameFile(own, path) {
		j.warn(fmt.Sprintf("the verdicts in %s are kept, but this run heeds and shows those in %s; --verdicts chooses", own, path))
	}
	if j.summary.Options["verdicts"] = path; path != "" {
		j.say("Heeding the verdicts in %s", path)
		err = j.protect([]string{path})
	}
	return path, err
}

// chooseClues returns nil for all of them. Each flag replaces its key in the config.
func (f *findFlags) chooseClues(config *event.Config) (link.Clues, error) {
	only, skip := config.Only, config.Skip
	if _, err := link.ParseClues(slices.Concat(only, skip)...); err != nil {
		return nil, fmt.Errorf("%s, under only or skip: %w", f.config, err)
	}
	if f.only != nil {
		if only = f.only; len(only) == 0 {
			return nil, fmt.Errorf("--only names no clue; choose from %s", link.AllClues())
		}
	}
	if f.skip != nil {
		skip = f.skip
	}
	chosen, err := link.ParseClues(only...)
	if err != nil || len(skip) == 0 {
		return chosen, err
	}
	left, err := link.ParseClues(skip...)
	chosen = slices.DeleteFunc(link.AllClues(), func(c link.Clue) bool { return !chosen.Has(c) || left.Has(c) })
	if err == nil && len(chosen) == 0 {
		err = errors.New("--skip leaves no clue to use")
	}
	return chosen, err
}

func (f *findFlags) chooseMethod(j *job, config *event.Config) (method.Method, error) {
	name, given := cmp.Or(f.method, config.Method, ringfinder.TreeCut), methodFlags{}
	if name == cmp.Or(config.Method, name) {
		maps.Copy(given, config.Options)
	}
	maps.Copy(given, f.methodOptions)
	m, err := ringfinder.NewMethodForFind(name)
	if err != nil {
		return nil, usageError{err}
	}
	if m == nil {
		if j.summary.Options["method"] = ringfinder.TreeCut; len(given) > 0 {
			return nil, usagef("the tree cut has no options; choose a method that has, such as --method leiden")
		}
		return nil, nil
	}
	err = given.apply(m)
	j.summary.Options["method"] = name
	maps.Copy(j.summary.Options, method.Values(m))
	return m, err
}

// describeInput says what was guessed and what was set aside.
func describeInput(j *job, survey link.Survey) {
	for _, t := range survey.Tables {
		if t.Guessed {
			guessed := t.Roles
			guessed.Ignore = t.Unused
			j.say("%s: guessed %s", t.Name, guessed)
		}
	}
	var ignored, hubs []string
	for _, field := range survey.Fields {
		if field.DroppedCount > 0 {
			d := field.Dropped[0]
			ignored = append(ignored, fmt.Sprintf("%s %q (%s; %s)%s", field.Name, d.Value, d.Why, words.Count(d.Accounts, "account"), andMore(field.DroppedCount-1)))
		}
		if field.HubCount > 0 {
			h := field.Hubs[0]
			hubs = append(hubs, fmt.Sprintf("%s %q (%s)%s", field.Name, h.Value, words.Count(h.Accounts, "account"), andMore(field.HubCount-1)))
		}
	}
	if ignored != nil {
		j.say("Ignored: %s", strings.Join(ignored, "; "))
	}
	if hubs != nil {
		j.say("Hubs, which count only in bursts: %s", strings.Join(hubs, "; "))
	}
	j.warn(survey.Warnings...)
}

func andMore(n int) string {
	if n == 0 {
		return ""
	}
	return " and " + words.Number(n) + " more"
}

func (f *findFlags) printQueue(j *job, found *ringfinder.Findings, byMoney bool) {
	var rows [][]string
	for _, r := range found.Rings[:max(0, min(f.top, len(found.Rings)))] {
		row := []string{strconv.Itoa(r.Rank), r.ID, fmt.Sprintf("%.1f", r.Score), r.Grade, words.Number(len(r.Members)), r.Kind, r.Reason}
		if byMoney && len(r.Money) > 0 {
			row = slices.Insert(row, 2, strings.TrimSpace(words.Amount(r.Money[0].AtRisk)+" "+r.Money[0].Currency))
		} else if byMoney {
			row = slices.Insert(row, 2, "")
		}
		rows = append(rows, row)
	}
	if header := []string{">rank", "ring", ">score", "grade", ">size", "kind", "why"}; rows != nil {
		if byMoney {
			header = slices.Insert(header, 2, ">at risk")
		}
		printTable(j.out, header, rows)
		fmt.Fprintln(j.out)
	}
	if f.previous != "" {
		statuses := map[string]int{}
		for _, r := range found.Rings {
			statuses[r.Status]++
		}
		printLine(j.out, "Since the previous run: %s new, %s grown, %s merged, %s unchanged, %s no longer listed; %s.", words.Number(statuses[ring.New]), words.Number(statuses[ring.Grown]),
			words.Number(statuses[ring.Merged]), words.Number(statuses[ring.Unchanged]), words.Number(found.Gone), words.Count(len(found.Alerts), "alert"))
	}
	printLine(j.out, "%s (%s strong) with %s, and %s, among %s. Open %s", words.Count(len(found.Rings), "ring"), words.Number(found.Strong()), words.Count(found.Members(), "member"),
		words.Count(len(found.Leads), "lead"), words.Count(found.Survey.Accounts, "account"), filepath.Join(f.out, store.ReportFile))
}
