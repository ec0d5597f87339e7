package cli

import (
	"cmp"
	"fmt"
	"maps"
	"math"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
	"github.com/ringfinder/ringfinder/table"
)

// graphFlags are how detect and score are told about their graph.
type graphFlags struct{ graphio.Options }

func (f *graphFlags) add(flags *pflag.FlagSet) {
	flags.BoolVar(&f.Directed, "directed", false, "edges run from source to target")
	flags.StringVar(&f.Weight, "weight", "", "`column` of weights, if it is not named weight")
	flags.BoolVar(&f.Unweighted, "unweighted", false, "count every row as 1")
	flags.StringVar(&f.Nodes, "nodes", "", "`file` of further nodes, which may have no edge")
	addTextFlags(flags, &f.Options.Options)
}

func (f *graphFlags) read(j *job, path string) (*graph.Graph, error) {
	if err := f.Validate(); err != nil {
		return nil, usageError{err}
	}
	g, notes, err := graphio.ReadGraph(j.ctx, path, f.Options)
	j.warn(notes...)
	j.summary.Options["graph"], j.summary.Options["directed"] = path, f.Directed
	return g, err
}

// readPartition reads a file in which no node may be in two communities.
func (f *graphFlags) readPartition(j *job, path string) (*graphio.Membership, error) {
	m, err := graphio.ReadPartition(j.ctx, path, f.Options.Options)
	if err == nil && m.Overlap != nil {
		return nil, m.Overlap
	}
	return m, err
}

type detectFlags struct {
	graphFlags
	method, initial, output string
	methodOptions           methodFlags
	rawCSV                  bool
}

func detectCommand() *cobra.Command {
	f := &detectFlags{methodOptions: methodFlags{}}
	command := &cobra.Command{
		Use:   "detect GRAPH",
		Short: "Find the communities of a graph",
		Long: `Reads an edge list (source,target[,weight]) and writes node,community, with
community 0 the largest. Repeated rows add up.`,
		Example: `  ringfinder detect edges.csv -o communities.csv
  ringfinder detect edges.csv --method leiden --objective cpm --resolution 0.1`,
		Args: needs(1, "one edge list"),
	}
	flags := command.Flags()
	flags.StringVar(&f.method, "method", "auto", "`name` of the method; see 'ringfinder methods'")
	flags.StringVarP(&f.output, "output", "o", "", "`file` to write: .csv, .tsv, .jsonl or .parquet (default: standard output)")
	f.methodOptions.add(flags, ringfinder.NewMethod)
	flags.StringVar(&f.initial, "initial", "", "`file` of node,community to start from")
	f.graphFlags.add(flags)
	flags.BoolVar(&f.rawCSV, "raw-csv", false, "do not guard CSV cells that a spreadsheet would run as formulas")
	return computes(command, f.run)
}

func (f *detectFlags) run(j *job, args []string) error {
	m, err := ringfinder.NewMethod(f.method)
	if err = cmp.Or(err, table.CheckOutputName(f.output)); err != nil {
		return usageError{err}
	}
	if err := cmp.Or(f.methodOptions.apply(m), j.protect([]string{args[0], f.Nodes}, f.output), j.protect([]string{f.initial}), checkFolder(f.output)); err != nil {
		return err
	}
	in := method.Input{Seed: j.seed}
	if in.Graph, err = f.read(j, args[0]); err != nil {
		return err
	}
	if in.Initial, err = f.readInitial(j, in.Graph); err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	result, err := ringfinder.Detect(j.ctx, m, in)
	if err != nil {
		return err
	}
	if err := f.summarise(j, m, in.Graph, result); err != nil {
		return err
	}
	sheet := graphio.PartitionSheet(in.Graph.IDs, result.Partition, result.Levels...)
	var guarded int
	if sheet.Raw = f.rawCSV; f.output == "" {
		guarded, err = sheet.Write(j.ctx, j.out, "csv")
	} else {
		guarded, err = sheet.Save(j.ctx, f.output)
	}
	j.warnGuarded(guarded)
	return err
}

func (f *detectFlags) readInitial(j *job, g *graph.Graph) (graph.Partition, error) {
	if f.initial == "" {
		return nil, nil
	}
	initial, err := f.readPartition(j, f.initial)
	if err != nil {
		return nil, err
	}
	p, others := initial.Over(g.IDs)
	if others > 0 {
		j.warn(fmt.Sprintf("the graph lacks %s of %s", words.Count(others, "node"), f.initial))
	}
	return p, nil
}

func (f *detectFlags) summarise(j *job, m method.Method, g *graph.Graph, result *method.Result) error {
	flows, err := metric.MeasureFlows(j.ctx, g, result.Partition)
	if err != nil {
		return err
	}
	modularity, edges, communities := flows.Modularity(1), g.EdgeCount(), result.Partition.Count()
	j.doneComputing()
	j.warn(result.Warnings...)
	j.summary.Options["method"], j.summary.Scores["modularity"] = m.Spec().Name, nullIfUndefined(modularity)
	maps.Copy(j.summary.Options, method.Values(m))
	j.summary.Counts = map[string]int{"nodes": g.Len(), "edges": edges, "communities": communities}
	j.say("%s: %s among %s and %s; modularity %s", m.Spec().Name, words.Count(communities, "community"),
		words.Count(g.Len(), "node"), words.Count(edges, "edge"), formatScore(modularity, 4))
	return nil
}

func formatScore(x float64, decimals int) string {
	if math.IsNaN(x) {
		return "undefined"
	}
	return fmt.Sprintf("%.*f", decimals, x)
}
