package report

import (
	"math"

	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

// These types are the page's data; page/types.d.ts mirrors them. Times are
// milliseconds, or thousandths of a step, and null when missing.

type overview struct {
	Program    string             `json:"program"`
	Counts     store.Counts       `json:"counts"`
	Accounts   int                `json:"accounts"`
	Rows       int                `json:"rows"`
	Clock      table.Clock        `json:"clock"`
	HasCreated bool               `json:"hasCreated"`
	Thin       string             `json:"thin"`
	Warnings   []string           `json:"warnings"`
	HubSize    int                `json:"hubSize"`
	Inputs     []input            `json:"inputs"`
	Fields     []link.FieldSurvey `json:"fields"`
	Queue      []entry            `json:"queue"`
	Leads      []lead             `json:"leads"`
}

type input struct {
	Name    string     `json:"name"`
	Rows    int        `json:"rows"`
	Guessed bool       `json:"guessed"`
	Roles   [][]string `json:"roles"` // a role, then its columns
	Unused  []string   `json:"unused"`
}

type entry struct {
	ID     string  `json:"id"`
	Rank   int     `json:"rank"`
	Score  float64 `json:"score"`
	Size   int     `json:"size"`
	Kind   string  `json:"kind"`
	Reason string  `json:"reason"`
	Known  int     `json:"known"`
	Money  []money `json:"money"`
}

type money struct {
	Currency string  `json:"currency"`
	Paid     float64 `json:"paid"`
	Spent    float64 `json:"spent"`
	Out      float64 `json:"out"`
	Inside   float64 `json:"inside"`
	In       float64 `json:"in"`
}

type lead struct {
	Rank    int    `json:"rank"`
	Account string `json:"account"`
	Reason  string `json:"reason"`
	Ring    int32  `json:"ring"`
}

// detail holds its long lists as rows without keys, which halves the file.
type detail struct {
	Honest     string  `json:"honest"`
	Weakest    []any   `json:"weakest"`
	ValueCount int     `json:"valueCount"`
	Members    [][]any `json:"members"`
	Values     [][]any `json:"values"`
	Payments   [][]any `json:"payments"`
}

func newOverview(m store.Manifest, e *link.Evidence, q *ring.Queue, rings []ring.Ring) overview {
	o := overview{Program: m.Program, Counts: m.Counts, Accounts: m.Accounts, Rows: m.Rows, Clock: m.Clock,
		HasCreated: e.HasCreated, Thin: m.Thin, Warnings: m.Warnings, HubSize: link.HubSize, Fields: m.Fields, Queue: []entry{}, Leads: []lead{}}
	for _, t := range m.Tables {
		in := input{Name: t.Name, Rows: t.Rows, Guessed: t.Guessed, Unused: t.Unused}
		for _, slot := range t.Slots() {
			if columns := slot.Columns(); len(columns) > 0 {
				in.Roles = append(in.Roles, append([]string{slot.Role}, columns...))
			}
		}
		o.Inputs = append(o.Inputs, in)
	}
	for _, r := range rings {
		sums := []money{}
		for _, m := range r.Money {
			sums = append(sums, money{m.Currency, m.Paid(), m.Spent, m.Out, m.Inside, m.In})
		}
		o.Queue = append(o.Queue, entry{r.ID, r.Rank, r.Score, len(r.Members), r.Kind, r.Reason, r.Known, sums})
	}
	for i, l := range q.Leads[:min(mostLeads, len(q.Leads))] {
		o.Leads = append(o.Leads, lead{len(q.Rings) + 1 + i, e.Label(l.Account), q.LeadReason(e, l), l.Ring})
	}
	return o
}

func newDetail(r *ring.Ring) detail {
	w := r.Weakest
	d := detail{Honest: r.Honest, Weakest: []any{r.Members[w.A].Label, r.Members[w.B].Label, w.Strength, w.Splits},
		ValueCount: len(r.Values), Values: [][]any{}, Payments: [][]any{}}
	for _, m := range r.Members[:min(mostMembers, len(r.Members))] {
		d.Members = append(d.Members, []any{m.Label, m.Role, m.Known, moment(m.Opened), m.Strength, m.Reason, spread(m.Activity), len(m.Activity)})
	}
	for _, v := range r.Values[:min(mostValues, len(r.Values))] {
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
		d.Values = append(d.Values, []any{v.Field, v.Text, len(v.Uses), v.Outside, v.Links, number(v.Expected),
			moment(first.First), moment(last), first.Source.File, first.Source.Line, uses})
	}
	for _, p := range r.Payments {
		if max(p.From, p.To) < mostMembers && len(d.Payments) < mostMembers {
			d.Payments = append(d.Payments, []any{p.From, p.To, p.Count, number(p.Amount), p.Currency, moment(p.First), p.Source.File, p.Source.Line})
		}
	}
	return d
}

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
