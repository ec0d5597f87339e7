package cli

import (
	"cmp"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/review"
	"github.com/ringfinder/ringfinder/table"
)

type exportFlags struct {
	outputFlags
	review.ExportOptions
	table string
}

func exportCommand() *cobra.Command {
	f := &exportFlags{}
	command := &cobra.Command{
		Use:   "export RUN -o FILE",
		Short: "Write a run as a workbook, Parquet, JSON Lines, or a graph for Gephi or Neo4j",
		Long: `As .xlsx, every table of the run is a sheet. As .graphml, .gexf or .neo4j, the
rings are one graph of accounts, shared values, targets and payments. The other
formats hold one table: the one that the file is named after, or else members.`,
		Example: `  ringfinder export run -o rings.xlsx
  ringfinder export run --top 20 -o rings.gexf
  ringfinder export run -o evidence.parquet
  ringfinder export run --table rings --format jsonl`,
		Args: needs(1, "a run folder"),
	}
	flags := command.Flags()
	f.add(flags)
	flags.StringVar(&f.table, "table", "", "`name` of the one table to write: "+strings.Join(review.TableNames(), ", "))
	flags.IntVar(&f.Top, "top", 0, "only the first so many ranks; 0 is all")
	return computes(command, f.run)
}

func (f *exportFlags) run(j *job, args []string) error {
	outputs, err := f.settle()
	if err := cmp.Or(err, j.protect(runFiles(args[0]), outputs...)); err != nil {
		return err
	}
	if f.Top < 0 {
		return usagef("--top must be 0 or more, not %d", f.Top)
	} else if f.table != "" && (f.wantsGraph() || !slices.Contains(review.TableNames(), f.table)) {
		return usagef("--table takes one of %s, and a format for tables", strings.Join(review.TableNames(), ", "))
	}
	j.summary.Options["format"], j.summary.Options["top"] = f.format, f.Top
	if f.wantsGraph() {
		g, err := review.Graph(j.ctx, args[0], f.ExportOptions)
		if err != nil {
			return err
		}
		j.lap(&j.summary.Seconds.Read)
		j.doneComputing()
		j.summary.Counts["nodes"], j.summary.Counts["edges"] = g.Nodes.Rows, g.Edges.Rows
		j.say("%s and %s", words.Count(g.Nodes.Rows, "node"), words.Count(g.Edges.Rows, "edge"))
		return f.writeGraph(j, g)
	}
	f.ForPeople = f.isForPeople()
	sheets, err := review.Tables(j.ctx, args[0], f.ExportOptions, f.tables()...)
	if err != nil {
		return err
	}
	j.lap(&j.summary.Seconds.Read)
	j.doneComputing()
	for _, sheet := range sheets {
		j.summary.Counts[sheet.Name] = sheet.Rows
		j.say("%s: %s", sheet.Name, words.Count(sheet.Rows, "row"))
	}
	if f.format == "xlsx" {
		return f.write(j, func(w io.Writer) error { return table.WriteWorkbook(j.ctx, w, sheets...) })
	}
	return f.writeSheet(j, sheets[0])
}

func (f *exportFlags) tables() []string {
	stem, _, _ := strings.Cut(filepath.Base(f.output), ".")
	switch {
	case f.table != "":
		return []string{f.table}
	case f.format == "xlsx":
		return review.TableNames()
	case slices.Contains(review.TableNames(), stem):
		return []string{stem}
	}
	return []string{"members"}
}
