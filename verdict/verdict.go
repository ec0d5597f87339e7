// Package verdict keeps what analysts decide, in an SQLite file, and turns it into input for the next search.
//
// The file is a log: nothing is ever deleted, and an undone verdict stays in it, marked. Each write is on disk before it returns.
package verdict

import (
	"maps"
	"slices"
	"time"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ring"
)

// The decisions.
const (
	Confirm  = "confirm"  // a ring or an account is fraud
	Dismiss  = "dismiss"  // it is not
	Harmless = "harmless" // a value should link nobody
	Note     = "note"     // it only says something
)

// Verdict is one entry of the log. It is about a value if it has a Field, else about an account if it has one, and else about a ring.
type Verdict struct {
	ID       int64
	Decision string
	Ring     string
	Account  string
	Field    string
	Value    string // as its fingerprint
	Note     string
	By       string
	At       time.Time
	UndoneBy string
	UndoneAt time.Time // zero while it holds
	Seen     ring.Seen // for a decision on a ring: what that was then
}

// State is what the verdicts that hold add up to.
type State struct {
	Rings    *ring.Verdicts
	Accounts map[string]string  // Confirm or Dismiss
	Harmless map[[2]string]bool // by field and value
	Known    []string           // the members of confirmed rings but for those dismissed one by one, and confirmed accounts
	Allowed  []event.Allowed    // harmless values and dismissed accounts
}

// Sum takes a log, the oldest first. Of the decisions on one thing, the latest that is not undone holds.
func Sum(log []Verdict) State {
	type subject struct{ ring, account, field, value string }
	var holding []Verdict
	decided := map[subject]bool{}
	for _, v := range slices.Backward(log) {
		about := subject{"", v.Account, v.Field, v.Value}
		if about == (subject{}) {
			about.ring = v.Ring
		}
		if v.Decision != Note && v.UndoneAt.IsZero() && !decided[about] {
			decided[about], holding = true, append(holding, v)
		}
	}
	s := State{Accounts: map[string]string{}, Harmless: map[[2]string]bool{}}
	var rings []ring.Verdict
	known := map[string]bool{}
	for _, v := range slices.Backward(holding) {
		switch {
		case v.Field != "":
			s.Harmless[[2]string{v.Field, v.Value}] = true
			s.Allowed = append(s.Allowed, event.Allowed{Field: v.Field, Value: v.Value, Tentative: true})
		case v.Account == "":
			rings = append(rings, ring.Verdict{Seen: v.Seen, Confirmed: v.Decision == Confirm})
			for _, member := range v.Seen.Members { // the later ring decides, since one that merged or split has another id
				known[member] = v.Decision == Confirm
			}
		case v.Decision == Confirm:
			s.Accounts[v.Account] = Confirm
		default:
			s.Accounts[v.Account], s.Allowed = Dismiss, append(s.Allowed, event.Allowed{Field: "account", Value: v.Account, Tentative: true})
		}
	}
	for account, decision := range s.Accounts {
		known[account] = decision == Confirm
	}
	maps.DeleteFunc(known, func(_ string, bad bool) bool { return !bad })
	s.Rings, s.Known = ring.NewVerdicts(rings), slices.Sorted(maps.Keys(known))
	return s
}
