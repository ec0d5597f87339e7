package graphio

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/table"
)

var (
	endNames = [][2]string{{"source", "target"}, {"src", "dst"}, {"from", "to"}, {"sourceid", "targetid"}, {"fromnodeid", "tonodeid"}, {"node1", "node2"}, {"id1", "id2"}}

	columnWords = regexp.MustCompile(`^\D*[012]?,\D*[012]?$`)
	digits      = regexp.MustCompile(`\d+`)
	unixTime    = regexp.MustCompile(`^(?:[89]\d{8}|1\d{9})(?:\d{3})?$`)
)

// chooseColumns finds the ends and the weight, and whether the first line is a header or an edge.
func (f *edgeTable) chooseColumns(ctx context.Context, options Options) (err error) {
	if len(f.Columns) < 2 {
		return &table.Error{File: f.Path, Line: f.HeaderLine, Value: strings.Join(f.Columns, ""), Problem: "is one column",
			Fix: "an edge list has source and target, separated by commas, tabs or spaces"}
	}
	inBraces := len(f.Columns) == 3 && strings.HasPrefix(f.Columns[2], "{")
	if f.weight = f.Lookup("weight", "weights", "权重"); options.Weight != "" && !inBraces {
		if f.weight, err = f.Column(options.Weight); err != nil {
			return err
		}
	}
	// A column with no name is a data frame's index.
	ends := slices.DeleteFunc(f.AllColumns(), func(c int) bool { return c == f.weight || c == f.time || f.Columns[c] == "" && len(f.Columns) > 2 })
	if len(ends) < 2 {
		return &table.Error{File: f.Path, Line: f.HeaderLine, Value: strings.Join(f.Columns, ","), Problem: "does not name two columns of nodes", Fix: "call them source and target"}
	}
	f.source, f.target = ends[0], ends[1]
	named := f.HeaderLine == 0 || f.weight >= 0 || f.time >= 0 && !isTimeLike(f.Columns[f.time]) || f.source > 0 && !f.isMargin(0)
	for _, names := range endNames {
		if source, target := f.Lookup(names[0]), f.Lookup(names[1]); source >= 0 && target >= 0 {
			f.source, f.target, named = source, target, true
			break
		}
	}
	if from, to := f.Lookup(options.Ends[0]), f.Lookup(options.Ends[1]); options.Ends[0] != "" && from != to {
		// An end that is not named keeps its usual column, unless the named one has taken that.
		if from < 0 {
			if from = f.source; from == to {
				from = f.target
			}
		} else if to < 0 {
			if to = f.target; to == from {
				to = f.source
			}
		}
		f.source, f.target, named = from, to, true
	}
	if err := f.refuseOtherShapes(); err != nil {
		return err
	}
	if !named {
		isEdge := inBraces || f.firstLineIsEdge()
		if !isEdge {
			if isEdge, err = f.firstLineRecurs(ctx); err != nil {
				return err
			}
		}
		if isEdge {
			f.doWithoutHeader(ends, options)
		} else {
			f.network.note("line %d (%s, %s) was read as the header; if it is an edge, put source,target above it", f.HeaderLine, f.Columns[f.source], f.Columns[f.target])
		}
	}
	if f.weight < 0 && len(ends) > 2 && !options.Unweighted && f.network.Format != "KONECT" {
		f.network.note("edges join %s and %s; no column is named weight, so each row counts as 1, unless you choose one with --weight", f.Columns[f.source], f.Columns[f.target])
	}
	if options.Unweighted {
		f.weight = -1
	}
	return nil
}

