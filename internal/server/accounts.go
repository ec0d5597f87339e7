package server

import (
	"cmp"
	"context"
	"maps"
	"net/http"
	"slices"

	"github.com/danielgtaylor/huma/v2"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/review"
	"github.com/ringfinder/ringfinder/table"
	"github.com/ringfinder/ringfinder/verdict"
)

// mostTies is the most values, and the most partners, in the answer about an account.
const mostTies = 200

// Account is why an account is in a ring, or why not.
type Account struct {
	review.Explanation
	InRing      bool   `json:"in_ring" doc:"it is a member, and neither it nor its ring has been dismissed"`
	RingVerdict string `json:"ring_verdict,omitempty" enum:"open,confirmed,dismissed,reopened"`
	Verdict     string `json:"verdict,omitempty" enum:"confirm,dismiss" doc:"on the account itself"`
}

// LeadList is a page of leads.
type LeadList struct {
	Leads []review.Listing `json:"leads"`
	Paged
}

// Holders is a value and a page of the accounts that hold it, with members of rings first.
type Holders struct {
	review.Node
	Ignored  string           `json:"ignored,omitempty" doc:"why it links nobody"`
	Harmless bool             `json:"harmless"`
	Accounts []review.Listing `json:"accounts"`
	Paged
}

type ofAccount struct {
	InRun
	Account string `path:"account"`
}

// ofNode names an account, or with a field a value.
type ofNode struct {
	InRun
	Paging
	ID    string `query:"id" required:"true" doc:"an account, or a value however spelled"`
	Field string `query:"field" doc:"the value's"`
}

var (
	errNoAccount = huma.Error404NotFound("no table of this run has that account; ids are compared exactly, with their case, spaces and leading zeros")
	errNoValue   = huma.Error404NotFound("in this run, that value is neither shared nor held by a ring's member")
)

func (s *Server) addAccounts() {
	get(s, "/api/accounts/{account}", "get-account", "Why an account is in a ring, or why not", func(_ context.Context, in *ofAccount) (Account, error) {
		return s.account(in.Run, in.Account)
	})
	get(s, "/api/account", "find-account", "The same, for an id that a path cannot hold, such as ..", func(_ context.Context, in *struct {
		InRun
		ID string `query:"id" required:"true"`
	}) (Account, error) {
		return s.account(in.Run, in.ID)
	})
	get(s, "/api/leads", "list-leads", "Accounts that stand out but are in no ring", func(_ context.Context, in *pageOfRun) (list LeadList, err error) {
		run, err := s.runs.named(in.Run)
		if err == nil {
			list.Leads, list.Paged = pageOf(run.Leads(), in.Paging)
		}
		return list, err
	})
	get(s, "/api/value", "get-value", "Who holds a value", s.value)
	get(s, "/api/neighbours", "list-neighbours", "What an account shares and whom it paid, or who holds a value", s.neighbours)
	route(s, http.MethodPost, "/api/check", "check", "Check a new sign-up's identifiers against the rings", http.StatusOK, s.check)
}

func (s *Server) account(name, id string) (a Account, err error) {
	run, err := s.runs.named(name)
	if err != nil {
		return a, err
	}
	number := run.Find(id)
	if number == ids.None {
		return a, errNoAccount
	}
	a.Explanation, a.Verdict = *run.Explain(number, mostTies), run.book.view().state().Accounts[run.Exact(number)]
	if a.Ring != nil {
		place, _ := run.Place(a.Ring.ID)
		standing := run.standings().of[place]
		a.RingVerdict, a.InRing = standing.Verdict, a.Status == review.Member && standing.counts() && a.Verdict != verdict.Dismiss
	}
	return a, nil
}

func (run *served) valueOf(field, text string) (review.Held, error) {
	found, _ := run.Lookup(field, text)
	if found == nil {
		return review.Held{}, errNoValue
	}
	return found[0], nil
}

func (run *served) isHarmless(h review.Held) bool {
	return run.book.view().state().Harmless[[2]string{h.Field, h.Fingerprint}]
}

