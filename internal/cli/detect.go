package cli

import (
	"cmp"
	"fmt"
	"maps"
	"math"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
)

type detectFlags struct {
	graphFlags
	outputFlags
	method, initial string
	methodOptions   methodFlags
}

func detectCommand() *cobra.Command {
	f := &detectFlags{methodOptions: methodFlags{}}
	command := &cobra.Command{
		Use:   "detect GRAPH",
		Short: "Find the communities of a graph",
		Long: `Reads a graph and writes node,community, with community 0 the largest. The graph
is a table of edges (source,target[,weight]), in which repeated rows add up, or
a GML, GraphML, GEXF, Pajek, Matrix Market, METIS, SNAP or KONECT file. As
.graphml, .gexf or .neo4j, the result is the whole graph with its communities.`,
		Example: `  ringfinder detect edges.csv -o communities.csv
  ringfinder detect karate.gml -o karate.gexf
  ringfinder detect edges.csv --method leiden --objective cpm --resolution 0.1`,
		Args: needs(1, "one graph"),
	}
	flags := command.Flags()
	flags.StringVar(&f.method, "method", "auto", "`name` of the method; see 'ringfinder methods'")
	f.outputFlags.add(flags)
	f.methodOptions.add(flags, ringfinder.NewMethod)
	flags.StringVar(&f.initial, "initial", "", "`file` of node,community to start from")
	f.graphFlags.add(flags)
	f.addFeatures(flags)
	return computes(command, f.run)
}

func (f *detectFlags) run(j *job, args []string) error {
	m, err := ringfinder.NewMethod(f.method)
	if err != nil {
		return usageError{err}
	}
	outputs, err := f.settle()
	if err := cmp.Or(err, f.methodOptions.apply(m), f.prepare(j), j.protect(append(f.features, args[0], f.Nodes), outputs...)); err != nil {
		return err
	}
	if err := j.protect([]string{f.initial}); err != nil { // the result may replace it
		return err
	}
	network, features, err := f.readNetwork(j, args[0])
	if err != nil {
		return err
	}
	if len(features) > 0 {
		j.warn(m.Spec().Name + " does not use features; they only add their nodes, and go with the graph into GraphML, GEXF and Neo4j files")
	}
	in := method.Input{Seed: j.seed}
	if in.Graph, err = network.Graph(j.ctx); err != nil {
		return err
	}
	network.Edges = nil // the graph has them now
	if in.Initial, err = f.readInitial(j, in.Graph); err != nil {
		return err
	}
	if err := j.saveRejects(); err != nil {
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
	if f.isForPeople() {
		var masked bool
		if network.Nodes, masked = graphio.ForPeople(network.Nodes); masked {
			j.warn("the ids are card numbers, so they are masked; CSV, JSON Lines, Parquet and Neo4j files keep them")
		}
	}
	sheet := graphio.PartitionSheet(network.Nodes, result.Partition, result.Levels...)
	if !f.wantsGraph() {
		return f.writeSheet(j, sheet)
	}
	columns := sheet.Columns[1:]
	for _, view := range features {
		if view.Sparse {
			j.warn("sparse features are not written into a graph file")
		} else {
			columns = append(columns, graphio.FeatureColumns(view, in.Graph.IDs)...)
		}
	}
	return f.writeGraph(j, network.Export(in.Graph, columns...))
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
	maps.Copy(j.summary.Counts, map[string]int{"nodes": g.Len(), "edges": edges, "communities": communities})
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