// refuseOtherShapes catches graphs in forms whose first two columns are no edges.
func (f *edgeTable) refuseOtherShapes() error {
	if slices.ContainsFunc(endNames, func(names [2]string) bool { return f.Lookup(names[0]) >= 0 && f.Lookup(names[1]) >= 0 }) {
		return nil
	}
	width, what := len(f.Columns), ""
	square := func(width int) bool { return width > 2 && (len(f.Sample) == width-1 || width > 100) }
	switch extension := table.FormatOf(f.Path); {
	case slices.Contains([]string{"lgl", "adjlist", "dot", "gv", "dl", "leda", "g6"}, extension):
		what = "is in the format ." + extension
	case f.HeaderLine == 0 && len(f.Sample) == 1 && len(f.Notes) > 0:
		what = "is one JSON document with lists in it"
	case square(width) && len(f.Sample) > 1 && (f.Columns[1] == f.Sample[0][0] && f.Columns[2] == f.Sample[1][0] && f.Columns[0] == "" ||
		width > 4 && !slices.ContainsFunc(f.Columns, func(cell string) bool { return !table.IsNumber(cell) }) && slices.Contains([]string{"0", "0.0"}, f.Columns[0])):
		what = "looks like an adjacency matrix"
	default:
		return nil
	}
	return &table.Error{File: f.Path, Problem: what + ", which is not read here", Fix: "export it as GraphML or Matrix Market, or as one row for each edge under the header source,target"}
}

func (f *edgeTable) isMargin(column int) bool {
	return !slices.ContainsFunc(f.Sample, func(row []string) bool { return row[column] != "" })
}

func (f *edgeTable) doWithoutHeader(columns []int, options Options) {
	if f.KeepHeader(); slices.Equal(f.Columns, []string{"0", "1", "2"}[:min(3, len(f.Columns))]) {
		f.network.note("there is no header, so %s is an edge; if a data frame wrote it as the names of its columns, replace it by source,target", strings.Join(f.Columns, ","))
	}
	third := ""
	if len(columns) > 2 {
		third = f.Columns[columns[2]]
	}
	switch {
	case strings.HasPrefix(third, "{"):
		f.weight, f.weightKey = columns[2], regexp.MustCompile(`['"]`+regexp.QuoteMeta(cmp.Or(options.Weight, "weight"))+`['"]: *(?:np\.\w+\()?([^,})]*)`)
	case f.network.Format == "KONECT" && third != "": // a time may follow
		f.weight = columns[2]
	case len(columns) == 3 && table.IsNumber(third) && !unixTime.MatchString(third):
		if f.weight = columns[2]; !options.Unweighted {
			f.network.note("there is no header; the third column was read as the weight")
		}
	}
	clear(f.Columns)
	if f.Columns[f.source], f.Columns[f.target] = "source", "target"; f.weight >= 0 {
		f.Columns[f.weight] = "weight"
	}
	if f.time >= 0 {
		f.Columns[f.time] = "time"
	}
}

// firstLineIsEdge is true when the line holds digits, unless it is like
// user1,user2 and the rows below are not.
func (f *edgeTable) firstLineIsEdge() bool {
	source, target := f.Columns[f.source], f.Columns[f.target]
	if table.IsNumber(source) || !columnWords.MatchString(source+","+target) || slices.ContainsFunc(f.Columns, table.IsNumber) {
		return true
	}
	form := digits.ReplaceAllString(source, "0")
	return form != source && slices.ContainsFunc(f.Sample, func(row []string) bool { return digits.ReplaceAllString(row[f.source], "0") == form })
}

// firstLineRecurs reports whether a word of the first line is also a node further down.
func (f *edgeTable) firstLineRecurs(ctx context.Context) (bool, error) {
	ends, source, target := []int{f.source, f.target}, f.Columns[f.source], f.Columns[f.target]
	if len(f.Sample) > 0 && table.IsWordy(source+target) && !slices.ContainsFunc(f.Sample, func(row []string) bool { return table.IsWordy(row[f.source]) || table.IsWordy(row[f.target]) }) {
		return false, nil // words above ids that all have digits
	}
	recurs := errors.New("the first line is an edge")
	_, err := table.Preview(ctx, f.Table, ends, func(b *table.Batch) (struct{}, error) {
		b.DropRepeatedHeaders(ends)
		for _, c := range ends {
			for row := range b.Len() {
				if id := b.Column(c).At(row); string(id) == source || string(id) == target {
					return struct{}{}, recurs
				}
			}
		}
		return struct{}{}, nil
	})
	if err == recurs {
		return true, nil
	}
	return false, err
}
