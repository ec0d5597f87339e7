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
	flags := command.Flags()
	layoutFlags(flags, &o.Layout)
	flags.Float64Var(&o.MeanDegree, "mean-degree", o.MeanDegree, "mean number of edges of a node")
	flags.IntVar(&o.MaxDegree, "max-degree", o.MaxDegree, "most edges of a node")
	flags.Float64Var(&o.DegreeExponent, "degree-exponent", o.DegreeExponent, "of the power law of degrees; higher gives fewer hubs")
	flags.Float64Var(&o.Mixing, "mixing", o.Mixing, "share of each node's edges that leave its communities")
	return graphKind(command, &o, &o.Seed)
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
func graphKind(command *cobra.Command, model generate.Model, seed *uint64) dataKind {
	command.Long += fmt.Sprintf(`

It writes edges.csv and truth.csv, and prints the graph's figures beside those
asked for. The limits are %s nodes and %s edges.`, words.Number(generate.MaxNodes), words.Number(generate.MaxEdges))
	return dataKind{
		command: command,
		files:   []string{"edges.csv", "truth.csv"},
		validate: func(given uint64) error {
			*seed = given
			return model.Validate()
		},
		make: func(j *job) ([]generate.File, error) {
			planted, err := model.Generate(j.ctx)
			if err != nil {
				return nil, err
			}
			figures, err := planted.Figures(j.ctx)
			if err != nil {
				return nil, err
			}
			reportFigures(j, figures)
			return planted.Files(), nil
		},
	}
}

func reportFigures(j *job, figures []generate.Figure) {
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
}

func figureText(x float64) string {
	if whole := math.Round(x); math.Abs(x-whole) < 1e-9 || x >= 1000 {
		return words.Number(int(whole))
	}
	return strconv.FormatFloat(x, 'g', 4, 64)
}
