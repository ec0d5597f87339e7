package table

import (
	"bytes"
	"regexp"
	"slices"
)

// R writes 100000 as 1e+05 and NumPy 7 as 7.0e+00, and both lose nothing, so a short number does not count.
var exponentForm = regexp.MustCompile(`^\d(?:[.,]\d+[eE](?:\+0?09|1[5-9]|[2-9]\d)|(?:[.,]\d+)?[eE]\+(?:0?[1-9]\d|[1-9]\d\d))$`)

// IsRuined reports whether a spreadsheet has turned a long id into a rounded
// number such as 1.23E+18, which many different ids then have in common.
func IsRuined(id []byte) bool {
	n := len(id)
	return n >= 5 && (id[n-3] == '+' || id[n-4] == '+' || id[n-3]|0x20 == 'e' && !isDigit(id[1])) && exponentForm.Match(id)
}

// keptDigits is how many digits of a number a spreadsheet keeps.
const keptDigits = 15

// EndsInZeros reports whether an id is a number with only zeros after the digits that a spreadsheet keeps.
func EndsInZeros(id []byte) bool {
	return isLongNumber(id) && len(bytes.TrimRight(id, "0")) <= keptDigits
}

func isLongNumber(id []byte) bool {
	return len(id) > keptDigits && id[0] != '0' && !slices.ContainsFunc(id, func(c byte) bool { return !isDigit(c) })
}

// Rounding is what a column of ids shows of a spreadsheet's work.
type Rounding struct {
	exponent string   // the first id that IsRuined
	zeroed   []string // a few ids that end in zeros from exactly the 16th digit
	exact    bool     // some long number does not
}

const enoughZeros = 6

// Rounding looks at a column of the batch.
func (b *Batch) Rounding(column int) (r Rounding) {
	cells := b.Column(column)
	for row := range b.Lines {
		r.See(cells.At(row))
	}
	return r
}

// See takes in one more id.
func (r *Rounding) See(id []byte) {
	switch {
	case r.exponent == "" && IsRuined(id):
		r.exponent = string(id)
	case r.exact || !isLongNumber(id):
	case !EndsInZeros(id):
		r.exact = true
	case id[keptDigits-1] != '0':
		r.addZeroed(string(id))
	}
}

func (r *Rounding) addZeroed(id string) {
	if len(r.zeroed) < enoughZeros && !slices.Contains(r.zeroed, id) {
		r.zeroed = append(r.zeroed, id)
	}
}

// Add joins what a later batch shows.
func (r *Rounding) Add(later Rounding) {
	if r.exact = r.exact || later.exact; r.exponent == "" {
		r.exponent = later.exponent
	}
	for _, id := range later.zeroed {
		r.addZeroed(id)
	}
}

// Exponent is an id of the column that IsRuined, if there is one.
func (r Rounding) Exponent() string { return r.exponent }

// Zeroed is an id of the column if all its long numbers have lost their last digits,
// as in 110101199003071000. Chance would give that less than once in a million.
func (r Rounding) Zeroed() string {
	zeros := 0
	for _, id := range r.zeroed {
		zeros += len(id) - keptDigits
	}
	if r.exact || zeros < enoughZeros {
		return ""
	}
	return r.zeroed[0]
}

// IsPadded reports whether an id, which is not empty, has spaces around it. Ids are compared exactly, so that is often a mistake.
func IsPadded(id []byte) bool {
	first, last := id[0], id[len(id)-1]
	return first == ' ' || first == '\t' || last == ' ' || last == '\t'
}
