package cli

import (
	"cmp"
	"io"
	"maps"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/atomicfile"
	"github.com/ringfinder/ringfinder/internal/plots"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/anomaly"
	"github.com/ringfinder/ringfinder/table"
)

type anomalyFlags struct {
	graphFlags
	outputFlags
	settings                     anomaly.Options
	options                      methodFlags
	communities, members, report string
}

func anomaliesCommand() *cobra.Command {
	f := &anomalyFlags{outputFlags: outputFlags{others: []string{}}, options: methodFlags{}}
	command := &cobra.Command{
		Use:   "anomalies GRAPH... --features FILE",
		Short: "Rank the communities of a graph with attributes by how odd they are",
		Long: `Writes a row for each community, the most anomalous first, with the attributes
that matter to it and a reason in words. Without --communities it finds
overlapping ones, and refines each in its own attributes; --members keeps them.

The direction low, as in the papers, ranks loose and mixed communities first.
Fraud rings are more often the opposite: ring ranks the dense and uniform first,
and high the sealed and uniform.`,
		Example: `  ringfinder anomalies edges.csv --features nodes.csv --members found.csv --report anomalies.html
  ringfinder anomalies edges.csv --features nodes.csv --communities teams.csv --method combined
  ringfinder anomalies edges.csv --features nodes.csv --direction ring -o suspects.xlsx`,
	}
	flags := command.Flags()
	f.addFeatures(flags)
	flags.StringVar(&f.communities, "communities", "", "`file` of node,community to score as they are; a node may be in several")
	flags.BoolVar(&f.settings.Refine, "refine", false, "refine the communities given, too")
	flags.StringVar(&f.settings.Method, "method", "sbam", "`name` of the score: sbam, combined, amen, oddball or soda")
	flags.StringVar((*string)(&f.settings.Direction), "direction", string(anomaly.Low), "which end is anomalous: `low`, high or ring")
	f.outputFlags.add(flags)
	flags.StringVar(&f.members, "members", "", "also write node,community, as they were scored, to this `file`")
	flags.StringVar(&f.report, "report", "", "also explain the first communities in this HTML `file`")
	f.options.add(flags, ringfinder.NewMethod, func(m method.Method) bool { return m.Spec().Name == "sbam" })
	f.addPaths(flags)
	f.graphFlags.add(flags)
	return computes(command, f.run)
}

func (f *anomalyFlags) prepare(j *job, paths []string) (members *outputFlags, err error) {
	f.settings.SBAM = ringfinder.NewSBAM()
	_, detects := f.options["detector"]
	_, iterates := f.options["iterations"]
	switch err := f.settings.Validate(); {
	case err != nil:
		return nil, usageError{err}
	case len(paths) == 0 || f.features == nil:
		return nil, usagef("anomalies takes a graph and --features")
	case f.communities != "" && detects:
		return nil, usagef("--communities takes the place of --detector; give only one of them")
	case f.communities != "" && iterates && !f.settings.Refine:
		return nil, usagef("communities that are given are scored as they are; add --refine, or leave out --iterations")
	case f.members == "-":
		return nil, usagef("--members takes the name of a file")
	}
	if err := f.options.apply(f.settings.SBAM); err != nil {
		return nil, err
	} else if err := method.Check(f.settings.SBAM); err != nil {
		return nil, usageError{err}
	}
	members = &outputFlags{output: f.members, rawCSV: f.rawCSV, others: []string{}}
	outputs, err := f.settle()
	_, err2 := members.settle()
	files, err3 := f.filesOf(paths)
	return members, cmp.Or(err, err2, err3, f.graphFlags.prepare(j), checkFolder(f.report),
		j.protect(append(append(files, f.features...), f.Nodes, f.communities), append(outputs, f.members, f.report)...))
}

