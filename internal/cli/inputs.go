package cli

import (
	"cmp"
	"fmt"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

// addReadingFlags adds the flags that settle what an input cannot say for itself.
func addReadingFlags(flags *pflag.FlagSet, options *table.Options) {
	flags.StringVar(&options.Sheet, "sheet", "", "`name` of the sheet to read in a workbook that has several; FILE#NAME says so for one file")
	flags.StringVar(&options.Query, "query", "", "`SQL` to run, read-only, on a postgres:// or mysql:// address or an SQLite file")
	flags.StringVar(&options.Encoding, "encoding", "", "`name` of the encoding of text files that are not UTF-8 or UTF-16, such as gbk")
	flags.StringVar(&options.Decimal, "decimal", "", "decimal `mark`, point or comma, where the numbers do not show it")
	flags.String(rejectsFlag, "", "write bad rows to this `file` and go on without them, instead of stopping")
}

const rejectsFlag = "rejects"

// prepareReading checks the reading flags, and has bad rows collected if that was asked for.
func (j *job) prepareReading(options *table.Options) error {
	if err := cmp.Or(options.Validate(), table.CheckOutputName(j.rejectsPath)); err != nil {
		return usageError{err}
	}
	if j.rejectsPath != "" {
		options.Rejects = &j.rejects
	}
	return nil
}

// saveRejects writes the file even when no row was bad, so that none from an earlier run stays.
func (j *job) saveRejects() error {
	if j.rejectsPath == "" {
		return nil
	}
	rows := j.rejects.Rows
	if j.summary.Counts["rejected_rows"] = len(rows); len(rows) > 0 {
		j.warn(fmt.Sprintf("%s went to %s; the first is %s", words.Count(len(rows), "bad row"), j.rejectsPath, &table.Error{File: rows[0].File, Line: rows[0].Line, Value: rows[0].Value, Problem: rows[0].Problem}))
	}
	_, err := j.rejects.Sheet().Save(j.ctx, j.rejectsPath)
	return err
}

// tableFlags are how find and inspect are told about their tables.
type tableFlags struct {
	roles      event.Roles
	options    table.Options
	skipBlanks bool
	config     string
	allow      string
}

func (f *tableFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.config, "config", "", "YAML `file` that lists the tables and their roles")
	for _, slot := range f.roles.Slots() {
		if slot.Many != nil {
			flags.StringSliceVar((*[]string)(slot.Many), slot.Role, nil, "`columns` of "+slot.Help)
		} else {
			flags.StringVar(slot.One, slot.Role, "", "`column` that says "+slot.Help)
		}
	}
	flags.StringVar(&f.allow, "allow", "", "`file` of harmless values and accounts, which then link nobody")
	flags.BoolVar(&f.skipBlanks, "skip-blank-accounts", false, "count and pass over rows with no account, instead of stopping")
	flags.StringVar(&f.options.DateOrder, "date-order", "", "`order` of dates such as 03/04/2024, dmy or mdy, where no date shows it")
	addReadingFlags(flags, &f.options)
}

// load joins the config, if there is one, with the tables and flags of the command line.
func (f *tableFlags) load(j *job, paths []string) (*event.Config, error) {
	if err := j.prepareReading(&f.options); err != nil {
		return nil, err
	}
	config := &event.Config{}
	if f.config != "" {
		var err error
		if config, err = event.LoadConfig(f.config); err != nil {
			return nil, err
		}
	}
	if len(paths) == 0 && f.config == "" {
		return nil, usagef("name at least one table, or a --config")
	} else if len(paths) == 0 && f.roles.String()+f.options.Sheet+f.options.Query != "" {
		return nil, usagef("roles, --sheet and --query apply to tables named on the command line; for the tables of %s, put them there", f.config)
	}
	listed := len(config.Tables)
	for _, path := range paths {
		config.Tables = append(config.Tables, event.Source{Path: path, Options: f.options})
	}
	for i := range config.Tables {
		t := &config.Tables[i]
		t.Encoding, t.DateOrder, t.Decimal = cmp.Or(t.Encoding, f.options.Encoding), cmp.Or(t.DateOrder, f.options.DateOrder), cmp.Or(t.Decimal, f.options.Decimal)
		t.SkipBlankAccounts, t.Rejects = t.SkipBlankAccounts || f.skipBlanks, f.options.Rejects
	}
	config.Allow = cmp.Or(f.allow, config.Allow)
	event.Share(f.roles, config.Tables[listed:])
	return config, nil
}

func (f *tableFlags) readAllowed(j *job, config *event.Config) ([]event.Allowed, error) {
	if config.Allow == "" {
		return nil, nil
	}
	return event.ReadAllowed(j.ctx, config.Allow, f.options.ForLists())
}

// inputPaths lists the data files that the config names.
func inputPaths(config *event.Config) []string {
	paths := []string{config.Known, config.Allow}
	for _, t := range config.Tables {
		paths = append(paths, t.Path)
	}
	return paths
}
