package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/atomicfile"
	"github.com/ringfinder/ringfinder/internal/plots"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/metric"
	"github.com/ringfinder/ringfinder/table"
)

type detectFlags struct {
	graphFlags
	inputFlags
	outputFlags
	runFlags
	overlap bool
}

func detectCommand() *cobra.Command {
	f := &detectFlags{}
	command := &cobra.Command{
		Use:   "detect [GRAPH...]",
		Short: "Find the communities of a graph",
		Long: `Reads a graph and writes node,community, with community 0 the largest. A node has
a row for each of its communities, and an empty cell if it has none. The graph
is a table of edges (source,target[,weight]), in which repeated rows add up, or
a GML, GraphML, GEXF, Pajek, Matrix Market, METIS, SNAP or KONECT file. As
.graphml, .gexf or .neo4j, the result is the whole graph with its communities.
With only --features, it joins alike nodes first, as 'ringfinder graph' does.`,
		Example: `  ringfinder detect edges.csv -o communities.csv --report communities.html
  ringfinder detect karate.gml -o karate.gexf
  ringfinder detect edges.csv --method leiden --objective cpm --resolution 0.1
  ringfinder detect edges.csv --overlap --scope each --component-size 5:5000
  ringfinder detect edges.csv --labels chargebacks.csv
  ringfinder detect --features accounts.csv --method spectral -k 5
  ringfinder detect devices.csv payments.csv --features accounts.csv --method multiview -k 8`,
	}
	flags := command.Flags()
	f.runFlags.add(flags, "auto", "also draw the communities in this HTML `file`")
	flags.BoolVar(&f.overlap, "overlap", false, "let communities share nodes; --overlap=false forbids it, where a method can do both")
	f.outputFlags.add(flags)
	f.addModel(flags)
	f.inputFlags.add(flags, &f.graphFlags)
	f.graphFlags.add(flags)
	f.options.add(flags, ringfinder.NewMethod, func(method.Method) bool { return true })
	return computes(command, f.run)
}

func (f *detectFlags) run(j *job, paths []string) error {
	if err := f.loadModel(&f.runFlags); err != nil {
		return err
	}
	// All but the graph's size is known now, so a mistake in the options shows before the reading.
	expected := method.Input{K: f.k, Features: make([]*feature.Table, len(f.features))}
	if f.labels != "" {
		expected.Labels = &method.KnownLabels{}
	}
	if len(paths) > 0 {
		expected.Graph = &graph.Graph{Offsets: []int64{0}}
	}
	_, _, err := f.chooseMethod(expected)
	if err != nil {
		return err
	}
	outputs, err := f.settle()
	if err := cmp.Or(err, f.inputFlags.prepare(j, paths, append(outputs, f.report, f.saveModel)...), f.checkFolders()); err != nil {
		return err
	}
	in, network, err := f.read(j, paths)
	if err != nil {
		return err
	}
	if err := j.saveRejects(); err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	m, why, err := f.chooseMethod(in)
	if err != nil {
		return err
	} else if why != "" {
		j.say("auto chose %s: %s", m.Spec().Name, why)
		j.summary.Options["chosen_because"] = why
	}
	noteUseOfViews(j, m, in)
	result, err := ringfinder.Detect(j.ctx, f.scope.Apply(m), in)
	if err != nil {
		return err
	}
	g := cmp.Or(in.Graph, result.Graph, &graph.Graph{IDs: network.Nodes, Offsets: make([]int64, network.Nodes.Len()+1)})
	if err := f.summarise(j, m, g, result); err != nil {
		return err
	} else if err := f.writeResult(j, network, g, in.Features, result); err != nil {
		return err
	} else if err := f.writeModel(result); err != nil {
		return err
	}
	return f.writeReport(j, network.Path, m, g, result)
}

// chooseMethod also says why, if it was auto's choice.
func (f *detectFlags) chooseMethod(in method.Input) (m method.Method, why string, err error) {
	if m, why, err = ringfinder.Choose(f.method, in, f.overlap); err != nil {
		return nil, "", usageError{err}
	}
	if _, canChoose := method.Values(m)["overlap"]; f.flags.Changed("overlap") && canChoose {
		f.options["overlap"] = strconv.FormatBool(f.overlap)
	} else if overlaps := m.Spec().Gives == method.Cover; f.flags.Changed("overlap") && overlaps != f.overlap {
		return nil, "", usagef("%s gives %s overlapping communities; leave out --overlap, or see 'ringfinder methods'", m.Spec().Name, map[bool]string{true: "only", false: "no"}[overlaps])
	}
	return m, why, cmp.Or(f.suits(m, &f.runFlags, in.Graph != nil), f.options.apply(m))
}