func (f *anomalyFlags) run(j *job, paths []string) error {
	members, err := f.prepare(j, paths)
	if err != nil {
		return err
	}
	network, features, err := f.readNetwork(j, paths...)
	var given *graph.Cover
	var names *ids.List
	if err == nil && f.communities != "" {
		given, names, err = f.readCommunities(j, f.communities, network)
	}
	if err != nil {
		return err
	}
	g, err := network.Graph(j.ctx)
	if network.Edges = nil; err != nil {
		return err
	} else if err := j.saveRejects(); err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	ranking, err := ringfinder.Anomalies(j.ctx, method.Input{Graph: g, Features: features, Seed: j.seed}, given, f.settings)
	if err != nil {
		return err
	}
	f.summarise(j, g, ranking)
	if names == nil {
		names = ids.Numbers(ranking.Cover.Len())
	}
	if f.members != "" {
		shown := *network
		members.maskCards(j, &shown)
		err = members.writeSheet(j, graphio.CoverSheet(shown.Nodes, ranking.Cover, names))
	}
	if err == nil && f.report != "" {
		page := plots.AnomalyPage{Title: "Anomalous communities of " + filepath.Base(network.Path), Warnings: j.summary.Warnings, Ranking: ranking, Names: names,
			Facts: []plots.Fact{{Name: "Method", Value: ranking.Method}, {Name: "Direction", Value: string(ranking.Direction)}, {Name: "Seed", Value: strconv.FormatUint(j.seed, 10)}}}
		page.Nodes, _ = graphio.ForPeople(network.Nodes)
		err = atomicfile.Write(f.report, func(w io.Writer) error { return plots.Anomalies(w, page) })
	}
	if err != nil {
		return err
	} else if f.isForPeople() {
		names, _ = graphio.ForPeople(names)
	}
	return f.writeSheet(j, anomalySheet(ranking, names))
}

func (f *anomalyFlags) summarise(j *job, g *graph.Graph, r *anomaly.Ranking) {
	j.doneComputing()
	j.warn(r.Warnings...)
	maps.Copy(j.summary.Options, method.Values(f.settings.SBAM))
	maps.Copy(j.summary.Options, map[string]any{"method": r.Method, "direction": r.Direction, "communities": f.communities, "refine": f.settings.Refine || f.communities == ""})
	maps.Copy(j.summary.Counts, map[string]int{"nodes": g.Len(), "edges": g.EdgeCount(), "attributes": r.Attributes, "communities": len(r.Communities)})
	j.say("%s, direction %s: %s among %s with %s", r.Method, r.Direction,
		words.Count(len(r.Communities), "community"), words.Count(g.Len(), "node"), words.Count(r.Attributes, "attribute"))
	if f.communities == "" && f.members == "" && len(r.Communities) > 0 {
		j.say("--members FILE writes who is in each")
	}
}

func anomalySheet(r *anomaly.Ranking, names *ids.List) table.Sheet {
	all := r.Communities
	figure := func(name string, of func(c *anomaly.Community) float64) table.Column {
		return table.Float(name, func(i int) float64 { return of(&all[i]) }).Shortened()
	}
	perTrait := func(name string, write func(anomaly.Trait) string) table.Column {
		return table.Text(name, func(i int) string {
			cells := make([]string, len(all[i].Traits))
			for t, trait := range all[i].Traits {
				cells[t] = write(trait)
			}
			return strings.Join(cells, "; ")
		})
	}
	return table.Sheet{Rows: len(all), Columns: []table.Column{
		table.Bytes("community", func(i int) []byte { return names.Bytes(all[i].Number) }),
		table.Int("rank", func(i int) int { return i + 1 }),
		figure("score", func(c *anomaly.Community) float64 { return c.Score }),
		table.Int("size", func(i int) int { return all[i].Size }),
		table.Text("direction", func(int) string { return string(r.Direction) }),
		perTrait("attributes", func(t anomaly.Trait) string { return t.Attribute }),
		perTrait("weights", func(t anomaly.Trait) string { return strconv.FormatFloat(t.Weight, 'f', 6, 64) }),
		figure("quality", func(c *anomaly.Community) float64 { return c.Quality }),
		figure("inside", func(c *anomaly.Community) float64 { return c.Inside }),
		figure("boundary", func(c *anomaly.Community) float64 { return c.Boundary }),
		figure("density", func(c *anomaly.Community) float64 { return c.Density }),
		figure("conductance", func(c *anomaly.Community) float64 { return c.Conductance }),
		figure("sameness", func(c *anomaly.Community) float64 { return c.Sameness }),
		figure("sameness_z", func(c *anomaly.Community) float64 { return c.Usual.SamenessZ }),
		figure("breadth", func(c *anomaly.Community) float64 { return c.Breadth }),
		table.Text("reason", func(i int) string { return all[i].Reason() }),
	}}
}
