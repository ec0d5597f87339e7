package event

import (
	"fmt"
	"slices"
	"strings"

	"github.com/ringfinder/ringfinder/table"
)

// Readings of a column that other columns have to settle.
const (
	maybeAccount = "maybe account"
	maybeSender  = "sender"
	maybeCreated = "maybe created"
	lateTime     = "late time"
)

// guess sorts the columns of one table by what they seem to be.
type guess struct {
	*file
	columns map[string][]string
}

func newGuess(f *file, roles Roles) guess {
	g := guess{f, map[string][]string{}}
	var taken []int
	for _, slot := range roles.Slots() {
		for _, name := range slot.Columns() {
			taken = append(taken, f.Lookup(name))
		}
	}
	for c, name := range f.Columns {
		if !slices.Contains(taken, c) && name != "" {
			role := classify(name, f.samples[c])
			g.columns[role] = append(g.columns[role], name)
		}
	}
	return g
}

func (g guess) sample(name string) sample { return g.samples[g.Lookup(name)] }

// account picks the account column. certain holds the folded names of the other tables' own.
func (g guess) account(certain []string, alone bool) (string, error) {
	candidates := g.columns[roleAccount]
	if len(g.columns[roleCounterparty]) > 0 && len(candidates) == 0 {
		candidates = g.columns[maybeSender]
	}
	if len(candidates) == 0 {
		// In a log, id numbers the rows.
		isLog := len(g.columns[roleTime])+len(g.columns[roleAmount]) > 0
		candidates = slices.DeleteFunc(slices.Clone(g.columns[maybeAccount]), func(name string) bool {
			return !g.listsAccounts() && (!alone || isLog && slices.Contains([]string{"id", "编号"}, table.Fold(name)))
		})
	}
	pool := candidates
	if len(pool) == 0 {
		pool = g.Columns
	}
	if agreed := slices.DeleteFunc(slices.Clone(pool), func(name string) bool {
		return !slices.Contains(certain, table.Fold(name)) || table.Fold(name) == "id"
	}); len(agreed) == 1 && len(candidates) != 1 {
		candidates = agreed
	}
	if len(candidates) == 1 {
		return candidates[0], nil
	}
	return "", &table.Error{File: g.Path, Line: g.HeaderLine, Problem: "it is not clear which column is the account",
		Fix: "name one of " + table.MaskCards(strings.Join(pool, ", ")) + " with --account, along with the other roles, such as --link and --time"}
}

func (g guess) listsAccounts() bool {
	return len(g.columns[roleCreated]) > 0 || vocabularyOnce().accountFile.MatchString(spaced(g.Name))
}

// complete fills in every role but the account, and notes each choice that was close.
func (g guess) complete(roles *Roles) (notes []string) {
	c := g.columns
	for role := range c {
		c[role] = slices.DeleteFunc(c[role], func(name string) bool { return name == roles.Account })
	}
	// A counterparty is an account, so it looks like one: not like Paris or example.com.
	c[roleCounterparty] = slices.DeleteFunc(c[roleCounterparty], func(name string) bool {
		return g.sample(roles.Account).mostly(hasDigit) && !g.sample(name).mostly(hasDigit)
	})
	// A folder such as day=2024-03-04 only repeats the date of a column, if there is one.
	if own := slices.DeleteFunc(slices.Clone(c[roleTime]), g.IsFolderKey); len(own)+len(c[roleCreated])+len(c[maybeCreated]) > 0 {
		c[roleTime] = own
	}
	// created_at is the account's opening only in a table of accounts.
	isEvent := len(c[roleAmount])+len(c[roleTarget]) > 0
	if len(c[roleCreated]) == 0 && !isEvent && g.listsAccounts() {
		c[roleCreated] = c[maybeCreated]
	} else {
		c[roleTime] = append(c[roleTime], c[maybeCreated]...)
	}
	if len(c[roleTime])+len(c[roleCreated]) == 0 {
		c[roleTime] = c[lateTime]
	}
	isDate := func(name string) bool { return g.sample(name).mostly(table.IsTime) }
	if slices.ContainsFunc(slices.Concat(c[roleTime], c[roleCreated]), isDate) { // beside dates, small numbers are no times
		c[roleTime] = slices.DeleteFunc(c[roleTime], func(name string) bool {
			return !isDate(name) && !g.sample(name).mostly(func(cell string) bool { return len(cell) >= 8 && table.IsNumber(cell) })
		})
	}
	for _, name := range c[maybeAccount] {
		if kind, _ := kindByName(spaced(name)); kind != "" {
			c[roleLink] = append(c[roleLink], name)
		}
	}
	if len(c[roleAmount]) == 0 {
		c[roleCurrency] = nil
	}
	for _, slot := range roles.Slots() {
		if slot.Role == roleAccount || slot.Role == roleIgnore {
			continue
		}
		if slot.set(c[slot.Role]); slot.One != nil && len(c[slot.Role]) > 1 {
			notes = append(notes, fmt.Sprintf("%s: the %s could be any of %s; the first is used, unless you give the roles",
				g.Path, slot.Role, strings.Join(c[slot.Role], ", ")))
		}
	}
	return notes
}

// settleRoles guesses whatever roles were not given. The account is guessed
// whenever it is missing; the others only when no role was given.
func settleRoles(tables []*Table, files []*file) (notes []string, err error) {
	guesses := make([]guess, len(tables))
	var certain []string
	for i, t := range tables {
		if t.Guessed = !t.given(); t.Account == "" {
			guesses[i] = newGuess(files[i], t.Roles)
			if name, err := guesses[i].account(nil, false); err == nil {
				certain = append(certain, table.Fold(name))
			}
		} else {
			certain = append(certain, table.Fold(t.Account))
		}
	}
	for i, t := range tables {
		if t.Account != "" {
			continue
		}
		if t.Account, err = guesses[i].account(certain, len(tables) == 1); err != nil {
			return nil, err
		}
		if t.Guessed {
			notes = append(notes, guesses[i].complete(&t.Roles)...)
		} else {
			notes = append(notes, fmt.Sprintf("%s: the account is taken to be %s", t.Path, t.Account))
		}
	}
	return notes, nil
}
