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

// Kinds of ring, by what mostly holds it together.
const (
	DeviceFarm  = "device farm"
	CardSharing = "card sharing"
	Chain       = "chain"
	SignupBurst = "sign-up burst"
	Transfers   = "transfers"
	OneAddress  = "one address"
	SharedValue = "shared identifier"
)

var honestReadings = map[string]string{
	DeviceFarm:  "A kiosk, a shop's demonstration device, or a fingerprint that many phones of one model have.",
	CardSharing: "A company card, or one person paying for friends.",
	Chain:       "Recycled numbers, resold phones and relatives that happen to join up.",
	SignupBurst: "An office or a campus intake, or an event where people signed up together.",
	Transfers:   "Friends who invited and paid one another.",
	OneAddress:  "A household or a workplace: at least half of the members have one address. The score is lowered for it.",
	SharedValue: "A helper or an agent who gave their own details for several people, or a default value.",
}

func noun(kind event.Kind, field string) string {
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
	if l.Field != link.Transfer {
		s := e.Shared[l.Field]
		holders := s.Holders(l.Value)
		text = "Shares " + s.Field.Name + " " + s.Show(l.Value) + " with " + e.Label(other)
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

func describeHolding(v *Value) string {
	return fmt.Sprintf("Holds %s %s, as do %s and %s outside the ring.", v.Field, v.Text,
		words.Count(len(v.Uses)-1, "other member"), words.Count(v.Outside, "account"))
}

// summarise gives the ring its kind, its sentence and its innocent reading.
func (d *dossier) summarise() {
	r := d.ring
	timings := map[link.Timing]int{}
	for _, l := range d.tree {
		timings[l.Timing]++
	}
	opened, burst := d.openingPhrase()
	r.Kind = d.kind(burst || 2*timings[link.OpenedTogether] > len(d.tree))
	if r.Honest = honestReadings[r.Kind]; d.atHome == 1 {
		r.Honest = honestReadings[OneAddress]
	}
	var deeds []string
	if shared := d.sharedInCounts(); shared != "" {
		deeds = append(deeds, "share "+shared)
	}
	transfers := 0
	for _, p := range r.Payments {
		transfers += p.Count
	}
	if transfers > 0 {
		made := words.Count(transfers, "transfer")
		if !slices.ContainsFunc(r.Payments, func(p Payment) bool { return !math.IsNaN(p.Amount) }) {
			made = words.Count(transfers, "direct dealing") // with no amount it may be a referral
		}
		deeds = append(deeds, "have "+made+" among themselves")
	}
	r.Reason = words.Count(len(r.Members), "account") + opened + " " + strings.Join(deeds, ", and ") + "."
	if !burst && 2*timings[link.UsedTogether] > len(d.tree) {
		r.Reason += d.usePhrase()
	}
	if r.Known > 0 {
		r.Reason += fmt.Sprintf(" Known to be bad: %d.", r.Known)
	}
}

func (d *dossier) kind(openedTogether bool) string {
	links, values, total, shared := map[event.Kind]int{}, 0, 0, 0
	top := event.Other
	for _, v := range d.ring.Values {
		if shared += len(v.Uses) - 1; top == event.Other && links[top] == 0 {
			top = v.Kind // for a ring whose strongest links are all transfers
		}
		if v.Links > 0 {
			values, total = values+1, total+v.Links
			if links[v.Kind] += v.Links; links[v.Kind] > links[top] {
				top = v.Kind
			}
		}
	}
	for _, v := range d.ring.Values { // of values that nearly all hold, these name a ring best
		if (v.Kind == event.Device || v.Kind == event.Card) && top != event.Device && top != event.Card && 4*len(v.Uses) >= 3*len(d.accounts) {
			top, links[v.Kind] = v.Kind, links[top]
		}
	}
	switch {
	case d.atHome == 1 && len(d.accounts) <= largestFamily:
		return OneAddress
	case 2*shared < len(d.tree):
		return Transfers
	case len(links) > 1 && values >= 3 && 3*links[top] < 2*total && 3*values > total:
		return Chain
	case top == event.Device:
		return DeviceFarm
	case top == event.Card:
		return CardSharing
	case top.IsPlace() && openedTogether:
		return SignupBurst
	}
	return SharedValue
}

// sharedInCounts is "4 devices and 2 cards".
func (d *dossier) sharedInCounts() string {
	var nouns []string
	counts := map[string]int{}
	for _, v := range d.ring.Values {
		name := noun(v.Kind, v.Field)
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
	v := d.ring.Values[0]
	first, last := table.NoTime, table.Time(0)
	for _, use := range v.Uses {
		first, last = min(first, use.First), max(last, use.First)
	}
	if last == table.NoTime || len(v.Uses) < Smallest {
		return ""
	}
	return fmt.Sprintf(" %s of them began using one %s %s.", words.Number(len(v.Uses)), noun(v.Kind, v.Field), words.Within(d.Clock, first, last))
}
