// Package pattern finds groups by what their accounts do, not by what they share:
// acting in lockstep, crowding onto the same targets, and moving money together.
//
// Each search proposes groups and says how surprising they are, in the nats that
// links are weighed in. Package ring merges them and scores them on one scale.
package pattern

import (
	"cmp"
	"context"
	"slices"
	"sync"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/work"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

// Kind is the shape of a pattern.
type Kind string

// The kinds.
const (
	Burst       Kind = "sign-up burst"
	Lockstep    Kind = "lockstep"
	DenseBlock  Kind = "dense block"
	Cycle       Kind = "money cycle"
	FanIn       Kind = "fan-in"
	FanOut      Kind = "fan-out"
	PassThrough Kind = "pass-through"
	Split       Kind = "split payments"
	PaymentCore Kind = "payment core"
)

// OnTargets reports whether the pattern is one of acting on targets, not of moving money.
func (k Kind) OnTargets() bool { return k == Lockstep || k == DenseBlock }

// Role is a member's part in a pattern. Where patterns differ, the higher stands.
type Role uint8

// The roles.
const (
	Core Role = iota
	Collector
	Mule
)

// Pattern is a group of accounts that behaves oddly.
type Pattern struct {
	Kind    Kind
	Clue    link.Clue // what found it
	Members []Member  // sorted by account
	Victims []int32   // sorted; they paid in, and did nothing else
	// Strength is the surprise of one piece of evidence, such as one mule's dealings,
	// on the scale of a link's weight. Pieces is how many there are.
	Strength, Pieces float64
	Soft             bool          // honest groups often have this shape, so it makes no ring strong
	Payments         []Payment     // those that make the pattern, in time order
	Waves            []Wave        // in time order
	Field            *link.Sharing // with Value, what the accounts of a burst were opened on
	Value            int32
	Depth            int // of a payment core: how many of the others each member deals with

	indexed sync.Once
	deeds   map[int32][]int32 // by account: its places in Payments or in Waves
}

// Member is an account's part in a pattern.
type Member struct {
	Account  int32
	With     int32 // the member to which it is most closely tied, or itself
	Role     Role
	Strength float64
}

// Row is a row of the input.
type Row struct {
	Table *event.Table
	Row   int32
}

// Payment is one transfer.
type Payment struct {
	From, To int32
	Time     table.Time
	Amount   float64 // NaN when not known
	Currency int32
	Row
}

// Wave is members acting on one target: at about one time, or in a dense block at any.
type Wave struct {
	Field   *link.Sharing
	Target  int32
	Acts    []Act // by time
	Outside int   // other accounts' actions in the same stretch
}

// Act is one member's action in a wave.
type Act struct {
	Account int32
	Time    table.Time
	Row
}

// Cap is a limit that cut a search short.
type Cap struct {
	Clue  link.Clue `json:"clue"`
	Limit string    `json:"limit"`
	Cut   int       `json:"cut"` // how many times it did
	Text  string    `json:"text"`
}

// Found is the result of the searches.
type Found struct {
	Patterns []*Pattern // they may overlap, and have fewer members than a ring needs
	Signals  *Signals
	Caps     []Cap
}

const (
	ordinary = link.Ordinary
	// strongest is above a link's limit, since a piece of a pattern is several coincidences and a link is one.
	strongest = 10
)

// Find runs every search that the columns and e.Clues allow.
func Find(ctx context.Context, e *link.Evidence) (*Found, error) {
	work.Report(ctx, "looking for lockstep and money flows", 0, 0)
	found, parts := &Found{}, make([]Found, len(e.Targets)+2)
	jobs := []func() error{
		func() error { return parts[0].searchPayments(ctx, e) },
		func() error { return parts[1].findBursts(ctx, e) },
		func() (err error) {
			found.Signals, err = findSignals(ctx, e)
			return err
		},
	}
	for i, field := range e.Targets {
		jobs = append(jobs, func() error { return parts[i+2].searchTargets(ctx, e, field) })
	}
	if err := work.All(ctx, jobs...); err != nil {
		return nil, err
	}
	for _, part := range parts {
		found.Patterns, found.Caps = append(found.Patterns, part.Patterns...), append(found.Caps, part.Caps...)
	}
	return found, nil
}

func (f *Found) capped(clue link.Clue, limit string, cut int, text string) {
	if cut > 0 {
		f.Caps = append(f.Caps, Cap{clue, limit, cut, text})
	}
}

// Accounts lists the members' accounts.
func (p *Pattern) Accounts() []int32 {
	accounts := make([]int32, len(p.Members))
	for i, m := range p.Members {
		accounts[i] = m.Account
	}
	return accounts
}

// Member returns the account's part, or nil.
func (p *Pattern) Member(account int32) *Member {
	if at, ok := slices.BinarySearchFunc(p.Members, account, func(m Member, a int32) int { return int(m.Account - a) }); ok {
		return &p.Members[at]
	}
	return nil
}

// Deeds lists the places in Payments, or else in Waves, in which the account has a part.
func (p *Pattern) Deeds(account int32) []int32 {
	p.indexed.Do(func() {
		p.deeds = map[int32][]int32{}
		add := func(a int32, i int) {
			if own := p.deeds[a]; len(own) == 0 || own[len(own)-1] != int32(i) {
				p.deeds[a] = append(own, int32(i))
			}
		}
		for i, x := range p.Payments {
			add(x.From, i)
			add(x.To, i)
		}
		for i, w := range p.Waves {
			for _, act := range w.Acts {
				add(act.Account, i)
			}
		}
	})
	return p.deeds[account]
}

// settle sorts the members and keeps each account once, in its highest role.
func (p *Pattern) settle() *Pattern {
	slices.SortFunc(p.Members, func(a, b Member) int {
		return cmp.Or(cmp.Compare(a.Account, b.Account), cmp.Compare(b.Role, a.Role), cmp.Compare(b.Strength, a.Strength), cmp.Compare(a.With, b.With))
	})
	p.Members = slices.CompactFunc(p.Members, func(a, b Member) bool { return a.Account == b.Account })
	p.Victims = slices.DeleteFunc(sorted.Distinct(p.Victims), func(a int32) bool { return p.Member(a) != nil })
	return p
}

func meanStrength(members []Member) (mean float64) {
	for _, m := range members {
		mean += m.Strength / float64(len(members))
	}
	return mean
}
