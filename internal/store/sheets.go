package store

import (
	"math"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

// Sheets returns the tables of a run by file name.
func Sheets(e *link.Evidence, q *ring.Queue) map[string]table.Sheet {
	return map[string]table.Sheet{
		RingsFile:    ringsSheet(e.Clock, q.Rings),
		MembersFile:  membersSheet(e.Clock, q.Rings),
		LeadsFile:    leadsSheet(e, q),
		EvidenceFile: evidenceSheet(e.Clock, q.Rings),
	}
}

func ringsSheet(clock table.Clock, rings []ring.Ring) table.Sheet {
	main := func(r int) ring.Money {
		if len(rings[r].Money) == 0 {
			return ring.Money{Spent: math.NaN()}
		}
		return rings[r].Money[0]
	}
	return table.Sheet{Rows: len(rings), Columns: []table.Column{
		table.Text("ring", func(r int) string { return rings[r].ID }),
		table.Int("rank", func(r int) int { return rings[r].Rank }),
		table.Float("score", func(r int) float64 { return rings[r].Score }),
		table.Int("size", func(r int) int { return len(rings[r].Members) }),
		table.Text("kind", func(r int) string { return rings[r].Kind }),
		table.Text("reason", func(r int) string { return rings[r].Reason }),
		table.Int("known", func(r int) int { return rings[r].Known }),
		table.Text("first_opened", func(r int) string { return clock.Format(rings[r].Members[0].Opened) }),
		table.Text("last_opened", func(r int) string { return clock.Format(rings[r].LastOpened()) }),
		table.Float("paid", func(r int) float64 { return main(r).Paid() }),
		table.Text("currency", func(r int) string { return main(r).Currency }),
		table.Text("paid_other", func(r int) string {
			var others []string
			for _, m := range rings[r].Money[min(1, len(rings[r].Money)):] {
				others = append(others, strings.TrimSpace(strconv.FormatFloat(m.Paid(), 'f', -1, 64)+" "+m.Currency))
			}
			return strings.Join(others, "; ")
		}),
		table.Text("honest_reading", func(r int) string { return rings[r].Honest }),
	}}
}

func membersSheet(clock table.Clock, rings []ring.Ring) table.Sheet {
	type row struct {
		ring *ring.Ring
		*ring.Member
	}
	var rows []row
	for r := range rings {
		for m := range rings[r].Members {
			rows = append(rows, row{&rings[r], &rings[r].Members[m]})
		}
	}
	return table.Sheet{Rows: len(rows), Columns: []table.Column{
		table.Text("ring", func(i int) string { return rows[i].ring.ID }),
		table.Int("rank", func(i int) int { return rows[i].ring.Rank }),
		table.Text("account", func(i int) string { return rows[i].ID }),
		table.Text("role", func(i int) string { return rows[i].Role }),
		table.Text("known", func(i int) string { return strconv.FormatBool(rows[i].Known) }),
		table.Text("opened", func(i int) string { return clock.Format(rows[i].Opened) }),
		table.Text("linked_to", func(i int) string {
			if rows[i].LinkedTo < 0 {
				return ""
			}
			return rows[i].ring.Members[rows[i].LinkedTo].ID
		}),
		table.Float("strength", func(i int) float64 { return blankIfZero(rows[i].Strength) }),
		table.Text("reason", func(i int) string { return rows[i].Reason }),
	}}
}

func blankIfZero(x float64) float64 {
	if x == 0 {
		return math.NaN()
	}
	return x
}

func leadsSheet(e *link.Evidence, q *ring.Queue) table.Sheet {
	return table.Sheet{Rows: len(q.Leads), Columns: []table.Column{
		table.Int("rank", func(i int) int { return len(q.Rings) + 1 + i }),
		table.Bytes("account", func(i int) []byte { return e.Accounts.Bytes(q.Leads[i].Account) }),
		table.Text("reason", func(i int) string { return q.Leads[i].Reason(e) }),
		table.Float("strength", func(i int) float64 { return math.Round(100*float64(q.Leads[i].Score)) / 100 }),
		table.Text("near_ring", func(i int) string {
			if q.Leads[i].Ring == 0 {
				return ""
			}
			return q.Rings[q.Leads[i].Ring-1].ID
		}),
	}}
}

// fact is a row of evidence.csv. value or payment is set, or neither for an opening.
type fact struct {
	ring    *ring.Ring
	name    string
	member  int
	value   *ring.Value
	payment *ring.Payment
	ring.Rows
}

func listFacts(rings []ring.Ring) (facts []fact) {
	for i := range rings {
		r := &rings[i]
		for v := range r.Values {
			for _, use := range r.Values[v].Uses {
				facts = append(facts, fact{r, "shares", use.Member, &r.Values[v], nil, use.Rows})
			}
		}
		for p, payment := range r.Payments {
			facts = append(facts, fact{r, "transfer", payment.From, nil, &r.Payments[p], payment.Rows})
		}
		for m, member := range r.Members {
			if member.OpenedAt != (ring.Row{}) {
				facts = append(facts, fact{r, "opened", m, nil, nil, ring.Rows{Count: 1, First: member.Opened, Last: member.Opened, Source: member.OpenedAt}})
			}
		}
	}
	return facts
}

func evidenceSheet(clock table.Clock, rings []ring.Ring) table.Sheet {
	facts := listFacts(rings)
	return table.Sheet{Rows: len(facts), Columns: []table.Column{
		table.Text("ring", func(i int) string { return facts[i].ring.ID }),
		table.Int("rank", func(i int) int { return facts[i].ring.Rank }),
		table.Text("fact", func(i int) string { return facts[i].name }),
		table.Text("account", func(i int) string { return facts[i].ring.Members[facts[i].member].Label }),
		table.Text("field", func(i int) string { return of(facts[i].value, "", func(v *ring.Value) string { return v.Field }) }),
		table.Text("value", func(i int) string { return of(facts[i].value, "", func(v *ring.Value) string { return v.Text }) }),
		table.Float("inside", func(i int) float64 {
			return of(facts[i].value, math.NaN(), func(v *ring.Value) float64 { return float64(len(v.Uses)) })
		}),
		table.Float("outside", func(i int) float64 {
			return of(facts[i].value, math.NaN(), func(v *ring.Value) float64 { return float64(v.Outside) })
		}),
		table.Text("counterparty", func(i int) string {
			return of(facts[i].payment, "", func(p *ring.Payment) string { return facts[i].ring.Members[p.To].Label })
		}),
		table.Float("amount", func(i int) float64 {
			return of(facts[i].payment, math.NaN(), func(p *ring.Payment) float64 { return p.Amount })
		}),
		table.Text("currency", func(i int) string {
			return of(facts[i].payment, "", func(p *ring.Payment) string { return p.Currency })
		}),
		table.Int("times", func(i int) int { return facts[i].Count }),
		table.Text("first", func(i int) string { return clock.Format(facts[i].First) }),
		table.Text("last", func(i int) string { return clock.Format(facts[i].Last) }),
		table.Text("file", func(i int) string { return facts[i].Source.File }),
		table.Int("line", func(i int) int { return facts[i].Source.Line }),
	}}
}

// of reads a part that a fact may lack.
func of[P, T any](part *P, blank T, read func(*P) T) T {
	if part == nil {
		return blank
	}
	return read(part)
}
