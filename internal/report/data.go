package report

import (
	"github.com/ringfinder/ringfinder/internal/store"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/pattern"
	"github.com/ringfinder/ringfinder/ring"
	"github.com/ringfinder/ringfinder/table"
)

// These types and detail are the page's data; page/types.d.ts mirrors them. Times are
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
	Caps       []pattern.Cap      `json:"caps,omitempty"`
	Only       link.Clues         `json:"only,omitempty"`
	ByMoney    bool               `json:"byMoney"`
	HubSize    int                `json:"hubSize"`
	Inputs     []input            `json:"inputs"`
	Fields     []link.FieldSurvey `json:"fields"`
	Queue      []entry            `json:"queue"`
	Alerts     []alert            `json:"alerts"`
	Statuses   map[string]int     `json:"statuses"`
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
	ID      string  `json:"id"`
	Rank    int     `json:"rank"`
	Score   float64 `json:"score"`
	Grade   string  `json:"grade"`
	Size    int     `json:"size"`
	Kind    string  `json:"kind"`
	Reason  string  `json:"reason"`
	Known   int     `json:"known"`
	Money   []money `json:"money"`
	Status  string  `json:"status"`
	Verdict string  `json:"verdict"`
}

type alert struct {
	Ring   string `json:"ring"`
	Rank   int    `json:"rank"`
	Kind   string `json:"kind"`
	Reason string `json:"reason"`
}

type money struct {
	Currency string  `json:"currency"`
	AtRisk   float64 `json:"atRisk"`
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
	RingID  string `json:"ringId"`
}

func newOverview(m store.Manifest, e *link.Evidence, q *ring.Queue) overview {
	o := overview{Program: m.Program, Counts: m.Counts, Accounts: m.Accounts, Rows: m.Rows, Clock: m.Clock,
		HasCreated: e.HasCreated, Thin: m.Thin, Warnings: m.Warnings, HubSize: link.HubSize, Fields: m.Fields, Inputs: []input{}, Queue: []entry{}, Leads: []lead{}, Alerts: []alert{}, Statuses: map[string]int{},
		Caps: m.Caps, Only: m.Options.Only, ByMoney: m.Options.ByMoney}
	for _, t := range m.Tables {
		in := input{Name: t.Name, Rows: t.Rows, Guessed: t.Guessed, Unused: t.Unused}
		for _, slot := range t.Slots() {
			if columns := slot.Columns(); len(columns) > 0 {
				in.Roles = append(in.Roles, append([]string{slot.Role}, columns...))
			}
		}
		o.Inputs = append(o.Inputs, in)
	}
	for _, a := range head(q.Alerts, mostRings) {
		o.Alerts = append(o.Alerts, alert{q.Rings[a.Rank-1].ID, a.Rank, a.Kind, a.Reason})
	}
	for _, r := range q.Rings {
		o.Statuses[r.Status]++
	}
	for i, l := range head(q.Leads, mostLeads) {
		o.Leads = append(o.Leads, lead{len(q.Rings) + 1 + i, e.Label(l.Account), q.LeadReason(e, l), l.Ring, ""})
		if l.Ring > 0 {
			o.Leads[i].RingID = q.Rings[l.Ring-1].ID
		}
	}
	return o
}

func newEntry(r *ring.Ring) entry {
	sums := []money{}
	for _, m := range r.Money {
		sums = append(sums, money{m.Currency, m.AtRisk, m.Spent, m.Out, m.Inside, m.In})
	}
	return entry{r.ID, r.Rank, r.Score, r.Grade, len(r.Members), r.Kind, r.Reason, r.Known, sums, r.Status, r.Verdict}
}
