package ring

import (
	"slices"

	"github.com/ringfinder/ringfinder/event"
	"github.com/ringfinder/ringfinder/link"
	"github.com/ringfinder/ringfinder/table"
)

// The shares of its score that a group loses for each sign of an honest life together.
const (
	oneAddress       = 0.4
	addressAndIP     = 0.75
	lastingAddress   = 0.6
	lastingIP        = 0.45
	neighbourly      = 0.55 // at such a place, and paying one another
	orderingTogether = 0.4  // off lockstep, for any of those
)

const (
	settledDays = 60   // a place in use this long is a home or a workplace; a ring moves on
	largestHome = 1000 // a busier address or IP is nobody's home or workplace
)

// home is how far one place explains a group. Each figure runs from 0 to 1.
type home struct {
	address, ip               float64 // reaches 1 when half of the group has one
	addressLasting, ipLasting float64 // the same, times how long they went on using it
	dealings                  float64 // reaches 1 when a quarter as many pairs as members pay one another
}

// doubt is the share of its score that the group keeps.
func (h home) doubt() float64 {
	return (1 - oneAddress*h.address) * (1 - addressAndIP*min(h.address, h.ip)) * (1 - lastingAddress*h.addressLasting) *
		(1 - lastingIP*h.ipLasting) * (1 - neighbourly*h.dealings*max(h.address, h.addressLasting, h.ipLasting))
}

// isHome reports whether the value could be a home or a workplace.
func isHome(s *link.Sharing, v int32) bool {
	return s.Field.Kind.IsPlace() && len(s.Holders(v)) <= largestHome && (s.Field.Near == "" || s.IsVaried(v))
}

func (c *candidate) findHome(e *link.Evidence) (h home) {
	for _, o := range c.overlaps {
		s := e.Shared[o.field]
		if !isHome(s, o.value) {
			continue
		}
		cover := min(1, 2*float64(o.inside-1)/float64(len(c.accounts)-1))
		if len(s.Holders(o.value)) < Smallest {
			cover /= 2 // in a chain, each value has two holders
		}
		lasting := cover * min(1, float64(c.inUse(e, s, o.value))/float64(settledDays*e.Clock.Day()))
		if s.Field.Near != "" { // a block of flats is a home only to those who stay
			cover = 0
		}
		if s.Field.Kind == event.IP {
			h.ip, h.ipLasting = max(h.ip, cover), max(h.ipLasting, lasting)
		} else {
			h.address, h.addressLasting = max(h.address, cover), max(h.addressLasting, lasting)
		}
	}
	if h.address > 0 && c.openedInARow(e) {
		h.address = h.addressLasting
	}
	h.dealings = min(1, 4*float64(c.dealings(e))/float64(len(c.accounts)))
	return h
}

// inUse is the time from when a quarter of the members on a value had begun to use it, until all but a quarter had stopped.
func (c *candidate) inUse(e *link.Evidence, s *link.Sharing, v int32) table.Time {
	var firsts, lasts []table.Time
	for at := s.Start[v]; at < s.Start[v+1]; at++ {
		if s.First[at] != table.NoTime && c.has(s.Accounts[at]) {
			firsts, lasts = append(firsts, s.First[at]), append(lasts, s.First[at]+table.Time(s.Days[at])*e.Clock.Day())
		}
	}
	if len(firsts) == 0 {
		return 0
	}
	slices.Sort(firsts)
	slices.Sort(lasts)
	return lasts[len(lasts)-1-len(lasts)/4] - firsts[len(firsts)/4]
}

// dealings counts the pairs of members that paid one another.
func (c *candidate) dealings(e *link.Evidence) (pairs int) {
	for _, a := range c.accounts {
		for _, p := range e.PartnersAbove(a) {
			if c.has(p.B) {
				pairs++
			}
		}
	}
	return pairs
}

// openedInARow is true when four accounts or more, and most of the group, were opened at one sitting.
func (c *candidate) openedInARow(e *link.Evidence) bool {
	byAge := oldestFirst(e, c.accounts)
	for n, i := max(4, (2*len(byAge)+2)/3), 0; i+n <= len(byAge); i++ {
		if e.OpenedInARow(byAge[i], byAge[i+n-1], n) {
			return true
		}
	}
	return false
}
