package event

import (
	"fmt"
	"net/netip"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ringfinder/ringfinder/table"
)

var vocabularyOnce = sync.OnceValue(newVocabulary)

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

var (
	emailShape = regexp.MustCompile(`^[^@\s]+@[^@\s]+\.\w+$`)
	timeOfDay  = regexp.MustCompile(`^\d\d?:\d\d\S*(?: [AaPp][Mm])?$`)
)

func hasDigit(cell string) bool { return strings.ContainsAny(cell, "0123456789") }

func isIP(cell string) bool {
	_, err := netip.ParseAddr(cell)
	return err == nil
}

// classifyByName gives the role of a column whose values cannot change it, or "".
func classifyByName(name string) string {
	switch v, w := vocabularyOnce(), spaced(name); {
	case v.outcome.MatchString(w):
		return roleIgnore
	case v.account.MatchString(w):
		return roleAccount
	case v.weakAccount.MatchString(w):
		return maybeAccount
	case v.currency.MatchString(w) && !v.amount.MatchString(w):
		return roleCurrency
	case namesATrait(w) && !v.moment.MatchString(w):
		return roleAttribute
	}
	return ""
}

// namesATrait goes by the last telling word: device_os is a trait, os_device_id is not.
func namesATrait(w string) bool {
	v := vocabularyOnce()
	if v.tally.MatchString(w) {
		return true
	}
	traits := v.trait.FindAllStringIndex(w, -1)
	if traits == nil || strings.HasPrefix(w, " name ") && (v.sender.MatchString(w) || v.receiver.MatchString(w)) { // nameOrig, nameDest
		return false
	}
	kind, _ := kindByName(w[traits[len(traits)-1][1]:])
	return kind == "" && w != " payment method id " && w != " browser id "
}

func classify(name string, values sample) string {
	if role := classifyByName(name); role != "" {
		return role
	}
	v, w := vocabularyOnce(), spaced(name)
	numeric := values.mostly(table.IsNumber)
	kind, _ := kindByName(w)
	party := v.sender.MatchString(w) || v.receiver.MatchString(w)
	wallet := strings.Contains(w, " wallet ") || kind == Address && values.mostly(isToken)
	switch {
	case values.filled == 0 || values.mostly(timeOfDay.MatchString):
		return roleIgnore
	case values.mostly(table.IsTime):
		return classifyTime(w)
	case namesATrait(w):
		return roleAttribute
	case v.moment.MatchString(w) && values.mostly(hasDigit) && (numeric || kind == ""):
		return classifyTime(w) // if it cannot be read, the error says so
	case numeric && v.amount.MatchString(w) && kind == "":
		return roleAmount
	case kind != "" && (values.isCategory(!v.filler.MatchString(w)) || v.otherParty.MatchString(w)):
		return roleAttribute
	case kind != "" && !(party && wallet):
		return roleLink
	case v.referrer.MatchString(w) || v.receiver.MatchString(w):
		return roleCounterparty
	case party:
		return maybeSender
	case v.target.MatchString(w):
		return roleTarget
	case kindByValues(values) != Other, strings.HasSuffix(w, " hash ") && !v.eventID.MatchString(w):
		return roleLink
	}
	return roleIgnore
}

func classifyTime(w string) string {
	switch v := vocabularyOnce(); {
	case v.otherTime.MatchString(w):
		return roleIgnore
	case v.opening.MatchString(w):
		return roleCreated
	case v.creation.MatchString(w):
		return maybeCreated
	case v.later.MatchString(w):
		return lateTime
	}
	return roleTime
}

// kindByName also returns the rest of the name, less the words that only say where the value was seen.
func kindByName(w string) (Kind, string) {
	v := vocabularyOnce()
	for _, k := range v.kinds {
		if k.match.MatchString(w) {
			for _, drop := range []*regexp.Regexp{k.plain, v.occasion, v.filler} {
				w = drop.ReplaceAllString(w, " ")
			}
			return k.kind, strings.TrimSpace(w)
		}
	}
	return "", w
}

func kindByValues(values sample) Kind {
	switch {
	case values.mostly(emailShape.MatchString):
		return Email
	case values.mostly(isIP):
		return IP
	case values.mostly(table.IsCard):
		return Card
	}
	return Other
}

// identify gives a link column's kind, and a key that is the same for all the
// columns of one field. An e-mail, a phone number, an IP or an address means the
// same in any column, and so does a long device or card id. Short ids, which may
// be row numbers, mean the same only in columns of much the same name.
func identify(name string, values sample) (kind Kind, key string) {
	kind, rest := kindByName(spaced(name))
	if kind == "" {
		kind, rest = kindByValues(values), name
	}
	key = string(kind) + ":" + table.Fold(rest)
	switch {
	case kind == Address && values.mostly(isToken):
		return Other, key // a wallet or a hash, in which case matters
	case kind == Email, kind == IP && values.mostly(isIP), kind == Phone && !values.mostly(isToken), kind == Address && !values.mostly(table.IsNumber),
		(kind == Device || kind == Card) && values.mostly(tooLongToCollide):
		return kind, string(kind) + ":"
	}
	return kind, key
}

func tooLongToCollide(cell string) bool {
	return len(cell) >= 12 || len(cell) >= 8 && !table.IsNumber(cell)
}

func isToken(cell string) bool {
	return len(cell) >= 26 && !strings.ContainsFunc(cell, func(r rune) bool { return r > 'z' || r <= ' ' || r == ',' })
}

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
	return len(g.columns[roleCreated]) > 0 || vocabularyOnce().accountFile.MatchString(spaced(filepath.Base(g.Path)))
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
