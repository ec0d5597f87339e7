package table

import (
	"bytes"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Time is milliseconds since 1970 in UTC, or thousandths of a step.
type Time int64

// NoTime is a time that was left out. It sorts after every other.
const NoTime Time = math.MaxInt64

// Later is the later of two times. Unlike max, it passes over NoTime.
func Later(a, b Time) Time {
	if a == NoTime || b == NoTime {
		return min(a, b)
	}
	return max(a, b)
}

// Clock says what the times of a column count.
type Clock string

const (
	NoClock  Clock = ""         // every cell was empty
	Calendar Clock = "calendar" // dates and Unix times
	Steps    Clock = "steps"    // numbers below 10^8, in the data's own unit
)

// Day is the length of a day. Where times are steps, a step is taken to be one.
func (c Clock) Day() Time {
	if c == Steps {
		return 1000
	}
	return 24 * 3600_000
}

// IsCoarse reports whether t may stand for a whole hour, day or step, so that equal times need not be one moment.
func (c Clock) IsCoarse(t Time) bool { return c == Steps || t%(c.Day()/24) == 0 }

// Format writes t for people and for sorting.
func (c Clock) Format(t Time) string {
	switch {
	case t == NoTime:
		return ""
	case c == Steps:
		return strconv.FormatFloat(float64(t)/1000, 'f', -1, 64)
	}
	return time.UnixMilli(int64(t)).UTC().Format(time.RFC3339)
}

var dateStyles = styles{"--date-order", [2]string{"dmy", "mdy"}, [2]string{"the day first", "the month first"}}

// Until its whole column has been seen, a small number may be a step, a date
// such as 20240304 or a 0 for "none". It is held at this distance from all dates,
// and as finely as if it counted days.
const (
	stepOffset Time = 1 << 60
	stepLimit       = 1e8
	perStep         = 86400_000
)

func isStep(t Time) bool { return t != NoTime && t > stepOffset/2 }

// Times is one batch of a column of times.
type Times struct {
	typed Typed[Time]
	step  *Error // the first small number that can only be a step
	dates bool   // some cell is a date or a Unix time
	codes bool   // some cell is a number such as 20240304
}

// Times parses a column of the batch: dates in the usual spellings, Unix times
// from seconds to nanoseconds, or step numbers. A time with no zone is UTC.
func (b *Batch) Times(column int) (times Times, err error) {
	parse := func(cells *Cells, row int) reading[Time] { return parseTime(cells.At(row)) }
	times.typed, err = parseColumn(b, column, quickTime, parse, "is not a time",
		"write it like 2024-03-04 15:30:00 (a zone such as CST needs its offset, +08:00), as a Unix time or as a step number")
	for row, t := range times.typed.values[0] {
		if !isStep(t) {
			times.dates = times.dates || t != NoTime
		} else if _, ok := compactDate(t); ok {
			times.codes = true
		} else if t > stepOffset && times.step == nil {
			times.step = b.Fault(row, column, "is a step number, but other cells there are dates", "write the whole column one way")
		}
	}
	return times, err
}

// IsMissing reports whether a row has no time.
func (t Times) IsMissing(row int) bool { return t.typed.At(row) == NoTime }

// Times joins the batches of a column.
func (t *Table) Times(parts []Times) ([]Time, Clock, error) {
	var all Times
	typed := make([]Typed[Time], len(parts))
	for i, part := range parts {
		typed[i], all.dates, all.codes = part.typed, all.dates || part.dates, all.codes || part.codes
		if all.step == nil {
			all.step = part.step
		}
	}
	if all.dates && all.step != nil {
		return nil, NoClock, all.step
	}
	times, err := settle(typed, dateStyles, t.options.DateOrder, -1)
	calendar, clock := all.step == nil && (all.dates || all.codes), NoClock
	days := !calendar && areSpreadsheetDays(times)
	for i, t := range times {
		switch {
		case !isStep(t):
		case calendar:
			times[i], _ = compactDate(t)
		case days:
			times[i], clock = (t-stepOffset-spreadsheetEpoch*perStep+500)/1000*1000, Calendar
		default:
			times[i], clock = Time(math.Round(float64(t-stepOffset)*1000/perStep)), Steps
		}
	}
	if calendar {
		times, clock = asCompactHours(times), Calendar
	}
	return times, clock, err
}

// IsTime reports whether Times would read the cell as a date, and not merely as a number.
func IsTime(cell string) bool {
	r := parseTime([]byte(cell))
	return (r.fits[0] || r.fits[1]) && !IsMissing([]byte(cell)) && !IsNumber(cell)
}

func compactDate(step Time) (Time, bool) {
	if n := int64(step-stepOffset) / perStep; n >= 1900_00_00 {
		return compactTime(strconv.AppendInt(make([]byte, 0, 8), n, 10))
	}
	return NoTime, false
}

// compactTime reads 20240304, followed by any of the hour, minute, second and millisecond.
func compactTime(digits []byte) (Time, bool) {
	s := &timeScanner{rest: digits}
	next := func(most int) int {
		value, _ := s.number(most)
		return value
	}
	c := civil{year: next(4), month: next(2), day: next(2), hour: next(2), minute: next(2), millisecond: 1000*next(2) + next(3)}
	if len(s.rest) > 0 || c.year < 1900 || c.year > 2100 && c.year != 9999 {
		return NoTime, false
	}
	return c.time()
}

// spreadsheetEpoch is a spreadsheet's number for 1 January 1970.
const spreadsheetEpoch = 25569

// areSpreadsheetDays reports whether all the steps are a spreadsheet's day numbers
// for the years 2000 to 2050. True steps start near 0.
func areSpreadsheetDays(steps []Time) bool {
	const year2000, year2050 = stepOffset + 36526*perStep, stepOffset + 54789*perStep
	return !slices.ContainsFunc(steps, func(t Time) bool { return t != NoTime && (t < year2000 || t > year2050) })
}

// asCompactHours rereads a column of Unix times in the 2030s if every one of them is also an hour such as 2024030415.
func asCompactHours(times []Time) []Time {
	var hours []Time
	for _, t := range times {
		if t != NoTime {
			if t < 2000e9 || t >= 2100e9 {
				return times
			}
			var ok bool
			if t, ok = compactTime(strconv.AppendInt(nil, int64(t/1000), 10)); !ok {
				return times
			}
		}
		hours = append(hours, t)
	}
	return hours
}

func quickTime(cell []byte, _ bool) (t Time, firstOnly, ok bool) {
	if c, isISO := isoTime(cell); isISO {
		t, ok = c.time()
	}
	return t, false, ok
}

func parseTime(cell []byte) reading[Time] {
	if c, ok := isoTime(cell); ok {
		return either(c.time())
	}
	if cell = bytes.TrimSpace(cell); IsMissing(cell) {
		return either(NoTime, true)
	}
	if n := len(cell); n == 12 || n == 14 || n == 17 { // as Unix times these would be before 1980 or after 2500
		if t, ok := compactTime(cell); ok {
			return either(t, true)
		}
	}
	x, _, ok := PlainNumber(cell)
	if !ok && !bytes.ContainsAny(cell, "/: ") {
		var err error
		x, err = strconv.ParseFloat(strings.Replace(string(cell), ",", ".", 1), 64)
		// 1,234 may be a thousand, and so is no time, unless it is too long for that.
		comma := bytes.IndexByte(cell, ',')
		ok = err == nil && (comma < 0 || comma > 3 || len(cell)-comma != 4)
	}
	if ok {
		return either(numericTime(x))
	}
	return spelledTime(cell)
}

// numericTime tells the unit by the size: in any of them, real dates are far apart.
func numericTime(x float64) (Time, bool) {
	if math.Abs(x) < stepLimit {
		return stepOffset + Time(math.Round(perStep*x)), true
	}
	for _, milliseconds := range []float64{x * 1e3, x, x / 1e3, x / 1e6} {
		if math.Abs(milliseconds) < 1e3*stepLimit*1e3 {
			if x < 0 {
				return NoTime, true // the Unix form of 1900-01-01 and its like
			}
			return Time(math.Round(milliseconds)), true
		}
	}
	return NoTime, false
}

// civil is a time as a calendar and a clock show it.
type civil struct {
	year, month, day, hour, minute, millisecond, zoneMinutes int
	place                                                    *time.Location // if the zone is named and not an offset
}

// time checks the fields. Dates that databases use for "none" are NoTime.
func (c civil) time() (Time, bool) {
	if c.year == 0 && c.month == 0 && c.day == 0 {
		return NoTime, true
	}
	leap := c.year%4 == 0 && (c.year%100 != 0 || c.year%400 == 0)
	lengths := [...]int{31, 28, 31, 30, 31, 30, 31, 31, 30, 31, 30, 31}
	if c.month < 1 || c.month > 12 || c.day < 1 || c.hour > 24 || c.minute > 59 || c.millisecond >= 61_000 ||
		c.day > lengths[c.month-1] && !(leap && c.month == 2 && c.day == 29) {
		return NoTime, false
	}
	if c.year <= 1900 || c.year >= 9999 || c.year == 1970 && c.month == 1 && c.day == 1 {
		return NoTime, true
	}
	if c.place != nil {
		return Time(time.Date(c.year, time.Month(c.month), c.day, c.hour, c.minute, 0, 0, c.place).UnixMilli()) + Time(c.millisecond), true
	}
	year, month := c.year, c.month-3 // years start in March, so that a leap day comes last
	if month < 0 {
		year, month = year-1, month+12
	}
	const daysTo1970 = 719468
	days := 365*year + year/4 - year/100 + year/400 + (153*month+2)/5 + c.day - 1 - daysTo1970
	return Time(days*1440+c.hour*60+c.minute-c.zoneMinutes)*60_000 + Time(c.millisecond), true
}

// isoTime is the fast path for 2024-03-04, with or without 15:30:00 and Z.
func isoTime(cell []byte) (c civil, ok bool) {
	if len(cell) != 10 && len(cell) != 19 && (len(cell) != 20 || cell[19] != 'Z') {
		return c, false
	}
	ok = cell[4] == '-' && cell[7] == '-'
	pair := func(at int) int {
		ok = ok && isDigit(cell[at]) && isDigit(cell[at+1])
		return int(cell[at]-'0')*10 + int(cell[at+1]-'0')
	}
	c.year, c.month, c.day = 100*pair(0)+pair(2), pair(5), pair(8)
	if len(cell) > 10 {
		c.hour, c.minute, c.millisecond = pair(11), pair(14), 1000*pair(17)
		ok = ok && (cell[10] == ' ' || cell[10] == 'T') && cell[13] == ':' && cell[16] == ':'
	}
	return c, ok
}
