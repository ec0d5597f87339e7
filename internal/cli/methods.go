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
		Use:     "methods [NAME...]",
		Short:   "List the community methods: what each needs, gives and costs, and when to choose it",
		Example: "  ringfinder methods\n  ringfinder methods spectral gmc",
		RunE: func(command *cobra.Command, names []string) error {
			var methods []method.Method
			for _, name := range names {
				m, err := ringfinder.NewMethod(name)
				if err != nil {
					return usageError{err}
				}
				methods = append(methods, m)
			}
			if methods == nil {
				methods = ringfinder.Methods()
			}
			for i, m := range methods {
				if i > 0 {
					fmt.Fprintln(command.OutOrStdout())
				}
				printMethod(command.OutOrStdout(), m)
			}
			return nil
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
	if _, embeds := m.(method.Embedder); embeds {
		spec.Gives += "; vectors"
	}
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
