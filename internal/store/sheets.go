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
		VictimsFile:  victimsSheet(e.Clock, q.Rings),
		LeadsFile:    leadsSheet(e, q),
		EvidenceFile: evidenceSheet(e.Clock, q.Rings),
		AlertsFile:   alertsSheet(q),
	}
}

func ringsSheet(clock table.Clock, rings []ring.Ring) table.Sheet {
	main := func(r int) ring.Money {
		if len(rings[r].Money) == 0 {
			return ring.Money{Spent: math.NaN(), AtRisk: math.NaN()}
		}
		return rings[r].Money[0]
	}
	others := func(r int, sum func(ring.Money) float64) string {
		var sums []string
		for _, m := range rings[r].Money[min(1, len(rings[r].Money)):] {
			sums = append(sums, strings.TrimSpace(strconv.FormatFloat(sum(m), 'f', -1, 64)+" "+m.Currency))
		}
		return strings.Join(sums, "; ")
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
		table.Text("paid_other", func(r int) string { return others(r, ring.Money.Paid) }),
		table.Text("honest_reading", func(r int) string { return rings[r].Honest }),
		table.Text("grade", func(r int) string { return rings[r].Grade }),
		table.Float("at_risk", func(r int) float64 { return main(r).AtRisk }),
		table.Text("at_risk_other", func(r int) string { return others(r, func(m ring.Money) float64 { return m.AtRisk }) }),
		table.Int("victims", func(r int) int { return rings[r].VictimCount() }),
		table.Text("clues", func(r int) string { return rings[r].Clues.String() }),
		table.Text("findings", func(r int) string { return strings.Join(rings[r].Findings, " ") }),
		table.Text("weakest_link", func(r int) string { return rings[r].DescribeWeakest() }),
		table.Text("alike_in", func(r int) string {
			var attributes []string
			for _, alike := range rings[r].Alike {
				attributes = append(attributes, alike.Attribute)
			}
			return strings.Join(attributes, "; ")
		}),
		table.Text("status", func(r int) string { return rings[r].Status }),
		table.Int("joined", func(r int) int { return rings[r].Joined }),
		table.Int("left", func(r int) int { return rings[r].Left }),
		table.Text("change", func(r int) string { return rings[r].Change }),
		table.Text("verdict", func(r int) string { return rings[r].Verdict }),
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
		table.Text("joined", func(i int) string { return strconv.FormatBool(rows[i].Joined) }),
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
		table.Text("reason", func(i int) string { return q.LeadReason(e, q.Leads[i]) }),
		table.Float("strength", func(i int) float64 { return math.Round(100*float64(q.Leads[i].Score)) / 100 }),
		table.Text("near_ring", func(i int) string {
			if q.Leads[i].Ring == 0 {
				return ""
			}
			return q.Rings[q.Leads[i].Ring-1].ID
		}),
	}}
}

func victimsSheet(clock table.Clock, rings []ring.Ring) table.Sheet {
	type row struct {
		ring *ring.Ring
		*ring.Victim
	}
	var rows []row
	for r := range rings {
		for v := range rings[r].Victims {
			rows = append(rows, row{&rings[r], &rings[r].Victims[v]})
		}
	}
	return table.Sheet{Rows: len(rows), Columns: []table.Column{
		table.Text("ring", func(i int) string { return rows[i].ring.ID }),
		table.Int("rank", func(i int) int { return rows[i].ring.Rank }),
		table.Text("account", func(i int) string { return rows[i].ID }),
		table.Text("reason", func(i int) string { return rows[i].Reason }),
		table.Text("member", func(i int) string { return rows[i].ring.Members[rows[i].To].Label }),
		table.Float("amount", func(i int) float64 { return rows[i].Amount }),
		table.Text("currency", func(i int) string { return rows[i].Currency }),
		table.Int("times", func(i int) int { return rows[i].Count }),
		table.Text("first", func(i int) string { return clock.Format(rows[i].First) }),
		table.Text("last", func(i int) string { return clock.Format(rows[i].Last) }),
		table.Text("file", func(i int) string { return rows[i].Source.File }),
		table.Int("line", func(i int) int { return rows[i].Source.Line }),
	}}
}
