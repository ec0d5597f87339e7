package review

import (
	"context"
	"strconv"
	"strings"
	"sync"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/ring"
)

// Run is a saved run in memory, ready for many questions from many goroutines. It no longer needs its folder, but for Row.
type Run struct {
	*store.Run
	Rings []Ring // by rank
	// Ended has the ids of rings that are no more, each with the ring that it merged into, or "".
	Ended map[string]string

	events   *event.Events // only the accounts
	places   map[string]int
	members  [][]Listing // by ring
	alerts   [][]Alert
	facts    [][]Fact
	leads    []Listing
	listings map[int32]*Listing // by account
	accounts finder
	ties     func() *ties    // made when first needed, so that the queue shows sooner
	values   func() []finder // by field; likewise, since explaining an account looks up no value
}

// Ring is a row of rings.csv.
type Ring struct {
	ID       string  `json:"ring"`
	Rank     int     `json:"rank"`
	Score    float64 `json:"score"`
	Size     int     `json:"size"`
	Kind     string  `json:"kind"`
	Reason   string  `json:"reason"`
	Honest   string  `json:"honest_reading"`
	Grade    string  `json:"grade,omitempty"`
	Known    int     `json:"known"`
	AtRisk   string  `json:"at_risk,omitempty" doc:"with its currency"`
	Findings string  `json:"findings,omitempty"`
	Status   string  `json:"status,omitempty" doc:"new, grown, merged or unchanged"`
	Change   string  `json:"change,omitempty"`
}

// Listing is a row of members.csv, victims.csv or leads.csv.
type Listing struct {
	Account string `json:"account" doc:"its id; for a card number, its fingerprint"`
	Status  string `json:"status"`
	Rank    int    `json:"rank"`
	Role    string `json:"role,omitempty"`
	Reason  string `json:"reason"`
	Ring    string `json:"ring,omitempty"`

	number int32
}

// Alert is a row of alerts.csv.
type Alert struct {
	Ring   string `json:"ring"`
	Rank   int    `json:"rank"`
	Kind   string `json:"alert"`
	Reason string `json:"reason"`
}

// Fact is a row of evidence.csv.
type Fact struct {
	Fact         string `json:"fact"`
	Account      string `json:"account"`
	Field        string `json:"field,omitempty"`
	Value        string `json:"value,omitempty"`
	Counterparty string `json:"counterparty,omitempty"`
	Amount       string `json:"amount,omitempty" doc:"with its currency"`
	Times        int    `json:"times"`
	First        string `json:"first,omitempty"`
	Last         string `json:"last,omitempty"`
	File         string `json:"file"`
	Line         int    `json:"line"`
}

func whole(cell string) int {
	n, _ := strconv.Atoi(cell) // the store has checked it
	return n
}

// Open reads a run folder.
func Open(ctx context.Context, dir string) (*Run, error) {
	stored, err := store.OpenManifest(dir)
	if err != nil {
		return nil, err
	}
	r := &Run{Run: stored, places: map[string]int{}, listings: map[int32]*Listing{}}
	tables, jobs := make([]*store.Table, len(store.TableFiles)), []func() error{r.readIndex, func() error {
		history, err := stored.History(ctx)
		r.Ended = history.Ended
		return err
	}}
	for i, file := range store.TableFiles {
		jobs = append(jobs, func() (err error) { tables[i], err = stored.Table(ctx, file); return err })
	}
	if err := work.All(ctx, jobs...); err != nil {
		return nil, err
	}
	byName := map[string]*store.Table{}
	for _, t := range tables {
		byName[t.Name] = t
	}
	r.takeRings(byName["rings"])
	r.takeFacts(byName["evidence"], byName["alerts"])
	for _, status := range []string{Lead, Victim, Member} { // the later wins
		if err := r.takeListings(byName[status+"s"], status); err != nil {
			return nil, err
		}
	}
	r.ties, r.values = sync.OnceValue(r.newTies), sync.OnceValue(r.newValueFinders)
	return r, nil
}

