package event

import (
	"net/netip"
	"regexp"
	"strings"

	"github.com/ringfinder/ringfinder/table"
)

// This file reads one column on its own; guess.go then weighs a table's columns against each other.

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
		return classifyTrait(w)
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
		return classifyTrait(w)
	case v.moment.MatchString(w) && values.mostly(hasDigit) && (numeric || kind == ""):
		return classifyTime(w) // if it cannot be read, the error says so
	case numeric && v.amount.MatchString(w) && kind == "":
		return roleAmount
	case kind != "" && (values.isCategory(!v.filler.MatchString(w)) || v.otherParty.MatchString(w)):
		return classifyTrait(w)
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

// classifyTrait keeps out what was decided about an account: as evidence, it would only repeat the decision.
func classifyTrait(w string) string {
	if vocabularyOnce().judgement.MatchString(w) {
		return roleIgnore
	}
	return roleAttribute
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
