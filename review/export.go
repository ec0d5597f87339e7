package review

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/table"
)

// ExportOptions say how much of a run to hand on.
type ExportOptions struct {
	Top  int    // only the first so many ranks; 0 is all
	Ring string // only this ring, and the leads next to it; "" is all
	// ForPeople masks account ids that are card numbers. A run's own tables keep them, as keys.
	ForPeople bool
}

// TableNames lists the tables of a run.
func TableNames() (names []string) {
	for _, file := range store.TableFiles {
		names = append(names, strings.TrimSuffix(file, ".csv"))
	}
	return names
}

// Tables reads the named tables of a run, with exact values and typed columns, to be written in any format.
func Tables(ctx context.Context, dir string, options ExportOptions, names ...string) ([]table.Sheet, error) {
	tables, err := readTables(ctx, dir, options, names...)
	sheets := make([]table.Sheet, len(tables))
	for i, t := range tables {
		sheets[i] = t.Sheet()
	}
	return sheets, err
}

func readTables(ctx context.Context, dir string, options ExportOptions, names ...string) (tables []*store.Table, err error) {
	run, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !slices.Contains(TableNames(), name) {
			return nil, fmt.Errorf("%q is not a table of a run; choose from %s", name, strings.Join(TableNames(), ", "))
		}
		t, err := run.Table(ctx, name+".csv")
		if err != nil {
			return nil, err
		}
		if rank := slices.Index(t.Columns, "rank"); options.Top > 0 && rank >= 0 {
			t.Rows = slices.DeleteFunc(t.Rows, func(row table.Row) bool {
				n, _ := strconv.Atoi(row.Cells[rank])
				return n > options.Top
			})
		}
		if own := max(slices.Index(t.Columns, "ring"), slices.Index(t.Columns, "near_ring")); options.Ring != "" {
			t.Rows = slices.DeleteFunc(t.Rows, func(row table.Row) bool { return own < 0 || row.Cells[own] != options.Ring })
		}
		for c, column := range t.Columns {
			if options.ForPeople && run.Index.AccountsAreCards && (column == "account" || column == "linked_to") {
				for _, row := range t.Rows {
					row.Cells[c] = table.MaskLongNumbers(row.Cells[c])
				}
			}
		}
		tables = append(tables, t)
	}
	return tables, nil
}
