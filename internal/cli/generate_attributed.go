package cli

import (
	"cmp"
	"errors"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/internal/words"
)

func attributedKind() dataKind {
	model, change := generate.DefaultAttributedLFR(), generate.DefaultPerturbation()
	command := &cobra.Command{
		Use:   "attributed-lfr --out FOLDER",
		Short: "An LFR graph with attributes, in which some communities are anomalous",
		Long: `An LFR graph in which each community agrees on a few attributes of its own. Then
some communities are perturbed: inner edges are moved to outsiders (structure),
members take an outsider's attributes (attribute), or both. With --graph,
--features and --communities, it perturbs those instead.

It writes edges.csv, features.csv, truth.csv, and the answers in anomalies.csv.`,
		Example: `  ringfinder generate attributed-lfr --type mixed --perturb attribute --out data
  ringfinder anomalies data/edges.csv --features data/features.csv --communities data/truth.csv
  ringfinder generate attributed-lfr --graph edges.csv --features nodes.csv --communities teams.csv --out data`,
	}
	flags := command.Flags()
	lfrFlags(flags, &model.LFR)
	flags.IntVar(&model.Attributes, "attributes", model.Attributes, "how many attributes")
	flags.StringVar(&model.Type, "type", model.Type, "`kind` of attribute: "+strings.Join(generate.AttributeTypes, ", "))
	flags.IntVar(&model.Subspace, "subspace", model.Subspace, "how many attributes each community agrees on")
	flags.Float64Var(&model.Agreement, "agreement", model.Agreement, "chance that a member has its community's value in each of those")
	flags.Float64Var(&model.Missing, "missing", model.Missing, "chance that a value is left out")
	source := choice{instead: []string{"graph", "features", "communities", "categorical"}}
	flags.SortFlags = false
	flags.VisitAll(func(flag *pflag.Flag) { source.usual = append(source.usual, flag.Name) })
	flags.StringVar(&change.Kind, "perturb", change.Kind, "`what` to perturb: "+strings.Join(generate.PerturbationKinds, ", "))
	flags.Float64Var(&change.Share, "perturbed", change.Share, "share of the communities that are perturbed")
	flags.Float64Var(&change.Strength, "strength", change.Strength, "chance that each of their inner edges or members is")
	var own ownGraph
	flags.StringVar(&own.edges, "graph", "", "`file` of a graph to perturb, in place of making one")
	flags.StringVar(&own.values, "features", "", "`file` of its features")
	flags.StringVar(&own.communities, "communities", "", "`file` of its communities")
	flags.StringSliceVar(&own.categorical, "categorical", nil, "`columns` of those features whose numbers are codes, not amounts")
	return dataKind{
		command: command,
		files:   []string{"edges.csv", "truth.csv", "features.csv", "anomalies.csv"},
		choices: []choice{source},
		inputs:  []*string{&own.edges, &own.values, &own.communities},
		validate: func(seed uint64) error {
			if model.Seed, change.Seed = seed, seed; !flags.Changed("mixing-spread") {
				model.MixingSpread = max(0, min(model.MixingSpread, model.WidestSpread()))
			}
			if (own.edges+own.values+own.communities != "" || own.categorical != nil) && (own.edges == "" || own.values == "" || own.communities == "") {
				return errors.New("to perturb a graph of your own, give --graph, --features and --communities")
			}
			return cmp.Or(model.Validate(), change.Validate())
		},
		make: func(j *job) (_ []generate.File, err error) {
			var a *generate.Attributed
			var planted *generate.Planted
			if own.edges != "" {
				a, err = own.read(j)
			} else if a, planted, err = model.Generate(j.ctx); err == nil {
				err = reportFigures(j, planted)
			}
			if err != nil {
				return nil, err
			}
			chosen := change.Choose(a.Communities)
			if a, err = change.Apply(j.ctx, a, chosen); err != nil {
				return nil, err
			}
			j.summary.Counts["perturbed"] = len(chosen)
			j.say("perturbed %s of %s", words.Number(len(chosen)), words.Count(a.Communities.Len(), "community"))
			return a.Files(chosen), nil
		},
	}
}

// ownGraph is a user's graph, to be perturbed.
type ownGraph struct {
	graphFlags
	edges, values, communities string
}

func (f *ownGraph) read(j *job) (*generate.Attributed, error) {
	f.features = []string{f.values}
	network, features, err := f.readNetwork(j, f.edges)
	if err != nil {
		return nil, err
	}
	a := &generate.Attributed{}
	if a.Communities, a.Names, err = f.readCommunities(j, f.communities, network); err != nil {
		return nil, err
	}
	a.Features = features[0].Over(network.Nodes)
	a.Graph, err = network.Graph(j.ctx)
	j.lap(&j.summary.Seconds.Read)
	return a, err
}
