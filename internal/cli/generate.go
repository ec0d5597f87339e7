package cli

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

// dataKind is a subcommand of generate.
type dataKind struct {
	command  *cobra.Command // with the kind's own flags
	files    []string       // all that it writes beside the mark
	choices  []choice
	inputs   []*string // the flags that name files to read
	validate func(seed uint64) error
	make     func(j *job) ([]generate.File, error)
}

// choice is two sets of flags that say the same thing in different ways.
type choice struct{ usual, instead []string }

func generateCommand() *cobra.Command {
	kinds := []dataKind{ringsKind(), lfrKind(), attributedKind(), sbmKind(), agmKind(), multimodeKind()}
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
		unused, err := k.unusedFlags()
		if err != nil {
			return err
		} else if *out == "" {
			return usagef("name the folder with --out")
		} else if err := k.validate(j.seed); err != nil {
			return usageError{err}
		}
		folder, err := openGenerated(*out, name, filesOf)
		if err != nil {
			return err
		}
		for _, input := range k.inputs {
			if *input != "" && folder.holds(*input) {
				return usagef("%s would be replaced; choose another folder for --out", *input)
			} else if err := j.protect([]string{*input}); *input != "" && err != nil {
				return err
			}
		}
		j.summary.Command, j.summary.Options["kind"] = "generate", name
		line := name
		for _, flag := range settings {
			if slices.Contains(unused, flag.Name) {
				continue
			}
			line += asTyped(flag)
			j.summary.Options[strings.ReplaceAll(flag.Name, "-", "_")] = valueOf(flag)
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

// unusedFlags returns the side of each choice that was not taken.
func (k dataKind) unusedFlags() (unused []string, err error) {
	given := k.command.Flags().Changed
	for _, c := range k.choices {
		switch usual, instead := slices.IndexFunc(c.usual, given), slices.IndexFunc(c.instead, given); {
		case instead < 0:
			unused = append(unused, c.instead...)
		case usual < 0:
			unused = append(unused, c.usual...)
		default:
			return nil, usagef("--%s takes the place of --%s; give only one of them", c.instead[instead], c.usual[usual])
		}
	}
	return unused, nil
}

// numberList is a flag that, unlike pflag's lists, prints just as it can be typed.
type numberList[T int | float64] struct{ values *[]T }

func (l numberList[T]) Type() string { return "list" }

func (l numberList[T]) String() string {
	return strings.ReplaceAll(strings.Trim(fmt.Sprint(*l.values), "[]"), " ", ",")
}

func (l numberList[T]) Set(text string) error {
	*l.values = nil
	for item := range strings.SplitSeq(text, ",") {
		x, err := strconv.ParseFloat(strings.TrimSpace(item), 64)
		if err != nil || float64(T(x)) != x {
			return fmt.Errorf("%q is not a number that fits here", item)
		}
		*l.values = append(*l.values, T(x))
	}
	return nil
}

// asTyped is a flag as it could be given again, after a space. It is empty if the flag holds nothing.
func asTyped(flag *pflag.Flag) string {
	text := table.Redact(flag.Value.String())
	if list, ok := flag.Value.(pflag.SliceValue); ok {
		text = strings.Join(list.GetSlice(), ",")
	}
	if flag.Value.Type() == "bool" {
		return " --" + flag.Name + "=" + text
	} else if text == "" {
		return ""
	} else if !plainWord.MatchString(text) {
		text = "'" + strings.ReplaceAll(text, "'", `'\''`) + "'"
	}
	return " --" + flag.Name + " " + text
}

var plainWord = regexp.MustCompile(`^[\w.,+/-]+$`)

// valueOf is the value of a flag, for the summary.
func valueOf(flag *pflag.Flag) any {
	switch flag.Value.Type() {
	case "list":
		return json.RawMessage("[" + flag.Value.String() + "]")
	case "string":
		return flag.Value.String()
	case "stringSlice":
		return flag.Value.(pflag.SliceValue).GetSlice()
	}
	return json.RawMessage(flag.Value.String())
}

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
