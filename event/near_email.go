package event

import (
	"bytes"
	"context"
	"slices"

	"github.com/cespare/xxhash/v2"

	"github.com/ringfinder/ringfinder/ids"
	"github.com/ringfinder/ringfinder/internal/radix"
)

var gmail = []byte("gmail.com")

// email takes addresses apart, one at a time, in space that it reuses.
type email struct {
	local, domain []byte // without the +tag; googlemail.com is gmail.com
	digits        []byte // after stem: the number that it left out, if any
	text          []byte
}

func (m *email) split(value []byte) bool {
	at := bytes.IndexByte(value, '@')
	if at < 1 || at == len(value)-1 {
		return false
	}
	if m.local, m.domain = value[:at], value[at+1:]; string(m.domain) == "googlemail.com" {
		m.domain = gmail
	}
	if plus := bytes.IndexByte(m.local, '+'); plus > 0 { // +15550001234@ has no tag
		m.local = m.local[:plus]
	}
	return bytes.IndexByte(m.local, '*') < 0 // j***@ is many people
}

func (m *email) appendDomain(dst []byte) []byte { return append(append(dst, '@'), m.domain...) }

// mailbox is a key that is the same for addresses whose mail arrives in one place.
func (m *email) mailbox(value []byte) (uint64, bool) {
	if !m.split(value) {
		return 0, false
	}
	if m.text = append(m.text[:0], m.local...); bytes.Equal(m.domain, gmail) {
		m.text = slices.DeleteFunc(m.text, func(c byte) bool { return c == '.' })
	}
	m.text = m.appendDomain(m.text)
	return xxhash.Sum64(m.text), true
}

// stem is a key for the address without separators, and without its number if it has just one, after a letter.
func (m *email) stem(value []byte) (uint64, bool) {
	const fewestLetters = 3
	if !m.split(value) {
		return 0, false
	}
	m.text, m.digits = m.text[:0], m.digits[:0]
	letters, numbers, start, end := 0, 0, 0, -1
	for _, c := range m.local {
		switch {
		case c == '.' || c == '_' || c == '-' || c == '#': // labels use #
			continue
		case c-'0' <= 9:
			if end != len(m.text) {
				numbers, start = numbers+1, len(m.text)
			}
			end = len(m.text) + 1
		case c&0xc0 != 0x80: // not the tail of a wide character
			letters++
		}
		m.text = append(m.text, c)
	}
	if numbers == 1 && start > 0 {
		m.digits = append(m.digits, m.text[start:end]...)
		m.text = slices.Delete(m.text, start, end)
	}
	m.text = m.appendDomain(m.text)
	return xxhash.Sum64(m.text), letters >= fewestLetters
}

// pattern is the address with # for its number.
func (m *email) pattern(value []byte) []byte {
	m.stem(value)
	if m.text = append(m.text[:0], m.local...); len(m.digits) > 0 {
		const digits = "0123456789"
		m.text = slices.Replace(m.text, bytes.IndexAny(m.text, digits), bytes.LastIndexAny(m.text, digits)+1, '#')
	}
	m.text = m.appendDomain(m.text)
	return m.text
}

// plainest is the shortest of the values, to name their group by.
func (g *grouper) plainest(values []int32) []byte {
	list := g.Base.Values
	return list.Bytes(slices.MinFunc(values, func(a, b int32) int { return ids.Compare(list.Bytes(a), list.Bytes(b)) }))
}

func (g *grouper) aliases(ctx context.Context) error {
	all, err := sortByKey(ctx, g, (*email).mailbox)
	var m email
	for lo, hi := range radix.Runs(all.keys) {
		if hi-lo > 1 {
			m.split(g.plainest(all.values[lo:hi]))
			m.text = m.appendDomain(append(m.text[:0], m.local...))
			g.addGroup(m.text, all.values[lo:hi], false)
		}
	}
	return err
}

func (g *grouper) series(ctx context.Context) error {
	all, err := sortByKey(ctx, g, (*email).stem)
	if err != nil {
		return err
	}
	s := stemSplitter{grouper: g}
	for lo, hi := range radix.Runs(all.keys) {
		if hi-lo > 1 {
			s.addStem(all.values[lo:hi])
		}
	}
	return g.numberedMailboxes(ctx)
}

// stemSplitter makes the groups of one stem at a time.
type stemSplitter struct {
	*grouper
	email    email
	numbered keyed // by counter
	rest     []int32
	runs     []chain
}

// addStem makes a group of each tight run, and one of the other values.
func (s *stemSplitter) addStem(values []int32) {
	s.numbered.reset()
	s.rest = s.rest[:0]
	for _, v := range values {
		s.email.stem(s.Base.Values.Bytes(v))
		if n, ok := number(s.email.digits); ok {
			s.numbered.add(counterOf(n), v)
		} else {
			s.rest = append(s.rest, v)
		}
	}
	s.numbered.sort()
	counters, numbered := s.numbered.keys, s.numbered.values
	s.runs = tightRuns(s.runs[:0], counters)
	if len(s.runs) == 1 && len(values)-(s.runs[0].hi-s.runs[0].lo) < 2 { // one stray would have no group of its own
		s.addGroup(s.email.pattern(s.plainest(numbered)), values, true)
		return
	}
	unnumbered, from := len(s.rest), 0
	for _, run := range s.runs {
		label := append(s.email.pattern(s.plainest(numbered[run.lo:run.hi])), ' ')
		s.addGroup(appendRange(label, numberOf(counters[run.lo]), numberOf(counters[run.hi-1])), numbered[run.lo:run.hi], true)
		s.rest, from = append(s.rest, numbered[from:run.lo]...), run.hi
	}
	if s.rest = append(s.rest, numbered[from:]...); s.severalMailboxes(s.rest) {
		named := s.rest
		if len(named) > unnumbered {
			named = named[unnumbered:]
		}
		s.addGroup(s.email.pattern(s.plainest(named)), s.rest, false)
	}
}

// severalMailboxes is false for mere aliases, which would otherwise count as evidence twice.
func (s *stemSplitter) severalMailboxes(values []int32) bool {
	var first uint64
	for i, v := range values {
		if key, _ := s.email.mailbox(s.Base.Values.Bytes(v)); i == 0 {
			first = key
		} else if key != first {
			return true
		}
	}
	return false
}

// numberedMailboxes finds runs of mailboxes that are all digits, within each domain.
func (g *grouper) numberedMailboxes(ctx context.Context) error {
	const shortest = 5      // a QQ number
	const largestRing = 500 // so many may be a domain's only numbers and still not be its way of naming
	all, err := sortByKey(ctx, g, func(m *email, value []byte) (uint64, bool) {
		if value[0]-'0' > 9 || !m.split(value) {
			return 0, false
		}
		_, ok := number(m.local)
		return xxhash.Sum64(m.domain), ok && len(m.local) >= shortest
	})
	var m email
	for lo, hi := range radix.Runs(all.keys) {
		domain := keyed{all.keys[lo:hi], all.values[lo:hi]}
		for i, v := range domain.values {
			m.split(g.Base.Values.Bytes(v))
			domain.keys[i], _ = number(m.local)
		}
		domain.sort()
		for run := range chains(domain.keys, min(g.Base.Values.Len()-(hi-lo), largestRing)) {
			label := m.appendDomain(appendRange(nil, domain.keys[run.lo], domain.keys[run.hi-1]))
			g.addGroup(label, domain.values[run.lo:run.hi], run.numbers >= shortestRun)
		}
	}
	return err
}
