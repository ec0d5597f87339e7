package cli

import (
	"cmp"
	"maps"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

type similarityGraphFlags struct {
	graphFlags
	inputFlags
	outputFlags
}

func graphCommand() *cobra.Command {
	f := &similarityGraphFlags{}
	command := &cobra.Command{
		Use:   "graph --features FILE",
		Short: "Make a graph in which nodes with alike features are joined",
		Long: `Reads a row of features for each node and writes source,target,weight, each pair
once. Columns may hold numbers, flags or categories, and may have gaps. Several
files of features give one graph each, and those are added up.`,
		Example: `  ringfinder graph --features accounts.csv -o edges.csv
  ringfinder graph --features accounts.csv --connect mutual --scale rank --column-weights city=2,name=0
  ringfinder graph --features points.csv --scale none --epsilon 0.5 -o points.gexf`,
		Args: needs(0, "no arguments but --features FILE"),
	}
	flags := command.Flags()
	f.addSources(flags, &f.graphFlags)
	f.outputFlags.add(flags)
	addReadingFlags(flags, &f.graphFlags.Options.Options)
	return computes(command, f.run)
}

func (f *similarityGraphFlags) run(j *job, _ []string) error {
	if len(f.features) == 0 {
		return usagef("name a file of features with --features")
	}
	outputs, err := f.settle()
	if err := cmp.Or(err, f.prepareSources(j, nil, outputs...)); err != nil {
		return err
	}
	in, network, err := f.read(j, nil)
	if err != nil {
		return err
	}
	if err := j.saveRejects(); err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	in, remarks, err := in.Derive(j.ctx)
	if err != nil {
		return err
	}
	g, isolated := in.Graph, 0
	for u := range int32(g.Len()) {
		if len(g.Neighbours(u)) == 0 {
			isolated++
		}
	}
	j.doneComputing()
	j.record(remarks)
	maps.Copy(j.summary.Counts, map[string]int{"nodes": g.Len(), "edges": g.EdgeCount(), "isolated": isolated})
	j.say("%s among %s", words.Count(g.EdgeCount(), "edge"), words.Count(g.Len(), "node"))
	f.maskCards(j, network)
	if f.wantsGraph() {
		return f.writeGraph(j, network.Export(g, featureColumns(j, in.Features, in.Graph.IDs)...))
	} else if isolated > 0 {
		j.warn("the edges leave out " + words.Count(isolated, "node") + " with none; give the features to detect as --nodes to keep them")
	}
	edges := network.Export(g).Edges
	if g.Weights == nil {
		edges.Columns = append(edges.Columns, table.Float("weight", func(int) float64 { return 1 }))
	} else {
		edges.Columns[2] = edges.Columns[2].Shortened()
	}
	return f.writeSheet(j, edges)
}
