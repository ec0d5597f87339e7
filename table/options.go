package table

import "fmt"

// Options settle what an input cannot say for itself.
type Options struct {
	Sheet     string `yaml:"sheet,omitempty" json:"sheet,omitempty"`           // of a workbook that has several
	Query     string `yaml:"query,omitempty" json:"query,omitempty"`           // the SQL to run on a database
	Encoding  string `yaml:"encoding,omitempty" json:"encoding,omitempty"`     // such as gbk; the default is UTF-8, or UTF-16 with its mark
	DateOrder string `yaml:"date_order,omitempty" json:"date_order,omitempty"` // dmy or mdy, when no date in a column shows it
	Decimal   string `yaml:"decimal,omitempty" json:"decimal,omitempty"`       // point or comma, when no number in a column shows it

	// Rejects takes the bad rows. Without it, the first one is an error.
	Rejects *Rejects `yaml:"-" json:"-"`
	// Blanks lets runs of spaces separate the cells of text that has no other
	// delimiter. That suits edge lists, but not a list of addresses.
	Blanks bool `yaml:"-" json:"-"`
	// Vectors lets the text be word2vec's, whose first line is two counts.
	Vectors bool `yaml:"-" json:"-"`
	// Hash asks for the SHA-256 of each part.
	Hash bool `yaml:"-" json:"-"`
}

// Validate checks that the options hold values that exist.
func (o Options) Validate() error {
	if o.DateOrder != "" && o.DateOrder != "dmy" && o.DateOrder != "mdy" {
		return fmt.Errorf("%q is not a date order; use dmy or mdy", o.DateOrder)
	}
	if o.Decimal != "" && o.Decimal != "point" && o.Decimal != "comma" {
		return fmt.Errorf("%q is not a decimal mark; use point or comma", o.Decimal)
	}
	_, err := decoder(o.Encoding)
	return err
}

// ForLists is the options as they apply to a second input, such as a list of
// accounts: the sheet and the query belong to the first.
func (o Options) ForLists() Options {
	o.Sheet, o.Query = "", ""
	return o
}
