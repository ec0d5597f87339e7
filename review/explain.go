// Package review answers questions about a saved run: why an account is or is
// not in a ring, and how the run compares with confirmed outcomes. It needs only
// the run folder, not the input.
package review

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strconv"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/sorted"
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
	// More counts the values and partners that there was no room for.
	More int `json:"more,omitempty"`
}

// Where an account stands in a run.
const (
	Member   = "member"
	Victim   = "victim"
	Lead     = "lead"
	Unlisted = "unlisted"
)

// SharedValue is a value that the account holds with others.
type SharedValue struct {
	Field       string   `json:"field"`
	Value       string   `json:"value"`
	Fingerprint string   `json:"fingerprint,omitempty"` // if the value is masked
	Others      int      `json:"other_accounts"`
	Some        []string `json:"for_example"`
	Ignored     string   `json:"ignored,omitempty"` // why it links nobody
	Source      string   `json:"source,omitempty"`  // file:line, where it is evidence against a ring
}

// Explain says why the account is in a ring of the run in dir, or why not.
func Explain(ctx context.Context, dir, account string) (*Explanation, error) {
	run, err := Open(ctx, dir)
	if err != nil {
		return nil, err
	}
	a := run.Find(account)
	if a == ids.None {
		return nil, fmt.Errorf("no table of the run %s has the account %q; ids are compared exactly, with their case, spaces and leading zeros", dir, run.events.Mask(account))
	}
	return run.Explain(a, math.MaxInt), nil
}

// Explain lists at most so many values, and as many partners.
func (r *Run) Explain(account int32, most int) *Explanation {
	l := r.Listed(account)
	x := &Explanation{Account: l.Account, Status: l.Status, Known: sorted.Has(r.Index.Known, account), Reason: l.Reason, Rank: l.Rank, Role: l.Role, Shared: []SharedValue{}, Partners: []string{}}
	for h := range r.sharedBy(account) {
		if len(x.Shared) < most {
			x.Shared = append(x.Shared, r.sharedValue(h, account))
		} else {
			x.More++
		}
	}
	slices.SortStableFunc(x.Shared, func(a, b SharedValue) int { return cmp.Compare(a.Others, b.Others) })
	partners, count := r.partnersOf(account, most)
	for _, partner := range partners {
		x.Partners = append(x.Partners, r.Name(partner))
	}
	slices.Sort(x.Partners)
	x.More += count - len(partners)
	if place, ok := r.places[l.Ring]; ok {
		if x.Ring = &r.Rings[place]; l.Status == Member {
			x.citeSources(r.ties().cited[cited{place, r.events.Label(account)}])
		}
	}
	if l.Status == Unlisted {
		x.Reason = x.whyNot(sorted.Has(r.Index.Allowed, account))
	}
	return x
}

func (r *Run) sharedValue(h Held, account int32) SharedValue {
	const examples = 3
	s := SharedValue{Field: h.Field, Value: string(h.Text), Others: len(h.Holders) - 1, Ignored: h.LeftOut}
	if h.Fingerprint != s.Value {
		s.Fingerprint = h.Fingerprint
	}
	for _, other := range h.Holders[:min(len(h.Holders), examples+1)] {
		if other != account && len(s.Some) < examples {
			s.Some = append(s.Some, r.Name(other))
		}
	}
	return s
}

func (x *Explanation) citeSources(facts []*Fact) {
	for _, f := range facts {
		for i := range x.Shared {
			if s := &x.Shared[i]; s.Field == f.Field && s.Value == f.Value {
				s.Source = f.File + ":" + strconv.Itoa(f.Line)
			}
		}
	}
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
