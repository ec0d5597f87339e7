// Package event turns raw tables into typed events: who acted, when, with which
// identifiers, and who paid whom. After this stage every id is a dense number.
package event

import (
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/ringfinder/ringfinder/table"
)

// Source is one table and how to read it. With no roles, they are guessed.
type Source struct {
	// Path is a file, a folder or glob of parts, "-" for standard input, or a database's address.
	Path          string `yaml:"path" json:"path"`
	Roles         `yaml:",inline" json:"roles"`
	table.Options `yaml:",inline" json:"options"`
	// SkipBlankAccounts counts and passes over rows with no account, such as
	// guest checkouts. Without it such a row is an error.
	SkipBlankAccounts bool `yaml:"skip_blank_accounts,omitempty" json:"skip_blank_accounts,omitempty"`

	shared bool // it takes only those of its Roles whose columns it has
}

// Roles names the columns that play each part. Other columns are ignored.
type Roles struct {
	Account      string `yaml:"account,omitempty" json:"account,omitempty"`
	Link         Names  `yaml:"link,omitempty,flow" json:"link,omitempty"`
	Target       Names  `yaml:"target,omitempty,flow" json:"target,omitempty"`
	Counterparty string `yaml:"counterparty,omitempty" json:"counterparty,omitempty"`
	Created      string `yaml:"created,omitempty" json:"created,omitempty"`
	Time         string `yaml:"time,omitempty" json:"time,omitempty"`
	Amount       string `yaml:"amount,omitempty" json:"amount,omitempty"`
	Currency     string `yaml:"currency,omitempty" json:"currency,omitempty"`
	Attribute    Names  `yaml:"attribute,omitempty,flow" json:"attribute,omitempty"`
	Ignore       Names  `yaml:"ignore,omitempty,flow" json:"ignore,omitempty"`
}

// Names is a list of columns. In YAML a single name needs no brackets.
type Names []string

// UnmarshalYAML accepts a name or a list of names.
func (n *Names) UnmarshalYAML(node *yaml.Node) error {
	if node.Kind == yaml.ScalarNode {
		*n = Names{node.Value}
		return nil
	}
	return node.Decode((*[]string)(n))
}

// Slot is one role of a Roles. Exactly one of One and Many is set.
type Slot struct {
	Role string
	Help string
	One  *string
	Many *Names
}

// The roles.
const (
	roleAccount      = "account"
	roleLink         = "link"
	roleTarget       = "target"
	roleCounterparty = "counterparty"
	roleCreated      = "created"
	roleTime         = "time"
	roleAmount       = "amount"
	roleCurrency     = "currency"
	roleAttribute    = "attribute"
	roleIgnore       = "ignore"
)

// Slots lists every role, for code that treats them alike.
func (r *Roles) Slots() []Slot {
	return []Slot{
		{roleAccount, "who acted", &r.Account, nil},
		{roleLink, "identifiers that one party usually holds alone: device, IP, card, phone, e-mail, address", nil, &r.Link},
		{roleTarget, "public things acted on: product, merchant, coupon", nil, &r.Target},
		{roleCounterparty, "which account was paid or referred", &r.Counterparty, nil},
		{roleCreated, "when the account was opened; without it, its first event", &r.Created, nil},
		{roleTime, "when it happened: a date, a Unix time or a step number", &r.Time, nil},
		{roleAmount, "how much money", &r.Amount, nil},
		{roleCurrency, "the currency of the amount; sums never mix currencies", &r.Currency, nil},
		{roleAttribute, "traits of the account or event, which never link accounts", nil, &r.Attribute},
		{roleIgnore, "what never to use, such as outcomes", nil, &r.Ignore},
	}
}

// Columns lists the columns in the slot.
func (s Slot) Columns() []string {
	if s.Many != nil {
		return *s.Many
	} else if *s.One != "" {
		return []string{*s.One}
	}
	return nil
}

func (s Slot) set(columns []string) {
	if s.Many != nil {
		*s.Many = columns
	} else if *s.One = ""; len(columns) > 0 {
		*s.One = columns[0]
	}
}

// given is false when the roles, but for what to ignore, are left to be guessed.
func (r Roles) given() bool {
	for _, slot := range r.Slots() {
		if slot.Role != roleIgnore && len(slot.Columns()) > 0 {
			return true
		}
	}
	return false
}

// String lists the roles as the flags that would give them.
func (r Roles) String() string {
	var parts []string
	for _, slot := range r.Slots() {
		if columns := slot.Columns(); len(columns) > 0 {
			parts = append(parts, fmt.Sprintf("--%s %s", slot.Role, strings.Join(columns, ",")))
		}
	}
	return strings.Join(parts, " ")
}

// Share offers the same roles to several tables. When they are read, each takes
// those whose columns it has, and a column that none has is an error.
func Share(roles Roles, sources []Source) {
	for i := range sources {
		sources[i].Roles, sources[i].shared = roles, len(sources) > 1
	}
}

func dealRoles(tables []*Table, files []*file) error {
	var offered Roles
	found := map[string]bool{}
	for i, t := range tables {
		if !t.shared {
			continue
		}
		offered, t.shared = t.Roles, false
		for _, slot := range t.Slots() {
			var present []string
			for _, name := range slot.Columns() {
				if files[i].Lookup(name) >= 0 {
					present, found[name] = append(present, name), true
				}
			}
			slot.set(present)
		}
	}
	for _, slot := range offered.Slots() {
		for _, name := range slot.Columns() {
			if !found[name] {
				return fmt.Errorf("%q, given as %s, is not a column of any table; `ringfinder inspect` lists the columns", name, slot.Role)
			}
		}
	}
	return nil
}
