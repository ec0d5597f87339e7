package cli

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/words"
)

type scoreFlags struct {
	graphFlags
	graph, truth string
	resolution   float64
	json         bool
}

func scoreCommand() *cobra.Command {
	f := &scoreFlags{}
	command := &cobra.Command{
		Use:   "score COMMUNITIES [--graph GRAPH] [--truth FILE]",
		Short: "Score a partition: modularity, conductance, NMI and ARI",
		Long: `Scores a node,community file. Nodes are matched by id. With --graph: modularity,
and conductance as the mean of cut / min(volume, the rest's volume). With --truth:
NMI (arithmetic mean) and ARI, over the nodes that both files list.`,
		Example: "  ringfinder score communities.csv --graph edges.csv --truth truth.csv",
		Args:    needs(1, "one node,community file"),
	}
	flags := command.Flags()
	flags.StringVar(&f.graph, "graph", "", "`file` of the graph")
	flags.StringVar(&f.truth, "truth", "", "`file` of the true node,community")
	flags.Float64Var(&f.resolution, "resolution", ringfinder.DefaultScoreOptions().Resolution, "resolution of modularity")
	flags.BoolVar(&f.json, "json", false, "print JSON; an undefined score is null")
	f.add(flags)
	return computes(command, f.run)
}

// scoreLine is one figure of the output.
type scoreLine struct {
	name  string
	value any // an int is a count, a float64 a score
}

func (f *scoreFlags) run(j *job, args []string) error {
	if !(f.resolution >= 0) || math.IsInf(f.resolution, 0) {
		return usagef("--resolution must be a finite number, 0 or more, not %v", f.resolution)
	}
	if err := cmp.Or(f.prepare(j), j.protect([]string{args[0], f.graph, f.truth, f.Nodes})); err != nil {
		return err
	}
	found, err := f.readPartition(j, args[0])
	if err != nil {
		return err
	}
	lines := []scoreLine{{"nodes", found.Nodes.Len()}, {"communities", found.Partition.Compact().Count()}}
	for _, against := range []struct {
		path  string
		score func(*job, *graphio.Membership) ([]scoreLine, error)
	}{{f.graph, f.againstGraph}, {f.truth, f.againstTruth}} {
		if against.path != "" {
			more, err := against.score(j, found)
			if err != nil {
				return err
			}
			lines = append(lines, more...)
		}
	}
	j.doneComputing()
	return cmp.Or(j.saveRejects(), f.print(j, lines))
}

func (f *scoreFlags) againstGraph(j *job, found *graphio.Membership) ([]scoreLine, error) {
	network, _, err := f.readNetwork(j, f.graph)
	if err != nil {
		return nil, err
	}
	g, err := network.Graph(j.ctx)
	if err != nil {
		return nil, err
	}
	j.lap(&j.summary.Seconds.Read)
	p, others := found.Over(g.IDs)
	if g.Len() > 0 && others == found.Nodes.Len() {
		return nil, fmt.Errorf("no node of the partition is in %s; ids are compared exactly", f.graph)
	}
	if missing := g.Len() - found.Nodes.Len() + others; missing > 0 {
		j.warn(fmt.Sprintf("the partition lacks %s of the graph; each counts as a community of its own", words.Count(missing, "node")))
	}
	s, err := ringfinder.Score(j.ctx, p, ringfinder.ScoreOptions{Graph: g, Resolution: f.resolution})
	j.lap(&j.summary.Seconds.Compute)
	j.summary.Options["resolution"] = f.resolution
	return []scoreLine{{"edges", g.EdgeCount()}, {"modularity", s.Modularity}, {"conductance", s.Conductance}, {"disconnected", s.Disconnected}}, err
}

func (f *scoreFlags) againstTruth(j *job, found *graphio.Membership) ([]scoreLine, error) {
	truth, err := f.readPartition(j, f.truth)
	if err != nil {
		return nil, err
	}
	j.lap(&j.summary.Seconds.Read)
	p, others := truth.Over(found.Nodes)
	if !slices.ContainsFunc(p, func(c int32) bool { return c != graph.Unassigned }) {
		return nil, fmt.Errorf("no node of the partition is in %s; ids are compared exactly", f.truth)
	}
	if others > 0 {
		j.warn(fmt.Sprintf("the partition lacks %s of the truth; NMI and ARI leave them out", words.Count(others, "node")))
	}
	s, err := ringfinder.Score(j.ctx, found.Partition, ringfinder.ScoreOptions{Truth: p})
	j.summary.Options["truth"] = f.truth
	return []scoreLine{{"compared", s.Compared}, {"nmi", s.NMI}, {"ari", s.ARI}}, err
}

func (f *scoreFlags) print(j *job, lines []scoreLine) error {
	all := map[string]any{}
	for _, line := range lines {
		text := fmt.Sprint(line.value)
		if x, ok := line.value.(float64); ok {
			text, line.value = formatScore(x, 10), nullIfUndefined(x)
			j.summary.Scores[line.name] = line.value
		} else {
			j.summary.Counts[line.name] = line.value.(int)
		}
		if all[line.name] = line.value; !f.json {
			printLine(j.out, "%-13s %s", line.name, text)
		}
	}
	if f.json {
		return writeJSON(j.out, all)
	}
	return nil
}
