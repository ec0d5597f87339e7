package review

import (
	"context"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/table"
)

// Truth is the accounts confirmed to be bad. All others count as honest.
type Truth struct {
	Accounts []string
	Rings    []string // beside Accounts; nil when the rings are not known
}

// TruthOptions say how to read a file of outcomes.
type TruthOptions struct {
	table.Options
	Label string // the column of outcomes, if its name does not show it
	Bad   string // the one label that means fraud, if the labels do not show it
}

var badLabels = []string{"1", "1.0", "true", "t", "yes", "y", "fraud", "fraudulent", "fraudster", "bad", "sybil", "是", "欺诈"}

// ReadTruth reads a list of bad accounts, or accounts with a label: a flag such
// as 1 and 0 or fraud and normal, or the name of a ring.
func ReadTruth(ctx context.Context, path string, options TruthOptions) (*Truth, error) {
	t, err := table.Open(path, options.Options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	account, label := max(0, event.AccountColumn(t)), t.Lookup("ring", "ring id", "community")
	if options.Label != "" {
		if label, err = t.Column(options.Label); err != nil {
			return nil, err
		}
	} else if label < 0 {
		label = outcomeColumn(t, account)
	}
	if label < 0 {
		accounts, err := event.ListAccounts(ctx, t)
		return &Truth{Accounts: accounts}, err
	}
	rows, err := t.Rows(ctx, account, label)
	if err != nil {
		return nil, err
	}
	isBad, namesRings, err := readLabels(t, label, rows, options.Bad)
	if err != nil {
		return nil, err
	}
	truth := &Truth{}
	for _, row := range rows {
		if label := strings.TrimSpace(row.Cells[1]); isBad(strings.ToLower(label)) {
			if truth.Accounts = append(truth.Accounts, row.Cells[0]); namesRings {
				truth.Rings = append(truth.Rings, label)
			}
		}
	}
	return truth, nil
}

// outcomeColumn is a column named like an outcome, or else a lone second column of flags.
func outcomeColumn(t *table.Table, account int) int {
	for c, name := range t.Columns {
		flags := len(t.Sample) > 0 && !slices.ContainsFunc(t.Sample, func(row []string) bool {
			return !isFlag(strings.ToLower(strings.TrimSpace(row[c])))
		})
		if c != account && (event.IsOutcomeName(name) && !event.LooksDated(t, c) || flags && len(t.Columns) == 2) {
			return c
		}
	}
	return -1
}

func isFlag(label string) bool {
	return event.IsHonestLabel(label) || slices.Contains(badLabels, label)
}

// readLabels tells flags from names of rings, among which 0 is a name like any other.
func readLabels(t *table.Table, column int, rows []table.Row, bad string) (isBad func(string) bool, namesRings bool, err error) {
	if bad != "" {
		return func(label string) bool { return label == strings.ToLower(bad) }, false, nil
	}
	name := table.Fold(t.Columns[column])
	labels := map[string]bool{}
	var odd *table.Row
	for i, row := range rows {
		label := strings.ToLower(strings.TrimSpace(row.Cells[1]))
		if labels[label] = true; odd == nil && !isFlag(label) {
			odd = &rows[i]
		}
	}
	ringColumn := strings.HasPrefix(name, "ring")
	switch {
	case odd == nil && !ringColumn:
		return func(label string) bool { return !event.IsHonestLabel(label) }, false, nil
	case !ringColumn && name != "community":
		return nil, false, &table.Error{File: t.Path, Line: odd.Line, Value: odd.Cells[1],
			Problem: "in column " + t.Columns[column] + " could mean bad or honest", Fix: "name the label of fraud with --bad, or call the column ring if it names rings"}
	}
	// Among numbered rings, "no ring" is -1 if that occurs, or else 0 if most rows have it.
	zeros := 0
	for _, row := range rows {
		if strings.TrimSpace(row.Cells[1]) == "0" {
			zeros++
		}
	}
	zeroIsRing := labels["-1"] || labels[""] || 2*zeros <= len(rows)
	return func(label string) bool {
		return label != "-1" && (label == "0" && zeroIsRing || !event.IsHonestLabel(label))
	}, true, nil
}
