package cli

import (
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/internal/words"
)

func lfrKind() dataKind {
	o := generate.DefaultLFR()
	command := &cobra.Command{
		Use:   "lfr --out FOLDER",
		Short: "A graph with power-law degrees and community sizes",
		Long: `The LFR benchmark: degrees and community sizes follow power laws, and each node
has the share --mixing of its edges to nodes outside its communities.`,
		Example: `  ringfinder generate lfr --nodes 10000 --mixing 0.5 --out data
  ringfinder detect data/edges.csv --method leiden -o found.csv
  ringfinder score found.csv --truth data/truth.csv`,
	}
	lfrFlags(command.Flags(), &o)
	return graphKind(command, &o, &o.Seed)
}

func lfrFlags(flags *pflag.FlagSet, o *generate.LFR) {
	layoutFlags(flags, &o.Layout)
	flags.Float64Var(&o.MeanDegree, "mean-degree", o.MeanDegree, "mean number of edges of a node")
	flags.IntVar(&o.MaxDegree, "max-degree", o.MaxDegree, "most edges of a node")
	flags.Float64Var(&o.DegreeExponent, "degree-exponent", o.DegreeExponent, "of the power law of degrees; higher gives fewer hubs")
	flags.Float64Var(&o.Mixing, "mixing", o.Mixing, "share of each node's edges that leave its communities")
	flags.Float64Var(&o.MixingSpread, "mixing-spread", o.MixingSpread, "each community draws its own mixing, from within this of --mixing")
}

func sbmKind() dataKind {
	o := generate.DefaultSBM()
	command := &cobra.Command{
		Use:   "sbm --out FOLDER",
		Short: "A graph of blocks, linked by one probability inside and another between",
		Long: `The stochastic block model. Give the two probabilities, or the mean degree and
mixing that they should lead to. --degree-spread makes it degree-corrected.`,
		Example: `  ringfinder generate sbm --nodes 10000 --blocks 50 --mixing 0.4 --out data
  ringfinder generate sbm --sizes 100,200,700 --p-in 0.1 --p-out 0.01 --out data`,
	}
	flags := command.Flags()
	flags.IntVar(&o.Nodes, "nodes", o.Nodes, "how many nodes")
	flags.IntVar(&o.Blocks, "blocks", o.Blocks, "how many blocks, of equal size")
	flags.Var(numberList[int]{&o.Sizes}, "sizes", "the size of each block, in place of --nodes and --blocks")
	flags.Float64Var(&o.MeanDegree, "mean-degree", o.MeanDegree, "mean number of edges of a node")
	flags.Float64Var(&o.Mixing, "mixing", o.Mixing, "share of the edges that are between blocks")
	flags.Float64Var(&o.PIn, "p-in", o.PIn, "probability of a link inside a block, in place of --mean-degree and --mixing")
	flags.Float64Var(&o.POut, "p-out", o.POut, "probability of a link between blocks, likewise")
	flags.Float64Var(&o.DegreeSpread, "degree-spread", o.DegreeSpread, "highest expected degree in a block over the lowest")
	flags.Float64Var(&o.DegreeExponent, "degree-exponent", o.DegreeExponent, "of the power law within that spread; higher gives fewer hubs")
	command.PreRun = func(*cobra.Command, []string) {
		if flags.Changed("p-in") || flags.Changed("p-out") {
			o.MeanDegree = 0
		}
	}
	return graphKind(command, &o, &o.Seed, choice{[]string{"nodes", "blocks"}, []string{"sizes"}},
		choice{[]string{"mean-degree", "mixing"}, []string{"p-in", "p-out"}})
}

func agmKind() dataKind {
	o := generate.DefaultAGM()
	command := &cobra.Command{
		Use:   "agm --out FOLDER",
		Short: "A graph whose communities are densest where they overlap",
		Long: `The community-affiliation graph model: each community links each pair of its
members with its own probability, and any pair is also linked with --epsilon.`,
		Example: `  ringfinder generate agm --nodes 3000 --overlapping 1000 --epsilon 0.0005 --out data
  ringfinder generate agm --nodes 200 --sizes 30,50,80 --p-in 0.6,0.4,0.2 --overlapping 20 --out data`,
	}
	flags := command.Flags()
	layoutFlags(flags, &o.Layout)
	flags.IntVar(&o.Communities, "communities", o.Communities, "how many communities; 0 is as many as hold all the nodes")
	flags.Var(numberList[int]{&o.Sizes}, "sizes", "the size of each community, in place of drawing them")
	flags.Var(numberList[float64]{&o.PIn}, "p-in", "probability that a community links two members: one for all, or one for each")
	flags.Float64Var(&o.Epsilon, "epsilon", o.Epsilon, "probability that the background links any two nodes")
	return graphKind(command, &o, &o.Seed, choice{[]string{"communities", "min-size", "max-size", "size-exponent"}, []string{"sizes"}})
}

