// Package review answers questions about a saved run: why an account is or is
// not in a ring, and how the run compares with confirmed outcomes. It needs only
// the run folder, not the input.
package review

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/table"
)

// Explanation is all that a run knows about one account.
type Explanation struct {
	Account string `json:"account"`
	Status  string `json:"status"` // Member, Victim, Lead or Unlisted
	Known   bool   `json:"known"`
	Reason  string `json:"reason"`
	Rank    int    `json:"rank,omitempty"`
	Role    string `json:"role,omitempty"`
	Ring    *Ring  `json:"ring,omitempty"` // its own, the one it paid, or the one that a lead's link leads to

	Shared   []SharedValue `json:"shared"`   // the most private first
	Partners []string      `json:"partners"` // accounts that it paid or was paid by
}

// Where an account stands in a run.
const (
	Member   = "member"
	Victim   = "victim"
	Lead     = "lead"
	Unlisted = "unlisted"
)

// Ring is a row of rings.csv.
type Ring struct {
	ID       string  `json:"ring"`
	Rank     int     `json:"rank"`
	Score    float64 `json:"score"`
	Kind     string  `json:"kind"`
	Reason   string  `json:"reason"`
	Honest   string  `json:"honest_reading"`
	Grade    string  `json:"grade,omitempty"`
	AtRisk   string  `json:"at_risk,omitempty"` // with its currency
	Findings string  `json:"findings,omitempty"`
}

// SharedValue is a value that the account holds with others.
type SharedValue struct {
	Field   string   `json:"field"`
	Value   string   `json:"value"`
	Others  int      `json:"other_accounts"`
	Some    []string `json:"for_example"`
	Ignored string   `json:"ignored,omitempty"` // why it links nobody
	Source  string   `json:"source,omitempty"`  // file:line, where it is evidence against a ring
}

// Explain says why the account is in a ring of the run in dir, or why not.
func Explain(ctx context.Context, dir, account string) (*Explanation, error) {
	run, err := store.Open(dir)
	if err != nil {
		return nil, err
	}
	accounts := &event.Events{Accounts: run.Index.Accounts(), AccountsAreCards: run.Index.AccountsAreCards}
	a := event.FindAccounts(accounts.Accounts, []string{account})[0]
	if a == ids.None {
		return nil, fmt.Errorf("no table of the run %s has the account %q; ids are compared exactly, with their case, spaces and leading zeros", dir, accounts.Mask(account))
	}
	x := &Explanation{Account: accounts.Label(a), Status: Unlisted, Known: slices.Contains(run.Index.Known, a)}
	x.listTies(run.Index, accounts, a)
	if err := x.findListing(ctx, run, accounts.Accounts.At(a)); err != nil {
		return nil, err
	}
	switch x.Status {
	case Unlisted:
		x.Reason = x.whyNot(slices.Contains(run.Index.Allowed, a))
	case Member:
		err = x.citeSources(ctx, run)
	}
	return x, err
}

func (x *Explanation) listTies(index *store.Index, accounts *event.Events, a int32) {
	const examples = 3
	x.Shared, x.Partners = []SharedValue{}, []string{}
	for v := range index.Values {
		if _, holds := slices.BinarySearch(v.Holders, a); holds {
			s := SharedValue{Field: v.Field, Value: string(v.Text), Others: len(v.Holders) - 1, Ignored: v.LeftOut}
			for _, other := range v.Holders[:min(len(v.Holders), examples+1)] {
				if other != a && len(s.Some) < examples {
					s.Some = append(s.Some, accounts.Label(other))
				}
			}
			x.Shared = append(x.Shared, s)
		}
	}
	slices.SortStableFunc(x.Shared, func(a, b SharedValue) int { return cmp.Compare(a.Others, b.Others) })
	for i, first := range index.PairA {
		if second := index.PairB[i]; first == a || second == a {
			x.Partners = append(x.Partners, accounts.Label(first^second^a))
		}
	}
	slices.Sort(x.Partners)
}

func (x *Explanation) findListing(ctx context.Context, run *store.Run, id string) error {
	row, err := findRow(ctx, run, store.MembersFile, id, "account", "rank", "reason", "ring", "role")
	if row != nil {
		x.Status, x.Role = Member, row[4]
	}
	if row == nil && err == nil && run.Manifest.Counts.Victims > 0 {
		if row, err = findRow(ctx, run, store.VictimsFile, id, "account", "rank", "reason", "ring"); row != nil {
			x.Status = Victim
		}
	}
	if row == nil && err == nil {
		if row, err = findRow(ctx, run, store.LeadsFile, id, "account", "rank", "reason", "near_ring"); row != nil {
			x.Status = Lead
		}
	}
	if row == nil {
		return err
	}
	x.Rank, _ = strconv.Atoi(row[1])
	x.Reason = row[2]
	if row, err = findRow(ctx, run, store.RingsFile, row[3], "ring", "rank", "score", "kind", "reason", "honest_reading"); row != nil {
		x.Ring = &Ring{ID: row[0], Kind: row[3], Reason: row[4], Honest: row[5]}
		x.Ring.Rank, _ = strconv.Atoi(row[1])
		x.Ring.Score, _ = strconv.ParseFloat(row[2], 64)
		// The earliest runs lack these columns.
		if row, _ = findRow(ctx, run, store.RingsFile, row[0], "ring", "grade", "at_risk", "currency", "findings"); row != nil {
			x.Ring.Grade, x.Ring.AtRisk, x.Ring.Findings = row[1], strings.TrimSpace(row[2]+" "+row[3]), row[4]
		}
	}
	return err
}

// findRow returns the row whose first named column is key, or nil.
func findRow(ctx context.Context, run *store.Run, file, key string, columns ...string) ([]string, error) {
	rows, err := run.Rows(ctx, file, columns...)
	if at := slices.IndexFunc(rows, func(row table.Row) bool { return row.Cells[0] == key }); at >= 0 {
		return rows[at].Cells, nil
	}
	return nil, err
}

func (x *Explanation) citeSources(ctx context.Context, run *store.Run) error {
	rows, err := run.Rows(ctx, store.EvidenceFile, "account", "field", "value", "file", "line")
	for _, row := range rows {
		for i := 0; row.Cells[0] == x.Account && i < len(x.Shared); i++ {
			if s := &x.Shared[i]; s.Field == row.Cells[1] && s.Value == row.Cells[2] {
				s.Source = row.Cells[3] + ":" + row.Cells[4]
			}
		}
	}
	return err
}

func (x *Explanation) whyNot(allowed bool) string {
	counted := slices.ContainsFunc(x.Shared, func(s SharedValue) bool { return s.Ignored == "" })
	switch {
	case allowed:
		return "It is on the allow list, or its id stands for no one account, so it links nobody."
	case x.Known:
		return "It was given as known to be bad, so it is not listed again as a lead, and its ties make no ring."
	case len(x.Shared)+len(x.Partners) == 0:
		return "It shares no identifier with any other account, has no transfers, and is in step with no group."
	case !counted && len(x.Partners) == 0:
		return "All that it shares is ignored: placeholders, or values on the allow list."
	}
	return "Its ties are ordinary: of a kind that many accounts in this data have, and not oddly close in time."
}
