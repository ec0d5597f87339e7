package review

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/table"
)

// Truth is the accounts confirmed to be bad. All others count as honest.
type Truth struct {
	Accounts  []string
	Rings     []string // beside Accounts; "" for none, and nil when no ring is known
	Confirmed []string // beside Accounts: when, as the file has it; nil if it does not say
	Reading   string   // how the file was understood
}

// TruthOptions say how to read a file of outcomes.
type TruthOptions struct {
	table.Options
	Label string // the column of outcomes, if its name does not show it
	Bad   string // the one label that means fraud, if the labels do not show it
}

// ReadTruth reads a list of bad accounts, or accounts with a flag (1 and 0,
// fraud and normal), with the name of their ring, or with both.
func ReadTruth(ctx context.Context, path string, options TruthOptions) (*Truth, error) {
	t, err := table.Open(ctx, path, options.Options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	named := event.AccountColumn(t)
	account := max(0, named)
	flag, ring, err := labelColumns(t, account, options)
	if err != nil {
		return nil, err
	} else if flag < 0 && ring < 0 {
		accounts, err := event.ListAccounts(ctx, t)
		return &Truth{Accounts: accounts, Reading: "every account listed is bad"}, err
	}
	if named < 0 && !table.IsWordy(t.Columns[0]) {
		t.KeepHeader()
	}
	when := t.Lookup("confirmed at", "confirmed on", "confirmed time", "confirmed date", "time", "date")
	rows, err := t.UnguardedRows(ctx, account, max(flag, 0), max(ring, 0), max(when, 0))
	if err != nil {
		return nil, err
	}
	truth, inRing := &Truth{}, ringTest(rows)
	for _, row := range rows {
		label, name := strings.TrimSpace(row.Cells[1]), strings.TrimSpace(row.Cells[2])
		bad := event.IsBadLabel(label)
		switch {
		case flag < 0:
			bad = inRing(name)
		case options.Bad != "":
			bad = strings.EqualFold(label, options.Bad)
		case !bad && !event.IsHonestLabel(label):
			return nil, &table.Error{File: t.Path, Line: row.Line, Value: label, Problem: "in column " + t.Columns[flag] + " could mean bad or honest",
				Fix: "name the label of fraud with --bad, or call the column ring if it names rings"}
		}
		if !bad {
			continue
		}
		if when >= 0 {
			truth.Confirmed = append(truth.Confirmed, strings.TrimSpace(row.Cells[3]))
		}
		if truth.Accounts = append(truth.Accounts, row.Cells[0]); ring >= 0 {
			if !inRing(name) {
				name = ""
			}
			truth.Rings = append(truth.Rings, name)
		}
	}
	if flag >= 0 {
		truth.Reading = fmt.Sprintf("column %d (%s) says which accounts are bad", flag+1, t.Columns[flag])
	} else {
		truth.Reading = "accounts with a ring in column " + t.Columns[ring] + " are bad"
	}
	return truth, nil
}

// labelColumns finds the column of flags and the column of rings; either may be -1.
func labelColumns(t *table.Table, account int, options TruthOptions) (flag, ring int, err error) {
	flags := event.FlagColumns(t, account)
	if options.Label != "" {
		if flag, err = t.Column(options.Label); err != nil {
			return 0, 0, err
		}
		flags = []int{flag}
	} else if len(flags) == 0 && options.Bad != "" {
		flags = slices.DeleteFunc(t.AllColumns(), func(c int) bool {
			return c == account || !slices.ContainsFunc(t.Sample, func(row []string) bool { return strings.EqualFold(row[c], options.Bad) })
		})
	}
	if ring = t.Lookup("ring", "ring id", "community"); slices.Contains(flags, ring) {
		ring = -1
	}
	switch {
	case len(flags) == 1:
		return flags[0], ring, nil
	case len(flags) == 0 && options.Bad == "":
		return -1, ring, nil
	}
	return 0, 0, &table.Error{File: t.Path, Line: t.HeaderLine, Problem: "it is not clear which column holds the outcome",
		Fix: "name one of " + strings.Join(t.Columns, ", ") + " with --label"}
}

// ringTest tells names of rings from "no ring". 0 is a name, unless it is most of a long list.
func ringTest(rows []table.Row) func(name string) bool {
	zeros := 0
	for _, row := range rows {
		if strings.TrimSuffix(row.Cells[2], ".0") == "0" {
			zeros++
		}
	}
	return func(name string) bool {
		if name = strings.ToLower(strings.TrimSuffix(name, ".0")); len(name) == 1 && name != "-" {
			return name != "0" || zeros < 20 || 4*zeros < 3*len(rows)
		}
		return !event.IsHonestLabel(name) && !slices.Contains([]string{"-", "-1", "na", "n/a", "nan", "null", `\n`, "<na>"}, name)
	}
}
