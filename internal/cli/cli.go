// Package cli is the command line: flags in, a library call, output out.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/internal/work"
)

// Exit statuses.
const (
	exitFailure = 1
	exitUsage   = 2
)

// usageError is a mistake in the command itself, not in its input.
type usageError struct{ error }

func usagef(format string, values ...any) error { return usageError{fmt.Errorf(format, values...)} }

// failure marks an error from a command's own work; any other comes from parsing.
type failure struct{ error }

func (f failure) Unwrap() error { return f.error }

// Main runs the program and returns its exit status.
func Main() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once
	work.LimitMemory()
	command, err := newRoot().ExecuteContextC(ctx)
	_, misused := errors.AsType[usageError](err)
	_, failed := errors.AsType[failure](err)
	switch {
	case err == nil:
		return 0
	case errors.Is(err, context.Canceled):
		fmt.Fprintln(os.Stderr, "ringfinder: interrupted; any earlier result is as it was")
		return exitFailure
	case failed && !misused:
		fmt.Fprintln(os.Stderr, "ringfinder:", printable(err.Error()))
		return exitFailure
	}
	fmt.Fprintf(os.Stderr, "ringfinder: %s\nSee `%s --help`.\n", withoutPasswords(err.Error()), command.CommandPath())
	return exitUsage
}

func newRoot() *cobra.Command {
	root := &cobra.Command{
		Use:   "ringfinder",
		Short: "Find fraud rings in event tables, and communities in graphs",
		Long: `ringfinder turns exports of sign-ups, logins, orders and transfers into a short
queue of explained fraud rings, and runs community methods on graphs.

Exit status: 0 done, 1 bad input or failure, 2 bad usage.`,
		Version:       ringfinder.Version,
		SilenceErrors: true,
		SilenceUsage:  true,
	}
	cobra.EnableCommandSorting = false
	root.AddCommand(findCommand(), inspectCommand(), explainCommand(), backtestCommand(), exportCommand(), serveCommand(),
		detectCommand(), graphCommand(), embedCommand(), trainCommand(), anomaliesCommand(), evolveCommand(), scoreCommand(), compareCommand(), methodsCommand(), generateCommand())
	for _, command := range root.Commands() {
		command.Flags().SortFlags = false
	}
	return root
}

// needs checks the number of arguments, and names them when it is wrong.
func needs(n int, what string) cobra.PositionalArgs {
	return func(command *cobra.Command, args []string) error {
		if len(args) != n {
			return fmt.Errorf("%s takes %s, but was given %d arguments", command.Name(), what, len(args))
		}
		return nil
	}
}
