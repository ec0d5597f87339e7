package ring

import (
	"cmp"
	"math"
	"slices"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/pattern"
)

// chooseLeading lets a pattern name the ring if it outweighs the links, or if those are
// only its own transfers. A cycle goes first, since going round also looks like much else.
func (d *dossier) chooseLeading() {
	at := slices.IndexFunc(d.parts, func(p part) bool { return p.Kind != pattern.Burst })
	if at < 0 {
		return
	}
	best := d.parts[at]
	ownLinks := best.worth > 0 && 2*len(best.Members) > len(d.accounts) && d.mainField(d.Evidence) == nil
	if !ownLinks && best.worth <= d.tied && len(d.tree) > 0 {
		return
	}
	if cycle := slices.IndexFunc(d.parts, func(p part) bool { return p.Kind == pattern.Cycle && 3*len(p.Members) >= 2*len(d.accounts) }); cycle > at && best.Payments != nil {
		d.parts[at].repeats, at = true, cycle
	}
	d.parts[0], d.parts[at] = d.parts[at], d.parts[0]
	d.leading = &d.parts[0]
}

// castRoles names the mules and collectors, each by the weightiest pattern that moves its money.
func (d *dossier) castRoles() {
	cast := make([]bool, len(d.ring.Members))
	for _, p := range d.parts {
		for i := 0; i < len(p.Members) && p.Payments != nil; i++ {
			if m := d.member(p.Members[i].Account); m >= 0 && !cast[m] {
				cast[m], d.ring.Members[m].Role = true, [...]string{pattern.Core: Fringe, pattern.Collector: Collector, pattern.Mule: Mule}[p.Members[i].Role]
			}
		}
	}
}

// findCollector marks a member that takes a good part of the ring's transfers, and that pays none of them.
func (d *dossier) findCollector() {
	payers, pays := make([]int, len(d.ring.Members)), make([]bool, len(d.ring.Members))
	for i, p := range d.ring.Payments {
		if i == 0 || p.From != d.ring.Payments[i-1].From || p.To != d.ring.Payments[i-1].To {
			payers[p.To]++
		}
		pays[p.From] = true
	}
	for m, n := range payers {
		if member := &d.ring.Members[m]; n >= max(Smallest, len(payers)/5, len(d.ring.Payments)/3) && !pays[m] && member.Role != Mule {
			member.Role = Collector
		}
	}
}

// listTrail gathers the payments of the ring's patterns, each once, and the victims among their payers.
func (d *dossier) listTrail() {
	var payments []pattern.Payment
	seen, victims := map[pattern.Row]bool{}, map[int32]bool{}
	for _, p := range d.parts {
		for _, x := range p.Payments {
			if !seen[x.Row] && (d.member(x.From) >= 0 || d.member(x.To) >= 0) {
				seen[x.Row], payments = true, append(payments, x)
			}
		}
		for _, a := range p.Victims {
			victims[a] = victims[a] || p.worth > 0 && d.ringOf[a] < 0 && !d.known.isKnown(a)
		}
	}
	slices.SortStableFunc(payments, func(x, y pattern.Payment) int { return cmp.Compare(x.Time, y.Time) })
	d.trail, d.deeds = payments, seen
	type loss struct{ account, currency int32 }
	losses, amounts := map[loss]int{}, [][]float64(nil)
	party := func(a int32) Party {
		if m := d.member(a); m >= 0 {
			return Party{d.Label(a), m, ""}
		} else if victims[a] {
			return Party{d.Label(a), -1, LikelyVictim}
		}
		return Party{d.Label(a), -1, Outsider}
	}
	for _, x := range payments {
		step := Step{party(x.From), party(x.To), x.Amount, d.currency(x.Currency), x.Time, cite(x.Table, int(x.Row.Row))}
		if d.ring.Trail = append(d.ring.Trail, step); step.From.Role != LikelyVictim {
			continue
		}
		d.stolen = append(d.stolen, x)
		v, ok := losses[loss{x.From, x.Currency}]
		if !ok {
			v, losses[loss{x.From, x.Currency}], amounts = len(amounts), len(amounts), append(amounts, nil)
			d.ring.Victims = append(d.ring.Victims, Victim{x.From, d.Accounts.At(x.From), step.From.Label, "Paid " + step.To.Label + ", who passed the money on.", step.To.Member, 0, step.Currency, Rows{First: x.Time, Source: step.Source}})
		}
		victim := &d.ring.Victims[v]
		victim.Count, victim.Last, amounts[v] = victim.Count+1, x.Time, append(amounts[v], x.Amount)
	}
	for v := range d.ring.Victims {
		if d.ring.Victims[v].Amount = math.NaN(); !slices.ContainsFunc(amounts[v], math.IsNaN) {
			d.ring.Victims[v].Amount = sum(amounts[v])
		}
	}
}

