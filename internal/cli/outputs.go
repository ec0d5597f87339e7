package cli

import (
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/ringfinder/ringfinder/feature"
	"github.com/ringfinder/ringfinder/graphio"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/table"
)

// protect refuses, before any work, an output, a summary or a file of rejects that
// would replace an input or one another, or that has no folder to go to.
func (j *job) protect(paths []string, outputs ...string) error {
	var inputs []string
	for _, path := range paths {
		if path == table.Stdin && slices.Contains(inputs, path) {
			return usagef("standard input can be read only once; name the other input's file")
		} else if path != "" {
			inputs = append(inputs, table.Files(path)...)
		}
	}
	written := append(slices.Clone(outputs), j.summaryPath, j.rejectsPath)
	for i, output := range written {
		if output != "" && slices.ContainsFunc(slices.Concat(inputs, written[:i]), func(other string) bool { return sameFile(output, other) }) {
			return usagef("%s is also read or written by this command, and would be overwritten; choose another name", output)
		}
	}
	for _, output := range written {
		if at := slices.IndexFunc(paths, func(path string) bool { return output != "" && path != "" && table.Holds(path, output) }); at >= 0 {
			return usagef("%s would become one of the parts of %s; write it elsewhere", output, paths[at])
		}
	}
	for _, side := range written[len(outputs):] {
		holds := func(folder string) bool {
			return slices.ContainsFunc(outputs, func(output string) bool { return sameFile(filepath.Dir(output), folder) })
		}
		if side != "" && holds(side) {
			return usagef("--summary and --rejects need the name of a file, not of the folder %s", side)
		}
		// The outputs' folder is about to be made, or is checked for them.
		if err := checkFolder(side); err != nil && !holds(filepath.Dir(side)) {
			return err
		}
	}
	return nil
}

// outputFlags say where a result goes, and in which format.
type outputFlags struct {
	output, format string
	rawCSV         bool
	others         []string // the formats besides those of tables; nil is those of graphs
}

func (f *outputFlags) add(flags *pflag.FlagSet) {
	if f.others == nil {
		f.others = graphio.ExportFormats
	}
	formats := slices.Concat(table.Formats, f.others)
	flags.StringVarP(&f.output, "output", "o", "", "`file` to write: ."+strings.Join(formats, ", .")+" (default: standard output)")
	flags.StringVar(&f.format, "format", "", "`name` of one of those formats, where no extension gives it")
	flags.BoolVar(&f.rawCSV, "raw-csv", false, "do not guard CSV cells that a spreadsheet would run as formulas")
}

// settle checks the format, and lists the files that will be written.
func (f *outputFlags) settle() (files []string, err error) {
	if f.output == "-" {
		f.output = ""
	}
	formats, named := slices.Concat(table.Formats, f.others), table.FormatOf(strings.TrimRight(f.output, `/\`))
	switch {
	case f.format == "":
		if f.format, err = named, table.CheckOutputName(strings.TrimRight(f.output, `/\`), f.others...); err != nil {
			return nil, usageError{err}
		}
	case !slices.Contains(formats, f.format):
		return nil, usagef("%q is not a format; use %s", f.format, strings.Join(formats, ", "))
	case named != f.format && slices.Contains(formats, strings.TrimPrefix(filepath.Ext(f.output), ".")):
		return nil, usagef("%s would hold %s; change its extension, or leave out --format", f.output, f.format)
	}
	_, terminal := terminalWidth(os.Stdout)
	if f.output == "" && (f.format == "neo4j" || terminal && (f.format == "xlsx" || f.format == "parquet")) {
		return nil, usagef("name a file or folder for %s with -o", f.format)
	} else if f.format == "neo4j" {
		return graphio.Neo4jFiles(f.output), checkFolder(filepath.Clean(f.output))
	}
	return []string{f.output}, checkFolder(f.output)
}

func (f *outputFlags) wantsGraph() bool { return slices.Contains(graphio.ExportFormats, f.format) }

func (f *outputFlags) isForPeople() bool {
	return f.format == "xlsx" || f.wantsGraph() && f.format != "neo4j"
}

// maskCards masks the network's ids, if they are card numbers and the output is for people.
func (f *outputFlags) maskCards(j *job, network *graphio.Network) {
	if f.isForPeople() {
		var masked bool
		if network.Nodes, masked = graphio.ForPeople(network.Nodes); masked {
			j.warn("the ids are card numbers, so they are masked; CSV, JSON Lines, Parquet and Neo4j files keep them")
		}
	}
}

// featureColumns are what a graph file holds of the features.
func featureColumns(j *job, views []*feature.Table, nodes *ids.List) (columns []table.Column) {
	for _, view := range views {
		if view.Sparse {
			j.warn("sparse features are not written into a graph file")
		} else {
			columns = append(columns, graphio.FeatureColumns(view, nodes)...)
		}
	}
	return columns
}

func (f *outputFlags) write(j *job, write func(w io.Writer) error) error {
	if f.output == "" {
		return write(j.out)
	}
	return table.Create(f.output, write)
}

func (f *outputFlags) writeSheet(j *job, sheet table.Sheet) error {
	return f.write(j, func(w io.Writer) error {
		sheet.Raw = f.rawCSV
		guarded, err := sheet.Write(j.ctx, w, f.format)
		j.warnGuarded(guarded)
		return err
	})
}

func (f *outputFlags) writeGraph(j *job, e graphio.Export) error {
	if e.Nodes.Raw, e.Edges.Raw = f.rawCSV, f.rawCSV; f.output == "" {
		return e.Write(j.ctx, j.out, f.format)
	}
	guarded, err := e.Save(j.ctx, f.output, f.format)
	j.warnGuarded(guarded)
	return err
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	if err == nil {
		second, _ := os.Stat(b)
		if b == table.Stdin {
			second, _ = os.Stdin.Stat()
		}
		return (first.Mode().IsRegular() || first.IsDir()) && os.SameFile(first, second)
	}
	fullA, _ := filepath.Abs(a)
	fullB, _ := filepath.Abs(b)
	return a != "" && fullA == fullB
}

// checkFolder fails early for an output file whose folder does not exist.
func checkFolder(path string) error {
	if _, err := os.Stat(filepath.Dir(path)); err != nil {
		return fmt.Errorf("cannot write %s: there is no folder %s", path, filepath.Dir(path))
	}
	return nil
}

func runFiles(dir string) []string {
	return filesIn(dir, append(slices.Clone(store.Files), store.VerdictsFile))
}

func filesIn(dir string, names []string) (paths []string) {
	for _, name := range names {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}
