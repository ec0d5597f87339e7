package cli

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/internal/words"
)

// dataKind is a subcommand of generate.
type dataKind struct {
	command  *cobra.Command // with the kind's own flags
	files    []string       // all that it writes beside the mark
	validate func(seed uint64) error
	make     func(j *job) ([]generate.File, error)
}

func generateCommand() *cobra.Command {
	kinds := []dataKind{ringsKind(), lfrKind()}
	var names []string
	command := &cobra.Command{
		Use:                "generate KIND --out FOLDER",
		Short:              "Make synthetic data with known answers",
		FParseErrWhitelist: cobra.FParseErrWhitelist{UnknownFlags: true}, // a wrong kind is the mistake to report, not its flags
		RunE: func(_ *cobra.Command, args []string) error {
			if len(args) == 0 {
				return usagef("name a kind; the kinds are %s", words.List(names))
			}
			return usagef("there is no kind %q; the kinds are %s", args[0], words.List(names))
		},
	}
	filesOf := map[string][]string{}
	for _, kind := range kinds {
		names, filesOf[kind.command.Name()] = append(names, kind.command.Name()), kind.files
		command.AddCommand(kind.complete(filesOf))
	}
	return command
}

// complete adds what all kinds share.
func (k dataKind) complete(filesOf map[string][]string) *cobra.Command {
	var settings []*pflag.Flag
	flags, name := k.command.Flags(), k.command.Name()
	flags.SortFlags = false
	flags.VisitAll(func(flag *pflag.Flag) { settings = append(settings, flag) })
	out := flags.String("out", "", "`folder` to write: new, empty, or generated before")
	k.command.Args = needs(0, "only flags")
	return computes(k.command, func(j *job, _ []string) error {
		if *out == "" {
			return usagef("name the folder with --out")
		} else if err := k.validate(j.seed); err != nil {
			return usageError{err}
		}
		folder, err := openGenerated(*out, name, filesOf)
		if err != nil {
			return err
		}
		j.summary.Command, j.summary.Options["kind"] = "generate", name
		line := name
		for _, flag := range settings {
			line += fmt.Sprintf(" --%s %s", flag.Name, flag.Value)
			j.summary.Options[strings.ReplaceAll(flag.Name, "-", "_")] = numbersOf(flag)
		}
		j.progress.update("generating", 0, 0)
		files, err := k.make(j)
		if err != nil {
			return err
		}
		j.lap(&j.summary.Seconds.Compute)
		return folder.replace(j, fmt.Sprintf("%s --seed %d", line, j.seed), files)
	})
}

// numbersOf is the value of a numeric flag, for the summary.
func numbersOf(flag *pflag.Flag) json.RawMessage { return json.RawMessage(flag.Value.String()) }

func ringsKind() dataKind {
	options := generate.DefaultRings()
	command := &cobra.Command{
		Use:   "rings --out FOLDER",
		Short: "Event tables with planted fraud rings",
		Long: `Sign-ups, logins, orders and transfers with planted fraud rings among honest
look-alikes. Beside them go ringfinder.yaml, which lists the four tables, and
the answers: truth.csv, victims.csv and lookalikes.csv.`,
		Example: `  ringfinder generate rings --accounts 100000 --out data
  ringfinder find --config data/ringfinder.yaml --out run
  ringfinder backtest run --truth data/truth.csv`,
	}
	command.Flags().IntVar(&options.Accounts, "accounts", options.Accounts, "how many accounts")
	command.Flags().Float64Var(&options.FraudShare, "fraud-share", options.FraudShare, "share of the accounts that are in rings")
	return dataKind{
		command: command,
		files:   []string{"signups.csv", "logins.csv", "orders.csv", "transfers.csv", "truth.csv", "victims.csv", "lookalikes.csv", generatedConfig},
		validate: func(seed uint64) error {
			options.Seed = seed
			return options.Validate()
		},
		make: func(j *job) ([]generate.File, error) { return options.Tables(j.ctx) },
	}
}
