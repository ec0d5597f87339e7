package event

import (
	"context"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// AccountColumn finds the column of a list that holds accounts, or returns -1.
func AccountColumn(t *table.Table) int {
	if c := t.Lookup("account"); c >= 0 {
		return c
	}
	v := vocabularyOnce()
	if c := slices.IndexFunc(t.Columns, func(name string) bool { return v.account.MatchString(spaced(name)) }); c >= 0 {
		return c
	} else if v.weakAccount.MatchString(spaced(t.Columns[0])) {
		return 0
	}
	return -1
}

// ReadAccounts reads a list of accounts: the column account, or else the first,
// with or without a header.
func ReadAccounts(ctx context.Context, path string, options table.Options) ([]string, error) {
	t, err := table.Open(ctx, path, options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	return ListAccounts(ctx, t)
}

// ListAccounts is ReadAccounts on an open table.
func ListAccounts(ctx context.Context, t *table.Table) ([]string, error) {
	column := AccountColumn(t)
	if err := refuseMixedLabels(t, max(0, column)); err != nil {
		return nil, err
	}
	if column < 0 {
		column = 0
		t.AsList()
	}
	rows, err := t.UnguardedRows(ctx, column)
	var accounts []string
	for _, row := range rows {
		if row.Cells[0] != "" {
			accounts = append(accounts, row.Cells[0])
		}
	}
	return accounts, err
}

// refuseMixedLabels catches a file of outcomes given as a list of bad accounts.
func refuseMixedLabels(t *table.Table, account int) error {
	for _, c := range FlagColumns(t, account) {
		for _, row := range t.Sample {
			if strings.TrimSpace(row[c]) != "" && IsHonestLabel(row[c]) {
				return &table.Error{File: t.Path, Value: row[account], Problem: "is listed with " + t.Columns[c] + " " + row[c] + ", yet every account here would count as bad",
					Fix: "keep only the confirmed bad accounts, or drop that column"}
			}
		}
	}
	return nil
}

// FlagColumns lists the columns that seem to say, yes or no, whether each account is bad.
func FlagColumns(t *table.Table, account int) []int {
	return slices.DeleteFunc(t.AllColumns(), func(c int) bool {
		name, values := table.Fold(t.Columns[c]), headSample(t, c)
		if c == account || strings.HasPrefix(name, "ring") {
			return true
		}
		some := func(is func(string) bool) bool {
			return slices.ContainsFunc(values.values, func(v hashed) bool { return is(v.text) })
		}
		honest, bad := some(IsHonestLabel) || t.Columns[c] == "0", some(IsBadLabel) || IsBadLabel(t.Columns[c]) && !table.IsWordy(t.Columns[account])
		others := some(func(label string) bool { return !IsHonestLabel(label) && !IsBadLabel(label) })
		switch {
		case name == "community": // it names rings, unless all its labels are flags
			return others
		case honest && bad && !others, some(func(label string) bool { return tellingLabels[strings.ToLower(label)] }):
			return false
		case slices.Contains([]string{"label", "class", "outcome", "verdict"}, name) && len(values.values) > 1:
			return false
		}
		return !((honest || bad) && (vocabularyOnce().outcome.MatchString(spaced(t.Columns[c])) || name == "bad" || len(t.Columns) == 2))
	})
}

var (
	honestLabels = setOf("", "0", "0.0", "false", "f", "no", "n", "normal", "legit", "legitimate", "good", "honest", "clean", "benign", "genuine", "ok", "none",
		"not fraud", "not_fraud", "non-fraud", "nonfraud", "cleared", "negative", "false positive", "否", "正常")
	badLabels     = setOf("1", "1.0", "true", "t", "yes", "y", "fraud", "fraudulent", "fraudster", "bad", "sybil", "confirmed", "positive", "是", "欺诈")
	tellingLabels = setOf("normal", "legit", "legitimate", "honest", "benign", "genuine", "not fraud", "not_fraud", "cleared", "false positive", "正常") // outcomes, whatever their column is called
)

// IsHonestLabel reports whether an outcome says "not fraud".
func IsHonestLabel(label string) bool { return honestLabels[strings.ToLower(strings.TrimSpace(label))] }

// IsBadLabel reports whether an outcome says "fraud".
func IsBadLabel(label string) bool { return badLabels[strings.ToLower(strings.TrimSpace(label))] }

// FindAccounts numbers ids. One that no account has exactly may have gained or lost a guard against formulas on its way.
// Those that are not in the list are ids.None.
func FindAccounts(accounts *ids.List, wanted []string) []int32 {
	forms, owners := slices.Clone(wanted), []int{}
	for i, id := range wanted {
		for _, form := range table.OtherGuarding(id) {
			forms, owners = append(forms, form), append(owners, i)
		}
	}
	found := accounts.Find(forms...)
	for form, i := range owners {
		if found[i] == ids.None {
			found[i] = found[len(wanted)+form]
		}
	}
	return found[:len(wanted)]
}
