package event

import (
	"context"
	"net/netip"
	"strings"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/table"
)

// AccountColumn finds the column of a list that holds accounts, or returns -1.
func AccountColumn(t *table.Table) int {
	if c := t.Lookup("account"); c >= 0 {
		return c
	}
	for c, name := range t.Columns {
		if w := words(name); vocabularyOnce().account.MatchString(w) || c == 0 && vocabularyOnce().weakAccount.MatchString(w) {
			return c
		}
	}
	return -1
}

// ReadAccounts reads a list of accounts: the column account, or else the first,
// with or without a header.
func ReadAccounts(ctx context.Context, path string, options table.Options) ([]string, error) {
	t, err := table.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	return ListAccounts(ctx, t)
}

// ListAccounts is ReadAccounts on an open table.
func ListAccounts(ctx context.Context, t *table.Table) ([]string, error) {
	column := AccountColumn(t)
	if column < 0 {
		column = 0
		t.KeepHeader()
	}
	if err := refuseMixedLabels(t, column); err != nil {
		return nil, err
	}
	rows, err := t.Rows(ctx, column)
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
	for c, name := range t.Columns {
		if c == account || !IsOutcomeName(name) || table.Fold(name) == "ring" {
			continue
		}
		for _, row := range t.Sample {
			if label := strings.ToLower(row[c]); label != "" && IsHonestLabel(label) && (label != "0" || table.Fold(name) != "community") {
				return &table.Error{File: t.Path, Value: row[account], Problem: "is listed with " + name + " " + row[c] + ", yet every account here would count as bad",
					Fix: "keep only the confirmed bad accounts, or drop that column"}
			}
		}
	}
	return nil
}

// IsOutcomeName reports whether a column seems to say which accounts are bad.
func IsOutcomeName(name string) bool {
	return vocabularyOnce().outcome.MatchString(words(name)) || table.Fold(name) == "community" || table.Fold(name) == "bad"
}

// LooksDated reports whether a column holds dates.
func LooksDated(t *table.Table, column int) bool { return sampleOf(t, column).mostly(table.IsTime) }

var honestLabels = setOf("", "0", "0.0", "false", "f", "no", "n", "normal", "legit", "legitimate", "good", "honest", "clean", "benign", "genuine", "ok", "none", "否", "正常")

// IsHonestLabel reports whether a lower-case outcome says "not fraud".
func IsHonestLabel(label string) bool { return honestLabels[label] }

// FindAccounts numbers ids that may have been copied from a guarded result file.
// Those that are not in the list are ids.None.
func FindAccounts(accounts *ids.List, wanted []string) []int32 {
	forms := append(make([]string, 0, 2*len(wanted)), wanted...)
	for _, id := range wanted {
		forms = append(forms, string(table.Unguard([]byte(id))))
	}
	found := accounts.Find(forms...)
	for i, unguarded := range found[len(wanted):] {
		if unguarded != ids.None {
			found[i] = unguarded
		}
	}
	return found[:len(wanted)]
}

// Allowed is a value or an account known to be harmless.
type Allowed struct {
	// Field is the link column to which Value belongs, or "account". Left
	// empty, Value is allowed wherever it appears.
	Field string `json:"field,omitempty"`
	Value string `json:"value"` // for IPs it may be a range, such as 10.1.0.0/16
}

// ReadAllowed reads an allow list: one value a line; or the columns field and
// value; or columns named account or like the link columns.
func ReadAllowed(ctx context.Context, path string, options table.Options) ([]Allowed, error) {
	t, err := table.Open(path, options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	value, field := t.Lookup("value", "values", "值"), t.Lookup("field", "column", "kind", "type", "字段")
	var columns []int
	var fields []string
	for c, name := range t.Columns {
		kind, _ := kindByName(words(name))
		switch {
		case c == value:
			columns, fields = append(columns, c), append(fields, "")
		case vocabularyOnce().account.MatchString(words(name)):
			columns, fields = append(columns, c), append(fields, roleAccount)
		case kind != "" && !strings.ContainsAny(name, "0123456789@."):
			columns, fields = append(columns, c), append(fields, name)
		}
	}
	if columns == nil || len(t.Columns) == 1 && fields[0] != "" && fields[0] != roleAccount {
		columns, fields = []int{0}, []string{""}
		t.KeepHeader() // it may be a value, such as device-kiosk; if not, it matches nothing
	}
	if field >= 0 && value >= 0 {
		columns = append(columns, field)
	}
	rows, err := t.Rows(ctx, columns...)
	var allowed []Allowed
	for _, row := range rows {
		for i, name := range fields {
			if columns[i] == value && field >= 0 {
				name = strings.TrimSpace(row.Cells[len(fields)])
			}
			if row.Cells[i] != "" {
				allowed = append(allowed, Allowed{name, row.Cells[i]})
			}
		}
	}
	return allowed, err
}

// AppliesToAccounts reports whether the entry may name an account.
func (a Allowed) AppliesToAccounts() bool {
	return a.Field == "" || vocabularyOnce().account.MatchString(words(a.Field))
}

// AppliesTo reports whether the entry may name a value of f.
func (a Allowed) AppliesTo(f *Field) bool {
	if a.Field == "" || table.Fold(a.Field) == "value" {
		return true
	}
	for _, c := range f.Columns {
		if table.Fold(c.Name) == table.Fold(a.Field) {
			return true
		}
	}
	kind, rest := kindByName(words(a.Field))
	return kind == f.Kind && kind != Other && rest == ""
}

// Range returns the IP range that the entry names, if it is one.
func (a Allowed) Range() (netip.Prefix, bool) {
	prefix, err := netip.ParsePrefix(strings.TrimSpace(a.Value))
	return prefix, err == nil
}
