package ring

import (
	"fmt"
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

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
	switch {
	case len(q.Rings) > 0 && e.Clock == table.NoClock:
		q.Warnings = append(q.Warnings, noTimes+"; the ranking rests on rarity alone, so give --created or --time if you can")
	case len(q.Rings) > 0:
	case e.Accounts.Len() == 0:
		q.Thin = tooThin + "the tables have no rows."
	case len(e.Shared)+len(e.Partners) == 0 && len(e.Targets) > 0:
		q.Thin = tooThin
		if e.Clock == table.NoClock {
			q.Thin += "there are no times, and "
		}
		q.Thin += fmt.Sprintf("accounts have only targets in common (%s). Strangers share those all the time, and there is no identifier or transfer to tie them.%s",
			e.Targets[0].Field.Name, add)
	case len(e.Shared) == 0 && !slices.ContainsFunc(e.Tables, func(t *event.Table) bool { return t.Counterparty != "" }):
		q.Thin = tooThin + "no column is an identifier (link) or a counterparty." + add
	case shared+len(e.Partners) == 0:
		q.Thin = "No two accounts share an identifier, once placeholders and allowed values are set aside, and none paid another."
	case e.Clock == table.NoClock:
		q.Thin = tooThin + "no group's sharing is rare enough on its own, and " + noTimes + ". Give --created or --time."
	default:
		q.Thin = fmt.Sprintf("No group of %d accounts or more is tied unusually enough to score %v. There are %s, %s and %s.", Smallest, LeastScore,
			words.Count(shared, "shared value"), words.Count(len(e.Partners), "transfer pair"), words.Count(len(q.Leads), "lead"))
	}
	for _, t := range e.Tables {
		if q.Thin != "" && !t.Guessed && len(t.Unused) > 0 {
			q.Thin += fmt.Sprintf(" Once any role is given, nothing is guessed: %s of %s went unused.", words.List(t.Unused), e.TableName(t))
			break
		}
	}
}
