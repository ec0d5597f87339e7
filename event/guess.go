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

// Guesses rest on a column's name and on the form of its values, never on how
// often values repeat: that would differ between a sorted file and a shuffled one.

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
	*table.Table
	columns map[string][]string
}

func newGuess(t *table.Table, roles Roles) guess {
	g := guess{t, map[string][]string{}}
	var taken []int
	for _, slot := range roles.Slots() {
		for _, name := range slot.Columns() {
			taken = append(taken, t.Lookup(name))
		}
	}
	for c, name := range t.Columns {
		if !slices.Contains(taken, c) && name != "" {
			role := classify(name, sampleOf(t, c))
			g.columns[role] = append(g.columns[role], name)
		}
	}
	return g
}

// sample is some of a column's values, without the empty ones.
type sample []string

func sampleOf(t *table.Table, column int) (s sample) {
	for _, row := range t.Sample {
		if cell := strings.TrimSpace(row[column]); !isPlaceholderWord(strings.ToLower(cell)) {
			s = append(s, cell)
		}
	}
	return s
}

func (s sample) mostly(is func(string) bool) bool {
	count := 0
	for _, cell := range s {
		if is(cell) {
			count++
		}
	}
	return 2*count > len(s)
}

var emailShape = regexp.MustCompile(`^[^@\s]+@[^@\s]+\.\w+$`)

func isIP(cell string) bool {
	_, err := netip.ParseAddr(cell)
	return err == nil
}

func isFlag(cell string) bool {
	return slices.Contains([]string{"true", "false", "yes", "no", "y", "n", "是", "否"}, strings.ToLower(cell))
}

func classify(name string, values sample) string {
	v, w := vocabularyOnce(), words(name)
	numeric := len(values) == 0 || values.mostly(table.IsNumber)
	kind, _ := kindByName(w)
	party := v.sender.MatchString(w) || v.receiver.MatchString(w)
	switch {
	case v.outcome.MatchString(w):
		return roleIgnore
	case values.mostly(table.IsTime) || numeric && v.moment.MatchString(w) && !v.trait.MatchString(w):
		return classifyTime(w)
	case values.mostly(isFlag):
		return roleAttribute
	case v.account.MatchString(w):
		return roleAccount
	case v.weakAccount.MatchString(w):
		return maybeAccount
	case v.currency.MatchString(w) && !v.amount.MatchString(w):
		return roleCurrency
	case v.trait.MatchString(w) && !(party && strings.HasPrefix(w, " name ")) && !(kind != "" && namesAnID(w)):
		return roleAttribute
	case numeric && v.amount.MatchString(w) && kind == "":
		return roleAmount
	case kind != "" && !(party && strings.Contains(w, " wallet ")):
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

// namesAnID tells browser_fingerprint and payment_method_id from browser and payment_method.
func namesAnID(w string) bool {
	return strings.HasSuffix(w, " fingerprint ") || strings.HasSuffix(w, " fp ") || strings.HasSuffix(w, " hash ") ||
		w == " payment method id " || w == " browser id " || strings.HasSuffix(w, "指纹 ")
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
// columns of one field: signup_ip, ip and ip_address are one field.
func identify(name string, values sample) (kind Kind, key string) {
	kind, rest := kindByName(words(name))
	if kind == "" {
		return kindByValues(values), "name:" + table.Fold(name)
	}
	key = string(kind) + ":" + table.Fold(rest)
	if kind == Address && values.mostly(func(cell string) bool { return len(cell) >= 26 && isToken(cell) }) {
		kind = Other // a wallet or a hash, in which case matters
	}
	return kind, key
}

func isToken(cell string) bool {
	return !strings.ContainsFunc(cell, func(r rune) bool { return r > 'z' || r <= ' ' })
}

// account picks the account column. certain holds the folded names of the other tables' own.
func (g guess) account(certain []string, alone bool) (string, error) {
	candidates := g.columns[roleAccount]
	if len(g.columns[roleCounterparty]) > 0 && len(candidates) == 0 {
		candidates = g.columns[maybeSender]
	}
	if len(candidates) == 0 && (alone || g.listsAccounts()) {
		candidates = g.columns[maybeAccount]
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
		Fix: "name one of " + table.MaskCards(strings.Join(pool, ", ")) + " with --account, or in a config"}
}

func (g guess) listsAccounts() bool {
	return len(g.columns[roleCreated]) > 0 || vocabularyOnce().accountFile.MatchString(words(filepath.Base(g.Path)))
}

// complete fills in every role but the account, and notes each choice that was close.
func (g guess) complete(roles *Roles) (notes []string) {
	c := g.columns
	for role := range c {
		c[role] = slices.DeleteFunc(c[role], func(name string) bool { return name == roles.Account })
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
	for _, name := range c[maybeAccount] {
		if kind, _ := kindByName(words(name)); kind != "" {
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
func settleRoles(tables []*Table, files []*table.Table) (notes []string, err error) {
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
