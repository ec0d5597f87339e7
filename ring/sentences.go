package ring

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

func noun(kind event.Kind, near event.Nearness, field string) string {
	if near != "" {
		return map[event.Nearness]string{event.Alias: "aliased mailbox", event.Series: "e-mail series", event.Subnet: "subnet",
			event.Run: "phone number series", event.Respelled: "respelled address"}[near]
	}
	switch kind {
	case event.Other:
		return field + " value"
	case event.Phone:
		return "phone number"
	case event.Email:
		return "e-mail address"
	}
	return string(kind)
}

// opening is the verb for when an account began.
func opening(e *link.Evidence) string {
	if e.HasCreated {
		return "opened"
	}
	return "first seen"
}

// describeLink words a link as it looks from one of its accounts.
func describeLink(e *link.Evidence, l link.Link, account int32) string {
	other := l.Other(account)
	text := "Deals directly with " + e.Label(other)
	if l.Field == sameSitting {
		text = "Is in a group that was " + opening(e) + " at one sitting with that of " + e.Label(other)
	} else if l.Field != link.Transfer {
		s := e.Shared[l.Field]
		holders := s.Holders(l.Value)
		text = "Shares " + s.Field.Name + " " + s.Show(l.Value) + " with " + e.Label(other)
		if s.Field.Near != "" {
			text = "Is in the " + noun(s.Field.Kind, s.Field.Near, "") + " " + s.Show(l.Value) + " with " + e.Label(other)
		}
		if len(holders) > 2 {
			text += " and " + words.Count(len(holders)-2, "other")
		}
		if l.Timing == link.UsedTogether {
			first := func(a int32) table.Time {
				at, _ := slices.BinarySearch(holders, a)
				return s.First[int(s.Start[l.Value])+at]
			}
			text += "; the two first used it " + words.Within(e.Clock, first(account), first(other))
		}
	}
	if l.Timing == link.OpenedTogether {
		text += "; the two were " + opening(e) + " " + words.Within(e.Clock, e.Opened[account], e.Opened[other])
	}
	return text + "."
}

// summarise gives the ring its kind, its grade, its sentences and its innocent reading.
func (d *dossier) summarise() {
	r := d.ring
	timings := map[link.Timing]int{}
	for _, l := range d.tree {
		timings[l.Timing]++
	}
	opened, burst := d.openingPhrase()
	var deeds []string
	parts := d.tellingParts()
	if d.leading != nil {
		r.Kind, deeds = string(parts[0].Kind), []string{describeDeed(d.Evidence, d.asListed(parts[0].Pattern))}
		if r.Honest = honestReadings[r.Kind]; 3*len(parts[0].Members) < 2*len(r.Members) {
			deeds[0] = "include " + words.Number(len(parts[0].Members)) + " that " + deeds[0]
		}
		parts = parts[1:]
	} else {
		r.Kind = d.kind(burst || 2*timings[link.OpenedTogether] > len(d.tree))
		r.Honest = d.honestReading()
	}
	inPattern := len(deeds) > 0
	if shared := d.sharedInCounts(); shared != "" {
		deeds = append(deeds, "share "+shared)
	}
	if dealings := d.dealingsInCounts(); dealings != "" && (!inPattern || r.Trail == nil) {
		deeds = append(deeds, "have "+dealings+" among themselves")
	}
	if deeds == nil {
		deeds = []string{"are tied together through accounts outside the ring"}
	}
	r.Reason = words.Count(len(r.Members), "account") + opened + " " + strings.Join(deeds, ", and ") + "."
	if !burst && !inPattern && 2*timings[link.UsedTogether] > len(d.tree) {
		r.Reason += d.usePhrase()
	}
	if r.Known > 0 {
		r.Reason += fmt.Sprintf(" Known to be bad: %d.", r.Known)
	}
	d.listFindings(parts)
	d.listClues()
	r.Grade = d.grade()
}

// dealingsInCounts is "7 transfers".
func (d *dossier) dealingsInCounts() string {
	transfers, noun := 0, "direct dealing" // with no amount it may be a referral
	for _, p := range d.ring.Payments {
		if transfers += p.Count; !math.IsNaN(p.Amount) {
			noun = "transfer"
		}
	}
	if transfers == 0 {
		return ""
	}
	return words.Count(transfers, noun)
}

// sharedInCounts is "4 devices and 2 cards".
func (d *dossier) sharedInCounts() string {
	var nouns []string
	counts := map[string]int{}
	for _, v := range d.ring.Values {
		name := noun(v.Kind, v.Near, v.Field)
		if counts[name]++; counts[name] == 1 {
			nouns = append(nouns, name)
		}
	}
	for i, name := range nouns {
		nouns[i] = words.Count(counts[name], name)
	}
	return words.List(nouns)
}

// openingPhrase says when the members were opened, and whether that was a burst.
func (d *dossier) openingPhrase() (phrase string, burst bool) {
	const burstShare = 0.1 // of all accounts, opened in the same stretch
	members := d.ring.Members
	dated := slices.IndexFunc(members, func(m Member) bool { return m.Opened == table.NoTime })
	if dated < 0 {
		dated = len(members)
	}
	type stretch struct {
		from, to table.Time
		others   float64
	}
	tightest := func(n int) stretch {
		best := stretch{0, table.NoTime, 1}
		for i := 0; i+n <= dated; i++ {
			if first, last := members[i], members[i+n-1]; last.Opened-first.Opened < best.to-best.from {
				best = stretch{first.Opened, last.Opened, d.OpenedShare(first.Account, last.Account) - float64(n)/float64(d.Accounts.Len())}
			}
		}
		return best
	}
	verb, all := opening(d.Evidence), tightest(len(members))
	for _, n := range []int{(3*len(members) + 3) / 4, len(members)/2 + 1} {
		if part := tightest(n); n >= Smallest && part.others < burstShare && (all.to-all.from)/10 > part.to-part.from {
			return fmt.Sprintf(", %s of them %s %s,", words.Number(n), verb, words.Within(d.Clock, part.from, part.to)), true
		}
	}
	switch {
	case all.to == table.NoTime:
		return "", false
	case all.others < burstShare || all.from == all.to:
		return " " + verb + " " + words.Within(d.Clock, all.from, all.to), true
	}
	return " " + verb + " over " + words.Span(d.Clock, all.to-all.from), false
}

// usePhrase tells how quickly old accounts took up the ring's main value.
func (d *dossier) usePhrase() string {
	if len(d.ring.Values) == 0 {
		return ""
	}
	v := d.ring.Values[0]
	first, last := table.NoTime, table.Time(0)
	for _, use := range v.Uses {
		first, last = min(first, use.First), max(last, use.First)
	}
	if last == table.NoTime || len(v.Uses) < Smallest || last-first > settledDays*d.Clock.Day() {
		return ""
	}
	return fmt.Sprintf(" %s of them began using one %s %s.", words.Number(len(v.Uses)), noun(v.Kind, v.Near, v.Field), words.Within(d.Clock, first, last))
}
