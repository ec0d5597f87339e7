package table

import (
	"regexp"
	"strings"
)

var cardShape = regexp.MustCompile(`\b\d(?:[ -]?\d){12,18}\b`)

// MaskCards hides the middle of everything in text that could be a card number
// and passes the Luhn check.
func MaskCards(text string) string {
	return maskWhere(text, passesLuhn)
}

// MaskLongNumbers is MaskCards for text known to be a card: it skips the check,
// since a mistyped card number gives away as much as a right one.
func MaskLongNumbers(text string) string {
	return maskWhere(text, func(string) bool { return true })
}

func maskWhere(text string, isCard func(digits string) bool) string {
	count := 0
	for i := range len(text) {
		if isDigit(text[i]) {
			count++
		}
	}
	if count < 13 {
		return text
	}
	return cardShape.ReplaceAllStringFunc(text, func(match string) string {
		digits := strings.ReplaceAll(strings.ReplaceAll(match, " ", ""), "-", "")
		if !isCard(digits) {
			return match
		}
		return digits[:6] + strings.Repeat("*", len(digits)-10) + digits[len(digits)-4:]
	})
}

func passesLuhn(digits string) bool {
	sum := 0
	for i := range len(digits) {
		d := int(digits[len(digits)-1-i] - '0')
		if i%2 == 1 {
			d = 2*d%10 + 2*d/10
		}
		sum += d
	}
	return sum%10 == 0
}

func isDigit(c byte) bool { return c-'0' <= 9 }

// IsCard reports whether the whole cell is a card number.
func IsCard(cell string) bool {
	return len(cell) >= 13 && '2' <= cell[0] && cell[0] <= '6' && cardShape.FindString(cell) == cell && MaskCards(cell) != cell
}
