package event

import (
	"context"
	"net/netip"
	"strings"

	"github.com/ringfinder/ringfinder/table"
)

// Allowed is a value or an account known to be harmless.
type Allowed struct {
	// Field is the link column to which Value belongs, or "account". Left
	// empty, Value is allowed wherever it appears.
	Field string `json:"field,omitempty"`
	Value string `json:"value"` // for IPs it may be a range, such as 10.1.0.0/16
	// Tentative marks an entry that may be none, such as a header. It is not reported if it matches nothing.
	Tentative bool `json:"-"`
}

// ReadAllowed reads an allow list: one value a line; or the columns field and
// value; or columns named account or like the link columns.
func ReadAllowed(ctx context.Context, path string, options table.Options) ([]Allowed, error) {
	t, err := table.Open(ctx, path, options)
	if err != nil {
		return nil, err
	}
	defer t.Close()
	value, field := t.Lookup("value", "values", "值"), t.Lookup("field", "column", "kind", "type", "字段")
	var columns []int
	var fields []string
	for c, name := range t.Columns {
		kind, _ := kindByName(spaced(name))
		switch {
		case c == value:
			columns, fields = append(columns, c), append(fields, "")
		case vocabularyOnce().account.MatchString(spaced(name)):
			columns, fields = append(columns, c), append(fields, roleAccount)
		case kind != "" && table.IsWordy(name):
			columns, fields = append(columns, c), append(fields, name)
		}
	}
	if columns == nil || value < 0 && (columns[0] > 0 && (!table.IsWordy(t.Columns[0]) || strings.Contains(fields[0], " ")) || len(t.Columns) == 1 && fields[0] != roleAccount) {
		return readPlainList(ctx, t)
	}
	if field >= 0 && value >= 0 {
		columns = append(columns, field)
	}
	rows, err := t.UnguardedRows(ctx, columns...)
	var allowed []Allowed
	for _, row := range rows {
		for i, name := range fields {
			if columns[i] == value && field >= 0 {
				name = strings.TrimSpace(row.Cells[len(fields)])
			}
			if row.Cells[i] != "" {
				allowed = append(allowed, Allowed{Field: name, Value: row.Cells[i]})
			}
		}
	}
	return allowed, err
}

// readPlainList takes the first cell of each line, and also the whole line: what
// follows a comma may be a remark, or the rest of an address.
func readPlainList(ctx context.Context, t *table.Table) (allowed []Allowed, err error) {
	t.AsList()
	rows, err := t.UnguardedRows(ctx, t.AllColumns()...)
	for i, row := range rows {
		mayBeAddress := len(row.Cells) > 1 && row.Cells[1] != "" && strings.Contains(strings.TrimSpace(row.Cells[0]), " ")
		allowed = append(allowed, Allowed{Value: row.Cells[0], Tentative: mayBeAddress || i == 0 && table.IsWordy(row.Cells[0])})
		if mayBeAddress {
			allowed = append(allowed, Allowed{Value: strings.Join(row.Cells, ","), Tentative: true})
		}
	}
	return allowed, err
}

// Key is the form in which the entry, or a normal value, is compared within a field.
func (f *Field) Key(value []byte) string {
	if f.Kind == Address {
		return string(appendUnspaced(nil, value))
	}
	return string(value)
}

// AppliesToAccounts reports whether the entry may name an account.
func (a Allowed) AppliesToAccounts() bool {
	return a.Field == "" || vocabularyOnce().account.MatchString(spaced(a.Field))
}

// AppliesTo reports whether the entry may name a value of f.
func (a Allowed) AppliesTo(f *Field) bool {
	if a.Field == "" || table.Fold(a.Field) == "value" || a.Field == f.Name {
		return true
	}
	for _, c := range f.Columns {
		if table.Fold(c.Name) == table.Fold(a.Field) {
			return true
		}
	}
	kind, rest := kindByName(spaced(a.Field))
	return kind == f.Kind && kind != Other && rest == ""
}

// Range returns the IP range that the entry names, if it is one.
func (a Allowed) Range() (netip.Prefix, bool) {
	prefix, err := netip.ParsePrefix(strings.TrimSpace(a.Value))
	return prefix, err == nil
}
