package table

import (
	"bytes"
	"strings"
	"sync"
	"time"
	_ "time/tzdata" // so that zones are known on any system
)

// zoneHours are the abbreviations that have one common meaning. CST and IST have several.
var zoneHours = map[string]int{"est": -5, "edt": -4, "cdt": -5, "mst": -7, "mdt": -6, "pst": -8, "pdt": -7, "wet": 0, "west": 1, "bst": 1,
	"cet": 1, "cest": 2, "eet": 2, "eest": 3, "msk": 3, "hkt": 8, "sgt": 8, "jst": 9, "kst": 9, "aest": 10, "aedt": 11, "nzst": 12, "nzdt": 13}

var locations sync.Map // by name; only those that exist, so that it stays small

// zone reads what follows a time of day: Z, +08:00, GMT+8, EST or Asia/Shanghai. It reports false for a name that it cannot place.
func (s *timeScanner) zone(c *civil) bool {
	s.skipSpaces()
	if len(s.rest) == 0 {
		return true
	}
	name := s.rest[:len(s.rest)-len(bytes.TrimLeftFunc(s.rest, func(r rune) bool { return r > ' ' }))]
	if s.rest[0] >= 'A' && bytes.IndexByte(name, '/') > 0 && bytes.IndexByte(name, '[') < 0 {
		s.rest, c.place = s.rest[len(name):], findLocation(string(name))
		return c.place != nil
	}
	universal := s.skipAny("Z", "z", "UTC", "GMT") != ""
	if sign := s.skipAny("+", "-"); sign != "" {
		hours, digits := s.number(2)
		s.skipAny(":")
		minutes, _ := s.number(2)
		if c.zoneMinutes = 60*hours + minutes; sign == "-" {
			c.zoneMinutes = -c.zoneMinutes
		}
		s.skipZoneName()
		return digits > 0 && hours <= 14 && minutes < 60
	} else if universal {
		s.skipZoneName()
		return true
	}
	word := s.word()
	hours, known := zoneHours[word]
	c.zoneMinutes = 60 * hours
	return known || word == ""
}

// skipZoneName passes over a name after an offset, to which it adds nothing: CST, [Asia/Shanghai], (China Standard Time).
func (s *timeScanner) skipZoneName() {
	if s.skipSpaces(); s.skipAny("[", "(") != "" {
		s.rest = s.rest[bytes.LastIndexAny(s.rest, "])")+1:]
	}
	s.word()
}

func findLocation(name string) *time.Location {
	if known, ok := locations.Load(name); ok {
		return known.(*time.Location)
	}
	location, err := time.LoadLocation(name)
	if err != nil || strings.Contains(name, ".") || strings.Contains(name, "//") {
		return nil
	}
	locations.Store(name, location)
	return location
}
