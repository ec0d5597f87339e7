package table

import (
	"bytes"
	"slices"
	"strings"
)

// spelledTime reads a date and an optional time of day as people and programs
// write them: 2024/3/4, 04.03.2024, 2024年3月4日, 4 Mar 2024, March 4, 2024 3:05 PM,
// 2024-03-04T15:30:00.250+08:00, 20240304T153000Z, Mon Mar 4 15:30:00 UTC 2024.
func spelledTime(cell []byte) (r reading[Time]) {
	s := &timeScanner{rest: cell}
	s.skipWeekday()
	parts, yearLast, ok := s.date()
	if !ok {
		return r
	}
	s.skipAny("日", "号", "T", ",", ".", ":")
	c, ok := s.timeOfDay()
	if s.skipSpaces(); yearLast {
		parts[2] = s.datePart()
	}
	if !ok || len(s.rest) > 0 {
		return r
	}
	on := func(year, month, day datePart) (Time, bool) {
		if c.year, c.month, c.day = year.value, month.value, day.value; year.digits == 2 {
			c.year += 1900 + 100*min(1, 68/max(1, c.year)) // 69 to 99 are last century's, as in POSIX
		}
		t, ok := c.time()
		return t, ok && !day.named && (year.digits == 2 || year.digits == 4)
	}
	a, b, last := parts[0], parts[1], parts[2]
	switch {
	case a.digits == 4:
		return either(on(a, b, last))
	case a.named:
		return either(on(last, a, b))
	case b.named:
		return either(on(last, b, a))
	}
	r.value[0], r.fits[0] = on(last, b, a)
	r.value[1], r.fits[1] = on(last, a, b)
	if bytes.Count(cell[:min(len(cell), 6)], []byte(".")) == 2 && r.fits[0] {
		return either(r.value[0], true) // nobody writes the month first with points
	}
	return r
}

// date reads the three parts of a date, or two if the year follows the time of day.
func (s *timeScanner) date() (parts [3]datePart, yearLast, ok bool) {
	compact := len(s.rest) > 9 && (s.rest[8] == 'T' || s.rest[8] == ' ') && !slices.ContainsFunc(s.rest[:8], func(c byte) bool { return !isDigit(c) })
	for i := range parts {
		if i == 2 && parts[0].named && len(s.rest) > 2 && s.rest[2] == ':' {
			return parts, true, true
		} else if compact {
			parts[i].value, parts[i].digits = s.number([]int{4, 2, 2}[i])
		} else if parts[i] = s.datePart(); !parts[i].named && (parts[i].digits == 0 || len(s.rest) > 0 && isDigit(s.rest[0])) {
			return parts, false, false
		} else if i < 2 {
			s.skipSpaces()
			s.skipAny("年", "月", "-", "/", ".", ",")
			s.skipSpaces()
		}
	}
	s.skipSpaces()
	return parts, false, true
}

type datePart struct {
	value, digits int
	named         bool // a month's name
}

type timeScanner struct{ rest []byte }

var monthNames = strings.Fields("january february march april may june july august september october november december")

func (s *timeScanner) datePart() datePart {
	if value, digits := s.number(4); digits > 0 {
		s.skipAny("st", "nd", "rd", "th")
		return datePart{value: value, digits: digits}
	}
	word := s.word()
	for month, name := range monthNames {
		if len(word) >= 3 && strings.HasPrefix(name, word) {
			return datePart{value: month + 1, named: true}
		}
	}
	return datePart{}
}

func (s *timeScanner) skipWeekday() {
	start := s.rest
	if word := s.word(); len(word) < 3 || !strings.Contains(" monday tuesday wednesday thursday friday saturday sunday", " "+word) {
		s.rest = start
		return
	}
	s.skipAny(",")
	s.skipSpaces()
}

// timeOfDay reads the time and the zone that may follow a date.
func (s *timeScanner) timeOfDay() (c civil, ok bool) {
	s.skipSpaces()
	half := s.skipAny("上午", "下午")
	s.skipSpaces()
	var digits int
	if c.hour, digits = s.number(2); digits > 0 && s.skipAny(":", "时", "点", ".") != "" {
		c.minute, _ = s.number(2)
		if s.skipAny(":", "分", ".") != "" {
			seconds, _ := s.number(2)
			c.millisecond = 1000*seconds + s.fraction()
			s.skipAny("秒")
		}
	} else if minute, digits := s.number(2); digits == 2 { // 153000
		seconds, _ := s.number(2)
		c.minute, c.millisecond = minute, 1000*seconds+s.fraction()
	}
	s.skipSpaces()
	if half == "" {
		half = s.skipAny("AM", "am", "PM", "pm")
	}
	if half != "" && c.hour <= 12 {
		if c.hour %= 12; half == "PM" || half == "pm" || half == "下午" {
			c.hour += 12
		}
	}
	ok = s.zone(&c)
	return c, ok
}

func (s *timeScanner) fraction() (milliseconds int) {
	if s.skipAny(".", ",") == "" {
		return 0
	}
	milliseconds, digits := s.number(3)
	for ; digits < 3; digits++ {
		milliseconds *= 10
	}
	s.number(9)
	return milliseconds
}

func (s *timeScanner) number(most int) (value, digits int) {
	for ; digits < most && digits < len(s.rest) && isDigit(s.rest[digits]); digits++ {
		value = 10*value + int(s.rest[digits]-'0')
	}
	s.rest = s.rest[digits:]
	return value, digits
}

func (s *timeScanner) word() string {
	n := 0
	for n < len(s.rest) && (s.rest[n]|0x20)-'a' < 26 {
		n++
	}
	if n == 0 {
		return ""
	}
	word := strings.ToLower(string(s.rest[:n]))
	s.rest = s.rest[n:]
	return word
}

// skipAny passes over the first of the marks that comes next, and returns it.
func (s *timeScanner) skipAny(marks ...string) string {
	for _, mark := range marks {
		if len(s.rest) >= len(mark) && s.rest[0] == mark[0] && string(s.rest[:len(mark)]) == mark {
			s.rest = s.rest[len(mark):]
			return mark
		}
	}
	return ""
}

func (s *timeScanner) skipSpaces() {
	for s.skipAny(" ", "\u00a0", "\u202f") != "" {
	}
}
