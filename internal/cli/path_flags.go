package cli

import (
	"path/filepath"
	"regexp"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/metapath"
	"github.com/ringfinder/ringfinder/table"
)

// pathFlags turn the graphs of a command into relations among modes, and derive its views from those.
type pathFlags struct {
	paths []string
	ways  int
}

func (f *pathFlags) addPaths(flags *pflag.FlagSet) {
	flags.StringArrayVar(&f.paths, "path", nil, "make a view by a walk along these `modes`, as in account-device-account; each graph is then *.A-B.csv or A-B=FILE")
	flags.IntVar(&f.ways, "ways", metapath.DefaultWays, "a step of a --path that has more ways to go than this is sampled")
}

var (
	modesOutright = regexp.MustCompile(`^([^-=./\\:]+)-([^-=./\\:]+)=(.+)$`)
	modesInName   = regexp.MustCompile(`(?:^|\.)([^-.]+)-([^-.]+)(?:\.[^-.]+)+$`)
)

// relationOf reads an argument that names a file of relations. The modes are empty if it does not give them.
func relationOf(arg string) (from, to, file string) {
	if match := modesOutright.FindStringSubmatch(arg); match != nil {
		return match[1], match[2], match[3]
	} else if match := modesInName.FindStringSubmatch(filepath.Base(arg)); match != nil {
		return match[1], match[2], arg
	}
	return "", "", arg
}

// filesOf checks the flags, and gives the files that the arguments name.
func (f *pathFlags) filesOf(args []string) (files []string, err error) {
	if f.paths == nil {
		return args, nil
	} else if f.ways < 1 || len(args) == 0 {
		return nil, usagef("--path needs files of edges, and --ways of 1 or more")
	}
	var first string
	for i, path := range f.paths {
		if modes, err := metapath.Modes(path); err != nil {
			return nil, usageError{err}
		} else if i == 0 {
			first = modes[0]
		} else if modes[0] != first {
			return nil, usagef("the paths are views of the same nodes, so %s must begin with %s too", path, first)
		}
	}
	for _, arg := range args {
		from, _, file := relationOf(arg)
		if from == "" {
			return nil, usagef("with --path, say which modes the two columns of %[1]s hold, as in account-device=%[1]s", table.Redact(arg))
		}
		files = append(files, file)
	}
	return files, nil
}

// follow takes the graph that each argument names.
func (f *pathFlags) follow(j *job, args []string, graphs []*graphio.Network) (views []*graphio.Network, err error) {
	relations := make([]metapath.Relation, len(args))
	for i, arg := range args {
		relations[i].From, relations[i].To, _ = relationOf(arg)
		relations[i].Network = graphs[i]
	}
	for _, path := range f.paths {
		view, err := metapath.Follow(j.ctx, relations, path, metapath.Options{Ways: f.ways, Seed: j.seed})
		if err != nil {
			return nil, err
		}
		views = append(views, view)
	}
	j.summary.Options["ways"] = f.ways
	return views, nil
}