func (r *Run) readIndex() error {
	if err := r.ReadIndex(); err != nil {
		return err
	}
	r.events = &event.Events{Accounts: r.Index.Accounts(), AccountsAreCards: r.Index.AccountsAreCards}
	r.accounts = newFinder(r.events.Accounts.Len(), func(a int32) []byte {
		if r.events.AccountsAreCards {
			return []byte(r.Name(a))
		}
		return r.events.Accounts.Bytes(a)
	})
	return nil
}

func (r *Run) takeRings(t *store.Table) {
	for row := range t.Rows {
		cell := func(name string) string { return t.Cell(name)(row) }
		score, _ := strconv.ParseFloat(cell("score"), 64)
		r.places[cell("ring")] = row
		r.Rings = append(r.Rings, Ring{cell("ring"), whole(cell("rank")), score, whole(cell("size")), cell("kind"), cell("reason"), cell("honest_reading"), cell("grade"),
			whole(cell("known")), strings.TrimSpace(cell("at_risk") + " " + cell("currency")), cell("findings"), cell("status"), cell("change")})
	}
	r.members, r.facts, r.alerts = make([][]Listing, len(r.Rings)), make([][]Fact, len(r.Rings)), make([][]Alert, len(r.Rings))
}

func (r *Run) takeFacts(evidence, alerts *store.Table) {
	var c []func(int) string
	for _, name := range []string{"ring", "fact", "account", "field", "value", "counterparty", "amount", "currency", "times", "first", "last", "file", "line"} {
		c = append(c, evidence.Cell(name))
	}
	for i := range evidence.Rows {
		if place, ok := r.places[c[0](i)]; ok {
			r.facts[place] = append(r.facts[place], Fact{c[1](i), c[2](i), c[3](i), c[4](i), c[5](i), strings.TrimSpace(c[6](i) + " " + c[7](i)), whole(c[8](i)), c[9](i), c[10](i), c[11](i), whole(c[12](i))})
		}
	}
	for i := range alerts.Rows {
		if place, ok := r.places[alerts.Cell("ring")(i)]; ok {
			r.alerts[place] = append(r.alerts[place], Alert{r.Rings[place].ID, place + 1, alerts.Cell("alert")(i), alerts.Cell("reason")(i)})
		}
	}
}

func (r *Run) takeListings(t *store.Table, status string) error {
	account, rank, role, reason, id := t.Cell("account"), t.Cell("rank"), t.Cell("role"), t.Cell("reason"), t.Cell(map[bool]string{true: "near_ring", false: "ring"}[status == Lead])
	all := make([]Listing, len(t.Rows))
	for i := range all {
		a := r.Find(account(i))
		place, inRing := r.places[id(i)]
		if a == ids.None || !inRing && status != Lead {
			return notAsWritten(r.Dir, t.Name+".csv", t.Rows[i].Line, account(i))
		}
		all[i] = Listing{r.Name(a), status, whole(rank(i)), role(i), reason(i), id(i), a}
		if earlier := r.listings[a]; earlier == nil || earlier.Status != status {
			r.listings[a] = &all[i]
		}
		if status == Member {
			r.members[place] = append(r.members[place], all[i])
		}
	}
	if status == Lead {
		r.leads = all
	}
	return nil
}

// Place is where a ring is among the Rings.
func (r *Run) Place(id string) (place int, listed bool) {
	place, listed = r.places[id]
	return place, listed
}

// Members lists those of the ring at a place, the oldest first.
func (r *Run) Members(place int) []Listing { return r.members[place] }

// Facts lists the evidence against the ring at a place.
func (r *Run) Facts(place int) []Fact { return r.facts[place] }

// Alerts lists those of the ring at a place.
func (r *Run) Alerts(place int) []Alert { return r.alerts[place] }

// Leads lists them by rank.
func (r *Run) Leads() []Listing { return r.leads }

// Seen is the ring at a place, as a verdict on it needs it.
func (r *Run) Seen(place int) ring.Seen {
	own := r.Rings[place]
	seen := ring.Seen{Ring: own.ID, Grade: own.Grade, Score: own.Score, Known: own.Known}
	for _, m := range r.members[place] {
		seen.Members = append(seen.Members, r.Exact(m.number))
	}
	return seen
}
