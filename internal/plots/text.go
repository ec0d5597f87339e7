package plots

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"github.com/ringfinder/ringfinder/internal/words"
	"github.com/ringfinder/ringfinder/table"
)

const (
	letterWidth = 6.6 // pixels: generous for the 11-pixel type of plots, whose font is the reader's
	lineHeight  = 13
	longestName = 60 // letters of an id or a name
	undefined   = "–"
)

// readable masks card numbers, and replaces the characters that could hide or reorder text.
func readable(text string) string {
	return strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r):
			return ' '
		case unicode.IsControl(r) || unicode.Is(unicode.Bidi_Control, r):
			return unicode.ReplacementChar
		}
		return r
	}, table.MaskCards(text))
}

// letters is how many Latin letters would be as wide as text.
func letters(text string) (n int) {
	for _, r := range text {
		if n++; width.LookupRune(r).Kind() == width.EastAsianWide || width.LookupRune(r).Kind() == width.EastAsianFullwidth {
			n++
		}
	}
	return n
}

func textWidth(text string) float64 { return letterWidth * float64(letters(text)) }

// shortened is readable text of at most so many letters. It cuts the middle, as
// names often differ only at the end, and masks first, as half a card passes no check.
func shortened(text string, most int) string {
	if text = readable(text); letters(text) <= most {
		return text
	}
	runes := []rune(text)
	for keep := min(most-1, len(runes)-1); ; keep-- {
		if short := string(runes[:keep/2]) + "…" + string(runes[len(runes)-(keep+1)/2:]); letters(short) <= most {
			return short
		}
	}
}

func finite(x float64) bool { return !math.IsNaN(x) && !math.IsInf(x, 0) }

// number writes x with thousands separators, or with three significant digits if it is below 1,000.
func number(x float64) string {
	size := math.Abs(x)
	switch {
	case !finite(x):
		return undefined
	case size >= 999.5 && size < 1e15:
		return words.Number(int(math.Round(x)))
	}
	return strconv.FormatFloat(x, 'g', 3, 64)
}

// score writes x with three decimals, so that a column lines up, unless it is large.
func score(x float64) string {
	if math.Abs(x) < 100 {
		return strings.Replace(fmt.Sprintf("%.3f", x), "-0.000", "0.000", 1)
	}
	return number(x)
}

func percent(share float64) string {
	if !finite(share) {
		return undefined
	}
	return words.Percent(share)
}

func duration(seconds float64) string { return inUnits(seconds*1e6, "µs", "ms", "s") }

func memory(bytes float64) string { return inUnits(bytes, "B", "kB", "MB", "GB", "TB") }

// inUnits writes x, given in the first of the units, each of which is a thousand of the one before.
func inUnits(x float64, units ...string) string {
	for x >= 999.5 && len(units) > 1 {
		x, units = x/1000, units[1:]
	}
	return number(x) + " " + units[0]
}
