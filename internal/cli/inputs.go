package cli

import (
	"cmp"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/table"
)

// addTextFlags adds the flags that settle what a text file cannot say for itself.
func addTextFlags(flags *pflag.FlagSet, options *table.Options) {
	flags.StringVar(&options.Encoding, "encoding", "", "`name` of the encoding of text files that are not UTF-8 or UTF-16, such as gbk")
	flags.StringVar(&options.Decimal, "decimal", "", "decimal `mark`, point or comma, where the numbers do not show it")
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
	addTextFlags(flags, &f.options)
}

// load joins the config, if there is one, with the tables and flags of the command line.
func (f *tableFlags) load(paths []string) (*event.Config, error) {
	if err := f.options.Validate(); err != nil {
		return nil, usageError{err}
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
	} else if len(paths) == 0 && f.roles.String() != "" {
		return nil, usagef("role flags apply to tables named on the command line; for the tables of %s, put the roles there", f.config)
	}
	listed := len(config.Tables)
	for _, path := range paths {
		config.Tables = append(config.Tables, event.Source{Path: path})
	}
	for i := range config.Tables {
		t := &config.Tables[i]
		t.Encoding, t.DateOrder, t.Decimal = cmp.Or(t.Encoding, f.options.Encoding), cmp.Or(t.DateOrder, f.options.DateOrder), cmp.Or(t.Decimal, f.options.Decimal)
		t.SkipBlankAccounts = t.SkipBlankAccounts || f.skipBlanks
	}
	config.Allow = cmp.Or(f.allow, config.Allow)
	event.Share(f.roles, config.Tables[listed:])
	return config, nil
}

func (f *tableFlags) readAllowed(j *job, config *event.Config) ([]event.Allowed, error) {
	if config.Allow == "" {
		return nil, nil
	}
	return event.ReadAllowed(j.ctx, config.Allow, f.options)
}

// inputPaths lists the data files that the config names.
func inputPaths(config *event.Config) []string {
	paths := []string{config.Known, config.Allow}
	for _, t := range config.Tables {
		paths = append(paths, t.Path)
	}
	return paths
}
