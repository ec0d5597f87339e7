package event

import (
	"cmp"

	"github.com/ringfinder/ringfinder/table"
)

// IsRuined reports whether a spreadsheet has rounded the value, which many different ones may then have in common.
func (f *Field) IsRuined(value []byte) bool {
	return table.IsRuined(value) || f.zeroed && table.EndsInZeros(value)
}

// noteRounding reports the columns of ids that a spreadsheet has rounded.
func (p *plan) noteRounding(batches []*batch) {
	joined := func(i int) (all table.Rounding) {
		for _, b := range batches {
			all.Add(b.rounding[i])
		}
		return all
	}
	// A card that ends in 0 instead of its check digit is still one card.
	zeroed := func(r table.Rounding, cards bool) string {
		if id := r.Zeroed(); !cards || len(id) != 16 {
			return id
		}
		return ""
	}
	for i, f := range p.fields {
		r := joined(i)
		id := zeroed(r, f.field.Kind == Card)
		f.field.zeroed = f.field.zeroed || id != ""
		if example := cmp.Or(r.Exponent(), id); example != "" {
			p.note("%s: %s holds values that a spreadsheet has rounded, such as %s; they link nobody, so export that column as text", p.table.Path, f.column.Name, f.field.Kind.Show(example))
		}
	}
	for i := range p.accountColumns() {
		p.zeroedAccounts = p.zeroedAccounts || zeroed(joined(len(p.fields)+i), p.AccountsAreCards) != ""
	}
}
