// Package words writes counts, lists and lengths of time as people say them.
package words

import (
	"math"
	"strconv"
	"strings"

	"github.com/ringfinder/ringfinder/table"
)

// Number writes n with thousands separators.
func Number(n int) string {
	digits := strconv.Itoa(n)
	for at := len(digits) - 3; at > 0 && digits[at-1] != '-'; at -= 3 {
		digits = digits[:at] + "," + digits[at:]
	}
	return digits
}

// Amount writes a sum of money with separators, and two decimals unless it is whole or tiny.
func Amount(x float64) string {
	if x < 0.1 || x >= 1e15 {
		return strconv.FormatFloat(x, 'g', 3, 64)
	}
	cents := int(math.Round(100 * x))
	if cents%100 == 0 {
		return Number(cents / 100)
	}
	return Number(cents/100) + "." + strconv.Itoa(100 + cents%100)[1:]
}

// Count is "1 card" or "2,000 cards".
func Count(n int, noun string) string {
	switch {
	case n == 1 || strings.HasSuffix(noun, "series"):
	case strings.HasSuffix(noun, "s") || strings.HasSuffix(noun, "x"):
		noun += "es"
	case strings.HasSuffix(noun, "ty"):
		noun = noun[:len(noun)-1] + "ies"
	default:
		noun += "s"
	}
	return Number(n) + " " + noun
}

// List is "a", "a and b" or "a, b and c".
func List(items []string) string {
	if len(items) < 2 {
		return strings.Join(items, "")
	}
	return strings.Join(items[:len(items)-1], ", ") + " and " + items[len(items)-1]
}

// Span is a length of time, rounded up so that "within" it stays true.
func Span(clock table.Clock, length table.Time) string {
	seconds := float64(length) / 1000
	if clock == table.Steps {
		return Count(max(1, int(math.Ceil(seconds))), "step")
	}
	unit, size := "minute", 60.0
	for _, larger := range []struct {
		unit string
		size float64
	}{{"hour", 3600}, {"day", 86400}, {"month", 30.44 * 86400}, {"year", 365.25 * 86400}} {
		if seconds > 2*larger.size {
			unit, size = larger.unit, larger.size
		}
	}
	return Count(int(math.Ceil(seconds/size)), unit)
}

// Within says how close two times are: "within 3 days", or "on the same day" for equal dates.
func Within(clock table.Clock, a, b table.Time) string {
	const day = 86_400_000
	switch {
	case a != b && clock == table.Calendar && a%day == 0 && b%day == 0: // dates: each may be at either end of its day
		return "within " + Count(int((max(a, b)-min(a, b))/day)+1, "day")
	case a != b:
		return "within " + Span(clock, max(a, b)-min(a, b))
	case clock == table.Steps:
		return "in the same step"
	case a%day == 0:
		return "on the same day"
	}
	return "at the same recorded time"
}

// Percent never rounds a part to nothing or to the whole.
func Percent(share float64) string {
	switch {
	case share > 0 && share < 0.01:
		return "<1%"
	case share > 0.99 && share < 1:
		return ">99%"
	}
	return strconv.FormatFloat(100*share, 'f', 0, 64) + "%"
}
