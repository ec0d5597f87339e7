package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/method/anomaly"
	"github.com/ringfinder/ringfinder/method/evolution"
)

func methodsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "methods [NAME...]",
		Short:   "List the community methods: what each needs, gives and costs, and when to choose it",
		Example: "  ringfinder methods\n  ringfinder methods spectral gmc",
		RunE: func(command *cobra.Command, names []string) error {
			var entries []methodEntry
			others := otherMethods()
			for _, name := range names {
				m, err := ringfinder.NewMethod(name)
				if at := slices.IndexFunc(others, func(e methodEntry) bool { return e.Name == name }); at >= 0 {
					entries = append(entries, others[at])
				} else if err != nil {
					return usageError{err}
				} else {
					entries = append(entries, entryOf(m))
				}
			}
			if entries == nil {
				for _, m := range ringfinder.Methods() {
					entries = append(entries, entryOf(m))
				}
				entries = append(entries, others...)
			}
			for i, entry := range entries {
				if i > 0 {
					fmt.Fprintln(command.OutOrStdout())
				}
				entry.print(command.OutOrStdout())
			}
			return nil
		},
	}
}

type methodEntry struct {
	method.Spec
	options []method.Option
}

func entryOf(m method.Method) methodEntry {
	entry := methodEntry{m.Spec(), method.Options(m)}
	if _, embeds := m.(method.Embedder); embeds {
		entry.Gives += "; vectors"
	}
	return entry
}

// otherMethods are those that detect does not run.
func otherMethods() (entries []methodEntry) {
	for _, spec := range append(anomaly.Specs(), evolution.Specs()...) {
		if spec.Gives != method.Cover {
			entries = append(entries, methodEntry{Spec: spec})
		}
	}
	return entries
}

func (spec methodEntry) print(w io.Writer) {
	list := func(needs []method.Need) string {
		names := make([]string, len(needs))
		for i, need := range needs {
			names[i] = string(need)
		}
		return strings.Join(names, ", ")
	}
	printLine(w, "%s: %s", spec.Name, spec.What)
	for _, line := range [][2]string{{"when", spec.When}, {"needs", list(spec.Needs)}, {"uses", list(spec.Uses)},
		{"gives", string(spec.Gives)}, {"cost", spec.Cost}, {"paper", spec.Paper}} {
		if line[1] != "" {
			printLine(w, "  %-6s %s", line[0], line[1])
		}
	}
	for _, o := range spec.options {
		printLine(w, "  %-23s %s", "--"+o.Name+"="+shownDefault(o), o.Help)
	}
}
