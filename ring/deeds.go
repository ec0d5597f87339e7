package ring

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/internal/sorted"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
	"github.com/ringfinder/ringfinder/table"
)

// This file words patterns and signals; sentences.go words links and whole rings.

// describeDeed says what a pattern's accounts do, to follow "12 accounts".
func describeDeed(e *link.Evidence, p *pattern.Pattern) string {
	var roles [pattern.Mule + 1]int
	for _, m := range p.Members {
		roles[m.Role]++
	}
	payments := ""
	if n := len(p.Payments); n > 0 {
		payments = fmt.Sprintf(" (%s %s)", words.Count(n, "payment"), words.Within(e.Clock, p.Payments[0].Time, p.Payments[n-1].Time))
	}
	switch {
	case p.Kind == pattern.Burst:
		first, last := table.NoTime, table.Time(0)
		for i, m := range p.Members {
			if opened := e.Opened[m.Account]; i == 0 {
				first, last = opened, opened
			} else {
				first, last = min(first, opened), max(last, opened)
			}
		}
		return fmt.Sprintf("were %s %s on one %s, which has %s in all", opening(e), words.Within(e.Clock, first, last),
			noun(p.Field.Field.Kind, p.Field.Field.Near, p.Field.Field.Name), words.Count(len(p.Field.Holders(p.Value)), "account"))
	case p.Kind.OnTargets():
		return describeWaves(e, p)
	case p.Kind == pattern.PaymentCore:
		return fmt.Sprintf("each deal with %d or more of the others", p.Depth)
	case p.Kind == pattern.Cycle:
		return "pass money round and back to where it began" + payments
	case p.Kind == pattern.Split && roles[pattern.Collector] > 0:
		return "pay " + words.Count(roles[pattern.Collector], "collector") + " in like pieces, several a day" + payments
	case p.Kind == pattern.Split:
		return "pay one another in like pieces, several a day" + payments
	case p.Clue == link.Fans && p.Kind == pattern.FanIn:
		return "pay large sums to one of their number" + payments
	case p.Clue == link.Fans:
		return "are paid large sums by one of their number" + payments
	}
	text := "pass money"
	if len(p.Victims) > 0 {
		text += " from " + words.Count(len(p.Victims), "likely victim")
	} else if roles[pattern.Core] > 0 {
		text += " from " + words.Count(roles[pattern.Core], "source")
	}
	if text += " through " + words.Count(roles[pattern.Mule], "mule"); roles[pattern.Collector] > 0 {
		text += " to " + words.Count(roles[pattern.Collector], "collector")
	}
	return text + payments
}

func describeWaves(e *link.Evidence, p *pattern.Pattern) string {
	var targets []int32
	var lengths []table.Time
	inside, outside := 0, 0
	for _, w := range p.Waves {
		targets, lengths = append(targets, w.Target), append(lengths, w.Acts[len(w.Acts)-1].Time-w.Acts[0].Time)
		inside, outside = inside+len(w.Acts), outside+w.Outside
	}
	slices.Sort(lengths)
	same := fmt.Sprintf("the same %s (%s)", words.Count(len(sorted.Distinct(targets)), "target"), p.Waves[0].Field.Field.Name)
	if p.Kind == pattern.DenseBlock {
		return fmt.Sprintf("act on %s, and make %d%% of all actions there", same, 100*inside/(inside+outside))
	}
	typical := "at one recorded time"
	if length := lengths[len(lengths)/2]; length > 0 {
		typical = "about " + words.Span(e.Clock, length) + " long"
	}
	return fmt.Sprintf("act on %s in %s, typically %s", same, words.Count(len(p.Waves), "wave"), typical)
}

// describePart words one account's part in a pattern.
func describePart(e *link.Evidence, p *pattern.Pattern, account int32) string {
	others := words.Count(len(p.Members)-1, "other")
	switch p.Kind {
	case pattern.Burst:
		return fmt.Sprintf("Was %s in a burst with %s on %s %s.", opening(e), others, p.Field.Field.Name, p.Field.Show(p.Value))
	case pattern.PaymentCore:
		return fmt.Sprintf("Deals with %d or more of %s who all do the same.", p.Depth, others)
	case pattern.Lockstep, pattern.DenseBlock:
		waves := len(p.Deeds(account))
		if p.Kind == pattern.DenseBlock {
			return fmt.Sprintf("Acts on %d of %s that it has in common with %s.", waves, words.Count(len(p.Waves), "target"), others)
		}
		return fmt.Sprintf("Acts in %d of %s, in step with %s.", waves, words.Count(len(p.Waves), "wave"), others)
	}
	var in, out []pattern.Payment
	for _, i := range p.Deeds(account) {
		if x := p.Payments[i]; x.To == account {
			in = append(in, x)
		} else {
			out = append(out, x)
		}
	}
	var deeds []string
	if in != nil {
		deeds = append(deeds, "is paid "+describeSide(e, in, "by", func(x pattern.Payment) int32 { return x.From }))
	}
	if out != nil {
		deeds = append(deeds, "pays "+describeSide(e, out, "to", func(x pattern.Payment) int32 { return x.To }))
	}
	text := strings.Join(deeds, ", and ")
	if in != nil && out != nil && in[0].Time <= out[0].Time {
		text += "; the first in and the first out are " + words.Within(e.Clock, in[0].Time, out[0].Time)
	}
	return "On the money trail, " + text + "."
}

// describeSide is "1,200.50 in 3 payments by u1 and 2 others".
func describeSide(e *link.Evidence, side []pattern.Payment, preposition string, party func(pattern.Payment) int32) string {
	total, parties := 0.0, make([]int32, len(side))
	for i, x := range side {
		if total, parties[i] = total+x.Amount, party(x); x.Currency != side[0].Currency {
			total = math.NaN()
		}
	}
	text := words.Count(len(side), "time")
	if total > 0 {
		if text = words.Amount(total); side[0].Currency >= 0 {
			text += " " + e.Currencies.At(side[0].Currency)
		}
		if len(side) > 1 {
			text += " in " + words.Count(len(side), "payment")
		}
	}
	text += " " + preposition + " " + e.Label(parties[0])
	if n := len(sorted.Distinct(parties)); n > 1 {
		text += " and " + words.Count(n-1, "other")
	}
	return text
}

func describeSignal(e *link.Evidence, s pattern.Signal) string {
	if s.Field != nil {
		return "Has used " + words.Count(s.Count, noun(s.Field.Field.Kind, "", s.Field.Field.Name)) + "."
	}
	delay := words.Span(e.Clock, max(1, s.Delay))
	if 0 < s.Delay && s.Delay < 60_000 {
		delay = words.Count(int(s.Delay+999)/1000, "second")
	}
	return "First bought or paid within " + delay + " of opening."
}
