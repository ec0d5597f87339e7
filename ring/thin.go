package ring

import (
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

// fewAccounts is about the least background against which a group can stand out.
const fewAccounts = 200

// assessEvidence says why the queue is empty, or what the ranking had to do without.
func (q *Queue) assessEvidence(e *link.Evidence) {
	const (
		tooThin = "The evidence is too thin to rank: "
		add     = " Add identifiers (device, IP, card, phone, address) or transfers, with times."
		noTimes = "the tables have no times, so a burst cannot be told from a busy value"
	)
	shared := 0
	for _, s := range e.Exact() {
		shared += s.Len()
	}
	for _, clue := range e.Clues {
		// A long list comes from leaving some clues out, not from asking for the rest.
		if need := q.lacking(e, clue); need != "" && 2*len(e.Clues) < len(link.AllClues()) {
			q.Warnings = append(q.Warnings, fmt.Sprintf("the clue %s was asked for, but needs %s", clue, need))
		}
	}
	switch {
	case len(q.Rings) > 0 && e.Clock == table.NoClock:
		q.Warnings = append(q.Warnings, noTimes+"; the ranking rests on rarity alone, so give --created or --time if you can")
	case len(q.Rings) > 0:
	case e.Accounts.Len() == 0:
		q.Thin = tooThin + "the tables have no rows."
	case len(e.Shared)+len(e.Partners) == 0 && len(e.Targets) > 0 && e.Clock == table.NoClock:
		q.Thin = fmt.Sprintf("%sthere are no times, and accounts have only targets in common (%s). Strangers share those all the time, and no group crowds onto a few of its own.%s",
			tooThin, e.Targets[0].Field.Name, add)
	case len(e.Shared)+len(e.Targets) == 0 && !slices.ContainsFunc(e.Tables, func(t *event.Table) bool { return t.Counterparty != "" }):
		q.Thin = tooThin + "no column is an identifier (link), a target or a counterparty." + add
	case shared+len(e.Partners)+len(e.Targets) == 0:
		q.Thin = "No two accounts share an identifier, once placeholders and allowed values are set aside, and none paid another."
	case e.Clock == table.NoClock:
		q.Thin = tooThin + "no group's sharing is rare enough on its own, and " + noTimes + ". Give --created or --time."
	default:
		q.Thin = fmt.Sprintf("No group of %d accounts or more is tied, or acts, unusually enough to score %v. There are %s, %s and %s.", Smallest, LeastScore,
			words.Count(shared, "shared value"), words.Count(len(e.Partners), "transfer pair"), words.Count(len(q.Leads), "lead"))
		if e.Accounts.Len() < fewAccounts {
			q.Thin += " A ring stands out only against ordinary accounts, and there are few here: give the whole population, not only the suspects."
		}
	}
	for _, t := range e.Tables {
		if q.Thin != "" && !t.Guessed && len(t.Unused) > 0 {
			q.Thin += fmt.Sprintf(" Once any role is given, nothing is guessed: %s of %s went unused.", words.List(t.Unused), t.Name)
			break
		}
	}
}

// lacking says what a clue needs that the run does not have, or "".
func (q *Queue) lacking(e *link.Evidence, clue link.Clue) string {
	some := func(has func(t *event.Table) bool, need string) string {
		if slices.ContainsFunc(e.Tables, has) {
			return ""
		}
		return need
	}
	switch clue {
	case link.SharedValues, link.NearValues, link.Bursts:
		return some(func(t *event.Table) bool { return len(t.Link) > 0 }, "a link column")
	case link.Dealings, link.KCore:
		return some(func(t *event.Table) bool { return t.Counterparty != "" }, "a counterparty column")
	case link.Cycles:
		return some(func(t *event.Table) bool { return t.Counterparty != "" && t.Times != nil }, "a table with a counterparty and a time")
	case link.Mules, link.FlowScope, link.Fans, link.Split:
		return some(func(t *event.Table) bool { return t.Counterparty != "" && t.Times != nil && t.Amount != "" }, "a table with a counterparty, a time and an amount")
	case link.Lockstep:
		return some(func(t *event.Table) bool { return len(t.Target) > 0 && t.Times != nil }, "a table with a target and a time")
	case link.Fraudar, link.DCube:
		return some(func(t *event.Table) bool { return len(t.Target) > 0 }, "a target column")
	case link.Sweep:
		return some(func(*event.Table) bool { return len(q.Known) > 0 }, "known accounts")
	case link.Attributes:
		return some(func(*event.Table) bool { return len(e.Traits) > 0 && len(e.Clues) > 1 }, "an attribute column, and another clue to propose groups")
	}
	return ""
}
