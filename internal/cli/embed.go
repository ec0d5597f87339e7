package cli

import (
	"cmp"
	"io"
	"maps"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/atomicfile"
	"github.com/ringfinder/ringfinder/internal/plots"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method"
)

const word2vec = "w2v"

type embedFlags struct {
	graphFlags
	inputFlags
	outputFlags
	runFlags
}

func embedCommand() *cobra.Command {
	f := &embedFlags{outputFlags: outputFlags{others: []string{word2vec}}}
	command := &cobra.Command{
		Use:   "embed GRAPH...",
		Short: "Give each node of a graph a vector",
		Long: `Reads a graph and writes node,v1,v2,…, in which nodes that lie close in the graph
have vectors that lie close. As .w2v, the result is word2vec's text form. Any
command that takes --features reads either, and 'ringfinder score' judges them.`,
		Example: `  ringfinder embed edges.csv -o vectors.parquet --report vectors.html
  ringfinder embed edges.csv --method node2vec --q 0.5 --dimensions 64 -o vectors.w2v`,
	}
	flags := command.Flags()
	f.runFlags.add(flags, "deepwalk", "also plot the vectors in two dimensions in this HTML `file`")
	f.outputFlags.add(flags)
	flags.IntVarP(&f.k, "k", "k", 0, "how many communities, for a method whose vectors depend on that")
	flags.StringVar(&f.labels, "labels", "", "`file` of node,label[,weight], for a method that learns from them")
	f.addModel(flags)
	f.addSources(flags, &f.graphFlags)
	f.graphFlags.add(flags)
	f.options.add(flags, ringfinder.NewMethod, func(m method.Method) bool { return ringfinder.CanEmbed(m) == nil })
	return computes(command, f.run)
}

func (f *embedFlags) run(j *job, paths []string) error {
	if err := f.loadModel(&f.runFlags); err != nil {
		return err
	}
	m, err := ringfinder.NewMethod(f.method)
	if err != nil {
		return usageError{err}
	} else if err := ringfinder.CanEmbed(m); err != nil {
		return usageError{err}
	} else if err := cmp.Or(f.options.apply(m), f.suits(m, &f.runFlags, len(paths) > 0)); err != nil {
		return err
	}
	outputs, err := f.settle()
	if err := cmp.Or(err, f.prepareSources(j, paths, append(outputs, f.report, f.saveModel)...), f.checkFolders()); err != nil {
		return err
	}
	in, network, err := f.read(j, paths)
	if err != nil {
		return err
	} else if f.format == word2vec {
		if err := graphio.CheckVectorIDs(network.Nodes); err != nil {
			return err
		}
	}
	if err := j.saveRejects(); err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	noteUseOfViews(j, m, in)
	result, err := ringfinder.Embed(j.ctx, m, in)
	if err != nil {
		return err
	}
	vectors, nodes := result.Vectors, network.Nodes
	j.doneComputing()
	j.recordRun(m, result)
	maps.Copy(j.summary.Counts, map[string]int{"nodes": nodes.Len(), "edges": cmp.Or(in.Graph, result.Graph).EdgeCount(), "dimensions": vectors.Dimensions})
	j.say("%s: %s in %s", m.Spec().Name, words.Count(nodes.Len(), "vector"), words.Count(vectors.Dimensions, "dimension"))
	if f.maskCards(j, network); f.format == word2vec {
		err = f.write(j, func(w io.Writer) error { return graphio.WriteVectors(j.ctx, w, nodes, vectors.Values) })
	} else {
		err = f.writeSheet(j, graphio.VectorSheet(network.Nodes, vectors.Values, vectors.Dimensions))
	}
	if err := cmp.Or(err, f.writeModel(result)); err != nil || f.report == "" {
		return err
	}
	page := plots.VectorPage{Title: "Vectors of " + inputName(j, network.Path), Facts: runFacts(j, m), Warnings: j.summary.Warnings, IDs: nodes, Vectors: vectors, Losses: result.Losses}
	return atomicfile.Write(f.report, func(w io.Writer) error { return plots.Vectors(j.ctx, w, page) })
}