func (s *Server) value(_ context.Context, in *ofNode) (out Holders, err error) {
	run, err := s.runs.named(in.Run)
	if err != nil {
		return out, err
	}
	h, err := run.valueOf(in.Field, in.ID)
	if err != nil {
		return out, err
	}
	accounts, paged := pageOf(run.Holders(h), in.Paging)
	out = Holders{h.Node(), h.LeftOut, run.isHarmless(h), make([]review.Listing, len(accounts)), paged}
	for i, account := range accounts {
		out.Accounts[i] = run.Listed(account)
	}
	return out, nil
}

func (s *Server) neighbours(_ context.Context, in *ofNode) (*review.Neighbourhood, error) {
	run, err := s.runs.named(in.Run)
	if err != nil {
		return nil, err
	} else if in.Field != "" {
		h, err := run.valueOf(in.Field, in.ID)
		return run.AroundValue(h, in.Limit), err
	}
	account := run.Find(in.ID)
	if account == ids.None {
		return nil, errNoAccount
	}
	return run.AroundAccount(account, in.Limit), nil
}

// SignUp is the identifiers of an account that the run need not have.
type SignUp struct {
	Identifiers map[string]string `json:"identifiers" minProperties:"1" maxProperties:"64" doc:"by the name of a field or a column, or by kind: device, ip, card, phone, email, address"`
}

// Hit is one identifier that members of a ring hold.
type Hit struct {
	Field   string     `json:"field"`
	Value   string     `json:"value" doc:"masked if it is a card number"`
	Members int        `json:"members" doc:"of the ring, that hold it"`
	Holders int        `json:"holders" doc:"all accounts that do; many more than the members is a public place"`
	Exact   bool       `json:"exact" doc:"false for a card number, which is matched by its fingerprint"`
	Ring    QueuedRing `json:"ring"`
}

// Check is what a sign-up has in common with the rings.
type Check struct {
	Match   bool     `json:"match" doc:"members of one ring are at least half of the holders of an identifier"`
	Hits    []Hit    `json:"hits" doc:"at most 100: those that make a match first, and then by rank. Dismissed rings and members, and harmless values, are left out"`
	Unknown []string `json:"unknown_fields" doc:"names that the run has no field for, so they were not checked"`
}

func (h Hit) tells() bool { return 2*h.Members >= h.Holders }

func (s *Server) check(_ context.Context, in *struct {
	InRun
	Body SignUp
}) (Check, error) {
	run, err := s.runs.named(in.Run)
	if err != nil {
		return Check{}, err
	}
	c := Check{Unknown: []string{}}
	for _, name := range slices.Sorted(maps.Keys(in.Body.Identifiers)) {
		found, known := run.Lookup(name, in.Body.Identifiers[name])
		if !known {
			c.Unknown = append(c.Unknown, table.MaskCards(name))
		}
		for _, h := range found {
			c.Hits = append(c.Hits, run.hitsOf(h)...)
		}
	}
	if len(c.Unknown) == len(in.Body.Identifiers) {
		return c, huma.Error422UnprocessableEntity("the run has none of those fields, so nothing was checked; /api/overview lists its own")
	}
	weak := func(h Hit) int {
		if h.tells() {
			return 0
		}
		return 1
	}
	slices.SortStableFunc(c.Hits, func(a, b Hit) int { return cmp.Or(weak(a)-weak(b), a.Ring.Rank-b.Ring.Rank) })
	c.Hits, _ = pageOf(c.Hits, Paging{Limit: 100})
	c.Match = slices.ContainsFunc(c.Hits, Hit.tells)
	return c, nil
}

func (run *served) hitsOf(h review.Held) (hits []Hit) {
	if h.LeftOut != "" || run.isHarmless(h) {
		return nil
	}
	members, standings := map[int]int{}, run.standings()
	for _, account := range h.Holders {
		if place, isMember := run.RingOf(account); isMember && standings.of[place].counts() && standings.state().Accounts[run.Exact(account)] != verdict.Dismiss {
			members[place]++
		}
	}
	for place, count := range members {
		hits = append(hits, Hit{h.Field, h.Shown(), count, len(h.Holders), !event.IsFingerprint(h.Fingerprint), run.queued(place)})
	}
	return hits
}
