package event

import (
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

var totalWords = setOf("total", "total:", "totals", "grand total", "sum", "合计", "总计")

// findOddAccounts notes ids that look like mistakes, and sets NoAccounts. It also notices card numbers among them.
func (r *reader) findOddAccounts() {
	var padded, ruined, standIns, totals []int32
	var buffer [80]byte
	for a := range int32(r.Accounts.Len()) {
		id := r.Accounts.Bytes(a)
		switch {
		case table.IsRuined(id) || r.zeroedAccounts && table.EndsInZeros(id):
			ruined = append(ruined, a)
		case len(id) < 20 && (placeholderWords[string(appendLower(buffer[:0], id))] || strings.EqualFold(string(id), "guest")):
			standIns = append(standIns, a)
		case len(id) < 20 && totalWords[string(appendLower(buffer[:0], id))]:
			totals = append(totals, a)
		case table.IsPadded(id):
			padded = append(padded, a)
		}
	}
	r.AccountsAreCards = r.AccountsAreCards || table.MostlyCards(r.Accounts.Len(), r.Accounts.Bytes)
	if len(padded) > 0 {
		r.note("there are spaces around %s, such as %q; ids are compared exactly, so trim them if that is a mistake", words.Count(len(padded), "account id"), r.Label(padded[0]))
	}
	if r.NoAccounts = ruined; len(ruined) > 0 {
		r.note("a spreadsheet has rounded %s, such as %s; they link nobody, so export that column as text", words.Count(len(ruined), "account id"), r.Label(ruined[0]))
	}
	for _, a := range totals {
		if slices.ContainsFunc(r.Tables, func(t *Table) bool { return t.Rows() > 0 && slices.Index(t.Accounts, a) == t.Rows()-1 }) {
			r.NoAccounts = append(r.NoAccounts, a)
			r.note("the last row, of the account %q, seems to be a total, so it links nobody", r.Label(a))
		}
	}
	for _, a := range standIns {
		if r.standsForNobody(a) {
			r.NoAccounts = append(r.NoAccounts, a)
			r.note("the account %q seems to stand for no account, so it links nobody", r.Label(a))
		}
	}
}

// standsForNobody tells NULL from a user who chose that name: it never acts, or has far too many rows.
func (r *reader) standsForNobody(account int32) bool {
	const timesUsual = 10
	acts, rows, all := 0, 0, 0
	for _, t := range r.Tables {
		all += t.Rows()
		for row, a := range t.Accounts {
			if a == account {
				acts++
			}
			if a == account || t.Counterparties != nil && t.Counterparties[row] == account {
				rows++
			}
		}
	}
	return acts == 0 || rows*r.Accounts.Len() > timesUsual*all
}
