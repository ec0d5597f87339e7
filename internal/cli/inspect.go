package cli

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

type inspectFlags struct {
	tableFlags
	graphFlags         graphFlags
	graph, writeConfig string
	json               bool
}

func inspectCommand() *cobra.Command {
	f := &inspectFlags{}
	command := &cobra.Command{
		Use:   "inspect TABLE... | GRAPH",
		Short: "Show the guessed roles, placeholders and worst hubs of tables, or what a graph holds",
		Example: `  ringfinder inspect signups.csv logins.csv
  ringfinder inspect signups.csv logins.csv --write-config ringfinder.yaml
  ringfinder inspect karate.gml
  ringfinder inspect --graph edges.csv --features features.csv`,
	}
	command.Flags().StringVar(&f.writeConfig, "write-config", "", "write the roles to this new YAML `file`, to edit and give to find")
	command.Flags().BoolVar(&f.json, "json", false, "print JSON")
	f.add(command.Flags())
	command.Flags().StringVar(&f.graph, "graph", "", "`file` to read as a graph, though it is a table")
	f.graphFlags.addOwn(command.Flags())
	f.graphFlags.addFeatures(command.Flags())
	return computes(command, f.run)
}

func (f *inspectFlags) run(j *job, paths []string) error {
	if len(paths) == 1 && f.graph == "" && f.roles.String() == "" && (f.graphFlags.Format != "" || graphio.IsGraphFile(j.ctx, paths[0], f.options)) {
		f.graph, paths = paths[0], nil
	}
	if f.graph != "" || f.graphFlags.features != nil {
		if len(paths) > 0 || f.config+f.writeConfig+f.allow+f.roles.String() != "" {
			return usagef("inspect either tables of events, or a --graph and its --features")
		}
		return f.inspectGraph(j, f.graph)
	} else if f.graphFlags.Options != (graphio.Options{}) || f.graphFlags.categorical != nil {
		return usagef("the flags of a graph need one; name it with --graph")
	}
	config, err := f.load(j, paths)
	if err != nil {
		return err
	}
	if _, err := os.Stat(f.writeConfig); err == nil {
		return fmt.Errorf("%s exists and may hold your edits, so it is left alone; remove it or choose another name", f.writeConfig)
	}
	if err := j.protect(append(inputPaths(config), f.config)); err != nil {
		return err
	}
	allowed, err := f.readAllowed(j, config)
	if err != nil {
		return err
	}
	survey, err := ringfinder.Inspect(j.ctx, config.Tables, allowed)
	if err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	j.doneComputing()
	j.warn(survey.Warnings...)
	if err := j.saveRejects(); err != nil {
		return err
	}
	j.summary.Counts["rows"], j.summary.Counts["accounts"], j.summary.Options["tables"] = survey.Rows, survey.Accounts, survey.Tables
	if f.writeConfig != "" {
		if err := saveConfig(f.writeConfig, config, survey); err != nil {
			return err
		}
		if slices.ContainsFunc(paths, func(path string) bool { return table.Redact(path) != path }) {
			j.say("The password is not in the config; put it in PGPASSWORD or MYSQL_PWD.")
		}
		j.say("Wrote %s; run it with: ringfinder find --config %[1]s --out run", f.writeConfig)
	}
	if f.json {
		return writeJSON(j.out, survey)
	}
	printSurvey(j.out, survey)
	return nil
}

func saveConfig(path string, config *event.Config, survey link.Survey) error {
	for i, t := range survey.Tables {
		config.Tables[i] = t.Source
	}
	return config.Save(path)
}

func printSurvey(w io.Writer, survey link.Survey) {
	for _, t := range survey.Tables {
		how := "given"
		if t.Guessed {
			how = "guessed"
		}
		printLine(w, "%s: %s, roles %s", t.Path, words.Count(t.Rows, "row"), how)
		for _, slot := range t.Slots() {
			if columns := slot.Columns(); columns != nil {
				printLine(w, "  %-13s %s", slot.Role, strings.Join(columns, ", "))
			}
		}
		if len(t.Unused) > 0 {
			printLine(w, "  %-13s %s", "(not used)", strings.Join(t.Unused, ", "))
		}
	}
	fmt.Fprintln(w)
	printLine(w, "%s; %s with transfers", words.Count(survey.Accounts, "account"), words.Count(survey.Transfers, "pair"))
	const worst = 3
	var fields, values [][]string
	for _, f := range survey.Fields {
		fields = append(fields, []string{f.Name, string(f.Kind), words.Number(f.Values), words.Number(f.Shared), words.Number(f.HubCount), strings.Join(f.Columns, ", ")})
		for _, d := range f.Dropped {
			values = append(values, []string{f.Name, d.Value, words.Number(d.Accounts), "ignored: " + d.Why})
		}
		for _, h := range f.Hubs[:min(worst, len(f.Hubs))] {
			values = append(values, []string{f.Name, h.Value, words.Number(h.Accounts), "hub: counts only in bursts"})
		}
	}
	if fields != nil {
		fmt.Fprintln(w)
		printTable(w, []string{"field", "kind", ">values", ">shared", ">hubs", "columns"}, fields)
	}
	if values != nil {
		fmt.Fprintln(w)
		printTable(w, []string{"field", "value", ">accounts", "treatment"}, values)
	}
}