// listCardOwners adds the owners of stolen cards to the victims. Each cites the first use of the card by a member.
func (d *dossier) listCardOwners(owners []cardOwner) {
	for _, owner := range owners {
		card, thief := d.valueOf[owner.card], d.member(owner.thief)
		if card == nil {
			continue
		}
		use := card.Uses[slices.IndexFunc(card.Uses, func(u Use) bool { return u.Member == thief })]
		reason := "Had " + card.Field + " " + card.Text + " to itself, until " + words.Count(len(card.Uses), "member") + " took it up."
		d.ring.Victims = append(d.ring.Victims, Victim{owner.account, d.Accounts.At(owner.account), d.Label(owner.account), reason, thief, math.NaN(), "", use.Rows})
	}
}

// asListed is a flow with the ring's own roles, victims and trail, which other patterns
// may have added to, so that the ring's sentence counts what its tables show.
func (d *dossier) asListed(p *pattern.Pattern) *pattern.Pattern {
	if p.Payments == nil || 3*len(p.Members) < 2*len(d.ring.Members) {
		return p
	}
	listed := &pattern.Pattern{Kind: p.Kind, Clue: p.Clue, Payments: d.trail, Victims: make([]int32, d.ring.VictimCount())}
	for _, m := range d.ring.Members {
		if role, ok := map[string]pattern.Role{Mule: pattern.Mule, Collector: pattern.Collector}[m.Role]; ok || p.Member(m.Account) != nil {
			listed.Members = append(listed.Members, pattern.Member{Account: m.Account, Role: role})
		}
	}
	return listed
}

// nameParties gives the members on the trail their final roles.
func (d *dossier) nameParties() {
	for i := range d.ring.Trail {
		for _, party := range [2]*Party{&d.ring.Trail[i].From, &d.ring.Trail[i].To} {
			if party.Member >= 0 {
				party.Role = d.ring.Members[party.Member].Role
			}
		}
	}
}

func (d *dossier) currency(number int32) string {
	if number == ids.None {
		return ""
	}
	return d.Currencies.At(number)
}

// listWaves gathers the waves of the ring's patterns. An action that two searches found is listed once.
func (d *dossier) listWaves() {
	type action struct {
		pattern.Row
		field string
	}
	seen := map[action]bool{}
	for _, p := range d.parts {
		for _, w := range p.Waves {
			wave, members := Wave{Field: w.Field.Field.Name, Target: w.Field.Show(w.Target), Timed: p.Kind == pattern.Lockstep, Outside: w.Outside}, map[int]bool{}
			repeats := 0
			for _, act := range w.Acts {
				if m := d.member(act.Account); m < 0 {
					wave.Outside++
				} else if seen[action{act.Row, wave.Field}] {
					repeats++
				} else {
					seen[action{act.Row, wave.Field}], members[m], d.deeds[act.Row] = true, true, true
					wave.Acts = append(wave.Acts, Act{m, act.Time, cite(act.Table, int(act.Row.Row))})
				}
			}
			if wave.Members = len(members); wave.Members >= 2 && len(wave.Acts) > repeats {
				d.ring.Waves = append(d.ring.Waves, wave)
			}
		}
	}
	slices.SortStableFunc(d.ring.Waves, func(a, b Wave) int { return cmp.Compare(a.Acts[0].Time, b.Acts[0].Time) })
}
