package cli

import (
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/method"
)

func methodsCommand() *cobra.Command {
	return &cobra.Command{
		Use:     "methods",
		Short:   "List the community methods: what each needs, gives and costs, and when to choose it",
		Example: "  ringfinder methods",
		Args:    needs(0, "no arguments"),
		Run: func(command *cobra.Command, _ []string) {
			for i, m := range ringfinder.Methods() {
				if i > 0 {
					fmt.Fprintln(command.OutOrStdout())
				}
				printMethod(command.OutOrStdout(), m)
			}
		},
	}
}

func printMethod(w io.Writer, m method.Method) {
	spec := m.Spec()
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
	for _, o := range method.Options(m) {
		printLine(w, "  %-23s %s", fmt.Sprintf("--%s=%v", o.Name, o.Value()), o.Help)
	}
}