func (f *detectFlags) writeResult(j *job, network *graphio.Network, g *graph.Graph, views []*feature.Table, result *method.Result) error {
	f.maskCards(j, network)
	sheet := graphio.PartitionSheet(network.Nodes, result.Partition, result.Levels...)
	if names := append([]string{""}, result.Names...); result.Names != nil {
		sheet.Columns[1] = table.Text("community", func(u int) string { return names[result.Partition[u]+1] })
	}
	for _, scores := range result.Scores {
		sheet.Columns = append(sheet.Columns, graphio.ScoreColumn(scores.Name, scores.Values))
	}
	if result.Cover != nil && f.wantsGraph() {
		sheet.Columns = append(sheet.Columns, graphio.CoverColumn(result.Cover))
	} else if result.Cover != nil {
		sheet = graphio.CoverSheet(network.Nodes, result.Cover, nil)
	}
	if !f.wantsGraph() {
		return f.writeSheet(j, sheet)
	}
	return f.writeGraph(j, network.Export(g, append(sheet.Columns[1:], featureColumns(j, views, g.IDs)...)...))
}

func (f *detectFlags) writeReport(j *job, path string, m method.Method, g *graph.Graph, result *method.Result) error {
	if f.report == "" {
		return nil
	}
	page := plots.CommunityPage{Title: "Communities of " + inputName(j, path), Warnings: j.summary.Warnings, Graph: g, Cover: result.Communities(),
		Facts: runFacts(j, m), Vectors: result.Vectors, Losses: result.Losses}
	if result.Names != nil {
		page.Names = result.Names[:page.Cover.Len()]
	}
	return atomicfile.Write(f.report, func(w io.Writer) error { return plots.Communities(j.ctx, w, page) })
}

func (f *detectFlags) summarise(j *job, m method.Method, g *graph.Graph, result *method.Result) error {
	p, edges, communities, unassigned := result.Partition, g.EdgeCount(), result.Partition.Count(), 0
	for _, c := range p {
		if c == graph.Unassigned {
			unassigned++
		}
	}
	var remarks []string
	switch {
	case result.Names != nil:
		sizes := append(p.Sizes(), make([]int32, len(result.Names))...)
		communities = 0
		for c, name := range result.Names {
			if communities += min(1, int(sizes[c])); sizes[c] > 0 && (c < 10 || c >= len(result.Names)-2) {
				if m.Spec().Gives != method.Classes { // a saved model's numbers
					name = "in #" + name
				}
				remarks = append(remarks, fmt.Sprintf("%s %s", words.Number(int(sizes[c])), name))
			}
		}
	case result.Cover != nil:
		_, overlapping := result.Cover.Partition()
		communities, j.summary.Counts["overlapping"], remarks = result.Cover.Len(), overlapping, []string{words.Count(overlapping, "node") + " in several"}
	case edges == 0 && !m.Spec().Takes(method.Graph):
	default:
		if unassigned > 0 {
			p = p.Compact()
		}
		flows, err := metric.MeasureFlows(j.ctx, g, p)
		if err != nil {
			return err
		}
		j.summary.Scores["modularity"], remarks = nullIfUndefined(flows.Modularity(1)), []string{"modularity " + formatScore(flows.Modularity(1), 4)}
	}
	if unassigned > 0 {
		remarks = append(remarks, words.Count(unassigned, "node")+" in none")
	}
	j.doneComputing()
	j.recordRun(m, result)
	maps.Copy(j.summary.Counts, map[string]int{"nodes": g.Len(), "edges": edges, "communities": communities, "unassigned": unassigned})
	line := fmt.Sprintf("%s: %s among %s", m.Spec().Name, words.Count(communities, "community"), words.Count(g.Len(), "node"))
	if remarks != nil {
		line += fmt.Sprintf(" and %s; %s", words.Count(edges, "edge"), strings.Join(remarks, ", "))
	}
	j.say("%s", line)
	return nil
}

func formatScore(x float64, decimals int) string {
	if math.IsNaN(x) {
		return "undefined"
	}
	return fmt.Sprintf("%.*f", decimals, x)
}
