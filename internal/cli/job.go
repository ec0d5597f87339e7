package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"os"
	"runtime/debug"
	"time"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder"
	"github.com/ringfinder/ringfinder/internal/atomicfile"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/method"
	"github.com/ringfinder/ringfinder/pattern"
	"github.com/ringfinder/ringfinder/table"
)

// job is one run of a command that computes: its shared flags, output and summary.
type job struct {
	seed        uint64
	threads     int
	summaryPath string
	rejectsPath string
	rejects     table.Rejects

	ctx      context.Context
	out      *bufio.Writer
	progress *progress
	lapStart time.Time
	summary  summary
}

type summary struct {
	Command  string         `json:"command"`
	Options  map[string]any `json:"options"`
	Counts   map[string]int `json:"counts"`
	Scores   map[string]any `json:"scores"`
	Warnings []string       `json:"warnings"`
	Caps     []pattern.Cap  `json:"caps,omitempty"`
	Losses   []method.Loss  `json:"losses,omitempty"`
	Seconds  struct {
		Read    float64 `json:"read"`
		Compute float64 `json:"compute"`
		Write   float64 `json:"write"`
	} `json:"seconds"`
}

// computes gives command the shared flags and has it call run.
func computes(command *cobra.Command, run func(j *job, args []string) error) *cobra.Command {
	j := &job{}
	flags := command.Flags()
	flags.Uint64Var(&j.seed, "seed", 1, "seed of all random choices")
	flags.IntVar(&j.threads, "threads", 0, "most threads to use; 0 is every core. It never changes a result")
	flags.StringVar(&j.summaryPath, "summary", "", "write options, counts, scores, warnings and seconds to this JSON `file`")
	command.RunE = func(command *cobra.Command, args []string) error {
		if j.threads < 0 || j.threads > work.MaxThreads {
			return usagef("--threads must be from 0 to %d, not %d", work.MaxThreads, j.threads)
		}
		if err := j.run(command, args, run); err != nil {
			return failure{err}
		}
		return nil
	}
	return command
}

func (j *job) run(command *cobra.Command, args []string, run func(*job, []string) error) error {
	j.out, j.progress, j.lapStart = bufio.NewWriter(command.OutOrStdout()), startProgress(command.ErrOrStderr()), time.Now()
	defer j.progress.stop()
	j.ctx = ringfinder.WithProgress(ringfinder.WithThreads(command.Context(), j.threads), j.progress.update)
	j.summary = summary{Command: command.Name(), Options: map[string]any{"seed": j.seed, "threads": work.Threads(j.ctx)},
		Counts: map[string]int{}, Scores: map[string]any{}, Warnings: []string{}}
	for _, name := range []string{"output", "out", "summary", "report", "save-model", "members", "write-config", rejectsFlag} {
		if path, _ := command.Flags().GetString(name); path != table.Stdin && !table.IsLocal(path) {
			return usagef("--%s takes a path: nothing is ever written to a database", name)
		}
	}
	j.rejectsPath, _ = command.Flags().GetString(rejectsFlag) // only commands that read tables have it
	if err := run(j, args); err != nil {
		return err
	}
	j.progress.stop()
	if err := j.out.Flush(); err != nil {
		return err
	}
	if j.lap(&j.summary.Seconds.Write); j.summaryPath == "" {
		return nil
	}
	for name, value := range j.summary.Options {
		if path, ok := value.(string); ok {
			j.summary.Options[name] = table.Redact(path)
		}
	}
	return atomicfile.Write(j.summaryPath, func(w io.Writer) error { return writeJSON(w, j.summary) })
}

// collectOften suits a heap of a few large arrays without pointers: collecting is then
// nearly free, and reusing their memory is cheaper than faulting in more.
func collectOften() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(30)
	}
}

// lap adds the time since the last lap to one of the summary's clocks.
func (j *job) lap(clock *float64) {
	now := time.Now()
	*clock, j.lapStart = *clock+now.Sub(j.lapStart).Seconds(), now
}

// doneComputing also ends the progress line, which must not mix with results.
func (j *job) doneComputing() {
	j.lap(&j.summary.Seconds.Compute)
	j.progress.stop()
}

// say writes a message to standard error.
func (j *job) say(format string, values ...any) {
	j.progress.print(printable(fmt.Sprintf(format, values...)))
}

func (j *job) warn(warnings ...string) {
	for _, warning := range warnings {
		warning = withoutPasswords(warning)
		j.summary.Warnings = append(j.summary.Warnings, warning)
		j.say("note: %s", warning)
	}
}

func (j *job) warnGuarded(cells int) {
	if cells > 0 {
		j.warn(words.Count(cells, "CSV cell") + " that a spreadsheet would run as a formula got a leading apostrophe; --raw-csv turns this off")
	}
}

func writeJSON(w io.Writer, value any) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}

// nullIfUndefined turns NaN into JSON's null.
func nullIfUndefined(x float64) any {
	if math.IsNaN(x) {
		return nil
	}
	return x
}
