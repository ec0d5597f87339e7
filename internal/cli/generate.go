package cli

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/generate"
	"github.com/ringfinder/ringfinder/internal/atomicfile"
	"github.com/ringfinder/ringfinder/internal/words"
)

// generatedMark is the file by which a folder of generated data is known, and may be replaced.
const generatedMark = "GENERATED.txt"

func generateCommand() *cobra.Command {
	options := generate.DefaultRings()
	command := &cobra.Command{
		Use:   "generate KIND --out FOLDER",
		Short: "Make synthetic data with known answers",
		Long: `KIND is rings: sign-ups, logins, orders and transfers with planted fraud rings
among honest look-alikes. Beside them go ringfinder.yaml, which lists the four
tables, and the answers: truth.csv, victims.csv and lookalikes.csv.`,
		Example: `  ringfinder generate rings --accounts 100000 --out data
  ringfinder find --config data/ringfinder.yaml --out run
  ringfinder backtest run --truth data/truth.csv`,
		Args: needs(1, "a kind (rings)"),
	}
	out := command.Flags().String("out", "", "`folder` to write: new, empty, or generated before")
	command.Flags().IntVar(&options.Accounts, "accounts", options.Accounts, "how many accounts")
	command.Flags().Float64Var(&options.FraudShare, "fraud-share", options.FraudShare, "share of the accounts that are in rings")
	return computes(command, func(j *job, args []string) error {
		if args[0] != "rings" {
			return usagef("there is no kind %q; use rings", args[0])
		} else if *out == "" {
			return usagef("name the folder with --out")
		}
		options.Seed = j.seed
		if err := options.Validate(); err != nil {
			return usageError{err}
		}
		return generateRings(j, options, *out)
	})
}

func generateRings(j *job, options generate.Rings, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, generatedMark)); err != nil && len(entries) > 0 {
		return fmt.Errorf("%s holds other files, so it is left alone; choose a new or empty folder for --out", dir)
	}
	j.progress.update("generating", 0, 0)
	files, err := options.Tables(j.ctx)
	if err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Compute)
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	mark := fmt.Sprintf("Synthetic data; no real person or account. Made by:\nringfinder generate rings --accounts %d --fraud-share %v --seed %d\n",
		options.Accounts, options.FraudShare, options.Seed)
	if err := atomicfile.WriteBytes(filepath.Join(dir, generatedMark), []byte(mark)); err != nil {
		return err
	}
	var config event.Config
	for _, file := range files {
		path := filepath.Join(dir, file.Name)
		j.progress.update("writing "+file.Name, 0, 0)
		if _, err := file.Save(j.ctx, path); err != nil {
			return err
		}
		j.say("%s: %s", path, words.Count(file.Rows, "row"))
		if j.summary.Counts[file.Name] = file.Rows; !file.Truth {
			config.Tables = append(config.Tables, event.Source{Path: path})
		}
	}
	j.summary.Options["accounts"], j.summary.Options["fraud_share"] = options.Accounts, options.FraudShare
	return config.Save(filepath.Join(dir, "ringfinder.yaml"))
}
