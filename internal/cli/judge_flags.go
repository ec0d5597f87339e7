package cli

import (
	"cmp"
	"fmt"
	"math"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// mostRepeats bounds the splits or seeds that a mistyped count could ask for.
const mostRepeats = 1000

// judgeFlags are what score and compare share.
type judgeFlags struct {
	graphFlags
	outputFlags
	truth        string
	resolution   float64
	json         bool
	wantsSheet   bool
	sheetIsAlone bool // it goes to standard output, in place of all else
}

func (f *judgeFlags) add(flags *pflag.FlagSet, sheet string) {
	flags.StringVar(&f.truth, "truth", "", "`file` of the true node,community")
	flags.Float64Var(&f.resolution, "resolution", ringfinder.DefaultScoreOptions().Resolution, "resolution of the modularity that is reported")
	flags.BoolVar(&f.json, "json", false, "print JSON; an undefined score is null")
	f.outputFlags.add(flags)
	flags.Lookup("output").Usage = "`file` for " + sheet + ": ." + strings.Join(table.Formats, ", .") + "; - is standard output"
	f.graphFlags.add(flags)
}

func (f *judgeFlags) check(j *job, inputs ...string) error {
	if !(f.resolution >= 0) || math.IsInf(f.resolution, 0) {
		return usagef("--resolution must be a finite number, 0 or more, not %v", f.resolution)
	}
	f.wantsSheet = f.output != "" || f.format != ""
	outputs, err := f.settle()
	switch f.sheetIsAlone = f.wantsSheet && f.output == ""; {
	case err != nil:
		return err
	case f.wantsGraph():
		return usagef("this result is a table, not a graph; use %s", strings.Join(table.Formats, ", "))
	case f.sheetIsAlone && f.json:
		return usagef("--json and the table cannot both go to standard output; name a file with -o")
	}
	return cmp.Or(f.prepare(j), j.protect(append(inputs, f.truth, f.Nodes), outputs...))
}

func (f *judgeFlags) readGraph(j *job, path string) (*graph.Graph, error) {
	network, _, err := f.readNetwork(j, path)
	if err != nil {
		return nil, err
	}
	j.summary.Options["resolution"] = f.resolution
	return network.Graph(j.ctx)
}

// readTruth reads a truth that must have a community for one of the nodes, which are those of what.
func (f *judgeFlags) readTruth(j *job, nodes *ids.List, what string) (*graphio.Membership, error) {
	truth, err := graphio.ReadPartition(j.ctx, f.truth, f.ForLists())
	if err != nil {
		return nil, err
	}
	j.warn(truth.Notes...)
	j.summary.Options["truth"] = f.truth
	if p, _ := truth.Over(nodes); p.Count() == 0 {
		return nil, fmt.Errorf("no node of the %s is in %s; ids are compared exactly", what, f.truth)
	}
	return truth, nil
}