func layoutFlags(flags *pflag.FlagSet, l *generate.Layout) {
	flags.IntVar(&l.Nodes, "nodes", l.Nodes, "how many nodes")
	flags.IntVar(&l.MinSize, "min-size", l.MinSize, "fewest nodes of a community")
	flags.IntVar(&l.MaxSize, "max-size", l.MaxSize, "most nodes of a community")
	flags.Float64Var(&l.SizeExponent, "size-exponent", l.SizeExponent, "of the power law of sizes; higher gives more small communities")
	flags.IntVar(&l.Overlapping, "overlapping", l.Overlapping, "how many nodes are in several communities")
	flags.IntVar(&l.Memberships, "memberships", l.Memberships, "how many communities each overlapping node is in")
}

// graphKind runs a model; seed points into its settings.
func graphKind(command *cobra.Command, model generate.Model, seed *uint64, choices ...choice) dataKind {
	command.Long += fmt.Sprintf(`

It writes edges.csv and truth.csv, and prints the graph's figures beside those
asked for. The limits are %s nodes and %s edges.`, words.Number(generate.MaxNodes), words.Number(generate.MaxEdges))
	return dataKind{
		command: command,
		files:   []string{"edges.csv", "truth.csv"},
		choices: choices,
		validate: func(given uint64) error {
			*seed = given
			return model.Validate()
		},
		make: func(j *job) ([]generate.File, error) {
			planted, err := model.Generate(j.ctx)
			if err != nil {
				return nil, err
			}
			return planted.Files(), reportFigures(j, planted)
		},
	}
}

func reportFigures(j *job, planted *generate.Planted) error {
	figures, err := planted.Figures(j.ctx)
	if err != nil {
		return err
	}
	var rows [][]string
	for _, f := range figures {
		asked, got, entry := "any", figureText(f.Got), map[string]any{"got": f.Got}
		if !f.Open() {
			asked, entry["asked_min"], entry["asked_max"] = figureText(f.Low), f.Low, f.High
			if f.High > f.Low {
				asked += " to " + figureText(f.High)
			}
		}
		rows, j.summary.Scores[strings.ReplaceAll(f.Name, " ", "_")] = append(rows, []string{f.Name, asked, got}), entry
		if f.Off() {
			j.warn(fmt.Sprintf("%s is %s where %s was asked for, which is more than chance explains", f.Name, got, asked))
		}
	}
	printTable(j.out, []string{"figure", ">asked", ">got"}, rows)
	return nil
}

func figureText(x float64) string {
	if whole := math.Round(x); math.Abs(x-whole) < 1e-9 || x >= 1000 {
		return words.Number(int(whole))
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}

func multimodeKind() dataKind {
	o := generate.DefaultMultimode()
	command := &cobra.Command{
		Use:   "multimode --out FOLDER",
		Short: "Accounts, devices and merchants over time, in groups that change",
		Long: `Three modes, each in groups. Two nodes of different modes are linked with the
probability of their groups. At each step some nodes move to another group, and
the probabilities drift. It writes a file for each relation, and truth.csv.`,
		Example: `  ringfinder generate multimode --noise 0.3 --out data
  ringfinder evolve data/edges.*.csv --every 1 -k 2,3,4 --out history`,
	}
	flags := command.Flags()
	flags.Var(numberList[int]{&o.Sizes}, "sizes", "how many accounts, devices and merchants")
	flags.Var(numberList[int]{&o.Groups}, "groups", "how many groups of each")
	flags.IntVar(&o.Snapshots, "snapshots", o.Snapshots, "how many snapshots")
	flags.Var(numberList[float64]{&o.Moving}, "moving", "share of a mode that changes group in a step: one, or the least and the most")
	flags.Float64Var(&o.Drift, "drift", o.Drift, "deviation of a probability's step")
	flags.Float64Var(&o.Noise, "noise", o.Noise, "share of all pairs that are unlinked, and then share that are linked, at random")
	flags.Float64Var(&o.MeanDegree, "mean-degree", o.MeanDegree, "scale all probabilities to give this; 0 leaves them, which links about half of all pairs")
	flags.BoolVar(&o.Paired, "paired", o.Paired, "start each group with one partner in each other mode, not with random probabilities")
	files := []string{"truth.csv"}
	for _, pair := range generate.ModePairs {
		files = append(files, generate.RelationFile(pair))
	}
	return dataKind{
		command: command,
		files:   files,
		validate: func(seed uint64) error {
			o.Seed = seed
			return o.Validate()
		},
		make: func(j *job) ([]generate.File, error) {
			made, err := o.Generate(j.ctx)
			if err != nil {
				return nil, err
			}
			return made.Files(), nil
		},
	}
}
