package table

import (
	"regexp"
	"strings"
)

const shortestCard, longestCard = 13, 19

var (
	groupedDigits = regexp.MustCompile(`\d+(?:[ .\x{a0}\x{202f}\x{3000}-]\d+)*`)
	digitGroup    = regexp.MustCompile(`\d+`)
)

// MaskCards hides the middle of everything in text that could be a card number
// and passes the Luhn check.
func MaskCards(text string) string { return maskWhere(text, isCardNumber) }

// MaskLongNumbers is MaskCards for text known to be a card: it skips the check,
// since a mistyped card number gives away as much as a right one.
func MaskLongNumbers(text string) string {
	return maskWhere(text, func(digits string) bool { return len(digits) >= shortestCard })
}

// maskLikelyCards is MaskCards for rows that are known to be faulty, where a card may be mistyped too.
func maskLikelyCards(text string) string { return maskWhere(text, hasCardForm) }

// MostlyCards reports whether the long numbers among n ids are card numbers. One long number
// in ten passes for a card by chance. If most do, they are cards, however few of the ids they are.
func MostlyCards(n int, id func(i int32) []byte) bool {
	long, cards := 0, 0
	for i := int32(0); int(i) < n && long < 1000; i++ {
		if text := id(i); len(text) >= shortestCard && len(text) <= 23 && isDigit(text[0]) && MaskLongNumbers(string(text)) != string(text) {
			if long++; IsCard(string(text)) {
				cards++
			}
		}
	}
	return 2*cards > long
}

// IsCard reports whether the whole cell is a card number.
func IsCard(cell string) bool {
	return len(cell) >= shortestCard && groupedDigits.FindString(cell) == cell && isCardNumber(digitsOf(cell))
}

func maskWhere(text string, isCard func(digits string) bool) string {
	count := 0
	for i := range len(text) {
		if isDigit(text[i]) {
			count++
		}
	}
	if count < shortestCard {
		return text
	}
	return groupedDigits.ReplaceAllStringFunc(text, func(number string) string {
		// A card may be any run of the groups: a house number or an expiry date can stand beside it.
		var masked strings.Builder
		groups, written := digitGroup.FindAllStringIndex(number, -1), 0
		for first := 0; first < len(groups); first++ {
			for last := min(len(groups), first+longestCard) - 1; last >= first; last-- {
				if digits := digitsOf(number[groups[first][0]:groups[last][1]]); len(digits) >= 2*(last-first+1) && isCard(digits) { // not 1 2 3 4 …
					masked.WriteString(number[written:groups[first][0]] + digits[:6] + strings.Repeat("*", len(digits)-10) + digits[len(digits)-4:])
					written, first = groups[last][1], last
				}
			}
		}
		return masked.String() + number[written:]
	})
}

var separators = strings.NewReplacer(" ", "", ".", "", "-", "", "\u00a0", "", "\u202f", "", "\u3000", "")

func digitsOf(number string) string { return separators.Replace(number) }

// hasCardForm checks the length and the first digit: banks have 2 to 6.
func hasCardForm(digits string) bool {
	return len(digits) >= shortestCard && len(digits) <= longestCard && digits[0] >= '2' && digits[0] <= '6'
}

// isCardNumber also checks the Luhn sum.
func isCardNumber(digits string) bool {
	if !hasCardForm(digits) {
		return false
	}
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
