package table

import (
	"bytes"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/currency"
	"golang.org/x/text/width"
)

var decimalStyles = styles{"--decimal", [2]string{"point", "comma"}, [2]string{"a decimal point", "a decimal comma"}}

// Numbers parses a column of the batch. Thousands separators, currency signs and
// accountants' brackets are understood. A missing number is NaN. Any other cell
// is a Fault with the given wording.
func (b *Batch) Numbers(column int, problem, fix string) (Typed[float64], error) {
	quick := func(cell []byte, settled bool) (x float64, firstOnly, ok bool) {
		if len(cell) == 1 && isDigit(cell[0]) { // most cells of a wide table
			return float64(cell[0] - '0'), false, true
		}
		x, decimals, ok := PlainNumber(cell)
		return x, decimals > 0, ok && (settled || decimals != 3 || !mayBeThousand(cell, decimals))
	}
	return parseColumn(b, column, quick, func(cells *Cells, row int) reading[float64] {
		r := parseNumber(cells.At(row))
		if cells.isTyped(row) { // then 1.234 is never a thousand, and says nothing of the cells typed by hand
			return either(r.value[0], r.fits[0])
		}
		return r
	}, problem, fix)
}

// At is the value of a row in the first style. Its sign, and whether it is missing, hold for both.
func (t Typed[T]) At(row int) T { return t.values[0][row] }

// Numbers joins the batches of a column.
func (t *Table) Numbers(parts []Typed[float64]) ([]float64, error) {
	// 1.234 alone is a decimal, unless semicolons hint at a land of decimal commas.
	usual := 0
	for _, part := range parts {
		if part.differ != nil && (bytes.ContainsRune([]byte(part.differ.Value), ',') || slices.ContainsFunc(t.Parts, (*Part).hasSemicolons)) {
			usual = -1
		}
	}
	return settle(parts, decimalStyles, t.options.Decimal, usual)
}

func (p *Part) hasSemicolons() bool {
	text, ok := p.source.(*textSource)
	return ok && text.delimiter == ';'
}

// IsNumber reports whether Numbers would read the cell as a number.
func IsNumber(cell string) bool {
	r := parseNumber([]byte(cell))
	return (r.fits[0] || r.fits[1]) && !math.IsNaN(r.value[0])
}

func parseNumber(cell []byte) reading[float64] {
	if r, ok := programNumber(cell); ok {
		return r
	}
	if cell = bytes.TrimSpace(cell); IsMissing(cell) {
		return either(math.NaN(), true)
	}
	digits, sign := stripCurrency(width.Fold.Bytes(cell))
	var r reading[float64]
	for style, marks := range [2][2]byte{{'.', ','}, {',', '.'}} {
		r.value[style], r.fits[style] = groupedNumber(digits, marks[0], marks[1])
		r.value[style] *= sign
	}
	return r
}

// programNumber is the faster path for what PlainNumber leaves open: 1.234, 1e-07.
func programNumber(cell []byte) (r reading[float64], ok bool) {
	if x, decimals, ok := PlainNumber(cell); ok && mayBeThousand(cell, decimals) {
		return reading[float64]{[2]float64{x, math.Round(1000 * x)}, [2]bool{true, true}}, true
	} else if ok {
		return reading[float64]{[2]float64{x, x}, [2]bool{true, decimals == 0}}, true
	}
	if len(cell) == 0 || !isDigit(cell[len(cell)-1]) || cell[0] == '+' || bytes.ContainsAny(cell, "xX_") {
		return r, false
	}
	x, err := strconv.ParseFloat(borrow(cell), 64)
	return reading[float64]{[2]float64{x, x}, [2]bool{true, bytes.IndexByte(cell, '.') < 0}}, err == nil
}

func mayBeThousand(cell []byte, decimals int) bool {
	digits := bytes.TrimPrefix(cell, []byte("-"))
	return decimals == 3 && len(digits) > 4 && len(digits) <= 7 && digits[0] != '0'
}

// stripCurrency takes the sign, and any currency sign or code, off both ends of a number.
func stripCurrency(cell []byte) (digits []byte, sign float64) {
	sign = 1
	if len(cell) > 2 && cell[0] == '(' && cell[len(cell)-1] == ')' {
		cell, sign = cell[1:len(cell)-1], -1
	}
	lo, hi := bytes.IndexAny(cell, "0123456789"), bytes.LastIndexAny(cell, "0123456789")+1
	if lo < 0 {
		return nil, sign
	}
	if lo > 0 && (cell[lo-1] == '.' || cell[lo-1] == ',') && (lo == 1 || cell[lo-2]|0x20 < 'a' || cell[lo-2]|0x20 > 'z') { // .5, but Rs.500
		lo--
	}
	unit := strings.Map(func(r rune) rune {
		if (r == '-' || r == '−') && sign > 0 {
			sign = -1
		} else if r != '+' && r != '.' && !unicode.IsSpace(r) {
			return r
		}
		return -1
	}, string(cell[:lo])+string(cell[hi:]))
	if unit == "%" {
		return cell[lo:hi], sign / 100
	} else if !isCurrency(unit) {
		return nil, sign
	}
	return cell[lo:hi], sign
}

// The signs may have a country before them, as in R$, or a code after. In $5K, the K is no code.
var currencyForm = regexp.MustCompile(`^(?:[A-Z]{0,2}\p{Sc}|元|円|(?i:kr|zł|kč|ft|lei|rs|rp|rm|fr|руб|rmb|btc|eth|usdt|usdc))?([A-Z]{3})?\p{Sc}?$`)

func isCurrency(unit string) bool {
	if unit == "" || unit == "$" || unit == "€" || unit == "¥" || unit == "£" {
		return true
	}
	match := currencyForm.FindStringSubmatch(unit)
	if match == nil || match[1] == "" {
		return match != nil
	}
	_, err := currency.ParseISO(match[1])
	return err == nil
}

// groupedNumber reads digits with the given decimal mark. Separators must stand
// between groups of three (or two, as in 12,34,567) before that mark.
func groupedNumber(digits []byte, decimal, separator byte) (float64, bool) {
	plain := make([]byte, 0, 32)
	run, groups, whole := 0, 0, true
	for _, r := range string(digits) {
		switch {
		case '0' <= r && r <= '9':
			plain, run = append(plain, byte(r)), run+1
		case whole && (r == rune(separator) || r == '\'' || r == '’' || unicode.IsSpace(r)):
			if run == 0 || run > 3 || groups > 0 && run < 2 || plain[0] == '0' {
				return 0, false
			}
			run, groups = 0, groups+1
		case r == rune(decimal) || r == 'e' || r == 'E' || r == '+' || r == '-':
			if whole && groups > 0 && run != 3 {
				return 0, false
			}
			if whole = false; r == rune(decimal) {
				r = '.'
			}
			plain = append(plain, byte(r))
		default:
			return 0, false
		}
	}
	x, err := strconv.ParseFloat(string(plain), 64)
	return x, err == nil && !(whole && groups > 0 && run != 3)
}

// Currency returns the currency sign or code written in a number's cell, if any.
func Currency(cell []byte) []byte {
	if len(cell) == 0 || isDigit(cell[0]) && isDigit(cell[len(cell)-1]) || IsMissing(bytes.TrimSpace(cell)) {
		return nil
	}
	return bytes.TrimFunc(width.Fold.Bytes(cell), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.Is(unicode.Sc, r) })
}
