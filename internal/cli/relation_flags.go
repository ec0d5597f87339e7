package cli

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/metapath"
	"github.com/ringfinder/ringfinder/method/evolution"
	"github.com/ringfinder/ringfinder/table"
)

// onlyMode is the mode of a file that names none.
const onlyMode = "node"

// relationFlags are how evolve is told about its relations, and about the nodes of their modes.
type relationFlags struct {
	graphFlags
	every, from string
	known       []string

	span      table.Span
	relations [][3]string // two modes and a file
	modes     []string
}

func (f *relationFlags) add(flags *pflag.FlagSet) {
	flags.StringVar(&f.every, "every", "", "`span` of a snapshot: 15min, 1h, 7d, 1mo, 1y, or a number of steps")
	flags.StringVar(&f.from, "from", "", "`time` at which the first snapshot starts; earlier rows are left out")
	flags.StringVar(&f.Time, "time", "", "`column` of times, if its name does not show it")
	flags.StringVar(&f.Weight, "weight", "", "`column` of weights, if it is not named weight")
	flags.BoolVar(&f.Unweighted, "unweighted", false, "count every row as 1")
	flags.StringArrayVar(&f.features, "features", nil, "`file` of one mode's features; MODE=FILE if the ids do not show which")
	flags.StringSliceVar(&f.categorical, "categorical", nil, "`columns` of features whose numbers are codes, not amounts")
	flags.StringArrayVar(&f.known, "known", nil, "`file` of known bad nodes, for the warning of contagion; MODE=FILE likewise")
	flags.StringVar(&f.DateOrder, "date-order", "", "`order` of dates such as 03/04/2024, dmy or mdy, where no date shows it")
	addReadingFlags(flags, &f.Options.Options)
}

// prepare gives the modes in order, and all the files that will be read.
func (f *relationFlags) prepare(j *job, args []string) (modes, files []string, err error) {
	if f.every == "" {
		return nil, nil, usagef("say how long a snapshot is with --every, as in --every 7d")
	} else if f.span, err = table.ParseSpan(f.every); err != nil {
		return nil, nil, usageError{err}
	} else if _, err := table.NoClock.Parse(f.from); err != nil && f.from != "" {
		return nil, nil, usageError{err}
	}
	for _, arg := range args {
		from, to, file := relationOf(arg)
		if file == arg && !strings.Contains(filepath.Base(arg), "."+from+"-"+to+".") { // primary-school.csv names no modes
			if from != "" || len(args) > 1 {
				j.warn(fmt.Sprintf("%s is read as links within one mode; if it joins two, give it as A-B=FILE", table.Redact(arg)))
			}
			from, to = onlyMode, onlyMode
		}
		f.relations, files = append(f.relations, [3]string{from, to, file}), append(files, file)
		for _, mode := range []string{from, to} {
			if !slices.Contains(f.modes, mode) {
				f.modes = append(f.modes, mode)
			}
		}
	}
	for _, arg := range slices.Concat(f.features, f.known) {
		_, file := f.modeOf(arg)
		files = append(files, file)
	}
	return f.modes, files, f.graphFlags.prepare(j)
}

// modeOf reads MODE=FILE. The mode is -1 for a plain file.
func (f *relationFlags) modeOf(arg string) (mode int, file string) {
	if name, file, named := strings.Cut(arg, "="); named && slices.Contains(f.modes, name) {
		return slices.Index(f.modes, name), file
	}
	return -1, arg
}

func (f *relationFlags) read(j *job) (*evolution.Network, error) {
	relations := make([]metapath.Relation, len(f.relations))
	for i, r := range f.relations {
		options := f.Options
		if options.Timed, options.Undirected = true, true; r[0] != r[1] {
			options.Ends = [2]string{r[0], r[1]}
		}
		network, err := graphio.Read(j.ctx, r[2], options)
		if err != nil {
			return nil, err
		}
		j.warn(network.Notes...)
		relations[i] = metapath.Relation{From: r[0], To: r[1], Network: network}
	}
	j.lap(&j.summary.Seconds.Read)
	n, err := evolution.Cut(j.ctx, relations, f.span, f.from)
	if err != nil {
		return nil, err
	}
	j.lap(&j.summary.Seconds.Compute)
	defer j.lap(&j.summary.Seconds.Read)
	for _, arg := range f.known {
		_, file := f.modeOf(arg)
		known, err := event.ReadAccounts(j.ctx, file, f.ForLists())
		if err != nil {
			return nil, err
		} else if len(known) == 0 {
			continue
		}
		mode, err := f.findMode(n, arg, func(nodes *ids.List) []int32 { return nodes.Find(known...) })
		if err != nil {
			return nil, err
		}
		mode.Known = append(mode.Known, known...)
	}
	return n, f.addFeatures(j, n)
}

func (f *relationFlags) addFeatures(j *job, n *evolution.Network) error {
	files := make([]string, len(f.features))
	for i, arg := range f.features {
		_, files[i] = f.modeOf(arg)
	}
	tables, err := f.readFeatures(j, files...)
	for i, t := range tables {
		mode, err := f.findMode(n, f.features[i], func(nodes *ids.List) []int32 { return nodes.Match(t.Nodes) })
		if err != nil {
			return err
		} else if mode.Features != nil {
			return usagef("the mode %s has two files of features; join them into one", mode.Name)
		}
		mode.Features = t
	}
	return err
}

// findMode is the mode that the argument names, or else the only one that has any of its file's ids.
func (f *relationFlags) findMode(n *evolution.Network, arg string, match func(*ids.List) []int32) (*evolution.Mode, error) {
	named, file := f.modeOf(arg)
	var holders []string
	for i, mode := range n.Modes {
		if (named < 0 || named == i) && slices.ContainsFunc(match(mode.Nodes), func(u int32) bool { return u != ids.None }) {
			holders = append(holders, mode.Name)
		}
	}
	if holders == nil {
		return nil, fmt.Errorf("no node of %s is in the relations; ids are compared exactly", table.Redact(file))
	} else if len(holders) > 1 {
		return nil, fmt.Errorf("%s has ids of %s; say which it is about, as in %s=%[1]s", table.Redact(file), words.List(holders), holders[0])
	}
	return &n.Modes[slices.Index(f.modes, holders[0])], nil
}
