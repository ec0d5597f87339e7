package table

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// Span is a length of time as people give it: 90s, 15min, 1h, 7d, 2w, 1mo, 1y, or a plain number of steps.
type Span struct {
	text          string
	length, steps Time
	months        int
}

var spanForm = regexp.MustCompile(`^(\d+\.?\d*|\.\d+) ?([a-z]*)$`)

// ParseSpan reads a span.
func ParseSpan(text string) (Span, error) {
	const second, day = 1000, 86400_000
	s, count, unit := Span{text: text}, 0.0, "?"
	if m := spanForm.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); m != nil {
		count, _ = strconv.ParseFloat(m[1], 64)
		unit = m[2]
	}
	if count > 1e8 {
		count = 0
	}
	times := func(length float64) Time { return Time(math.Round(count * length)) }
	switch unit {
	case "", "step", "steps":
		s.steps = times(1000)
	case "s", "sec", "second", "seconds":
		s.length = times(second)
	case "min", "minute", "minutes":
		s.length = times(60 * second)
	case "h", "hour", "hours":
		s.length = times(3600 * second)
	case "d", "day", "days":
		s.length = times(day)
	case "w", "week", "weeks":
		s.length = times(7 * day)
	case "mo", "month", "months", "y", "year", "years":
		if unit[0] == 'y' {
			count *= 12
		}
		if count == math.Floor(count) && count <= 12_000 {
			s.months = int(count)
		}
	case "m":
		return s, fmt.Errorf("%q could be minutes or months; write min or mo", text)
	}
	if s.length <= 0 && s.steps <= 0 && s.months <= 0 {
		return s, fmt.Errorf("%q is not a span of time; write it like 90s, 15min, 1h, 7d, 2w, 1mo or 1y, or as a number of steps", text)
	}
	return s, nil
}

func (s Span) String() string { return s.text }

// Periods cuts time into stretches of one Span.
type Periods struct {
	origin, length Time
	months         int
}

// From gives the periods of times from first on. Spans of days start at midnight in UTC, and those of months and years
// with the month or the year; any other starts at first. With exact, all start at first, but months on its month.
func (s Span) From(clock Clock, first Time, exact bool) (Periods, error) {
	day := clock.Day()
	switch isYear := first >= 1000*day && first < 3000*day; {
	case clock == Steps && s.steps > 0:
		return Periods{first, s.steps, 0}, nil
	case clock == Steps && s.months > 0 && s.months%12 == 0 && isYear:
		return Periods{first, Time(s.months/12) * day, 0}, nil
	case clock == Steps:
		return Periods{}, fmt.Errorf("the times are step numbers, so %q has no meaning; give a number of steps, such as 1", s.text)
	case s.steps > 0:
		return Periods{}, fmt.Errorf("the times are dates, so %q needs a unit, as in 3600s, 1h or 7d", s.text)
	case s.months > 0:
		origin := monthOf(first)
		if s.months%12 == 0 && !exact {
			origin -= origin % 12
		}
		return Periods{origin: origin, months: s.months}, nil
	case s.length%day == 0 && !exact:
		first -= (first%day + day) % day
	}
	return Periods{first, s.length, 0}, nil
}

func monthOf(t Time) Time {
	year, month, _ := time.UnixMilli(int64(t)).UTC().Date()
	return Time(12*year + int(month) - 1)
}

// Of is the number of the period that holds t, which is not before the first.
func (p Periods) Of(t Time) int64 {
	if p.months > 0 {
		return int64(monthOf(t)-p.origin) / int64(p.months)
	}
	return int64((t - p.origin) / p.length)
}

// Start is when a period begins.
func (p Periods) Start(period int64) Time {
	if p.months > 0 {
		return Time(time.Date(0, time.Month(int64(p.origin)+period*int64(p.months)+1), 1, 0, 0, 0, 0, time.UTC).UnixMilli())
	}
	return p.origin + Time(period)*p.length
}

// Exactly writes t so that Parse gives it back.
func (c Clock) Exactly(t Time) string {
	if c == Calendar {
		return time.UnixMilli(int64(t)).UTC().Format(time.RFC3339Nano)
	}
	return c.Format(t)
}

// Parse reads one time, as a column of this clock would hold it. A date alone is its midnight in UTC.
func (c Clock) Parse(text string) (Time, error) {
	r := parseTime([]byte(text))
	t := r.value[0]
	if !r.fits[0] {
		t = r.value[1]
	}
	if date, isDate := compactDate(t); isStep(t) && c != Steps && isDate {
		t = date
	}
	switch {
	case !r.fits[0] && !r.fits[1] || t == NoTime:
		return 0, fmt.Errorf("%q is not a time; write it like 2024-03-04 15:30:00, as a Unix time or as a step number", text)
	case r.fits[0] && r.fits[1] && r.value[0] != r.value[1]:
		return 0, fmt.Errorf("%q could have the day or the month first; write it like 2024-03-04", text)
	case isStep(t) && c == Calendar:
		return 0, fmt.Errorf("%q is a step number, but the times are dates; write it like 2024-03-04", text)
	case !isStep(t) && c == Steps:
		return 0, fmt.Errorf("%q is a date, but the times are step numbers", text)
	case isStep(t):
		return Time(math.Round(float64(t-stepOffset) * 1000 / perStep)), nil
	}
	return t, nil
}
