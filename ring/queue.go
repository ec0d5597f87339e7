package ring

import (
	"cmp"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/graph"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
	"github.com/ringfinder/ringfinder/table"
)

// Queue is the result of a search.
type Queue struct {
	Rings    []Ring // most suspicious first
	Leads    []Lead // suspicious accounts in no ring, most suspicious first
	Known    []int32
	Warnings []string
	Caps     []pattern.Cap // limits that cut a search short
	// Thin says why the evidence was too thin to rank any ring, if it was.
	Thin string

	Alerts  []Alert // since the previous run, by rank
	Gone    int     // rings of the previous run that are neither listed nor merged
	History History

	found *pattern.Found
}

// Ring is a group of accounts with the evidence against it.
type Ring struct {
	ID       string // that of the previous run, or else from its oldest member
	Rank     int    // from 1
	Score    float64
	Grade    string // Strong, Fair or Weak
	Kind     string
	Clues    link.Clues // all that found or raised it
	Reason   string     // one sentence, in counts
	Findings []string   // what else counts against it, a sentence each
	Honest   string     // the likeliest innocent reading
	Known    int        // members that were given as bad

	Status       string     // New, Grown, Merged or Unchanged
	Joined, Left int        // members, since it was last listed
	Change       string     // that and more, in words
	Past         []Sighting // the last is of this run
	Verdict      string     // Open, Confirmed, Dismissed or Reopened
	Reopened     string     // why, if it is

	Members  []Member // oldest first
	Values   []Value  // those that hold it together first
	Payments []Payment
	Victims  []Victim
	Trail    []Step // in time order
	Waves    []Wave // in time order
	Alike    []Likeness
	Subspace Subspace
	Money    []Money // by currency, first the one in which most is at risk, counted in its own typical amounts
	Weakest  Weakest
}

// Grades of ring. Places, timing and plain transfers alone never make one Strong.
const (
	Strong = "strong"
	Fair   = "fair"
	Weak   = "weak"
)

// LastOpened is when the newest member with a known time was opened.
func (r *Ring) LastOpened() table.Time {
	for _, m := range slices.Backward(r.Members) {
		if m.Opened != table.NoTime {
			return m.Opened
		}
	}
	return table.NoTime
}

// VictimCount is how many accounts are likely victims.
func (r *Ring) VictimCount() int {
	accounts := map[int32]bool{}
	for _, v := range r.Victims {
		accounts[v.Account] = true
	}
	return len(accounts)
}

// DescribeWeakest words the ring's weakest link.
func (r *Ring) DescribeWeakest() string {
	w := r.Weakest
	if w.Splits == 0 {
		return ""
	}
	return "For " + r.Members[w.A].Label + ": " + strings.ToLower(w.Reason[:1]) + w.Reason[1:] + " Unless other ties hold, " + words.Count(w.Splits, "account") + " would drop out without it."
}

// Member is an account in a ring.
type Member struct {
	Account  int32 // its number in the events
	ID       string
	Label    string // the id as people may see it
	Role     string // Core, Fringe, Collector or Mule
	Known    bool
	Joined   bool // it was no member when the ring was last listed
	Opened   table.Time
	OpenedAt Row // no row, if the time is only its first event
	Reason   string
	LinkedTo int     // the member at the other end of its strongest link, or -1
	Strength float64 // of that link
	Activity []table.Time
	Signals  []Signal
}

// Roles of members, and of the other parties on a money trail.
const (
	Core      = "core"
	Fringe    = "fringe"    // tied in weakly, or only by a value that mostly the ring holds
	Collector = "collector" // the money ends here
	Mule      = "mule"      // passes money on

	LikelyVictim = "victim"
	Outsider     = "outsider"
)

// Row points at a row of the input.
type Row struct {
	File string
	Line int
}

// Value is an identifier that two or more members hold.
type Value struct {
	Field   string
	Kind    event.Kind
	Near    event.Nearness // if the members' values are only alike
	Text    string         // card numbers are masked
	Outside int            // holders that are not members
	Links   int            // how many of the links that hold the ring together it made
	Uses    []Use          // one for each member that holds it
	// Expected is how many of all its holders would have been opened in the same
	// stretch as these members by chance; NaN without times.
	Expected float64
}

