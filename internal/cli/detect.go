package cli

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"math"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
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
	method, report string
	methodOptions  methodFlags
	overlap        bool
}

func detectCommand() *cobra.Command {
	f := &detectFlags{methodOptions: methodFlags{}}
	command := &cobra.Command{
		Use:   "detect GRAPH...",
		Short: "Find the communities of a graph",
		Long: `Reads a graph and writes node,community, with community 0 the largest. A node has
a row for each of its communities, and an empty cell if it has none. The graph
is a table of edges (source,target[,weight]), in which repeated rows add up, or
a GML, GraphML, GEXF, Pajek, Matrix Market, METIS, SNAP or KONECT file. As
.graphml, .gexf or .neo4j, the result is the whole graph with its communities.`,
		Example: `  ringfinder detect edges.csv -o communities.csv --report communities.html
  ringfinder detect karate.gml -o karate.gexf
  ringfinder detect edges.csv --method leiden --objective cpm --resolution 0.1
  ringfinder detect edges.csv --overlap --scope each --component-size 5:5000
  ringfinder detect edges.csv --labels chargebacks.csv`,
		Args: needsSome("a graph"),
	}
	flags := command.Flags()
	flags.StringVar(&f.method, "method", "auto", "`name` of the method; see 'ringfinder methods'")
	flags.BoolVar(&f.overlap, "overlap", false, "have auto choose a method whose communities may share nodes")
	f.outputFlags.add(flags)
	flags.StringVar(&f.report, "report", "", "also draw the communities in this HTML `file`")
	f.inputFlags.add(flags, &f.graphFlags)
	f.graphFlags.add(flags)
	f.methodOptions.add(flags, ringfinder.NewMethod)
	return computes(command, f.run)
}

func (f *detectFlags) run(j *job, paths []string) error {
	// All but the graph's size is known now, so a mistake in the options shows before the reading.
	expected := method.Input{K: f.k}
	if f.labels != "" {
		expected.Labels = &method.KnownLabels{}
	}
	_, _, err := f.chooseMethod(expected)
	if err != nil {
		return err
	}
	outputs, err := f.settle()
	if err := cmp.Or(err, f.inputFlags.prepare(j, paths, append(outputs, f.report)...), checkFolder(f.report)); err != nil {
		return err
	}
	in, network, err := f.read(j, paths)
	if err != nil {
		return err
	} else if err := j.saveRejects(); err != nil {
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
	if len(in.Features) > 0 && !m.Spec().Takes(method.Features) {
		j.warn(m.Spec().Name + " does not use features; they only add their nodes, and go with the graph into GraphML, GEXF and Neo4j files")
	}
	result, err := ringfinder.Detect(j.ctx, f.scope.Apply(m), in)
	if err != nil {
		return err
	}
	if err := f.summarise(j, m, in.Graph, result); err != nil {
		return err
	}
	if err := f.writeResult(j, network, in, result); err != nil {
		return err
	}
	return f.writeReport(j, network.Path, m, in.Graph, result)
}

// chooseMethod also says why, if it was auto's choice.
func (f *detectFlags) chooseMethod(in method.Input) (m method.Method, why string, err error) {
	name := f.method
	if options, isAuto := strings.CutPrefix(name+":", "auto:"); isAuto {
		m, why = ringfinder.Auto(in, f.overlap)
		name = strings.TrimSuffix(m.Spec().Name+":"+options, ":")
	}
	if m, err = ringfinder.NewMethod(name); err != nil {
		return nil, "", usageError{err}
	}
	switch spec := m.Spec(); {
	case f.overlap && spec.Gives != method.Cover:
		return nil, "", usagef("%s gives no overlapping communities; leave out --overlap, or see 'ringfinder methods'", spec.Name)
	case (f.labels != "") != spec.Takes(method.Labels):
		return nil, "", usagef("--labels goes with a method that needs them, such as lpa-seeded, and %s %s", spec.Name, map[bool]string{true: "is one", false: "is not"}[f.labels == ""])
	case f.k > 0 && !spec.Takes(method.K):
		return nil, "", usagef("%s finds the number of communities itself; leave out -k, or see 'ringfinder methods'", spec.Name)
	}
	return m, why, f.methodOptions.apply(m)
}

func (f *detectFlags) writeResult(j *job, network *graphio.Network, in method.Input, result *method.Result) error {
	var features []table.Column
	for _, view := range in.Features {
		if !view.Sparse && f.wantsGraph() {
			features = append(features, graphio.FeatureColumns(view, network.Nodes)...)
		} else if f.wantsGraph() {
			j.warn("sparse features are not written into a graph file")
		}
	}
	if f.isForPeople() {
		var masked bool
		if network.Nodes, masked = graphio.ForPeople(network.Nodes); masked {
			j.warn("the ids are card numbers, so they are masked; CSV, JSON Lines, Parquet and Neo4j files keep them")
		}
	}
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
		sheet = graphio.CoverSheet(network.Nodes, result.Cover)
	}
	if !f.wantsGraph() {
		return f.writeSheet(j, sheet)
	}
	return f.writeGraph(j, network.Export(in.Graph, append(sheet.Columns[1:], features...)...))
}

func (f *detectFlags) writeReport(j *job, path string, m method.Method, g *graph.Graph, result *method.Result) error {
	if f.report == "" {
		return nil
	}
	page := plots.CommunityPage{Title: "Communities of " + filepath.Base(path), Warnings: j.summary.Warnings, Graph: g, Cover: result.Communities(),
		Facts: []plots.Fact{{Name: "Method", Value: m.Spec().Name}, {Name: "Seed", Value: fmt.Sprint(j.seed)}}}
	if result.Names != nil {
		page.Names = result.Names[:page.Cover.Len()]
	}
	if q, ok := j.summary.Scores["modularity"].(float64); ok {
		page.Facts = append(page.Facts, plots.Fact{Name: "Modularity", Value: formatScore(q, 4)})
	}
	var options []string
	usual, _ := ringfinder.NewMethod(m.Spec().Name) // it is listed
	for _, o := range method.Options(m) {
		if o.Value() != method.Values(usual)[o.Name] {
			options = append(options, fmt.Sprintf("%s=%v", o.Name, o.Value()))
		}
	}
	if options != nil {
		page.Facts = append(page.Facts, plots.Fact{Name: "Options", Value: strings.Join(options, ", ")})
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
				remarks = append(remarks, fmt.Sprintf("%s %s", words.Number(int(sizes[c])), name))
			}
		}
	case result.Cover != nil:
		_, overlapping := result.Cover.Partition()
		communities, j.summary.Counts["overlapping"], remarks = result.Cover.Len(), overlapping, []string{words.Count(overlapping, "node") + " in several"}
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
	j.warn(result.Warnings...)
	j.summary.Options["method"] = m.Spec().Name
	maps.Copy(j.summary.Options, method.Values(m))
	maps.Copy(j.summary.Counts, map[string]int{"nodes": g.Len(), "edges": edges, "communities": communities, "unassigned": unassigned})
	j.say("%s: %s among %s and %s; %s", m.Spec().Name, words.Count(communities, "community"), words.Count(g.Len(), "node"), words.Count(edges, "edge"), strings.Join(remarks, ", "))
	return nil
}

func formatScore(x float64, decimals int) string {
	if math.IsNaN(x) {
		return "undefined"
	}
	return fmt.Sprintf("%.*f", decimals, x)
}
