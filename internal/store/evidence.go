package store

import (
	"math"

	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

// fact is a row of evidence.csv. Numbers that it lacks are NaN.
type fact struct {
	ring                        *ring.Ring
	name, account, field, value string
	inside, outside, amount     float64
	counterparty, currency      string
	ring.Rows
}

func factsOf(facts []fact, r *ring.Ring) []fact {
	add := func(name, account string, rows ring.Rows) *fact {
		facts = append(facts, fact{ring: r, name: name, account: account, inside: math.NaN(), outside: math.NaN(), amount: math.NaN(), Rows: rows})
		return &facts[len(facts)-1]
	}
	once := func(time table.Time, source ring.Row) ring.Rows {
		return ring.Rows{Count: 1, First: time, Last: time, Source: source}
	}
	for _, v := range r.Values {
		name := "shares"
		if v.Near != "" {
			name = "resembles"
		}
		for _, use := range v.Uses {
			f := add(name, r.Members[use.Member].Label, use.Rows)
			f.field, f.value, f.inside, f.outside = v.Field, v.Text, float64(len(v.Uses)), float64(v.Outside)
		}
	}
	for _, w := range r.Waves {
		name := "same target"
		if w.Timed {
			name = "in step"
		}
		for _, act := range w.Acts {
			f := add(name, r.Members[act.Member].Label, once(act.Time, act.Source))
			f.field, f.value, f.inside, f.outside = w.Field, w.Target, float64(w.Members), float64(w.Outside)
		}
	}
	for _, step := range r.Trail {
		f := add("trail", step.From.Label, once(step.Time, step.Source))
		f.counterparty, f.amount, f.currency = step.To.Label, step.Amount, step.Currency
	}
	for _, p := range r.Payments {
		f := add("transfer", r.Members[p.From].Label, p.Rows)
		f.counterparty, f.amount, f.currency = r.Members[p.To].Label, p.Amount, p.Currency
	}
	for _, alike := range r.Alike {
		for _, act := range alike.Members {
			f := add("attribute", r.Members[act.Member].Label, once(act.Time, act.Source))
			f.field, f.value, f.inside = alike.Attribute, alike.Value, float64(len(alike.Members))
		}
	}
	for _, m := range r.Members {
		for _, s := range m.Signals {
			f := add("signal", m.Label, s.Rows)
			f.field, f.value = s.Field, s.Text
		}
		if m.OpenedAt != (ring.Row{}) {
			add("opened", m.Label, once(m.Opened, m.OpenedAt))
		}
	}
	return facts
}

func evidenceSheet(clock table.Clock, rings []ring.Ring) table.Sheet {
	var facts []fact
	for r := range rings {
		facts = factsOf(facts, &rings[r])
	}
	return table.Sheet{Rows: len(facts), Columns: []table.Column{
		table.Text("ring", func(i int) string { return facts[i].ring.ID }),
		table.Int("rank", func(i int) int { return facts[i].ring.Rank }),
		table.Text("fact", func(i int) string { return facts[i].name }),
		table.Text("account", func(i int) string { return facts[i].account }),
		table.Text("field", func(i int) string { return facts[i].field }),
		table.Text("value", func(i int) string { return facts[i].value }),
		table.Float("inside", func(i int) float64 { return facts[i].inside }),
		table.Float("outside", func(i int) float64 { return facts[i].outside }),
		table.Text("counterparty", func(i int) string { return facts[i].counterparty }),
		table.Float("amount", func(i int) float64 { return facts[i].amount }),
		table.Text("currency", func(i int) string { return facts[i].currency }),
		table.Int("times", func(i int) int { return facts[i].Count }),
		table.Text("first", func(i int) string { return clock.Format(facts[i].First) }),
		table.Text("last", func(i int) string { return clock.Format(facts[i].Last) }),
		table.Text("file", func(i int) string { return facts[i].Source.File }),
		table.Int("line", func(i int) int { return facts[i].Source.Line }),
	}}
}