// Use is a member's rows with one value.
type Use struct {
	Member int
	Rows
}

// Rows sums up some rows of the input, and cites the earliest.
type Rows struct {
	Count       int
	First, Last table.Time
	Source      Row
}

// Payment is the transfers from one member to another in one currency.
type Payment struct {
	From, To int
	Amount   float64 // NaN without amounts
	Currency string
	Rows
}

// Money is what a ring moved in one currency. Each row counts once.
type Money struct {
	Currency string
	Spent    float64 // on rows with no counterparty
	Out      float64 // to other accounts
	Inside   float64 // between members
	In       float64 // from other accounts
	// AtRisk is what victims paid in, and what members paid from anything but the
	// ring's own money. So a sum counts once, however often it is passed on.
	// In a ring named after a pattern, only the rows of its trail and its waves count.
	AtRisk float64
	use    currencyUse
}

// Paid is all that the members paid.
func (m Money) Paid() float64 { return tidy(m.Spent + m.Out + m.Inside) }

// Weakest is the weakest of the links that hold a ring together.
type Weakest struct {
	A, B     int     // members
	Strength float64 // 0 for a tie that would be ordinary between strangers
	Reason   string  // as it looks from A
	Splits   int     // how many members would hang loose without it
}

// Victim is an account that paid into a ring's flow, or whose card the ring took up, and has no other part in it.
type Victim struct {
	Account  int32
	ID       string
	Label    string
	Reason   string
	To       int     // the member that it paid first, or that first used its card
	Amount   float64 // NaN for a card, or without amounts; one who paid in several currencies is listed once for each
	Currency string
	Rows
}

// Step is one payment on a ring's money trail.
type Step struct {
	From, To Party
	Amount   float64 // NaN when not known
	Currency string
	Time     table.Time
	Source   Row
}

// Party is an account on a money trail.
type Party struct {
	Label  string
	Member int    // or -1
	Role   string // a member's own, LikelyVictim or Outsider
}

// Wave is members acting on one target: at about one time, or in a dense block at any.
type Wave struct {
	Field, Target string
	Timed         bool
	Members       int
	Outside       int   // other accounts' actions in the same stretch
	Acts          []Act // by time
}

// Act is a member's action in a wave, or the row that shows its attribute.
type Act struct {
	Member int
	Time   table.Time
	Source Row
}

// Likeness is a value of an attribute that oddly many members have.
type Likeness struct {
	Attribute, Value string
	Share            float64 // of the other accounts, that have it
	Members          []Act
}

// Subspace is two or more of a ring's likenesses that most members have all at once. It is empty if there are none.
type Subspace struct {
	Attributes []string
	Members    int
	Share      float64 // of the other accounts, that have them all
}

// Signal is something that sets a member apart on its own.
type Signal struct {
	Field string // in which it holds many values; "" if it acted right after opening
	Text  string
	Rows
}

// orderByMoney ranks the rings by money at risk. Sums in different currencies are
// never compared: the rings of the commonest currency come first, then those of the next.
func (q *Queue) orderByMoney() {
	slices.SortStableFunc(q.Rings, func(a, b Ring) int {
		if len(a.Money) == 0 || len(b.Money) == 0 {
			return len(b.Money) - len(a.Money)
		}
		x, y := a.Money[0], b.Money[0]
		return cmp.Or(y.use.rows-x.use.rows, cmp.Compare(x.Currency, y.Currency), cmp.Compare(y.AtRisk, x.AtRisk))
	})
	for r := range q.Rings {
		q.Rings[r].Rank = r + 1
	}
}

// putInOrder moves each ring to its rank, and tells ringOf.
func (q *Queue) putInOrder(ringOf graph.Partition) {
	slices.SortFunc(q.Rings, func(a, b Ring) int { return a.Rank - b.Rank })
	for r := range q.Rings {
		for _, m := range q.Rings[r].Members {
			ringOf[m.Account] = int32(r)
		}
	}
}
