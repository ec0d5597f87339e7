package report

import (
	"math"

	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

// detail is one ring's page. It holds its long lists as rows without keys, which
// halves the file, and counts what they held before they were cut.
type detail struct {
	Leading     string          `json:"leading"` // the drawing that carries the ring
	Honest      string          `json:"honest"`
	Weakest     []any           `json:"weakest"`
	Findings    []string        `json:"findings,omitempty"`
	Clues       link.Clues      `json:"clues,omitempty"`
	Members     [][]any         `json:"members"`
	Values      [][]any         `json:"values,omitempty"`
	Payments    [][]any         `json:"payments,omitempty"`
	Parties     [][]any         `json:"parties,omitempty"`
	Trail       [][]any         `json:"trail,omitempty"`
	Victims     [][]any         `json:"victims,omitempty"`
	Waves       [][]any         `json:"waves,omitempty"`
	Alike       [][]any         `json:"alike,omitempty"`
	Past        []ring.Sighting `json:"past,omitempty"`
	Joined      []int           `json:"joined,omitempty"` // members, in a ring that was listed before
	Totals      [5]int          `json:"totals"`           // of values, payments, trail, victims and waves
	VictimCount int             `json:"victimCount"`      // accounts, not rows
}

func newDetail(r *ring.Ring) detail {
	d := detail{Leading: leadingDrawing(pattern.Kind(r.Kind)), Honest: r.Honest, Weakest: []any{r.DescribeWeakest(), r.Weakest.Strength},
		Findings: r.Findings, Clues: r.Clues, VictimCount: r.VictimCount(),
		Totals: [...]int{len(r.Values), len(r.Payments), len(r.Trail), len(r.Victims), len(r.Waves)}}
	if len(r.Past) > 1 || r.Change != "" {
		d.Past = r.Past
	}
	for i, m := range head(r.Members, mostMembers) {
		if m.Joined && len(r.Past) > 1 {
			d.Joined = append(d.Joined, i)
		}
		d.Members = append(d.Members, []any{m.Label, m.Role, m.Known, moment(m.Opened), m.Strength, m.Reason, spread(m.Activity), len(m.Activity)})
	}
	for _, p := range r.Payments {
		if max(p.From, p.To) < mostMembers && len(d.Payments) < mostPayments {
			d.Payments = append(d.Payments, []any{p.From, p.To, p.Count, number(p.Amount), p.Currency, moment(p.First), p.Source.File, p.Source.Line})
		}
	}
	for _, v := range head(r.Victims, mostVictims) {
		d.Victims = append(d.Victims, []any{v.Label, v.Reason, v.Count, number(v.Amount), v.Currency, moment(v.First), v.Source.File, v.Source.Line})
	}
	d.addValues(r.Values)
	d.addTrail(r)
	d.addWaves(r.Waves)
	d.addLikenesses(r.Alike)
	return d
}

func leadingDrawing(kind pattern.Kind) string {
	switch kind {
	case pattern.Lockstep:
		return "waves"
	case pattern.DenseBlock:
		return "block"
	case pattern.Cycle, pattern.FanIn, pattern.FanOut, pattern.PassThrough, pattern.Split:
		return "trail"
	}
	return "network" // a payment core too: it has transfers, but no trail
}

func (d *detail) addValues(values []ring.Value) {
	for _, v := range head(values, mostValues) {
		uses, first, last := [][]any{}, v.Uses[0], v.Uses[0].Last
		for _, use := range v.Uses {
			if use.Member < mostMembers {
				uses = append(uses, []any{use.Member, moment(use.First)})
			}
			if use.First < first.First {
				first = use
			}
			last = table.Later(last, use.Last)
		}
		d.Values = append(d.Values, []any{v.Field, v.Text, v.Near, len(v.Uses), v.Outside, v.Links, number(v.Expected),
			moment(first.First), moment(last), first.Source.File, first.Source.Line, uses})
	}
}

// addTrail lists each party once, and the payments by the parties' numbers.
func (d *detail) addTrail(r *ring.Ring) {
	numbers := map[ring.Party]int{}
	party := func(p ring.Party) int {
		if _, ok := numbers[p]; !ok {
			numbers[p], d.Parties = len(d.Parties), append(d.Parties, []any{p.Label, p.Role, p.Member, p.Member >= 0 && r.Members[p.Member].Known})
		}
		return numbers[p]
	}
	for _, s := range head(r.Trail, mostPayments) {
		d.Trail = append(d.Trail, []any{party(s.From), party(s.To), number(s.Amount), s.Currency, moment(s.Time), s.Source.File, s.Source.Line})
	}
}

// addWaves keeps a wave's counts and times whole, even when there is no room for its actions.
func (d *detail) addWaves(waves []ring.Wave) {
	room := mostActs
	for _, w := range head(waves, mostWaves) {
		acts, first, last := [][]any{}, w.Acts[0], w.Acts[0].Time
		for _, act := range w.Acts {
			if last = table.Later(last, act.Time); act.Member < mostMembers && room > 0 {
				acts, room = append(acts, []any{act.Member, moment(act.Time)}), room-1
			}
		}
		d.Waves = append(d.Waves, []any{w.Field, w.Target, w.Timed, w.Members, w.Outside, len(w.Acts),
			moment(first.Time), moment(last), first.Source.File, first.Source.Line, acts})
	}
}

func (d *detail) addLikenesses(likenesses []ring.Likeness) {
	for _, alike := range likenesses {
		members := []int{}
		for _, act := range alike.Members {
			if act.Member < mostMembers {
				members = append(members, act.Member)
			}
		}
		source := alike.Members[0].Source
		d.Alike = append(d.Alike, []any{alike.Attribute, alike.Value, len(alike.Members), alike.Share, source.File, source.Line, members})
	}
}

func head[T any](list []T, most int) []T { return list[:min(most, len(list))] }

// spread thins sorted times evenly, keeping both ends.
func spread(times []table.Time) []table.Time {
	kept := make([]table.Time, min(mostEvents, len(times)))
	for i := range kept {
		kept[i] = times[i*(len(times)-1)/max(1, len(kept)-1)]
	}
	return kept
}

func moment(t table.Time) *int64 {
	if t == table.NoTime {
		return nil
	}
	return new(int64(t))
}

func number(x float64) *float64 {
	if math.IsNaN(x) {
		return nil
	}
	return &x
}
